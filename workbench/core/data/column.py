"""One column, cleaned: its distinct values, and which of them each row holds."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.data.cells import (
    GAP_MARKS,
    GAP_WORDS,
    cell_text,
    parse_number,
    respellings,
    spelling_key,
)
from workbench.core.data.codes import MOST_CODES, why_distinct
from workbench.core.data.order import natural_order
from workbench.core.data.schema import ColumnSettings
from workbench.core.data.units import Measure
from workbench.core.data.values import FEWEST_BESIDE_BOUNDS, cell_number, parse_value, words_are_gaps
from workbench.core.data.variable import NOT_RECORDED
from workbench.core.data.weights import Weights
from workbench.core.kernels import kernel

Codes = NDArray[np.signedinteger[Any]]
GAP = -1

_FEW_CODES = 12  # text that is all numbers, with no more values than this, was made text on purpose
_STRAY_SHARE = 0.05  # text among numbers beyond this share makes the column one of labels
_LONG = 5000  # rows; over fewer, looking for a short cut takes longer than the work
_CODE = re.compile(r"[A-Za-z]\d[\d.]+")


@dataclass(frozen=True, eq=False, slots=True)  # a wide table's folds hold 200,000
class Column:
    """A cleaned column: its distinct numbers or labels, and each row's position among them."""

    name: str
    settings: ColumnSettings
    codes: Codes  # positions in `levels` or `labels`, or GAP
    levels: NDArray[np.float64] | None = None  # a number's distinct values, ascending
    labels: tuple[str, ...] = ()
    stray: tuple[str, ...] = ()  # texts among numbers, which count as gaps
    numbered: bool = False  # the labels were numbers, and are in numeric order
    weights: Weights | None = None  # None where each row is one patient, and all weigh the same
    private: frozenset[str] = frozenset()  # labels and merged spellings that too few patients have to store
    memo: dict[str, Any] = field(default_factory=dict, init=False, repr=False)  # a changed copy starts afresh

    @property
    def is_number(self) -> bool:
        return self.levels is not None

    @property
    def distinct(self) -> int:
        return len(self.labels if self.levels is None else self.levels)

    @property
    def numbers(self) -> NDArray[np.float64]:
        assert self.levels is not None
        return np.append(self.levels, np.nan)[self.codes]

    @property
    def gaps(self) -> NDArray[np.bool_]:
        return self.codes == GAP

    def counts(self) -> NDArray[np.int64]:
        """Patients for each value, and last the gaps. The array is shared, so do not write to it."""
        if (counts := self.memo.get("counts")) is None:
            if self.weights is None:
                counts = tally(self.codes, self.distinct + 1).copy()  # a view would hold all four tallies
            else:
                counts = self.sums(self.weights.counts).astype(np.int64)
            # Those of long, unrounded measurements would double a table's memory.
            if len(counts) <= max(256, len(self.codes) // 8):
                self.memo["counts"] = counts
        return counts

    def mass(self) -> NDArray[Any]:
        """`counts` under the sampling weights, if there are any."""
        return self.counts() if self.weights is None else self.sums(self.weights.mass)

    def take(self, rows: NDArray[np.intp]) -> "Column":
        return self.weighed(rows, self.weights and self.weights.take(rows))

    def weighed(self, rows: NDArray[np.intp], weights: Weights | None) -> "Column":
        """These rows, with these weights in place of their own."""
        # `replace` is slow enough to tell in a wide table's folds.
        values = self.levels, self.labels, self.stray, self.numbered
        return Column(self.name, self.settings, self.codes[rows], *values, weights, self.private)

    def without(self, places: NDArray[np.intp]) -> "Column":
        """The number with the values at these places as gaps."""
        assert self.levels is not None
        numbers = self.levels.copy()
        numbers[places] = np.nan
        levels, places = _ranked(numbers)
        return replace(self, codes=_renumber(self.codes, places, len(levels)), levels=levels)

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """The sum of the rows' `values` for each of the column's own, and last for the gaps."""
        return np.roll(np.bincount(self.codes.astype(np.intp) - GAP, values, self.distinct + 1), -1)


@kernel
def tally(codes: Codes, size: int) -> NDArray[np.int64]:
    """The rows with each code, GAP last. Unlike `bincount`, it does not widen the codes."""
    # Four tallies, since a run of one value would make each increment wait for the last.
    counts = np.zeros((4, size), np.int64)
    for row in range(len(codes)):
        counts[row & 3, codes[row]] += 1
    for value in range(size):
        counts[0, value] += counts[1, value] + counts[2, value] + counts[3, value]
    return counts[0]


@kernel
def recode(codes: Codes, table: NDArray[Any], out: NDArray[Any]) -> None:
    """Set `out[:] = table[codes]`, so that GAP reads the table's last entry."""
    for row in range(len(codes)):
        out[row] = table[codes[row]]


def is_date(series: pd.Series) -> bool:
    return series.dtype.kind in "mM"


def distinct_cells(series: pd.Series) -> tuple[Codes, NDArray[Any]]:
    """Each row's position among the distinct cells, GAP where it is NA; and those cells."""
    dtype = series.dtype
    values = series.infer_objects().array if dtype == np.object_ else series.array
    if isinstance(dtype, pd.CategoricalDtype):
        return values.codes.copy(), dtype.categories.to_numpy()
    try:
        codes, cells = values.factorize()
    except TypeError:  # lists and the like
        codes, cells = values.astype("str").factorize()
    return codes, np.asarray(cells)


def read_column(series: pd.Series, settings: ColumnSettings) -> Column:
    """The column with its type, gap codes and merges applied. The outcome plays no part."""
    name, dtype = str(series.name), series.dtype
    if dtype == np.float64 and settings.kind != "label" and len(cells := series.to_numpy()) <= _LONG:
        codes = np.arange(len(cells))  # ranking finds the repeats too
    else:
        codes, cells = distinct_cells(series)
    declared = isinstance(dtype, pd.CategoricalDtype)
    measure = Measure(name, settings.title, settings.unit)
    if settings.kind == "number" or (
        settings.kind == "auto" and not declared and _numeric(codes, cells, measure)
    ):
        numbers, stray = read_numbers(cells, settings.gap_codes, measure)
        levels, places = _ranked(numbers)
        codes = _renumber(codes, places, len(levels))
        if settings.kind == "auto" and settings.cut_method == "mdl" and levels[:3].tolist() == [0, 1]:
            return Column(name, settings, codes, labels=("0", "1"))  # a yes-or-no flag
        return Column(name, settings, codes, levels, stray=tuple(dict.fromkeys(map(cell_text, cells[stray]))))

    texts = read_labels(cells, settings.gap_codes)
    if not declared:
        usual = respellings(texts, tally(codes, len(cells) + 1).tolist())
        texts = [usual.get(text, text) for text in texts]
    texts = [text and settings.merges.get(text, text) for text in texts]
    numbered = cells.dtype.kind in "iuf"
    found = texts if declared else sorted(texts)
    if numbered:
        found = [texts[cell] for cell in np.argsort(cells)]
    present = dict.fromkeys(filter(None, found))
    if not numbered and found == sorted(found) and not getattr(dtype, "ordered", False):
        present = dict.fromkeys(natural_order(tuple(present)) or present)
    labels = tuple(dict.fromkeys([*(label for label in settings.order if label in present), *present]))
    place = {label: position for position, label in enumerate(labels)}
    places = np.array([*(place.get(text, GAP) for text in texts), GAP], np.int64)
    return Column(name, settings, _renumber(codes, places, len(labels)), labels=labels, numbered=numbered)


def read_numbers(
    cells: NDArray[Any], gap_codes: tuple[str, ...], measure: Measure
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Cells as numbers, NaN for a gap; and which cells are neither a number nor a way to write a gap."""
    if cells.dtype.kind in "iufb":
        numbers = cells.astype(np.float64)
        stray = np.isinf(numbers)
    else:
        texts = read_labels(cells, gap_codes)
        numbers = np.array([cell_number(text, measure) for text in texts], np.float64)
        commas = {
            cell: value for cell, text in enumerate(texts) if "," in text and (value := parse_value(text))
        }
        if all(value.unclear for value in commas.values()):  # no other cell shows the comma to be decimal
            numbers[list(commas)] = np.nan
        stray = np.isnan(numbers) & np.array([bool(t) and t.lower() not in GAP_WORDS for t in texts], bool)
    numbers[stray] = np.nan
    for code in gap_codes:
        numbers[numbers == parse_number(code)] = np.nan
    return numbers, stray


def read_labels(cells: NDArray[Any], gap_codes: tuple[str, ...]) -> list[str]:
    """Cells as text, empty for a gap."""
    gaps = {*GAP_MARKS, NOT_RECORDED, *map(spelling_key, gap_codes)}
    return ["" if spelling_key(text) in gaps else text for text in map(cell_text, cells.tolist())]


def _numeric(codes: Codes, cells: NDArray[Any], measure: Measure) -> bool:
    """Whether a column holds numbers, perhaps as text because of a few cells such as `?` or `<5`."""
    if cells.dtype.kind != "O":
        return cells.dtype.kind in "iuf"
    sample = cells[:: len(cells) // 200 + 1]
    if all(parse_number(cell_text(cell)) is None for cell in sample):
        return False
    numbers, stray = read_numbers(cells, (), measure)
    texts, counts = list(map(cell_text, cells)), tally(codes, len(cells) + 1)[:-1]
    plain = ~np.isnan(numbers) & np.array([parse_number(text) is not None for text in texts])
    if len(cells) <= MOST_CODES and why_distinct(
        measure.name, dict(zip(texts, counts.tolist(), strict=True))
    ):
        return False
    if plain.all():
        return len(cells) > _FEW_CODES
    if sum(bool(_CODE.fullmatch(texts[cell])) for cell in np.flatnonzero(stray)) > 3:
        return False  # diagnosis codes, such as 250.1 beside V57
    if words_are_gaps(int(plain.sum()), int(stray.sum())):
        return True
    # Among a few values, "3+" or "none" is one more label. Among many, it is a bound or a slip.
    measured = plain.sum() > _FEW_CODES or plain.sum() > 0.5 * counts.sum()
    if not measured and plain.sum() < FEWEST_BESIDE_BOUNDS:
        stray |= ~np.isnan(numbers) & ~plain
    words, rows = counts[stray].sum(), counts[~np.isnan(numbers) & ~stray].sum()
    return bool(words <= max(2 * measured, _STRAY_SHARE * rows) and words < rows)


def _ranked(numbers: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The distinct numbers, ascending; and each number's place among them, with GAP for NaN and at the end.

    `np.unique` takes three times as long over a short column.
    """
    order = numbers.argsort()[: len(numbers) - np.count_nonzero(np.isnan(numbers))]
    ascending, is_new = numbers[order], np.empty(len(order), bool)
    is_new[:1], is_new[1:] = True, ascending[1:] != ascending[:-1]
    places = np.zeros(len(numbers) + 1, np.int64)
    places[order] = is_new.cumsum()
    return ascending[is_new], places + GAP


def _renumber(codes: Codes, places: NDArray[np.int64], size: int) -> Codes:
    """Codes in new places, a byte each where they fit. The last place is that of the gaps."""
    narrow: type[np.signedinteger[Any]] = np.int8 if size < 128 else np.int32
    if len(codes) > _LONG and np.array_equal(places[:-1], np.arange(len(places) - 1)):
        return codes.astype(narrow, copy=False)
    return places.astype(narrow).take(codes)
