"""Calibration slope and intercept: logistic regressions of the outcome on the predicted log odds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from workbench.core.arrays import Floats
from workbench.core.evaluation.metrics.scoring import FLOOR

FLAT = 0.05  # log odds that vary by less than this give everyone the same answer, and have no slope
_BINS = 2000


@dataclass(frozen=True, eq=False)
class Coefficient:
    """A regression coefficient, `near + influence.sum()`. Weighting the rows' influence resamples it."""

    near: float
    influence: Floats


def log_odds(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, FLOOR) / np.maximum(1 - probabilities, FLOOR))


def calibration_slope(
    odds: Floats, is_case: NDArray[np.bool_], mass: Floats | float = 1.0
) -> Coefficient | None:
    """The calibration slope. None where cases and the rest do not overlap, so that it is not finite."""
    if is_case.all() or not is_case.any():
        return None
    cases, others = odds[is_case], odds[~is_case]
    if cases.min() >= others.max() or cases.max() <= others.min():
        return None
    return _regress(odds - odds.mean(), is_case, mass, with_slope=True)


def calibration_intercept(
    odds: Floats, is_case: NDArray[np.bool_], mass: Floats | float = 1.0
) -> Coefficient | None:
    """Calibration in the large: the intercept with the slope held at 1."""
    if is_case.all() or not is_case.any():
        return None
    return _regress(odds, is_case, mass, with_slope=False)


def _regress(
    odds: Floats, is_case: NDArray[np.bool_], mass: Floats | float, with_slope: bool
) -> Coefficient | None:
    """Fit on narrow bins of the log odds, whatever the number of rows, then take one exact Newton step."""

    def layout(x: Floats) -> tuple[Floats, Floats]:
        return (np.stack([np.ones(len(x)), x]), np.zeros(len(x))) if with_slope else (np.ones((1, len(x))), x)

    bins = ((odds - odds.min()) * (_BINS / max(np.ptp(odds), 1e-9))).astype(np.intp)
    rows, summed, cases = (
        np.bincount(bins, each * mass).astype(float) for each in (np.ones(len(bins)), odds, is_case)
    )
    used = rows > 0
    near = _newton(*layout(summed[used] / rows[used]), cases[used], rows[used])
    if near is None:
        return None
    terms, offset = layout(odds)
    fitted = expit(near @ terms + offset)
    inverse = np.linalg.pinv((terms * (mass * fitted * (1 - fitted))) @ terms.T)
    return Coefficient(float(near[-1]), (inverse[-1] @ terms) * (is_case - fitted))


def _newton(terms: Floats, offset: Floats, cases: Floats, rows: Floats) -> Floats | None:
    def loss(beta: Floats) -> float:
        linear = beta @ terms + offset
        return float((rows * np.logaddexp(0, linear) - cases * linear).sum())

    beta = np.zeros(len(terms))
    current = loss(beta)
    for _ in range(60):
        fitted = expit(beta @ terms + offset)
        information = (terms * (rows * fitted * (1 - fitted))) @ terms.T
        if np.linalg.det(information) <= 0:
            return None
        step = np.linalg.solve(information, terms @ (cases - rows * fitted))
        if (np.abs(step @ terms) < 1e-5).all():
            return beta + step
        # Overconfident predictions leave almost no curvature, and a full step would overshoot.
        step /= max(1.0, float(np.abs(step @ terms).min()) / 5)
        while (tried := loss(beta + step)) > current and np.abs(step).max() > 1e-12:
            step /= 2
        beta, current = beta + step, tried
    return None
