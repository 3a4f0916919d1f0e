"""Choose on held-out rows how many findings a score keeps, and how far its points are to be believed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.fit import Fit
from workbench.core.model.pooling import log_softmax
from workbench.core.model.score import Size

USUAL_BLEND = np.array([0.75, 0.12])  # the weights of the fitted and of the naive points
_PRECISIONS = np.array([8.0, 1.0])  # of their logs
_HEAD_START = 8.0  # the log odds, before any held-out rows, that what a smaller score drops is real
_TOLERANCE = 0.002  # the share of the loss that a smaller score may cost
_SHOWN_TOLERANCE = 0.0075  # the same, with a standard error added
_SMALL_LOSS = 0.1  # below which the shares are of this, as next to nothing is left to lose
_DOUBT = 3.5  # nats of held-out gain at which a score of one finding is half believed
_SIGNIFICANT = 0.01  # the p-value at which it is, likewise
_LEAST_BELIEF = 0.4


@dataclass(frozen=True, eq=False)
class Choice:
    size: int
    blend: Floats  # how much the score takes of the fitted points, and of the naive ones
    sizes: list[Size]
    real: float  # the share of what the findings left out would add that held-out rows bear out


def held_out_evidence(fit: Fit, held: Design, before: Floats) -> Floats:
    """(2, rows, classes): how far the fitted and the naive points move each row from the log prevalence."""
    points = fit.posterior.points
    points[0] -= before
    # At the bedside a gap is unknown, and earns no points.
    points[held.starts[2 : 2 + len(fit.terms)] - 1] = 0
    return np.array([held.times(points), held.times(fit.naive_points)])


def _fit_blend(evidence: Floats, y: NDArray[np.uint8], weights: Floats, before: Floats) -> Floats:
    """The likeliest blend, by Gauss-Newton steps on the logs of its weights."""
    rows, logs = np.arange(len(y)), np.zeros(2)
    for _ in range(25):
        parts = evidence * (USUAL_BLEND * np.exp(logs))[:, None, None]
        chances = np.exp(log_softmax(before + parts.sum(axis=0)))
        parts -= np.einsum("snc,nc->sn", parts, chances)[..., None]
        slope = parts[:, rows, y] @ weights - _PRECISIONS * logs
        flat = parts.reshape(2, -1)
        curvature = (flat * (chances * weights[:, None]).ravel()) @ flat.T + np.diag(_PRECISIONS)
        step = np.linalg.solve(curvature + np.diag(np.maximum(-slope - _PRECISIONS * logs, 0)), slope)
        if np.abs(step).max() < 0.01:
            break
        logs += step / max(1, np.abs(step).max())
    return USUAL_BLEND * np.exp(logs)


def sizes_to_try(least: int, limit: int, most: int) -> list[int]:
    """Descending: every small size, and ever fewer of the large ones."""
    sizes, size = {least, limit, most}, least
    while size < most:
        sizes.add(size)
        size += 1 + size // 6
    return sorted(sizes, reverse=True)


def choose(
    sizes: Sequence[int],
    evidence: Sequence[Floats],
    y: NDArray[np.uint8],
    weights: Floats,
    before: Floats,
    limit: int,
    chance_of_noise: Callable[[], float],
    *,
    calibrate: bool,
) -> Choice:
    """The smallest size up to `limit` that is expected to lose next to nothing, from each size's evidence."""
    blends = [
        _fit_blend(each, y, weights, before) if calibrate else np.array([1.0, 0.0]) for each in evidence
    ]
    losses = np.array(
        [
            -log_softmax(before + np.einsum("s,snc->nc", blend, each))[np.arange(len(y)), y]
            for blend, each in zip(blends, evidence, strict=True)
        ]
    )
    patients, largest = weights.sum(), sizes.index(limit)
    means = losses @ weights / patients
    least = means[largest:].min()
    scale = max(least, _SMALL_LOSS)

    def variances(reference: int) -> Floats:
        return (losses - losses[reference] - (means - means[reference])[:, None]) ** 2 @ weights / patients

    # Held-out loss is noisy, but how far two scores are apart is not. The smaller loses half that variance
    # if what it dropped was real, and gains as much if it was noise; the held-out rows say which is likelier.
    apart = variances(largest)
    regrets = apart / 2 * np.tanh((patients * (means - means[largest]) + _HEAD_START) / 2)
    noise = np.sqrt(apart / patients)
    regrets = np.maximum(regrets, means - means[largest] - 2 * noise)  # unless they are far apart
    allowed = regrets <= regrets[largest:].min() + _TOLERANCE * scale
    # With many rows, the held-out loss itself can show that a smaller score is as good.
    errors = np.sqrt(variances(int(means.argmin())) / patients)
    reach = np.maximum(errors, noise)
    allowed |= means + reach <= least + _SHOWN_TOLERANCE * scale
    chosen = int(np.flatnonzero(allowed)[-1])
    # In a small table, noise can pass for a little signal. Points count as far as they beat the prevalence.
    gains = -weights @ before[y] - patients * means[largest:]
    gain = np.logaddexp.reduce(gains) - math.log(len(gains))
    doubt = _DOUBT + math.log(max(sizes[0], 1))
    belief = 1 / (1 + math.exp(min(doubt - gain, 50))) if calibrate else 1.0
    if belief < 0.99 and gains.max() > 1:  # few rows can show a finding's effect long before they measure it
        belief = max(belief, 1 / (1 + chance_of_noise() / _SIGNIFICANT))
    if belief < _LEAST_BELIEF:
        chosen = len(sizes) - 1
    tried = [
        Size(size, round(float(mean), 5), round(float(error), 5))
        for size, mean, error in zip(sizes, means, errors, strict=True)
    ]
    real = 0.5 + (means[chosen] - means[0]) / max(variances(0)[chosen], 1e-12)
    return Choice(sizes[chosen], belief * blends[chosen], tried[::-1], float(np.clip(real, 0.25, 1)))
