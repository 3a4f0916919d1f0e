"""Which cells of a workbook store 0.12 and show 12%. calamine does not tell, and a CSV twin would say 12."""

import io
from collections import defaultdict
from xml.parsers import expat
from zipfile import ZipFile

from workbench.core.data.reading import limits
from workbench.core.data.reading.formats import xlsx
from workbench.core.data.reading.formats.content import PIECE
from workbench.core.errors import WorkbenchError
from workbench.core.progress import Progress

Cells = dict[int, set[int]]  # for each column, its rows; both count from 0


def percent_cells(content: bytes, archive: ZipFile | None, sheet: str, progress: Progress) -> Cells:
    if archive is None:
        return _in_xls(content, sheet, progress)
    if "content.xml" in archive.namelist():
        return _in_ods(archive, sheet, progress)
    return xlsx.percent_cells(archive, sheet, progress)


def _in_xls(content: bytes, name: str, progress: Progress) -> Cells:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        )
        styles = {
            style.xf_index
            for style in book.xf_list
            if not style.is_style and xlsx.is_percent(book.format_map[style.format_key].format_str or "")
        }
        if not styles:
            return {}
        sheet = book.sheet_by_name(name)
    except Exception as error:  # xlrd raises whatever it trips over
        raise WorkbenchError("its cell formats cannot be read. Save it again as .xlsx or CSV.") from error
    cells: Cells = {}
    for column in range(sheet.ncols):
        progress()
        cells[column] = {row for row in range(sheet.nrows) if sheet.cell_xf_index(row, column) in styles}
    return cells


def _in_ods(archive: ZipFile, name: str, progress: Progress) -> Cells:
    cells: Cells = defaultdict(set)
    wanted, rows, column = False, range(0), 0

    def repeats(attributes: dict[str, str], of: str) -> int:
        text = attributes.get(f"table:number-{of}-repeated", "1")
        return int(text) if text.isdecimal() else 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal wanted, rows, column
        if tag == "table:table":
            wanted, rows = attributes.get("table:name") == name, range(0)
        elif wanted and tag == "table:table-row":
            rows, column = range(rows.stop, rows.stop + repeats(attributes, "rows")), 0
        elif wanted and tag in ("table:table-cell", "table:covered-table-cell"):
            first, column = column, column + repeats(attributes, "columns")
            if attributes.get("office:value-type") == "percentage":
                limits.check_size(rows.stop, column)
                for each in range(first, column):
                    cells[each].update(rows)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open("content.xml") as stream:
        while piece := stream.read(PIECE // 16):
            parser.Parse(piece)
            progress()
    return cells
