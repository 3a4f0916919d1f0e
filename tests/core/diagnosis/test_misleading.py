"""Tables and cases that would get a wrong answer with no word of it."""

import numpy as np
import pandas as pd
import pytest

from tests.support.clinic import table
from workbench import Study, WorkbenchError, load_model
from workbench.core.data.variable import Variable, interval_labels
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")


def patients(count, seed, age=45):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Gewicht kg": rng.lognormal(4.3, 0.2, count).round(1),
            "Alter": rng.normal(age, 11, count).clip(18).round(),
            "Temp": rng.normal(37.3, 0.7, count).round(1),
            "CRP": rng.lognormal(2, 1.2, count).round(1),
        }
    )


@pytest.fixture(scope="module")
def model():
    rows = patients(1500, 0)
    ranks = rows.rank(pct=True).sum(axis=1) + np.random.default_rng(1).normal(0, 0.2, len(rows))
    return Study.open(rows.assign(krank=np.where(ranks > 2.2, "yes", "no")), target="krank").learn(
        "naive_bayes"
    )


@pytest.mark.parametrize(
    ("name", "factor", "offset"),
    [
        ("Gewicht kg", 2.2, 0),
        ("Gewicht kg", 1 / 2.2, 0),
        ("Temp", 1.8, 32),
        ("Alter", 12, 0),
        ("CRP", 0.1, 0),
    ],
)
def test_a_column_in_another_unit_stops_the_scoring_until_it_is_vouched_for(model, name, factor, offset):
    rows = patients(200, 2)
    rows[name] = rows[name] * factor + offset
    with pytest.raises(WorkbenchError, match=f"'{name}' looks to be in another unit.*same_unit"):
        model.predict_proba(rows)
    assert model.predict_proba(rows, same_unit=[name]).shape == (200, 2)


@pytest.mark.parametrize("count", [6, 30, 300])
@pytest.mark.parametrize("age", [28, 45, 70, 88])
def test_patients_who_are_merely_older_or_younger_are_scored(model, age, count):
    assert model.score_table(patients(count, 3, age))["predicted"].notna().all()


def infections(count, seed, share=0.3):
    rng = np.random.default_rng(seed)
    ill = rng.random(count) < share
    skewed, plain = rng.lognormal(1 + 3 * ill, 1.1).round(1) + 0.1, rng.lognormal(1 + ill, 0.3).round(1)
    return pd.DataFrame({"CRP": skewed, "lactate": plain, "ill": np.where(ill, "yes", "no")})


@pytest.mark.parametrize("learner", ["score", "naive_bayes"])
def test_another_unit_is_told_from_another_case_mix(learner, tmp_path):
    Study.open(infections(800, 0), target="ill").learn(learner).save(tmp_path / "m.bnmodel")
    model = load_model(tmp_path / "m.bnmodel")
    for share in (0, 0.05, 0.7, 1):
        assert model.score_table(infections(200, 1, share))["predicted"].notna().all()
    for factor in (0.1, 10):
        rows = infections(200, 2)
        with pytest.raises(WorkbenchError, match="'CRP' looks to be in another unit"):
            model.score_table(rows.assign(CRP=rows["CRP"] * factor))


def test_headers_match_whatever_their_case_and_spacing(model):
    rows = patients(20, 4)
    respelled = rows.rename(columns={"Gewicht kg": "GEWICHT_KG", "Alter": " alter"})
    assert model.score_table(respelled).equals(model.score_table(rows))
    with pytest.raises(WorkbenchError, match="could each be 'Alter'"):
        model.score_table(respelled.assign(ALTER=1))


def test_a_row_says_what_it_was_scored_without(model):
    assert (model.score_table(patients(9, 4).drop(columns="Alter"))["flags"] == "no column: Alter").all()
    rows = patients(3, 4).assign(Alter=[680, np.nan, np.nan])
    rows.iloc[1] = rows.iloc[0].where(rows.columns != "Alter")
    rows.iloc[2] = np.nan
    scores = model.score_table(rows)
    assert scores["flags"][[0, 2]].tolist() == ["far out of range: Alter", "no findings"]
    assert scores["p_yes"][0] == scores["p_yes"][1]


@pytest.mark.parametrize("age", [-5, 680])
def test_an_unbelievable_number_gets_no_answer(model, age):
    with pytest.raises(WorkbenchError, match=r"Alter.*too far outside the training range"):
        model.diagnose({"Alter": age})
    assert [each.kind for each in model.diagnose({"Alter": 104, "CRP": 3000}).cautions][:2] == [
        "out_of_range"
    ] * 2


def test_intervals_of_whole_numbers_name_only_what_they_hold(model):
    assert interval_labels((1, 2, 4.5), whole=True) == ("under 1", "1", "2 to 4", "5 and over")
    assert interval_labels((1, 2), whole=True, span=(0, 3)) == ("0", "1", "2 and over")
    age = model.core.findings[model.core.index["Alter"]]
    for state, label in enumerate(age.labels[1:-1], 1):
        assert (age.intervals(np.array(label.split(" to "), float)) == state).all()


def repeating(rows_behind, sick=500):
    """y causes a, and b mostly repeats a."""
    a, b = (Variable(name, ("no", "yes"), counts=(500, 500)) for name in "ab")
    outcome = Variable("y", ("no", "yes"), counts=(1000 - sick, sick))
    cpts = (
        table([2], [[0.9, 0.1], [0.1, 0.9]], [500, 500]),
        table([0, 2], [[0.99, 0.01], [0.99, 0.01], [0.01, 0.99], [0.01, 0.99]], rows_behind),
        table([], [[0.5, 0.5]], [1000]),
    )
    card = Card(learner="tan", rows=1000, positive="yes")
    return Model((a, b), outcome, (Member((a, b, outcome), (Network(cpts),)),), card)


def test_a_finding_that_another_repeats_shows_its_effect_alone():
    repeated = diagnose(repeating([450, 50, 50, 450]), {"a": "yes", "b": "yes"}).influences[1]
    assert (repeated.finding, repeated.weight, repeated.repeated) == ("b", 0, True)
    assert repeated.alone == pytest.approx(np.log(0.892 / 0.108))


def test_few_patients_are_noticed_behind_a_muted_finding_and_behind_an_unlikely_outcome():
    (thin,) = diagnose(repeating([450, 50, 497, 3]), {"a": "yes", "b": "yes"}).caveats
    assert (thin.patients, thin.outcome) == (3, "yes")
    (rare,) = diagnose(repeating([450, 50, 50, 450], sick=8), {"a": "no"}).caveats
    assert (rare.patients, rare.outcome) == (8, "yes")
