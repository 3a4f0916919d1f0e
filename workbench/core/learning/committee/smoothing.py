"""Probability tables that are smoothed where counts are small."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from workbench.core.learning.coded import Coded
from workbench.core.learning.counting import Floats
from workbench.core.model.network import Table

_STRENGTHS = 2.0 ** np.arange(-1, 10)  # rows that a table's row might borrow
_BLUR, _BLUR_ROWS = 0.4, 200  # a kernel's width in normal scores, at that many rows
_BORROWED = 4  # rows, by a blurred table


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


def kernel_smoothed_table(coded: Coded, child: int, parents: Sequence[int]) -> Table:
    """A table smoothed across a number's neighbouring intervals, as in a kernel density estimate."""
    finding = coded.variables[child]
    counts, patients = coded.counts(child, parents)
    blurred, real = counts.astype(float), len(finding.labels)
    if finding.is_number:
        shares = finding.shares[:real] / finding.shares[:real].sum()
        scores, width = normal_scores(shares), _BLUR * (coded.patients / _BLUR_ROWS) ** -0.2
        spread = shares * np.exp(-(((scores[:, None] - scores) / width) ** 2) / 2)
        blurred[:, :real] = np.einsum(
            "ps,st->pt", blurred[:, :real], spread / spread.sum(axis=1, keepdims=True)
        )
    overall = (blurred.sum(axis=0) + 0.5) / (coded.patients + 0.5 * finding.size)
    return Table(tuple(parents), (blurred + _BORROWED * overall) / (patients[:, None] + _BORROWED), patients)


def normal_scores(shares: Floats) -> Floats:
    """Where the middle of each interval would lie if the number were standard normal."""
    return np.array([NormalDist().inv_cdf(middle) for middle in np.cumsum(shares) - shares / 2])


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
