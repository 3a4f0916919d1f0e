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
_FEWEST_VALUES = 12  # among which a slip can be told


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
    levels, counts = _up_to_codes(column.levels, column.counts()[:-1])
    start, stop = _measurements(levels, counts)
    if not (places := [*range(start), *range(stop, len(levels))]):
        return (), []
    rest, name = levels[start:stop], column.name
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
    start = _slips_before_code(levels, counts, _LOW_CODES)
    stop = len(levels) - _slips_before_code(levels[::-1], counts[::-1], _HIGH_CODES)
    return (levels[start:stop], counts[start:stop]) if stop - start > 2 else (levels, counts)


def _slips_before_code(levels: Floats, counts: Counts, codes: set[float]) -> int:
    """How many rare values come first, if they are few and the first common value is one of the codes."""
    for at, (level, rows) in enumerate(zip(levels[:10].tolist(), counts[:10].tolist(), strict=True)):
        if level in codes:
            return at if rows >= 5 and counts[:at].sum() <= _MOST_SLIPS * counts.sum() else 0
        if rows >= 5:
            break
    return 0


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
    below = counts[1:].cumsum()
    low, median = levels[1:][below.searchsorted((below[-1] * 0.01, below[-1] * 0.5))]
    return bool(
        low > 0.4 * median and levels[1] > 0.25 * median and levels[1] > 5 * np.median(np.diff(levels))
    )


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
    if column.levels is None or column.settings.as_written or column.distinct < _FEWEST_VALUES:
        return column, []
    counts = column.counts()[:-1]
    seen = counts.nonzero()[0]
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
    if len(levels) < _FEWEST_VALUES or levels[-1] <= 0:
        return 0, len(levels)
    below = counts.cumsum()
    rows = int(below[-1])
    few = max(2, _MOST_SLIPS * rows)
    first, last = below.searchsorted(few, "right"), below.searchsorted(rows - few)
    if last - first < 7 or levels[first] < 0:  # a signed quantity has no natural scale
        return 0, len(levels)
    positive = levels.searchsorted(0, "right")
    median = levels[below.searchsorted((rows + (below[positive - 1] if positive else 0)) / 2)]
    if median <= 0:
        return 0, len(levels)
    # The void must be wide on the log scale too, where a skewed test's long tail has none.
    inner, outer = levels[last:-1], levels[last + 1 :]
    void = (outer - inner > inner - levels[first]) & (outer > inner * np.maximum(2, inner / median))
    stop = int(last + 1 + void.argmax()) if np.count_nonzero(void) else len(levels)
    inner, outer = levels[1 : first + 1], levels[:first]
    jump, span = inner - outer, levels[stop - 1] - inner
    void = (jump > span) & (outer < inner / 2)
    if rows >= 100 and levels[0] < 0:
        void |= (outer < 0) & (jump > 4 * (levels[first] - inner))
    voids = (void & (inner > span / 5)).nonzero()[0]
    return int(voids[-1] + 1) if len(voids) else 0, stop


def _go_with_one_outcome(rows: NDArray[np.bool_], y: NDArray[np.uint8]) -> bool:
    """Whether these rows share an outcome far more often than slips would."""
    shares, found = np.bincount(y) / len(y), np.bincount(y[rows], minlength=y.max() + 1)
    expected = shares * found.sum()
    return bool(((found >= 3) & (found - expected > 2.5 * np.sqrt(expected * (1 - shares)) + 0.5)).any())
