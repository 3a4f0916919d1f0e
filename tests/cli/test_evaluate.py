import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from tests.core.evaluation.patients import ILL, patients
from workbench import load_model
from workbench.cli.main import run
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.reader import open_table
from workbench.core.formats.model_file import model_identity
from workbench.core.formats.study_file import StudyFile, save_study
from workbench.core.learning.settings import CCBNSettings


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("clinic.csv", index=False)
    patients(seed=1).to_csv("others.csv", index=False)
    return ["clinic.csv", "--target", "ill"]


@pytest.fixture
def evaluate(capsys):
    def evaluate(*arguments):
        status = run(["evaluate", *map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out, parse_constant=pytest.fail), err

    return evaluate


def test_json_agrees_with_the_exported_predictions(table, evaluate):
    learners = ["--learner", "ccbn", "--learner", "Naive-Bayes", "--learner", "logistic"]
    found, _ = evaluate(
        *table, *learners, "--folds", 3, "--repeats", 2, "--delta", 0.01, "--predictions", "p.csv"
    )
    assert list(found["learners"]) == ["ccbn", "naive_bayes", "logistic"]
    assert found["learners"]["ccbn"]["settings"]["delta"] == 0.01
    for name, lines in pd.read_csv("p.csv").groupby("learner"):
        figures = found["learners"][name]
        assert figures["error"]["value"] == pytest.approx((lines["outcome"] != lines["predicted"]).mean())
        assert figures["log_loss"]["value"] == pytest.approx(log_loss(lines["outcome"], lines["p_yes"]))
        assert figures["auc"]["low"] < figures["auc"]["value"] < figures["auc"]["high"]
    gap = found["learners"]["ccbn"]["error"]["value"] - found["learners"]["logistic"]["error"]["value"]
    assert found["comparisons"]["logistic"]["error"]["value"] == pytest.approx(gap, abs=1e-9)


def test_the_seed_decides_the_folds(table, evaluate):
    first, again, other = (evaluate(*table, "--folds", 3, "--seed", seed)[0] for seed in (1, 1, 2))
    assert first == again and first["learners"]["ccbn"]["log_loss"] != other["learners"]["ccbn"]["log_loss"]


def test_tables_show_a_dash_where_json_has_null(table, evaluate, capsys):
    arguments = [*table, "--folds", "3", "--threshold", "0.99999", "--subgroup", "sex", "--tuned"]
    found, _ = evaluate(*arguments)
    assert found["learners"]["ccbn"]["ppv"] == {"value": None, "low": None, "high": None}
    assert found["optimistic"] and set(found["subgroups"]["sex"]) == {"female", "male"}
    assert run(["evaluate", *arguments]) == 0
    out = capsys.readouterr().out
    assert ["PPV", "–", "–"] in [line.split() for line in out.splitlines()]
    assert "Optimistic" in out and "female" in out and "nan" not in out.lower()


def test_a_validated_model_is_saved_and_then_tested_elsewhere(table, evaluate, tmp_path, few_resamples):
    found, _ = evaluate(*table, "--folds", 3, "--threshold", 0.3, "-o", "m.bnmodel", "--report", "r.html")
    assert run(["learn", *table, "-o", "plain.bnmodel"]) == 0
    model = load_model("m.bnmodel")
    assert model_identity(model.core) == model_identity(load_model("plain.bnmodel").core)
    assert model_identity(model.core) in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (model.card.threshold, model.card.validation.method) == (0.3, "3-fold cross-validation")
    assert model.card.validation.metrics["error"].value == found["learners"]["ccbn"]["error"]["value"]


def test_a_study_tuned_by_eye_stays_optimistic(table, evaluate):
    tuned, source = CCBNSettings(delta=0.02, calibrate=False), open_table("clinic.csv")
    for untuned in (None, CCBNSettings()):
        study = StudyFile(
            table="clinic.csv",
            table_hash=source.hash,
            reading=ReadOptions(),
            schema=ILL,
            settings=tuned,
            untuned=untuned,
        )
        save_study(study, "s.bnstudy")
        found, _ = evaluate("s.bnstudy", "--folds", 2)
        assert found["learners"]["ccbn"]["settings"]["delta"] == 0.02
        assert found["optimistic"] == (untuned is not None)


def test_a_frozen_model(table, evaluate, capsys):
    assert run(["learn", *table, "-o", "m.bnmodel"]) == 0
    capsys.readouterr()
    found, _ = evaluate("others.csv", "--model", "m.bnmodel", "-o", "checked.bnmodel")
    assert found["method"] == load_model("checked.bnmodel").card.validation.method == "external validation"
    found, err = evaluate("clinic.csv", "--model", "m.bnmodel")
    assert found["optimistic"] and "Warning: This is the table that the model was learned from" in err


def test_an_imported_network(tmp_path, evaluate):
    (tmp_path / "n.bif").write_text(
        "network n {}\n"
        "variable ill { type discrete [2] { yes, no }; }\n"
        "variable cough { type discrete [2] { wet, dry }; }\n"
        "probability (ill) { table 0.25, 0.75; }\n"
        "probability (cough | ill) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }\n"
    )
    frame = patients()
    frame.to_csv(tmp_path / "t.csv", index=False)
    found, _ = evaluate(tmp_path / "t.csv", "--model", tmp_path / "n.bif", "--target", "ill")
    p = np.where(frame["cough"] == "wet", 0.6, 0.04)
    assert found["positive"] == "yes"
    assert found["learners"]["imported"]["log_loss"]["value"] == pytest.approx(log_loss(frame["ill"], p))
    assert found["learners"]["imported"]["auc"]["value"] == pytest.approx(roc_auc_score(frame["ill"], p))


def test_leaks_and_duplicates_are_warned_of(table, evaluate):
    frame = patients(100).assign(weight=np.random.default_rng(0).normal(70, 9, 100).round(1))
    frame["treated"] = frame["ill"].map({"yes": "drug", "no": "nothing"})
    pd.concat([frame, frame]).sample(frac=1, random_state=0).to_csv("clinic.csv", index=False)
    found, err = evaluate(*table, "--folds", 3)
    assert {"leak", "duplicates"} <= {notice["kind"] for notice in found["notices"] if notice["serious"]}
    assert err.count("Warning:") >= 2 and "treated" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--folds", "500"], "240 rows"),
        (["--learner", "oracle"], "no learner 'oracle'"),
        (["--learner", "logistic", "--delta", "0.1"], "--delta is not a setting of logistic"),
        (["--learner", "forest", "-o", "m.bnmodel"], "cannot be saved"),
        (["--threshold", "30"], "between 0 and 1"),
        (["--subgroup", "bed"], "no column 'bed'"),
        (["--report", "r.odt"], ".pdf or .docx"),
        (["--predictions", "clinic.csv"], "would replace the input"),
        (["--model", "m.bnmodel", "--folds", "5"], "frozen model"),
    ],
)
def test_bad_input_gets_a_sentence(table, capsys, arguments, words):
    assert run(["evaluate", *table, *arguments]) != 0
    out, err = capsys.readouterr()
    assert words in err and not out
