import datetime
import zipfile

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from tests.core.data.reading.helpers import cells, said
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.reader import open_table
from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.progress import Progress

ARFF = """% a comment
@RELATION r
@attribute 'cell size' integer [1,10]
@attribute kind {b, B, 'x, y', '50%', unused}
@attribute grade {2,1} % another
@data
"""


def test_dense_and_sparse_arff(opened):
    rows = "007,B,1\n?,\t'x, y' ,2,\n3,'50%',? % why\n{0 4, 1 'x, y'}\n{}\n"
    source = opened(ARFF + rows, "t.arff")
    assert cells(source) == {
        "cell size": [7, None, 3, 4, 0],
        "kind": ["B", "x, y", "50%", "x, y", "b"],
        "grade": ["1", "2", None, "2", "2"],
    }
    assert source.frame["kind"].cat.categories.tolist() == ["b", "B", "x, y", "50%", "unused"]


def test_arff_weights_are_honoured(opened):
    source = opened(ARFF + "1,b,1,{3}\n2,b,1,{0}\n{0 5},{2}\n", "t.arff")
    assert cells(source)["cell size"] == [1, 1, 1, 5, 5] and "weights" in said(source)


def test_an_undeclared_arff_label_is_kept_and_named(opened):
    source = opened(ARFF + "1,c,1\n", "t.arff")
    assert cells(source)["kind"] == ["c"] and "'c'" in said(source)["undeclared"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "1,b,1,{0.5}", "line 7 has the row weight"),
        (ARFF + "1,b,1,{99999999999}", "more rows than the limit"),
        (ARFF + "1,b", "line 7 has 2 values"),
        (ARFF + "{9 1}", "line 7"),
        (ARFF, "no rows"),
        (ARFF.replace("@data", ""), "no @data"),
        ("@relation r\n@attribute bag relational\n", "relational"),
    ],
)
def test_bad_arff_is_refused_with_its_cause(opened, text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        opened(text, "t.arff")


@pytest.fixture
def workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        cover = book.add_worksheet("About")
        for at, row in enumerate([("Study", "Fever"), ("Ward", "East"), ("Contact", "The office")]):
            cover.write_row(at, 0, row)
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Cases")
        sheet.write("B2", "Cases in March")
        sheet.write_row("B4", ["id", "ratio", "seen", "ill"])
        sheet.write_row("B5", ["007", 1.234, datetime.date(2024, 3, 25), True])
        sheet.write_row("B6", ["012", "2,5", None, False])
        sheet.write("B8", "Checked on the ward")
    return path


def test_a_workbook_opens_on_its_first_table(workbook):
    source = open_table(workbook)
    assert cells(source) == {
        "id": ["007", "012"],
        "ratio": [1.234, 2.5],
        "seen": [pd.Timestamp(2024, 3, 25), None],
        "ill": ["TRUE", "FALSE"],
    }
    assert source.sheets == ("About", "Empty", "Cases") and source.options.sheet == "Cases"
    assert "row 2" in said(source)["title_rows"] and "row 8" in said(source)["footer_rows"]


def test_a_sheet_is_picked_by_name_or_number(workbook):
    for sheet in ("about", "1"):
        assert list(open_table(workbook, ReadOptions(sheet=sheet)).frame) == ["Study", "Fever"]
    with pytest.raises(WorkbenchError, match=r"no sheet 'Visits'.*'Cases'"):
        open_table(workbook, ReadOptions(sheet="Visits"))


def test_a_point_in_a_text_cell_may_mark_thousands(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["platelets", "ratio"])
        sheet.write_row("A2", ["399.863", 1.234])
    with pytest.raises(WorkbenchError, match=r"'399\.863' on row 2 .*decimal="):
        open_table(path)
    assert cells(open_table(path, ReadOptions(decimal=","))) == {"platelets": [399_863], "ratio": [1.234]}


@pytest.mark.parametrize(
    ("text", "typed", "right"),
    [("1.234", "0,5", 1234), ("1.234", "0.5", 1.234), ("1,234", "0,5", 1.234), ("1,234", "0.5", 1234)],
)
def test_other_text_cells_settle_it_and_stored_fractions_do_not(tmp_path, text, typed, right):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, values in enumerate([["x", "other"], [text, typed], [2.5, 7.125]]):
            sheet.write_row(row, 0, values)
    assert cells(open_table(tmp_path / "t.xlsx")) == {"x": [right, 2.5], "other": [0.5, 7.125]}


def test_a_per_cent_is_read_as_it_is_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet("Echo")
        sheet.write_row("B3", ["built in", "custom", "literal"])
        for column, form in zip("BCD", [9, "0.0%", '0.00"%"'], strict=True):
            sheet.write_column(f"{column}4", [0.07, 0.555, 0], book.add_format({"num_format": form}))
    source = open_table(tmp_path / "t.xlsx")
    assert cells(source) == {"built in": [7, 55.5, 0], "custom": [7, 55.5, 0], "literal": [0.07, 0.555, 0]}
    assert source.schema.column("custom").unit == "%"


def test_ods(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>"
        for row in (text("age") + text("sex"), number(61) + text("male"))
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="S">{rows}</table:table>'
            "</office:document-content>",
        )
    assert cells(open_table(tmp_path / "t.ods")) == {"age": [61], "sex": ["male"]}


def test_per_cents_in_ods_read_as_they_are_shown(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="{}" office:value="{}"/>'.format
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">{margin}{row}</table:table-row>'
        for times, row in [
            (2, ""),
            (1, text("ratio") + text("ef")),
            (2, number("float", 0.5) + number("percentage", 0.12)),
            (1, number("float", 0.7) + number("percentage", 0.55)),
        ]
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<document><table:table table:name="S">{rows}</table:table></document>'
        )
    assert cells(open_table(tmp_path / "t.ods")) == {"ratio": [0.5, 0.5, 0.7], "ef": [12, 12, 55]}


def test_per_cents_in_xls_read_as_they_are_shown(tmp_path):
    book, percent = xlwt.Workbook(), xlwt.easyxf(num_format_str="0.0%")
    sheet = book.add_sheet("S")
    for row, (ratio, ef) in enumerate([("ratio", "ef"), (0.5, 0.12), (0.7, 0.55)], 2):
        sheet.write(row, 1, ratio)
        sheet.write(row, 2, ef, percent)
    book.save(str(tmp_path / "t.xls"))
    assert cells(open_table(tmp_path / "t.xls")) == {"ratio": [0.5, 0.7], "ef": [12, 55]}


def test_text_under_a_workbook_s_name_is_read_as_text(opened):
    assert cells(opened("a\tb\n1\t2\n", "export.xls")) == {"a": [1], "b": [2]}


def test_a_damaged_binary_file_is_refused(opened, workbook):
    for content, name in (
        (workbook.read_bytes()[:900], "t.xlsx"),
        (b"$FL2 cut", "t.sav"),
        (b"\0\1", "t.dta"),
    ):
        with pytest.raises(WorkbenchError, match="damaged"):
            opened(content, name)


def test_spss_labels_and_gap_codes(tmp_path):
    frame = pd.DataFrame(
        {"type": [1, 2, 9, 3], "pulse": [60, 999, 72, 95], "crp": [4, 8, 15, 888], "id": [1e15] * 4}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "t.sav",
        column_labels={"pulse": "Resting pulse"},
        variable_value_labels={"type": {1: "a", 2: "A", 9: "not asked"}, "crp": {888: "lost"}},
        missing_ranges={"type": [9], "pulse": [{"lo": 900, "hi": 1000}]},
    )
    source = open_table(tmp_path / "t.sav")
    assert cells(source)["type"] == ["a", "A", None, "3"] and cells(source)["pulse"] == [60, None, 72, 95]
    assert (source.schema.column("pulse").title, source.schema.column("pulse").gap_codes) == (
        "Resting pulse",
        ("999",),
    )
    assert "888 means 'lost'" in said(source)["labelled_numbers"]
    assert source.original()["id"][0] == "1000000000000000"
    assert cells(open_table(tmp_path / "t.sav", ReadOptions(value_labels=False)))["type"] == [1, 2, None, 3]


def test_reading_spss_can_be_cancelled(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": range(40_000)}), tmp_path / "t.sav")

    def cancel(done, _):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        open_table(tmp_path / "t.sav", progress=Progress(cancel))


DICTIONARY = """field_name,form_name,field_type,field_label,select_choices_or_calculations,identifier
record_id,intake,text,Record,,
phone,intake,text,Phone,,y
pain,intake,radio,<p>Pain</p>,"1, Dull, deep | 2, Sharp",
fever,intake,yesno,Fever,,
drug,intake,checkbox,Drugs,"1, Aspirin | 2, Statin",
"""
EXPORT = "record_id,phone,pain,fever,drug___2,intake_complete\n1,5551,2,0,1,2\n2,5552,1,1,0,0\n"


def test_a_redcap_export_finds_its_dictionary(opened, tmp_path):
    (tmp_path / "Trial_DataDictionary_2024-01-01.csv").write_text(DICTIONARY)
    source = opened(EXPORT, "Trial_DATA_2024-01-02.csv")
    assert [column[0] for column in cells(source).values()][2:] == ["Sharp", "No", "Checked", "Complete"]
    assert cells(source)["pain"][1] == "Dull, deep"
    assert [source.schema.column(name).title for name in ("pain", "drug___2")] == ["Pain", "Drugs: Statin"]
    assert source.schema.column("phone").role == "excluded"
    assert cells(opened(EXPORT, "Trial_DATA_2024-01-02.csv", dictionary=""))["pain"] == [2, 1]
    assert cells(opened(EXPORT, "Other_DATA.csv"))["pain"] == [2, 1]
    with pytest.raises(WorkbenchError, match="not a REDCap data dictionary"):
        opened(EXPORT, dictionary=str(source.path))
