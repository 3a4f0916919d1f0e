"""In a wide table, the findings that are worth fitting together."""

from collections.abc import Collection

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import GAP, Column

MOST_CANDIDATES = 80
_BANDS = 5  # of a number


def candidates(cohort: Cohort, kept: Collection[str], most: int) -> list[str]:
    """The names of at most `most` findings, in their order: those kept, then those that say most alone."""
    if len(cohort.findings) <= most:
        return [column.name for column in cohort.findings]
    weights = cohort.effective
    worth = [
        np.inf if column.name in kept else _surprise(column, cohort, weights) for column in cohort.findings
    ]
    best = np.argsort(np.negative(worth), kind="stable")[: max(most, len(kept))]
    return [cohort.findings[place].name for place in sorted(best)]


def _surprise(column: Column, cohort: Cohort, weights: np.ndarray) -> float:
    """How far the finding is from independence of the outcome, as a normal score: overall, or in trend."""
    classes, codes = cohort.n_classes, column.codes.astype(np.intp)
    bands = codes * _BANDS // max(column.distinct, _BANDS) if column.is_number else codes
    cells = np.where(codes == GAP, 0, bands + 1) * classes + cohort.y
    counts = np.bincount(cells, weights, (cells.max() // classes + 1) * classes).reshape(-1, classes)[1:]
    counts = counts[counts.any(axis=1)]
    if len(counts) < 2:
        return -np.inf
    by_band, by_class = counts.sum(axis=1), counts.sum(axis=0) + 1e-9
    expected = by_band[:, None] * by_class / by_class.sum()
    surprise = _normal_score(((counts - expected) ** 2 / expected).sum(), (len(counts) - 1) * (classes - 1))
    if not column.is_number:
        return surprise
    ranks = np.cumsum(by_band) - by_band / 2 - by_band.sum() / 2
    trend = ((ranks @ counts) ** 2 / by_class).sum() * by_band.sum() / (by_band @ ranks**2)
    return max(surprise - 0.5, _normal_score(trend, classes - 1))


def _normal_score(chi_square: float, freedom: int) -> float:
    """By Wilson and Hilferty's approximation."""
    variance = 2 / (9 * freedom)
    return ((chi_square / freedom) ** (1 / 3) - 1 + variance) / variance**0.5
