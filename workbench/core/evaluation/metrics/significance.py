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
    differences = np.asarray(first, dtype=np.float64) - second
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return None
    mean, freedom = float(differences.mean()), len(differences) - 1
    error = math.sqrt(differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1)))
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p = 1.0 if abs(mean) < 1e-12 else 2 * float(stdtr(freedom, -abs(mean) / error)) if error else 0.0
    return Difference(mean, mean - reach, mean + reach, p)


def fold_interval(scores: Floats, folds: int) -> Estimate | None:
    """The mean of fold scores, with the corrected 95% interval."""
    test = corrected_t_test(scores, np.zeros(len(scores)), folds)
    return Estimate(test.value, test.low, test.high) if test else None
