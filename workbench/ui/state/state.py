"""The subjects that one window's pages share."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QSettings, Signal

from workbench.ui.runtime.jobs import Jobs
from workbench.ui.state.case import CaseState
from workbench.ui.state.editing import EditingState
from workbench.ui.state.fit import FitState
from workbench.ui.state.history import History
from workbench.ui.state.study import StudyState
from workbench.ui.state.tuning import Tuning


@dataclass(frozen=True)
class Unsaved:
    """Work that closing would lose. `save` returns whether it was saved."""

    name: str  # as it reads after "Save changes to": "the cases"
    pending: Callable[[], bool]
    save: Callable[[], bool]


class Navigation(QObject):
    """A page's requests to show another page, or to run a menu command such as "open_table"."""

    page_requested = Signal(str)
    command_requested = Signal(str)

    def go_to(self, page: str) -> None:
        self.page_requested.emit(page)

    def command(self, name: str) -> None:
        self.command_requested.emit(name)


class State(QObject):
    """All that a page is given. It reads a subject, changes it by its methods and follows its signals."""

    told = Signal(str, str)  # a sentence for the top of the window, and its level

    def __init__(self, preferences: QSettings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences  # layout only: never a patient's values
        self.jobs = Jobs(self)
        self.unsaved: list[Unsaved] = []
        self.navigation = Navigation(self)
        self.study = StudyState(self)
        self.fit = FitState(self.study, self.jobs)
        self.case = CaseState(self.study, self.fit)
        self.editing = EditingState(self.study, self.fit)
        self.history = History(self.study, self.fit)
        self.tuning = Tuning(self.study)
        self.study.refused.connect(lambda message: self.tell(message, "error"))
        self.jobs.failed.connect(lambda message: self.tell(message, "error"))

    def tell(self, message: str, level: str = "success") -> None:
        self.told.emit(message, level)
