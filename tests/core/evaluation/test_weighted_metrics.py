"""Validation of counted rows and under sampling weights."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from tests.core.evaluation.patients import ILL, QUICK, patients
from workbench.core.data.preparation import prepare
from workbench.core.data.weights import Weights
from workbench.core.evaluation.fitting.candidates import candidate
from workbench.core.evaluation.fitting.rivals import Rivals, without_warnings
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import measure
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.scoring import fold_scores
from workbench.core.evaluation.validation.validation import cross_validate
from workbench.core.progress import SILENT


def predictions(rows, weights, seed=0):
    rng = np.random.default_rng(seed)
    p = expit(rng.normal(0, 1.5, rows)).round(2).clip(0.01, 0.99)
    y = (rng.random(rows) < p).astype(np.uint8)
    return Predictions(y, np.c_[1 - p, p][None], np.zeros((1, rows), np.int32), weights=weights), y, p


def test_weighted_metrics_and_curves_agree_with_scikit_learn():
    w = np.random.default_rng(1).lognormal(0, 1, 500)
    made, y, p = predictions(500, Weights(np.ones(500, np.int64), w))
    expected = {
        "auc": metrics.roc_auc_score(y, p, sample_weight=w),
        "log_loss": metrics.log_loss(y, p, sample_weight=w),
        "brier": metrics.brier_score_loss(y, p, sample_weight=w),
        "sensitivity": metrics.recall_score(y, p >= 0.3, sample_weight=w),
        "ppv": metrics.precision_score(y, p >= 0.3, sample_weight=w),
        "calibration_slope": LogisticRegression(C=1e9, tol=1e-9).fit(logit(p)[:, None], y, w).coef_.item(),
    }
    overall, curves = measure(made, 0.3).overall, Curves(made, 1)
    assert {name: overall[name].value for name in expected} == pytest.approx(expected, abs=1e-4)
    for name in ("auc", "log_loss", "brier"):
        assert fold_scores(made)[name] == pytest.approx([expected[name]])
    assert np.trapezoid(*curves.roc[::-1]) == pytest.approx(expected["auc"], abs=1e-3)
    assert curves.at(0.3).precision == pytest.approx(expected["ppv"])


def test_counts_narrow_an_interval_and_sampling_weights_do_not():
    def width(weights):
        auc = measure(predictions(800, weights)[0]).overall["auc"]
        return auc.high - auc.low

    assert width(Weights(np.ones(800, np.int64), np.full(800, 100.0))) == pytest.approx(width(None))
    assert width(Weights(np.full(800, 100))) == pytest.approx(width(None) / 10, rel=0.05)


def test_counts_validate_as_the_expanded_table_does():
    frame, counts = patients(60), np.random.default_rng(0).integers(1, 6, 60)
    whole = frame.loc[frame.index.repeat(counts)]
    cohorts = prepare(frame, ILL).weighed(np.arange(60), Weights(counts)), prepare(whole, ILL)
    rivals = [candidate(name, QUICK) for name in ("ccbn", "logistic")]
    counted, expanded = (
        cross_validate(table, ILL, cohort, rivals, Plan(3))
        for table, cohort in zip((frame, whole), cohorts, strict=True)
    )
    assert counted.summary() == expanded.summary()
    assert counted.performance["logistic"].overall == expanded.performance["logistic"].overall


def test_huge_counts_are_parted_into_a_bounded_number_of_parcels():
    counts = np.array([10**9, 3, 5 * 10**8 + 1])
    rows, parcels = Weights(counts).split()
    assert len(rows) < 200_010
    assert np.bincount(rows, parcels.counts).tolist() == counts.tolist()


@pytest.mark.parametrize("name", ["logistic", "tree", "forest", "svm"])
def test_a_rival_learns_the_weighted_prevalence(name):
    plain = prepare(patients(900), ILL)
    cohort = plain.weighed(np.arange(900), Weights(np.ones(900, np.int64), np.where(plain.y, 1.0, 6.0)))
    train, test = cohort.take(np.arange(300)), cohort.take(np.arange(300, 900))
    with without_warnings():
        found = Rivals(train, test, SILENT).predict(name)[:, 1]
    assert np.average(found, weights=test.weights.mass) == pytest.approx(train.outcome.shares[1], abs=0.04)
