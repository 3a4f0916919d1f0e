"""The model, kept up with the study in the background: prepare the columns, learn, calibrate."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from workbench.ui.runtime import work
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.state.study import StudyState

if TYPE_CHECKING:
    from workbench.core.data.cohort import Cohort
    from workbench.core.learning.trace import Learned
    from workbench.core.learning.training import Training
    from workbench.core.model.model import Model, ValidationSummary
    from workbench.core.study.study import Study


@dataclass(frozen=True)
class Fit:
    """A model with what it came from. One opened from a file has neither training rows nor a study."""

    learned: Learned
    training: Training | None = None
    study: Study | None = None

    def with_card(self, changes: dict[str, Any]) -> Fit:
        model = self.learned.model
        card = model.card.validated(changes["validation"]) if changes.get("validation") else model.card
        model = replace(model, card=structs.replace(card, **changes))
        return replace(self, learned=replace(self.learned, model=model))


class FitState(QObject):
    """Holds the model. While `live`, each edit of the study learns it again."""

    cohort_changed = Signal()  # `training` and `cohort`, which are None while they are being prepared
    learned_changed = Signal()  # `latest` and `learned`: what to draw, perhaps not yet calibrated
    model_changed = Signal()  # `model`: finished, and fit to diagnose with or to save
    card_changed = Signal()  # `model` is a new object with the same networks and another card
    status_changed = Signal()  # `stale`, `learning`, `live`, `problem`; also after any edit or new model

    def __init__(self, study: StudyState, jobs: Jobs) -> None:
        super().__init__(study)
        self._study, self._jobs = study, jobs
        self.live = True
        self.training: Training | None = None
        self.problem = ""  # why the last attempt to prepare or learn failed
        self._finished: Fit | None = None
        self._draft: Fit | None = None  # a structure whose calibration is still running
        self._from_file: Fit | None = None  # takes over as the study closes
        self._learn_when_prepared = False
        self._card_notes: list[tuple[Study, dict[str, Any]]] = []
        study.table_left.connect(self._forget)
        study.table_taken.connect(self._begin)
        study.edited.connect(self._follow_edit)

    @property
    def cohort(self) -> Cohort | None:
        return self.training.cohort if self.training else None

    @property
    def latest(self) -> Fit | None:
        return self._draft or self._finished

    @property
    def learned(self) -> Learned | None:
        return self.latest.learned if self.latest else None

    @property
    def model(self) -> Model | None:
        return self._finished.learned.model if self._finished else None

    @property
    def stale(self) -> bool:
        """Whether `model` was learned from other columns or settings than the present ones."""
        return self._finished is not None and self._finished.study not in (None, self._study.current)

    @property
    def outdated(self) -> bool:
        """Whether `model` is stale or missing."""
        return self.stale or self.model is None

    @property
    def preparing(self) -> bool:
        return self._jobs.running("prepare")

    @property
    def learning(self) -> bool:
        return self._jobs.running("learn") or (self._learn_when_prepared and self.preparing)

    def set_model(self, model: Model) -> None:
        """Close the study, and hold a model from a file."""
        from workbench.core.learning.trace import Learned

        self._from_file = Fit(Learned(model))
        self._study.open(None)

    def revise(self, model: Model | None) -> None:
        """Hold an edit of a model that has no study. All else that is open stays."""
        from workbench.core.learning.trace import Learned

        self._finished = Fit(Learned(model)) if model else None
        self.learned_changed.emit()
        self.model_changed.emit()
        self.status_changed.emit()

    def set_live(self, live: bool) -> None:
        self.live = live
        if live and not self.learning and self.outdated:
            self.learn()
        self.status_changed.emit()

    def learn(self) -> None:
        """Learn with the present settings. The structure is drawn first, and calibrated behind it."""
        training, study = self.training, self._study.current
        if training is not None and study is not None:
            self.problem = ""
            self._jobs.start(
                "learn",
                "Learning",
                lambda progress, post: work.learn(training, study.settings, progress, post),
                lambda learned: self._finish(Fit(learned, training, study)),
                partial=lambda learned: self._show_draft(Fit(learned, training, study)),
                failed=self._stop,
                cancelled=self._stop,
            )
        elif self.preparing:
            self._learn_when_prepared = True
        else:
            self._prepare(learn=True)
        self.status_changed.emit()

    def cancel(self) -> None:
        self._learn_when_prepared = False
        self._jobs.cancel("learn")
        self.status_changed.emit()

    def set_validation(self, summary: ValidationSummary | None, study: Study | None = None) -> None:
        """Put it on the card of the model learned from `study`, now or later; with none, of `model`."""
        self._change_card({"validation": summary}, study)

    def set_threshold(
        self, threshold: float | None, study: Study | None = None, positive: str | None = None
    ) -> None:
        """Put it on the card likewise. `positive` is the outcome that it is for, if not the card's own."""
        self._change_card(
            {"threshold": threshold} | ({} if positive is None else {"positive": positive}), study
        )

    def _change_card(self, changes: dict[str, Any], study: Study | None) -> None:
        fit = self._finished
        if study := study or (fit.study if fit else None):
            self._card_notes.append((study, changes))
        if fit is not None and fit.study == study:
            self._finished = fit.with_card(changes)
            self.card_changed.emit()

    # Following the study

    def _forget(self) -> None:
        self._jobs.drop("prepare")
        self._jobs.drop("learn")
        self._finished, self._from_file, self._draft, self.training = self._from_file, None, None, None
        self.problem, self._card_notes = "", []
        self._jobs.cancel_shown()

    def _begin(self) -> None:
        self.learned_changed.emit()
        self.model_changed.emit()
        self._prepare(learn=self.live)

    def _follow_edit(self, of_schema: bool) -> None:
        if of_schema:
            self._prepare(learn=self.live)
        elif self.live and self.outdated:
            self.learn()
        else:  # neither a search with the old settings nor its failure matters now
            if self.training is not None:
                self.problem = ""
            self._jobs.cancel("learn")
            self.status_changed.emit()

    def _prepare(self, learn: bool) -> None:
        self._jobs.cancel("learn")
        study = self._study.current
        self.training, self.problem, self._learn_when_prepared = None, "", learn
        if study is None or study.schema.target is None:
            self._jobs.drop("prepare")
        else:
            self._jobs.start(
                "prepare",
                "Preparing the columns",
                study.prepare,
                self._prepared,
                failed=self._not_prepared,
                cancelled=self._not_prepared,
            )
        self.cohort_changed.emit()
        self.status_changed.emit()

    def _prepared(self, training: Training) -> None:
        self.training = training
        if self._learn_when_prepared:
            self.learn()
        self.cohort_changed.emit()
        self.status_changed.emit()

    def _not_prepared(self, problem: str = "") -> None:
        self._stop(problem)
        self.cohort_changed.emit()

    def _show_draft(self, fit: Fit) -> None:
        self._draft = fit
        self.learned_changed.emit()
        self.status_changed.emit()

    def _finish(self, fit: Fit) -> None:
        for study, changes in self._card_notes:
            if study == fit.study:
                fit = fit.with_card(changes)
        self._finished, self._draft = fit, None
        self.learned_changed.emit()
        self.model_changed.emit()
        self.status_changed.emit()

    def _stop(self, problem: str = "") -> None:
        self.problem = problem
        if self._draft is not None:
            self._draft = None
            self.learned_changed.emit()
        self.status_changed.emit()
