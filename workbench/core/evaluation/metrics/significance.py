"""Nadeau and Bengio's corrected resampled t-test.

Training sets overlap, so fold scores are not independent, and a plain t-test finds differences that are not
there. The variance of their mean is taken as s² (1 / scores + test rows / training rows).
"""

import math

import numpy as np
from msgspec import Struct
from scipy.special import stdtr, stdtrit

from workbench.core.evaluation.metrics.predictions import Floats
from workbench.core.model.model import Estimate

LEVEL = 0.05


class Difference(Struct, frozen=True):
    """The mean difference over folds, its 95% interval and the two-tailed p value."""

    value: float
    low: float
    high: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p < LEVEL


def corrected_t_test(first: Floats, second: Floats, folds: int) -> Difference | None:
    """First minus second, from their scores on the same folds. None if fewer than two folds define it."""
    summary = _summarise(np.asarray(first) - np.asarray(second), folds)
    if summary is None:
        return None
    estimate, error, freedom = summary
    if abs(estimate.value) < 1e-12:
        p = 1.0
    else:
        p = 2 * float(stdtr(freedom, -abs(estimate.value) / error)) if error else 0.0
    return Difference(estimate.value, estimate.low, estimate.high, p)


def fold_interval(scores: Floats, folds: int) -> Estimate | None:
    """The mean of fold scores, with the corrected 95% interval."""
    summary = _summarise(np.asarray(scores, dtype=np.float64), folds)
    return summary[0] if summary else None


def _summarise(scores: Floats, folds: int) -> tuple[Estimate, float, int] | None:
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return None
    mean, freedom = float(scores.mean()), len(scores) - 1
    error = math.sqrt(scores.var(ddof=1) * (1 / len(scores) + 1 / (folds - 1)))
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Estimate(mean, mean - reach, mean + reach), error, freedom
