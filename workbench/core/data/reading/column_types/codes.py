"""Cells that look like numbers and are not: 007, a long record number, or the ticked boxes 1,3."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import Mask
from workbench.core.data.codes import MOST_CODES, differ_as_codes, named_as_codes, twins, why_distinct
from workbench.core.data.parts import find_choices
from workbench.core.data.reading.column_types.distinct import SAMPLE_TEXTS, DistinctCells
from workbench.core.data.reading.column_types.numbers import Numbers
from workbench.core.data.reading.raw import mask
from workbench.core.phrases import quoted


def why_codes(cells: DistinctCells, numbers: Numbers, is_number: Mask) -> str:
    """Why cells that look like numbers would lose something as numbers."""
    texts = numbers.texts
    head = numbers.values[:30_000]
    if len(head) > 20_000 and len(np.unique(head - np.floor(head))) > 20_000:
        return ""  # no list of codes has so many different fractions
    large = np.abs(numbers.values) >= 2**53
    if large.any() and (long := large & mask(pc.ascii_is_decimal(texts))).any():
        return f"{quoted(cells.examples(long)[0])} has too many digits for a number"
    maybe = np.flatnonzero(mask(pc.starts_with(texts, "0")) & (numbers.values >= 1))
    padded = np.zeros(len(texts), bool)
    padded[maybe] = mask(pc.match_substring_regex(texts.take(maybe), r"^0\d"))
    # One 07 among 7 and 12 is a slip of the hand. Codes are padded throughout.
    if padded.any() and not _has_fixed_decimals(texts.filter(is_number)):
        digits = pc.utf8_length(pc.replace_substring_regex(texts, r"\D.*", "")).fill_null(0).to_numpy()
        shorter = is_number & (digits < digits[padded].min())
        if cells.rows(shorter) < cells.rows(padded):
            return f"codes such as {quoted(cells.examples(padded)[0])} begin with a zero"
    is_suspect = may_be_codes(cells, numbers) or (len(texts) <= MOST_CODES and named_as_codes(cells.name))
    return (is_suspect and why_distinct(cells.name, cells.counts())) or _why_lists(cells, numbers)


def may_be_codes(cells: DistinctCells, numbers: Numbers) -> bool:
    """Whether texts such as 345.1 and 345.10, or 8 and 008, would be one number."""
    values = numbers.values[~np.isnan(numbers.values)] if len(numbers.values) <= MOST_CODES else np.empty(0)
    if len(np.unique(values.view(np.int64))) == len(values):  # by their bits, so that -0.0 is no twin of 0.0
        return False
    rows = cells.counts()
    recur = (texts for texts in twins(rows) if rows[texts[1]] > 1)  # unlike a slip of the hand
    return any(map(differ_as_codes, recur)) and not np.isin(values, (0, 1)).all()


def _has_fixed_decimals(texts: pa.Array) -> bool:
    """Whether all have as many decimals, as 07.2 and 10.0 do. Codes such as 038.9 and 008.45 vary."""
    decimals = pc.unique(pc.utf8_length(pc.replace_substring_regex(texts, r"^[^.]*", ""))).to_pylist()
    return len(decimals) == 1 and decimals[0] > 1


def _why_lists(cells: DistinctCells, numbers: Numbers) -> str:
    """Why the cells are lists of ticked boxes: 1,3 and 1,2,4 always ascend, and fractions do not."""
    if len(cells.texts) > SAMPLE_TEXTS:
        return ""
    texts = cells.texts.drop_null().to_pylist()
    lists = [text for text in texts if "," in text or "." in text]
    if not all(re.fullmatch(r"[1-9]\d?(,[1-9]\d?)+", text) for text in lists):
        return ""
    boxes = [[int(box) for box in text.split(",")] for text in lists]
    telling = numbers.odd_comma is not None or any(len(ticked) > 2 for ticked in boxes)
    if boxes and (
        find_choices(cells.counts()) or (telling and all(each == sorted(set(each)) for each in boxes))
    ):
        return f"cells such as {quoted(lists[0])} look like lists"
    return ""
