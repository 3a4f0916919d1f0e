"""The risk score, against simulated truths, brute force and a peer."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from workbench import RiskScore, Study, WorkbenchError, load_model
from workbench.core.diagnosis.points import bands
from workbench.core.learning.score import design as designs
from workbench.core.learning.score import learn_score
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.posterior import Posterior
from workbench.core.learning.score.terms import Shape
from workbench.core.progress import SILENT

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


def patients(rows, seed=0):
    """Age and pressure go together, sodium's risk is U-shaped, and the last four findings are noise."""
    rng = np.random.default_rng(seed)
    age = rng.normal(55, 12, rows).round()
    X = pd.DataFrame(
        {
            "age": age,
            "pressure": (100 + 0.6 * age + rng.normal(0, 9, rows)).round(),
            "sodium": rng.normal(140, 3, rows).round(1),
            "smoker": rng.choice(["never", "former", "current"], rows),
            **{f"noise {number}": rng.normal(size=rows).round(2) for number in range(4)},
        }
    )
    odds = 0.04 * (X.age - 55) + 0.07 * (X.pressure - 133) + 0.06 * (X.sodium - 140) ** 2 - 1.5
    risk = expit(odds + X.smoker.map({"never": 0, "former": 0.4, "current": 1.2})).to_numpy()
    return X, np.where(rng.random(rows) < risk, "yes", "no"), risk


@pytest.fixture(scope="module")
def learner():
    return RiskScore().fit(*patients(3000)[:2])


def used(learner):
    return {curve.finding for curve in learner.model_.core.score.curves}


def risks(learner, **columns):
    return learner.predict_proba(pd.DataFrame(columns))[:, 1]


def test_finds_the_true_findings_and_their_risk(learner):
    X, _, risk = patients(2000, seed=1)
    assert used(learner) == {"age", "pressure", "sodium", "smoker"}
    assert np.abs(learner.predict_proba(X)[:, 1] - risk).mean() < 0.025


def test_the_networks_log_odds_are_the_sum_of_the_points(learner):
    X, model = patients(200, seed=2)[0], learner.model_.core
    odds = np.diff(model.score.constant)[0]
    for curve in model.score.curves:
        points, values = np.diff(curve.points)[:, 0], X[curve.finding]
        labels = model.findings[model.index[curve.finding]].labels
        odds += np.interp(values, curve.knots, points) if curve.knots else points[values.map(labels.index)]
    np.testing.assert_allclose(logit(learner.predict_proba(X)[:, 1]), odds, atol=1e-8)


def test_an_unknown_finding_is_summed_out_as_it_goes_with_the_known(learner):
    X, _, risk = patients(200_000, seed=3)
    for age in (40, 55, 70):
        assert risks(learner, age=[age])[0] == pytest.approx(risk[X.age == age].mean(), abs=0.04)


def test_a_small_step_in_a_number_moves_the_answer_little(learner):
    for name, values in patients(3000)[0][["age", "pressure", "sodium"]].items():
        case = {"age": 55, "pressure": 133, "sodium": 140, "smoker": "current"}
        case[name] = np.linspace(values.min(), values.max(), 101)
        # Sodium's true risk itself climbs by 3.5 points in a step.
        assert np.abs(np.diff(risks(learner, **case))).max() < (0.06 if name == "sodium" else 0.03)


def test_intervals_and_bands_hold_the_truth(learner):
    X, _, risk = patients(150, seed=4)
    ends = np.array([learner.model_.diagnose(row).intervals["yes"] for row in X.to_dict("records")])
    assert ((ends[:, 0] <= risk) & (risk <= ends[:, 1])).mean() > 0.88
    assert np.median(ends[:, 1] - ends[:, 0]) < 0.2
    band = next(each for each in bands(learner.model_.core, 1) if each.curve.finding == "age")
    truth = 0.04 * (np.array(band.curve.knots) - 55)
    assert ((band.low <= truth) & (truth <= band.high)).mean() > 0.8


def test_the_tally_adds_up_to_the_answer_at_any_prevalence(learner):
    for case, prevalence in itertools.product(
        [{}, {"age": 70}, patients(1)[0].iloc[0].to_dict()], [None, 0.02]
    ):
        result = learner.model_.diagnose(case, outcome="yes", prevalence=prevalence)
        low, high = result.intervals["yes"]
        assert expit(result.tally.total) == pytest.approx(result.probabilities["yes"])
        assert low < result.probabilities["yes"] < high
        assert result.intervals["no"] == pytest.approx((1 - high, 1 - low))
    assert result.tally.unknown == 0


def test_a_saved_score_keeps_its_intervals_and_a_damaged_one_is_refused(learner, tmp_path):
    path = tmp_path / "score.bnmodel"
    learner.model_.save(path)
    assert load_model(path).diagnose({"age": 67}).intervals == learner.model_.diagnose({"age": 67}).intervals
    path.write_text(path.read_text("utf-8").replace('"finding":"age"', '"finding":"ago"'), "utf-8")
    assert "ago" in json.dumps(json.loads(path.read_text("utf-8")))
    with pytest.raises(WorkbenchError, match="points do not fit"):
        load_model(path)


def test_age_still_counts_on_the_heart_sample_although_the_tests_repeat_it(samples):
    model = Study.open(samples / "heart-disease.csv", target="coronary narrowing").learn()
    young, older = (model.diagnose({"age": age}).probabilities["yes"] for age in (29, 54))
    assert young < older - 0.1


def test_max_findings_keeps_the_strongest_and_kept_ones_stay():
    X, y, _ = patients(1000)
    assert used(RiskScore(max_findings=1).fit(X, y)) == {"pressure"}
    limited = RiskScore(max_findings=2, kept=["noise 0"]).fit(X, y)
    assert used(limited) == {"pressure", "noise 0"}
    assert limited.model_.core.score.sizes[-1].findings == 8
    with pytest.raises(WorkbenchError, match="max_findings is 1"):
        RiskScore(max_findings=1, kept=["age", "sodium"]).fit(X, y)


@pytest.mark.parametrize("outcomes", [2, 3])
def test_a_monotone_curve_is_so_whatever_else_is_known(outcomes):
    X, y, _ = patients(800)
    y = np.where((X["noise 0"] > 1) & (outcomes == 3), "other", y)
    settings = {"increasing": ["sodium"], "decreasing": ["age"], "kept": ["age"]}
    model = Study.open(X.assign(ill=y), target="ill", positive="yes").learn("score", **settings)
    for known in ({}, {"pressure": 150, "smoker": "never"}):
        for name, values, sign in (("sodium", np.linspace(125, 155, 90), 1), ("age", np.arange(15, 95), -1)):
            risk = model.predict_proba(pd.DataFrame({name: values, **known}))[:, -1]
            assert (sign * np.diff(risk) >= -1e-9).all()
    assert np.ptp(model.predict_proba(pd.DataFrame({"sodium": [140, 148]}))[:, -1]) > 0.15


def test_contradictory_or_unknown_monotone_findings_are_named():
    X, y, _ = patients(50)
    with pytest.raises(WorkbenchError, match="both increasing and decreasing in 'age'"):
        RiskScore(increasing=["age"], decreasing=["age"]).fit(X, y)
    with pytest.raises(WorkbenchError, match="'weight'"):
        RiskScore(increasing=["weight"]).fit(X, y)


def test_a_finding_that_settles_the_outcome_is_kept():
    learner = RiskScore().fit(pd.DataFrame({"culture": list("abcd") * 10}), [False, True] * 20)
    assert risks(learner, culture=["a", "b"]) == pytest.approx([0, 1], abs=0.05)


def test_a_sharp_threshold_stays_sharp():
    rng = np.random.default_rng(0)
    tsh = rng.lognormal(1, 1, 1500).round(2)
    learner = RiskScore().fit(pd.DataFrame({"tsh": tsh}), rng.random(1500) < np.where(tsh > 6, 0.9, 0.03))
    below, above = risks(learner, tsh=[5.8, 6.2])
    assert below < 0.12 and above > 0.75


def test_a_curve_does_not_wiggle_beside_a_jump():
    rng = np.random.default_rng(0)
    marker, troponin = rng.normal(size=600).round(2), rng.lognormal(3.7, 0.7, 600).round().clip(15)
    troponin[:250] = 14  # the limit of detection
    for values, jump in ((marker, 0.5), (troponin, 14)):
        learner = RiskScore().fit(
            pd.DataFrame({"x": values}), rng.random(600) < np.where(values > jump, 0.7, 0.08)
        )
        assert np.ptp(risks(learner, x=np.quantile(values[values > jump], np.linspace(0.1, 1, 30)))) < 0.15


def test_cuts_that_the_user_set_make_bands():
    X, y, _ = patients(600)
    study = Study.open(X.assign(ill=y), target="ill")
    study = Study(study.source, study.schema.edit("pressure", cut_method="manual", cuts=(130.0, 140.0)))
    risk = study.learn("score").predict_proba(pd.DataFrame({"pressure": [130, 139, 140, 170]}))[:, 1]
    assert risk[0] == risk[1] < risk[2] == risk[3]


def test_a_pair_is_found_where_neither_finding_acts_alone():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(600, 5)), columns=list("abcde"))
    learner = RiskScore().fit(X, (X.a != X.b) ^ (rng.random(600) < 0.1))
    assert [set(pair.findings) for pair in learner.model_.core.score.pairs] == [{"a", "b"}]
    assert risks(learner, a=[0, 0, 1, 1], b=[0, 1, 0, 1]) == pytest.approx([0.1, 0.9, 0.9, 0.1], abs=0.07)
    assert risks(learner, a=[0, 1]) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(("rows", "columns"), [(40, 5), (60, 150), (400, 12)])
def test_pure_noise_gives_the_prevalence(rows, columns):
    rng = np.random.default_rng(rows)
    X, y = rng.normal(size=(rows, columns)).round(2), rng.random(rows) < 0.3
    np.testing.assert_allclose(RiskScore().fit(X, y).predict_proba(X)[:, 1], y.mean())


def test_repeated_visits_do_not_narrow_the_intervals():
    X, y, _ = patients(300)
    visits = np.repeat(np.arange(300), 5)
    fits = RiskScore().fit(X, y), RiskScore().fit(X.iloc[visits], y[visits], groups=visits)
    once, often = (np.ptp(each.model_.diagnose({"pressure": 140}).intervals["yes"]) for each in fits)
    assert often == pytest.approx(once, rel=0.25)


def random_design(rows, classes):
    rng = np.random.default_rng(0)
    lower = rng.integers([1, 3, 2], size=(rows, 3)).astype(np.uint8)
    share = (rng.random((rows, 3)) * [0, 1, 0]).astype(np.float32)
    dense = np.zeros((rows, 8))
    for term, start in enumerate((0, 1, 5)):
        dense[np.arange(rows), start + lower[:, term]] += 1 - share[:, term].astype(float)
        dense[np.arange(rows), start + lower[:, term] + 1] += share[:, term]
    y = (dense @ rng.normal(size=(8, classes)) + rng.gumbel(size=(rows, classes))).argmax(axis=1)
    return Design(lower, share, np.array([1, 4, 2]), y.astype(np.uint8), rng.random(rows) + 0.5), dense[:, :7]


def test_a_design_acts_as_its_dense_matrix(monkeypatch):
    design, dense = random_design(4000, 2)
    table, gram = np.arange(14.0).reshape(7, 2), (dense.T * design.weights) @ dense
    np.testing.assert_allclose(design.times(table), dense @ table)
    np.testing.assert_allclose(design.totals(dense @ table), dense.T @ dense @ table)
    np.testing.assert_allclose(design.gram(design.weights), gram)
    chances = np.random.default_rng(0).dirichlet([1, 1, 1], 4000)[:, :2].copy()
    for least in (0, 0.3):
        moves = (chances * (chances >= least)) * (dense @ table)
        moves -= chances * (chances >= least) * moves.sum(axis=1, keepdims=True)
        curved = design.curved(table, chances, np.full(2, float(least)))
        np.testing.assert_allclose(curved, (dense.T * design.weights) @ moves)
    monkeypatch.setattr(designs, "_MOST_ROWS", 2000)
    np.testing.assert_allclose(design.gram(design.weights), gram, rtol=0.15)


@pytest.mark.parametrize("classes", [2, 3])
def test_with_fixed_variances_the_fit_is_ridge_logistic_regression(classes, monkeypatch):
    monkeypatch.setattr(Posterior, "_relearned_variances", lambda self, wake: self.variances)
    design, dense = random_design(300, classes)
    shapes = [np.array([Shape.CONSTANT]), np.full(4, Shape.LINE), np.full(2, Shape.LINE)]
    prior = Posterior.prior(design, [np.eye(1), np.eye(4), np.eye(2)], shapes, classes, 1, np.zeros(7, int))
    fitted = prior.fit(SILENT)
    scaled = dense * np.sqrt(prior.variances / (1 if classes == 2 else 2))
    peer = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000).fit(
        scaled, design.y, design.weights
    )
    np.testing.assert_allclose(np.exp(fitted.log_probabilities), peer.predict_proba(scaled), atol=1e-4)


def test_findings_picked_on_a_sample_get_the_points_of_all_rows(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(4000, 3)).round(1), columns=["a", "b", "noise"])
    y = rng.random(4000) < expit(X["a"] - X["b"] - 3)
    whole = RiskScore().fit(X, y)
    monkeypatch.setattr(learn_score, "_ENOUGH_ROWS", 1000)
    sampled = RiskScore().fit(X, y)
    assert used(sampled) == {"a", "b"}
    assert np.abs(sampled.predict_proba(X) - whole.predict_proba(X)).mean() < 0.003


def test_the_score_is_the_default_unless_a_setting_asks_for_ccbn():
    X, y, _ = patients(120)
    study = Study.open(X.assign(ill=y), target="ill")
    asked = [{}, {"kept": ["age"]}, {"max_findings": 2}, {"delta": 0.01}, {"required_arcs": [("age", "ill")]}]
    assert [study.change(**each).settings.learner for each in asked] == ["score"] * 3 + ["ccbn"] * 2
    assert list(study.evaluate(folds=2).to_dict()["learners"]) == ["score", "ccbn"]
    with pytest.raises(WorkbenchError, match="setting of ccbn"):
        study.learn("score", delta=0.01)
    assert study.learn("ccbn").diagnose({}).intervals is None


def test_a_few_real_findings_are_found_among_a_thousand():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 1000)).round(1)).add_prefix("gene ")
    learner = RiskScore().fit(X, rng.random(200) < expit(1.5 * X["gene 7"] - 1.5 * X["gene 700"]))
    assert {"gene 7", "gene 700"} <= used(learner) and len(used(learner)) < 6
