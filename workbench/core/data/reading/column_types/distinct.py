"""A column as its distinct texts, trimmed and with the gaps marked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.data.cells import GAP_MARKS
from workbench.core.data.reading.column_types.labels import Codes
from workbench.core.data.reading.raw import Mask, Texts

SAMPLE_TEXTS = 500  # texts enough to show what kind a column holds


@dataclass(frozen=True)
class DistinctCells:
    """A column as `texts[codes]`, so that a text which recurs is examined once."""

    name: str
    texts: pa.Array  # trimmed, with null for a gap
    codes: Codes

    def rows(self, which: Mask) -> int:
        return int(np.count_nonzero(which[self.codes])) if which.any() else 0

    def expand(self, values: Any) -> Any:
        """One value for each text, as one for each row."""
        if len(values) == len(self.codes):  # no text recurs
            return values
        return values[self.codes] if isinstance(values, np.ndarray) else values.take(self.codes)

    def examples(self, which: Mask) -> list[str]:
        return pc.unique(self.texts.filter(which)).slice(0, 1000).to_pylist()


def distinct_texts(name: str, column: Texts, gap_codes: tuple[str, ...]) -> DistinctCells:
    """The column's distinct texts, with null for each gap mark and gap code."""
    column = pa.chunked_array([column]) if isinstance(column, pa.Array) else column
    # Finding the repeats costs more than it saves where there are few, as in unrounded measurements.
    if len(column) > 20_000 and len(pc.unique(column[:20_000])) > 15_000:
        texts, codes = pa.concat_arrays(column.chunks), np.arange(len(column), dtype=np.int32)
    else:
        chunks = pc.dictionary_encode(column).chunks  # they share one dictionary
        texts = chunks[-1].dictionary
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
    texts = pc.utf8_trim_whitespace(texts)
    if pc.starts_with(texts[:SAMPLE_TEXTS], '="').true_count:  # how exports shield 007 from Excel
        texts = pc.replace_substring_regex(texts, r'^="(.*)"$', r"\1")
    marks = [*GAP_MARKS, *gap_codes]
    if pc.min(pc.binary_length(texts)).as_py() > max(len(mark.encode()) for mark in marks):
        return DistinctCells(name, texts, codes)
    gaps = pc.is_in(texts, pa.array(marks))
    return DistinctCells(name, pc.if_else(gaps, None, texts) if gaps.true_count else texts, codes)
