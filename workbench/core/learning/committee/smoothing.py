"""Probability tables that are smoothed where counts are small."""

from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.learning.coded import Coded
from workbench.core.model.network import Table

_STRENGTHS = 2.0 ** np.arange(-1, 10)  # rows that a table's row might borrow


def smoothed_table(coded: Coded, child: int, parents: Sequence[int]) -> Table:
    """A table whose rows are shrunk toward the product of each parent's own effect."""
    counts, patients = coded.counts(child, parents)
    sizes, states = [coded.variables[parent].size for parent in parents], counts.shape[1]
    overall = (counts.sum(axis=0) + 0.5) / (coded.patients + 0.5 * states)
    cube, expected = counts.reshape(*sizes, states), np.tile(overall, (*sizes, 1))
    for axis in range(len(sizes) if len(sizes) > 1 else 0):
        others = tuple(other for other in range(len(sizes)) if other != axis)
        alone = _shrink(cube.sum(axis=others), np.tile(overall, (sizes[axis], 1)))
        expected *= np.expand_dims(alone / overall, others)
    expected = expected.reshape(-1, states)
    expected /= expected.sum(axis=1, keepdims=True)
    probabilities = _shrink(counts, expected) if parents else expected
    return Table(tuple(parents), probabilities, patients)


def _shrink(counts: np.ndarray, expected: Floats) -> Floats:
    """Probabilities shrunk toward `expected`, with a strength fitted to the counts (empirical Bayes)."""
    from scipy.special import gammaln

    rows, seen = counts.sum(axis=1), counts > 0
    cells, strengths = _STRENGTHS[:, None] * expected[seen], _STRENGTHS[:, None]
    fit = (gammaln(cells + counts[seen]) - gammaln(cells)).sum(axis=1)
    fit -= (gammaln(strengths + rows[rows > 0]) - gammaln(strengths)).sum(axis=1)
    odds = np.exp(fit - fit.max())
    strength = np.exp((odds * np.log(_STRENGTHS)).sum() / odds.sum())
    return (counts + strength * expected) / (rows[:, None] + strength)
