import csv
import zipfile

import numpy as np
import pandas as pd
import pytest

from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.formats.spreadsheet import check_destination, delimited_text, write_spreadsheet
from workbench.core.progress import Progress

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", '=HYPERLINK("x","y")']
HARMLESS = ["-5", "-0.25", "-1,5", "+3", "-1e-3", "-", "++", "+/-", "a=b", "007", "fièvre", 'a "b", c\nd']


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_csv_guards_formulas_and_nothing_else(tmp_path, dtype):
    frame = pd.DataFrame({"=name": pd.Series([*FORMULAS, *HARMLESS, None], dtype=dtype), "n": -1.5})
    write_spreadsheet(frame, tmp_path / "out.csv")
    header, *rows = read_csv(tmp_path / "out.csv")
    assert header == ["'=name", "n"]
    assert [row[0] for row in rows] == [*(f"'{text}" for text in FORMULAS), *HARMLESS, ""]
    assert {row[1] for row in rows} == {"-1.5"}


def test_a_plain_table_is_plain_csv(tmp_path):
    frame = pd.DataFrame({"a": ["x", None], "b": [66.0, np.nan], "c": [1, 2], "d": [True, False], "e": None})
    write_spreadsheet(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"a,b,c,d,e\nx,66,1,True,\n,,2,False,\n"


def test_a_workbook_keeps_text_and_numbers(tmp_path):
    texts = ["=1+1", "007", "12345678901234567890", "<r>x & y</r>", "http://example.org", "1,5"]
    texts += [" a\nb ", "\x1b[0m", "_x0041_", "fièvre 发热"]
    frame = pd.DataFrame({"=name": [*texts, "-5.25", None], "n": -1.5})
    write_spreadsheet(frame, tmp_path / "out.xlsx")
    rows = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", header=None, dtype=object, na_filter=False)
    rows = rows.to_numpy().tolist()
    assert [row[0] for row in rows] == ["=name", *texts, -5.25, ""]
    assert rows[1][1] == -1.5
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_clipboard_text():
    assert delimited_text([["=1+1", -2, "a\tb", None]]) == '\'=1+1\t-2\t"a\tb"\t\n'


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_cancelled_save_leaves_the_old_file(tmp_path, name):
    def cancel(done, stage):
        raise Cancelled

    (tmp_path / name).write_text("old")
    with pytest.raises(Cancelled):
        write_spreadsheet(pd.DataFrame({"a": [1]}), tmp_path / name, Progress(cancel))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_what_a_file_cannot_hold_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match=r"\.csv or \.xlsx"):
        check_destination("out.xls")
    with pytest.raises(WorkbenchError, match="2,000,000"):
        check_destination("out.xlsx", 2_000_000, 3)
    with pytest.raises(WorkbenchError, match="Row 2, column 1"):
        write_spreadsheet(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / "out.xlsx")
