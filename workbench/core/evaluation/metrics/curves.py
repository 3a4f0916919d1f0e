"""The numbers behind the ROC, precision-recall, calibration and decision curves of one outcome."""

from dataclasses import dataclass

import numpy as np

from workbench.core.evaluation.metrics.intervals import wilson
from workbench.core.evaluation.metrics.predictions import Floats, Predictions
from workbench.core.evaluation.metrics.scoring import ratio

_MOST_POINTS = 400


@dataclass(frozen=True, eq=False)
class OperatingPoints:
    """The results of predicting the outcome at each threshold or above. NaN is undefined."""

    thresholds: Floats
    sensitivity: Floats
    false_alarms: Floats  # 1 - specificity
    precision: Floats
    net_benefit: Floats


@dataclass(frozen=True, eq=False)
class CalibrationBins:
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


class Curves:
    """One outcome's curves, from the predictions of all folds and repeats together."""

    def __init__(self, predictions: Predictions, outcome: int) -> None:
        p, is_case = predictions.stacked(outcome)
        self.cases, self.others = np.sort(p[is_case]), np.sort(p[~is_case])
        self.everyone = np.sort(p)
        self.prevalence = float(is_case.mean())
        self._rows = len(predictions.y)

    def at(self, thresholds: Floats | float) -> OperatingPoints:
        thresholds = np.asarray(thresholds, dtype=np.float64)
        hits = len(self.cases) - np.searchsorted(self.cases, thresholds)
        alarms = len(self.others) - np.searchsorted(self.others, thresholds)
        return OperatingPoints(
            thresholds,
            ratio(hits, np.asarray(len(self.cases))),
            ratio(alarms, np.asarray(len(self.others))),
            ratio(hits, hits + alarms),
            (hits - alarms * ratio(thresholds, 1 - thresholds)) / len(self.everyone),
        )

    def path(self) -> OperatingPoints:
        """The operating points from predicting no one to predicting everyone, thinned evenly."""
        kept = [side[:: max(len(side) // _MOST_POINTS, 1)] for side in (self.cases, self.others)]
        return self.at(np.unique(np.concatenate([*kept, self.everyone[-1:], [2.0]]))[::-1])

    def treat_all(self, thresholds: Floats) -> Floats:
        """The net benefit of predicting the outcome for everyone."""
        return self.prevalence - (1 - self.prevalence) * ratio(thresholds, 1 - thresholds)

    def calibration(self) -> CalibrationBins:
        """Up to ten bins of equal rows. A rare outcome fills only the last, so wide bins are split again."""
        count = int(np.clip(self._rows // 20, 2, 10))
        edges = np.unique(
            np.r_[0.0, np.quantile(self.everyone, np.arange(1, count) / count, method="higher")]
        )
        least = 5 * len(self.everyone) / self._rows
        for extra in np.arange(0.1, 0.95, 0.1):
            place = np.searchsorted(edges, extra)
            low, high = edges[place - 1], edges[place] if place < len(edges) else 1.01
            sizes = np.diff(np.searchsorted(self.everyone, [low, extra, high]))
            if min(extra - low, high - extra) > 0.08 and sizes.min() >= least:
                edges = np.insert(edges, place, extra)
        edges = np.r_[edges, 2.0]
        bounds = np.searchsorted(self.everyone, edges)
        used = np.diff(bounds) > 0
        rows = np.diff(bounds)[used]
        predicted = np.diff(np.r_[0, np.cumsum(self.everyone)][bounds])[used] / rows
        observed = np.diff(np.searchsorted(self.cases, edges))[used] / rows
        return CalibrationBins(predicted, observed, *wilson(observed, rows * self._rows / len(self.everyone)))
