"""The metrics, and their values in one fold. NaN stands for undefined."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.evaluation.metrics.predictions import Integers, Predictions

FLOOR = 1e-15  # keeps the log loss finite where a model rules the true outcome out


@dataclass(frozen=True)
class Metric:
    title: str
    help: str
    scale: Literal["share", "loss", "free"]  # from 0 to 1, from 0 up, or any number
    higher_is_better: bool | None


METRICS = {
    "error": Metric("Error", "The share of rows given the wrong outcome.", "share", False),
    "sensitivity": Metric("Sensitivity", "Of those with the outcome, the share found.", "share", True),
    "specificity": Metric("Specificity", "Of those without it, the share cleared.", "share", True),
    "ppv": Metric("PPV", "Of those predicted to have it, the share who do.", "share", True),
    "npv": Metric("NPV", "Of those predicted not to, the share who do not.", "share", True),
    "auc": Metric("AUC", "How often a case outranks a non-case; 0.5 is chance.", "share", True),
    "brier": Metric("Brier score", "Mean squared error of the probabilities.", "loss", False),
    "log_loss": Metric("Log loss", "Mean of −ln P(true outcome); punishes overconfidence.", "loss", False),
    "calibration_slope": Metric("Calibration slope", "1 is ideal; lower is overconfident.", "free", None),
    "calibration_intercept": Metric(
        "Calibration intercept", "0 is ideal; higher means that risk is underestimated.", "free", None
    ),
}
FOLD_METRICS = ("error", "auc", "log_loss", "brier")


def ratio(above: Floats | Integers, below: Floats | Integers) -> Floats:
    """A quotient that is NaN, without a warning, where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(below > 0, above / below, np.nan)


def weighted(values: Floats, cases: Floats | Integers) -> Floats:
    """The mean over the last axis by each outcome's rows, leaving out outcomes where it is undefined."""
    defined = ~np.isnan(values)
    return ratio((np.where(defined, values, 0) * cases).sum(-1), (defined * cases).sum(-1))


def surprise(probabilities: Floats, floor: float = FLOOR) -> Floats:
    """The log loss of each probability."""
    return -np.log(np.maximum(probabilities, floor))


def pair_wins(
    scores: Floats, is_case: NDArray[np.bool_], folds: Integers, mass: Floats | None = None
) -> tuple[Floats, Floats]:
    """For each row, how many of its case and non-case pairs are ranked rightly, and how many it is in.

    Ties count half. Pairs stay within a fold: a fold that holds more cases leaves fewer to train on, so its
    model scores everyone lower, and pairs across folds would put pure noise below 0.5. A pair counts as
    the other row's `mass`.
    """
    order = np.argsort(scores)
    order = order[np.argsort(folds[order].astype(np.min_scalar_type(folds.max())), kind="stable")]
    scores, is_case, folds = scores[order], is_case[order], folds[order]
    starts = np.r_[True, (scores[1:] != scores[:-1]) | (folds[1:] != folds[:-1])]
    tie = np.cumsum(starts) - 1
    tie_fold = folds[starts]

    def below(side: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """For each run of ties, that side's rows ranked below it in its fold, and in all of its fold."""
        tied = np.bincount(tie, side if mass is None else side * mass[order])
        totals = np.asarray(np.bincount(tie_fold, tied), np.float64)
        return np.cumsum(tied) - tied / 2 - (np.cumsum(totals) - totals)[tie_fold], totals[tie_fold]

    (cases_below, cases), (others_below, others) = below(is_case), below(~is_case)
    wins, pairs = np.empty(len(order)), np.empty(len(order))
    wins[order] = np.where(is_case, others_below[tie], (cases - cases_below)[tie])
    pairs[order] = np.where(is_case, others[tie], cases[tie])
    return wins, pairs


def folds_hold_pairs(is_case: NDArray[np.bool_], folds: Integers) -> bool:
    """Whether most rows of the rarer side share a fold with the other side, unlike in leave-one-out."""
    cases, others = np.bincount(folds, is_case), np.bincount(folds, ~is_case)
    rare, common = (cases, others) if cases.sum() <= others.sum() else (others, cases)
    return bool(2 * rare[common > 0].sum() >= rare.sum())


def ranked_together(predictions: Predictions, outcome: int) -> Integers:
    """For each row of each repeat, the set that the AUC ranks it within: its fold, or else its repeat."""
    paired = folds_hold_pairs(predictions.y == outcome, predictions.folds[0])
    folds = predictions.folds if paired else np.zeros_like(predictions.folds)
    return (folds + (int(folds.max()) + 1) * np.arange(predictions.repeats)[:, None]).ravel()


def score(
    y: Integers, probabilities: Floats, floor: float = FLOOR, mass: Floats | None = None
) -> dict[str, float]:
    """The scores of one fold. With several outcomes, AUC is one against the rest, weighted by their rows."""
    rows, n_classes = probabilities.shape
    cases = np.bincount(y, mass, n_classes)
    areas = np.full(n_classes, np.nan)
    for outcome in [1] if n_classes == 2 else np.flatnonzero(cases):
        wins, pairs = pair_wins(probabilities[:, outcome], y == outcome, np.zeros(rows, np.intp), mass)
        areas[outcome] = ratio(*np.average([wins, pairs], 1, mass))
    true = probabilities[np.arange(rows), y]
    squares = float(np.average((probabilities**2).sum(axis=1) - 2 * true + 1, weights=mass))
    return {
        "error": float(np.average(probabilities.argmax(axis=1) != y, weights=mass)),
        "auc": float(weighted(areas, cases)),
        "log_loss": float(np.average(surprise(true, floor), weights=mass)),
        "brier": squares / 2 if n_classes == 2 else squares,
    }


def sizes(y: Integers, mass: Floats | None = None) -> dict[str, float]:
    """What each score of one fold rests on: its rows, or for the AUC its pairs of unlike outcomes."""
    cases = np.bincount(y, mass).astype(np.float64)
    pairs = float(cases.sum() ** 2 - (cases**2).sum()) / 2
    return dict.fromkeys(FOLD_METRICS, float(cases.sum())) | {"auc": pairs}


def fold_scores(predictions: Predictions, floor: float = FLOOR) -> dict[str, Floats]:
    """Each score for each fold of each repeat."""
    return _by_fold(predictions, lambda y, probabilities, mass: score(y, probabilities, floor, mass))


def fold_sizes(predictions: Predictions) -> dict[str, Floats]:
    """The weights with which the folds' scores average to the score of all rows."""
    return _by_fold(predictions, lambda y, _, mass: sizes(y, mass))


def _by_fold(
    predictions: Predictions, measure: Callable[[Integers, Floats, Floats], dict[str, float]]
) -> dict[str, Floats]:
    mass = predictions.mass
    found = [
        measure(predictions.y[folds == fold], probabilities[folds == fold], mass[folds == fold])
        for folds, probabilities in zip(predictions.folds, predictions.probabilities, strict=True)
        for fold in range(int(folds.max()) + 1)
    ]
    return {name: np.array([fold[name] for fold in found]) for name in FOLD_METRICS}
