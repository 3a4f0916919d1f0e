"""Decide what one column of text holds: numbers, dates or labels."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import Mask
from workbench.core.data.cells import GAP_WORDS
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading.column_types.codes import may_be_codes, why_codes
from workbench.core.data.reading.column_types.dates import is_date, read_dates
from workbench.core.data.reading.column_types.distinct import SAMPLE_TEXTS, DistinctCells, distinct_texts
from workbench.core.data.reading.column_types.labels import (
    declared_labels,
    nominal_codes,
    plain_labels,
    scale_ends,
)
from workbench.core.data.reading.column_types.numbers import Numbers, NumberStyle, read_numbers
from workbench.core.data.reading.column_types.numeric_dates import compact_dates, day_counts
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import Declared, Texts, mask
from workbench.core.data.values import BOUND, FEW_DOSES, FEWEST_BESIDE_BOUNDS, words_are_gaps
from workbench.core.phrases import counted, named, quoted

_GAP_WORDS = pa.array(sorted(GAP_WORDS))
PLAIN_GAPS = {"NA", "NaN", "nan", "NULL", "#NULL!", "\\N"}  # as programs write gaps: not worth a notice
_SIGN = re.compile(r"[-+]?([$€£]) ?[-+]?[\d.,]+|[-+]?[\d.,]+\s?([%$€£])")
_MEASURED = re.compile(r"[-+]?\d[\d.,]*(?:\s|(?=\D\D))([°µμ]?[^\W\d_]{1,6}(?:/[^\W_]{1,4})?)")
_BOUNDED = rf"(?is)^(?P<bound>{BOUND}|)\s*(?P<limit>.*)$"
_MOST_LABELS = 100_000  # more are identifiers or prose, and pandas stalls other threads to index them


@dataclass
class TypedColumn:
    values: Any  # floats, dates, a Categorical, or text where numbers and words are mixed
    notices: list[Notice] = field(default_factory=list)
    unit: str = ""
    gap_words: tuple[str, ...] = ()  # those met among numbers
    day_first: bool | None = None  # the order that its dates were read in, where their form leaves it open
    order_guessed: bool = False
    unclear: tuple[int, str] | None = None  # the row and text of a number that can be read two ways
    kind: Literal["auto", "number", "label"] = "auto"  # of values that are left as text


def type_column(
    name: str, column: Texts, declared: Declared, style: NumberStyle, options: ReadOptions
) -> TypedColumn:
    cells = distinct_texts(name, column, declared.gap_codes)
    typed = _type_cells(cells, declared, style, options)
    is_error = mask(cells.errors.is_valid()) if cells.errors else np.zeros(1, bool)
    if is_error.any() and not PLAIN_GAPS.issuperset(
        errors := pc.unique(cells.errors).drop_null().to_pylist()
    ):
        count = counted(cells.rows(is_error), "cell")
        message = f"'{name}' has a formula's error in {count}, read as gaps: {named(errors)}."
        typed.notices.append(Notice("error_cells", message, name))
    return typed


def _type_cells(
    cells: DistinctCells, declared: Declared, style: NumberStyle, options: ReadOptions
) -> TypedColumn:
    name = cells.name
    labels = {code: label for code, label in declared.labels.items() if code not in declared.gap_codes}
    ends = scale_ends(cells.texts, labels) if labels and declared.kind != "label" else ()
    if declared.nominal and not ends and (codes := nominal_codes(cells.texts, len(cells.codes))):
        labels = {code: labels.get(code, code) for code in sorted({*codes, *labels}, key=float)}
    if labels and not ends and (declared.kind == "label" or _mostly_labelled(cells, labels)):
        values, unknown = declared_labels(cells.texts, cells.codes, labels)
        message = f"'{name}' holds values that the file does not declare: {named(unknown)}. They were kept."
        return TypedColumn(values, [Notice("undeclared", message, name)] if unknown else [])
    if declared.kind == "label":
        return _labels(cells, options)
    typed = _dates(cells, options) or _numbers(cells, declared, style, options) or _labels(cells, options)
    if labels and isinstance(typed.values, np.ndarray):
        _note_labelled_numbers(typed, cells, {code: labels[code] for code in labels if code not in ends})
    return typed


def _mostly_labelled(cells: DistinctCells, labels: dict[str, str]) -> bool:
    """Whether most values have a label, unlike a measurement with one on 999."""
    values = pc.unique(cells.texts).drop_null()
    labelled = pc.is_in(values, pa.array(list(labels))).true_count
    return 2 * labelled >= len(values) and (labelled > 1 or labelled == len(values) or len(labels) > 1)


def _note_labelled_numbers(typed: TypedColumn, cells: DistinctCells, labels: dict[str, str]) -> None:
    used = cells.examples(mask(pc.is_in(cells.texts, pa.array(list(labels), pa.string()))))
    if used:
        meanings = ", ".join(f"{code} means {quoted(labels[code])}" for code in used[:5])
        message = f"'{cells.name}' was read as numbers, in which {meanings}."
        remedy = Remedy("Treat those as gaps", {cells.name: {"gap_codes": tuple(used)}})
        typed.notices.append(Notice("labelled_numbers", message, cells.name, remedy))


def _labels(cells: DistinctCells, options: ReadOptions) -> TypedColumn:
    if len(cells.texts) > _MOST_LABELS:
        return TypedColumn(pd.array(cells.expand(cells.texts), dtype="str"), kind="label")
    values, respelled = plain_labels(cells.texts, cells.codes, options.keep_case)
    typed = TypedColumn(values)
    if respelled:
        pairs = ", ".join(f"{quoted(rare)} as {quoted(usual)}" for rare, usual in respelled[:3])
        message = f"'{cells.name}' has labels spelled in several ways. Read {pairs}."
        typed.notices.append(Notice("spelling", message, cells.name))
    return typed


def _is_gap_word(texts: pa.Array) -> Mask:
    return mask(pc.is_in(pc.ascii_lower(texts), _GAP_WORDS))


def _first_texts(cells: DistinctCells, most: int) -> list[str]:
    texts = cells.texts[:SAMPLE_TEXTS].drop_null()[: most + len(GAP_WORDS)].to_pylist()
    return [text for text in texts if text.lower() not in GAP_WORDS][:most]


def _dates(cells: DistinctCells, options: ReadOptions) -> TypedColumn | None:
    if not any(len(text) > 5 and is_date(text) for text in _first_texts(cells, 5)):
        return None
    dates = read_dates(cells.texts, options.day_first)
    is_read = ~np.isnat(dates.values)
    other = ~is_read & mask(cells.texts.is_valid()) & ~_is_gap_word(cells.texts)
    if cells.rows(other) > cells.rows(is_read):
        return None
    name = cells.name
    typed = TypedColumn(cells.expand(dates.values), day_first=dates.day_first, order_guessed=dates.doubt)
    if other.any():
        message = f"'{name}' holds dates, so {named(cells.examples(other))} were read as gaps."
        typed.notices.append(Notice("stray_dates", message, name))
    if dates.doubt:
        example = quoted(cells.examples(is_read)[0])
        message = f"Dates in '{name}', such as {example}, were read day first."
        remedy = Remedy("Read them month first", options={"day_first": False})
        typed.notices.append(Notice("date_order", message, name, remedy))
    return typed


def _numbers(
    cells: DistinctCells, declared: Declared, style: NumberStyle, options: ReadOptions
) -> TypedColumn | None:
    name, texts = cells.name, cells.texts
    unit = _shared_unit(_first_texts(cells, FEW_DOSES + 1))
    if unit:
        pattern = f"[{unit}] ?" if len(unit) == 1 and not unit.isalpha() else f"{unit}$"
        texts = pc.replace_substring_regex(texts, r"[\s\x{a0}]?" + pattern, "")
    if len(texts) > SAMPLE_TEXTS and np.isnan(read_numbers(_sample(texts), style).values).all():
        return None
    numbers = read_numbers(texts, style)
    numbers, has_bounds = _with_bounds(texts, numbers, style)
    is_number = ~np.isnan(numbers.values)
    other = ~is_number & mask(texts.is_valid())
    if other.any() and not is_number.any():
        return None
    is_word = other & _is_gap_word(texts) if other.any() else other
    stray = other & ~is_word
    mostly_words = stray.any() and cells.rows(stray) > cells.rows(is_number)
    if mostly_words and not words_are_gaps(int(is_number.sum()), int(stray.sum())):
        return None
    if not (stray.any() or unit or has_bounds) and (typed := _numeric_dates(cells, numbers.values)):
        return typed
    if declared.kind != "number" and (why := why_codes(cells, numbers, is_number)):
        typed = _labels(cells, options)
        remedy = Remedy("Read as numbers", {name: {"kind": "number"}})
        typed.notices.append(Notice("codes", f"'{name}' was read as labels, since {why}.", name, remedy))
        return typed
    if stray.any() or has_bounds:  # the column's settings decide, so nothing is dropped here
        typed = TypedColumn(pd.array(cells.expand(numbers.texts), dtype="str"), unit=unit)
    elif may_be_codes(cells, numbers):
        typed = TypedColumn(pd.array(cells.expand(numbers.texts), dtype="str"), unit=unit, kind="number")
    else:
        typed = TypedColumn(cells.expand(numbers.values), unit=unit)
    if is_word.any():
        typed.gap_words = tuple(cells.examples(is_word))
        # With many different words, the column will be one of labels.
        if len(cells.examples(stray)) <= 3 and not PLAIN_GAPS.issuperset(typed.gap_words):
            cell_count = counted(cells.rows(is_word), "cell")
            message = f"'{name}' holds numbers, so {named(typed.gap_words)} ({cell_count}) counts as a gap."
            typed.notices.append(Notice("gap_words", message, name))
    if numbers.negated is not None:
        example = quoted(texts[numbers.negated].as_py())
        message = f"In '{name}', cells such as {example} were read as negative numbers."
        typed.notices.append(Notice("negatives", message, name))
    if numbers.odd_comma is not None:
        message = (
            f"In '{name}', {quoted(texts[numbers.odd_comma].as_py())} was read as the number "
            f"{numbers.values[numbers.odd_comma]:.15g}, although the file has decimal points elsewhere."
        )
        typed.notices.append(Notice("decimal_mark", message, name, serious=True))
    if numbers.unclear is not None:
        typed.unclear = int(np.argmax(cells.codes == numbers.unclear)), texts[numbers.unclear].as_py()
    return typed


def _with_bounds(texts: pa.Array, numbers: Numbers, style: NumberStyle) -> tuple[Numbers, bool]:
    """The numbers with the limit of each bound, so that the 1,000 in >1,000 is read like any other cell."""
    is_number = ~np.isnan(numbers.values)
    if not FEWEST_BESIDE_BOUNDS <= is_number.sum() < len(texts) - texts.null_count:
        return numbers, False
    bounds, limits = pc.extract_regex(texts, _BOUNDED).flatten()
    if not (is_bound := mask(pc.not_equal(bounds, ""))).any():
        return numbers, False
    found = read_numbers(limits, style)
    written = pc.binary_join_element_wise(bounds, found.texts, "")
    is_read = ~np.isnan(found.values)
    return replace(found, texts=pc.if_else(is_read, written, texts)), bool((is_bound & is_read).any())


def _numeric_dates(cells: DistinctCells, values: np.ndarray) -> TypedColumn | None:
    name, remedy = cells.name, None
    if (dates := day_counts(name, values)) is not None:
        message = f"'{name}' was read as dates, which a spreadsheet has written as counts of days."
        remedy = Remedy("Read as numbers", {name: {"kind": "number"}})
    elif (dates := compact_dates(name, values)) is not None:
        message = f"'{name}' was read as dates, which are written without separators."
    else:
        return None
    return TypedColumn(cells.expand(dates), [Notice("serial_dates", message, name, remedy)])


def _sample(texts: pa.Array) -> pa.Array:
    """A sample from all over the column."""
    filled = np.flatnonzero(mask(texts.is_valid())) if texts.null_count else range(len(texts))
    return texts.take(np.array(filled[:: 1 + len(filled) // SAMPLE_TEXTS], np.intp))


def _shared_unit(texts: list[str]) -> str:
    """The per cent sign, currency sign or unit that the cells carry, if they all do."""
    units = {found[1] or found[2] if (found := _SIGN.fullmatch(text)) else "" for text in texts[:5]}
    if units == {""} and len(texts) > FEW_DOSES:
        units = {found[1] if (found := _MEASURED.fullmatch(text)) else "" for text in texts}
    return units.pop() if len(units) == 1 else ""
