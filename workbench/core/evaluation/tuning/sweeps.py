"""Cross-validate a range of one learner's settings on the same folds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cohort import Cohort
from workbench.core.data.counted_rows import split_counts
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.runner import FoldResult, Plan, run_folds
from workbench.core.evaluation.metrics import estimates
from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.metrics.refitting import widened
from workbench.core.evaluation.metrics.scoring import score, sizes
from workbench.core.evaluation.metrics.significance import fold_interval
from workbench.core.evaluation.tuning.ranges import Point, Range
from workbench.core.learning.settings import Settings
from workbench.core.model.model import Estimate
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

MEASURES = {"error": "Error", "auc": "AUC", "log_loss": "Log loss", "arcs": "Arcs"}


@dataclass(frozen=True, eq=False)
class Sweep:
    """A sweep's scores in the folds that are done."""

    range: Range
    plan: Plan
    scores: dict[Settings, dict[str, Floats]]  # by measure and fold; NaN for folds still to come
    folds_done: int
    sizes: dict[str, Floats]  # what each fold counts for, by measure
    final: dict[Settings, Estimates] = field(default_factory=dict)  # once every fold is done

    @property
    def complete(self) -> bool:
        return self.folds_done == self.plan.folds * self.plan.repeats

    def estimate(self, settings: Settings, measure: str) -> Estimate | None:
        """The figure and interval that validation gives; until then, the mean over the folds so far."""
        if measure in self.final.get(settings, ()):
            return self.final[settings][measure]
        highest = 1 if measure in ("error", "auc") else math.inf
        found = fold_interval(self.scores[settings][measure], self.plan.folds, self.sizes[measure])
        return _within(widened(measure, found), highest)

    def ratio(self, settings: Settings, measure: str) -> Estimate | None:
        """The mean over the reference's mean. The interval pairs the folds, by the delta method."""
        assert self.range.reference is not None
        ours, theirs = self.scores[settings][measure], self.scores[self.range.reference][measure]
        both = ~np.isnan(ours + theirs)
        ours, theirs, weights = ours[both], theirs[both], self.sizes[measure][both]
        if theirs.sum() == 0:
            return None
        value = (ours @ weights) / (theirs @ weights)
        linear = value + (ours - value * theirs) / np.average(theirs, weights=weights)
        return _within(fold_interval(linear, self.plan.folds, weights), math.inf)

    def best(self, measure: str) -> Point | None:
        """The point with the best mean. Ties go to the smaller network."""
        sign = -1 if measure == "auc" else 1
        ranked = [
            (round(sign * found.value, 9), np.nanmean(self.scores[point.settings]["arcs"]), place)
            for place, point in enumerate(self.range.points)
            if (found := self.estimate(point.settings, measure))
        ]
        return self.range.points[min(ranked)[2]] if ranked else None


def run_sweep(
    cohort: Cohort,
    swept: Range,
    plan: Plan,
    progress: Progress = SILENT,
    *,
    cluster: str | None = None,
    on_update: Callable[[Sweep], object] | None = None,
) -> Sweep:
    """Cross-validate each setting. `on_update` gets the sweep after each fold, on any thread."""
    every, plan, cohort = swept.settings, plan.fitted(cohort), split_counts(cohort)
    behind = {measure: np.ones(plan.folds * plan.repeats) for measure in MEASURES}
    folds: dict[int, Floats] = {}  # (settings, measures)

    def so_far() -> Sweep:
        table = np.full((len(every), len(MEASURES), plan.folds * plan.repeats), np.nan)
        for place, found in folds.items():
            table[:, :, place] = found
        scores = {
            each: dict(zip(MEASURES, rows, strict=True)) for each, rows in zip(every, table, strict=True)
        }
        return Sweep(swept, plan, scores, len(folds), behind)

    def keep(result: FoldResult) -> None:
        y, mass = cohort.y[result.rows], cohort.weights.mass[result.rows] if cohort.weights else None
        scored = [score(y, fit.probabilities, mass=mass) | {"arcs": fit.arcs} for fit in result.fits.values()]
        place = result.repeat * plan.folds + result.fold
        for measure, size in sizes(y, mass).items():
            if measure in behind:
                behind[measure][place] = size
        folds[place] = np.array([[s[m] for m in MEASURES] for s in scored])
        if on_update:
            on_update(so_far())

    candidates = [Candidate(str(place), each.title, each) for place, each in enumerate(every)]
    found = run_folds(cohort, candidates, plan, progress.part(0, 0.95), cluster=cluster, on_fold=keep)
    measured = parallel_map(
        lambda each: estimates.measure(each).overall, list(found.values()), progress.part(0.95, 1)
    )
    return replace(so_far(), final=dict(zip(every, measured, strict=True)))


def _within(estimate: Estimate | None, highest: float) -> Estimate | None:
    return estimate and Estimate(estimate.value, max(estimate.low, 0.0), min(estimate.high, highest))
