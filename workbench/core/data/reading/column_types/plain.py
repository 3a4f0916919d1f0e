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

from workbench.core.data.cells import GAP_WORDS, respellings
from workbench.core.data.codes import named_as_codes
from workbench.core.data.reading.column_types.numbers import NumberStyle
from workbench.core.data.reading.column_types.type_column import TypedColumn
from workbench.core.data.reading.raw import Declared, RawTable, mask, stacked
from workbench.core.progress import Progress

_BLOCK_CELLS, _FEWEST_COLUMNS = 200_000, 40
_WHOLE = r"-?(0|[1-9]\d{0,13})"
_WORD = r"^[A-Za-z]+(/[A-Za-z]+)?$"
_NOT_WORDS = pa.array(sorted({*GAP_WORDS, "inf", "infinity"}))


def plain_columns(table: RawTable, style: NumberStyle, progress: Progress) -> dict[int, TypedColumn]:
    """By position, the columns of nothing but gaps and plain numbers, or gaps and single words."""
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
    fraction = (
        r"(\.\d+)?([eE][-+]?\d\d?)?" if style.decimal == "." or (style.stored and not style.decimal) else ""
    )
    is_number = mask(pc.match_substring_regex(texts, f"^{_WHOLE}{fraction}$"))
    is_empty, is_na = (mask(pc.equal(texts, gap)) for gap in ("", "NA"))
    values = pc.if_else(is_number, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False)[codes]
    are_numbers = (is_number | is_empty | is_na)[codes].all(axis=1)
    # Numbers over 1,000 throughout may be dates, and one number in two spellings may be two codes.
    are_numbers &= (np.fmin.reduce(values, axis=1) <= 1000) & ~_have_twins(
        np.where(is_number[codes], codes, -1), values
    )
    has_na = is_na[codes].any(axis=1)
    for row in np.flatnonzero(are_numbers).tolist():
        if not named_as_codes(table.names[block[row]]):
            yield block[row], TypedColumn(values[row], gap_words=("NA",) if has_na[row] else ())

    is_word = mask(pc.match_substring_regex(texts, _WORD)) & ~mask(
        pc.is_in(pc.ascii_lower(texts), _NOT_WORDS)
    )
    are_words = (is_word | is_empty)[codes].all(axis=1) & is_word[codes].any(axis=1)
    words = np.asarray(texts) if are_words.any() else np.empty(0)
    for row in np.flatnonzero(are_words).tolist():
        used, places = np.unique(codes[row], return_inverse=True)
        if labels := _labels(tuple(words[used])):
            yield (
                block[row],
                TypedColumn(pd.Categorical.from_codes(labels[1][places], dtype=labels[0], validate=False)),
            )


def _have_twins(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Whether each row has more different texts than different numbers."""
    texts, numbers = (np.count_nonzero(np.diff(np.sort(each)) > 0, axis=1) for each in (codes, values))
    return np.asarray(texts - (codes < 0).any(axis=1) > numbers)


@lru_cache(1024)
def _labels(words: tuple[str, ...]) -> tuple[pd.CategoricalDtype, np.ndarray] | None:
    """The words as sorted categories and each one's code, unless some are spellings of one label."""
    if respellings(list(words), [1] * len(words)):
        return None
    labels = pd.Index(sorted(filter(None, words)), dtype="str")
    return pd.CategoricalDtype(labels), labels.get_indexer(list(words))
