"""The main window: a rail of pages over one state."""

import gc
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QUndoGroup
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from workbench.ui.documents.opening import Opener
from workbench.ui.documents.recent import Recent
from workbench.ui.documents.recovery import Recovery
from workbench.ui.documents.saving import Saver
from workbench.ui.pages.base import Page
from workbench.ui.pages.start.outcome import OutcomePage
from workbench.ui.runtime import compiler, work
from workbench.ui.shell.banner import Banner
from workbench.ui.shell.field_keys import FieldKeys
from workbench.ui.shell.menus import Menus
from workbench.ui.shell.rail import PAGES, Rail
from workbench.ui.shell.restyling import Restyler
from workbench.ui.shell.status import StatusBar
from workbench.ui.state.state import State
from workbench.ui.style.theme import icon, theme
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.field import forget_typing
from workbench.ui.widgets.layout import column, row

TITLE = "Diagnostic Workbench"
SIZE = QSize(1366, 768)
FRAME = QSize(16, 48)  # room for the borders and title bar, whose size is unknown until the window shows


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        theme.apply(str(preferences.value("theme", "system")))
        self._restyler = Restyler(self)
        self.state = state = State(preferences, self)
        self.pages: dict[str, Page] = {}
        self.page_name = ""
        self.rail = Rail()
        frame = QWidget()
        self.banner = Banner(frame)
        self.status = StatusBar(state)
        self.undo_group = QUndoGroup(self)
        recent = Recent(preferences, self)
        self.saver = Saver(self, state, recent)
        self.opener = Opener(self, state, self.banner, self.saver, recent)
        self.recovery = Recovery(state, self.saver)
        self.menus = Menus(self, state, self.opener, self.saver, self.undo_group, self.rail)
        FieldKeys(self)
        self._restyler.add(self.menuBar(), self.rail, self.banner, self.status)
        self._stack = QStackedWidget()
        frame.setLayout(row(self.rail, (column(self.banner.slot, (self._stack, 1), gap=0), 1), gap=0))
        self.setCentralWidget(frame)
        self.setStatusBar(self.status)
        self.setWindowIcon(icon("app"))
        self.setAcceptDrops(True)
        self._restore_size(preferences.value("geometry"))
        if recent.paths:
            dialogs.start_in(recent.paths[0].parent)

        self.rail.chosen.connect(self.go_to)
        self.menus.actions["find"].triggered.connect(lambda: self.page.find_text())
        self.menus.actions["cluster"].toggled.connect(self.status.use_cluster)
        self.saver.changed.connect(self._show_title)
        self.opener.network_read.connect(self._ask_outcome)
        self.opener.cases_chosen.connect(lambda path: self.show_page("diagnose").open_cases(path))
        self.opener.unread_changed.connect(self._offer_pages)
        state.navigation.page_requested.connect(self.go_to)
        self.banner.news.connect(self.status.show_news)
        state.told.connect(self.banner.say)
        state.study.opened.connect(partial(forget_typing, self))
        state.study.source_changed.connect(self._offer_pages)
        state.editing.changed.connect(self._offer_pages)
        state.editing.undo.cleanChanged.connect(self._show_title)
        self._show_title()
        self.show_page("start")
        self._offer_pages()

    def begin(self, path: Path | None) -> None:
        """Once the window shows: open the file, if any, and get ready for what may come next."""
        if path is not None:
            self.opener.open(path)
        self.recovery.offer(self.banner, self.opener)
        self._preload()

    def _preload(self) -> None:
        """Import the libraries, build the pages and compile the kernels, while the user picks a file."""
        if self.state.jobs.idle:
            imports = partial(work.preload, tuple(PAGES))
            self.state.jobs.start("preload", "", imports, self._build_next_page)
        else:  # what the user asked for goes first
            QTimer.singleShot(300, self, self._preload)

    def _build_next_page(self, _: object) -> None:
        unbuilt = [name for name in PAGES if name not in self.pages]
        if unbuilt and self.page_name == "start":
            self.build_page(unbuilt[0])
            self.state.jobs.start("preload", "", lambda _: time.sleep(0.02), self._build_next_page)
        else:
            # What exists by now stays for good, and walking it in each collection would stall the window.
            gc.freeze()
            self.state.jobs.start("preload", "", work.warm_up, lambda _: gc.freeze())

    # Pages

    @property
    def page(self) -> Page:
        return self.pages[self.page_name]

    def go_to(self, name: str) -> None:
        """Show a page. A new one is imported in the background, and built and shown in two short steps."""
        jobs = self.state.jobs

        def build(_: object) -> None:
            self.build_page(name)
            jobs.start("page", "", lambda _: None, lambda _: self.show_page(name))

        if name in self.pages:
            self.show_page(name)
        else:
            self.rail.mark(name)
            jobs.start("page", "", lambda _: work.load(*work.FOR_MODELS, work.page_module(name)), build)

    def build_page(self, name: str) -> None:
        if name in self.pages:
            return
        kind = getattr(import_module(work.page_module(name)), f"{name.title()}Page")
        page = kind(self.state, self.opener) if name in ("start", "data") else kind(self.state)
        self._add(name, page)
        if name == "data":
            page.warned.connect(self.status.show_warnings)

    def show_page(self, name: str) -> Any:
        self.state.jobs.cancel("page")
        self.build_page(name)
        self.page_name = name
        self._restyler.bring_up_to_date(self.page)
        if self._stack.currentWidget() is not self.page:
            # The stack would pass the focus from the old page to the new one's first control, where a stray
            # key would change a setting. A page may still take it, as it shows.
            self._stack.setFocus()
            self._stack.setCurrentWidget(self.page)
        if self.focusWidget() in (self._stack, None):
            self.page.setFocus()
        self.undo_group.setActiveStack(self.page.undo_stack)
        self.rail.mark(name)
        return self.page

    def _add(self, name: str, page: Page) -> None:
        self.pages[name] = page
        self._stack.addWidget(page)
        self._restyler.add(page)
        self.undo_group.addStack(page.undo_stack)

    def _ask_outcome(self, name: str, imported: Any) -> None:
        if "outcome" not in self.pages:
            self._add("outcome", OutcomePage(self.state, self.opener))
        self.show_page("outcome").offer(name, imported)

    def _offer_pages(self) -> None:
        """Enable the pages that apply. A model with no table hides those that learn from one."""
        has_table, has_model = self.state.study.source is not None, self.state.fit.model is not None
        usable = dict.fromkeys(PAGES, has_table or has_model) | {"start": True, "tune": has_table}
        usable["data"] = has_table or self.opener.unread is not None
        usable["edit"] = has_table or self.state.editing.active
        for name, button in self.rail.buttons.items():
            button.setEnabled(usable[name])
            button.setVisible(usable[name] or has_table or not usable["edit"])
            self.menus.actions[name].setEnabled(usable[name])
        if not usable.get(self.page_name, True):
            self.go_to("diagnose" if has_model else "start")

    # The frame

    def _restore_size(self, geometry: object) -> None:
        self.resize(SIZE.boundedTo(self.screen().availableSize() - FRAME))
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        elif self.size() != SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _show_title(self) -> None:
        name = self.saver.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – {TITLE}" if name else f"{TITLE}[*]")
        self.setWindowModified(self.saver.study_unsaved() or self.state.editing.unsaved)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            self.opener.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.saver.may_discard():
            event.ignore()
            return
        self.state.preferences.setValue("geometry", self.saveGeometry())
        self.state.preferences.sync()
        self.hide()  # a job may take a moment to notice that it was dropped
        with compiler.stopped():
            self.state.jobs.close()
        self.recovery.close()
        self.state.editing.undo.blockSignals(True)  # it signals as it is destroyed
        self.closed.emit()
