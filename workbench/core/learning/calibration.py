"""Fit how far to trust a model's evidence, on rows that it did not learn from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.cohort import Cohort
from workbench.core.data.variable import UNKNOWN
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.model.pooling import Pooling, soften
from workbench.core.progress import Progress

_KNEES = (8.0, 3.0, 25.0, 1.0)
_FEW_HELD = 500  # rows in one fold, under which each is tried twice with findings hidden, for less noise
_MOST_SAMPLED = 50  # cases in one fold; a dense network takes milliseconds for each
_HIDDEN_WEIGHT = 0.4  # of a patient's copies with half the findings hidden, against the complete case
_SLOPE_PRIOR, _WEIGHT_PRIOR = 2.0, 0.2  # precisions of the logs, around one and around the given shares
_KNEE_COST = 0.5  # nats that another knee must gain over the first
_MOST_STEPS, _CLOSE_ENOUGH = 60, 1e-3  # nats left to gain
_DOUBT = 4.0  # nats of held-out gain at which evidence is half believed


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's answers for held-out rows: complete, then with findings hidden at random."""

    evidence: Floats  # (cases, classes), before softening
    y: NDArray[np.uint8]
    patients: Floats  # the share of a patient that each case counts as


@dataclass(frozen=True)
class Calibration:
    slope: float
    knee: float
    shares: tuple[float, ...]  # of each source of evidence
    loss: float  # held-out log loss, summed over patients
    gain: float  # by how much that is less than the prevalence's

    def apply(self, pooling: Pooling) -> Pooling:
        return structs.replace(pooling, calibrated=True, slope=self.slope, knee=self.knee)


def try_model(model: Model, held: Cohort, seed: int, progress: Progress, *, sparse: bool = False) -> Trial:
    """Try an uncalibrated model. The same seed hides the same cells, whichever findings it uses.

    Unless the model is known to be `sparse`, the incomplete cases stop once many have needed sampling.
    """
    copies = 2 if len(held) < _FEW_HELD else 1
    cases = held.evidence(model.findings).tile(1 + copies)
    place = {column.name: place for place, column in enumerate(held.findings)}
    hidden = np.random.default_rng(seed).integers(2, size=(copies * len(held), len(place)), dtype=bool)
    # An auxiliary node has no column, and is unknown already.
    cases.states[len(held) :][hidden[:, [place.get(finding.name, 0) for finding in model.findings]]] = UNKNOWN
    joints, sampled, done = [], 0, 0
    while done < len(cases) and sampled < _MOST_SAMPLED:
        # As many more as would use up the allowance, were they sampled at the rate so far.
        tried = max(done - len(held), 1)
        stop = (
            len(cases) if sparse else len(held) + tried + tried * (_MOST_SAMPLED - sampled) // (sampled + 1)
        )
        joint = engine.log_joint(
            model, cases[done:stop], progress, effort=engine.FULL if sparse else engine.ROUGH
        )
        joints.append(joint.values)
        sampled, done = sampled + joint.approximate.sum(), min(stop, len(cases))
    evidence = model.pooling.evidence(np.concatenate(joints, axis=1), engine.log_priors(model))
    patients = np.full(done, _HIDDEN_WEIGHT / copies)
    patients[: len(held)] = 1 - _HIDDEN_WEIGHT
    return Trial(evidence, np.resize(held.y, done), patients * np.resize(held.effective, done))


def fit_calibration(
    sources: Sequence[Sequence[Trial]],
    shares: Sequence[float],
    prevalence: Floats,
    progress: Progress,
) -> Calibration:
    """Weigh sources of evidence that were each tried on the same folds, starting from these shares.

    `prevalence` is the cohort's `effective_shares`, since the trials' cases are weighed in that way.
    """
    if not sources[0]:
        return Calibration(0.0, _KNEES[0], tuple(shares), 0.0, 0.0)
    raw = np.array([np.concatenate([trial.evidence for trial in trials]) for trials in sources])
    y, before = np.concatenate([trial.y for trial in sources[0]]), np.log(prevalence)
    counts = np.concatenate([trial.patients for trial in sources[0]])
    start, fits, logs = np.divide(shares, sum(shares)), [], np.zeros(len(sources))
    # Classes go first in memory, as sums over a short last axis are slow.
    raw = np.ascontiguousarray(raw.transpose(0, 2, 1)).transpose(0, 2, 1)
    for knee in _KNEES:
        evidence = soften(raw, knee).transpose(0, 2, 1) * start[:, None, None]
        logs, loss, penalty = _fit_weights(evidence, y, counts, before, logs, progress)
        fits.append((loss + penalty + _KNEE_COST * (knee != _KNEES[0]), knee, start * np.exp(logs), loss))
    _, knee, weights, loss = min(fits, key=lambda fit: fit[0])
    # In a small table, noise can pass for a little signal. Evidence counts as far as it beat the prevalence.
    gain = -(counts * before[y]).sum() - loss
    belief = 1 / (1 + math.exp(min(_DOUBT - gain, 50)))
    return Calibration(
        _rounded(belief * weights.sum()), knee, tuple(map(_rounded, weights / weights.sum())), loss, gain
    )


def _fit_weights(
    evidence: Floats, y: NDArray[np.uint8], counts: Floats, before: Floats, logs: Floats, progress: Progress
) -> tuple[Floats, float, float]:
    """The likeliest log weights of evidence (sources, classes, cases), with their loss and their penalty.

    It takes Gauss-Newton steps from `logs`, and halves any that overshoots.
    """
    sources, cases = len(evidence), np.arange(len(y))
    level = np.full((sources, sources), 1 / sources)
    precision = _SLOPE_PRIOR * level / sources + _WEIGHT_PRIOR * (np.eye(sources) - level)
    truth, prior = evidence[:, y, cases] @ counts, counts @ before[y]
    best, step = (logs, math.inf, math.inf), np.zeros(sources)
    for _ in range(_MOST_STEPS):
        progress()
        logs = (best[0] + step).clip(-12, 3)
        weights = np.exp(logs)
        scores = before[:, None] + np.einsum("s,scn->cn", weights, evidence)
        top = scores.max(axis=0)
        chances = np.exp(scores - top)
        totals = chances.sum(axis=0)
        loss, penalty = counts @ (top + np.log(totals)) - prior - weights @ truth, logs @ precision @ logs / 2
        if not loss + penalty <= best[1] + best[2]:
            step /= 2
            continue
        best, chances = (logs, loss, penalty), chances / totals
        means = np.einsum("scn,cn->sn", evidence, chances)
        spread = ((evidence - means[:, None]) * np.sqrt(chances * counts)).reshape(sources, -1)
        slope = weights * (means @ counts - truth)
        curvature = np.outer(weights, weights) * np.einsum("si,ti->st", spread, spread)
        slope, curvature = slope + precision @ logs, curvature + np.diag(np.maximum(slope, 0)) + precision
        step = -np.linalg.solve(curvature, slope)
        if -slope @ step < _CLOSE_ENOUGH:
            break
        step /= max(1, abs(step).max())
    return best


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
