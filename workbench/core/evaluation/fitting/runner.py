"""Cross-validation: refit every candidate in every fold, and predict the rows that it did not see."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from types import ModuleType

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.blas import one_blas_thread
from workbench.core.data.cohort import Cohort
from workbench.core.data.counted_rows import merge_counts, split_counts
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.cluster import cluster_map
from workbench.core.evaluation.metrics.predictions import Integers, Predictions, Probe
from workbench.core.learning.folds import FEW_GROUPS, make_folds
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import Settings
from workbench.core.learning.trace import SearchTrace
from workbench.core.learning.training import Training
from workbench.core.model.inference.engine import posterior
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

MAX_REPEATS = 100
PROBE_ROWS = 1000
PROBED_MODELS = 30
MAX_PROBABILITIES = 250_000_000  # 2 GB, over all rows, outcomes, repeats and candidates


@dataclass(frozen=True)
class Plan:
    """How rows are split into folds."""

    folds: int = 10
    repeats: int = 1
    seed: int = 0
    grouped: bool = True  # keep each patient or site in one fold, if the table has a group column

    def describe(self, group: str | None = None) -> str:
        words = f"{self.folds}-fold cross-validation"
        if group:
            words += f", grouped by {group}" if self.grouped else f", not grouped by {group}"
        return words + (f", {self.repeats} repeats" if self.repeats > 1 else "")

    def fitted(self, cohort: Cohort) -> "Plan":
        """The plan with one fold for each group, if there are no more groups than folds."""
        if cohort.groups is None or not self.grouped:
            return self
        groups = len(np.unique(cohort.groups))
        # Every repeat would make the same folds.
        return replace(self, folds=groups, repeats=min(self.repeats, 1)) if 1 < groups <= self.folds else self

    def assign(self, cohort: Cohort) -> Integers:
        """Each row's fold, as (repeats, rows)."""
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise WorkbenchError(f"Repeats must number from 1 to {MAX_REPEATS}, not {self.repeats:,}.")
        groups = cohort.groups if self.grouped else None
        if groups is not None and np.ptp(groups) == 0:
            raise WorkbenchError(
                f"The group column '{cohort.group_name}' has one value: it cannot make folds."
            )
        seeds = np.random.SeedSequence(self.seed).generate_state(self.repeats).tolist()
        return np.array([make_folds(cohort.y, self.folds, seed, groups) for seed in seeds], np.int32)

    def within_sites(self, y: Integers, groups: Integers | None) -> Integers:
        """One repeat of folds for a local recalibration: patients stay whole, but a few sites do not."""
        if groups is not None and len(np.unique(groups)) < max(FEW_GROUPS, self.folds):
            groups = None
        return make_folds(y, self.folds, self.seed, groups)[None]


@dataclass(frozen=True, eq=False)
class Fit:
    """One candidate's predictions and size in one fold. NaN stands for what it does not have."""

    probabilities: Floats  # (test rows, classes)
    probe: Floats  # (probe rows, classes)
    arcs: float
    delta: float


@dataclass(frozen=True, eq=False)
class FoldResult:
    repeat: int
    fold: int
    rows: Integers  # the test rows, as positions in the cohort
    fits: dict[str, Fit]


def run_folds(
    cohort: Cohort,
    candidates: Sequence[Candidate],
    plan: Plan,
    progress: Progress = SILENT,
    *,
    cluster: str | None = None,
    on_fold: Callable[[FoldResult], None] | None = None,
) -> dict[str, Predictions]:
    """Out-of-fold predictions by candidate's key, the same on any number of threads or on a cluster.

    `on_fold` gets each fold as it ends, one call at a time, perhaps on a worker's thread. Rows are those of
    `split_counts`, so that a counted row's patients fall in several folds.
    """
    cohort = split_counts(cohort)
    _check_size(cohort, candidates, plan)
    folds = plan.assign(cohort)
    tasks = [
        (repeat, fold, np.flatnonzero(folds[repeat] == fold))
        for repeat in range(plan.repeats)
        for fold in range(plan.folds)
    ]
    found = {entry.key: _blank(cohort, folds, plan) for entry in candidates}
    lock, fitted = threading.Lock(), 0

    def count(fits: int = 1) -> None:
        nonlocal fitted
        with lock:
            fitted += fits
            progress(fitted / (len(tasks) * len(candidates)))

    def keep(result: FoldResult) -> None:
        place = result.repeat * plan.folds + result.fold
        for key, fit in result.fits.items():
            into = found[key]
            into.probabilities[result.repeat, result.rows] = fit.probabilities
            into.arcs[place], into.deltas[place] = fit.arcs, fit.delta
            if into.probe and place < PROBED_MODELS:
                into.probe.probabilities[place] = fit.probe
        if on_fold:
            with lock:
                on_fold(result)

    if cluster is not None:
        for result in cluster_map(cluster, partial(_fit_fold_remotely, candidates), cohort, tasks, progress):
            keep(result)
            count(len(candidates))
    else:
        with _without_warnings(candidates):
            quiet = progress.mute()
            parallel_map(lambda task: keep(_fit_fold(candidates, cohort, *task, quiet, count)), tasks, quiet)
    return found


def _probe(cohort: Cohort) -> Integers:
    return np.linspace(0, len(cohort) - 1, min(len(cohort), PROBE_ROWS)).astype(np.intp)


def _check_size(cohort: Cohort, candidates: Sequence[Candidate], plan: Plan) -> None:
    size = len(cohort) * cohort.n_classes * min(plan.repeats, MAX_REPEATS) * len(candidates)
    if size > MAX_PROBABILITIES:
        raise WorkbenchError(
            f"This would hold {size:,} probabilities, and the limit is {MAX_PROBABILITIES:,}. "
            "Ask for fewer repeats or fewer learners."
        )


def _blank(cohort: Cohort, folds: Integers, plan: Plan) -> Predictions:
    tasks, y = plan.folds * plan.repeats, cohort.y[_probe(cohort)]
    probe = Probe(y, np.empty((min(tasks, PROBED_MODELS), len(y), cohort.n_classes)), plan.folds, len(cohort))
    probabilities = np.empty((*folds.shape, cohort.n_classes))
    positive = cohort.outcome.labels.index(cohort.positive)
    arcs, deltas = np.empty((2, tasks))
    return Predictions(
        cohort.y, probabilities, folds, positive, cohort.groups, arcs, deltas, probe, cohort.weights
    )


@one_blas_thread()
def _fit_fold(
    candidates: Sequence[Candidate],
    cohort: Cohort,
    repeat: int,
    fold: int,
    rows: Integers,
    progress: Progress = SILENT,
    count: Callable[[], None] = lambda: None,
) -> FoldResult:
    held_out = np.zeros(len(cohort), bool)
    held_out[rows] = True
    train, test = cohort.take(~held_out), cohort.take(np.r_[rows, _probe(cohort)])
    training, rivals, fits = Training(merge_counts(train)), None, {}
    for entry in candidates:
        progress()
        if entry.settings is not None:
            probabilities, arcs, delta = _fit_network(training, entry.settings, test, progress)
        else:
            rivals = rivals or _rivals().Rivals(train, test, progress)
            probabilities, arcs, delta = rivals.predict(entry.key), np.nan, np.nan
        fits[entry.key] = Fit(probabilities[: len(rows)], probabilities[len(rows) :], arcs, delta)
        count()
    return FoldResult(repeat, fold, rows, fits)


def _fit_network(
    training: Training, settings: Settings, test: Cohort, progress: Progress
) -> tuple[Floats, float, float]:
    learned = learn(training, settings, progress)
    model = learned.model
    probabilities = posterior(model, test.evidence(model.findings), progress).probabilities
    delta = learned.trace.delta if isinstance(learned.trace, SearchTrace) else np.nan
    return probabilities, len(model.arcs), delta


def _fit_fold_remotely(
    candidates: Sequence[Candidate], cohort: Cohort, repeat: int, fold: int, rows: Integers
) -> FoldResult:
    _without_warnings(candidates)  # never closed: the worker's other threads are in folds too
    return _fit_fold(candidates, cohort, repeat, fold, rows)


def _without_warnings(candidates: Sequence[Candidate]) -> ExitStack:
    """A context that keeps scikit-learn quiet, if any candidate needs it."""
    return (
        _rivals().without_warnings() if any(entry.settings is None for entry in candidates) else ExitStack()
    )


def _rivals() -> ModuleType:
    """The module of scikit-learn's classifiers, which takes seconds to import."""
    return import_module("workbench.core.evaluation.fitting.rivals")
