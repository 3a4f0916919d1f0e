"""What each format's module hands over: cells as text, and what the file says of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.core.arrays import Mask
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading.options import ReadOptions
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import listed

Texts: TypeAlias = pa.Array | pa.ChunkedArray  # of strings
Rows = NDArray[np.intp]

NAME_ENCODING = Remedy("Name its encoding", ask="encoding")
SKIP_RAGGED = Remedy("Leave such rows out", options={"skip_ragged": True})


@dataclass(frozen=True)
class Declared:
    """What a file states about one column."""

    kind: Literal["number", "label", "date"] | None = None  # None leaves it to the cells
    labels: dict[str, str] = field(default_factory=dict)  # code -> label, in the file's order
    title: str = ""
    gap_codes: tuple[str, ...] = ()
    excluded: bool = False  # an identifier, or anything else that is no finding
    group: bool = False
    unit: str = ""
    choices: tuple[str, ...] = ()  # the codes that it may hold, whether or not their labels are shown
    nominal: bool = False  # its numbers are said to be codes, which SPSS also says by default


@dataclass(frozen=True)
class Numbering:
    """How the user's editor numbers the rows of a grid."""

    unit: str = "row"  # or "line"
    breaks: Rows = field(default_factory=lambda: np.empty(0, np.intp))  # a row for each line break in a cell

    def place(self, rows: Sequence[int]) -> str:
        """The rows' numbers in words, as in "lines 4 and 9"."""
        numbers = np.array(rows) + 1 + np.searchsorted(self.breaks, rows)
        return f"{self.unit}{'s' * (len(rows) > 1)} {listed(numbers.tolist())}"


@dataclass
class RawTable:
    """A table of text cells, before the columns have types."""

    names: list[str]
    columns: list[Texts]  # with "" for an empty cell
    options: ReadOptions  # as understood so far
    declared: dict[int, Declared] = field(default_factory=dict)  # by position
    notices: list[Notice] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    stored_numbers: bool = False  # the file stores numbers as such, so 1.234 is never a thousand
    typed_decimal: str | None = None  # in such a file, the decimal mark of numbers that were typed as text
    problem: WorkbenchError | None = None  # raised should this sheet be the one that is chosen
    numbering: Numbering = field(default_factory=Numbering)
    rows: Rows | None = None  # where each row was in the grid, if there was one
    positions: list[int] = field(default_factory=list)  # and each column

    def declare(self, position: int, **changes: Any) -> None:
        self.declared[position] = replace(self.declared.get(position, Declared()), **changes)

    def take(self, rows: Rows) -> None:
        """Keep only these rows."""
        self.columns = [column.take(rows) for column in self.columns]
        self.rows = None if self.rows is None else self.rows[rows]

    def place(self, row: int) -> str:
        return self.numbering.place([row if self.rows is None else int(self.rows[row])])


def stacked(columns: Sequence[Texts]) -> pa.Array:
    """The columns end to end, so that one call of Arrow can do for all of them."""
    return pa.concat_arrays([chunk for column in columns for chunk in getattr(column, "chunks", [column])])


def columns_of(table: pa.Table) -> list[Texts]:
    """The table's columns, as plain arrays if each is in one piece: those are twice as quick to handle."""
    batches = table.to_batches()
    return list((batches[0] if len(batches) == 1 else table).columns)


def mask(flags: Texts) -> Mask:
    """Arrow's booleans as numpy's, with null as false."""
    return np.asarray(flags.fill_null(False) if flags.null_count else flags)
