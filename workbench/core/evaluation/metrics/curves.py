"""The numbers behind the ROC, precision-recall, calibration and decision curves of one outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.evaluation.metrics.intervals import Resampler
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.scoring import ranked_together, ratio

_MOST_POINTS = 400
_FALSE_ALARMS = np.linspace(0, 1, 2001)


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
    starts: Floats
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


class Curves:
    """One outcome's curves, from the predictions of all folds and repeats together."""

    def __init__(self, predictions: Predictions, outcome: int) -> None:
        p, is_case = predictions.stacked(outcome)
        order = np.argsort(p)
        self.everyone, is_case, mass = p[order], is_case[order], predictions.stacked_mass[order]
        self.cases, self.others = self.everyone[is_case], self.everyone[~is_case]
        # The mass of the cases, and of the others, from each place in `everyone` up.
        self._above = [np.r_[np.cumsum((mass * side)[::-1])[::-1], 0] for side in (is_case, ~is_case)]
        self.prevalence = float(np.average(is_case, weights=mass))
        self._rows = len(predictions.y)
        self._predictions, self._outcome = predictions, outcome

    def at(self, thresholds: Floats | float) -> OperatingPoints:
        thresholds = np.asarray(thresholds, dtype=np.float64)
        hits, alarms = (side[np.searchsorted(self.everyone, thresholds)] for side in self._above)
        cases, others = (side[0] for side in self._above)
        return OperatingPoints(
            thresholds,
            ratio(hits, cases),
            ratio(alarms, others),
            ratio(hits, hits + alarms),
            (hits - alarms * ratio(thresholds, 1 - thresholds)) / (cases + others),
        )

    def path(self) -> OperatingPoints:
        """The operating points from predicting no one to predicting everyone, thinned evenly."""
        kept = [side[:: max(len(side) // _MOST_POINTS, 1)] for side in (self.cases, self.others)]
        return self.at(np.unique(np.concatenate([*kept, self.everyone[-1:], [2.0]]))[::-1])

    @cached_property
    def roc(self) -> tuple[Floats, Floats]:
        """1 - specificity and sensitivity along the curve whose area is the AUC.

        The AUC ranks rows within a fold. So this is the mean of the folds' curves, each by its pairs.
        """
        p, is_case = self._predictions.ranking(self._outcome), self._predictions.stacked(self._outcome)[1]
        folds = ranked_together(self._predictions, self._outcome)
        order, mass = np.lexsort((-p, folds)), self._predictions.stacked_mass
        total, pairs = np.zeros(len(_FALSE_ALARMS)), 0
        for rows in np.split(order, np.flatnonzero(np.diff(folds[order])) + 1):
            ends = np.r_[np.diff(p[rows]) != 0, True]
            hits, alarms = (
                np.r_[0, np.cumsum(side * mass[rows])[ends]] for side in (is_case[rows], ~is_case[rows])
            )
            if alarms[-1]:
                total += alarms[-1] * np.interp(_FALSE_ALARMS, alarms / alarms[-1], hits)
                pairs += alarms[-1] * hits[-1]
        return np.r_[0, _FALSE_ALARMS], np.r_[0, ratio(total, np.asarray(pairs))]

    def treat_all(self, thresholds: Floats) -> Floats:
        """The net benefit of predicting the outcome for everyone."""
        return self.prevalence - (1 - self.prevalence) * ratio(thresholds, 1 - thresholds)

    @cached_property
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
        p, is_case = self._predictions.stacked(self._outcome)
        bins, resampler = np.searchsorted(edges, p, side="right"), Resampler(self._predictions)
        found, mass = [], self._predictions.stacked_mass
        for inside in (bins == each for each in np.flatnonzero(np.bincount(bins))):
            cases, rows = resampler.totals(
                np.array([resampler.tally(t) for t in (inside & is_case, inside)])
            ).T
            observed = resampler.estimate(ratio(cases, rows), "share", inside.mean())
            assert observed is not None
            predicted = np.average(p[inside], weights=mass[inside])
            found.append((p[inside].min(), predicted, observed.value, observed.low, observed.high))
        return CalibrationBins(*np.array(found).T)
