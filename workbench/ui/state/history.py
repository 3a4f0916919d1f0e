"""The models learned from the open table, so that any two can be compared and any one brought back."""

from dataclasses import dataclass
from datetime import datetime

from PySide6.QtCore import QObject, Signal

from workbench.ui.state.fit import FitState
from workbench.ui.state.study import Recipe, StudyState

MOST_RUNS = 200


@dataclass(frozen=True, eq=False)
class Run:
    """One learned model's study, arcs and score. The study gives the model again."""

    number: int
    time: datetime
    recipe: Recipe
    arcs: tuple[tuple[str, str], ...]
    score: float | None  # of the search, where the learner has one


class History(QObject):
    changed = Signal()

    def __init__(self, study: StudyState, fit: FitState) -> None:
        super().__init__(study)
        self._study, self._fit = study, fit
        self.runs: list[Run] = []  # oldest first
        study.source_changed.connect(self._clear)
        fit.model_changed.connect(self._record)

    def restore(self, run: Run) -> None:
        self._study.edit(run.recipe, f"Restore run {run.number}")

    def _clear(self) -> None:
        self.runs = []
        self.changed.emit()

    def _record(self) -> None:
        fit = self._fit.latest
        if fit is None or fit.recipe is None or any(run.recipe == fit.recipe for run in self.runs):
            return
        number = self.runs[-1].number + 1 if self.runs else 1
        score = getattr(fit.learned.trace, "score", None)
        run = Run(number, datetime.now(), fit.recipe, tuple(fit.learned.model.arcs), score)
        self.runs = [*self.runs[1 - MOST_RUNS :], run]
        self.changed.emit()
