"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from itertools import islice
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading import limits
from workbench.core.data.reading.column_types.numbers import AMBIGUOUS, ambiguous_number, shown_decimal
from workbench.core.data.reading.formats import xlsx
from workbench.core.data.reading.formats.percents import percent_cells
from workbench.core.data.reading.layout import row_kinds
from workbench.core.data.reading.layout.cell_grid import Grid
from workbench.core.data.reading.layout.find_table import SAMPLE, find_table
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import Numbering, RawTable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named, quoted
from workbench.core.progress import Progress

_BATCH_CELLS = 20_000
_TYPED_SAMPLE = 10_000
_TYPED_NUMBER = re.compile(r"\s*[+-]?\d+[.,][\d.,]+\s*")


@dataclass(frozen=True)
class _Book:
    content: bytes
    cells: CalamineWorkbook
    archive: zipfile.ZipFile | None  # an .xls file is none


def read(content: bytes, options: ReadOptions, progress: Progress) -> RawTable:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            xlsx.check_extents(archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as cells:
            book = _Book(content, cells, archive)
            sheets = [sheet for sheet in cells.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets]
            if options.sheet is not None:
                table = _read_sheet(book, _sheet_name(options.sheet, names), options, progress)
            else:
                shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
                table = _first_table(book, shown or names, options, progress)
                if others := [name for name in shown if name != table.options.sheet]:
                    message = f"Read the sheet '{table.options.sheet}', and not {named(others)}."
                    remedy = Remedy("Choose another", ask="sheet")
                    table.notices.insert(0, Notice("sheet", message, remedy=remedy))
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError) as error:
        raise WorkbenchError(
            f"it is damaged, protected by a password, or not a workbook ({str(error).rstrip('.')})."
        ) from error
    if table.problem:
        raise table.problem
    table.sheets, table.stored_numbers = tuple(names), True
    return table


def _sheet_name(asked: str, names: list[str]) -> str:
    by_spelling = {name.strip().casefold(): name for name in names}
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    name = asked if asked in names else by_spelling.get(asked.strip().casefold(), by_number.get(asked))
    if name is None:
        raise WorkbenchError(f"it has no sheet {quoted(asked)}. Its sheets are {named(names, 20)}.")
    return name


def _first_table(book: _Book, names: list[str], options: ReadOptions, progress: Progress) -> RawTable:
    """The first sheet with a tidy table, unless an untidy one before it is much longer."""
    untidy: tuple[int, RawTable] | None = None
    failure = WorkbenchError("it is empty.")
    for name in names:
        try:
            table = _read_sheet(book, name, options, progress)
        except WorkbenchError as error:
            if "limit" in str(error):
                raise
            failure = error if name == names[0] else failure
            continue
        patients = _data_rows(table)
        distinct = len(set(table.names)) == len(table.names) and all(table.names[1:])
        if patients and distinct and (untidy is None or 2 * patients >= untidy[0]):
            return table
        if untidy is None or patients > untidy[0]:
            untidy = patients, table
    if untidy is None:
        raise failure
    return untidy[1]


def _data_rows(table: RawTable) -> int:
    """The number of rows in the table, or 0 if it looks like a cover page or a codebook."""
    heads = [column[:SAMPLE] for column in table.columns]
    rows = [list(row) for row in zip(*(head.to_pylist() for head in heads), strict=True)]
    dense = 3 * sum(map(row_kinds.filled, rows)) > len(rows) * len(heads)
    repeats = any(len(pc.unique(head)) < len(head) for head in heads)
    has_data = row_kinds.ColumnKinds.of(rows).numeric or repeats or len(heads) > 3
    return len(table.columns[0]) if dense and has_data and len(heads) > 1 else 0


def _read_sheet(book: _Book, name: str, options: ReadOptions, progress: Progress) -> RawTable:
    sheet = book.cells.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        raise WorkbenchError(f"the sheet {quoted(name)} is empty.")
    limits.check_size(sheet.height, sheet.width)
    chunks: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    rows = sheet.iter_rows(preserve_errors=True)  # from the sheet's first row, and its first used column
    done = 0
    percents = percent_cells(book.content, book.archive, name, progress)
    typed: list[str] = []  # numbers that were typed as text, and so have the typist's marks
    doubtful: dict[str, int] = {}  # the first such as 1.234, and its row: a stored 1.234 is never a thousand

    def as_typed(cell: str, row: int) -> str:
        if not _TYPED_NUMBER.fullmatch(cell):
            return cell
        if len(typed) < _TYPED_SAMPLE:
            typed.append(cell.strip())
        if "." not in cell or not re.match(AMBIGUOUS, cell.strip()):
            return cell
        if not doubtful:
            doubtful[cell] = row
        return cell.replace(".", "") if options.decimal == "," else cell

    while batch := list(islice(rows, 1 + _BATCH_CELLS // sheet.width)):
        for column, (chunk, cells) in enumerate(zip(chunks, zip(*batch, strict=True), strict=True)):
            shown = percents.get(sheet.start[1] + column, ())
            texts = [
                as_typed(cell, row) if isinstance(cell, str) else _text(cell, row in shown)
                for row, cell in enumerate(cells, done)
            ]
            chunk.append(pa.array(texts, pa.string()))
        done += len(batch)
        progress(min(1.0, done / sheet.height))
    decimal = options.decimal or shown_decimal(pa.array(typed, pa.string()))
    if doubtful and decimal == "," and not options.decimal:
        return _read_sheet(book, name, replace(options, decimal=decimal), progress.mute())
    grid = Grid([pa.concat_arrays(chunk) for chunk in chunks], {}, Numbering())
    table = find_table(grid, replace(options, sheet=name))
    table.typed_decimal = decimal
    if doubtful and not decimal:
        cell, row = doubtful.popitem()
        table.problem = ambiguous_number("the text", cell, grid.numbering.place([row]))
    return table


def _text(cell: object, as_percent: bool) -> str:
    if as_percent and isinstance(cell, float | int):
        return f"{100 * cell:.15g}%"
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e21 else repr(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0!
