"""A finding's risks and odds ratios as the table shows them, adjusted for other findings."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit, logit, stdtrit

from workbench.core.arrays import Floats
from workbench.core.data.cohort import Cohort
from workbench.core.evaluation.metrics.predictions import Integers

_RIDGE = 1 / 4**2  # a weak prior on each log odds ratio, so that a level with no cases has a finite one


@dataclass(frozen=True, eq=False)
class Standardised:
    """The mean risk were every patient at each level, and the covariance of those risks' log odds."""

    risks: Floats
    covariances: tuple[Floats, Floats]  # by the regression's own assumptions, and robust to groups
    units: int

    def log_odds_ratio(self, exposed: int, baseline: int, alpha: float) -> tuple[float, float, float]:
        """The log odds ratio of two levels' risks, and the ends of an interval that misses by `alpha`."""
        value, error = self._contrast(exposed, baseline)
        reach = float(stdtrit(max(self.units - 1, 1), 1 - alpha / 2)) * error
        return value, value - reach, value + reach

    def clearest_pair(self) -> tuple[int, int]:
        """The safer and the riskier of the two levels that are furthest apart, for their standard error."""
        pairs = combinations(np.argsort(self.risks).tolist(), 2)
        return max(pairs, key=lambda pair: np.divide(*self._contrast(pair[1], pair[0])))

    def _contrast(self, exposed: int, baseline: int) -> tuple[float, float]:
        pair, signs = [exposed, baseline], np.array([1, -1])
        variance = max(signs @ each[np.ix_(pair, pair)] @ signs for each in self.covariances)
        return float(signs @ logit(self.risks[pair])), math.sqrt(variance)


def flags(states: Integers) -> Floats:
    """A column for each state that occurs, in order."""
    return np.equal.outer(states, np.unique(states)).astype(np.float64)


def standardise(
    sample: Cohort, target: int, states: Integers, levels: list[int], others: list[Floats]
) -> Standardised:
    """Regress the outcome on a finding's `states` and the `others`, and set every patient to each level."""
    own, y = flags(states), sample.y == target
    mass = np.ones(len(y)) if sample.weights is None else sample.weights.mass
    x = np.column_stack([own, *others, np.ones(len(y))])
    ridge = np.r_[np.full(x.shape[1] - 1, _RIDGE), 1e-6]
    beta = np.zeros(x.shape[1])
    beta[-1] = logit((mass @ y + 0.5) / (mass.sum() + 1))
    for _ in range(50):
        fitted = expit(x @ beta)
        scaled = (
            x * np.sqrt(mass * fitted * (1 - fitted))[:, None]
        )  # a matrix times itself takes half the time
        inverse = np.linalg.inv(scaled.T @ scaled + np.diag(ridge))
        step = inverse @ (x.T @ (mass * (y - fitted)) - ridge * beta)
        beta += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-6:
            break

    risks, slopes = [], []
    scores = x * (mass * (y - fitted))[:, None]
    for column in np.searchsorted(np.unique(states), levels):
        x[:, : own.shape[1]] = np.arange(own.shape[1]) == column
        each = expit(x @ beta)
        risks.append(risk := np.average(each, weights=mass))
        slopes.append((mass * each * (1 - each)) @ x / (mass.sum() * risk * (1 - risk)))
    influence = scores @ (inverse @ np.transpose(slopes))
    if sample.groups is not None and np.ptp(sample.groups) > 0:
        group = np.unique(sample.groups, return_inverse=True)[1]
        influence = np.column_stack([np.bincount(group, each) for each in influence.T])
    units = len(influence)
    robust = influence.T @ influence * units / max(units - 1, 1)
    return Standardised(np.array(risks), (slopes @ inverse @ np.transpose(slopes), robust), units)
