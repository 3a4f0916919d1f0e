"""All the cells of a text file or a sheet, before the table is found among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.data.reading.raw import Numbering, Rows, Texts, columns_of, mask, stacked


@dataclass(frozen=True)
class Grid:
    columns: list[Texts]
    ragged: dict[int, int]  # row -> its number of cells, where that is not the grid's width
    numbering: Numbering

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def cells(self, rows: Rows) -> list[list[str]]:
        """A few rows that lie close together, trimmed."""
        if not len(rows):
            return []
        start, stop = int(rows[0]), int(rows[-1]) + 1
        cells = pc.utf8_trim_whitespace(
            stacked([column.slice(start, stop - start) for column in self.columns])
        )
        return np.asarray(cells).reshape(len(self.columns), -1).T[rows - start].tolist()

    @cached_property
    def _first_column(self) -> Texts:
        return pc.utf8_trim_whitespace(self.columns[0])

    def rows_equal_to(self, cells: Sequence[str], start: int = 0) -> Rows:
        """The rows from `start` that hold just these cells. Each column narrows the search for the next."""
        rows = np.flatnonzero(mask(pc.equal(self._first_column, cells[0])))
        rows = rows[rows >= start]
        for column, cell in zip(self.columns[1:], cells[1:], strict=True):
            if not len(rows):
                break
            # Arrow joins all of a column's chunks to take rows, so cut it down first.
            span = column[rows[0] : rows[-1] + 1]
            texts = span if len(rows) == len(span) else span.take(rows - rows[0])
            rows = rows[mask(pc.equal(pc.utf8_trim_whitespace(texts), cell))]
        return rows

    def select(self, rows: Rows) -> list[Texts]:
        """These rows of each column, without a copy where they lie in a few runs."""
        ends = np.flatnonzero(np.diff(rows) > 1)
        table = pa.table(self.columns, names=[""] * len(self.columns))
        if len(ends) > 200:
            return columns_of(table.take(rows))
        runs = zip(rows[[0, *ends + 1]].tolist(), rows[[*ends, -1]].tolist(), strict=True)
        return columns_of(pa.concat_tables(table[first : last + 1] for first, last in runs))
