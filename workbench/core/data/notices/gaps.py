"""Notices on values that may stand for a gap: 999 among numbers, NA among labels."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from workbench.core.data.cells import cell_text, spelling_key
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.schema import ColumnSettings
from workbench.core.phrases import counted, listed, named

if TYPE_CHECKING:
    from workbench.core.data.column import Column

# What programs write for a gap. "Unknown" and "missing" say what they are, and need no notice.
_GAP_LOOKS = ("na", "n/a", "#n/a", "nan", "null", "none", "#null!", "\\n")
_HIGH_CODES = [9.0, *(float(digits) for n in range(2, 9) for digits in ("9" * n, "8" * n, "7" * n))]
_HIGH_CODES += [98, 97, 998, 997, 9998, 9997, 99.9, 999.9, 99.99, 999.99, 9999.9]
_LOW_CODES = [-code for code in _HIGH_CODES] + [-1.0, -2.0, -3.0, -7.0, -8.0]


def gap_word_notices(series: pd.Series, settings: ColumnSettings) -> list[Notice]:
    """Notices that say whether NA or None, among labels, counts as a gap or as a label."""
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return []
    name, labels = str(series.name), series.cat.categories
    words = labels[labels.str.lower().isin(_GAP_LOOKS)].tolist() if labels.dtype == "str" else []
    gaps = {spelling_key(code) for code in settings.gap_codes}
    notices = []
    for as_gap in (True, False):
        found = [word for word in words if (spelling_key(word) in gaps) == as_gap]
        rows = int(series.isin(found).sum()) if found else 0
        if not rows:
            continue
        start = f"In '{name}', {named(found)} ({counted(rows, 'row')})"
        if as_gap:
            rest = tuple(
                code for code in settings.gap_codes if spelling_key(code) not in map(spelling_key, found)
            )
            remedy = Remedy("Keep as a label", {name: {"gap_codes": rest}})
            notices.append(Notice("gap_label_as_gap", f"{start} counts as a gap.", name, remedy))
        else:
            remedy = Remedy("Treat as a gap", {name: {"gap_codes": (*settings.gap_codes, *found)}})
            notices.append(Notice("gap_label", f"{start} is kept as a label, not a gap.", name, remedy))
    return notices


def suspected_gap_codes(column: "Column") -> list[Notice]:
    """A notice on values such as 999 or -1 that stand apart, or on a 0 that no patient could have."""
    if column.levels is None or column.distinct < 3:
        return []
    levels, counts = column.levels, column.counts()[:-1]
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
    if not start and _is_impossible_zero(levels[:stop], counts[:stop]):
        start = 1
    places = [*range(start), *range(stop, len(levels))]
    if not places:
        return []
    name, codes = column.name, [cell_text(levels[place]) for place in places]
    each = listed(
        [f"{code} in {counted(int(counts[at]), 'row')}" for code, at in zip(codes, places, strict=True)]
    )
    message = (
        f"'{name}' holds {each}, apart from its other values ({cell_text(levels[start])} to "
        f'{cell_text(levels[stop - 1])}). That may be a code for "not measured".'
    )
    remedy = Remedy("Treat as a gap", {name: {"gap_codes": (*column.settings.gap_codes, *codes)}})
    return [Notice("gap_code", message, name, remedy)]


def _stands_apart(rest: np.ndarray, code: float, rows: int) -> bool:
    distance, span = code - rest[-1], rest[-1] - rest[0]
    if abs(code) == 9:  # only beside a short scale
        return len(rest) <= 6 and distance >= 4 and not (rest % 1).any()
    return bool(distance > (0.25 if rows > 2 else 1) * span and distance > 3 * span / len(rest))


def _stands_below(rest: np.ndarray, code: float, rows: int) -> bool:
    if rest[0] >= 0 and code > -10:  # a negative count or measurement; -1, 0, 1 is a scale
        return bool(rest[-1] >= 4 * -code and len(rest) > 2)
    return _stands_apart(-rest[::-1], -code, rows) and code < -10


def _is_impossible_zero(levels: np.ndarray, counts: np.ndarray) -> bool:
    """Whether 0 lies far below an otherwise close run of values, as a blood pressure of 0 does."""
    if len(levels) < 20 or levels[0] != 0 or counts[0] < 2:
        return False
    low, median = levels[1:][np.searchsorted(np.cumsum(counts[1:]), counts[1:].sum() * np.array([0.01, 0.5]))]
    step = np.median(np.diff(levels))
    return bool(low > 0.4 * median and levels[1] > max(0.25 * median, 5 * step))
