"""Bounds, units, pairs, lists, codes and scales, from a table's cell to a diagnosis."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench import Study, load_model, read_table
from workbench.core.data.order import natural_order
from workbench.core.data.parts import find_parts
from workbench.core.data.positive import positive_label
from workbench.core.data.units import Measure, split_unit
from workbench.core.data.values import parse_pair, parse_value, typed_value
from workbench.core.data.variable import Variable, interval_labels
from workbench.core.errors import WorkbenchError

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
SYMPTOMS = ["cough", "fever", "rash", "short of breath"]


@pytest.fixture(scope="module")
def clinic():
    """A table as a clinic keeps it, and the truth behind its cells."""
    rng, rows = np.random.default_rng(0), 600
    ill = rng.random(rows) < 0.4
    truth = pd.DataFrame({"dimer": rng.lognormal(6 + 1.3 * ill, 0.6).round()})
    truth["high"], truth["low"] = rng.normal(125 + 20 * ill, 12).round(), rng.normal(78 + 10 * ill, 7).round()
    truth["glucose"] = rng.normal(100 + 40 * ill, 20).round()
    ticks = rng.random((rows, 4)) < np.where(ill[:, None], [0.3, 0.8, 0.3, 0.3], 0.3)
    truth[SYMPTOMS] = ticks
    table = {
        "dimer": [">1000" if value > 1000 else f"{value:.0f}" for value in truth["dimer"]],
        "bp": [f"{high:.0f}/{low:.0f}" for high, low in zip(truth["high"], truth["low"], strict=True)],
        "glucose": [f"{g / 18.016:.4f} mmol/L" if g % 4 == 0 else f"{g:.0f} mg/dL" for g in truth["glucose"]],
        "symptoms": ["; ".join(np.array(SYMPTOMS)[row]) or "none" for row in ticks],
        "icd": np.where(rng.random(rows) < 0.2 + 0.5 * ill, "345.10", rng.choice(["345.1", "401.9"], rows)),
        "pain": rng.choice(["severe", "none", "mild", "moderate"], rows),
        "ill": np.where(ill, "yes", "no"),
    }
    return pd.DataFrame(table), truth


@pytest.fixture(scope="module")
def model(clinic, tmp_path_factory):
    path = tmp_path_factory.mktemp("values") / "clinic.bnmodel"
    with warnings.catch_warnings(action="ignore"):
        Study.open(clinic[0], target="ill").learn("naive_bayes").save(path)
    return load_model(path)


@pytest.mark.parametrize(
    ("text", "number", "bound", "unit"),
    [
        ("7,8", 7.8, "", ""),
        (">1000", 1000.1, ">", ""),
        ("< 0.01 ng/mL", 0.009, "<", "ng/mL"),
        ("≥ 60", 60, "≥", ""),
        (">=60", 60, "≥", ""),
        ("＜14", 13.9, "<", ""),
        ("Less than 5", 4.9, "<", ""),
        ("90+", 90, "≥", ""),
        ("<-2", -2.1, "<", ""),
        ("7.2 x10^9/L", 7.2, "", "x10^9/L"),
        ("7.2 10³/µL", 7.2, "", "10³/µL"),
        ("1e3", 1000, "", ""),
    ],
)
def test_a_value_has_a_number_a_bound_and_a_unit(text, number, bound, unit):
    value = parse_value(text)
    assert (value.number, value.bound, value.unit) == (number, bound, unit)


@pytest.mark.parametrize("text", ["", ">", "1 200", "120/80", "40-59", "<5+", "1e999", "nan", "1.2.3"])
def test_other_texts_are_no_values(text):
    assert parse_value(text) is None


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(-(10**6), 10**6), st.integers(0, 4), st.sampled_from("<>"))
def test_a_strict_bound_lies_just_past_its_limit(digits, decimals, sign):
    limit = digits / 10**decimals
    past = (parse_value(f"{sign}{limit}").number - limit) * (1 if sign == ">" else -1)
    assert 0 < past < 0.11


def test_a_pair_shares_its_unit():
    assert parse_pair("120 / 80 mmHg") == ("120 mmHg", "80 mmHg")
    assert parse_pair("1/2/2024") is None


# The factors are those that laboratories publish.
@pytest.mark.parametrize(
    ("name", "unit", "typed", "expected"),
    [
        ("glucose", "mg/dL", "7.8 mmol/L", 7.8 * 18.016),
        ("Glukose (mmol/l)", "", "180 MG/DL", 9.99),
        ("S-Kreatinin", "µmol/L", "1 mg/dl", 88.4),
        ("hdl_cholesterol_mg_dl", "", "1 mmol/L", 38.67),
        ("Urea nitrogen", "mg/dL", "1 mmol/L", 2.8),
        ("urea", "mg/dL", "1 mmol/L", 6.006),
        ("bilirubin", "umol/L", "1 mg%", 17.1),
        ("calcium", "mg/dL", "5 mEq/L", 10.02),
        ("Na", "mmol/L", "140 mEq/L", 140),
        ("Hb", "g/dL", "135 g/L", 13.5),
        ("hba1c_percent", "", "48 mmol/mol", 6.54),
        ("HbA1c", "mmol/mol", "7 %", 53),
        ("weight_kg", "", "154 lbs", 69.85),
        ("temp_c", "", "98.6 °F", 37),
        ("wbc", "10^9/L", "7200 /µL", 7.2),
        ("wbc", "x10³/uL", "7.2 10E9/L", 7.2),
        ("pO2", "mmHg", "10 kPa", 75.01),
        ("ALT", "IU/L", "1 µkat/L", 60),
        ("age_years", "", "18 months", 1.5),
        ("pulse", "beats/min", "80 bpm", 80),
        ("eGFR", "mL/min/1.73m²", "60 ml/min/1.73 m2", 60),
    ],
)
def test_units_convert(name, unit, typed, expected):
    measure = Measure(name, unit=unit)
    assert typed_value(typed, measure).in_unit_of(measure).number == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("name", "unit", "given"),
    [
        ("glucose", "mg/dL", "kg"),
        ("glucose", "", "mmol/L"),
        ("ferritin", "ng/mL", "pmol/L"),
        ("albumin creatinine ratio", "mg/g", "mg/mmol"),
        ("ratio", "mg/g", "mmol/mol"),
        ("weight", "kg", "10^9^9^9/L"),
    ],
)
def test_a_unit_that_cannot_be_converted_is_refused_by_name(name, unit, given):
    with pytest.raises(WorkbenchError) as refusal:
        Measure(name, unit=unit).convert(1.0, given)
    assert f"'{given}'" in str(refusal.value)


def test_conversions_can_be_had_as_data():
    assert Measure("temperature", unit="°C").conversions()["°f"] == pytest.approx((5 / 9, -160 / 9))
    assert "kg" not in Measure("glucose", unit="mg/dL").conversions()


@pytest.mark.parametrize("name", ["vitamin d", "cystatin_c", "IgG", "pain (worst)", "troponin t"])
def test_most_names_hold_no_unit(name):
    assert split_unit(name) == (name, "")


@pytest.mark.parametrize(
    "labels",
    [
        "none|mild|moderate|severe|unknown",
        "<40|40-59|60+",
        "under $11k|$11-$25k|$25-$50k|>$50k",
        "none|1-5|6-10|11 or more",
        "Stage I|Stage IIA|Stage IIB|Stage IV|Stage IX",
        "T1|T2|T10",
        "negative|trace|+|++|+++",
        "Never|Sometimes|Often|Always",
        "low|normal|high",
        "keine|leicht|schwer",
    ],
)
def test_labels_keep_their_natural_order(labels):
    labels = tuple(labels.split("|"))
    assert natural_order(tuple(sorted(labels))) == labels


@pytest.mark.parametrize(
    "cells",
    [
        [f"{last}, {first}" for last in ("Ng", "Diaz", "Roth", "Ito") for first in ("Ann", "Bo", "Cy", "Di")],
        ["A/A", "A/G", "G/G"],
        ["Yes, daily", "Yes, sometimes", "No", "No, never"],
        [f"{month}/{year}" for month in range(1, 13) for year in range(1960, 1970)],
        [f"6/{size}" for size in (5, 6, 9, 12, 18, 24, 36, 60)],
        [f"{tenths / 10:g}".replace(".", ",") for tenths in range(10, 90)],
    ],
)
def test_names_genotypes_dates_and_fractions_are_not_split(cells):
    assert not find_parts("x", dict.fromkeys(cells, 9))


@pytest.mark.parametrize("as_file", [False, True])
def test_a_table_gives_the_truth_behind_its_cells(clinic, tmp_path, as_file):
    cells, truth = clinic
    cells.to_csv(tmp_path / "clinic.csv", index=False)
    table = Study.open(tmp_path / "clinic.csv" if as_file else cells, target="ill").table
    assert table["dimer"].tolist() == truth["dimer"].where(truth["dimer"] <= 1000, 1000.1).tolist()
    assert (
        table[["bp systolic", "bp diastolic"]].to_numpy().tolist()
        == truth[["high", "low"]].to_numpy().tolist()
    )
    assert table["glucose"].tolist() == pytest.approx(truth["glucose"].tolist(), abs=0.01)
    for symptom in SYMPTOMS:
        assert (table[f"symptoms: {symptom}"] == "yes").tolist() == truth[symptom].tolist()
    assert list(table["icd"].cat.categories) == ["345.1", "345.10", "401.9"]
    assert list(table["pain"].cat.categories) == ["none", "mild", "moderate", "severe"]
    assert not {"bp", "symptoms"} & set(table)


def test_the_user_can_keep_a_column_whole_exclude_it_or_reorder_it(clinic, tmp_path):
    clinic[0].to_csv(tmp_path / "clinic.csv", index=False)
    options = {"labels": "symptoms", "exclude": "bp", "order": {"pain": ["severe", "mild"]}}
    Study.open(tmp_path / "clinic.csv", target="ill", **options).save(tmp_path / "clinic.bnstudy")
    table = Study.open(tmp_path / "clinic.bnstudy").table
    assert list(table) == ["dimer", "glucose", "symptoms", "icd", "pain", "ill"]
    assert list(table["pain"].cat.categories) == ["severe", "mild", "none", "moderate"]
    assert not any(name.startswith("symptoms:") for name in Study.open(clinic[0], target="symptoms").table)


def test_a_limit_is_read_as_the_file_writes_its_numbers(tmp_path):
    cells = ["12,5", "300", "1.250", "45,2", "<0,5", ">2.000"]
    (tmp_path / "t.csv").write_text("id;crp\n" + "".join(f"{at};{cell}\n" for at, cell in enumerate(cells)))
    assert read_table(tmp_path / "t.csv")["crp"].tolist() == [12.5, 300, 1250, 45.2, 0.49, 2000.1]


def test_a_measurement_typed_in_two_ways_is_a_number_unless_labels_are_asked_for(tmp_path):
    cells = [f"{36 + at % 20 / 10:.{1 + at // 100}f}" for at in range(200)]
    pd.DataFrame({"temp": cells, "y": ["a", "b"] * 100}).to_csv(tmp_path / "t.csv", index=False)
    assert Study.open(tmp_path / "t.csv", target="y").table["temp"].tolist() == list(map(float, cells))
    assert (
        Study.open(tmp_path / "t.csv", target="y", labels="temp", include="temp").table["temp"].nunique()
        == 40
    )


def test_one_case_a_table_and_external_validation_agree(clinic, model, tmp_path):
    cells = clinic[0][:40]
    single = [model.diagnose(row.drop("ill")).probabilities["yes"] for _, row in cells.iterrows()]
    assert model.predict_proba(cells)[:, 1] == pytest.approx(single)
    cells.to_csv(tmp_path / "t.csv", index=False)
    log_loss = -np.log(np.where(cells["ill"] == "yes", single, 1 - np.array(single))).mean()
    validation = Study.open(tmp_path / "t.csv").evaluate_model(model).validation
    predictions = validation.predictions[validation.subject.key]
    assert -np.log(predictions.probabilities[0, np.arange(40), predictions.y]).mean() == pytest.approx(
        log_loss
    )


def test_a_case_takes_the_whole_or_its_parts(model):
    parts = {"bp systolic": 150, "bp diastolic": 95} | {f"symptoms: {s}": "no" for s in SYMPTOMS}
    expected = model.diagnose(parts | {"symptoms: fever": "yes", "symptoms: rash": "yes"}).probabilities
    for case in (
        {"BP": "150/95", "symptoms": "Rash, fever"},
        {"bp systolic": "150/95", "symptoms": ["fever", "rash"]},
    ):
        assert model.diagnose(case).probabilities == expected
    with pytest.raises(WorkbenchError, match=r"'fevr'.*'fever'"):
        model.diagnose({"symptoms": "cough; fevr"})
    assert model.diagnose({"dimer": ">1000"}).probabilities["yes"] > 0.7


def test_a_bound_allows_every_interval_beyond_it():
    cuts = (10.0, 20.0, 40.0)
    variable = Variable("troponin", interval_labels(cuts), cuts, span=(0, 100))
    assert variable.beyond(parse_value("≥15")).tolist() == [0, 0.5, 1, 1]
    assert variable.beyond(parse_value(">50")) is None


def test_a_bound_within_the_range_is_the_mixture_of_what_it_allows(model):
    glucose = model.core.findings[model.core.index["glucose"]]
    bound = f">={glucose.cuts[0]}"
    expected = model.diagnose({"glucose": list(glucose.labels[1:])}).probabilities["yes"]
    assert len(glucose.cuts) > 1
    assert model.diagnose({"glucose": bound}).probabilities["yes"] == pytest.approx(expected)
    assert model.predict_proba(pd.DataFrame({"glucose": [bound, "90"]}))[0, 1] == pytest.approx(expected)


def test_a_misspelled_choice_is_flagged_and_not_taken_for_no(model):
    flags = model.score_table(pd.DataFrame({"symptoms": ["cough; fevr", "cough; hiccups", "cough"]}))["flags"]
    assert "unusable: symptoms: fever;" in flags[0] and flags[1] == flags[2]


def test_a_choice_that_few_patients_have_is_not_stored(clinic):
    table = Study.open(
        clinic[0].assign(symptoms=clinic[0]["symptoms"].mask(clinic[0].index < 8, "cough; Dr Roth")),
        target="ill",
        min_patients=10,
    ).table
    assert "symptoms: cough" in table and "symptoms: Dr Roth" not in table


def _with_troponin(cells):
    """A study in which a troponin from 10 to 60 tells the outcome, with its cells written by `cells`."""
    random = np.random.default_rng(0)
    troponin = np.exp(random.normal(3, 1, 300)).round(1)
    ill = np.where(random.random(300) < troponin / (troponin + 20), "yes", "no")
    rows = (f"{cells(value, row)};{ill[row]}" for row, value in enumerate(troponin))
    return Study.paste("\n".join(["troponin;ill", *rows]), target="ill"), troponin


@pytest.mark.parametrize(
    ("low", "number"), [("unter 10", 9.9), ("<10 ng/L", 9.9), ("<LOD", 0), ("not detected", 0)]
)
def test_a_result_under_the_limit_is_a_low_number_however_it_is_written(low, number):
    study, troponin = _with_troponin(lambda value, _: low if value < 10 else value)
    assert study.table["troponin"].tolist() == np.where(troponin < 10, number, troponin).tolist()
    answer = study.learn("naive_bayes").diagnose({"troponin": low})
    assert answer.probabilities["yes"] < answer.prevalence["yes"]


@pytest.mark.parametrize("every", [1.5, 4])
def test_a_test_that_is_often_not_done_is_still_a_number(every):
    study, troponin = _with_troponin(lambda value, row: "nicht bestimmt" if row % (2 * every) < 2 else value)
    made = np.arange(300) % (2 * every) >= 2
    np.testing.assert_array_equal(study.table["troponin"], np.where(made, troponin, np.nan))
    assert "stray_text" in [notice.kind for notice in study.notices]


def test_a_gap_code_that_is_entered_for_a_patient_gets_a_caution():
    study, _ = _with_troponin(lambda value, row: value if row % 10 else 9999)
    model = study.learn("naive_bayes")
    (caution,) = model.diagnose({"troponin": 9999}).cautions
    assert caution.message.startswith("troponin = 9999 counts as unknown")
    assert not model.diagnose({"troponin": 20}).cautions


@pytest.mark.parametrize(
    ("positive", "other"), [("+ve", "-ve"), ("confirmed", "ruled out"), ("embolism", "embolism excluded")]
)
def test_a_clinics_shorthand_says_which_outcome_is_positive(positive, other):
    assert positive_label([positive, other]) == positive_label([other, positive]) == positive


def test_no_choice_in_another_language_is_no_finding():
    rows = dict.fromkeys(["keine", "Husten", "Fieber", "Husten; Fieber"], 10)
    assert list(find_parts("Symptome", rows)) == ["Symptome: Fieber", "Symptome: Husten"]
