"""Set scores that the table already holds beside a validated model."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.notice import Notice
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.recalibration import Prior
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.validation.subgroups import sample_column
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.phrases import counted, named
from workbench.core.progress import SILENT, Progress

MOST_BANDS = 20
LEAST_PATIENTS = 20
_NEAREST = 0.001  # to 0 or 1 that a score's own probability is taken


def with_scores(
    validation: Validation, progress: Progress = SILENT, cluster: str | None = None
) -> Validation:
    """The validation, with the schema's compared columns as further rivals.

    A score's points become probabilities by logistic regression on the other folds. Where a score has gaps,
    the comparison is on the patients who have it, since filling them in would handicap it.
    """
    sample, ours = validation.sample, validation.predictions[validation.subject.key]
    if not (names := [name for name in sample.schema.compared if name in sample.frame]):
        return validation
    if sample.outcome.size != 2:
        raise WorkbenchError(f"A score such as '{names[0]}' is compared on two outcomes, and there are more.")
    values = np.array([_values(validation, name, ours) for name in names])
    rows = np.flatnonzero(~np.isnan(values).any(axis=0))
    if len(rows) < LEAST_PATIENTS or np.bincount(ours.y[rows], minlength=2).min() < 2:
        raise WorkbenchError(f"Only {counted(len(rows), 'patient')} have {named(names)}: too few to compare.")
    complete = len(rows) == len(ours.y)
    shared = validation if complete else validation.among(rows)
    like, candidates, predictions = ours.take(rows), [*shared.candidates], dict(shared.predictions)
    folds = like.folds if validation.plan else Plan().within_sites(like.y, like.groups)
    for name, score in zip(names, values[:, rows], strict=True):
        key = f"{name} (column)" if name in predictions else name
        candidates.append(Candidate(key, sample.schema.column(name).title or name, None, name))
        predictions[key] = _predictions(score, like, folds, progress.mute(), cluster)
    shared = replace(shared, candidates=tuple(candidates), predictions=predictions)
    shared = shared.measured(validation.threshold, progress)
    if complete:
        return shared
    message = f"The comparison is on the {len(rows):,} of {len(ours.y):,} patients who have {named(names)}."
    return replace(
        validation, against_scores=shared, notices=(*validation.notices, Notice("score_gaps", message))
    )


def _values(validation: Validation, name: str, like: Predictions) -> Floats:
    """Each row's score on a scale for log odds, or NaN. Labels, such as risk bands, go by their own odds."""
    column = sample_column(validation.sample, name)
    if column.is_number:
        numbers = column.numbers
        if (numbers < 0).any() or (numbers > 1).any():
            return numbers
        return np.log(np.maximum(numbers, _NEAREST) / np.maximum(1 - numbers, _NEAREST))
    if column.distinct > MOST_BANDS:
        raise WorkbenchError(
            f"'{name}' is not a score: it holds neither numbers nor up to {MOST_BANDS} bands."
        )
    cases, others = (
        np.bincount(column.codes, like.mass * (like.y == side), column.distinct + 1) for side in (1, 0)
    )
    return np.where(column.gaps, np.nan, np.log((cases + 0.5) / (others + 0.5))[column.codes])


def _predictions(
    score: Floats, like: Predictions, folds: np.ndarray, progress: Progress, cluster: str | None
) -> Predictions:
    standard = (score - score.mean()) / (score.std() or 1)
    evidence, prior = np.column_stack([np.zeros(len(score)), standard]), Prior(np.zeros(2), 0.0, 10.0)
    direction = -1 if prior.fit(evidence, like.y, like.mass).slope < 0 else 1
    none = np.full(len(like.arcs), np.nan)
    probabilities = prior.cross_fit(evidence, like, folds, progress, cluster)
    return replace(
        like, probabilities=probabilities, score=direction * score, arcs=none, deltas=none, probe=None
    )
