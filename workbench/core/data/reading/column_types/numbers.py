"""Numbers as people write them: 1,234.5 and 1.234,5 and 1 234, and the 1,234 that may be either."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.arrays import Mask
from workbench.core.data.notice import Remedy
from workbench.core.data.reading.raw import Texts, mask
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import quoted

_SPACES = " '’\u00a0\u202f\u2009"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = (
        rf"[1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    )
    return rf"^[+-]?(({grouped})([{decimal}]\d*)?|(\d+[{decimal}]?\d*|[{decimal}]\d+)([eE][+-]?\d+)?)$"


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
_NEGATED = r"^\((\d[\d.,]*)\)$|^(\d[\d.,]*)-$"
AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


@dataclass(frozen=True)
class NumberStyle:
    """What a file shows of its decimal mark, which decides how 1,234 is read."""

    decimal: str | None = None  # as the file's other numbers show it
    forced: bool = False  # the user named it, so a column's own cells do not overrule it
    separator: str | None = None
    stored: bool = False  # see RawTable.stored_numbers


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]  # NaN where the text is no number
    texts: pa.Array  # with each number rewritten plainly, with a decimal point
    unclear: int | None = None  # a cell such as 1,234 that nothing settles, so `values` must not be used
    odd_comma: int | None = None  # a decimal comma in a file of decimal points
    negated: int | None = None  # a cell written as accountants write a negative


def shown_decimal(texts: Texts) -> str | None:
    """The decimal mark that most cells prove, if any does."""
    point, comma = (mask(pc.match_substring_regex(texts, form)) for form in (_WITH_POINT, _WITH_COMMA))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return "," if commas > points else "." if points else None


def read_numbers(texts: pa.Array, style: NumberStyle) -> Numbers:
    """The texts as numbers. They are trimmed, with null for a gap."""
    if style.stored or style.decimal or style.separator == ",":
        # Where the decimal mark is known and is the only mark, there is nothing to weigh.
        pointed = _with_points(texts) if style.decimal == "," else None
        if style.stored or style.decimal != "," or pointed is not None:
            plain = texts if pointed is None else pointed
            with suppress(pa.ArrowInvalid):  # raised if some cell needs a closer look
                _floats(plain[:100])  # failing is slow, so fail early
                return Numbers(_floats(plain), plain)
    signed, negated = _plain_signs(texts)
    point, comma = (mask(pc.match_substring_regex(signed, form)) for form in (_WITH_POINT, _WITH_COMMA))
    if not (point.any() or comma.any()):
        return Numbers(np.full(len(texts), np.nan), texts)
    either = mask(pc.match_substring_regex(signed, AMBIGUOUS))
    if style.stored:
        stored = either & mask(pc.match_substring(signed, "."))
        either, comma = either & ~stored, comma & ~stored
    points, commas = point & ~comma, comma & ~point
    decimal, unclear, odd_comma = style.decimal, None, None
    if not style.forced:
        if commas.any() and (points.any() or style.decimal == "."):
            odd_comma = int(commas.argmax())
        if style.stored:  # a stored fraction says nothing of how the text beside it was typed
            points = points & mask(pc.match_substring(signed, ","))
        fewer, more = sorted([points.sum(), commas.sum()])
        if more > 2 * fewer:
            decimal = "." if points.sum() == more else ","
        elif either.any():
            decimal = None if points.any() else _infer_decimal(signed, either, point & comma & ~either, style)
            unclear = int(either.argmax()) if decimal is None else None
    by_comma = commas | (either & (decimal == ","))
    plain = _without(signed, "," + _SPACES)
    if by_comma.any():
        plain = pc.if_else(by_comma, pc.replace_substring(_without(signed, "." + _SPACES), ",", "."), plain)
    is_number = pa.array(point | comma)
    values = _floats(pc.if_else(is_number, plain, None))
    return Numbers(values, pc.if_else(is_number, plain, texts), unclear, odd_comma, negated)


def _with_points(texts: pa.Array) -> pa.Array | None:
    """The texts with a point for each comma, unless some have a point. All the bytes are swapped at once."""
    validity, offsets, data = texts.buffers()
    characters = np.frombuffer(data or b"", np.uint8)
    if (characters == ord(".")).any():
        return None
    swapped = characters + (characters == ord(",")) * np.uint8(ord(".") - ord(","))
    buffers = [validity, offsets, pa.py_buffer(swapped)]
    return pa.Array.from_buffers(texts.type, len(texts), buffers, offset=texts.offset)


def _plain_signs(texts: pa.Array) -> tuple[pa.Array, int | None]:
    """The texts with ASCII digits and a leading minus, and a cell that was written (1.5) or 1.5-."""
    if pc.string_is_ascii(texts).false_count:
        for typed, plain in zip("−–－．０１２３４５６７８９", "---.0123456789", strict=True):
            texts = pc.replace_substring(texts, typed, plain)
    negated = mask(pc.match_substring_regex(texts, _NEGATED))
    if not negated.any():
        return texts, None
    return pc.replace_substring_regex(texts, _NEGATED, r"-\1\2"), int(negated.argmax())


def _infer_decimal(texts: pa.Array, either: Mask, whole: Mask, style: NumberStyle) -> str | None:
    """The decimal mark for a column of cells like 1,234, or None if the file leaves it open."""
    marks = {text[-4] for text in pc.unique(texts.filter(either))[:1000].to_pylist()}
    if len(marks) > 1:
        return style.decimal
    mark = marks.pop()
    other = "." if mark == "," else ","
    # Beside 987 the cell looks like a thousand, and beside 2 like a fraction.
    longest = pc.max(pc.utf8_length(pc.utf8_ltrim(texts.filter(whole), "+-0"))).as_py()
    if style.decimal:
        return None if style.decimal == other and longest == 1 else style.decimal
    # Commas part cells where the point is the decimal mark, and semicolons where the comma is.
    usual = {",": ".", ";": ","}.get(style.separator or "", "." if mark == "." else None)
    if longest == 3:
        return other if usual != mark else None
    if usual == other and (longest == 1 or mark == "."):  # many semicolon files have decimal points
        return None
    return usual


def ambiguous_number(lead: str, text: str, place: str) -> WorkbenchError:
    """The error for a number such as 1,234 that the file leaves ambiguous."""
    number = _plain_signs(pa.array([text.strip()]))[0][0].as_py()
    whole, fraction = number[:-4], number[-3:]
    return WorkbenchError(
        f"{lead} {quoted(text)} on {place} may be {whole}{fraction} or the fraction {whole}.{fraction}, "
        "and the rest of the file does not show which.",
        Remedy("Name the decimal mark", ask="decimal"),
    )


def _without(texts: pa.Array, characters: str) -> pa.Array:
    return pc.replace_substring_regex(texts, f"[{characters}]", "")


def _floats(texts: pa.Array) -> NDArray[np.float64]:
    values = pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    values[np.isinf(values)] = np.nan
    return values
