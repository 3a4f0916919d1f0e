"""Uncertain findings and tests from the literature, in every kind of model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from workbench import DiagnosticModel, DiagnosticNetwork, Study, WorkbenchError, load_model, load_network
from workbench.core.data.variable import Variable, interval_labels
from workbench.core.diagnosis.findings import read_value
from workbench.core.learning.settings import LEARNERS
from workbench.core.model.model import ValidationSummary
from workbench.core.report.model_card import model_card

CASE = {"age": 61}


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    ill = rng.random(200) < 0.4
    xray = np.where(rng.random(200) < np.where(ill, 0.7, 0.15), "shadow", rng.choice(["clear", "hazy"], 200))
    table = {"age": rng.normal(50 + 12 * ill, 9).round(1), "xray": xray, "ill": np.where(ill, "yes", "no")}
    return Study.open(pd.DataFrame(table), target="ill")


@pytest.fixture(scope="module", params=list(LEARNERS))
def model(request, study):
    return study.learn(request.param)


def odds(model, findings, **options):
    probabilities = model.diagnose(findings, **options).probabilities
    return probabilities["yes"] / probabilities["no"]


def test_an_uncertain_finding_lies_between_its_values(model):
    def given(value):
        return odds(model, CASE | {"xray": value})

    assert given("clear") < given(["shadow", "clear"]) < given({"shadow": 4, "clear": 1}) < given("shadow")
    assert given("shadow:8 | clear:2") == pytest.approx(given({"shadow": 4, "clear": 1}))
    assert given("shadow or clear or hazy") == pytest.approx(odds(model, CASE))
    assert given({"shadow": 1, "clear": 0}) == pytest.approx(given("shadow"))
    assert odds(model, {"age": 35}) <= odds(model, {"age": "35 to 75"}) <= odds(model, {"age": 75})


def test_an_added_test_moves_the_odds_by_its_likelihood_ratio(model, tmp_path):
    model.with_test("troponin", sensitivity=0.95, specificity=0.8).save(tmp_path / "richer.bnmodel")
    richer, before = load_model(tmp_path / "richer.bnmodel"), odds(model, CASE)
    for result, ratio in (
        ("positive", 4.75),
        ("negative", 1 / 16),
        (None, 1),
        ({"positive": 3, "negative": 1}, 2.9 / 1.4),
    ):
        assert odds(richer, CASE | {"troponin": result}) == pytest.approx(before * ratio)
    positive = CASE | {"troponin": "positive", "xray": "clear"}
    assert odds(richer, positive, prevalence=0.05) == pytest.approx(
        4.75 * odds(model, CASE | {"xray": "clear"}, prevalence=0.05)
    )
    answer = richer.diagnose(positive)
    assert richer.predict_proba(pd.DataFrame([positive]))[0, 1] == pytest.approx(answer.probabilities["yes"])
    assert {
        abs(each.weight) for each in answer.influences if each.finding == "troponin"
    }.pop() == pytest.approx(np.log(4.75))
    test = next(each for each in richer.diagnose(CASE).next_tests if each.finding == "troponin")
    ill = before / (1 + before)
    assert test.results[1].chance == pytest.approx(0.95 * ill + 0.2 * (1 - ill))
    assert test.results[1].probabilities["yes"] == pytest.approx(0.95 * ill / test.results[1].chance)


@pytest.mark.parametrize("learner", ["ccbn", "fbc"])
def test_an_added_test_is_exported_as_a_node(study, learner, tmp_path):
    richer = study.learn(learner, calibrate=False).with_test("troponin", 0.95, 0.8)
    richer.export(tmp_path / "richer.bif")
    case = {"xray": "hazy", "troponin": "positive"}
    assert odds(load_network(tmp_path / "richer.bif", "ill"), case) == pytest.approx(odds(richer, case))


def test_an_edited_model_says_so_and_drops_its_validation(study):
    core = study.learn("ccbn").core
    summary = ValidationSummary(method="Cross-validation", rows=200, metrics={})
    model = DiagnosticModel(replace(core, card=structs.replace(core.card, validation=summary)))
    tested, rewired = model.with_test("troponin", 0.95, 0.8), DiagnosticNetwork.of(model).with_node("rash")
    for edited, words in ((tested, "independent of the other findings"), (rewired, "added the node 'rash'")):
        card = dict(model_card(edited.core))
        assert words in card["Edited"] and "not been validated" in card["Validation"]
    assert model.card.validation == summary
    for bad in (
        ("xray", 0.9, 0.9),
        ("", 0.9, 0.9),
        ("crp", 95, 0.9),
        ("crp", 0.9, 1),
        ("crp", 0.9, 0.9, "maybe"),
    ):
        with pytest.raises(WorkbenchError):
            model.with_test(*bad)


def test_ranges_and_bad_likelihoods():
    age = Variable("age", interval_labels((40, 60)), (40, 60), has_gaps=True, span=(20, 80))
    assert read_value(age, "50 to 80").likelihoods == (0, 0.5, 1, 0)
    assert read_value(age, {"<40": 1, ">=60": 4}).likelihoods == (0.25, 0, 1, 0)
    assert read_value(age, "45 to 50").state == read_value(age, "40 to 60").state == 1
    entry = read_value(age, {30: 1, 70: 2})
    assert read_value(age, entry.value) == entry
    for bad in ({30: -1}, {30: 0}, [], {30: "x"}, {30: np.nan, 70: 1}, "30 or", "30:x or 70", [30, "old"]):
        with pytest.raises(WorkbenchError):
            read_value(age, bad)


def test_a_learned_network_answers_alike_in_the_editor(study):
    model = study.change(derive={"old": "age > 60"}).learn("ccbn", calibrate=False)
    network, case = DiagnosticNetwork.of(model), {"age": 56.5, "xray": "hazy"}
    assert network.differential(case).probabilities["ill"] == pytest.approx(
        model.diagnose(case).probabilities
    )
    assert odds(network.with_node("rash"), case) == pytest.approx(odds(model, case))
    assert odds(network.with_name("age", "years"), {"years": 56.5, "old": "no"}) == pytest.approx(
        odds(model, {"age": 56.5})
    )
    assert network.sensitivity(case).parameters


def test_an_uncertain_finding_earns_points_in_a_score(study):
    score = study.learn("score")
    shadow, unsure, clear = (
        score.diagnose(CASE | {"xray": x}, "yes") for x in ("shadow", "shadow or clear", "clear")
    )
    assert clear.tally.points["xray",] < unsure.tally.points["xray",] < shadow.tally.points["xray",]
    assert unsure.tally.total == pytest.approx(
        np.log(unsure.probabilities["yes"] / unsure.probabilities["no"])
    )
