"""Open tables, studies, models and networks. What is open stays until its successor has been read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.formats.document import CASES, MODEL, STUDY
from workbench.core.formats.suffixes import IMPORT_FORMATS
from workbench.core.progress import Progress
from workbench.ui.documents import loading
from workbench.ui.documents.loading import Origin, origin_of
from workbench.ui.documents.recent import Recent
from workbench.ui.documents.saving import Saver
from workbench.ui.state.state import State
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.notices import Action, NoticeBar
from workbench.ui.widgets.reading import as_control, reading_remedies

if TYPE_CHECKING:
    from workbench.core.formats.networks.exchange import ImportedNetwork
    from workbench.core.learning.settings import Settings
    from workbench.core.model.bayesian_network import BayesianNetwork
    from workbench.core.model.model import Model
    from workbench.core.study.study import Study

NETWORKS = {"Networks": tuple(IMPORT_FORMATS)}


@dataclass(frozen=True)
class Unread:
    """A table that could not be read, which other reading options may mend."""

    origin: Origin
    asked: ReadOptions
    problem: str


class Opener(QObject):
    """Opens a file of any kind into the state, and says in the banner what stops it."""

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
        self.network: Path | None = None  # the file behind the open model, if it was imported

    def ask_table(self) -> None:
        both = {"Tables and studies": (*dialogs.TABLES["Tables"], STUDY.suffix)}
        self._ask("Open a table or a study", both | dialogs.STUDIES)

    def ask_model(self) -> None:
        both = {"Models and networks": (MODEL.suffix, *IMPORT_FORMATS)}
        self._ask("Open a model or a network", both | dialogs.MODELS | NETWORKS)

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
                partial(self._take_network, path),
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
        refused: Callable[[WorkbenchError], object] | None = None,
    ) -> None:
        self._banner.dismiss()
        name = origin.name if isinstance(origin, Path) else "the pasted table"
        self._state.jobs.start("open", f"Opening {name}", read, done, refused=refused)

    # Tables

    def paste(self) -> None:
        if (text := QGuiApplication.clipboard().text()).strip():
            self._open_table(text, ReadOptions())
        else:
            self._banner.say("The clipboard holds no table. Copy the cells with their headings first.")

    def open_sample(self, path: Path, schema: Schema, settings: Settings | None, page: str = "data") -> None:
        def take(study: Study) -> None:
            known = structs.replace(schema, columns=study.schema.columns | schema.columns)
            self._take_study(replace(study, schema=known, settings=settings or study.settings), page=page)

        self._start(path, partial(loading.study, path, {}), take)

    def _open_table(self, origin: Origin, asked: ReadOptions) -> None:
        def take(study: Study) -> None:
            if self._take_study(study) and isinstance(origin, Path):
                self.recent.add(origin)

        read = partial(loading.study, origin, structs.asdict(asked))
        self._start(origin, read, take, partial(self._refuse_table, origin, asked))

    def read_again(self, asked: ReadOptions) -> None:
        """Read the table on the Data page with other options. The columns' settings are kept."""
        study = self._state.study.current
        origin = origin_of(study)

        def take(read: Study) -> None:
            if self._state.study.current != study:  # edited meanwhile
                self.read_again(asked)
            else:
                self._set_unread(None)
                self._state.study.edit(read, "Change how the file is read")

        if self.unread and self.unread.origin != origin:
            self._open_table(self.unread.origin, asked)
        elif study and origin:
            refused = partial(self._refuse_table, origin, asked)
            self._start(origin, partial(study.read_again, asked), take, refused)

    def _refuse_table(self, origin: Origin, asked: ReadOptions, error: WorkbenchError) -> None:
        problem = error.spelled(as_control)

        def offer_options() -> None:
            self._banner.dismiss()
            self._set_unread(Unread(origin, asked, problem))
            self._state.navigation.go_to("data")

        if isinstance(origin, Path) and not origin.is_file():
            self._banner.say(problem, "error")
        elif self.unread or origin == origin_of(self._state.study.current):
            offer_options()
        else:
            remedies = reading_remedies(error.remedies, asked, partial(self._open_table, origin))
            self._banner.say(problem, "error", *remedies, ("Reading options", offer_options))

    def give_up(self) -> None:
        """Leave the table that could not be read, and go back to what was open."""
        self._set_unread(None)

    def _set_unread(self, unread: Unread | None) -> None:
        self.unread = unread
        self.unread_changed.emit()

    # Studies

    def open_study(
        self, path: Path, moved_to: Path | None = None, recovered: Callable[[], object] | None = None
    ) -> None:
        """Open a study file. `recovered` marks one kept after a crash, and is called once that is open."""

        def find_table() -> None:
            if found := dialogs.open_path(self._window, "Find the study's table", dialogs.TABLES):
                self.open_study(path, found, recovered)

        def take(study: Study, changed: bool) -> None:
            if not self._take_study(study, None if recovered else path):
                return
            if recovered or moved_to or changed:
                self._saver.mark_study_unsaved()
            if recovered:
                recovered()
            else:
                self.recent.add(path)

        def check(study: Study) -> None:
            if changed := [each.message for each in study.source.notices if each.kind == "table_changed"]:
                go_on = "Go on with it", lambda: take(study, True)
                self._banner.say(changed[0], "warning", go_on, ("Find another…", find_table))
            else:
                take(study, False)

        def refused(error: WorkbenchError) -> None:
            find: list[Action] = [
                (f"{each.label}…", find_table) for each in error.remedies if each.ask == "table"
            ]
            self._banner.say(error.message, "warning" if find else "error", *find)

        self._start(path, partial(loading.study, path, {"table": moved_to}), check, refused)

    # Models and networks

    def _take_network(self, path: Path, network: ImportedNetwork) -> None:
        if network.targets:
            self.pick_outcome((path, network), None)
        else:
            self.network_read.emit(path.name, (path, network))

    def pick_outcome(
        self, imported: tuple[Path, BayesianNetwork], outcome: str | None, targets: list[str] | None = None
    ) -> None:
        """Open the network with this outcome, or with these targets in place of its own."""
        from workbench.core.model.editing import set_roles

        path, network = imported[0], set_roles(imported[1], targets)
        remarks = [notice.message for notice in getattr(network, "notices", ())]
        editing, again = (
            self._state.editing,
            self.network is not None and imported[1] is self._state.editing.network,
        )

        def take(model: Model) -> None:
            if again:  # the patient and any edits stay
                saved = not editing.unsaved
                editing.edit(network, "Choose another outcome", model)
                if saved:
                    editing.undo.setClean()
                self._state.navigation.go_to("diagnose")
            elif self._take_model(model, path):
                self.network = path
                editing.begin(network)
            else:
                return
            several = len(network.targets) > 1
            aim = f"{len(network.targets)} targets" if several else f"'{model.outcome.name}' as its outcome"
            self._banner.say(
                " ".join([f"{path.name} is open, with {aim}.", *remarks]),
                "info",
                *[("Validate it on a table", self._validate)] * (not several),
                ("Choose other targets" if several else "Choose another outcome", self.ask_outcome),
            )

        self._start(path, lambda _: network.to_model(outcome), take)

    def ask_outcome(self) -> None:
        if self.network and (network := self._state.editing.network):
            self._banner.dismiss()
            self.network_read.emit(self.network.name, (self.network, network))

    def new_network(self) -> None:
        def begin(network: BayesianNetwork) -> None:
            def put() -> None:
                self._state.study.open(None)
                self._state.editing.begin(network)

            self._replace(put, "New network", "edit")

        self._state.jobs.start("open", "", lambda _: loading.empty_network(), begin)

    def edit_model(self) -> None:
        """Keep the learned model and the patient, and close the table, so that the model can be edited."""
        if (model := self._state.fit.model) is not None:
            with self._state.case.same_patient():
                self._replace(partial(self._state.fit.set_model, model), self._saver.name, "edit")

    def _validate(self) -> None:
        self._banner.dismiss()
        self._state.navigation.go_to("validate")

    # Replacing what is open

    def close(self) -> None:
        self._replace(partial(self._state.study.open, None), "", "start")

    def _take_study(self, study: Study, path: Path | None = None, page: str = "data") -> bool:
        name = path.name if path else study.source.name
        return self._replace(partial(self._state.study.open, study), name, page, path)

    def _take_model(self, model: Model, path: Path) -> bool:
        if taken := self._replace(partial(self._state.fit.set_model, model), path.name, "diagnose"):
            self.recent.add(path)
        return taken

    def _replace(self, put: Callable[[], None], name: str, page: str, study_path: Path | None = None) -> bool:
        """Call `put` and go to `page`, unless the user keeps unsaved work. Return whether it was done."""
        if not self._saver.may_discard():
            return False
        self.network = None
        put()
        self._saver.begin(name, study_path)
        self._set_unread(None)
        self._banner.dismiss()
        self._state.navigation.go_to(page)
        return True
