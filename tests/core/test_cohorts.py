"""Filters, derived columns, outcomes from a cut, and the flow of patients."""

import json

import numpy as np
import pandas as pd
import pytest

from workbench import Study, WorkbenchError, load_model
from workbench.cli.main import run
from workbench.core.data.formulas.syntax import FormulaError

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")

BMI = {"bmi": "weight / height ** 2"}
GAP = None


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(0), 500
    height, bmi = rng.normal(1.7, 0.1, rows).round(2), rng.normal(27, 5, rows)
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D")
    frame = pd.DataFrame(
        {
            "age": rng.integers(5, 90, rows).astype(float),
            "site": rng.choice(["A", "B", "C"], rows),
            "weight": (bmi * height**2).round(1),
            "height": height,
            "onset": seen - pd.to_timedelta(rng.integers(1, 60, rows), "D"),
            "seen": seen,
            "hba1c": (6.2 + (bmi - 27) / 6 + rng.normal(0, 0.6, rows)).round(1),
        }
    )
    frame.loc[:9, "age"] = frame.loc[20:29, "hba1c"] = np.nan
    return frame


@pytest.fixture(scope="module")
def table(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "registry.csv"
    frame.to_csv(path, index=False)
    return path


SMALL = pd.DataFrame(
    {
        "age": [10, 20, np.nan, 70],
        "d.time": [1, 2, 3, 4],
        "site": ["A", "C", None, "b"],
        "heart rate": [60, 70, 81, 90],
        "from": pd.to_datetime(["2020-01-01", "2020-02-01", None, "2021-01-01"]),
        "class": ["yes", "no", "yes", "no"],
    }
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("-2 ** 2 + age", [6, 16, GAP, 66]),
        ("`heart rate` / d.time", [60, 35, 27, 22.5]),
        ("age / (d.time - 1)", [GAP, 20, GAP, 70 / 3]),
        ("18 <= AGE < 65", ["no", "yes", GAP, "no"]),
        ("age >= 18 AND site != 'c'", ["no", "no", GAP, "yes"]),
        ("age > 18 or class == yes", ["yes", "yes", "yes", "yes"]),
        ("age > 18 and not class", ["no", "yes", "no", "yes"]),
        ("site not in ('A', 'B')", ["no", "yes", GAP, "no"]),
        ("'2021-01-01' - from", [366, 335, GAP, 0]),
        ("from + 31 >= '2020-02-02'", ["no", "yes", GAP, "yes"]),
        ("year(from)", [2020, 2020, GAP, 2021]),
        ("if(missing(age), 'unknown', site)", ["A", "C", "unknown", "b"]),
        ("round(d.time / 2) + max(age, 15)", [16, 21, GAP, 72]),
        ("class + (age > 15)", [1, 1, GAP, 1]),
    ],
)
def test_worked_expressions(expression, expected):
    found = Study.open(SMALL, derive={"new": expression}).source.frame["new"]
    assert [GAP if pd.isna(value) else value for value in found] == expected


def test_random_arithmetic_agrees_with_python():
    rng = np.random.default_rng(0)

    def made(depth):
        if not depth:
            return str(rng.choice(["a", "b", "2", "0.5"]))
        text = f"{made(depth - 1)} {rng.choice(['+', '-', '*', '- -'])} {made(rng.integers(depth))}"
        return f"({text}) / a ** 2" if rng.random() < 0.3 else text

    study = Study.open(pd.DataFrame({"a": [1.5], "b": [-3.25]}))
    for text in (made(3) for _ in range(60)):
        found = study.change(derive={"c": text}).source.frame["c"][0]
        assert found == pytest.approx(eval(text, {"a": 1.5, "b": -3.25}))


@pytest.mark.parametrize(
    ("expression", "place", "words"),
    [
        ("agee > 1", "agee", "Did you mean 'age'"),
        ("heart rate > 1", "rate", "backticks"),
        ("age > 1 & age < 9", "&", "Write 'and'"),
        ("site == 'Z'", "'Z'", "no value of 'site'"),
        ("site > 1", "site", "is text"),
        ("from * 2 > 1", "from * 2", "date"),
        ("age > 1 and d.time", "d.time", "not a yes or a no"),
        ("(age > 1", "", "never closed"),
        ("open('x')", "open", "no function"),
        ("__import__('os').getcwd()", ".", "cannot stand here"),
        ("age.__class__", "age.__class__", "no column"),
        ("[x for x in age]", "[", "cannot stand here"),
        ("1" + "+1" * 500, "", "nested"),
    ],
)
def test_a_mistake_points_to_its_place_and_no_code_runs(expression, place, words):
    with pytest.raises(FormulaError, match=words) as caught:
        Study.open(SMALL, where=expression)
    assert expression[caught.value.start : caught.value.end] == place


@pytest.mark.parametrize(
    ("derive", "words"),
    [({"a": "b", "b": "a"}, "each other"), ({"age": "1"}, "already"), ("age > 1", "NAME")],
)
def test_impossible_derivations_are_refused(derive, words):
    with pytest.raises(WorkbenchError, match=words):
        Study.open(SMALL, derive=derive)


def test_a_gap_code_is_a_gap_in_what_is_derived_also_when_it_is_set_later():
    study = Study.open(SMALL, derive={"twice": "2 * age"})
    assert study.change(gap_code="age=20").source.frame["twice"].isna().tolist() == [False, True, True, False]
    assert study.change(exclude="site").source is study.source
    assert "twice" not in study.change(derive={"twice": ""}).source.frame


def test_the_flow_counts_every_exclusion(frame):
    study = Study.open(frame, where="age >= 18 and site != 'C'", target="hba1c >= 6.5")
    adults = frame[frame.age >= 18]
    kept = adults[adults.site != "C"]
    assert [step.excluded for step in study.flow] == [
        (frame.age < 18).sum(),
        10,
        len(adults) - len(kept),
        kept.hba1c.isna().sum(),
    ]
    assert study.table.index.equals(kept.dropna().index) and study.flow[-1].remaining == len(study.table)
    assert ((study.table["hba1c >= 6.5"] == "yes") == (kept.dropna().hba1c >= 6.5)).all()


def test_the_flow_does_not_name_a_patient(frame):
    study = Study.open(frame.assign(mrn=np.arange(500) + 4000), where="mrn != 4321", target="site")
    assert [(step.reason, step.excluded) for step in study.flow] == [("Did not meet a condition on 'mrn'", 1)]


def test_an_outcome_from_a_cut_excludes_all_that_shares_its_sources(frame):
    derive = {"mmol": "10.93 * hba1c - 23.5", "ratio": "hba1c / age", "diabetes": "mmol >= 48"}
    study = Study.open(frame, derive=derive, target="diabetes")
    assert list(study.table) == ["age", "site", "weight", "height", "diabetes"]
    assert "hba1c" in study.change(include="hba1c").table


@pytest.mark.parametrize("learner", ["score", "ccbn", "fbc"])
def test_a_model_works_out_its_derived_findings(frame, learner, tmp_path):
    derive = BMI | {"delay": "seen - onset", "central": "site == 'A' and delay < 30"}
    study = Study.open(frame, derive=derive, target="hba1c >= 6.5", exclude="weight,height,site")
    study.learn(learner).save(tmp_path / "m.bnmodel")
    model = load_model(tmp_path / "m.bnmodel")
    raw = {"weight": 98, "height": 1.75, "site": "a", "onset": "2024-02-20", "seen": "2024-03-01"}
    result = model.diagnose(raw, "yes")
    assert result.findings == {"bmi": "32", "delay": "10", "central": "yes"}
    assert result.probabilities == model.diagnose({"bmi": 32, "delay": 10, "central": "yes"}).probabilities
    assert result.probabilities["yes"] > 0.6 > model.diagnose(raw | {"weight": 60}).probabilities["yes"]
    by_hand = frame.assign(bmi=frame.weight / frame.height**2, delay=(frame.seen - frame.onset).dt.days)
    by_hand["central"] = np.where((frame.site == "A") & (by_hand.delay < 30), "yes", "no")
    expected = model.predict_proba(by_hand[["age", "bmi", "delay", "central"]])
    np.testing.assert_allclose(model.predict_proba(frame), expected)
    with pytest.raises(WorkbenchError, match="takes a date"):
        model.diagnose({"seen": "Tuesday"})


def test_a_saved_study_and_the_flags_give_the_same_cohort(table, frame, tmp_path, capsys):
    def printed(*arguments):
        assert not run([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out)

    study = Study.open(table, where="site != 'C'", derive=BMI | {"dm": "hba1c >= 6.5"}, target="dm")
    study.save(tmp_path / "s.bnstudy")
    flags = [
        "--where",
        "site != 'C'",
        "--derive",
        "bmi = weight / height ** 2",
        "--derive",
        "dm=hba1c >= 6.5",
    ]
    shown = printed("inspect", table, *flags, "--target", "dm")
    assert shown == printed("inspect", tmp_path / "s.bnstudy")
    assert shown["flow"][-1]["remaining"] == len(study.table)
    study.learn("naive_bayes").save(tmp_path / "m.bnmodel")
    elsewhere = printed("evaluate", table, "--model", tmp_path / "m.bnmodel", "--where", "site == 'C'")
    assert elsewhere["rows"] == frame[frame.site == "C"].hba1c.count() and not elsewhere["optimistic"]


def test_a_pattern_gives_many_columns_a_role_or_a_tier(frame):
    study = Study.open(frame, target="site", exclude="*EIGHT", learner="ccbn", tier=[["age"], ["*"]])
    assert list(study.table) == ["age", "hba1c", "site"]
    assert study.settings.tiers == (("age",), ("hba1c", "site"))


def test_dates_that_can_be_read_two_ways_are_not_guessed_for_an_expression():
    text, derive = "came,left\n01/02/2024,01/03/2024\n02/04/2024,03/04/2024\n", {"stay": "left - came"}
    with pytest.raises(WorkbenchError, match="day_first=True"):
        Study.paste(text, derive=derive)
    assert Study.paste(text, derive=derive, day_first=True).source.frame["stay"].tolist() == [29, 1]
    assert Study.paste(text, derive=derive, day_first=False).source.frame["stay"].tolist() == [1, 29]
