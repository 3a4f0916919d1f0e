"""scikit-learn's classifiers, set up fairly, on one fold. This module is imported only when one is asked for.

Filling, scaling, coding and tuning all see the training rows alone. Work is done in short steps where
scikit-learn allows it, so that it can be cancelled.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from workbench.core.arrays import Floats, Mask
from workbench.core.data.coding import kept_labels
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.evaluation.metrics.predictions import Integers
from workbench.core.evaluation.metrics.scoring import surprise
from workbench.core.learning.folds import make_folds
from workbench.core.progress import Progress

Features = NDArray[np.float32]
Rows = Mask | slice

FLOOR = 0.001  # else one pure leaf or one neighbour that is wrong would decide a rival's log loss
PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)  # logistic regression's C
SVM_PENALTIES = (0.01, 0.1, 1.0)
LEAF_SIZES = (2, 5, 10, 25, 60)
TREES = 200
INNER_FOLDS = 3
TUNING_ROWS = 15_000  # enough to tune on; the chosen value is then fitted to every training row


def without_warnings() -> ExitStack:
    """A context in which the solvers give no warnings."""
    stack = ExitStack()
    stack.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    warnings.filterwarnings("ignore", message="The number of unique classes")
    return stack


def features(train: Column, test: Column) -> tuple[Features, Features]:
    """A number, filled with its median and standardised, with a flag for gaps; or a flag for each label."""
    counts = train.counts()
    if train.levels is None:
        flagged = np.append(kept_labels(counts[:-1]), counts[-1] > 0)
        table = np.equal.outer(np.arange(len(flagged)), np.flatnonzero(flagged))
    else:
        numbers = train.numbers
        known = numbers[~np.isnan(numbers)]
        values = np.append(train.levels, np.median(known) if len(known) else 0.0)
        filled = values[train.codes]
        table = ((values - filled.mean()) / (filled.std() or np.inf)).clip(-1e6, 1e6)[:, None]
        if counts[-1]:
            table = np.column_stack([table, np.arange(len(values)) == len(values) - 1])
    table = table.astype(np.float32)  # a row for each value, and last for a gap
    return table[train.codes], table[test.codes]


class Rivals:
    def __init__(self, train: Cohort, test: Cohort, progress: Progress) -> None:
        self.progress, self.y, self.groups, self.n_classes = progress, train.y, train.groups, train.n_classes
        self.weights = np.ones(len(train)) if train.weights is None else train.weights.mass
        coded = []
        for pair in zip(train.findings, test.findings, strict=True):
            progress()
            coded.append(features(*pair))
        self.x, self.new = (np.hstack(side) for side in zip(*coded, strict=True))

    def predict(self, name: str) -> Floats:
        """Probabilities for the test rows, with a column for every outcome, also one that training lacked."""
        if np.ptp(self.y) == 0 or not self.x.size:
            raw = np.tile(self._prevalence(slice(None)), (len(self.new), 1))
        else:
            raw = getattr(self, f"_{name}")()
        floored = np.maximum(raw, FLOOR / max(1, self.n_classes / 10))
        return floored / floored.sum(axis=1, keepdims=True)

    def _logistic(self) -> Floats:
        def path(fit: Rows, new: Features, penalties: Sequence[float]) -> Iterator[Floats]:
            x, y, weights = self._training(fit)
            fitted = LogisticRegression(warm_start=True, max_iter=int(np.clip(3e7 // x.size, 20, 300)))
            for penalty in penalties:
                for _ in range(300 // fitted.max_iter):
                    self.progress()
                    if fitted.set_params(C=penalty).fit(x, y, weights).n_iter_[0] < fitted.max_iter:
                        break
                yield self._widen(fitted, fitted.predict_proba(new))

        return self._tuned(path, PENALTIES, 1.0)

    def _tree(self) -> Floats:
        def path(fit: Rows, new: Features, sizes: Sequence[float]) -> Iterator[Floats]:
            for size in sizes:
                self.progress()
                tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=size, random_state=0)
                rows = tree.fit(*self._training(fit)).tree_.n_node_samples[tree.apply(new)][:, None]
                # One row's worth of the prevalence in every leaf, as a pure leaf is not certain.
                prior = self._prevalence(fit)
                yield (self._widen(tree, tree.predict_proba(new)) * rows + prior) / (rows + 1)

        return self._tuned(path, LEAF_SIZES, 2)

    def _forest(self) -> Floats:
        forest = RandomForestClassifier(min_samples_leaf=3, warm_start=True, random_state=0)
        weights = self.weights if np.ptp(self.weights) else None  # weights change how it draws its rows
        step = int(np.clip(40_000 // len(self.y), 1, 25))
        for trees in [*range(step, TREES, step), TREES]:
            self.progress()
            forest.set_params(n_estimators=trees).fit(self.x, self.y, weights)
        return self._in_steps(lambda new: self._widen(forest, forest.predict_proba(new)), 2000)

    def _nearest(self) -> Floats:
        x = self.x.astype(np.float64)
        norms = (x**2).sum(axis=1)

        def vote(new: Features) -> Floats:
            distances = euclidean_distances(new.astype(np.float64), x, Y_norm_squared=norms, squared=True)
            # Repeated rows tie, and each has a vote: else the order of the table would decide.
            nearest = distances <= distances.min(axis=1, keepdims=True) + 1e-9
            case, neighbour = np.nonzero(nearest)
            votes = np.zeros((len(new), self.n_classes))
            np.add.at(votes, (case, self.y[neighbour]), self.weights[neighbour])
            return votes / votes.sum(axis=1, keepdims=True)

        return self._in_steps(vote, max(1, 3_000_000 // len(x)))

    def _svm(self) -> Floats:
        def margins(penalty: float, fit: Mask, new: Features) -> Floats:
            self.progress()
            # The dual solver draws from one random generator that all threads share.
            svm = LinearSVC(C=penalty, dual=False, tol=1e-3).fit(*self._training(fit))
            found = svm.decision_function(new)
            return self._widen(svm, np.column_stack([-found, found]) if found.ndim == 1 else found, -1.0)

        every = np.ones(len(self.y), bool)
        splits = self._inner
        if len({outcome for _, test in splits for outcome in np.unique(self.y[test])}) < 2:
            splits = [(every, every)]  # too few rows to hold any out
        tested = np.concatenate([np.flatnonzero(test) for _, test in splits])
        y, weights = self.y[tested], self.weights[tested]

        def platt(penalty: float) -> tuple[float, float, Any]:
            """A logistic regression on the margins of held-out rows, and its log loss."""
            held_out = np.concatenate([margins(penalty, fit, self.x[test]) for fit, test in splits])
            scaling = LogisticRegression(C=10).fit(held_out, y, weights)
            found = self._widen(scaling, scaling.predict_proba(held_out))
            return float(surprise(found[np.arange(len(y)), y], FLOOR) @ weights), penalty, scaling

        _, penalty, scaling = min(map(platt, SVM_PENALTIES))
        return self._widen(scaling, scaling.predict_proba(margins(penalty, every, self.new)))

    def _tuned(self, path: Callable[..., Iterator[Floats]], values: Sequence[float], usual: float) -> Floats:
        """Predictions under the value with the least log loss on inner folds."""
        losses = np.zeros(len(values))
        for fit, test in self._inner:
            y = self.y[test]
            tried = path(fit, self.x[test], values)
            losses += [surprise(found[np.arange(len(y)), y], FLOOR) @ self.weights[test] for found in tried]
        return next(path(slice(None), self.new, [values[int(losses.argmin())] if self._inner else usual]))

    @cached_property
    def _inner(self) -> list[tuple[Mask, Mask]]:
        """The training and test rows of each inner fold that has two outcomes to tell apart."""
        groups = self.groups if self.groups is not None and np.ptp(self.groups) > 0 else None
        count = min(INNER_FOLDS, len(self.y if groups is None else np.unique(groups)))
        folds = make_folds(self.y, count, 0, groups)
        drawn = np.random.default_rng(0).permutation(len(self.y)) < TUNING_ROWS
        splits = [(drawn & (folds != fold), drawn & (folds == fold)) for fold in range(count)]
        return [(fit, test) for fit, test in splits if test.any() and len(np.unique(self.y[fit])) > 1]

    def _training(self, rows: Rows) -> tuple[Features, Integers, Floats]:
        return self.x[rows], self.y[rows], self.weights[rows]

    def _prevalence(self, rows: Rows) -> Floats:
        return np.bincount(self.y[rows], self.weights[rows], self.n_classes) / self.weights[rows].sum()

    def _widen(self, fitted: Any, columns: Floats, absent: float = 0.0) -> Floats:
        wide = np.full((len(columns), self.n_classes), absent)
        wide[:, fitted.classes_] = columns
        return wide

    def _in_steps(self, predict: Callable[[Features], Floats], step: int) -> Floats:
        parts = []
        for start in range(0, len(self.new), step):
            self.progress()
            parts.append(predict(self.new[start : start + step]))
        return np.concatenate(parts)
