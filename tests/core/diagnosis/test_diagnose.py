import json
import math
from dataclasses import replace

import numpy as np
import pytest

from tests.core.diagnosis.worded import diagnose
from tests.support.clinic import flu_model, naive_model, table
from workbench.core.data.variable import Variable, interval_labels
from workbench.core.diagnosis.baseline import baseline_of
from workbench.core.diagnosis.conflict import ImpossibleFindings
from workbench.core.diagnosis.decision import choose_classes
from workbench.core.diagnosis.influences import DECISIVE
from workbench.core.errors import WorkbenchError
from workbench.core.model.inference import engine
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network
from workbench.core.model.pooling import Pooling

FLU = flu_model()


def cautions(result):
    return {caution.kind: caution.message for caution in result.cautions}


def test_a_worked_case():
    result = diagnose(FLU, {"temp": 39, "cough": "wet", "sex": "male", "height": 180})
    assert result.probabilities["yes"] == pytest.approx(6 / 7)  # odds of 1/4 × 8 × 3
    assert (result.outcome, result.predicted, result.cautions) == ("yes", "yes", [])
    weights = {influence.finding: influence.weight for influence in result.influences}
    assert weights == {
        "temp": pytest.approx(math.log(8)),
        "cough": pytest.approx(math.log(3)),
        "sex": 0,
        "height": 0,
    }
    assert result.influences[0].without == pytest.approx(3 / 7)
    assert diagnose(FLU, {"temp": 39}, outcome="no").influences[0].weight == pytest.approx(-math.log(8))
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["next_tests"][0]["finding"] == "crp"


def test_being_measured_is_weighed_apart():
    (crp,) = diagnose(FLU, {"crp": 80}, outcome="yes").influences
    assert (crp.weight, crp.measured_weight) == pytest.approx((math.log(4), math.log(2)))
    assert (crp.without, crp.if_measured) == pytest.approx((1 / 5, 1 / 3))
    assert [part.phrase for part in crp.parts] == ["crp = 80", "crp was measured"]


def test_next_tests_assume_that_the_test_is_done():
    tests = {test.finding: test for test in diagnose(FLU, {}).next_tests}
    assert list(tests) == ["temp", "crp", "cough", "sex"]
    assert [(result.label, round(result.chance, 9)) for result in tests["crp"].results] == [
        ("under 50", 0.6),
        ("50 and over", 0.4),
    ]
    assert [result.label for result in tests["temp"].results] == ["under 38 °C", "38 °C and over"]
    assert tests["sex"].information == 0


def test_a_finding_that_moves_nothing_is_worth_nothing_when_calibrated():
    model = replace(FLU, pooling=Pooling(weights=(0.5,), calibrated=True))
    assert diagnose(model, {"temp": 39}).next_tests[-1].information == 0
    assert diagnose(model, {"temp": 39, "sex": "male"}).influences[-1].weight == 0


def test_ranking_per_cost():
    ranked = diagnose(FLU, {}, costs={"temp": 100, "crp": 2, "cough": 0, "sex": 0}).next_tests
    assert [test.finding for test in ranked] == ["cough", "crp", "temp", "sex"]
    for costs in ({"temp": -1}, {"temp": math.nan}, {"temp": "5"}, {"pulse": 1}):
        with pytest.raises(WorkbenchError):
            diagnose(FLU, {}, costs=costs)


@pytest.mark.parametrize("prevalence", [0.02, {"yes": 0.02}, {"no": 0.98}, {"no": 0.98, "Yes": 0.02}])
def test_local_prevalence_replaces_the_prior_odds(prevalence):
    assert diagnose(FLU, {}, prevalence=prevalence).probabilities["yes"] == pytest.approx(0.02)
    result = diagnose(FLU, {"temp": 39}, prevalence=prevalence)
    assert result.probabilities["yes"] == pytest.approx(8 / 57)
    assert result.prevalence["yes"] == pytest.approx(0.02)


def test_outcomes_left_out_share_the_rest():
    model = naive_model(1, [[0.5, 0.5]] * 3, [0.5, 0.4, 0.1])
    assert list(diagnose(model, {}, prevalence={"d00": 0.9}).prevalence.values()) == pytest.approx(
        [0.9, 0.08, 0.02]
    )
    for bad, cause in (({"d00": 0.6, "d01": 0.5}, "leaves none"), (0.1, "which outcome")):
        with pytest.raises(WorkbenchError, match=cause):
            diagnose(model, {}, prevalence=bad)


@pytest.mark.parametrize("prevalence", [0, 1, 20, math.nan, "0.2", {"maybe": 0.2}, {"no": 0.5, "yes": 0.2}])
def test_a_bad_prevalence_is_refused(prevalence):
    with pytest.raises(WorkbenchError):
        diagnose(FLU, {}, prevalence=prevalence)


def test_the_saved_threshold_decides():
    assert diagnose(FLU, {"cough": "wet"}).predicted == "no"  # 3/7
    assert diagnose(flu_model(threshold=0.4), {"cough": "wet"}).predicted == "yes"
    shares = np.array([[0.5, 0.2, 0.3], [0.7, 0.2, 0.1], [0.6, 0.1, 0.3]])
    assert choose_classes(shares, 0, 0.6).tolist() == [2, 0, 0]


def test_hundreds_of_findings_keep_their_weights():
    model = naive_model(400, [[0.99, 0.01], [0.9, 0.1]], [0.5, 0.5])
    result = diagnose(model, dict.fromkeys(model.index, "yes"))
    assert result.probabilities == pytest.approx({"d00": 0, "d01": 1})
    assert [influence.weight for influence in result.influences] == pytest.approx([math.log(10)] * 400)


def test_certain_and_impossible_findings():
    model = naive_model(3, [[1, 0], [0, 1]], [0.5, 0.5])
    result = diagnose(model, {"f0": "yes"})
    assert result.influences[0].weight == DECISIVE
    assert [(test.information, len(test.results)) for test in result.next_tests] == [(0, 1), (0, 1)]
    assert [influence.weight for influence in diagnose(model, {"f0": "yes", "f1": "yes"}).influences] == [
        0,
        0,
    ]
    with pytest.raises(ImpossibleFindings, match=r"impossible.*Check f2 = no\.$"):
        diagnose(model, {"f0": "yes", "f1": "yes", "f2": "no"})


def test_a_network_of_the_outcome_alone():
    result = diagnose(naive_model(0, [], [0.3, 0.7]), {})
    assert (result.probabilities["d01"], result.next_tests) == (pytest.approx(0.7), [])


def test_an_approximate_answer_says_so(monkeypatch):
    exact = engine.log_joint

    def sampled(*arguments, **options):
        joint = exact(*arguments, **options)
        return replace(joint, approximate=~joint.approximate)

    monkeypatch.setattr(engine, "log_joint", sampled)
    result = diagnose(FLU, {"temp": 39})
    assert result.approximate and cautions(result)["approximate"].startswith("This answer is approximate")


def test_one_misfit_among_many_findings_is_named():
    model = naive_model(8, [[0.999, 0.001], [0.001, 0.999]], [0.5, 0.5])
    fitting = dict.fromkeys(model.index, "yes")
    assert not diagnose(model, fitting).cautions
    assert cautions(diagnose(model, fitting | {"f5": "no"}))["unusual"].endswith("Check f5 = no.")


def test_few_training_patients():
    a, b = (Variable(name, ("no", "yes"), counts=(500, 500)) for name in "ab")
    outcome = Variable("y", ("no", "yes"), counts=(500, 500))
    rows = table([0, 1], [[0.9, 0.1], [0.6, 0.4], [0.6, 0.4], [0.1, 0.9]], [3, 497, 497, 3])
    network = Network((table([], [[0.5, 0.5]], [1000]), table([], [[0.5, 0.5]], [1000]), rows))
    model = Model((a, b), outcome, (Member((a, b, outcome), (network,)),), Card(learner="ccbn", rows=1000))
    assert not diagnose(model, {"a": "yes"}).cautions
    assert not diagnose(model, {"a": "yes", "b": "no"}).cautions
    message = cautions(diagnose(model, {"a": "yes", "b": "yes"}))["few_patients"]
    assert "only 3" in message and "a = yes and b = yes" in message
    assert "60 patients" in cautions(diagnose(flu_model(rows=60), {}))["few_patients"]


def test_members_disagree_by_their_weight():
    panel = [naive_model(1, [[0.9, 0.1], [1 - hit, hit]], [0.5, 0.5]) for hit in (0.05, 0.3, 0.9)]
    members = tuple(model.members[0] for model in panel)
    model = replace(panel[0], members=members, pooling=Pooling(weights=(0.25, 0.75, 0.0)))
    spread = diagnose(model, {"f0": "yes"}, outcome="d01").disagreement
    assert (spread.members, spread.low, spread.high, spread.agreeing) == pytest.approx(
        (2, 1 / 3, 3 / 4, 0.75)
    )
    assert diagnose(FLU, {"temp": 39}).disagreement is None


def test_fine_intervals_are_joined_round_a_sharp_threshold():
    cuts = tuple(map(float, range(1, 40)))
    level, outcome = Variable("tsh", interval_labels(cuts), cuts), Variable("y", ("no", "yes"))
    risk = [[0.95, 0.05]] * 37 + [[0.1, 0.9]] * 3
    network = Network((table([], [[1 / 40] * 40]), table([0], risk)))
    model = Model((level,), outcome, (Member((level, outcome), (network,)),), Card(learner="imported"))
    results = diagnose(model, {}).next_tests[0].results
    assert len(results) == 5 and sum(result.chance for result in results) == pytest.approx(1)
    assert results[-1].label == "37 and over"
    assert [result.probabilities["yes"] for result in results] == pytest.approx([0.05] * 4 + [0.9])


def test_the_baseline_ranks_findings_and_sets_the_unused_apart():
    about = baseline_of(FLU)
    assert [FLU.findings[column].name for column in about.used] == ["temp", "crp", "cough"]
    assert [FLU.findings[column].name for column in about.unused] == ["sex", "height"]
