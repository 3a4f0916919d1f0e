"""Recalibrate a finished model on local patients, and cross-validate the change."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs
from scipy.optimize import approx_fprime, least_squares

from workbench.core.arrays import Floats
from workbench.core.data.coding import encode
from workbench.core.data.evidence import Evidence
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.recalibration import Prior, Recalibration
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.scoring import FLOOR
from workbench.core.evaluation.validation.validation import FEW_CASES, Validation
from workbench.core.model.case_mix import CaseMix
from workbench.core.model.inference.engine import log_priors, pool, posterior
from workbench.core.model.model import Model, Update
from workbench.core.model.pooling import log_softmax
from workbench.core.phrases import counted
from workbench.core.progress import SILENT, Progress

_ENOUGH_ROWS = 5000  # to find the case mix from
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
    sample = before.sample
    cases = encode(sample.frame[list(sample.findings)].iloc[sample.rows], model.findings).evidence
    model = _among_these(model, cases, old, progress.part(0, 0.4, "Matching the case mix").mute())
    prior, evidence = _prior(old), _evidence(model, cases, progress.part(0.4, 0.5))
    folds = plan.within_sites(old.y, old.groups)
    probabilities = prior.cross_fit(evidence, old, folds, progress.part(0.5, 0.7, "Recalibrating"), cluster)
    # With two outcomes every fold puts the patients in the same order, which gives the AUC.
    score = (evidence[:, 1] - evidence[:, 0]).round(9) if old.n_classes == 2 else None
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


def _evidence(model: Model, cases: Evidence, progress: Progress) -> Floats:
    """How far each case moves the log of the answer from that with no findings."""
    start = np.log(np.maximum(pool(model, log_priors(model)[:, None])[0], FLOOR))
    return np.log(np.maximum(posterior(model, cases, progress).probabilities, FLOOR)) - start


def _prior(like: Predictions) -> Prior:
    """The local prevalence, with the findings' weights as they are."""
    counts = np.maximum(np.bincount(like.y, like.mass, like.n_classes), 0.5)
    return Prior(np.log(counts / counts.sum()), 1.0, _SLOPE_SPREAD, _LEAST_SLOPE)


def _among_these(model: Model, cases: Evidence, like: Predictions, progress: Progress) -> Model:
    """The model moved to the local case mix, so far that it starts at their prevalence once recalibrated.

    Else an unknown finding would be taken as a training patient's. An expert's own tables stay as they are.
    """
    if not model.outcome.counts:
        return model
    rows = np.sort(np.random.default_rng(0).permutation(len(cases))[:_ENOUGH_ROWS])
    cases, like = cases[rows], like.take(rows)
    prior = _prior(like)
    prevalence = np.exp(prior.intercepts)
    mix = CaseMix(model, cases.states, like.mass, prevalence)

    def misfit(amounts: Floats) -> Floats:
        fitted = prior.fit(_evidence(mix.moved(amounts), cases, progress), like.y, like.mass)
        gap = prior.intercepts - log_softmax(fitted.intercepts)
        # Of the ways to close the gap, the one that the local findings show comes first.
        return np.r_[np.sqrt(prevalence) * gap, 0.002 * (amounts[0] - 0.5), 0.02 * amounts[1:]]

    start = np.r_[0.5, np.zeros(like.n_classes - 1)]
    bounds = np.r_[0.0, start[1:] - 3], np.r_[1.0, start[1:] + 3]
    slopes = partial(approx_fprime, f=misfit, epsilon=0.01)  # wide steps, since the fits inside are rounded
    found = least_squares(misfit, start, slopes, bounds, ftol=0.01, xtol=0.01, max_nfev=8)
    return mix.moved(found.x.round(4))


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
    """The networks with another starting probability and slope, which every use of a model follows."""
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
