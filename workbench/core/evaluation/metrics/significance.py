"""Differences between two learners, with intervals: over the folds, or over resamples of the patients."""

import math

import numpy as np
from msgspec import Struct
from scipy.special import stdtr, stdtrit

from workbench.core.arrays import Floats
from workbench.core.model.model import Estimate

LEVEL = 0.05


class Difference(Struct, frozen=True):
    """A difference, its 95% interval and the two-tailed p value."""

    value: float
    low: float
    high: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p < LEVEL


def t_test(value: float, error: float, freedom: int) -> Difference:
    """A difference with this standard error, tested against zero."""
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p = 1.0 if abs(value) < 1e-12 else 2 * float(stdtr(freedom, -abs(value) / error)) if error else 0.0
    return Difference(value, value - reach, value + reach, p)


def corrected_t_test(
    first: Floats, second: Floats, folds: int, sizes: Floats | None = None, value: float | None = None
) -> Difference | None:
    """First minus second by Nadeau and Bengio's test. None if fewer than two folds define it.

    Training sets overlap, so fold scores are not independent, and a plain t-test finds differences that are
    not there. The variance of their mean is taken as s² (1 / scores + test rows / training rows). Folds
    count by their `sizes`. `value` is the difference over all rows, where that is not quite their mean.
    """
    differences = np.asarray(first, dtype=np.float64) - second
    defined = ~np.isnan(differences)
    if (count := int(defined.sum())) < 2:
        return None
    shares = np.ones(count) if sizes is None else sizes[defined]
    differences, shares = differences[defined], shares / shares.sum()
    mean = float(shares @ differences)
    variance = float(((shares * (differences - mean)) ** 2).sum()) * count / (count - 1)
    error, freedom = math.sqrt(variance * (1 + count / (folds - 1))), count - 1
    return t_test(mean if value is None else value, error, freedom)


def resampled_test(first: Floats, second: Floats, units: int, refitted: bool) -> Difference | None:
    """First minus second, from their values in the table and then in the same resamples of its `units`.

    Where models were `refitted` in folds, the variance is doubled, as Nadeau and Bengio's nearly is.
    """
    differences = first - second
    resampled = differences[1:][np.isfinite(differences[1:])]
    if not np.isfinite(differences[0]) or units < 2 or not len(resampled):
        return None
    variance = resampled.var() * units / (units - 1) * (1 + refitted)
    return t_test(round(float(differences[0]), 10), round(math.sqrt(variance), 10), units - 1)


def fold_interval(scores: Floats, folds: int, sizes: Floats | None = None) -> Estimate | None:
    """The mean of fold scores, with the corrected 95% interval."""
    test = corrected_t_test(scores, np.zeros(len(scores)), folds, sizes)
    return Estimate(test.value, test.low, test.high) if test else None
