"""Rows as a sparse design matrix, in which each term puts a row between two neighbouring states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel
from workbench.core.learning.counting import Ints

Lower = NDArray[np.uint8]
Shares = NDArray[np.float32]

# Rows to estimate a Gram matrix from. Each costs the square of the terms, so with many terms fewer are used.
_MOST_ROWS, _FEWEST_ROWS, _MOST_WORK = 30_000, 5000, 20_000_000


@dataclass(frozen=True, eq=False)
class Design:
    """In term `t`, a row counts `share` in state `lower + 1` and the rest in state `lower`.

    A table has a row for each state of each term, one term after another.
    """

    lower: Lower  # (rows, terms)
    share: Shares  # (rows, terms)
    sizes: Ints  # each term's states
    y: NDArray[np.uint8]
    weights: Floats  # the patients that each row counts as

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate(([0], np.cumsum(self.sizes)))

    @property
    def is_small(self) -> bool:
        """Whether a lone `gram` is exact."""
        return len(self.y) <= self._enough_rows

    @property
    def _enough_rows(self) -> int:
        return min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_WORK // len(self.sizes) ** 2))

    def select(self, terms: Sequence[int] | Ints) -> "Design":
        if np.array_equal(terms, np.arange(len(self.sizes))):
            return self
        lower, share = self.lower.take(terms, axis=1), self.share.take(terms, axis=1)
        return Design(lower, share, self.sizes[terms], self.y, self.weights)

    def take(self, rows: NDArray[np.intp]) -> "Design":
        return Design(self.lower[rows], self.share[rows], self.sizes, self.y[rows], self.weights[rows])

    def with_products(self, products: Floats) -> "Design":
        """With a term of two states for each column, which holds that column's multiple of the second."""
        lower = np.hstack((self.lower, np.zeros(products.shape, np.uint8)))
        share = np.hstack((self.share, products.astype(np.float32)))
        return Design(
            lower, share, np.append(self.sizes, np.full(products.shape[1], 2)), self.y, self.weights
        )

    def lookup(self, values: Floats) -> Floats:
        """Each row's value in each term, as (rows, terms), from a value for each state."""
        states = self.lower + self.starts[:-1]
        return values.take(states) + self.share * np.diff(values, append=0).take(states)

    def times(self, table: Floats) -> Floats:
        """Each row's sum over its terms, as (rows, columns)."""
        columns = np.zeros((table.shape[1], len(table) + 1))
        columns[:, :-1] = table.T
        sums = np.empty((table.shape[1], len(self.y)))
        _times(self.lower, self.share, self.starts, columns, sums)
        return sums.T

    def totals(self, values: Floats) -> Floats:
        """Each state's sum of the rows' values, as (states, columns)."""
        totals = np.zeros((values.shape[1], self.starts[-1] + 1))
        _totals(self.lower, self.share, self.starts, np.ascontiguousarray(values.T), totals)
        return totals[:, :-1].T

    def curved(self, table: Floats, chances: Floats, least: Floats) -> Floats:
        """The multinomial log loss's Hessian times a table, at these (rows, columns) chances.

        Whatever chance the columns leave is that of a class with no points. So is a column's own in a row
        where it is under `least`: of many classes, few are in question for any one patient.
        """
        columns, totals = np.zeros((2, table.shape[1], len(table) + 1))
        columns[:, :-1] = table.T
        _curved(self.lower, self.share, self.starts, self.weights, chances, least, columns, totals)
        return totals[:, :-1].T

    def gram(self, weights: Floats, among: int = 1) -> Floats:
        """X' diag(weights) X. Of very many rows, some stand for the rest, picked by their weight.

        Fewer are picked where this is one `among` many such matrices.
        """
        half = np.zeros((self.starts[-1], self.starts[-1]))
        enough = min(self._enough_rows, _MOST_ROWS // min(among, 15))
        least = 0.0 if len(self.y) <= enough else weights.sum() / enough
        _gram(self.lower, self.share, self.starts, np.ascontiguousarray(weights), least, half)
        return half + half.T


@kernel
def _times(lower: Lower, share: Shares, starts: Ints, columns: Floats, sums: Floats) -> None:
    for column in range(len(columns)):
        values = columns[column]
        for row in range(len(lower)):
            total = 0.0
            for term in range(lower.shape[1]):
                state = np.uint64(starts[term] + lower[row, term])
                total += values[state] + share[row, term] * (values[state + np.uint64(1)] - values[state])
            sums[column, row] = total


@kernel
def _totals(lower: Lower, share: Shares, starts: Ints, values: Floats, totals: Floats) -> None:
    for column in range(len(values)):
        sums = totals[column]
        for row in range(len(lower)):
            value = values[column, row]
            for term in range(lower.shape[1]):
                state, above = np.uint64(starts[term] + lower[row, term]), value * share[row, term]
                sums[state] += value - above
                sums[state + np.uint64(1)] += above


@kernel
def _curved(
    lower: Lower,
    share: Shares,
    starts: Ints,
    weights: Floats,
    chances: Floats,
    least: Floats,
    columns: Floats,
    totals: Floats,
) -> None:
    likely, moves = np.empty(len(columns), np.uint64), np.empty(len(columns))
    for row in range(len(lower)):
        count, mean = 0, 0.0
        for column in range(len(columns)):
            likely[count] = column
            count += chances[row, column] >= least[column]
        for place in range(count):
            own, move = likely[place], 0.0
            for term in range(lower.shape[1]):
                state = np.uint64(starts[term] + lower[row, term])
                below = columns[own, state]
                move += below + share[row, term] * (columns[own, state + np.uint64(1)] - below)
            moves[place] = move
            mean += chances[row, own] * move
        for place in range(count):
            own = likely[place]
            value = weights[row] * chances[row, own] * (moves[place] - mean)
            for term in range(lower.shape[1]):
                state, above = np.uint64(starts[term] + lower[row, term]), value * share[row, term]
                totals[own, state] += value - above
                totals[own, state + np.uint64(1)] += above


@kernel
def _gram(lower: Lower, share: Shares, starts: Ints, weights: Floats, least: float, half: Floats) -> None:
    """Add the lower triangle, with half the diagonal. A row is skipped until `least` weight is owed."""
    states, amounts = np.empty(2 * lower.shape[1], np.uint64), np.empty(2 * lower.shape[1])
    owed = 0.0
    for row in range(len(lower)):
        weight = weights[row]
        if weight < least:
            owed += weight
            if owed < least:
                continue
            weight, owed = least, owed - least
        count = 0
        for term in range(lower.shape[1]):
            states[count], amounts[count] = starts[term] + lower[row, term], 1.0 - share[row, term]
            states[count + 1], amounts[count + 1] = starts[term] + lower[row, term] + 1, share[row, term]
            count += 1 + (share[row, term] != 0)
        for first in range(count):
            state, amount = states[first], weight * amounts[first]
            for second in range(first):
                half[state, states[second]] += amount * amounts[second]
            half[state, state] += amount * amounts[first] / 2
