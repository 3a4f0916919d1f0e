"""The models learned from the open table, so that any two can be compared and any one brought back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from workbench.ui.state.fit import FitState
from workbench.ui.state.study import StudyState

if TYPE_CHECKING:
    from workbench.core.study.study import Study

MOST_RUNS = 200


@dataclass(frozen=True, eq=False)
class Run:
    """One learned model's study, arcs and score. The study gives the model again."""

    number: int
    time: datetime
    study: Study
    arcs: tuple[tuple[str, str], ...]
    findings: tuple[str, ...] | None  # those in a risk score, whose arcs only follow from them
    score: float | None  # of the search, where the learner has one


class History(QObject):
    changed = Signal()

    def __init__(self, study: StudyState, fit: FitState) -> None:
        super().__init__(study)
        self._fit = fit
        self.runs: list[Run] = []  # oldest first
        study.source_changed.connect(self._clear)
        fit.model_changed.connect(self._record)

    def _clear(self) -> None:
        self.runs = []
        self.changed.emit()

    def _record(self) -> None:
        fit = self._fit.latest
        if fit is None or fit.study is None or any(run.study == fit.study for run in self.runs):
            return
        number = self.runs[-1].number + 1 if self.runs else 1
        score = getattr(fit.learned.trace, "score", None)
        model = fit.learned.model
        kept = tuple(curve.finding for curve in model.score.curves) if model.score else None
        run = Run(number, datetime.now(), fit.study, tuple(model.arcs), kept, score)
        self.runs = [*self.runs[1 - MOST_RUNS :], run]
        self.changed.emit()
