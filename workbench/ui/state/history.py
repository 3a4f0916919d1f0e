"""The models learned from the open table, so that any two can be compared and any one brought back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from workbench.ui.state.by_eye import ByEye

if TYPE_CHECKING:
    from workbench.ui.state.state import Recipe, State

MOST_RUNS = 200


@dataclass(frozen=True, eq=False)
class Run:
    """It keeps the recipe and not the model, which the recipe gives again."""

    number: int
    time: datetime
    recipe: Recipe
    arcs: tuple[tuple[str, str], ...]
    score: float | None  # of the search, where the learner has one


class History(QObject):
    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.by_eye = ByEye(state, self)
        self.runs: list[Run] = []  # oldest first
        state.source_changed.connect(self._clear)
        state.model_changed.connect(self._record)

    def restore(self, run: Run) -> None:
        """One step to undo, though it may bring back both the columns and the settings."""
        state, text = self._state, f"Restore run {run.number}"
        if run.recipe != state.recipe:
            state.undo.beginMacro(text)
            state.set_schema(run.recipe.schema, text)
            state.set_settings(run.recipe.settings, text)
            state.undo.endMacro()

    def _clear(self) -> None:
        self.runs = []
        self.changed.emit()

    def _record(self) -> None:
        fit = self._state.fit
        if fit is None or fit.recipe is None or any(run.recipe == fit.recipe for run in self.runs):
            return
        number, score = (
            self.runs[-1].number + 1 if self.runs else 1,
            getattr(fit.learned.trace, "score", None),
        )
        run = Run(number, datetime.now(), fit.recipe, tuple(fit.learned.model.arcs), score)
        self.runs = [*self.runs[1 - MOST_RUNS :], run]
        self.changed.emit()
