import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tests.support.tables import learned_of, linked_table, training_of
from workbench import CCBN, FBC, Committee, NaiveBayes, Study
from workbench.core.learning.calibration import Trial, fit_calibration
from workbench.core.learning.folds import inner_folds, make_folds
from workbench.core.learning.learn import calibrate, learn, learn_structure
from workbench.core.learning.settings import CCBNSettings
from workbench.core.progress import SILENT

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


def trial_of(log_odds, y):
    return Trial(np.column_stack((0 * log_odds, log_odds)), y, np.ones(len(y)))


def test_recovers_known_weights():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 20_000))
    y = (rng.logistic(size=len(a)) < 0.6 * a + 0.2 * b).astype(np.uint8)
    fitted = fit_calibration([[trial_of(x, y)] for x in (a, b, noise)], [1, 1, 1], np.full(2, 0.5), SILENT)
    assert fitted.slope * np.array(fitted.shares) == pytest.approx([0.6, 0.2, 0], abs=0.04)


def test_a_finding_counted_five_times_is_tempered():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    X = pd.DataFrame(dict.fromkeys("abcde", y ^ (rng.random(4000) < 0.25)))
    positive = pd.DataFrame(dict.fromkeys("abcde", (1,)))
    assert NaiveBayes(calibrate=False).fit(X, y).predict_proba(positive)[0, 1] > 0.99
    assert NaiveBayes().fit(X, y).predict_proba(positive)[0, 1] == pytest.approx(0.75, abs=0.06)


@pytest.mark.parametrize("learner", [CCBN(), FBC(), NaiveBayes(), Committee(members=16)], ids=repr)
def test_on_wide_noise_the_answer_stays_near_the_prevalence(learner):
    ratios = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X, y = rng.integers(2, size=(1060, 100)), np.arange(1060) % 2
        ratios.append(log_loss(y[60:], learner.fit(X[:60], y[:60]).predict_proba(X[60:])) / np.log(2))
    assert np.mean(ratios) < 1.03


@pytest.mark.parametrize("effect", [0, 1])
def test_a_large_tables_network_is_believed_only_as_far_as_new_patients_bear_out(effect):
    rng = np.random.default_rng(3)
    X = rng.integers(2, size=(12_000, 30 if effect else 200))
    y = rng.logistic(size=len(X)) < effect * (X[:, :8] - 0.5).sum(axis=1)
    learner = CCBN(delta=0, lookahead=1, restarts=1).fit(X[:2000], y[:2000])
    chances = learner.predict_proba(X[2000:])[:, 1]
    assert any("outcome" in arc for arc in learner.model_.arcs)  # on noise, by chance
    if effect:
        assert LogisticRegression().fit(logit(chances)[:, None], y[2000:]).coef_ == pytest.approx(1, abs=0.12)
    else:
        assert chances.std() < 0.005


def test_many_rows_of_a_few_patients_are_no_large_table():
    rng, patients = np.random.default_rng(0), np.arange(2400) // 60
    X = rng.integers(2, size=(40, 100))[patients] ^ (rng.random((2400, 100)) < 0.1)
    learner = CCBN(lookahead=1, restarts=1).fit(X, patients % 2, groups=patients)
    assert learner.predict_proba(rng.integers(2, size=(500, 100)))[:, 1].std() < 0.05


def test_calibrating_behind_the_structure_gives_the_same_model():
    frame, settings = linked_table(1, 300, 8), CCBNSettings()
    training = training_of(frame)
    draft = learn_structure(training, settings)
    finished = calibrate(training, draft, settings).model
    assert not draft.model.pooling.calibrated
    assert finished.members is draft.model.members
    assert finished.pooling == learn(training_of(frame), settings).model.pooling


def test_automatic_delta_keeps_a_weak_finding_that_a_large_one_drops():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    frame = pd.DataFrame(
        {name: y ^ (rng.random(4000) < wrong) for name, wrong in zip("ab", (0.1, 0.3), strict=True)}
    )
    frame["y"] = y
    assert not learned_of(frame, delta=0.03, lookahead=1).trace.candidates[2, 1]
    chosen = learned_of(frame, delta="auto", strategy="and", lookahead=1)
    assert chosen.trace.skeleton[2, 1]
    assert chosen.model.card.settings["chosen_delta"] == chosen.trace.delta


@pytest.mark.parametrize("seed", range(5))
def test_folds_are_stratified_and_keep_groups_whole(seed):
    rng = np.random.default_rng(seed)
    y, groups = rng.choice(3, 500, p=[0.7, 0.25, 0.05]), rng.integers(90, size=500)
    plain = pd.crosstab(make_folds(y, 7, seed), y)
    assert (plain.max() - plain.min()).max() <= 1
    grouped = pd.Series(make_folds(y, 7, seed, groups))
    assert grouped.groupby(groups).nunique().max() == 1
    assert grouped.value_counts().between(55, 90).sum() == 7


def test_inner_folds_hold_out_whole_patients():
    from workbench.core.data.schema import Schema

    frame = linked_table(0).assign(patient=np.arange(200) // 4)
    cohort = training_of(frame, Schema(target="y").edit("patient", role="group")).cohort
    for rest, held in inner_folds(cohort, 0):
        assert not set(cohort.groups[rest]) & set(cohort.groups[held])


@pytest.mark.parametrize("learner", ["ccbn", "committee"])
def test_a_few_unlike_sites_do_not_flatten_the_answers(learner):
    rng, site = np.random.default_rng(0), np.arange(480) % 4
    ill = rng.random(480) < np.array([0.1, 0.3, 0.7, 0.9])[site]
    level = np.array([50, 75, 30, 95])[site] + 5 * ill + rng.normal(0, 5, 480)
    frame = pd.DataFrame({"site": site, "level": level.round(1), "ill": ill})
    model = Study.open(frame, target="ill", group="site").learn(learner)
    assert np.ptp(model.predict_proba(frame)[:, 1]) > 0.5


def test_a_few_patients_with_many_rows_are_still_held_out_whole():
    patient = np.arange(400) % 8
    frame = pd.DataFrame({"patient": patient, "x": np.arange(400) % 7, "ill": patient % 2})
    cohort = Study.open(frame, target="ill", group="patient").cohort
    assert all(not set(patient[rest]) & set(patient[held]) for rest, held in inner_folds(cohort, 0))


@pytest.mark.parametrize("learner", ["ccbn", "naive_bayes", "score"])
def test_a_model_that_knows_nothing_says_so_with_every_answer(learner):
    rows = np.arange(240)
    frame = pd.DataFrame({"a": rows % 2, "b": rows // 2 % 3, "ill": rows // 6 % 2})
    for table, kinds in ((frame, ["no_signal"]), (frame.assign(a=(frame["ill"] + (rows % 5 == 0)) % 2), [])):
        answer = Study.open(table, target="ill").learn(learner).diagnose({"a": 1})
        assert [caution.kind for caution in answer.cautions] == kinds
