"""The menus, and which of their commands apply at the moment."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.ui.documents.opening import Opener
from workbench.ui.documents.saving import Saver
from workbench.ui.shell.rail import PAGES, Rail
from workbench.ui.state.state import State
from workbench.ui.style.theme import theme
from workbench.ui.widgets.text import literal

Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        state: State,
        opener: Opener,
        saver: Saver,
        undo: QUndoGroup,
        rail: Rail,
    ) -> None:
        super().__init__(window)
        self._window, self._state, self._opener, self._saver, self._rail = window, state, opener, saver, rail
        self.actions: dict[str, QAction] = {}
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"), undo)
        self._model_menu(bar.addMenu("&Model"))
        self._view_menu(bar.addMenu("&View"))
        self._add(bar.addMenu("&Help"), "about", "&About the workbench", self._about)
        saves = QMenu(rail)
        saves.addActions([self.actions[name] for name in ("save_model", "save_study", "export_network")])
        rail.save.setMenu(saves)
        rail.share.clicked.connect(self.actions["share"].trigger)
        state.navigation.command_requested.connect(lambda name: self.actions[name].trigger())
        for signal in (state.fit.status_changed, state.editing.changed, state.jobs.changed, saver.changed):
            signal.connect(self._enable)
        self._enable()

    def _add(
        self, menu: QMenu, name: str, text: str, run: Callable[[], object], key: str | Key = ""
    ) -> QAction:
        action = self.actions[name] = menu.addAction(text)
        action.setShortcut(QKeySequence(key))
        action.triggered.connect(lambda: run())
        return action

    def _file_menu(self, menu: QMenu) -> None:
        opener, saver, add = self._opener, self._saver, partial(self._add, menu)
        add("open_table", "&Open a table or study…", opener.ask_table, Key.Open)
        add("open_model", "Open a &model or network…", opener.ask_model, "Ctrl+Shift+O")
        add("new_network", "&Build a network", opener.new_network)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add("paste_table", "&Paste a table", opener.paste, "Ctrl+Shift+V")
        menu.addSeparator()
        add("save_model", "Save mo&del…", saver.save_model, "Ctrl+Shift+S")
        add("save_study", "&Save study", saver.save_study, Key.Save)
        add("save_study_as", "Save study &as…", lambda: saver.save_study(ask=True))
        add("share", "S&hare…", saver.share, "Ctrl+Shift+E")
        add("export_network", "&Export network…", saver.export_network, "Ctrl+E")
        menu.addSeparator()
        add("close", "&Close", opener.close, "Ctrl+W")
        add("quit", "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list_recent(self) -> None:
        opener = self._opener
        self.recent.clear()
        for path in opener.recent.paths:
            self.recent.addAction(literal(path.name), partial(opener.open, path))
        self.recent.addSeparator()
        self.recent.addAction("Clear the list", opener.recent.clear).setEnabled(bool(opener.recent.paths))

    def _edit_menu(self, menu: QMenu, stacks: QUndoGroup) -> None:
        undo = self.actions["undo"] = stacks.createUndoAction(self, "&Undo:")
        redo = self.actions["redo"] = stacks.createRedoAction(self, "&Redo:")
        undo.setShortcut(QKeySequence(Key.Undo))
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([undo, redo])
        menu.addSeparator()
        self.actions["find"] = menu.addAction("&Find", QKeySequence(Key.Find))

    def _model_menu(self, menu: QMenu) -> None:
        self._add(menu, "learn", "&Learn", self._state.fit.learn, "F5")
        self._add(menu, "choose_outcome", "Choose another &outcome", self._opener.ask_outcome)
        self._add(menu, "edit_model", "Close the table and &edit the model", self._opener.edit_model)
        self.actions["cluster"] = menu.addAction("&Use a Dask cluster")
        self.actions["cluster"].setCheckable(True)
        self._add(menu, "cancel", "&Cancel the work in progress", self._state.jobs.cancel_shown, "Esc")

    def _view_menu(self, menu: QMenu) -> None:
        for number, page in enumerate(PAGES, 1):
            self._add(menu, page, page.title(), partial(self._state.navigation.go_to, page), f"Ctrl+{number}")
        menu.addSeparator()
        group = QActionGroup(self)
        for mode, text in (("system", "Follow the &system"), ("light", "&Light"), ("dark", "&Dark")):
            action = group.addAction(self._add(menu, mode, text, partial(self._set_theme, mode)))
            action.setCheckable(True)
            action.setChecked(mode == theme.mode)
        menu.addSeparator()
        self._add(menu, "full_screen", "&Full screen", self._toggle_full_screen, Key.FullScreen)

    def _set_theme(self, mode: str) -> None:
        self._state.preferences.setValue("theme", mode)
        theme.apply(mode)

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _about(self) -> None:
        from importlib.metadata import version

        self._state.tell(
            f"Diagnostic Workbench {version('diagnostic-workbench')} learns, validates and questions "
            "Bayesian network classifiers. It supports a clinician's judgement, "
            "and is not a certified device.",
            "info",
        )

    def _enable(self) -> None:
        state, actions = self._state, self.actions
        has_table, has_model = state.study.source is not None, state.fit.model is not None
        can_learn = has_table and state.study.schema.target is not None
        for name in ("save_study", "save_study_as"):
            actions[name].setEnabled(has_table)
        for name in ("save_model", "share", "export_network"):
            actions[name].setEnabled(has_model or can_learn)
        saving = [QKeySequence("Ctrl+Shift+S"), *([] if has_table else [QKeySequence(Key.Save)])]
        actions["save_model"].setShortcuts(saving)
        actions["close"].setEnabled(has_table or state.editing.active)
        actions["edit_model"].setVisible(has_table)
        actions["edit_model"].setEnabled(not state.fit.outdated)
        actions["learn"].setVisible(has_table or not has_model)
        actions["learn"].setEnabled(can_learn)
        actions["choose_outcome"].setVisible(self._opener.network is not None)
        actions["cancel"].setEnabled(bool(state.jobs.shown))
        self._rail.save.setEnabled(has_table or has_model)
        self._rail.share.setEnabled(actions["share"].isEnabled())
