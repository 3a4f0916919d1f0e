import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from tests.support.risky import risky_table
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.evaluation.risk.dropped import adjusted, association
from workbench.core.evaluation.risk.factors import risk_factors
from workbench.core.learning.settings import CCBNSettings, make_settings
from workbench.core.report import risk_report
from workbench.core.report.document.blocks import Picture, TextTable

EVERY_PAIR = CCBNSettings(delta=0, start="naive_bayes", criterion="bic")


def cohort_of(frame):
    return prepare(frame, Schema(target="ill"))


@pytest.fixture(scope="module")
def risks():
    return risk_factors(cohort_of(risky_table()), EVERY_PAIR, resamples=10)


def test_the_true_factors_are_kept_with_their_directions(risks):
    found = {factor.finding.name: risk_report.direction(factor) for factor in risks.factors}
    assert found == {"smokes": "yes raises", "exercises": "yes lowers", "dose": "rises and falls"}
    for factor in risks.factors:
        assert risks.kept_share[factor.finding.name] == pytest.approx(1)
        assert factor.same_direction == 1
        assert factor.low * factor.high > 0


def test_the_odds_ratio_is_that_of_the_table(risks):
    """Smoking is independent of the other causes, so its adjusted odds ratio is its crude one."""
    (a, b), (c, d) = pd.crosstab(risky_table()["smokes"], risky_table()["ill"]).to_numpy()
    smokes = next(factor for factor in risks.factors if factor.finding.name == "smokes")
    assert np.exp(smokes.effect) == pytest.approx(a * d / (b * c), rel=0.12)
    assert smokes.exposed.risk == pytest.approx(d / (c + d), abs=0.02)


def test_dropped_findings_are_told_apart(risks):
    verdicts = {
        each.finding.name: (each.verdict, each.covered_by and each.covered_by.name) for each in risks.dropped
    }
    assert verdicts == {
        "stained": ("overlaps", "smokes"),
        "shoe": ("not detected", None),
        "eyes": ("not detected", None),
    }


def test_a_cause_that_the_model_may_not_use_is_not_called_redundant():
    apart = tuple(
        (a, b) for other in risky_table(5) for a, b in [("exercises", other), (other, "exercises")] if a != b
    )
    risks = risk_factors(cohort_of(risky_table()), EVERY_PAIR.change(forbidden_arcs=apart), resamples=0)
    assert (risks.dropped[0].finding.name, risks.dropped[0].verdict) == ("exercises", "adds")


def test_an_interaction_has_no_direction():
    a, b, flip = np.random.default_rng(0).random((3, 1000)) < [[0.5], [0.5], [0.05]]
    frame = pd.DataFrame({"a": a, "b": b, "ill": a ^ b ^ flip}).astype(str)
    risks = risk_factors(cohort_of(frame), CCBNSettings(), resamples=0)
    assert [(factor.shape, factor.strength > 0.8) for factor in risks.factors] == [("depends", True)] * 2


def test_the_tests_agree_with_scipy():
    rng = np.random.default_rng(0)
    states, y = rng.integers(-1, 3, 500), rng.integers(0, 3, 500)
    expected = stats.chi2_contingency(pd.crosstab(states[states >= 0], y[states >= 0]))
    assert association(states, y, np.zeros(500, int)) == pytest.approx((expected.statistic, expected.pvalue))
    p = rng.random(20) ** 3
    np.testing.assert_allclose(adjusted(p), stats.false_discovery_control(p))


@pytest.mark.parametrize("learner", ["fbc", "aode", "committee", "score"])
def test_any_learner_gives_the_same_on_any_threads(learner, monkeypatch):
    cohort, found = cohort_of(risky_table(500)), []
    settings = make_settings(learner, {"members": 8} if learner == "committee" else {})
    for threads in "13":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        found.append(risk_factors(cohort, settings, outcome="no", resamples=2).factors)
    assert found[0] == found[1]
    assert next(factor for factor in found[0] if factor.finding.name == "exercises").effect > 0


@pytest.mark.parametrize("columns", [["smokes", "eyes"], ["shoe"]])
def test_the_report_lists_every_finding(columns):
    blocks = risk_report.blocks(cohort_of(risky_table(300)[[*columns, "ill"]]), EVERY_PAIR)
    assert sorted(row[0] for block in blocks if isinstance(block, TextTable) for row in block.rows) == sorted(
        columns
    )
    for picture in (block for block in blocks if isinstance(block, Picture)):
        picture.draw(figure := Figure())
        assert figure.axes[0].get_yticklabels()[0].get_text() == "smokes: yes vs no"


def test_where_the_others_settle_every_patient_a_finding_is_weighed_alone():
    rng = np.random.default_rng(0)
    ill = rng.random(300) < 0.5
    frame = pd.DataFrame({f"sign {i}": ill ^ (rng.random(300) < 0.1) for i in range(40)} | {"ill": ill})
    risks = risk_factors(cohort_of(frame.astype(str)), make_settings("naive_bayes", {}), resamples=2)
    for factor in risks.factors:
        observed = ill[frame[factor.finding.name]].mean()
        assert factor.alone and factor.exposed.risk == pytest.approx(observed, abs=0.01)
        assert factor.low > 0 and risk_report.contrast(factor) == "True vs False, alone"


def test_an_unadjusted_odds_ratio_has_woolfs_interval():
    frame = risky_table(800)[["smokes", "ill"]]
    (factor,) = risk_factors(cohort_of(frame), make_settings("naive_bayes", {}), resamples=0).factors
    table = pd.crosstab(frame["smokes"], frame["ill"]).to_numpy()
    value, error = (
        np.log(stats.contingency.odds_ratio(table, kind="sample").statistic),
        (1 / table).sum() ** 0.5,
    )
    expected = value + 1.96 * error * np.array([0, -1, 1])
    assert (factor.effect, factor.low, factor.high) == pytest.approx(expected, abs=0.01)


def test_a_finding_that_halves_seldom_keep_still_has_an_interval_around_it():
    risks = risk_factors(cohort_of(risky_table(300)), CCBNSettings(), resamples=4)
    assert min(risks.kept_share[factor.finding.name] for factor in risks.factors) < 0.6
    assert all(factor.low + 0.2 < factor.effect < factor.high - 0.2 for factor in risks.factors)


def test_copies_of_a_patient_add_no_evidence():
    rng = np.random.default_rng(0)
    states, y, nobody = rng.integers(2, size=100), rng.integers(2, size=100), np.zeros(100, int)
    copied = (np.tile(each, 6) for each in (states, y, nobody, np.arange(100)))
    assert association(*copied) == pytest.approx(association(states, y, nobody))
