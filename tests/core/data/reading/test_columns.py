import numpy as np
import pandas as pd
import pytest

from tests.core.data.reading.helpers import cells, said
from workbench.core.data.preparation import prepare
from workbench.core.data.reading.column_types import type_column as columns
from workbench.core.data.reading.reader import read_table
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError, WorkbenchWarning


def column(texts, separator="\t", other="a", name="x"):
    return f"k{separator}{name}\n" + "".join(f'{other}{separator}"{text}"\n' for text in texts)


@pytest.mark.parametrize(
    ("texts", "right"),
    [
        (["1,234.5", "2,000", "17"], [1234.5, 2000, 17]),
        (["1.234,5", "2.000", "17"], [1234.5, 2000, 17]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.020", "1.005"], [1.02, 1.005]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1 234", "5\u00a0678,5", "1'000"], [1234, 5678.5, 1000]),
        (["−3", "+2", "1e3", ".5", "１２"], [-3, 2, 1000, 0.5, 12]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["$1,200.50", "$30"], [1200.5, 30]),
        (["5", "NA", "?", ".", "", "NaN"], [5, None, None, None, None, None]),
        (["5", "#NULL!", "\\N", "#NULL!"], [5, None, None, None]),
        (["05.5", "07.2", "10.0"], [5.5, 7.2, 10]),
        ([f"{kilos}.5 kg" for kilos in range(60, 80)], [kilos + 0.5 for kilos in range(60, 80)]),
        (["07", "7", "8", "12"], [7, 7, 8, 12]),
        (["0", "0.5", "10"], [0, 0.5, 10]),
    ],
)
def test_numbers_as_people_write_them(opened, texts, right):
    source = opened(column(texts))
    assert cells(source)["x"] == right and not source.notices


def test_the_other_columns_settle_a_thousand_against_a_fraction(opened):
    assert cells(opened("a;x\n0,5;1.234\n2,5;987\n"))["x"] == [1234, 987]
    assert cells(opened("a;x\n0.5;1.234\n2.5;2\n"))["x"] == [1.234, 2]


@pytest.mark.parametrize(
    ("texts", "separator", "right"),
    [
        (["1,234", "987"], ",", 1234),
        (["1,234", "2,500"], ",", 1234),
        (["1,234", "987"], "\t", 1234),
        (["1,234", "2,500"], ";", 1.234),
        (["1.234", "987"], ";", 1234),
        (["1.234", "987"], ",", 1.234),
    ],
)
def test_the_separator_and_the_cells_beside_it_settle_the_rest(opened, texts, separator, right):
    source = opened(column(texts, separator))
    assert cells(source)["x"][0] == right and not source.notices


@pytest.mark.parametrize(
    ("texts", "separator"),
    [
        (["1,234", "2,500"], "\t"),
        (["1,234", "2"], ","),
        (["1,234", "987"], ";"),
        (["1,234", "1.5", "2,5"], "|"),
    ],
)
def test_an_open_case_stops_until_it_is_settled(opened, texts, separator):
    with pytest.raises(WorkbenchError, match=r"'x', '1,234' on line 3 may be 1234 or .* 1\.234.*decimal="):
        opened(column(texts, separator, '"two\nlines"').replace("k", '"k\nk"', 1))
    for decimal, right in ((",", 1.234), (".", 1234)):
        source = opened(column(texts, separator), decimal=decimal)
        assert cells(source)["x"][0] == right and not source.notices


def test_unusual_numbers_are_read_with_a_notice(opened):
    source = opened(column(["1.5", "2.5", "3,5"]))
    assert cells(source)["x"] == [1.5, 2.5, 3.5] and "'3,5'" in said(source)["decimal_mark"]
    source = opened(column(["(1.5)", "2.5-", "3"]))
    assert cells(source)["x"] == [-1.5, -2.5, 3] and "'(1.5)'" in said(source)["negatives"]


@pytest.mark.parametrize("texts", [["007", "042", "100"], ["12345678901234567890", "12345678901234567891"]])
def test_codes_keep_every_digit(opened, texts):
    source = opened(column(texts))
    assert cells(source)["x"] == texts and texts[0] in said(source)["codes"]


def test_ticked_boxes_and_a_few_doses_are_labels(opened):
    for texts in (["1,2", "2", "1,2,4"], ["10 mg", "20 mg"]):
        assert cells(opened(column(texts)))["x"] == texts
    assert cells(opened("x;w\n1,3;70.5\n2;80.5\n"))["x"] == ["1,3", "2"]


def test_a_few_texts_among_numbers_are_named_and_the_column_stays_numeric(opened):
    path = opened(column([*range(30), "clotted", "n/a"])).path
    with pytest.warns(WorkbenchWarning) as warned:
        table = read_table(path)
    assert table["x"].dtype == float and table["x"].isna().sum() == 2
    told = " ".join(str(warning.message) for warning in warned)
    assert "'clotted'" in told and "'n/a'" in told


def test_none_and_na_are_labels_and_blanks_are_gaps(opened):
    path = opened("oedema,analyte,level\nNone,NA,140\nMild,K,NA\n,K,4.1\nNone,NA,138\n").path
    with pytest.warns(WorkbenchWarning, match="kept as a label") as warned:
        table = read_table(path)
    assert len(warned) == 1  # beside Mild, None is plainly a grade
    assert table.isna().sum().tolist() == [1, 0, 1]
    assert table["oedema"][0] == "None" and table["analyte"][0] == "NA"


def test_na_among_labels_is_a_gap_where_the_file_writes_its_gaps_so(opened):
    source = opened("sex,age\nmale,NA\nNA,50\nfemale,61\n")
    assert source.schema.column("sex").gap_codes == ("NA",)
    with pytest.warns(WorkbenchWarning, match="counts as a gap"):
        assert read_table(source.path)["sex"].isna().tolist() == [False, True, False]


def test_one_label_under_its_commonest_spelling(opened):
    text = column(["Yes", "yes", "yes ", "no"])
    assert cells(opened(text))["x"] == ["yes", "yes", "yes", "no"]
    assert "'Yes' as 'yes'" in said(opened(text))["spelling"]
    assert cells(opened(text, keep_case=True))["x"][0] == "Yes"
    assert cells(opened(column(["AA", "Aa", "aa"])))["x"] == ["AA", "Aa", "aa"]


def test_a_stray_stop_and_full_width_letters_are_spellings(opened):
    source = opened(column(["male", "male", "male.", "ｍａｌｅ", "10²", "102", "1.", "1"]))
    assert cells(source)["x"] == [*["male"] * 4, "10²", "102", "1.", "1"]


def test_labels_too_many_to_index_stay_labels(opened, monkeypatch):
    monkeypatch.setattr(columns, "_MOST_LABELS", 10)
    codes = [f"{n**3:07}" for n in range(1, 41)]
    source = opened("x,a,y\n" + "".join(f"{code},{n % 3},{n % 2}\n" for n, code in enumerate(codes)))
    cohort = prepare(source.frame, Schema(target="y", columns=source.schema.columns))
    assert cells(source)["x"] == codes and [finding.name for finding in cohort.findings] == ["a"]
    with pytest.warns(WorkbenchWarning, match="begin with a zero"):
        assert read_table(source.path)["x"].cat.categories.tolist() == codes


def test_one_column_of_dates_settles_another(opened):
    source = opened("in,out\n01/02/2024,01/25/2024\n")
    assert cells(source)["in"] == [pd.Timestamp(2024, 1, 2)] and not source.notices


def test_labels_stay_as_typed(opened):
    texts = ["(1,5; 2]", "<5", ">5", "A&B", "fièvre", "=1+1", "<b>x</b>"]
    assert cells(opened(column(texts)))["x"] == texts


@pytest.mark.parametrize(
    "text",
    ["2024-03-25", "25.03.2024", "25/03/2024", "3/25/24", "25-Mar-2024", "25MAR2024", "March 25, 2024"],
)
def test_dates_are_not_labels(opened, text):
    assert cells(opened(column([text, "."])))["x"] == [pd.Timestamp(2024, 3, 25), None]


def test_times_impossible_dates_and_open_orders(opened):
    source = opened(column(["2024-03-25 1:30 PM", "2024-02-29T00:00:05Z", "2023-02-29"]))
    assert cells(source)["x"] == [pd.Timestamp("2024-03-25 13:30"), pd.Timestamp("2024-02-29 00:00:05"), None]
    assert "2023-02-29" in said(source)["stray_dates"]
    text = column(["01/02/2024"])
    assert "date_order" in said(opened(text)) and cells(opened(text))["x"][0].month == 2
    assert cells(opened(text, day_first=False))["x"][0].month == 1
    assert cells(opened(column(["45376"], name="visit_date")))["visit_date"] == [pd.Timestamp(2024, 3, 25)]


def test_a_long_table_agrees_with_pandas(opened):
    rng, rows = np.random.default_rng(0), 60_000
    frame = pd.DataFrame(
        {
            "id": [f"P{row}" for row in range(rows)],
            "exact": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows) * 1e5),
            "count": rng.poisson(4, rows).astype(float),
            "label": rng.choice(["a", "b, c", None], rows),
        }
    )
    table = opened(frame.to_csv(index=False)).frame
    assert table.dtypes.astype(str).tolist() == ["category", "float64", "float64", "category"]
    pd.testing.assert_frame_equal(table.astype(frame.dtypes), frame, check_exact=True)
