"""Split separated text into cells, a piece of the file on each core."""

import csv
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.core.data.reading import limits
from workbench.core.data.reading.formats.content import PIECE, count_lines, piece_bounds
from workbench.core.data.reading.layout.cell_grid import Grid
from workbench.core.data.reading.raw import Numbering, Rows, columns_of, mask
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

_LONGEST_CELL = 4 * PIECE
_WIDE = 2000  # columns


@dataclass(frozen=True)
class _Piece:
    start: int
    stop: int
    table: pa.Table
    ragged: dict[int, int]  # as in Grid
    breaks: Rows  # as in Numbering
    is_open: bool  # it ends inside a quoted cell


def parse(text: bytes, delimiter: str, width: int, progress: Progress) -> Grid:
    """Every row of the text, with ragged ones cut or padded to `width`."""

    def read(bounds: tuple[int, int]) -> _Piece:
        return _read_piece(text, *bounds, delimiter, width)

    pieces: list[_Piece] = []
    times = 1 + width // _WIDE  # each piece has a cost for each column
    for piece in parallel_map(read, piece_bounds(text, times), progress):
        if pieces and pieces[-1].is_open:  # the cut fell on a line break within a cell
            start = pieces.pop().start
            if piece.stop - start > times * _LONGEST_CELL:
                raise _unclosed(f"a row below line {count_lines(text, 0, start) + 1:,}")
            piece = read((start, piece.stop))
        pieces.append(piece)
    tops = [0, *accumulate(len(piece.table) for piece in pieces)]
    placed = list(zip(tops, pieces, strict=False))
    numbering = Numbering("line", np.concatenate([top + piece.breaks for top, piece in placed]))
    for top, piece in placed:
        if len(piece.breaks) and (row := _stray_quote(piece, text, delimiter)) is not None:
            raise _unclosed(numbering.place([top + row]))
        progress()
    ragged = {top + row: cells for top, piece in placed for row, cells in piece.ragged.items()}
    return Grid(columns_of(pa.concat_tables(piece.table for piece in pieces)), ragged, numbering)


def _unclosed(place: str) -> WorkbenchError:
    return WorkbenchError(
        f"{place} has a quotation mark that is not closed, so the rows after it would be read as one cell. "
        "Close or remove it."
    )


def _read_piece(text: bytes, start: int, stop: int, delimiter: str, width: int) -> _Piece:
    ragged: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        # Without threads of its own, Arrow numbers the ragged rows.
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[start:stop]),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=stop - start + 1),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise WorkbenchError(f"it cannot be split into cells ({str(error)[:100]}).") from error
    height = len(table) + len(ragged)
    has_breaks = is_open = False
    if text.find(b'"', start, stop) >= 0:
        has_breaks = height < count_lines(text, start, stop - 1) + 1
        if height - 1 in ragged:
            is_open = ragged[height - 1].count('"') % 2 == 1
        else:
            is_open = table[-1][-1].as_py().endswith("\n")
    lengths = {}
    if ragged:
        limits.check_size(height, width)
        rows = [next(csv.reader([line], delimiter=delimiter), []) for line in ragged.values()]
        extra = [
            pa.array([row[at] if at < len(row) else "" for row in rows], pa.string()) for at in range(width)
        ]
        places = np.fromiter(ragged, np.int64) - np.arange(len(rows))  # whole rows before each
        order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(rows)))
        table = pa.concat_tables([table, pa.table(extra, names=names)]).take(order)
        # Empty cells past the last column are only a trailing separator.
        numbered = zip(ragged, rows, strict=True)
        lengths = {at: len(row) for at, row in numbered if len(row) < width or "".join(row[width:]).strip()}
    breaks = np.empty(0, np.intp)
    if has_breaks:
        counts = sum(np.asarray(pc.count_substring(column, "\n")) for column in table.columns)
        breaks = np.repeat(np.arange(height), counts)
    return _Piece(start, stop, table, lengths, breaks, is_open)


def _stray_quote(piece: _Piece, text: bytes, delimiter: str) -> int | None:
    """The row where a quotation mark has swallowed other rows into one cell, if there is one."""
    for column in piece.table.columns:
        rows = np.flatnonzero(mask(pc.match_substring(column, "\n")))
        if not len(rows):
            continue
        cells = column.take(rows)
        separators = np.asarray(pc.count_substring(cells, delimiter))
        for at in np.argsort(-separators, kind="stable")[:3]:
            written = ('"' + cells[at].as_py().replace('"', '""') + '"').encode()
            start = text.find(written, piece.start, piece.stop)
            after = text[start + len(written) : start + len(written) + 1]
            closed = start >= 0 and after in (delimiter.encode(), b"\n", b"\r", b"")
            if separators[at] >= piece.table.num_columns - 1 and not closed:
                return int(rows[at])
    return None
