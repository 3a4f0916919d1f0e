"""Take the state's table to a model in the background: prepare the columns, learn, calibrate."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from workbench.ui.runtime import work
from workbench.ui.state.records import Fit, Recipe

if TYPE_CHECKING:
    from workbench.core.learning.training import Training
    from workbench.ui.state.state import State


class Fitter:
    """A part of `State`, which decides when to learn. Pages see the results there, and follow its signals."""

    def __init__(self, state: State) -> None:
        self._state, self._jobs = state, state.jobs
        self.training: Training | None = None
        self.finished: Fit | None = None
        self.draft: Fit | None = None  # a structure whose calibration is still running
        self.problem = ""
        self._learn_when_prepared = False
        self._card_notes: list[tuple[Recipe, dict[str, Any]]] = []

    @property
    def preparing(self) -> bool:
        return self._jobs.running("prepare")

    @property
    def learning(self) -> bool:
        return self._jobs.running("learn") or (self._learn_when_prepared and self.preparing)

    def drop_work(self) -> None:
        self._jobs.drop("prepare")
        self._jobs.drop("learn")

    def reset(self, fit: Fit | None) -> None:
        self.finished, self.draft, self.training = fit, None, None
        self.problem, self._card_notes = "", []

    def prepare(self, learn: bool) -> None:
        self._jobs.cancel("learn")
        source, schema = self._state.source, self._state.schema
        self.training, self.problem, self._learn_when_prepared = None, "", learn
        if source is None or schema.target is None:
            self._jobs.drop("prepare")
        else:
            self._jobs.start(
                "prepare",
                "Preparing the columns",
                lambda progress: work.prepare(source, schema, progress),
                self._prepared,
                failed=self._not_prepared,
                cancelled=self._not_prepared,
            )
        self._state.cohort_changed.emit()
        self._state.status_changed.emit()

    def learn(self) -> None:
        training, recipe = self.training, self._state.recipe
        if training is not None:
            self.problem = ""
            self._jobs.start(
                "learn",
                "Learning",
                lambda progress, post: work.learn(training, recipe.settings, progress, post),
                lambda learned: self._finish(Fit(learned, training, recipe)),
                partial=lambda learned: self._show_draft(Fit(learned, training, recipe)),
                failed=self._stop,
                cancelled=self._stop,
            )
        elif self.preparing:
            self._learn_when_prepared = True
        else:
            self.prepare(learn=True)
        self._state.status_changed.emit()

    def cancel(self) -> None:
        self._learn_when_prepared = False
        self._jobs.cancel("learn")
        self._state.status_changed.emit()

    def abandon(self) -> None:
        """The settings have moved on, so neither a search with the old ones nor its failure matters."""
        if self.training is not None:
            self.problem = ""
        self._jobs.cancel("learn")

    def note(self, changes: dict[str, Any], recipe: Recipe | None) -> bool:
        """Change the card of the model from `recipe`, now or once it is learned. True if that is now."""
        fit = self.finished
        if recipe := recipe or (fit.recipe if fit else None):
            self._card_notes.append((recipe, changes))
        if fit is None or fit.recipe != recipe:
            return False
        self.finished = fit.with_card(changes)
        return True

    def _prepared(self, training: Training) -> None:
        self.training = training
        if self._learn_when_prepared:
            self.learn()
        self._state.cohort_changed.emit()
        self._state.status_changed.emit()

    def _not_prepared(self, problem: str = "") -> None:
        self._stop(problem)
        self._state.cohort_changed.emit()

    def _show_draft(self, fit: Fit) -> None:
        self.draft = fit
        self._state.learned_changed.emit()
        self._state.status_changed.emit()

    def _finish(self, fit: Fit) -> None:
        for recipe, changes in self._card_notes:
            if recipe == fit.recipe:
                fit = fit.with_card(changes)
        self.finished, self.draft = fit, None
        self._state.learned_changed.emit()
        self._state.model_changed.emit()
        self._state.status_changed.emit()

    def _stop(self, problem: str = "") -> None:
        self.problem = problem
        if self.draft is not None:
            self.draft = None
            self._state.learned_changed.emit()
        self._state.status_changed.emit()
