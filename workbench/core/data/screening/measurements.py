"""Find the values of a number that are no measurements: gap codes such as 999, and slips such as age 680."""

import re

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text
from workbench.core.data.column import Column, read_column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.schema import ColumnSettings
from workbench.core.phrases import counted, listed, plain_words

Counts = NDArray[np.int64]

_HIGH_CODES = {9.0, *(float(digit * n) for n in range(2, 9) for digit in "987")}
_HIGH_CODES |= {98, 97, 998, 997, 9998, 9997, 99.9, 999.9, 99.99, 999.99, 9999.9}
_LOW_CODES = {-code for code in _HIGH_CODES} | {-1.0, -2.0, -3.0, -7.0, -8.0}
_NEVER_ZERO = re.compile(r"\b(bmi|weight|height|glucose|chol\w*|[sd]bp|systolic|diastolic|pressure|sodium)\b")
_RARE_ZERO = 0.05  # a commoner 0 may well mean "none", as in a dose
_MOST_SLIPS = 0.025  # of the rows, at each end


def read_measured(series: pd.Series, settings: ColumnSettings) -> tuple[Column, list[Notice]]:
    """The column, with the values that are clearly gap codes added to its own."""
    column = read_column(series, settings)
    codes, notices = _gap_codes(column)
    if codes:
        column = read_column(series, structs.replace(settings, gap_codes=(*settings.gap_codes, *codes)))
    return column, notices


def _gap_codes(column: Column) -> tuple[tuple[str, ...], list[Notice]]:
    """The values that are clearly gap codes, and notices on those and on any that could be real."""
    settings = column.settings
    if column.levels is None or column.distinct < 3 or settings.as_written or settings.formula:
        return (), []
    levels, counts = column.levels, column.counts()[:-1]
    levels, counts = _up_to_codes(levels, counts)
    start, stop = _measurements(levels, counts)
    rest, name = levels[start:stop], column.name
    places = [*range(start), *range(stop, len(levels))]
    sure = [at for at in places if _is_clear(column, rest, levels[at], int(counts[at]), int(counts.sum()))]
    unsure = [at for at in places if at not in sure]

    def holds(places: list[int]) -> str:
        each = listed([f"{cell_text(levels[at])} in {counted(int(counts[at]), 'row')}" for at in places])
        return f"'{name}' holds {each}, apart from its other values."

    notices, codes = [], tuple(cell_text(levels[at]) for at in sure)
    if sure:
        message = f'{holds(sure)} That is taken as a code for "not measured".'
        notices.append(Notice("gap_code", message, name, _keep(name)))
    if unsure:
        more = (*settings.gap_codes, *(cell_text(levels[at]) for at in unsure))
        message = f'{holds(unsure)} That could be real, so it is kept, but it may mean "not measured".'
        notices.append(
            Notice("possible_gap_code", message, name, Remedy("Treat as a gap", {name: {"gap_codes": more}}))
        )
    return codes, notices


def _keep(name: str) -> Remedy:
    return Remedy("Keep as measured", {name: {"as_written": True}})


def _up_to_codes(levels: Floats, counts: Counts) -> tuple[Floats, Counts]:
    """The values without the few slips that lie beyond a common code, and would hide it."""
    few, start, stop = _MOST_SLIPS * counts.sum(), 0, len(levels)
    for at in np.flatnonzero(counts[:10] >= 5)[:1]:
        if levels[at] in _LOW_CODES and counts[:at].sum() <= few and not _LOW_CODES & set(levels[:at]):
            start = at
    for at in len(levels) - 1 - np.flatnonzero(counts[::-1][:10] >= 5)[:1]:
        beyond = slice(at + 1, None)
        if (
            levels[at] in _HIGH_CODES
            and counts[beyond].sum() <= few
            and not _HIGH_CODES & set(levels[beyond])
        ):
            stop = at + 1
    return (levels[start:stop], counts[start:stop]) if stop - start > 2 else (levels, counts)


def _measurements(levels: Floats, counts: Counts) -> tuple[int, int]:
    """Where the values start and stop, without the suspected codes at either end."""
    start, stop = 0, len(levels)
    while stop > 2 and levels[stop - 1] in _HIGH_CODES:
        stop -= 1
    while start < stop - 2 and levels[start] in _LOW_CODES:
        start += 1
    # Some of those peeled off may be real: 97 and 98 below a 999.
    stop = next(
        (at for at in range(stop, len(levels)) if _stands_apart(levels[start:at], levels[at], counts[at])),
        len(levels),
    )
    start = next(
        (at for at in range(start, 0, -1) if _stands_below(levels[at:stop], levels[at - 1], counts[at - 1])),
        0,
    )
    if start > 1 and np.array_equal(levels[: start + 1], np.arange(-start, 1)):
        start = 0  # a scale that runs through zero
    return start + _zero_stands_apart(levels[start:stop], counts[start:stop]), stop


def _stands_apart(rest: Floats, code: float, rows: int) -> bool:
    distance, span = code - rest[-1], rest[-1] - rest[0]
    if abs(code) == 9:  # only beside a short scale
        return len(rest) <= 6 and distance >= 4 and not (rest % 1).any()
    return bool(distance > (0.25 if rows > 2 else 1) * span and distance > 3 * span / len(rest))


def _stands_below(rest: Floats, code: float, rows: int) -> bool:
    if rest[0] >= 0:  # a negative count or measurement; but -1, 0, 1 is a scale
        return bool(code <= -7 or rest[0] > 0 or (rest[-1] >= 4 * -code and len(rest) > 2))
    return _stands_apart(-rest[::-1], -code, rows) and code <= -9


def _zero_stands_apart(levels: Floats, counts: Counts) -> bool:
    """Whether 0 lies far below an otherwise close run of values, as a blood pressure of 0 does."""
    if len(levels) < 20 or levels[0] != 0 or counts[0] < 2:
        return False
    low, median = levels[1:][np.searchsorted(np.cumsum(counts[1:]), counts[1:].sum() * np.array([0.01, 0.5]))]
    step = np.median(np.diff(levels))
    return bool(low > 0.4 * median and levels[1] > max(0.25 * median, 5 * step))


def _is_clear(column: Column, rest: Floats, code: float, rows: int, total: int) -> bool:
    """Whether a suspected code is too far out, or too common there, to be a measurement."""
    if code == 0:
        named = _NEVER_ZERO.search(plain_words(f"{column.name} {column.settings.title}"))
        return rows <= _RARE_ZERO * total or (bool(named) and rows <= total / 3)
    if code < 0 <= rest[0]:
        return bool(code <= -7 or len(rest) > 6)
    if abs(code) == 9:
        return rows >= 3
    distance, span = max(code - rest[-1], rest[0] - code), rest[-1] - rest[0]
    return bool(distance > span or (rows >= 5 and (distance > span / 2 or abs(code) > 900)))


def without_slips(column: Column, y: NDArray[np.uint8]) -> tuple[Column, list[Notice]]:
    """The number with its few far-out values as gaps, unless they go with one outcome as real ones do."""
    if column.levels is None or column.settings.as_written:
        return column, []
    counts = column.counts()[:-1]
    seen = np.flatnonzero(counts)
    start, stop = _bulk(column.levels[seen], counts[seen])
    ends = [end for end in (seen[:start], seen[stop:]) if len(end)]
    ends = [end for end in ends if not _go_with_one_outcome(np.isin(column.codes, end), y)]
    if not ends:
        return column, []
    far, name = np.concatenate(ends), column.name
    values, rows = listed([cell_text(value) for value in column.levels[far]], 6), int(counts[far].sum())
    message = (
        f"'{name}' holds {values} ({counted(rows, 'row')}), far from all its other values. "
        "That is taken as a slip, and counts as not recorded."
    )
    return column.without(far), [Notice("slip", message, name, _keep(name))]


def _bulk(levels: Floats, counts: Counts) -> tuple[int, int]:
    """Where the values start and stop, without the few that lie beyond a wide void at either end."""
    if len(levels) < 12 or levels[-1] <= 0:
        return 0, len(levels)
    below = np.cumsum(counts)
    few = max(2, _MOST_SLIPS * below[-1])
    first, last = np.searchsorted(below, few, "right"), np.searchsorted(below, below[-1] - few)
    positive = np.searchsorted(levels, 0, "right")
    median = levels[np.searchsorted(below, (below[-1] + below[-1] - counts[positive:].sum()) / 2)]
    if last - first < 7 or median <= 0 or levels[first] < 0:  # a signed quantity has no natural scale
        return 0, len(levels)
    # The void must be wide on the log scale too, where a skewed test's long tail has none.
    inner, outer = levels[last:-1], levels[last + 1 :]
    void = (outer - inner > inner - levels[first]) & (outer > inner * np.maximum(2, inner / median))
    stop = last + 1 + np.argmax(void) if void.any() else len(levels)
    inner, outer = levels[1 : first + 1], levels[:first]
    jump, span = inner - outer, levels[stop - 1] - inner
    void = (jump > span) & (outer < inner / 2) & (inner > span / 5)
    void |= (outer < 0) & (inner > span / 5) & (jump > 4 * (levels[first] - inner)) & (below[-1] >= 100)
    return int(np.flatnonzero(void)[-1] + 1) if void.any() else 0, int(stop)


def _go_with_one_outcome(rows: NDArray[np.bool_], y: NDArray[np.uint8]) -> bool:
    """Whether these rows share an outcome far more often than slips would."""
    shares, found = np.bincount(y) / len(y), np.bincount(y[rows], minlength=y.max() + 1)
    expected = shares * found.sum()
    return bool(((found >= 3) & (found - expected > 2.5 * np.sqrt(expected * (1 - shares)) + 0.5)).any())
