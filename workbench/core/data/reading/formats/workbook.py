"""Excel and OpenDocument workbooks."""

import io
import struct
import zipfile
import zlib
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pyarrow.compute as pc
from msgspec.structs import replace
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading import limits
from workbench.core.data.reading.formats import ods, xlsb, xlsx
from workbench.core.data.reading.formats.sheet import read_sheet
from workbench.core.data.reading.layout import row_kinds
from workbench.core.data.reading.layout.find_table import SAMPLE
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import RawTable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import listed, named, quoted
from workbench.core.progress import Progress

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError)


@dataclass(frozen=True)
class _Book:
    content: bytes
    cells: CalamineWorkbook
    archive: zipfile.ZipFile | None  # an .xls file is none


def read(content: bytes, options: ReadOptions, progress: Progress) -> RawTable:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        content, strays = xlsx.without_strays(content, archive) if archive else (content, {})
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
    except _DAMAGE as error:
        if "Cell limit" in str(error):
            raise WorkbenchError(
                "a sheet spans more than the limit of 100,000,000 cells. If the table is smaller, delete the "
                "stray cell far from it, to which Ctrl+End leads."
            ) from error
        raise WorkbenchError(
            f"it is damaged, protected by a password, or not a workbook ({str(error).rstrip('.')})."
        ) from error
    if table.problem:
        raise table.problem
    if far := strays.get(table.options.sheet or ""):
        table.notices.append(Notice("stray_cells", f"Left out {listed(far)}, far from the table."))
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
    archive = book.archive
    members = archive.namelist() if archive else []
    is_binary = archive is None or "xl/workbook.bin" in members
    # For .xlsx, calamine would parse the sheet a second time to find the merged ranges.
    sheet = book.cells.get_sheet_by_name(name, load_merged_cells=is_binary)
    if sheet.end is None:
        raise WorkbenchError(f"the sheet {quoted(name)} is empty.")
    limits.check_size(sheet.height, sheet.width)
    try:
        if archive is None:
            from workbench.core.data.reading.formats import xls  # with a library of its own

            shown = xls.read_formatting(book.content, name, progress)
        elif "content.xml" in members:
            shown = ods.read_formatting(archive, name, sheet.end, progress)
        else:
            shown = (xlsb if is_binary else xlsx).read_formatting(archive, name, progress)
    except (LookupError, ValueError, struct.error) as error:
        raise WorkbenchError("its cell formats cannot be read. Save it again as .xlsx or CSV.") from error
    shown.merged += sheet.merged_cell_ranges if is_binary else []
    return read_sheet(sheet, shown, replace(options, sheet=name), progress)
