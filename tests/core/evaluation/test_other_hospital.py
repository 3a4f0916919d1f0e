"""Held-out rows, existing scores and updates, against a simulated truth and scikit-learn."""

import json

import docx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from workbench import Study, WorkbenchError, load_model
from workbench.cli.main import run
from workbench.core.report.model_card import model_card

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


def hospital(rows=600, seed=0, shift=0.0, slope=1.0):
    rng = np.random.default_rng(seed)
    pulse, cough = rng.normal(80, 12, rows).round(), rng.random(rows) < 0.4
    ill = rng.random(rows) < expit(shift + slope * ((pulse - 80) / 10 + 1.2 * cough) - 1.2)
    points = (100 - pulse + rng.normal(0, 25, rows)).round()  # weak, and lower is worse
    labels = {"cough": np.where(cough, "wet", "dry"), "ill": np.where(ill, "yes", "no")}
    return pd.DataFrame({"pulse": pulse, "points": points} | labels)


def study_of(frame, **options):
    return Study.open(frame, target="ill", learner="naive_bayes", compare="points", **options)


@pytest.fixture(scope="module")
def local():
    return hospital(1500, 1, shift=1.2, slope=0.6)


@pytest.mark.parametrize(("learner", "calibrate"), [("score", True), ("tan", False)])
def test_an_update_is_the_logistic_recalibration_of_the_old_answers(local, learner, calibrate, tmp_path):
    model = study_of(hospital()).learn(learner, calibrate=calibrate)
    result = Study.open(local).update(model)
    result.model().save(tmp_path / "new.bnmodel")
    new, odds = load_model(tmp_path / "new.bnmodel"), logit(model.predict_proba(local)[:, 1:])
    expected = LogisticRegression(C=1e9).fit(odds, local["ill"]).predict_proba(odds)
    assert new.predict_proba(local) == pytest.approx(expected, abs=0.01)

    before, after = (result.to_dict()["learners"][key] for key in ("before", "after"))
    assert before["calibration_intercept"]["low"] > 0.5 > after["calibration_intercept"]["high"]
    assert after["auc"] == before["auc"] and result.to_dict()["comparisons"]["before"]["log_loss"]["high"] < 0
    assert [each.outdated for each in new.card.validations] == [True, False]
    assert "1,500 local patients" in dict(model_card(new.core))["Updated"]
    new.export(tmp_path / "new.bif")
    with pytest.raises(WorkbenchError, match="these very patients"):
        Study.open(local).update(new)


@pytest.mark.parametrize("learner", ["score", "ccbn", "fbc"])
def test_an_updated_model_expects_the_local_patients(learner):
    """Pulses are faster here and mean less, so an average training patient would be at a far lower risk."""
    local = hospital(3000, 1)
    local["pulse"] += 15
    model = study_of(hospital(1500)).learn(learner)
    new, ill = Study.open(local).update(model).model(), local["ill"] == "yes"
    assert new.diagnose({}).probabilities["yes"] == pytest.approx(ill.mean(), abs=0.005)
    for cough, share in ill.groupby(local["cough"]).mean().items():
        assert new.diagnose({"cough": cough}).probabilities["yes"] == pytest.approx(share, abs=0.05)
    assert new.predict_proba(local)[:, 1].mean() == pytest.approx(ill.mean(), abs=0.005)
    if learner == "score":  # its points still add up to its answer
        full = new.diagnose({"pulse": 97, "cough": "wet"}, outcome="yes")
        assert full.tally.total == pytest.approx(logit(full.probabilities["yes"]), abs=1e-3)


def test_an_update_needs_cases_and_the_right_units(local):
    model = study_of(hospital()).learn()
    with pytest.raises(WorkbenchError, match="at least 10"):
        Study.open(local[:12]).update(model)
    with pytest.raises(WorkbenchError, match="pulse") as refusal:
        Study.open(local.assign(pulse=local["pulse"] * 60)).update(model)
    assert refusal.value.remedies[0].changes == {"pulse": {"as_written": True}}


def test_an_existing_score_is_a_rival_and_no_finding(local):
    study = study_of(hospital())
    assert "points" not in study.table
    found = study.evaluate(folds=4, external=local).to_dict()
    for each in (found, found["external"][0]):
        ours, theirs = (each["learners"][key]["auc"]["value"] for key in ("naive_bayes", "points"))
        difference = each["comparisons"]["points"]["auc"]
        assert difference["value"] == pytest.approx(ours - theirs) and difference["low"] > 0
    assert theirs == pytest.approx(roc_auc_score(local["ill"], -local["points"]))


def test_a_score_with_gaps_is_compared_on_those_who_have_it(local):
    model, gappy = (
        study_of(hospital()).learn(),
        local.assign(points=local["points"].mask(local.index % 3 == 0)),
    )
    found, whole = (study_of(each).evaluate_model(model).to_dict() for each in (gappy, gappy.dropna()))
    assert (found["rows"], found["compared_rows"]) == (1500, 1000)
    assert found["comparisons"] == whole["comparisons"]


def test_held_out_rows_are_an_external_table_that_the_study_remembers(local, tmp_path, capsys):
    home, away = hospital(), local[:400]
    pd.concat([home.assign(site="A"), away.assign(site="B")]).to_csv(tmp_path / "both.csv", index=False)
    words = {"population": "Adults with a cough", "define": {"pulse": "At rest", "ill": "By X-ray"}}
    study = study_of(tmp_path / "both.csv", hold_out="site == 'B'", exclude="site", **words)
    held, apart = study.evaluate(folds=3).to_dict(), study_of(home).evaluate(folds=3, external=away).to_dict()
    assert held["learners"] == apart["learners"]
    assert held["external"][0]["learners"] == apart["external"][0]["learners"]

    study.save(saved := tmp_path / "s.bnstudy")
    model, report = tmp_path / "m.bnmodel", tmp_path / "r.docx"
    outputs = ["-o", str(model), "--report", str(report), "--no-risk-factors"]
    assert run(["evaluate", str(saved), "--folds", "3", "--json", *outputs]) == 0
    assert json.loads(capsys.readouterr().out) == held
    assert [each.external for each in load_model(model).card.validations] == [False, True]
    assert dict(model_card(load_model(model).core))["Population"] == words["population"]
    rows = [[cell.text for cell in row.cells] for table in docx.Document(report).tables for row in table.rows]
    assert ["Patients", "600", "400"] in rows and ["pulse", "At rest"] in rows

    assert run(["update", str(model), str(saved), "-o", str(tmp_path / "new.bnmodel")]) == 0
    assert "Recalibrated on 400 local patients" in capsys.readouterr().out


def test_a_patient_who_was_learned_from_is_not_tested_among_the_held_out():
    frame = hospital(400).assign(patient=np.arange(400) // 4, visit=np.arange(400) % 4)
    study = study_of(frame, group="patient", exclude="visit", hold_out="patient >= 70 or visit == 3")
    assert study.evaluate(folds=3).to_dict()["external"][0]["rows"] == 120
