import re

import numpy as np
import pandas as pd
import pytest

from workbench.core.data.preparation import prepare
from workbench.core.data.ramps import cut_ramps
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.diagnosis.batch import score_table
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import make_settings
from workbench.core.learning.training import Training
from workbench.core.report.model_card import model_card
from workbench.core.report.soft_cuts import soft_cuts

AGES = np.linspace(30, 80, 101)


def smooth(age):
    return 1 / (1 + np.exp(-(age - 55) / 10))


def table(risk, rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    age, smoker = rng.uniform(30, 80, rows).round(1), rng.choice(["no", "yes"], rows)
    return pd.DataFrame(
        {"age": age, "smoker": smoker, "y": np.where(rng.random(rows) < risk(age), "yes", "no")}
    )


def model_of(frame, learner="ccbn", columns=None, **settings):
    cohort = prepare(frame, Schema(target="y", columns=columns or {}))
    return learn(Training(cohort), make_settings(learner, settings)).model


def curve(model, ages=AGES):
    return score_table(model, pd.DataFrame({"age": ages, "smoker": "no"})).probabilities[:, 1]


def ramps_of(frame, cuts):
    cohort = prepare(frame, Schema(target="y"))
    return cut_ramps(cohort.findings[0], cohort.y, cohort.n_classes, cuts)


@pytest.mark.parametrize("learner", ["ccbn", "fbc", "tan"])
def test_a_smooth_risk_has_no_cliff_and_comes_closer_to_the_truth(learner):
    soft, sharp = (curve(model_of(table(smooth), learner, calibrate=each)) for each in (True, False))
    assert abs(np.diff(soft)).max() < 0.05 < 0.15 < abs(np.diff(sharp)).max()
    assert abs(soft - smooth(AGES)).mean() < 0.8 * abs(sharp - smooth(AGES)).mean()


def test_a_committee_has_no_cliff():
    assert abs(np.diff(curve(model_of(table(smooth, 500), "committee", members=8)))).max() < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_real_threshold_stays_sharp(seed):
    model = model_of(table(lambda age: np.where(age >= 60, 0.9, 0.1), seed=seed))
    below, above = curve(model, [59.5, 60.5])
    assert below < 0.17 and above > 0.83


def test_a_threshold_between_whole_numbers_has_no_ramp():
    frame = table(lambda age: age >= 60).assign(age=lambda rows: rows["age"] // 1)
    assert ramps_of(frame, (60.0,)).tolist() == [[60, 60]]


def test_a_threshold_is_softer_where_fewer_patients_place_it():
    def width(rows):
        frames = (table(lambda age: np.where(age >= 60, 0.7, 0.3), rows, seed) for seed in range(9))
        return np.median([np.ptp(ramps_of(frame, (60.0,))) for frame in frames])

    assert width(100) > 2 * width(1000) > 20 * width(10_000)


def test_a_cut_that_the_user_set_stays_sharp():
    model = model_of(table(smooth), columns={"age": ColumnSettings(cut_method="manual", cuts=(50.0,))})
    first, below, above, last = curve(model, [30, 49.99, 50, 80])
    assert first == below < above - 0.3 and above == last


def test_the_answer_moves_over_the_range_that_the_words_give():
    model = model_of(table(smooth, 200))
    (words,) = soft_cuts(model.members[0]).values()
    cut, low, high = map(float, re.fullmatch(r"(\S+) \(from (\S+) to (\S+)\)", words).groups())
    answers = curve(model, [low - 5, low, cut, high, high + 5])
    assert answers[0] == answers[1] < answers[2] < answers[3] == answers[4]
    assert "both sides" in dict(model_card(model))["Method"]


def test_a_diagnosis_reads_the_number_as_a_table_does_and_explains_it():
    model = model_of(table(smooth))
    age = model.findings[0].cuts[0] + 0.4
    result = diagnose(model, {"age": age, "smoker": "no"}, outcome="yes")
    risk, (influence, _) = result.probabilities["yes"], result.influences
    assert risk == pytest.approx(curve(model, [age])[0], abs=1e-12)
    odds = risk / (1 - risk) / (influence.without / (1 - influence.without))
    assert influence.weight == pytest.approx(np.log(odds))


@pytest.mark.parametrize("seed", range(20))
def test_ramps_hold_their_cuts_and_keep_their_order_whatever_the_numbers(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, 2, 80).round(seed % 3) * 10.0 ** rng.integers(-200, 200)
    frame = pd.DataFrame({"x": values, "y": np.arange(80) % (2 + seed % 3)})
    cuts = np.unique(rng.choice(values, 6) * rng.choice([1, 1.001, 50], 6))
    low, high = ramps_of(frame, tuple(cuts)).T
    assert (low <= cuts).all() and (cuts <= high).all() and np.isfinite(high - low).all()
    assert (np.diff(low) >= 0).all() and (np.diff(high) >= 0).all()
