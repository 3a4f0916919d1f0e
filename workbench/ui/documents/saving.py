"""Save models and studies, export networks, and know what is not yet saved."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.files import write_bytes
from workbench.core.formats.suffixes import CALCULATOR_SUFFIXES, CHART_SUFFIX, EXPORT_FORMATS
from workbench.core.progress import SILENT, Progress
from workbench.ui.documents.loading import origin_of
from workbench.ui.documents.recent import Recent
from workbench.ui.state.state import State, Unsaved
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.field import commit_typing

if TYPE_CHECKING:
    from workbench.core.data.notice import Notice
    from workbench.core.model.model import Card, Model
    from workbench.core.study.study import Study


class Saver(QObject):
    """Writes the open study or model, and asks before unsaved work is lost."""

    changed = Signal()  # the name, or whether the study is saved

    def __init__(self, window: QWidget, state: State, recent: Recent) -> None:
        super().__init__(window)
        self._window, self._state, self._recent = window, state, recent
        self.name = ""
        self._study_path: Path | None = None
        self._pasted_to: tuple[Path, str] | None = None  # where a pasted table was saved, and its hash
        self._writing: set[Path] = set()
        self._saved_study: Study | None = None
        self._saved_card: Card | None = None
        self._once_learned: list[tuple[Path, Callable[[Model], object]]] = []
        state.unsaved.append(Unsaved("the study", self.study_unsaved, lambda: self.save_study(wait=True)))
        state.unsaved.append(Unsaved("the model", self._card_unsaved, lambda: self.save_model(wait=True)))
        state.fit.status_changed.connect(self._save_waiting)
        state.jobs.changed.connect(self._save_waiting)
        for signal in (state.study.schema_changed, state.study.settings_changed):
            signal.connect(self.changed)

    def begin(self, name: str, study: Path | None = None) -> None:
        """Note what has just been opened, as it stands."""
        self.name, self._study_path, self._pasted_to = name, study, None
        self._saved_study = self._state.study.current
        self._saved_card = self._state.fit.model.card if self._state.fit.model else None
        self.changed.emit()

    # Unsaved work

    def study_unsaved(self) -> bool:
        return self._state.study.current not in (None, self._saved_study)

    def mark_study_unsaved(self) -> None:
        self._saved_study = None
        self.changed.emit()

    def _card_unsaved(self) -> bool:
        """Whether the model has an unsaved edit, validation or threshold, which no study gives again."""
        if self._state.editing.unsaved:
            return True
        card = self._state.fit.model.card if self._state.fit.model else None
        if card is None or (card.validation is None and card.threshold is None):
            return False
        return card != self._saved_card

    def may_discard(self) -> bool:
        """Ask about each piece of unsaved work. False if the user cancels, or a save fails."""
        commit_typing(self._window)
        while self._writing:
            if not self._state.jobs.wait(("save", self._writing.pop())):
                return False
        for work in self._state.unsaved:
            if work.pending():
                answer = dialogs.ask_unsaved(self._window, work.name)
                if answer == "cancel" or (answer == "save" and not work.save()):
                    return False
        if self._once_learned:
            if dialogs.ask_unsaved(self._window, "the model, which is still being learned") != "discard":
                return False
            self._once_learned = []
        return True

    # Studies

    def study(self) -> Study | None:
        """Return the study as it is to be saved; None with no table, or a pasted one that has no file."""
        study = self._state.study.current
        if study and self._pasted_to:
            source = replace(study.source, path=self._pasted_to[0], hash=self._pasted_to[1])
            reading = structs.replace(study.reading, separator=source.options.separator, encoding="utf-8")
            study = replace(study, source=source, reading=reading)
        return self._state.tuning.marked(study) if study and study.source.path else None

    def save_study(self, *, ask: bool = False, wait: bool = False) -> bool:
        commit_typing(self._window)
        current = self._state.study.current
        if current and current.pasted and not self._pasted_to and not self._save_pasted(current.pasted):
            return False
        study, path = self.study(), None if ask else self._study_path
        if study is None or not (path := path or self._ask("Save the study", dialogs.STUDIES)):
            return False

        def saved(_: object) -> None:
            if current and current.source is self._state.study.source:
                self.name, self._study_path, self._saved_study = path.name, path, current
            self._recent.add(path)
            self._state.tell(f"Saved {path.name}. It refers to the table, and holds none of its rows.")
            self.changed.emit()

        return self._write(path, lambda _: study.save(path), saved, wait)

    def _save_pasted(self, text: str) -> bool:
        path = self._ask("A study refers to a file: save the pasted table first", {"Tables": (".tsv",)})
        content = text.encode("utf-8", "replace")
        if path is None or not self._write(path, lambda _: write_bytes(path, content), None, wait=True):
            return False
        self._pasted_to = path, hashlib.sha256(content).hexdigest()
        return True

    # Models

    def save_model(self, *, wait: bool = False) -> bool:
        from workbench.core.formats.model_file import save_model

        def write(model: Model) -> bool:
            def saved(_: object) -> None:
                self._saved_card = model.card
                if model is self._state.fit.model:
                    self._state.editing.undo.setClean()
                self._recent.add(path)
                self._state.tell(f"Saved {path.name}. It opens without the table.")

            return self._write(path, lambda _: save_model(model, path), saved, wait)

        if self._state.editing.active and self._state.fit.model is None:
            self._state.tell("Make at least one node a target, and then save the network.", "error")
            return False
        if (chosen := self._ask("Save the model", dialogs.MODELS)) is None:
            return False
        path = chosen
        if wait:
            return self._state.fit.model is not None and write(self._state.fit.model)
        self._with_current_model(path, write)
        return True

    def export_network(self) -> None:
        kinds: dict[str, tuple[str, ...]] = {}
        for suffix, name in EXPORT_FORMATS.items():
            kinds[name] = (*kinds.get(name, ()), suffix)
        self._export("Export the network", kinds)

    def share(self) -> None:
        """Write the model in a form that a clinician can use without the workbench."""
        kinds: dict[str, tuple[str, ...]] = {"Calculator for any browser": CALCULATOR_SUFFIXES}
        if self._state.fit.model and self._state.fit.model.score:
            kinds["Points chart to print"] = (CHART_SUFFIX,)
        self._export("Share the model", kinds, " It works without the workbench, and holds no patient data.")

    def _export(self, title: str, kinds: dialogs.Kinds, advice: str = "") -> None:
        if (path := self._ask(title, kinds)) is None:
            return

        def export(model: Model, progress: Progress) -> list[Notice]:
            from workbench.core.report import exporting

            return exporting.export(model, path, progress)

        def exported(notices: list[Notice]) -> None:
            said = [notice.message for notice in notices]
            if not any(notice.kind == "members" for notice in notices):  # which names the files itself
                said.insert(0, f"Exported {path.name}.{advice}")
            self._state.tell(" ".join(said), "info" if notices else "success")

        self._with_current_model(
            path,
            lambda model: self._write(
                path, lambda progress: export(model, progress), exported, title="Exporting"
            ),
        )

    def _with_current_model(self, path: Path, write: Callable[[Model], object]) -> None:
        """Call `write` once the model matches the study: an older one may hold an excluded column."""
        state = self._state
        if state.fit.outdated and not state.fit.learning:
            state.fit.learn()
        self._once_learned.append((path, write))
        self._save_waiting()
        if self._once_learned:
            state.tell(f"{path.name} will be saved once the model is learned.", "info")

    def _save_waiting(self) -> None:
        state = self._state
        if not self._once_learned or state.fit.learning:
            return
        # An edit passes through a moment with no job running, so look again once it is done.
        if state.fit.stale or state.fit.model is None:
            QTimer.singleShot(0, self, self._drop_waiting)
            return
        waiting, self._once_learned = self._once_learned, []
        for _, write in waiting:
            write(state.fit.model)

    def _drop_waiting(self) -> None:
        if self._once_learned and not self._state.fit.learning:
            names = " and ".join(path.name for path, _ in self._once_learned)
            self._once_learned = []
            self._state.tell(
                f"{names} was not saved, because learning stopped. {self._state.fit.problem}", "error"
            )

    # Files

    def _ask(self, title: str, kinds: dialogs.Kinds) -> Path | None:
        commit_typing(self._window)
        path = dialogs.save_path(self._window, title, self.name.partition(".")[0] or "model", kinds)
        table = origin_of(self._state.study.current)
        if path is not None and isinstance(table, Path) and path.resolve() == table.resolve():
            self._state.tell(
                f"{path.name} is the open table, which is never changed. Use another name.", "error"
            )
            return None
        return path

    def _write(
        self,
        path: Path,
        write: Callable[[Progress], Any],
        done: Callable[[Any], object] | None,
        wait: bool = False,
        title: str = "",
    ) -> bool:
        """Write a file in the background or, with `wait`, at once. False if that is known to have failed."""
        if not wait:
            self._writing.add(path)
            self._state.jobs.start(("save", path), title, write, done)
            return True
        try:
            result = write(SILENT)
        except WorkbenchError as error:
            self._state.tell(error.message, "error")
            return False
        if done:
            done(result)
        return True
