"""Pick out the columns that need no closer look, many at a time.

Looking into a column takes some twenty calls of Arrow whatever its length, which is most of the time for a
short, wide table.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.data.cells import GAP_MARKS
from workbench.core.data.codes import named_as_codes
from workbench.core.data.reading.column_types.labels import plain_labels
from workbench.core.data.reading.column_types.numbers import NumberStyle
from workbench.core.data.reading.column_types.numeric_dates import compact_dates, day_counts
from workbench.core.data.reading.column_types.type_column import PLAIN_GAPS, TypedColumn
from workbench.core.data.reading.raw import Declared, RawTable, mask, stacked
from workbench.core.progress import Progress

_BLOCK_CELLS, _FEWEST_COLUMNS = 200_000, 40
_WHOLE = r"-?(0|[1-9]\d{0,13})"
_LIST = r"^[1-9]\d?,[1-9]\d?$"  # perhaps two ticked boxes
# Words, or genotypes such as 0/1. None is a number, a date, a formula's error or in need of trimming.
_LABEL = r"^(\pL[\pL\pM\d/_+-]*( [\pL\pM\d/_+-]+)?|[\d.][/|][\d.])$"


def plain_columns(table: RawTable, style: NumberStyle, progress: Progress) -> dict[int, TypedColumn]:
    """By position, the columns of nothing but gaps and plain numbers, or gaps and short labels."""
    step, unset = _BLOCK_CELLS // max(1, len(table.columns[0])), Declared()
    positions = [at for at in range(len(table.names)) if table.declared.get(at, unset) == unset]
    found: dict[int, TypedColumn] = {}
    for start in range(0, len(positions), step) if min(step, len(positions)) >= _FEWEST_COLUMNS else ():
        found.update(_plain_in_block(table, positions[start : start + step], style))
        progress(start / len(positions))
    return found


def _plain_in_block(
    table: RawTable, block: list[int], style: NumberStyle
) -> Iterator[tuple[int, TypedColumn]]:
    encoded = pc.dictionary_encode(stacked([table.columns[at] for at in block]))
    texts, codes = encoded.dictionary, encoded.indices.to_numpy().reshape(len(block), -1)
    mark = style.decimal or "." * style.stored
    fraction = rf"([{mark}]\d+)?([eE][-+]?\d\d?)?" if mark else ""
    is_number = mask(pc.match_substring_regex(texts, f"^{_WHOLE}{fraction}$"))
    is_gap, is_word = (mask(pc.is_in(texts, pa.array(list(gaps)))) for gaps in (GAP_MARKS, PLAIN_GAPS))
    numbers = pc.replace_substring(pc.if_else(is_number, texts, None), ",", ".")
    values = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)[codes]
    are_numbers = (is_number | is_gap | is_word)[codes].all(axis=1) & is_number[codes].any(axis=1)
    # One number in two spellings may be two codes.
    are_numbers &= ~_have_twins(np.where(is_number[codes], codes, -1), values)
    if mark == ",":
        is_list = mask(pc.match_substring_regex(texts, _LIST))
        is_fraction = mask(pc.match_substring(texts, ",")) & ~is_list
        are_numbers &= is_fraction[codes].any(axis=1) | ~is_list[codes].any(axis=1)
    words = {
        word: (codes == at).any(axis=1) for at in np.flatnonzero(is_word) for word in [texts[at].as_py()]
    }
    are_large = np.fmin.reduce(values, axis=1) > 1000
    for row in np.flatnonzero(are_numbers).tolist():
        name, own = table.names[block[row]], values[row]
        are_dates = are_large[row] and any(
            read(name, own) is not None for read in (day_counts, compact_dates)
        )
        if not (are_dates or named_as_codes(name)):
            yield block[row], TypedColumn(own, gap_words=tuple(word for word in words if words[word][row]))

    is_label = mask(pc.match_substring_regex(texts, _LABEL))
    rows = np.flatnonzero((is_label | is_gap)[codes].all(axis=1) & is_label[codes].any(axis=1))
    cells = np.asarray(pc.if_else(is_label, texts, None)) if len(rows) else np.empty(0)
    ascending = np.sort(codes[rows])
    for row, own, is_new in zip(rows.tolist(), ascending, np.diff(ascending, prepend=-1) > 0, strict=True):
        used = own[is_new]
        if (labels := _labels(tuple(cells[used]))) is not None:
            yield block[row], TypedColumn(labels[used.searchsorted(codes[row])])


def _have_twins(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Whether each row has more different texts than different numbers."""
    texts, numbers = (np.count_nonzero(np.diff(np.sort(each)) > 0, axis=1) for each in (codes, values))
    return np.asarray(texts - (codes < 0).any(axis=1) > numbers)


@lru_cache(1024)
def _labels(texts: tuple[str | None, ...]) -> pd.Categorical | None:
    """Distinct texts as categories, unless some are spellings of one label."""
    codes = np.arange(len(texts), dtype=np.int32)
    labels, respelled = plain_labels(pa.array(texts, pa.string()), codes, keep_case=False)
    return None if respelled else labels
