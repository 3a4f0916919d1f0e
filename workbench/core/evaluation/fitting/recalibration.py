"""Turn fixed evidence into probabilities for these patients: an intercept for each outcome, and one slope."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.evaluation.fitting.cluster import refit_each
from workbench.core.evaluation.metrics.predictions import Integers, Predictions
from workbench.core.model.pooling import log_softmax
from workbench.core.progress import Progress

_INTERCEPT_SPREAD = 3.0  # of the prior, so that an outcome which no local patient has stays possible


@dataclass(frozen=True, eq=False)
class Recalibration:
    """log P(outcome) is its intercept plus the slope times its evidence, less a common term."""

    intercepts: Floats
    slope: float

    def probabilities(self, evidence: Floats) -> Floats:
        return np.exp(log_softmax(self.intercepts + self.slope * evidence))


@dataclass(frozen=True, eq=False)
class Prior:
    """Where a fit stays when the patients are few, and the least slope that it may take."""

    intercepts: Floats
    slope: float
    slope_spread: float
    least_slope: float | None = None

    def fit(self, evidence: Floats, y: Integers, mass: Floats) -> Recalibration:
        """The most probable recalibration, from evidence of shape (rows, classes)."""
        from scipy.optimize import minimize

        centre, rows = np.r_[self.intercepts, self.slope], np.arange(len(y))
        precision = np.r_[np.full(len(self.intercepts), _INTERCEPT_SPREAD), self.slope_spread] ** -2.0

        def loss(values: Floats) -> tuple[float, Floats]:
            logs, apart = log_softmax(values[:-1] + values[-1] * evidence), values - centre
            residuals = np.exp(logs)
            residuals[rows, y] -= 1
            slopes = np.r_[mass @ residuals, mass @ (residuals * evidence).sum(axis=1)]
            return precision @ apart**2 / 2 - mass @ logs[rows, y], slopes + precision * apart

        bounds = [(None, None)] * len(self.intercepts) + [(self.least_slope, None)]
        found = minimize(loss, centre, jac=True, bounds=bounds, options={"ftol": 1e-13}).x.round(6)
        return Recalibration(found[:-1], float(found[-1]))

    def cross_fit(
        self, evidence: Floats, like: Predictions, folds: Integers, progress: Progress, cluster: str | None
    ) -> Floats:
        """Probabilities (repeats, rows, classes), each by a fit to the other folds of `like`'s patients."""
        places = [(repeat, fold) for repeat, assigned in enumerate(folds) for fold in np.unique(assigned)]
        shared = evidence, like.y, like.mass, folds, places
        fits = refit_each(self._fit_without, shared, len(places), progress, cluster)
        probabilities = np.empty((*folds.shape, evidence.shape[1]))
        for (repeat, fold), fitted in zip(places, fits, strict=True):
            held = folds[repeat] == fold
            probabilities[repeat, held] = fitted.probabilities(evidence[held])
        return probabilities

    def _fit_without(self, shared: tuple[Any, ...], number: int, _: Progress) -> Recalibration:
        evidence, y, mass, folds, places = shared
        repeat, fold = places[number]
        rest = folds[repeat] != fold
        return self.fit(evidence[rest], y[rest], mass[rest])
