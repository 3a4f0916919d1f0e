"""The subjects that one window's pages share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal

from workbench.ui.runtime.jobs import Jobs
from workbench.ui.state.case import CaseState
from workbench.ui.state.fit import FitState
from workbench.ui.state.history import History
from workbench.ui.state.study import Recipe, StudyState
from workbench.ui.state.tuning import Tuning

__all__ = ["Recipe", "State", "Unsaved"]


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
        self.history = History(self.study, self.fit)
        self.tuning = Tuning(self.study)
        vars(self.history)["by_eye"] = self.tuning
        self.tuning.changed.connect(self.fit.status_changed)
        self.jobs.failed.connect(lambda message: self.tell(message, "error"))

    def tell(self, message: str, level: str = "success") -> None:
        self.told.emit(message, level)

    def __getattr__(self, name: str) -> Any:
        """For the pages that do not yet name a subject."""
        if name == "picked_by_eye":
            return self.tuning.by_hand
        subjects = [vars(self).get(each) for each in ("study", "fit", "navigation")]
        name = "current" if name == "recipe" else name
        return getattr(next((each for each in subjects if hasattr(each, name)), None), name)
