"""Recalibrate a finished model on local patients, and cross-validate the change."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.recalibration import Prior, Recalibration
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.scoring import FLOOR
from workbench.core.evaluation.validation.validation import FEW_CASES, Validation
from workbench.core.model.inference.engine import log_priors, pool
from workbench.core.model.model import Model, Update
from workbench.core.model.pooling import log_softmax
from workbench.core.phrases import counted
from workbench.core.progress import SILENT, Progress

_SLOPE_SPREAD = 0.5
_LEAST_SLOPE = 0.01  # an update never turns the findings' meaning round


def recalibrate(
    before: Validation, plan: Plan, progress: Progress = SILENT, cluster: str | None = None
) -> Validation:
    """The model of an external validation, recalibrated on those patients, and compared with itself before.

    The result's `frozen` is the new model. Its figures come from recalibrations fitted to the other folds.
    """
    model, old = before.frozen, before.predictions[before.subject.key]
    assert model is not None
    _check(before, model)
    start = np.log(
        np.maximum(pool(model, log_priors(model)[:, None])[0], FLOOR)
    )  # the answer with no findings
    evidence = np.log(np.maximum(old.probabilities[0], FLOOR)) - start
    prior = Prior(start, 1.0, _SLOPE_SPREAD, _LEAST_SLOPE)
    folds = plan.within_sites(old.y, old.groups)
    probabilities = prior.cross_fit(evidence, old, folds, progress.part(0, 0.7, "Recalibrating"), cluster)
    # With two outcomes the order of the patients does not change, and so neither does the AUC.
    score = old.probabilities[0, :, 1] if old.n_classes == 2 else None
    new = replace(old, probabilities=probabilities, folds=np.zeros_like(folds), score=score)
    return replace(
        before,
        candidates=(Candidate("after", "Updated model", None), Candidate("before", "Model before", None)),
        predictions={"after": new, "before": old},
        frozen=_recalibrated(model, prior.fit(evidence, old.y, old.mass), before),
        design=f"{int(folds.max()) + 1}-fold cross-validation of the update",
        performance={"before": before.performance[before.subject.key]},
        scores={},
        against_scores=None,
    ).measured(before.threshold, progress.part(0.7, 1, "Working out intervals"))


def _check(before: Validation, model: Model) -> None:
    counts = before.sample.outcome.counts
    if before.is_apparent:
        raise WorkbenchError("The model was fitted to these very patients. Update it on other patients.")
    if model.added_tests:
        raise WorkbenchError(
            "This model has added tests. Update the model without them, then add them again."
        )
    if (fewest := sum(counts) - max(counts)) < FEW_CASES:
        raise WorkbenchError(
            f"An update needs at least {FEW_CASES} patients with the outcome and as many without, and the "
            f"rarer side has {counted(fewest, 'patient')}. Set a local prevalence instead."
        )
    if not before.sample.findings:
        raise WorkbenchError("The table has none of the model's findings, so there is nothing to update on.")


def _recalibrated(model: Model, fitted: Recalibration, before: Validation) -> Model:
    """The same networks with another starting probability and slope, which every use of a model follows."""
    pooling, sample = model.pooling, before.sample
    slope = min(fitted.slope * (pooling.slope if pooling.calibrated else 1), 100)
    knee = pooling.knee if pooling.calibrated else 1e6
    counts = model.outcome.counts or sample.outcome.counts
    start = np.maximum(np.exp(log_softmax(fitted.intercepts)), 1e-9) * sum(counts)
    card = model.card.validated(before.summary())
    done = Update(
        sample.outcome.counts,
        sample.table_hash,
        fitted.slope,
        round(float(start[before.positive] / start.sum()), 6),
    )
    earlier = tuple(structs.replace(each, outdated=True) for each in card.validations)
    outcome = replace(model.outcome, counts=counts, weighted=tuple(start.tolist()))
    return replace(
        model,
        outcome=outcome,
        members=tuple(replace(each, variables=(*each.variables[:-1], outcome)) for each in model.members),
        pooling=structs.replace(pooling, calibrated=True, slope=slope, knee=knee),
        card=structs.replace(card, updates=(*card.updates, done), validation=None, earlier=earlier),
    )
