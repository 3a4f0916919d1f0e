import numpy as np
import pytest
from sklearn.metrics import log_loss

from tests.support.risky import risky_table
from workbench import CCBN
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.tuning.ranges import make_range
from workbench.core.evaluation.tuning.sweeps import run_sweep
from workbench.core.learning.settings import CCBNSettings, FBCSettings, TANSettings
from workbench.core.report.sweep_table import sweep_data, sweep_table

BASE, PLAN = CCBNSettings(calibrate=False), Plan(folds=3)


@pytest.fixture(scope="module")
def cohort():
    return prepare(risky_table(600), Schema(target="ill"))


def swept(cohort, kind="delta", values=(0, 0.001, 0.9), **options):
    return run_sweep(cohort, make_range(kind, BASE, len(cohort), PLAN.folds, values), PLAN, **options)


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
@pytest.mark.parametrize("kind", ["delta", "search"])
def test_points_are_what_the_estimator_scores_on_those_folds(cohort, kind):
    sweep, frame, folds = swept(cohort, kind), risky_table(600), PLAN.assign(cohort)[0]
    X, y = frame.drop(columns="ill"), frame["ill"]
    for point in sweep.range.points[3:5]:  # the first shares its fit with another point
        losses, arcs = [], []
        for fold in range(3):
            fitted = CCBN(calibrate=False, **point.changes).fit(X[folds != fold], y[folds != fold])
            losses.append(log_loss(y[folds == fold], fitted.predict_proba(X[folds == fold])))
            arcs.append(len(fitted.model_.arcs))
        assert sweep.estimate(point.settings, "log_loss").value == pytest.approx(np.mean(losses))
        assert sweep.estimate(point.settings, "arcs").value == pytest.approx(np.mean(arcs))


def test_results_fill_in_and_do_not_depend_on_threads(cohort, monkeypatch):
    found, updates = [], []
    for threads in "13":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        found.append(sweep_data(swept(cohort, on_update=updates.append)))
    assert found[0] == found[1]
    assert [(each.folds_done, each.complete) for each in updates[:3]] == [(1, False), (2, False), (3, True)]
    assert updates[0].best("error") is None and len(sweep_table(updates[0]).rows) == 7


def test_ratios_and_the_best_point(cohort):
    sweep = swept(cohort)
    emptied, reference = sweep.range.points[2].settings, sweep.range.reference
    assert sweep.estimate(emptied, "auc").value == 0.5
    assert sweep.best("log_loss").changes["delta"] < 0.9 and sweep.best("auc").changes["delta"] < 0.9
    ratio, ours, theirs = (
        sweep.ratio(emptied, "log_loss"),
        *(sweep.estimate(each, "log_loss") for each in (emptied, reference)),
    )
    assert ratio.low < ratio.value == pytest.approx(ours.value / theirs.value)
    assert sweep.ratio(reference, "error").high == pytest.approx(1)


def test_one_delta_stands_for_each_step_and_the_present_one_is_among_them():
    points = make_range("delta", BASE.change(delta=0.03), 100, 10).points
    assert [point.changes["delta"] for point in points[: len(points) // 2]] == [
        0,
        1e-4,
        0.02,
        0.03,
        0.05,
        0.1,
    ]
    scales = make_range("scale", FBCSettings(threshold_scale=3), 100, 10).points
    assert {"threshold_scale": 3} in [point.changes for point in scales]


@pytest.mark.parametrize(
    ("settings", "values", "message"),
    [(TANSettings(), (), "TAN has no"), (BASE, (2,), "delta must be"), (BASE, [0.1] * 101, "at most 100")],
)
def test_a_range_that_cannot_be_swept(settings, values, message):
    with pytest.raises(WorkbenchError, match=message):
        make_range("delta", settings, 100, 10, values)
