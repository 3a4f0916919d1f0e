import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.core.evaluation.patients import ILL, QUICK, patients, validate
from workbench import CCBN
from workbench.core.data.preparation import prepare
from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.evaluation.fitting import rivals
from workbench.core.evaluation.fitting.candidates import CANDIDATES, RIVALS, candidate
from workbench.core.evaluation.fitting.runner import Plan, run_folds
from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import measure
from workbench.core.learning.settings import CCBNSettings
from workbench.core.progress import SILENT, Progress


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr(rivals, "TREES", 15)


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
def test_each_fold_is_what_a_learner_fitted_to_the_rest_predicts(clinic):
    found = validate(clinic, plan=Plan(3, 2), settings=CCBNSettings()).predictions["ccbn"]
    X, y = clinic.drop(columns="ill"), clinic["ill"]
    assert (found.folds[0] != found.folds[1]).any()
    for folds, probabilities in zip(found.folds, found.probabilities, strict=True):
        for test in (folds == fold for fold in range(3)):
            assert probabilities[test] == pytest.approx(CCBN().fit(X[~test], y[~test]).predict_proba(X[test]))


def test_pure_noise_scores_chance():
    rng = np.random.default_rng(0)
    frame = (
        pd.DataFrame(rng.normal(size=(203, 400))).add_prefix("x").assign(ill=rng.choice(["no", "yes"], 203))
    )
    found = validate(frame, ("ccbn", "naive_bayes", "logistic"), settings=CCBNSettings())
    for performance in found.performance.values():
        auc = performance.overall["auc"]
        assert abs(auc.value - 0.5) < 0.1 and auc.low < 0.5 < auc.high


def test_every_candidate_learns_and_threads_change_nothing(clinic, monkeypatch):
    runs = []
    for threads in ("1", "3"):
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        runs.append(validate(clinic, CANDIDATES, Plan(2)))
    for name in CANDIDATES:
        assert np.array_equal(*(run.predictions[name].probabilities for run in runs)), name
        assert runs[0].performance[name].overall == runs[1].performance[name].overall
        assert runs[0].performance[name].overall["auc"].value > 0.7, name
        assert np.isnan(runs[0].predictions[name].arcs).all() == (name in RIVALS)


def test_a_test_row_changes_no_other_prediction_in_its_fold(clinic):
    names = ("ccbn", *RIVALS)
    before = validate(clinic, names, Plan(2))
    after = validate(clinic.assign(fever=np.r_[1e5, clinic["fever"][1:]]), names, Plan(2))
    folds = before.predictions["ccbn"].folds[0]
    mates = np.flatnonzero(folds == folds[0])[1:]
    for name in names:
        assert np.array_equal(*(run.predictions[name].probabilities[0, mates] for run in (before, after))), (
            name
        )


def test_rivals_features_are_scikit_learns(clinic):
    cohort, train = prepare(clinic, ILL), np.arange(len(clinic)) < 150
    coded = rivals.Rivals(cohort.take(train), cohort.take(~train), SILENT)
    coding = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["fever"]),
        (MissingIndicator(), ["fever"]),
        (OneHotEncoder(sparse_output=False), ["cough", "sex"]),
    ).fit(clinic[train])
    assert coded.new == pytest.approx(coding.transform(clinic[~train]), abs=1e-5)


def test_groups_stay_whole_and_splitting_them_is_flagged():
    frame = pd.concat([patients(40).assign(person=range(40))] * 4, ignore_index=True)
    schema = ILL.edit("person", role="group")
    kept, split = (
        validate(frame, ("nearest",), Plan(4, grouped=grouped), schema) for grouped in (True, False)
    )
    assert (
        frame.assign(fold=kept.predictions["nearest"].folds[0]).groupby("person")["fold"].nunique() == 1
    ).all()
    assert (
        split.performance["nearest"].overall["error"].value
        < kept.performance["nearest"].overall["error"].value
    )
    assert "grouped by person" in kept.method
    assert [notice.kind for notice in split.notices if notice.serious] == ["split_groups"]


def test_an_outcome_or_label_in_one_row_works_with_a_notice():
    frame = patients(60).astype({"ill": str, "cough": str})
    frame.loc[0, "ill"], frame.loc[1, "cough"] = "maybe", "barking"
    found = validate(frame, ("ccbn", "fbc", *RIVALS), Plan(3))
    assert {"lone_outcome", "lone_label"} <= {notice.kind for notice in found.notices}
    for name, predictions in found.predictions.items():
        assert predictions.probabilities.sum(axis=2) == pytest.approx(1)
        assert found.performance[name].by_class[0]["sensitivity"].value == 0


def test_a_fold_may_train_on_one_outcome():
    frame = patients(12).assign(ill=["yes"] + ["no"] * 11)
    found = validate(frame, CANDIDATES, Plan(2))
    assert all(np.isfinite(each.probabilities).all() for each in found.predictions.values())


def test_leave_one_out_says_that_its_auc_is_pooled():
    found = validate(patients(20), ("naive_bayes",), Plan(20))
    assert found.performance["naive_bayes"].overall["auc"] is not None
    assert "pooled_auc" in {notice.kind for notice in found.notices}


@pytest.mark.parametrize(
    ("plan", "group", "words"),
    [
        (Plan(241), None, "240 rows"),
        (Plan(1), None, "from 2"),
        (Plan(5, 0), None, "Repeats"),
    ],
)
def test_impossible_plans_are_refused(clinic, plan, group, words):
    with pytest.raises(WorkbenchError, match=words):
        validate(clinic, plan=plan, schema=ILL.edit(group, role="group") if group else ILL)


def test_folds_arrive_as_they_end_and_can_be_cancelled(clinic):
    cohort, candidates, arrived = prepare(clinic, ILL), [candidate("ccbn", QUICK)], []
    found = run_folds(cohort, candidates, Plan(4), on_fold=arrived.append)["ccbn"]
    assert sorted(result.fold for result in arrived) == [0, 1, 2, 3]
    for result in arrived:
        assert np.array_equal(result.fits["ccbn"].probabilities, found.probabilities[0, result.rows])

    def stop_after_one(*_):
        if arrived:
            raise Cancelled

    arrived.clear()
    with pytest.raises(Cancelled):
        run_folds(cohort, candidates, Plan(100), Progress(stop_after_one), on_fold=arrived.append)
    assert len(arrived) < 100


def test_networks_are_validated_without_scikit_learn(samples):
    script = (
        "import sys; from workbench.cli.main import run;"
        "assert run(['evaluate', sys.argv[1], '--target', 'coronary narrowing', '--folds', '2']) == 0;"
        "assert not {'sklearn', 'scipy.stats', 'matplotlib', 'distributed'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-Xutf8", "-c", script, samples / "heart-disease.csv"],
        check=True,
        capture_output=True,
    )


def sites(rows=300):
    """Three sites of unlike sizes, which differ in prevalence and in how fever reads."""
    frame = patients(rows).assign(site=np.repeat(list("abc"), [rows // 10, rows * 3 // 10, rows * 6 // 10]))
    frame["fever"] += frame["site"].map({"a": 1.5, "b": 0, "c": -1.5})
    return frame[(frame["site"] != "c") | (frame["ill"] == "yes") | (frame.index % 4 == 0)]


def test_a_few_sites_get_a_fold_each_and_no_repeats():
    frame = sites()
    found = validate(frame, plan=Plan(10, 3), schema=ILL.edit("site", role="group"))
    assert (found.plan.folds, found.plan.repeats) == (3, 1)
    assert len(set(zip(frame["site"], found.predictions["ccbn"].folds[0], strict=True))) == 3
    assert "fold_per_group" in {notice.kind for notice in found.notices}


@pytest.mark.parametrize("plan", [Plan(10), Plan(7, 2, grouped=False), Plan(len(sites()), grouped=False)])
def test_differences_match_the_columns_and_the_roc_curve_its_label(plan):
    found = validate(sites(), ("naive_bayes", "tan"), plan, ILL.edit("site", role="group"))
    ours, theirs = (found.performance[key].overall for key in ("naive_bayes", "tan"))
    for name, difference in found.differences("tan").items():
        assert difference.value == pytest.approx(ours[name].value - theirs[name].value, abs=1e-8)
        assert difference.low <= difference.value <= difference.high
    alarms, hits = Curves(found.predictions["tan"], found.positive).roc
    assert np.trapezoid(hits, alarms) == pytest.approx(theirs["auc"].value, abs=0.001)


def test_intervals_widen_as_far_as_the_folds_models_disagree():
    noise = patients(150).assign(ill=patients(150, seed=1)["ill"])
    widened = []
    for frame in (noise, patients(3000).drop(columns="fever")):
        found = validate(frame, ("naive_bayes",)).predictions["naive_bayes"]
        ours, plain = (measure(each).overall["auc"] for each in (found, replace(found, probe=None)))
        widened.append((ours.high - ours.low) / (plain.high - plain.low))
    assert widened == pytest.approx([2**0.5, 1], abs=0.03)


def test_a_few_patients_with_one_outcome_each_do_not_put_noise_below_chance():
    person = np.arange(80) % 8
    frame = pd.DataFrame(
        {"person": person, "sign": np.arange(80) // 8 % 2, "ill": np.where(person < 4, "yes", "no")}
    )
    found = validate(frame, ("naive_bayes",), Plan(), ILL.edit("person", role="group"), CCBNSettings())
    assert found.plan.folds == 8 and found.performance["naive_bayes"].overall["auc"].value == 0.5
