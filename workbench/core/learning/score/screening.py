"""Test each finding on its own against the outcome: to screen a wide table, and to recognise noise."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import chdtrc

from workbench.core.arrays import Floats
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import GAP, Column

MOST_CANDIDATES = 80
_FALSE_SHARE = 0.5  # of the candidates; with more, what was picked by chance drowns the rest
_FEWEST_CANDIDATES = 3
_BANDS, _MOST_LABELS = 5, 60
_CELLS = 200_000  # rows times columns, counted at once


def candidates(cohort: Cohort, kept: Collection[str], most: int) -> list[str]:
    """The names of about `most` findings at most, in their order.

    Where there are more, they are those kept and those that pass Benjamini and Hochberg's rule on their own.
    """
    columns = cohort.findings
    if len(columns) <= most:
        return [column.name for column in columns]
    chances = _p_values(cohort, cohort.effective)
    most = min(most, max(most // 4, cohort.patients // 3))  # few patients cannot weigh many findings
    order = np.argsort(chances, kind="stable")
    passing = np.flatnonzero(chances[order] <= _FALSE_SHARE * np.arange(1, len(order) + 1) / len(order))
    best = set(order[: np.clip(1 + passing.max(initial=0), _FEWEST_CANDIDATES, most)].tolist())
    return [column.name for place, column in enumerate(columns) if place in best or column.name in kept]


def chance_of_noise(cohort: Cohort, effect: float) -> float:
    """Simes's p-value for every finding being independent of the outcome. `effect` rows count as one."""
    chances = np.sort(_p_values(cohort, cohort.effective / effect))
    return float((chances * len(chances) / np.arange(1, len(chances) + 1)).min())


def _p_values(cohort: Cohort, weights: Floats) -> Floats:
    columns, step = cohort.findings, 1 + _CELLS // max(len(cohort), _MOST_LABELS * cohort.n_classes)
    return np.concatenate(
        [_tested(columns[at : at + step], cohort, weights) for at in range(0, len(columns), step)]
    )


def _tested(columns: Sequence[Column], cohort: Cohort, weights: Floats) -> Floats:
    """The chi-square p-value of each finding's independence. A number is tested for a trend too."""
    numbers = np.array([column.is_number for column in columns])
    distinct = np.array([column.distinct for column in columns])
    # One table gives the band of every value of every column. Each column's values follow its gap.
    owners, firsts = np.repeat(np.arange(len(columns)), distinct + 1), np.cumsum(distinct + 1) - distinct
    places = np.arange(len(owners)) - firsts[owners]
    by_rank = places * _BANDS // np.maximum(distinct, _BANDS)[owners]
    bands = np.where(numbers[owners], by_rank, np.minimum(places, _MOST_LABELS)).clip(GAP) - GAP
    shape = len(columns), int(bands.max()) + 1, cohort.n_classes
    cells = ((owners * shape[1] + bands) * shape[2]).take(
        [column.codes for column in columns] + firsts[:, None]
    )
    cells += cohort.y
    counts = np.bincount(cells.ravel(), np.tile(weights, len(columns)), np.prod(shape)).reshape(shape)[:, 1:]

    by_band, by_class = counts.sum(axis=2), counts.sum(axis=1) + 1e-9
    total, freedom = by_class.sum(axis=1), cohort.n_classes - 1
    expected = by_band[..., None] * (by_class / total[:, None])[:, None] + 1e-9
    chi_square = ((counts - expected) ** 2 / expected).sum(axis=(1, 2))
    overall = chdtrc(np.maximum((by_band > 0).sum(axis=1) - 1, 1) * freedom, chi_square)
    ranks = np.cumsum(by_band, axis=1) - by_band / 2 - total[:, None] / 2
    trend = (np.einsum("fb,fbc->fc", ranks, counts) ** 2 / by_class).sum(axis=1)
    trend *= total / ((by_band * ranks**2).sum(axis=1) + 1e-9)
    # A trend is the likelier, so it gets most of the error that the two tests share.
    return np.where(numbers, np.minimum(chdtrc(freedom, trend) / 0.8, overall / 0.2), overall)
