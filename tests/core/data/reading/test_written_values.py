"""Values as programs write them: dates as numbers, errors, guarded text and coded scales."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.core.data.reading.helpers import cells, said
from workbench import Study
from workbench.cli.main import run
from workbench.core.data.reading.reader import open_table

RNG = np.random.default_rng(0)
BIRTHS = pd.Timestamp(1935, 1, 1) + pd.to_timedelta(RNG.integers(0, 25_000, 40), "D")
STAYS = pd.Timestamp(2023, 1, 1) + pd.to_timedelta(RNG.integers(0, 400, 40), "D")


def column(opened, name, values):
    return opened(pd.DataFrame({name: values, "other": "a"}).to_csv(index=False)).frame[name]


@pytest.mark.parametrize(
    ("name", "dates"),
    [
        *(
            (name, BIRTHS)
            for name in ("birthday", "dateofbirth", "DOB", "Geburtsdatum", "дата рождения", "出生日期")
        ),
        ("admitted", STAYS),
    ],
)
def test_day_counts_are_dates(opened, name, dates):
    assert column(opened, name, (dates - pd.Timestamp(1899, 12, 30)).days).tolist() == dates.tolist()


@pytest.mark.parametrize(
    ("name", "form", "dates"),
    [
        *(("x", form, BIRTHS) for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m%d0830", "%Y%m%d083000")),
        ("visit date", "%y%m%d", STAYS),
    ],
)
def test_compact_dates_are_dates(opened, name, form, dates):
    assert column(opened, name, dates.strftime(form)).tolist() == dates.tolist()


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("cost to date", 1500, 58_000),
        ("wbc at birth", 9000, 30_000),
        ("birth weight", 1100, 4800),
        ("platelets", 100_000, 450_000),
        ("viral load", 19_000_000, 20_300_000),
    ],
)
def test_measurements_are_not_dates(opened, name, low, high):
    values = np.random.default_rng(1).integers(low, high, 40)
    assert column(opened, name, values).tolist() == values.tolist()


@pytest.mark.parametrize(
    "error", ["#NAME?", "#WERT!", "#NV", "#¿NOMBRE?", "#ДЕЛ/0!", "#Н/Д", "#####", "Err:502"]
)
def test_a_formula_s_error_is_a_gap_in_any_language(opened, error):
    source = opened(f"bmi;injury\n21,5;#NOF\n{error};{error}\n24;none\n")
    assert cells(source) == {"bmi": [21.5, None, 24], "injury": ["#NOF", None, "none"]}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_predict_s_output_reads_back_as_the_table_it_was(tmp_path, suffix):
    frame = pd.DataFrame({"+culture": ["-ve", "+ve", "=same", "@home"] * 10, "ill": ["-ve", "+ve"] * 20})
    table, model, out = (str(tmp_path / name) for name in ("t.csv", "m.bnmodel", f"out.{suffix}"))
    frame.to_csv(table, index=False)
    assert (
        run(["learn", table, "--target", "ill", "-o", model])
        == run(["predict", model, table, "-o", out])
        == 0
    )
    again = Study.open(out, target="ill")
    assert again.table.equals(Study.open(table, target="ill").table)
    assert again.source.frame["predicted"].tolist() == frame["ill"].tolist()


@pytest.mark.parametrize(
    ("write", "name"), [(pyreadstat.write_dta, "t.dta"), (pyreadstat.write_sav, "t.sav")]
)
def test_single_precision_gives_the_numbers_that_were_typed(tmp_path, write, name):
    typed = {"k": [5.1, 4.0, None, 0.07, 123456.7], "exact": [5.099999904632568, 0.1, 1, 2, 3]}
    write(pd.DataFrame(typed).astype({"k": "float32"}), tmp_path / name)
    assert cells(open_table(tmp_path / name)) == typed


def test_stata_s_own_floats(tmp_path):
    pd.DataFrame({"k": np.float32([5.1, 3.3])}).to_stata(tmp_path / "t.dta", write_index=False)
    assert cells(open_table(tmp_path / "t.dta")) == {"k": [5.1, 3.3]}


def spss(tmp_path, values, labels, level):
    extra = {"variable_value_labels": {"x": labels}} if labels else {}
    pyreadstat.write_sav(
        pd.DataFrame({"x": values}), tmp_path / "t.sav", variable_measure={"x": level}, **extra
    )
    return open_table(tmp_path / "t.sav")


@pytest.mark.parametrize("level", ["scale", "ordinal", "nominal"])
@pytest.mark.parametrize(
    ("low", "high", "middle"), [(0, 10, {}), (1, 4, {}), (1, 5, {3: "fair"}), (-3, 3, {})]
)
def test_a_scale_labelled_at_its_ends_is_a_number(tmp_path, level, low, high, middle):
    values = list(range(low, high + 1)) * 4
    source = spss(tmp_path, values, {low: "none", high: "worst"} | middle, level)
    assert cells(source)["x"] == values and not said(source)


def test_only_a_code_beyond_the_scale_is_offered_as_a_gap(tmp_path):
    (notice,) = spss(tmp_path, [*range(11), 99], {0: "none", 10: "worst", 99: "refused"}, "scale").notices
    assert notice.remedy.changes == {"x": {"gap_codes": ("99",)}}


def test_nominal_numbers_are_labels_unless_plainly_measured(tmp_path):
    wards = spss(tmp_path, [10, 2, 1] * 4, {}, "nominal").frame["x"]
    assert wards.cat.categories.tolist() == ["1", "2", "10"]
    assert spss(tmp_path, list(range(20, 90)) * 4, {}, "nominal").frame["x"].dtype == float


def test_a_quoted_question_mark_in_arff_is_a_label_where_it_is_declared(tmp_path):
    head = "@relation r\n@attribute a {'?', x}\n@attribute b {x, y}\n@attribute n real\n@data\n"
    (tmp_path / "t.arff").write_text(head + "'?',x,'?'\n?,y,1\nx,y,2\n\"?\",'?',?\n")
    assert cells(open_table(tmp_path / "t.arff")) == {
        "a": ["'?'", None, "x", "'?'"],
        "b": ["x", "y", "y", None],
        "n": [None, 1, 2, None],
    }
    assert Study.open(tmp_path / "t.arff", target="b").table["a"].isna().tolist() == [False, True, False]
