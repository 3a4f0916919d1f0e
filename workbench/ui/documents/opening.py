"""Open tables, studies, models and networks. What is open stays until its successor has been read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.formats.document import CASES, MODEL, STUDY
from workbench.core.formats.suffixes import IMPORT_FORMATS
from workbench.core.progress import Progress
from workbench.ui.documents import loading
from workbench.ui.documents.loading import Opened, Origin
from workbench.ui.documents.recent import Recent
from workbench.ui.documents.saving import MODELS, STUDIES, Saver
from workbench.ui.state.state import State
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.notices import NoticeBar

if TYPE_CHECKING:
    from workbench.core.formats.networks.exchange import ImportedNetwork
    from workbench.core.learning.settings import Settings
    from workbench.core.model.model import Model

NETWORKS = {"Networks": tuple(IMPORT_FORMATS)}


@dataclass(frozen=True)
class Unread:
    """A table that could not be read, which other reading options may mend."""

    origin: Origin
    asked: ReadOptions
    problem: str


class Opener(QObject):
    unread_changed = Signal()
    cases_chosen = Signal(object)
    network_read = Signal(str, object)  # its name, and the network whose outcome is still to be picked

    def __init__(
        self, window: QWidget, state: State, banner: NoticeBar, saver: Saver, recent: Recent
    ) -> None:
        super().__init__(window)
        self._window, self._state, self._banner, self._saver = window, state, banner, saver
        self.recent = recent
        self.unread: Unread | None = None
        self.network: tuple[Path, ImportedNetwork] | None = None  # behind the open model, if it was imported

    def ask_table(self) -> None:
        both = {"Tables and studies": (*dialogs.TABLES["Tables"], STUDY.suffix)}
        self._ask("Open a table or a study", both | STUDIES)

    def ask_model(self) -> None:
        both = {"Models and networks": (MODEL.suffix, *IMPORT_FORMATS)}
        self._ask("Open a model or a network", both | MODELS | NETWORKS)

    def _ask(self, title: str, kinds: dialogs.Kinds) -> None:
        if path := dialogs.open_path(self._window, title, kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        path, suffix = path.absolute(), path.suffix.lower()
        if suffix == MODEL.suffix:
            self._start(path, lambda _: loading.model(path), lambda model: self._take_model(model, path))
        elif suffix == STUDY.suffix:
            self.open_study(path)
        elif suffix in IMPORT_FORMATS:
            self._start(
                path,
                lambda progress: loading.network(path, progress),
                lambda network: self.network_read.emit(path.name, (path, network)),
            )
        elif suffix == CASES.suffix and self._state.fit.model is None:
            self._banner.say(
                f"{path.name} holds cases. Open a model first.", "info", ("Open a model…", self.ask_model)
            )
        elif suffix == CASES.suffix:
            self.cases_chosen.emit(path)
        else:
            self._open_table(path, ReadOptions())

    def _start(
        self,
        origin: Origin,
        read: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        self._banner.dismiss()
        name = origin.name if isinstance(origin, Path) else "the pasted table"
        self._state.jobs.start("open", f"Opening {name}", read, done, failed=failed)

    # Tables

    def paste(self) -> None:
        if (text := QGuiApplication.clipboard().text()).strip():
            self._open_table(text, ReadOptions())
        else:
            self._banner.say("The clipboard holds no table. Copy the cells with their headings first.")

    def open_sample(self, path: Path, schema: Schema, settings: Settings | None) -> None:
        def take(opened: Opened) -> None:
            self._take_table(replace(opened, settings=settings), path)

        self._start(path, lambda progress: loading.table(path, ReadOptions(), schema, progress), take)

    def _open_table(self, origin: Origin, asked: ReadOptions) -> None:
        def take(opened: Opened) -> None:
            if self._take_table(opened, origin) and isinstance(origin, Path):
                self.recent.add(origin)

        self._read(origin, asked, None, take)

    def read_again(self, asked: ReadOptions) -> None:
        """The table on the Data page, with other reading options. The columns' settings are kept."""
        origin = self.unread.origin if self.unread else self._saver.origin
        source, schema = self._state.study.source, self._state.study.schema
        if origin is None:
            return
        if source is None or origin != self._saver.origin:
            self._open_table(origin, asked)
            return

        def take(opened: Opened) -> None:
            if self._state.study.schema != schema:  # edited meanwhile
                self.read_again(asked)
                return
            self._set_unread(None)
            self._state.study.set_reading(opened.source, opened.schema, asked)
            self._banner.say(" ".join(opened.remarks))

        edited = {name: each for name, each in schema.columns.items() if each != source.schema.column(name)}
        self._read(origin, asked, structs.replace(schema, columns=edited), take)

    def _read(
        self, origin: Origin, asked: ReadOptions, schema: Schema | None, take: Callable[[Opened], None]
    ) -> None:
        def offer_options(problem: str) -> None:
            self._banner.dismiss()
            self._set_unread(Unread(origin, asked, problem))
            self._state.navigation.go_to("data")

        def failed(problem: str) -> None:
            problem = loading.without_flags(problem)
            if isinstance(origin, Path) and not origin.is_file():
                self._banner.say(problem, "error")
            elif self.unread or origin == self._saver.origin:
                offer_options(problem)
            else:
                self._banner.say(problem, "error", ("Reading options", lambda: offer_options(problem)))

        self._start(origin, lambda progress: loading.table(origin, asked, schema, progress), take, failed)

    def give_up(self) -> None:
        """Leave the table that could not be read, and go back to what was open."""
        self._set_unread(None)

    def _set_unread(self, unread: Unread | None) -> None:
        self.unread = unread
        self.unread_changed.emit()

    def _take_table(self, opened: Opened, origin: Origin, study: Path | None = None) -> bool:
        if not self._saver.may_discard():
            return False
        self.network = None
        self._state.study.set_source(opened.source, opened.schema, opened.settings, opened.asked)
        if opened.untuned is not None:
            self._state.tuning.saw_figures(opened.untuned)
        self._saver.begin(study.name if study else opened.source.name, origin, study)
        self._set_unread(None)
        self._banner.say(" ".join(opened.remarks), "warning")
        self._state.navigation.go_to("data")
        return True

    # Studies

    def open_study(
        self, path: Path, moved_to: Path | None = None, recovered: Callable[[], object] | None = None
    ) -> None:
        """`recovered` marks a study that was kept after a crash, and is called once that is open."""

        def find_table() -> None:
            if found := dialogs.open_path(self._window, "Find the study's table", dialogs.TABLES):
                self.open_study(path, found, recovered)

        def take(opened: Opened) -> None:
            assert opened.source.path is not None
            if not self._take_table(opened, opened.source.path, None if recovered else path):
                return
            if recovered or moved_to or opened.changed:
                self._saver.mark_study_unsaved()
            if recovered:
                recovered()
            else:
                self.recent.add(path)

        def check(opened: Opened | str) -> None:
            if isinstance(opened, str):
                self._banner.say(opened, "warning", ("Find the table…", find_table))
            elif opened.changed:
                message = (
                    f"{opened.source.name} has changed since the study was saved, so the model may differ."
                )
                self._banner.say(
                    message, "warning", ("Go on with it", lambda: take(opened)), ("Find another…", find_table)
                )
            else:
                take(opened)

        self._start(path, lambda progress: loading.study(path, moved_to, progress), check)

    # Models and networks

    def pick_outcome(self, imported: tuple[Path, ImportedNetwork], outcome: str) -> None:
        path, network = imported
        remarks = [notice.message for notice in network.notices]

        def take(model: Model) -> None:
            if self._take_model(model, path):
                self.network = imported
                self._banner.say(
                    " ".join([f"{path.name} is open, with '{outcome}' as its outcome.", *remarks]),
                    "info",
                    ("Validate it on a table", self._validate),
                    ("Choose another outcome", self.ask_outcome),
                )

        self._start(path, lambda _: network.to_model(outcome), take)

    def ask_outcome(self) -> None:
        if self.network:
            self._banner.dismiss()
            self.network_read.emit(self.network[0].name, self.network)

    def _validate(self) -> None:
        self._banner.dismiss()
        self._state.navigation.go_to("validate")

    def _take_model(self, model: Model, path: Path) -> bool:
        if not self._saver.may_discard():
            return False
        self.network = None
        self._state.fit.set_model(model)
        self._saver.begin(path.name)
        self._set_unread(None)
        self.recent.add(path)
        self._state.navigation.go_to("diagnose")
        return True

    def close(self) -> None:
        if self._saver.may_discard():
            self.network = None
            self._state.study.clear()
            self._saver.begin("")
            self._set_unread(None)
            self._banner.dismiss()
            self._state.navigation.go_to("start")
