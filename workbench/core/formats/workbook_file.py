"""Write a table as an .xlsx workbook.

XlsxWriter makes the workbook and its header. Arrow writes the rows, a column at a time, which is several
times as fast as handing XlsxWriter each cell.
"""

import io
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from workbench.core.errors import WorkbenchError
from workbench.core.progress import Progress

LONGEST_TEXT = 32_767
_SHEET = "xl/worksheets/sheet1.xml"
_CELLS_PER_STEP = 500_000
# Text that a workbook can hold as a number without loss has no leading zero, and at most 15 digits.
_PLAIN_NUMBER, _TOO_LONG = r"^-?(0|[1-9]\d*)(\.\d+)?$", r"(\.?\d){16}"
# What XML cannot hold is written as _x001B_, so text that looks like that needs its _ written so too.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_CODED = re.compile(f"{_UNWRITABLE}|_(?=x[0-9A-Fa-f]{{4}}_)")


def write_workbook(frame: pd.DataFrame, path: Path, progress: Progress) -> None:
    step = max(1, _CELLS_PER_STEP // max(1, frame.shape[1]))
    with ZipFile(_empty_book(frame)) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for part in empty.namelist():
            if part != _SHEET:
                book.writestr(part, empty.read(part))
        last = xl_rowcol_to_cell(len(frame), max(0, frame.shape[1] - 1))
        head, tail = re.sub(
            r'(?<=<dimension ref=")[^"]*', f"A1:{last}", empty.read(_SHEET).decode(), count=1
        ).split("</sheetData>")
        with book.open(_SHEET, "w", force_zip64=frame.size > 2e7) as sheet:
            sheet.write(head.encode())
            for start in range(0, len(frame), step):
                progress(start / len(frame))
                sheet.write(_rows(frame.iloc[start : start + step], start + 2))
            sheet.write(f"</sheetData>{tail}".encode())


def _empty_book(frame: pd.DataFrame) -> io.BytesIO:
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.write_blank(0, 0, None, bold)
        for column, name in enumerate(map(str, frame.columns)):
            sheet.set_column(column, column, min(40, max(10, len(name) + 2)))
            if name.startswith("<r>") and name.endswith("</r>"):
                # XlsxWriter takes such text for its own markup, unless it is handed over in pieces.
                sheet.write_rich_string(0, column, name[:1], name[1:2], name[2:])
            else:
                sheet.write_string(0, column, name, bold)
    return content


def _rows(frame: pd.DataFrame, first: int) -> pa.Buffer:
    """The XML of these rows. A cell needs no address, since empty ones are written too."""
    numbers = pa.array(range(first, first + len(frame))).cast(pa.string())
    cells = [_cells(series, first, column) for column, (_, series) in enumerate(frame.items(), 1)]
    rows = pc.binary_join_element_wise('<row r="', numbers, '">', *cells, "</row>", "")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer()


def _cells(series: pd.Series, first: int, column: int) -> pa.Array:
    codes, values = pd.factorize(series)
    if values.dtype.kind == "f":
        texts, is_number = pa.array(values).cast(pa.string()), pc.is_finite(pa.array(values))
    else:
        texts = pa.chunked_array([pa.array(values.astype("str"))]).combine_chunks().cast(pa.string())
        is_number = pc.and_not(
            *(pc.match_substring_regex(texts, form) for form in (_PLAIN_NUMBER, _TOO_LONG))
        )
    if (at := pc.index(pc.greater(pc.utf8_length(texts), LONGEST_TEXT), True).as_py()) >= 0:
        raise WorkbenchError(
            f"Row {first + (codes == at).argmax()}, column {column} has more than the {LONGEST_TEXT:,} "
            "characters that an Excel cell holds. Save the table as .csv."
        )
    cells = pc.binary_join_element_wise("<c><v>", texts, "</v></c>", "")
    if is_number.false_count:
        cells = pc.if_else(is_number, cells, _text_cells(texts))
    return cells.take(pa.array(codes, mask=codes < 0)).fill_null("<c/>")


def _text_cells(texts: pa.Array) -> pa.Array:
    if pc.match_substring_regex(texts, f"{_UNWRITABLE}|_x").true_count:
        texts = pa.array(
            [_CODED.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text) for text in texts.to_pylist()]
        )
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        texts = pc.replace_substring(texts, sign, entity)
    cells = pc.binary_join_element_wise(
        '<c t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>", ""
    )
    return pc.if_else(pc.equal(texts, ""), "<c/>", cells)
