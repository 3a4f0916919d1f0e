"""One sheet as a table: its cells as they are shown, with merged ranges filled and hidden rows counted."""

import datetime
import re
from collections import defaultdict
from functools import lru_cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from python_calamine import CalamineSheet, CellError

from workbench.core.arrays import Mask
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading.column_types.numbers import AMBIGUOUS, ambiguous_number, shown_decimal
from workbench.core.data.reading.formats.formatting import Formatting, Place
from workbench.core.data.reading.layout.cell_grid import Grid
from workbench.core.data.reading.layout.find_table import find_table
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import Numbering, RawTable, mask
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import counted, listed
from workbench.core.progress import Progress

Columns = dict[int, pa.Array]  # by their place in the sheet; those with no cell are left out

_BATCH_CELLS = 20_000
_TYPED_SAMPLE = 10_000
_TYPED_NUMBER = re.compile(r"\s*[+-]?\d+[.,][\d.,]+\s*")


def read_sheet(sheet: CalamineSheet, shown: Formatting, options: ReadOptions, progress: Progress) -> RawTable:
    columns, typed = _read_cells(sheet, shown, options.decimal, progress)
    decimal = options.decimal or shown_decimal(pa.array([cell.strip() for cell in typed], pa.string()))
    doubtful = next(filter(_may_be_thousands, typed), None)
    if doubtful and decimal == "," and not options.decimal:
        return read_sheet(sheet, shown, replace(options, decimal=decimal), progress.mute())
    if not columns:
        raise WorkbenchError("it is empty.")
    filled = {at: mask(pc.not_equal(cells, "")) for at, cells in columns.items()}
    # A title or a note merged across the columns must stay one cell until the table has been found.
    downward, whole = _fill_merged(columns, shown.merged, np.sum(list(filled.values()), axis=0))
    grid = Grid(list(downward.values()), {}, Numbering())
    table = find_table(grid, options)
    assert table.rows is not None
    for position, place in enumerate(np.array(list(columns))[table.positions].tolist()):
        if whole[place] is not downward[place]:
            table.columns[position] = whole[place].take(table.rows)
    table.typed_decimal = decimal
    if doubtful and not decimal:
        row = min(row for cells in columns.values() if (row := cells.index(doubtful).as_py()) >= 0)
        table.problem = ambiguous_number("the text", doubtful, grid.numbering.place([row]))
    _note_rows(table, np.isin(table.rows, list(shown.hidden)), _struck_rows(shown, filled)[table.rows])
    return table


def _read_cells(
    sheet: CalamineSheet, shown: Formatting, decimal: str | None, progress: Progress
) -> tuple[Columns, list[str]]:
    """The cells as text, and the numbers that were typed as text and so have the typist's marks."""
    assert sheet.start is not None and sheet.end is not None
    typed: list[str] = []

    @lru_cache(100_000, typed=True)
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e21 else repr(cell)
        if isinstance(cell, str):
            if _TYPED_NUMBER.fullmatch(cell) and (len(typed) < _TYPED_SAMPLE or _may_be_thousands(cell)):
                typed.append(cell)
            return cell.replace(".", "") if decimal == "," and _may_be_thousands(cell) else cell
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, int | datetime.date | datetime.time | datetime.timedelta):
            return str(cell)
        return str(getattr(cell, "value", cell))  # an error such as #DIV/0!

    chunks: dict[int, list[pa.Array]] = defaultdict(list)
    rows, done = sheet.iter_rows(preserve_errors=True), 0  # from the first row, and the first used column
    while batch := list(islice(rows, 1 + _BATCH_CELLS // sheet.width)):
        for column, cells in enumerate(zip(*batch, strict=True), sheet.start[1]):
            has_errors = CellError in set(map(type, cells))  # which cannot be cached
            texts = list(map(text.__wrapped__ if has_errors else text, cells))
            for row in shown.percents.get(column, set()).intersection(range(done, done + len(batch))):
                if type(cell := cells[row - done]) in (float, int):
                    texts[row - done] = f"{100 * cell:.15g}%"
            chunks[column].append(pa.array(texts, pa.string()))
        done += len(batch)
        progress(min(1.0, done / (sheet.end[0] + 1)))
    columns = {at: pa.concat_arrays(each) for at, each in chunks.items()}
    return {at: cells for at, cells in columns.items() if pc.max(pc.binary_length(cells)).as_py()}, typed


def _may_be_thousands(cell: str) -> bool:
    """Whether text is like 1.234. A stored 1.234 is never a thousand."""
    return "." in cell and re.match(AMBIGUOUS, cell.strip()) is not None


def _fill_merged(
    columns: Columns, merged: list[tuple[Place, Place]], counts: np.ndarray
) -> tuple[Columns, Columns]:
    """The columns with each merged range's value down its first column, and with it in all of its cells.

    A row with no other cell, by `counts`, is a heading or the lower half of a tall row, and is not filled.
    """
    for (top, _), (bottom, _) in merged:
        counts[top + 1 : bottom + 1] += counts[top + 1 : bottom + 1] > 0  # one more cell, from above
    edits: tuple[dict[int, dict[int, str]], ...] = defaultdict(dict), defaultdict(dict)
    for (top, left), (bottom, right) in merged:
        if left in columns and top < len(counts) and (value := columns[left][top].as_py()):
            rows = [row for row in range(top, min(bottom + 1, len(counts))) if counts[row] > (row == top)]
            for column in filter(columns.__contains__, range(left, right + 1)):
                edits[column > left][column].update(dict.fromkeys(rows, value))
    downward = columns | {at: _edited(columns[at], cells) for at, cells in edits[0].items()}
    return downward, downward | {at: _edited(downward[at], cells) for at, cells in edits[1].items()}


def _edited(column: pa.Array, cells: dict[int, str]) -> pa.Array:
    return pa.array([cells.get(row, cell) for row, cell in enumerate(column.to_pylist())], pa.string())


def _struck_rows(shown: Formatting, filled: dict[int, Mask]) -> Mask:
    """Whether each row has its first cell, or most of its cells, struck through."""
    used = np.array(list(filled.values()))
    struck = np.zeros_like(used)
    for at, column in enumerate(filled):
        struck[at, [row for row in shown.struck.get(column, ()) if row < used.shape[1]]] = True
    struck &= used
    return struck[0] | (2 * struck.sum(axis=0) > used.sum(axis=0))


def _note_rows(table: RawTable, hidden: Mask, struck: Mask) -> None:
    """Say how many rows are hidden or struck through, and leave them out if the options ask for that."""
    kinds = [("skip_hidden", "hidden", hidden), ("skip_struck", "struck-through", struck)]
    for skipped in (False, True):
        found = [kind for kind in kinds if kind[2].any() and getattr(table.options, kind[0]) == skipped]
        if not found:
            continue
        counts = listed([counted(int(rows.sum()), f"{word} row") for _, word, rows in found])
        options = {option: not skipped for option, _, _ in found}
        if skipped:
            table.take(np.flatnonzero(~np.any([rows for _, _, rows in found], axis=0)))
            table.notices.append(Notice("hidden_left_out", f"Left out {counts}."))
        else:
            message = f"The sheet has {counts}, which were read like the others."
            remedy = Remedy("Leave them out", options=options)
            table.notices.append(Notice("hidden_rows", message, remedy=remedy, serious=True))
    if not len(table.columns[0]):
        raise WorkbenchError("all of its rows are hidden or struck through.")
