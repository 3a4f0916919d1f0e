"""A column as its distinct texts, trimmed and with the gaps marked."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import Mask
from workbench.core.data.cells import GAP_MARKS
from workbench.core.data.reading.column_types.labels import Codes
from workbench.core.data.reading.raw import Texts

SAMPLE_TEXTS = 500  # texts enough to show what kind a column holds
# `predict`, like other programs, puts an apostrophe before text that a spreadsheet would run.
GUARDED = r"^'(\s*[=+\-@](?:.*[^'])?)$"
# A formula's error, in any language of Excel or LibreOffice. #NOF, a fractured neck of femur, is not one.
_ERROR = r"^(#[¿¡]?\pL[\pL\d/_. ]*[!?]|#\pL+[/_][\pL_]+|#(NV|YOK|HIÁNYZIK)|#{3,}|Err:5\d\d)$"


@dataclass(frozen=True)
class DistinctCells:
    """A column as `texts[codes]`, so that a text which recurs is examined once."""

    name: str
    texts: pa.Array  # trimmed, with null for a gap
    codes: Codes
    errors: pa.Array | None = None  # the texts that were a formula's error, and null for the others

    def rows(self, which: Mask) -> int:
        return int(np.count_nonzero(which[self.codes])) if which.any() else 0

    def counts(self) -> Counter[str]:
        """The rows that hold each text."""
        found: Counter[str] = Counter()
        for text, rows in zip(self.texts.to_pylist(), np.bincount(self.codes).tolist(), strict=False):
            if text is not None:
                found[text] += rows
        return found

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
    initials, errors = _initials(texts), None
    if ord("'") in initials:
        texts = pc.replace_substring_regex(texts, GUARDED, r"\1")
    if ord("#") in initials or ord("E") in initials:
        is_error = pc.match_substring_regex(texts, _ERROR)
        texts, errors = pc.if_else(is_error, None, texts), pc.if_else(is_error, texts, None)
    marks = [*GAP_MARKS, *gap_codes]
    if (pc.min(pc.binary_length(texts)).as_py() or 0) <= max(len(mark.encode()) for mark in marks):
        gaps = pc.is_in(texts, pa.array(marks))
        texts = pc.if_else(gaps, None, texts) if gaps.true_count else texts
    return DistinctCells(name, texts, codes, errors)


def _initials(texts: pa.Array) -> bytes:
    """The first byte of each text, which is far quicker to search than the texts."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts), 4 * texts.offset)
    return np.frombuffer(data or b" ", np.uint8).take(starts, mode="clip").tobytes()
