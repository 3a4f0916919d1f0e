"""The page in Chromium against the workbench, on random models and cases."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from tests.support.calculator import ask, assert_agrees, random_cases
from tests.support.networks import KINDS, random_model, softened
from workbench import Study, load_network
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.added_tests import with_test
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.report.exporting import export


@pytest.mark.parametrize("seed, kind", list(enumerate(KINDS * 2)))
def test_every_kind_of_model_agrees(calculator, seed, kind):
    model = softened(random_model(seed, kind, findings=8, classes=2 + seed % 2, states=(2, 9)), seed)
    pooling = structs.replace(model.pooling, calibrated=seed >= len(KINDS), slope=0.8, knee=2.5)
    model = replace(model, pooling=pooling, card=structs.replace(model.card, positive="c1", threshold=0.2))
    page = calculator(model)
    for number, case in enumerate(random_cases(model, seed, 9)):
        assert_agrees(page, model, case, **[{}, {"outcome": "c0"}, {"prevalence": 0.03}][number % 3])


def test_ruled_out_outcomes_and_impossible_findings_agree(calculator):
    model = random_model(3, findings=7, zeros=0.35)
    page = calculator(model)
    answers = [assert_agrees(page, model, case) for case in random_cases(model, 0, 25)]
    assert None in answers
    assert any(0 in answer.probabilities.values() for answer in answers if answer)


def test_a_hidden_node_is_summed_out_and_has_no_field(calculator):
    model = random_model(5)
    findings = tuple(replace(each, auxiliary=each.name == "f1") for each in model.findings)
    member = replace(model.members[0], variables=(*findings, model.outcome))
    model = replace(model, findings=findings, members=(member,))
    page = calculator(model)
    for case in random_cases(model, 0, 5):
        assert_agrees(page, model, case)
    assert "f1" not in page.inner_text("#form")
    assert "hidden node" in ask(page, {"f1": "s0"})["error"]


@pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
@pytest.mark.parametrize("learner", ["score", "ccbn", "fbc", "committee"])
def test_learned_models_agree(calculator, samples, learner):
    study = Study.open(samples / "heart-disease.csv", target="coronary narrowing")
    model = study.learn(learner, **{"members": 8} if learner == "committee" else {})
    model = with_test(model.core, "troponin", sensitivity=0.95, specificity=0.8)
    page = calculator(model)
    for case in random_cases(model, 1, 6):
        assert_agrees(page, model, case)
    assert_agrees(page, model, {"age": 70, "troponin": "positive"}, prevalence=0.1)


def test_an_imported_network_gives_its_textbook_answer(calculator, shared_data):
    page = calculator(load_network(shared_data / "networks" / "asia.bif", "lung").core)
    assert ask(page, {})["probabilities"]["yes"] == pytest.approx(0.055)
    assert ask(page, {"smoke": "yes"})["probabilities"]["yes"] == pytest.approx(0.1)


def test_hundreds_of_rare_findings_do_not_underflow(calculator):
    findings = tuple(Variable(f"f{number}", ("no", "yes")) for number in range(400))
    outcome, rows = Variable("ill", ("no", "yes")), np.array([[0.9, 0.1], [0.8999, 0.1001]])
    network = Network((*[Table((400,), rows)] * 400, Table((), np.full((1, 2), 0.5))))
    page = calculator(
        Model(findings, outcome, (Member((*findings, outcome), (network,)),), Card(learner="imported"))
    )
    answer = ask(page, {finding.name: "yes" for finding in findings})
    assert answer["probabilities"]["yes"] == pytest.approx(1 / (1 + 1.001**-400))


def test_typed_values_are_read_as_the_workbench_reads_them(calculator):
    model = random_model(0)
    number, label, *rest = model.findings
    number = replace(number, unit="mg/dL", gap_codes=("999", "not done"))
    label = replace(label, aliases={"other": "s1"})
    member = replace(model.members[0], variables=(number, label, *rest, model.outcome))
    model = replace(model, findings=(number, label, *rest), members=(member,))
    page = calculator(model)
    numbers = [
        "1,5",
        " 1.5 mg/dL",
        "1,200",
        "−1",
        "1e0",
        "999.0",
        "Not done",
        "n/a",
        "?",
        "",
        None,
        "1.5.1",
        "0x1",
        "-",
    ]
    for typed in [{"f0": text} for text in numbers] + [
        {"F1": text} for text in ("S0 ", "ｓ1", "Other.", "unknown", "s7")
    ]:
        assert_agrees(page, model, typed)


def test_a_model_that_needs_sampling_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(WorkbenchError, match=r"CCBN.*needs sampling"):
        export(random_model(0, findings=70, states=(4, 5), parents=5), tmp_path / "dense.html")
    assert not list(tmp_path.iterdir())
