"""The default learner with derived findings, exports and saved predictions, in combination."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import agrum
from workbench import Study, WorkbenchError, load_model, load_network
from workbench.cli.main import run
from workbench.core.formats.spreadsheet import write_spreadsheet
from workbench.core.report.model_card import model_card

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


def patients(seed):
    random = np.random.default_rng(seed)
    age, weight, height = random.normal([60, 78, 1.7], [12, 14, 0.1], (300, 3)).round(2).T
    logit = (age - 60) / 10 + (weight / height**2 - 27) / 4
    ill = np.where(random.logistic(size=300) < logit, "yes", "no")
    return pd.DataFrame({"age": age, "weight": weight, "height": height, "ill": ill})


@pytest.fixture(scope="module")
def model():
    derive = {"bmi": "weight / height ** 2"}
    return Study.open(patients(0), target="ill", derive=derive, exclude=["weight", "height"]).learn()


@pytest.fixture(autouse=True)
def folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.bnmodel")
    patients(1).to_csv("t.csv", index=False)


def test_an_exported_score_answers_as_the_score_at_its_knots_and_says_what_it_loses(model):
    notes = model.export("m.bifxml")
    assert any("curves become steps" in note for note in notes)
    assert "Calibration" not in " ".join(notes) + Path("m.bifxml").read_text()
    (member,), network = model.core.members, agrum.load("m.bifxml")
    assert len(member.soft_cuts) == 2
    for node, cuts in member.soft_cuts.items():
        name = member.variables[node].name
        for state, knot in enumerate(cuts.ramps[:, 0].tolist()):
            expected = list(model.diagnose({name: knot}).probabilities.values())
            assert agrum.posterior(network, "ill", {name: state}) == pytest.approx(expected, abs=1e-9)


def test_the_export_of_an_updated_score_says_that_it_loses_the_update():
    assert run(["update", "m.bnmodel", "t.csv", "-o", "new.bnmodel", "--folds", "2"]) == 0
    assert "Calibration is not carried over." in load_model("new.bnmodel").export("new.net")
    assert "Calibration is not carried over." in Path("new.net").read_text()


def test_an_export_that_lacks_a_derived_findings_inputs_takes_the_finding_itself(model):
    model.export("m.xdsl")
    answer = load_network("m.xdsl", "ill").diagnose({"bmi": 38})
    assert answer.probabilities["yes"] > answer.prevalence["yes"] + 0.2


def test_a_model_with_a_derived_finding_is_reported_on_other_patients():
    assert run(["evaluate", "t.csv", "--model", "m.bnmodel", "--report", "r.html"]) == 0
    assert "bmi" in Path("r.html").read_text().split("against the training table")[-1]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_predictions_replace_earlier_predictions_and_no_other_table(name, capsys):
    evaluation = Study.open("t.csv", target="ill").evaluate(["naive_bayes"], folds=2)
    predict = f"predict m.bnmodel t.csv -o {name}".split()
    Path(name).touch()
    assert run(predict) == run(predict) == 0
    evaluation.save_predictions(name)
    evaluation.save_predictions(name)

    write_spreadsheet(patients(2).assign(predicted=1), name)
    before = Path(name).read_bytes()
    assert run(predict) == run(f"evaluate t.csv --target ill --predictions {name}".split()) == 1
    assert capsys.readouterr().err.count("saving would destroy it") == 2
    with pytest.raises(WorkbenchError, match="saving would destroy it"):
        evaluation.save_predictions(name)
    assert Path(name).read_bytes() == before


def test_a_card_counts_a_recurring_patient_once():
    visits = patients(3).assign(patient_id=np.arange(300) // 10)
    Study.open(visits, target="ill").evaluate(["naive_bayes"], folds=2).model().save("visits.bnmodel")
    model = load_model("visits.bnmodel")
    card = dict(model_card(model.core))
    assert all("300 rows of 30 patients" in card[heading] for heading in ("Trained on", "Validation"))
    assert "learned from 30 patients" in model.diagnose({}).cautions[-1].message


def test_another_tables_own_notices_come_under_its_name():
    patients(2).drop(columns="age").to_csv("other.csv", index=False)
    study = Study.open("t.csv", target="ill")
    evaluation = study.evaluate(["naive_bayes"], folds=2, external=["other.csv"])
    assert any(each.message.startswith("other: ") and "age" in each.message for each in evaluation.notices)


def test_one_patients_choice_or_label_reaches_no_study_report_or_card():
    random, visits = np.random.default_rng(0), patients(3).assign(patient_id=np.arange(300) // 6)
    signs = [";".join(random.choice(["cough", "rash", "pain"], 1 + row % 3, False)) for row in range(300)]
    visits["signs"] = [f"{text};MARKED" if row < 6 else text for row, text in enumerate(signs)]
    visits["job"] = ["MARKED mayor"] * 2 + ["clerk", "nurse"] * 149
    visits.to_csv("visits.csv", index=False)
    study = Study.open("visits.csv", target="ill")
    study.save("s.bnstudy")
    assert Study.open("s.bnstudy").schema == study.schema
    assert run(["evaluate", "visits.csv", "--model", "m.bnmodel", "--report", "r.html"]) == 0
    study.change(where="job != 'marked MAYOR' and job != 'nurse'").learn("naive_bayes").save("w.bnmodel")
    assert load_model("w.bnmodel").card.where == "job != 'nurse'"
    for name in ("s.bnstudy", "r.html", "w.bnmodel"):
        assert "MARKED" not in Path(name).read_text("utf-8")


def test_a_table_whose_outcome_has_another_name_is_told_how_to_give_it(capsys):
    patients(2).rename(columns={"ill": "status"}).to_csv("other.csv", index=False)
    assert run(["evaluate", "other.csv", "--model", "m.bnmodel"]) == 1
    assert "--target" in capsys.readouterr().err
    assert run(["evaluate", "other.csv", "--model", "m.bnmodel", "--target", "status"]) == 0
