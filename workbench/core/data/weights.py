"""What each row stands for: a number of patients, and their sampling weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats

MAX_PATIENTS = 2_000_000_000  # counters have 32 bits
MOST_PARCELS = 200_000


@dataclass(frozen=True, eq=False)
class Weights:
    """Each row's patients and their sampling weight. Counts add evidence; weights only change shares."""

    counts: NDArray[np.int64]  # at least 1
    sampling: Floats | None = None  # positive, on any scale

    @cached_property
    def patients(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def mass(self) -> Floats:
        """Each row's part of the population, scaled to add up to the number of patients."""
        if self.sampling is None:
            return self.counts.astype(np.float64)
        mass = self.counts * self.sampling
        return mass * (self.patients / (mass.sum() or 1))

    def effective(self, y: NDArray[np.uint8]) -> Floats:
        """Each row's evidence: its mass, scaled so that each outcome adds up to its effective sample size.

        The size is Kish's, (Σw)² / Σw². So 500 cases stay 500 cases, however rare the weights make them.
        """
        if self.sampling is None:
            return self.mass
        totals, squares = np.bincount(y, self.mass), np.bincount(y, self.mass**2 / self.counts)
        return self.mass * totals[y] / squares[y]

    def take(self, rows: NDArray[np.integer], counts: NDArray[np.int64] | None = None) -> "Weights":
        """The weights of these rows, with other `counts` if given."""
        sampling = None if self.sampling is None else self.sampling[rows]
        return Weights(self.counts[rows] if counts is None else counts, sampling)

    def split(self) -> tuple[NDArray[np.intp], "Weights | None"]:
        """Each patient's row, and weights for a table of those. Very many go in equal parcels instead."""
        size = -(-self.patients // MOST_PARCELS)
        parcels = -(-self.counts // size)
        rows = np.repeat(np.arange(len(parcels)), parcels)
        counts = np.full(len(rows), size)
        counts[np.cumsum(parcels) - 1] = self.counts - (parcels - 1) * size
        return rows, None if size == 1 and self.sampling is None else self.take(rows, counts)

    def rows_of(self, patients: NDArray[np.intp]) -> NDArray[np.intp]:
        """The row of each patient, where patients are numbered as the expanded table's rows would be."""
        if self.patients == len(self.counts):
            return patients
        return np.searchsorted(np.cumsum(self.counts), patients, side="right")
