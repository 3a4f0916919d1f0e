"""One candidate's predictions for rows that it was not trained on."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.weights import Weights

Integers = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Probe:
    """What the folds' models predict for the same rows, which shows how far they disagree."""

    y: Integers  # (rows,)
    probabilities: Floats  # (models, rows, classes)
    folds: int
    table_rows: int  # that these rows were drawn from


@dataclass(frozen=True, eq=False)
class Predictions:
    """Out-of-fold probabilities. A frozen model on an external table counts as one repeat of one fold."""

    y: Integers  # (rows,)
    probabilities: Floats  # (repeats, rows, classes)
    folds: Integers  # (repeats, rows)
    positive: int = 1
    groups: Integers | None = None  # the patient or site of each row
    # One value for each fold of each repeat, and NaN where the candidate has no such thing.
    arcs: Floats = field(default_factory=lambda: np.empty(0))
    deltas: Floats = field(default_factory=lambda: np.empty(0))
    probe: Probe | None = None  # None where nothing was refitted
    weights: Weights | None = None
    # (rows,) a fixed score for the second of two outcomes, if the probabilities are only its calibration.
    score: Floats | None = None

    @property
    def repeats(self) -> int:
        return self.probabilities.shape[0]

    @property
    def n_classes(self) -> int:
        return self.probabilities.shape[2]

    @property
    def mass(self) -> Floats:
        """What each row counts for in every metric."""
        return np.ones(len(self.y)) if self.weights is None else self.weights.mass

    @property
    def stacked_mass(self) -> Floats:
        return np.tile(self.mass, self.repeats)

    def take(self, rows: Integers) -> "Predictions":
        return replace(
            self,
            y=self.y[rows],
            probabilities=self.probabilities[:, rows],
            folds=self.folds[:, rows],
            groups=None if self.groups is None else self.groups[rows],
            weights=self.weights and self.weights.take(rows),
            score=None if self.score is None else self.score[rows],
        )

    def stacked(self, outcome: int) -> tuple[Floats, NDArray[np.bool_]]:
        """One outcome's probabilities, repeat after repeat, and whether each row has that outcome."""
        return self.probabilities[:, :, outcome].ravel(), np.tile(self.y == outcome, self.repeats)

    def ranking(self, outcome: int) -> Floats:
        """What the AUC orders the rows by, repeat after repeat."""
        if self.score is None:
            return self.stacked(outcome)[0]
        return np.tile(self.score if outcome == 1 else -self.score, self.repeats)
