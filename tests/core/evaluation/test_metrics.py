import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit, softmax
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import measure
from workbench.core.evaluation.metrics.intervals import wilson
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.scoring import fold_scores, score
from workbench.core.evaluation.metrics.significance import corrected_t_test, fold_interval


def held_out(y, probabilities, folds=None, **more):
    probabilities = np.asarray(probabilities, float)
    if probabilities.ndim == 1:
        probabilities = np.column_stack([1 - probabilities, probabilities])
    folds = np.zeros(len(y), int) if folds is None else folds
    return Predictions(np.asarray(y), probabilities[None], folds[None], **more)


def noisy(seed, rows=300, classes=2):
    """Overconfident predictions, with many ties."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(rows, classes)).round(1)
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1), softmax(1.5 * scores, axis=1)


def values(estimates):
    return {name: estimate and estimate.value for name, estimate in estimates.items()}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("threshold", [None, 0.3])
def test_two_outcomes_agree_with_scikit_learn(seed, threshold):
    y, p = noisy(seed)
    called = p.argmax(axis=1) if threshold is None else p[:, 1] >= threshold
    odds = logit(p[:, 1])
    found = measure(held_out(y, p), threshold)
    intercept = found.overall["calibration_intercept"].value
    assert values(found.overall) == pytest.approx(
        {
            "error": 1 - reference.accuracy_score(y, called),
            "sensitivity": reference.recall_score(y, called),
            "specificity": reference.recall_score(y, called, pos_label=0),
            "ppv": reference.precision_score(y, called),
            "npv": reference.precision_score(y, called, pos_label=0),
            "auc": reference.roc_auc_score(y, p[:, 1]),
            "brier": reference.brier_score_loss(y, p[:, 1]),
            "log_loss": reference.log_loss(y, p),
            "calibration_slope": LogisticRegression(C=1e12, tol=1e-10).fit(odds[:, None], y).coef_[0, 0],
            "calibration_intercept": intercept,
        },
        abs=1e-6,
    )
    assert expit(odds + intercept).sum() == pytest.approx(y.sum())
    assert found.confusion.tolist() == reference.confusion_matrix(y, called).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_several_outcomes_agree_with_scikit_learn(seed):
    y, p = noisy(seed, classes=5)
    called, found = p.argmax(axis=1), measure(held_out(y, p))
    expected = {
        "error": 1 - reference.accuracy_score(y, called),
        "auc": reference.roc_auc_score(y, p, multi_class="ovr", average="weighted"),
        "log_loss": reference.log_loss(y, p),
        "brier": ((p - np.eye(5)[y]) ** 2).sum(axis=1).mean(),
    }
    assert score(y, p) == pytest.approx(expected)
    expected["ppv"] = reference.precision_score(y, called, average="weighted")
    expected["sensitivity"] = reference.recall_score(y, called, average="weighted")
    assert {name: found.overall[name].value for name in expected} == pytest.approx(expected)
    for outcome in range(5):
        own = values(found.by_class[outcome])
        assert own["auc"] == pytest.approx(reference.roc_auc_score(y == outcome, p[:, outcome]))
        assert own["specificity"] == pytest.approx(reference.recall_score(y != outcome, called != outcome))


def test_auc_counts_the_pairs_within_each_fold():
    y, p = noisy(0, 90)
    folds = np.arange(90) % 4
    same = (folds[:, None] == folds) & (y[:, None] == 1) & (y == 0)
    expected = ((np.sign(p[:, 1, None] - p[:, 1]) + 1) / 2)[same].mean()
    assert measure(held_out(y, p, folds)).overall["auc"].value == pytest.approx(expected)
    each = [reference.roc_auc_score(y[folds == fold], p[folds == fold, 1]) for fold in range(4)]
    assert fold_scores(held_out(y, p, folds))["auc"] == pytest.approx(each)


def test_quoting_each_folds_prevalence_is_chance():
    y, folds = np.arange(63) < 25, np.arange(63) % 10
    p = np.array([y[folds != fold].mean() for fold in folds])
    found = measure(held_out(y.astype(int), p, folds)).overall
    assert reference.roc_auc_score(y, p) < 0.46
    assert found["auc"].value == 0.5
    assert found["calibration_slope"] is None


def test_undefined_metrics_are_none():
    found = measure(held_out([0, 0, 0], [0.1, 0.2, 0.3])).overall
    assert [name for name, estimate in found.items() if estimate is None] == [
        "sensitivity", "ppv", "auc", "calibration_slope", "calibration_intercept",
    ]  # fmt: skip
    assert measure(held_out([0, 0, 1, 1], [0.1, 0.2, 0.7, 0.9])).overall["calibration_slope"] is None


def test_certain_predictions_stay_finite():
    found = measure(held_out([0, 0, 1, 1, 1, 0], [0, 1, 1, 0, 1, 0])).overall
    assert all(np.isfinite([each.value, each.low, each.high]).all() for each in found.values() if each)
    assert found["log_loss"].value == pytest.approx(-np.log(1e-15) / 3)


def test_a_perfect_share_has_wilsons_interval():
    found = measure(held_out([1] * 5 + [0] * 45, [0.9] * 5 + [0.1] * 45)).overall["sensitivity"]
    assert (found.value, found.high) == (1, 1)
    assert found.low == pytest.approx(stats.binomtest(5, 5).proportion_ci(method="wilson").low, abs=1e-6)
    assert wilson(0.3, 20) == pytest.approx(tuple(stats.binomtest(6, 20).proportion_ci(method="wilson")))


def slope(odds, y):
    terms, beta = np.column_stack([np.ones(len(y)), odds]), np.zeros(2)
    for _ in range(6):
        p = expit(terms @ beta)
        beta += np.linalg.solve(terms.T * p * (1 - p) @ terms, terms.T @ (y - p))
    return beta[1]


@pytest.mark.parametrize("rows", [400, 3000])
def test_intervals_agree_with_a_plain_bootstrap(rows):
    y, p = noisy(1, rows)
    found = measure(held_out(y, p)).overall
    rng, odds = np.random.default_rng(0), logit(p[:, 1])
    plain = {"auc": [], "log_loss": [], "error": [], "calibration_slope": []}
    for take in rng.integers(rows, size=(120, rows)):
        cases = y[take] == 1
        plain["auc"].append(
            (stats.rankdata(p[take, 1])[cases].mean() - (cases.sum() + 1) / 2) / (~cases).sum()
        )
        plain["log_loss"].append(-np.log(p[take, y[take]]).mean())
        plain["error"].append((p[take].argmax(axis=1) != y[take]).mean())
        plain["calibration_slope"].append(slope(odds[take], y[take]))
    for name, resampled in plain.items():
        assert found[name].high - found[name].low == pytest.approx(2 * 1.96 * np.std(resampled), rel=0.2)


def test_intervals_cover_the_truth():
    truth = values(measure(held_out(*noisy(999, 200_000))).overall)
    covered = np.array(
        [
            [
                each.low <= truth[name] <= each.high
                for name, each in measure(held_out(*noisy(seed, 150))).overall.items()
            ]
            for seed in range(200)
        ]
    )
    assert (covered.mean(axis=0) > 0.9).all() and covered.mean() < 0.975


def test_repeats_and_copies_of_a_patient_do_not_narrow_the_interval():
    y, p = noisy(2, 100)
    once = measure(held_out(y, p)).overall
    repeated = Predictions(y, np.stack([p] * 5), np.zeros((5, 100), int))
    copied = held_out(np.tile(y, 5), np.tile(p, (5, 1)), groups=np.tile(np.arange(100), 5))
    for other in (measure(repeated).overall, measure(copied).overall):
        for name, estimate in once.items():
            assert (other[name].low, other[name].high) == pytest.approx(
                (estimate.low, estimate.high), abs=1e-6
            )


def test_a_new_threshold_keeps_what_it_cannot_change():
    predictions = held_out(*noisy(3, classes=3))
    assert (
        measure(predictions, 0.2, earlier=measure(predictions)).overall == measure(predictions, 0.2).overall
    )


def test_the_corrected_t_test():
    first, second = np.array([0.2, 0.25, 0.3, 0.22, 0.28]), np.array([0.18, 0.2, 0.21, 0.2, 0.21])
    # The differences have mean 0.05 and variance 0.00095; test rows are a quarter of training rows.
    error = (0.00095 * (1 / 5 + 1 / 4)) ** 0.5
    found = corrected_t_test(first, second, 5)
    assert found.p == pytest.approx(2 * stats.t.sf(0.05 / error, 4))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 4, 0.05, error))
    assert stats.ttest_rel(first, second).pvalue < 0.05 < found.p
    assert fold_interval(first - second, 5).low == found.low
    assert corrected_t_test(first, first, 5).p == 1
    assert corrected_t_test(first[:2], np.array([0.1, np.nan]), 5) is None


def test_curves_agree_with_scikit_learn():
    y, p = noisy(4)
    curves = Curves(held_out(y, p), 1)
    alarms, hits, _ = reference.roc_curve(y, p[:, 1], drop_intermediate=False)
    path = curves.path()
    assert path.false_alarms == pytest.approx(alarms) and path.sensitivity == pytest.approx(hits)
    assert np.diff(path.sensitivity) @ path.precision[1:] == pytest.approx(
        reference.average_precision_score(y, p[:, 1])
    )


def test_net_benefit_and_calibration_bins():
    curves = Curves(held_out([1] * 3 + [0] * 17 + [1] * 15 + [0] * 5, [0.1] * 20 + [0.8] * 20), 1)
    assert curves.at(0.2).net_benefit == pytest.approx((15 - 5 / 4) / 40)
    assert curves.treat_all(np.array(0.2)) == pytest.approx((18 - 22 / 4) / 40)
    bins = curves.calibration
    assert bins.predicted == pytest.approx([0.1, 0.8]) and bins.observed == pytest.approx([0.15, 0.75])
