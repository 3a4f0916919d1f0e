"""What every learner owes its users."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from workbench import (
    AODE,
    CCBN,
    FBC,
    TAN,
    Committee,
    NaiveBayes,
    RiskScore,
    WorkbenchError,
    WorkbenchWarning,
    load_model,
)

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")

LEARNERS = [RiskScore(), CCBN(), FBC(), Committee(members=8), NaiveBayes(), TAN(), AODE()]


def patients(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    y = pd.Series(rng.choice(["well", "flu", "cold"], rows, p=[0.5, 0.3, 0.2]), name="diagnosis")
    X = pd.DataFrame(
        {
            "temperature": np.round(37 + 2 * (y == "flu") + rng.normal(0, 0.5, rows), 1),
            "cough": np.where(rng.random(rows) < 0.85, np.where(y == "well", "None", "wet"), "dry"),
            "sneezes": (y == "cold") ^ (rng.random(rows) < 0.1),
            "ward": pd.Categorical(rng.choice(["<b>A</b>", "B"], rows)),
            "constant": 1.0,
            "empty": np.nan,
        }
    )
    X.loc[rng.random(rows) < 0.1, "temperature"] = np.nan
    X.loc[rng.random(rows) < 0.1, "cough"] = None
    return X, y


@pytest.fixture(params=LEARNERS, ids=lambda learner: type(learner).__name__)
def learner(request):
    return clone(request.param)


@pytest.fixture(scope="module")
def fitted():
    """Each learner, fitted once to `patients()`."""
    fit = cache(lambda kind: clone(next(each for each in LEARNERS if type(each) is kind)).fit(*patients()))
    return lambda learner: fit(type(learner))


def test_learns_from_raw_columns(learner, fitted):
    new, truth = patients(seed=1)
    learner = fitted(learner)
    probabilities = learner.predict_proba(new)
    assert learner.classes_.tolist() == list(learner.model_.classes) == ["cold", "flu", "well"]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (learner.predict(new) == learner.classes_[probabilities.argmax(axis=1)]).all()
    assert learner.score(new, truth) > 0.85
    assert "diagnosis" in learner.model_.to_networkx()


def test_with_no_findings_the_answer_is_the_prevalence(learner, fitted):
    _, y = patients()
    answer = fitted(learner).model_.diagnose({}).probabilities
    assert answer == pytest.approx(y.value_counts(normalize=True).to_dict(), abs=1e-12)


def test_columns_are_matched_by_name_and_gaps_are_unknown(learner, fitted):
    X, _ = patients()
    learner = fitted(learner)
    np.testing.assert_array_equal(
        learner.predict_proba(X.iloc[:, ::-1].assign(extra=1)), learner.predict_proba(X)
    )
    one = learner.model_.diagnose({"cough": "wet"}).probabilities
    case = pd.DataFrame({name: [None] for name in X}).assign(cough="wet")
    assert learner.predict_proba(case)[0] == pytest.approx(list(one.values()))


def test_survives_saving_and_pickling(learner, fitted, tmp_path):
    X, _ = patients()
    learner = fitted(learner)
    learner.model_.save(tmp_path / "m.bnmodel")
    for copy in (load_model(tmp_path / "m.bnmodel"), pickle.loads(pickle.dumps(learner))):
        np.testing.assert_array_equal(copy.predict_proba(X), learner.predict_proba(X))


def test_the_model_does_not_depend_on_threads(learner, tmp_path, monkeypatch):
    X, y = patients(1500)
    for threads in "13":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        learner.fit(X, y).model_.save(tmp_path / f"{threads}.bnmodel")
    assert (tmp_path / "1.bnmodel").read_bytes() == (tmp_path / "3.bnmodel").read_bytes()


def test_takes_an_array_and_keeps_the_type_of_the_classes(learner):
    rng = np.random.default_rng(0)
    y = rng.choice([10, 2, 7], 150)
    X = np.column_stack((y + rng.normal(0, 0.3, 150), rng.normal(size=150)))
    assert learner.fit(X, y).classes_.tolist() == [2, 7, 10]
    assert (learner.predict(X) == y).mean() > 0.95
    assert learner.model_.target == "outcome"


def test_works_in_pipelines_and_searches(learner):
    X, y = patients(120)
    pipeline, grid = Pipeline([("learner", learner)]), {"learner__random_state": np.arange(1, 2)}
    search = GridSearchCV(pipeline, grid, cv=2, scoring=["accuracy", "neg_log_loss"], refit=False)
    results = search.fit(X, y).cv_results_
    assert min(results["split0_test_accuracy"], results["split1_test_accuracy"]) > 0.7
    assert results["mean_test_neg_log_loss"] > -0.7


def test_identifiers_are_set_aside_and_never_stored(learner, tmp_path):
    X, y = patients()
    X = X.assign(surname=[f"Person-{row}" for row in range(len(X))], n=np.arange(len(X)))
    with pytest.warns(WorkbenchWarning) as notices:
        learner.fit(X, y.sort_values().to_numpy())
    learner.model_.save(tmp_path / "m.bnmodel")
    assert len([notice for notice in notices if "identifier" in str(notice.message)]) == 2
    assert "Person" not in (tmp_path / "m.bnmodel").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ({"a": ["x", "z"]}, ["p", "q"]),
        ({"a": [1.5, 1.5, 1.5]}, ["p", "q", "q"]),
        ({"a": [60, 72, 95, None], "b": [None] * 4}, ["p", "q", "q", "r"]),
        ({"a": [1e308, -1e308, 5e-324, np.inf, 0, 0]}, ["p", "q", "q", "p", None, "q"]),
    ],
)
def test_tiny_and_degenerate_tables_give_probabilities(learner, X, y):
    probabilities = learner.fit(pd.DataFrame(X), y).predict_proba(pd.DataFrame(X))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_bad_input_is_named(learner):
    X, y = patients(60)
    with pytest.raises(NotFittedError):
        learner.predict(X)
    for arguments, cause in [
        ((X, ["flu"] * 60), "only one value"),
        ((X, y[:10]), "60 rows"),
        ((X[:0], y[:0]), "no rows"),
        ((X, X.temperature.rename("heat")), "'heat' is a measurement"),
        ((X.assign(diagnosis=y), y), "the outcome itself"),
        ((np.zeros(60), y), "shape"),
    ]:
        with pytest.raises(WorkbenchError, match=cause):
            learner.fit(*arguments)
    with pytest.raises(WorkbenchError, match="random_state must be a whole number"):
        learner.set_params(random_state=-1).fit(X, y)


@pytest.mark.parametrize(
    "setting",
    [
        {"delta": -1},
        {"delta": float("nan")},
        {"strategy": "xor"},
        {"beam_width": 0},
        {"lookahead": 1.5},
        {"required_arcs": ["ab"]},
    ],
)
def test_a_setting_out_of_range_is_named(setting):
    with pytest.raises(WorkbenchError, match=f"The setting {next(iter(setting))} must be"):
        CCBN(**setting).fit(*patients(30))
