"""A finished validation: what was tested on which rows, and how it did."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from msgspec import structs

from workbench.core.arrays import Floats
from workbench.core.data.cohort import Cohort, different_patients
from workbench.core.data.counted_rows import merge_counts, split_counts
from workbench.core.data.flow import Exclusion
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.schema import Schema
from workbench.core.data.variable import Variable
from workbench.core.data.weights import Weights
from workbench.core.diagnosis.decision import choose_classes
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.runner import Plan, run_folds
from workbench.core.evaluation.metrics.calibration_slope import FLAT, log_odds
from workbench.core.evaluation.metrics.estimates import Performance, measure
from workbench.core.evaluation.metrics.predictions import Integers, Predictions
from workbench.core.evaluation.metrics.scoring import FOLD_METRICS, fold_scores, fold_sizes, folds_hold_pairs
from workbench.core.evaluation.metrics.significance import Difference, corrected_t_test, resampled_test
from workbench.core.learning.folds import FEW_GROUPS
from workbench.core.learning.learn import learn
from workbench.core.learning.training import Training
from workbench.core.model.model import Model, ValidationSummary
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

FEW_CASES = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that were predicted, and the table that they are in."""

    frame: pd.DataFrame
    schema: Schema
    table_hash: str
    rows: Integers  # positions in the frame
    outcome: Variable  # with the counts of these rows
    findings: tuple[str, ...]
    group: str | None  # the column that intervals are resampled by
    flow: tuple[Exclusion, ...] = ()
    positive_known: bool = True  # whether the user or the labels have said which outcome is positive
    patient_numbers: Integers | None = None  # each row's patient, where patients recur
    weights: Weights | None = None

    @property
    def patients(self) -> int:
        return sum(self.outcome.counts)


@dataclass(frozen=True, eq=False)
class Validation:
    """Candidates' predictions and metrics. The first is the subject, which the others are compared with."""

    sample: Sample
    candidates: tuple[Candidate, ...]
    predictions: dict[str, Predictions]
    plan: Plan | None = None  # None for a frozen model
    cohort: Cohort | None = None  # what the folds were cut from
    frozen: Model | None = None
    notices: tuple[Notice, ...] = ()
    optimistic: bool = False
    threshold: float | None = None  # None predicts the most probable outcome
    performance: dict[str, Performance] = field(default_factory=dict)
    scores: dict[str, dict[str, Floats]] = field(default_factory=dict)  # by fold, where there are rivals
    design: str = ""  # in words, if it is not plain cross-validation or external validation
    name: str = ""  # tells external validations apart
    against_scores: "Validation | None" = None  # on fewer rows, if an existing score has gaps

    @property
    def compared(self) -> "Validation":
        """The validation that holds every rival, on the rows that they all predict."""
        return self.against_scores or self

    @property
    def subject(self) -> Candidate:
        return self.candidates[0]

    @property
    def positive(self) -> int:
        return self.predictions[self.subject.key].positive

    @property
    def positive_label(self) -> str:
        return self.sample.outcome.labels[self.positive]

    @property
    def card_positive(self) -> str | None:
        """The positive outcome for a model's card. One that was only assumed is not passed on."""
        return self.positive_label if self.sample.positive_known or self.threshold is not None else None

    @property
    def cut_off(self) -> float | None:
        """The threshold in force. With two outcomes, the most probable one starts at a half."""
        return 0.5 if self.threshold is None and self.sample.outcome.size == 2 else self.threshold

    @property
    def title(self) -> str:
        return self.name or ("Internal" if self.plan else "External")

    @property
    def method(self) -> str:
        if self.design:
            return self.design
        if self.plan is None:
            return "its own training table" if self.optimistic else "external validation"
        nested = getattr(self.subject.settings, "delta", None) == "auto"
        return ("nested " if nested else "") + self.plan.describe(self.sample.group)

    def measured(self, threshold: float | None, progress: Progress = SILENT) -> "Validation":
        """A copy with the metrics at this threshold. Those that do not depend on it are kept."""
        check_threshold(threshold)
        performance, scores = {}, {}
        for place, (key, predictions) in enumerate(self.predictions.items()):
            part = progress.part(place / len(self.predictions), (place + 1) / len(self.predictions))
            part(0)
            performance[key] = measure(predictions, threshold, part, earlier=self.performance.get(key))
            if self.plan and len(self.predictions) > 1:
                scores[key] = self.scores.get(key) or fold_scores(predictions)
                scores[key] = scores[key] | {"error": _fold_errors(predictions, threshold)}
        against = self.against_scores and self.against_scores.about(self.positive, threshold, progress.mute())
        return replace(
            self, threshold=threshold, performance=performance, scores=scores, against_scores=against
        )

    def among(self, rows: Integers) -> "Validation":
        """A copy that holds only these of the sample's rows, and is not yet measured."""
        predictions = {key: each.take(rows) for key, each in self.predictions.items()}
        for each in predictions.values():  # a fold may be left empty
            each.folds[:] = [np.unique(folds, return_inverse=True)[1] for folds in each.folds]
        first = predictions[self.subject.key]
        counts = np.bincount(
            first.y, first.weights.counts if first.weights else None, first.n_classes
        ).astype(int)
        outcome = replace(self.sample.outcome, counts=tuple(counts.tolist()))
        numbers = None if self.sample.patient_numbers is None else self.sample.patient_numbers[rows]
        sample = replace(self.sample, rows=self.sample.rows[rows], outcome=outcome, patient_numbers=numbers)
        return replace(self, sample=sample, predictions=predictions, performance={}, scores={})

    def about(self, positive: int, threshold: float | None, progress: Progress = SILENT) -> "Validation":
        """A copy with this positive outcome and threshold."""
        if positive == self.positive:
            return self.measured(threshold, progress)
        predictions = {key: replace(each, positive=positive) for key, each in self.predictions.items()}
        kept = self.performance if self.sample.outcome.size > 2 else {}
        return replace(self, predictions=predictions, performance=kept).measured(threshold, progress)

    def differences(self, key: str) -> dict[str, Difference | None]:
        """The subject's figures minus this candidate's. They are tested over the folds, if there are any."""
        ours, theirs = self.performance[self.subject.key], self.performance[key]
        sizes, found = fold_sizes(self.predictions[key]) if self.plan else {}, {}
        for name in FOLD_METRICS:
            test = resampled_test(ours.resampled[name], theirs.resampled[name], ours.units, bool(self.plan))
            if test and self.plan:
                by_fold = self.scores[self.subject.key][name], self.scores[key][name]
                folded = corrected_t_test(*by_fold, self.plan.folds, sizes[name], test.value)
                # A few folds can agree by chance, and repeats bring no new patients: the wider one stands.
                if folded and folded.high > test.high:
                    test = folded
            found[name] = test
        return found

    def summary(self) -> ValidationSummary:
        """What a model's card says of its validation."""
        overall = self.performance[self.subject.key].overall
        return ValidationSummary(
            method=self.method,
            rows=self.sample.patients,
            patients=different_patients(self.sample.patient_numbers, self.sample.patients),
            metrics={name: estimate for name, estimate in overall.items() if estimate is not None},
            optimistic=self.optimistic,
            external=self.plan is None,
            table_hash=self.sample.table_hash,
            threshold=self.threshold,
        )

    @property
    def is_update(self) -> bool:
        """Whether this sets a recalibrated model, which is `frozen`, beside the model before."""
        return self.subject.key == "after"

    @property
    def is_apparent(self) -> bool:
        """Whether a frozen model was scored on the rows that it learned from, which validates nothing."""
        return self.plan is None and self.optimistic

    def model(self, progress: Progress = SILENT) -> Model | None:
        """The model that the figures stand for: the frozen one, or the subject learned from all rows."""
        if self.cohort is None or self.subject.settings is None:
            return self.frozen
        return learn(Training(merge_counts(self.cohort)), self.subject.settings, progress).model

    def certify(self, model: Model) -> Model:
        """The subject's model with this summary, and the threshold that it holds for, on its card."""
        if self.is_apparent:
            raise WorkbenchError("A model's figures on its own training table are not saved as a validation.")
        card = model.card.validated(self.summary())
        return replace(
            model, card=structs.replace(card, threshold=self.threshold, positive=self.card_positive)
        )


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 < threshold < 1:
        raise WorkbenchError(f"The threshold must be a probability between 0 and 1, not {threshold:g}.")


def check_positive(threshold: float | None, known: bool, outcome: Variable) -> None:
    if threshold is not None and not known:
        message = f"A threshold is for one value of '{outcome.name}', which has {named(outcome.labels, 12)}."
        raise WorkbenchError(message, Remedy("Say which", ask="positive"))


def cross_validate(
    frame: pd.DataFrame,
    schema: Schema,
    cohort: Cohort,
    candidates: Sequence[Candidate],
    plan: Plan,
    progress: Progress = SILENT,
    *,
    threshold: float | None = None,
    notices: Sequence[Notice] = (),
    optimistic: bool = False,
    cluster: str | None = None,
) -> Validation:
    """Cross-validate the candidates on `cohort`, which is the frame as prepared under the schema."""
    check_threshold(threshold)
    check_positive(threshold, cohort.positive_known, cohort.outcome)
    asked, plan, cohort = plan, plan.fitted(cohort), split_counts(cohort)
    predictions = run_folds(cohort, candidates, plan, progress.part(0, 0.95, "Validating"), cluster=cluster)
    names = tuple(column.name for column in cohort.findings)
    sample = Sample(
        frame,
        schema,
        cohort.table_hash,
        cohort.rows,
        cohort.outcome,
        names,
        cohort.group_name,
        flow=cohort.flow,
        weights=cohort.weights,
        positive_known=cohort.positive_known,
        patient_numbers=cohort.patient_numbers,
    )
    predictions = {key: _against_own_prevalence(each) for key, each in predictions.items()}
    first = predictions[candidates[0].key]
    found = (
        *notices,
        *plan_notices(cohort, asked),
        *_fold_notices(cohort, first, plan),
        *sample_notices(sample, first),
    )
    validation = Validation(sample, tuple(candidates), predictions, plan, cohort, None, found, optimistic)
    return validation.measured(threshold, progress.part(0.95, 1, "Working out intervals"))


def _against_own_prevalence(predictions: Predictions) -> Predictions:
    """Where the AUC must rank rows across folds, rank each by how far it is from its model's prevalence.

    Holding a case out lowers the prevalence that its model starts from, and so noise would score near 0.
    """
    is_case, folds, mass = predictions.y == 1, predictions.folds[0], predictions.mass
    if predictions.n_classes > 2 or predictions.repeats > 1 or folds_hold_pairs(is_case, folds):
        return predictions
    cases, everyone = np.bincount(folds, mass * is_case), np.bincount(folds, mass)
    trained = (cases.sum() - cases) / (everyone.sum() - everyone)
    moved = log_odds(predictions.probabilities[0, :, 1]) - log_odds(trained)[folds]
    return replace(predictions, score=np.where(np.abs(moved) < FLAT, 0, moved))


def plan_notices(cohort: Cohort, asked: Plan) -> list[Notice]:
    """A notice if the groups are too few for the folds or repeats that were asked for."""
    plan = asked.fitted(cohort)
    if plan == asked:
        return []
    message = f"'{cohort.group_name}' has {plan.folds} groups, so there is one fold for each."
    once = " Repeats would be the same, so there are none." * (plan.repeats < asked.repeats)
    return [Notice("fold_per_group", message + once, cohort.group_name)]


def sample_notices(sample: Sample, predictions: Predictions) -> list[Notice]:
    """Notices of too few cases or groups."""
    notices = []
    outcome = sample.outcome
    if few := [
        label for label, rows in zip(outcome.labels, outcome.counts, strict=True) if 1 < rows < FEW_CASES
    ]:
        message = f"Figures for {named(few)} are rough, as they rest on fewer than {FEW_CASES} rows."
        notices.append(Notice("few_cases", message, outcome.name))
    if predictions.groups is not None and 1 < (groups := len(np.unique(predictions.groups))) < FEW_GROUPS:
        message = f"Intervals are wide, as '{sample.group}' has only {groups} groups to resample."
        notices.append(Notice("few_groups", message, sample.group))
    return notices


def _fold_notices(cohort: Cohort, predictions: Predictions, plan: Plan) -> list[Notice]:
    outcome, folds, notices = cohort.outcome, predictions.folds[0], []
    lone = [label for place, label in enumerate(outcome.labels) if np.ptp(folds[cohort.y == place]) == 0]
    if lone:
        where = "row" if all(outcome.counts[outcome.labels.index(label)] == 1 for label in lone) else "fold"
        message = (
            f"'{outcome.name}' is {named(lone)} in one {where} only. "
            "The model that is tested there has never seen it, and will miss it."
        )
        notices.append(Notice("lone_outcome", message, outcome.name))
    if rare := [
        column.name for column in cohort.findings if not column.is_number and 1 in column.counts()[:-1]
    ]:
        message = (
            f"A label seen in one row counts as unknown when that row is tested, as in {named(rare, 3)}."
        )
        notices.append(Notice("lone_label", message))
    if not all(folds_hold_pairs(cohort.y == place, folds) for place in range(outcome.size)):
        message = (
            "Most folds hold a single outcome, so the AUC compares rows across folds. "
            "With fewer folds it is surer."
        )
        notices.append(Notice("pooled_auc", message, serious=predictions.score is None))
    if cohort.groups is not None and not plan.grouped:
        message = (
            f"Rows with the same '{cohort.group_name}' fall in different folds, which flatters the figures."
        )
        notices.append(Notice("split_groups", message, cohort.group_name, serious=True))
    return notices


def _fold_errors(predictions: Predictions, threshold: float | None) -> Floats:
    wrong = choose_classes(predictions.probabilities, predictions.positive, threshold) != predictions.y
    pairs, mass = zip(predictions.folds, wrong, strict=True), predictions.mass
    return np.concatenate(
        [np.bincount(folds, missed * mass) / np.bincount(folds, mass) for folds, missed in pairs]
    )
