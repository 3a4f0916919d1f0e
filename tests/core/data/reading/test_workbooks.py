"""Workbooks as people keep them: merged, filtered, struck out, with errors and with stray cells."""

import struct
import zipfile

import pytest
import xlsxwriter
import xlwt

from tests.core.data.reading.helpers import cells, said
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.reader import open_table
from workbench.core.errors import WorkbenchError


def write_xlsx(path, rows, merged, hidden, struck, percent):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        strike, share = book.add_format({"font_strikeout": True}), book.add_format({"num_format": "0.0%"})
        for place in merged:
            sheet.merge_range(*place, "")
        for at, row in enumerate(rows):
            sheet.set_row(at, options={"hidden": at in hidden})
            for column, cell in enumerate(row):
                sheet.write(
                    at, column, cell, strike if at in struck else share if column in percent else None
                )


def write_xls(path, rows, merged, hidden, struck, percent):
    book = xlwt.Workbook()
    sheet, strike, share = (
        book.add_sheet("S", True),
        xlwt.easyxf("font: struck_out on"),
        xlwt.easyxf("", "0%"),
    )
    for top, left, bottom, right in merged:
        sheet.merge(top, bottom, left, right)
    for at, row in enumerate(rows):
        sheet.row(at).hidden = at in hidden
        for column, cell in enumerate(row):
            style = [strike] if at in struck else [share] if column in percent else []
            sheet.write(at, column, cell, *style)
    book.save(str(path))


def write_ods(path, rows, merged, hidden, struck, percent):
    spans = {(top, left): (bottom - top + 1, right - left + 1) for top, left, bottom, right in merged}
    text = '<style:style style:name="x"><style:text-properties style:text-line-through-style="solid"/>'
    text += '</style:style><table:table table:name="S">'
    for at, row in enumerate(rows):
        text += f'<table:table-row table:visibility="{"filter" if at in hidden else "visible"}">'
        for column, cell in enumerate(row):
            text += "<table:table-cell" + ' table:style-name="x"' * (at in struck)
            if span := spans.get((at, column)):
                text += ' table:number-rows-spanned="{}" table:number-columns-spanned="{}"'.format(*span)
            if isinstance(cell, str):
                text += f' office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            elif cell is not None:
                text += f' office:value-type="{"percentage" if column in percent else "float"}"'
                text += f' office:value="{cell}"'
            text += "/>" * (not isinstance(cell, str))
        text += "</table:table-row>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<document>{text}</table:table></document>")


def write_xlsb(path, rows, merged, hidden, struck, percent):
    def record(kind, form="", *values, tail=b""):
        body = struct.pack(f"<{form}", *values) + tail
        numbers = ([n] if n < 128 else [n % 128 + 128, n >> 7] for n in (kind, len(body)))
        return bytes(byte for number in numbers for byte in number) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    styles = record(615, "I", 1) + record(44, "H", 164, tail=wide("0.0%")) + record(616)
    styles += record(43, "HH", 220, 0) + record(43, "HH", 220, 8)
    styles += record(626, "I", 1) + record(47, "3H10x", 0xFFFF, 9, 1) + record(627) + record(617, "I", 3)
    styles += b"".join(record(47, "3H10x", 0, *style) for style in [(0, 0), (0, 1), (164, 0)]) + record(618)
    sheet = record(129) + record(148, "4I", 0, len(rows) - 1, 0, len(rows[-1]) - 1) + record(145)
    for at, row in enumerate(rows):
        sheet += record(0, "IIHxBxI", at, 0, 300, 0x10 * (at in hidden), 0)
        for column, cell in enumerate(row):
            style = 1 if at in struck else 2 if column in percent else 0
            if isinstance(cell, str):
                sheet += record(6, "II", column, style, tail=wide(cell))
            elif cell is not None:
                sheet += record(5, "IId", column, style, cell)
    ranges = b"".join(record(176, "4I", top, bottom, left, right) for top, left, bottom, right in merged)
    sheet += record(146) + (ranges and record(177, "I", len(merged)) + ranges + record(178)) + record(130)
    book = record(131) + record(143) + record(156, "II", 0, 1, tail=wide("rId1") + wide("S")) + record(144)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="rId1" Type="{kind}/{{}}" Target="{{}}"/></Relationships>'.format
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", link("officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", link("worksheet", "worksheets/sheet1.bin"))
        archive.writestr("xl/workbook.bin", book + record(157) + record(132))
        archive.writestr("xl/styles.bin", styles)
        archive.writestr("xl/worksheets/sheet1.bin", sheet)


@pytest.fixture(params=[write_xlsx, write_xls, write_ods, write_xlsb], ids=lambda write: write.__name__[6:])
def saved(request, tmp_path):
    """Save rows in each format and open them. A merged range is (top, left, bottom, right)."""

    def save(rows, merged=(), hidden=(), struck=(), percent=(), **options):
        path = tmp_path / f"book.{request.param.__name__[6:]}"
        request.param(path, rows, merged, hidden, struck, percent)
        return open_table(path, ReadOptions(**options))

    return save


def test_each_cell_of_a_merged_range_has_its_value(saved):
    rows = [
        ["Ward round", None, None, None],
        ["id", "left", "right", "ill"],
        ["P1", "clear", "dull", "yes"],
        [None, "dull", None, None],
        [None, "clear", "clear", None],
        ["P2", "dull", "clear", "no"],
        [None, "clear", "dull", None],
    ]
    source = saved(rows, [(0, 0, 0, 3), (2, 0, 4, 0), (2, 3, 4, 3), (3, 1, 3, 2), (5, 0, 6, 0), (5, 3, 6, 3)])
    assert cells(source) == {
        "id": ["P1", "P1", "P1", "P2", "P2"],
        "left": ["clear", "dull", "clear", "dull", "clear"],
        "right": ["dull", "dull", "clear", "clear", "dull"],
        "ill": ["yes", "yes", "yes", "no", "no"],
    }


def test_a_row_that_is_merged_only_to_be_tall_is_one_patient(saved):
    rows = [["age", "ill"], [61, "yes"], [None, None], [47, "no"], [52, "no"]]
    assert cells(saved(rows, [(1, 0, 2, 0), (1, 1, 2, 1)]))["age"] == [61, 47, 52]


PATIENTS = [[30 + n, 120 + n, 80 + n, 110 + n, 70 + n, ["no", "yes"][n % 2]] for n in range(8)]


def test_a_header_of_two_rows(saved):
    header = [["age", "Arrival", None, "Later", None, "ill"], [None, "sys", "dia", "sys", "dia", None]]
    source = saved(header + PATIENTS, [(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 0, 4), (0, 5, 1, 5)])
    assert list(source.frame) == ["age", "Arrival sys", "Arrival dia", "Later sys", "Later dia", "ill"]
    assert source.frame.to_numpy().tolist() == PATIENTS


@pytest.mark.parametrize(
    ("options", "ages"),
    [
        ({}, range(30, 38)),
        ({"skip_hidden": True}, [30, 33, 34, 35, 36, 37]),
        ({"skip_struck": True}, [30, 31, 32, 33, 35, 36, 37]),
        ({"skip_hidden": True, "skip_struck": True}, [30, 33, 35, 36, 37]),
    ],
)
def test_hidden_and_struck_rows_are_counted_and_can_be_left_out(saved, options, ages):
    source = saved([["age", *"abcd", "ill"], *PATIENTS], hidden=(2, 3), struck=(5,), **options)
    assert cells(source)["age"] == list(ages) and len(source.original()) == len(ages)
    if not options:
        (notice,) = source.notices
        assert "2 hidden rows and 1 struck-through row" in notice.message
        assert notice.remedy.options == {"skip_hidden": True, "skip_struck": True}


def test_hidden_rows_are_found_in_a_sheet_with_no_styles(saved):
    assert "1 hidden row," in said(saved([["age", *"abcd", "ill"], *PATIENTS], hidden=(2,)))["hidden_rows"]


def test_per_cents_are_read_as_they_are_shown(saved):
    source = saved([["ratio", "ef", "n" * 100], [0.5, 0.24, 1], [0.7, 0.755, 2]], percent=(1,))
    assert (cells(source)["ratio"], cells(source)["ef"]) == ([0.5, 0.7], [24, 75.5])


def test_every_error_cell_is_a_gap(tmp_path):
    errors = ["#NAME?"] * 20 + ["#DIV/0!", "#N/A", "#REF!"]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["age", "bmi", "grade"])
        for row, error in enumerate([None] * 10 + errors + [None] * 10, 1):
            sheet.write_row(row, 0, [row, 20.5 + row, "high"])
            for column in (1, 2) if error else ():
                sheet.write_formula(row, column, "=x", None, error)
    source = open_table(tmp_path / "t.xlsx")
    assert source.frame.isna().sum().tolist() == [0, 23, 23] and source.frame["bmi"].dtype == float
    assert [notice.column for notice in source.notices if "23 cells" in notice.message] == ["bmi", "grade"]


@pytest.mark.parametrize("stray", ["XFD1048576", "GS1048576", "A1048576", "XFD9", "BZ900", "H60"])
def test_a_stray_cell_does_not_disturb_the_table(tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["age", *"abcd", "ill"], *PATIENTS]):
            sheet.write_row(at, 0, row)
        sheet.write(stray, "oops")
    source = open_table(tmp_path / "far.xlsx")
    assert source.frame.to_numpy().tolist() == PATIENTS
    assert any(stray in message or "oops" in message for message in said(source).values())


def test_formatting_as_far_as_the_sheet_s_end_is_no_fault(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["age", 61, 47])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert cells(open_table(tmp_path / "t.xlsx")) == {"age": [61, 47]}


def test_many_distant_cells_are_refused_before_they_fill_the_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write_column("XFD1048000", range(50))
    with pytest.raises(WorkbenchError, match=r"limit.*stray"):
        open_table(tmp_path / "far.xlsx")
