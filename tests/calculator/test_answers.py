"""The page in Chromium against the workbench, on random models and cases."""

from dataclasses import replace

import numpy as np
import pandas as pd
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

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")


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
    rng, rows = np.random.default_rng(0), 400
    ill = rng.random(rows) < 0.4
    table = {
        "glucose (mg/dL)": np.where(rng.random(rows) < 0.05, 999, rng.normal(100 + 30 * ill, 20).round()),
        "temp_c": rng.normal(37 + ill, 0.6).round(1),
        "pulse": rng.normal(70 + 15 * ill, 10).round(),
        "bp": [f"{rng.normal(120 + 20 * each, 10):.0f}/{rng.normal(80 + 9 * each, 7):.0f}" for each in ill],
        "signs": [
            "; ".join(np.array(["cough", "rash", "pain"])[rng.random(3) < 0.3 + 0.4 * each]) or "none"
            for each in ill
        ],
        "smoker": np.where(rng.random(rows) < 0.2 + 0.4 * ill, "yes", "no"),
        "ill": np.where(ill, "yes", "no"),
    }
    model = Study.open(pd.DataFrame(table), target="ill").learn("score").core
    page = calculator(model)
    typed = {
        "glucose (mg/dL)": [
            "7.8 mmol/L",
            "1,2 g per L",
            ">7 MMOL/L",
            "140mg/dl",
            "999",
            "<LOD",
            "3 kg",
            "1,200",
            ">1000",
        ],
        "temp_c": ["98.6 °F", "38,5", "<37", "≥ 38", "38+", "under 30", "−1", "3.8e1", "n/a", "?", "", None],
        "pulse": [">60", "<0.01", "80 bpm", "8o", "1.5.1", "-", "70 or 95", "70:0 or 95:0"],
        "BP": ["150/90", "20 / 12 kPa", "150", "unknown"],
        "bp systolic": ["150/90"],
        "signs": ["cough; Rash", ["pain"], "none", "cough; itch"],
        "Smoker": ["YES ", "ｎｏ", "yes.", "unknown", "often", "yes:3 or no:1"],
    }
    for name, values in typed.items():
        for value in values:
            assert_agrees(page, model, {name: value})
    assert ask(page, {"temp_c": "98.6 °F"})["findings"] == {"temp_c": "37"}


def test_derived_findings_are_worked_out_as_the_workbench_does(calculator):
    rng, rows = np.random.default_rng(1), 500
    table = pd.DataFrame(
        {
            "weight": rng.normal(80, 15, rows).round(),
            "height": rng.normal(1.7, 0.1, rows).round(2),
            "smoker": rng.choice(["yes", "no"], rows),
            "stage": rng.choice(["2", "3", "4a"], rows),
            "seen": (np.datetime64("2020-01-01") + rng.integers(0, 1400, rows)).astype(str),
        }
    )
    table["ill"] = np.where(table.weight / table.height**2 + rng.normal(0, 4, rows) > 29, "yes", "no")
    derive = {
        "bmi": "weight / height ** 2",
        "heavy": "bmi >= 30 or not smoker and weight > 85",
        "band": "if(stage == 3 or stage in ('4A'), 'late', 'early')",
        "mixed": "round(-weight % 7 + max(log(weight), sqrt(abs(height - 20))) * (smoker != 'no'), 1)",
        "lately": "(seen - '2020-01-01') / 100 + year(seen) - 2020",
    }
    model = Study.open(table, target="ill", derive=derive).learn("naive_bayes").core
    page = calculator(model)
    for row in table.drop(columns="ill")[:12].to_dict("records"):
        found = assert_agrees(page, model, {name: row[name] for name in row if rng.random() < 0.8})
    assert found
    for given in (
        {"bmi": 41, "weight": 60, "height": 1.8},
        {"seen": "2021-02-31"},
        {"weight": 80, "height": 0},
    ):
        assert_agrees(page, model, given)
    assert float(ask(page, {"weight": 81, "height": 1.8})["findings"]["bmi"]) == 25
    for name, value in ("weight", "81"), ("height", "1.8"):
        page.get_by_role("textbox", name=name, exact=True).fill(value)
    assert "Worked out as 25 (from weight 81, height 1.8)." in page.inner_text("#form")


def test_a_model_that_needs_sampling_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(WorkbenchError, match=r"CCBN.*needs sampling"):
        export(random_model(0, findings=70, states=(4, 5), parents=5), tmp_path / "dense.html")
    assert not list(tmp_path.iterdir())
