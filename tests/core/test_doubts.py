"""A doubt that remains goes with the model, and an unclear positive label is never guessed for a number."""

import json

import numpy as np
import pandas as pd
import pytest

from workbench import Study, WorkbenchError, load_model
from workbench.cli.main import run

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")

DOUBT = "'ward', which may be known only after"


def patients(ill_label="yes", well_label="no"):
    rng = np.random.default_rng(0)
    ill = rng.random(200) < 0.7
    return pd.DataFrame(
        {
            "urea": rng.normal(6 + 2 * ill, 1).round(1),
            "ward": np.where(ill, "surgical", "sent home"),
            "ill": np.where(ill, ill_label, well_label),
        }
    )


def test_a_doubt_shows_beside_every_answer_and_figure(tmp_path, capsys):
    table, model, report = tmp_path / "t.csv", tmp_path / "m.bnmodel", tmp_path / "r.html"
    patients().to_csv(table, index=False)
    Study.open(table, target="ill").learn().save(model)
    for command in (
        ["show", model],
        ["diagnose", model, "urea=7"],
        ["predict", model, table, "-o", tmp_path / "scored.csv"],
        ["evaluate", table, "--model", model, "--report", report],
    ):
        assert not run(list(map(str, command)))
        assert DOUBT in "".join(capsys.readouterr()), command[0]
    assert pd.read_csv(tmp_path / "scored.csv")["model_doubt"].str.contains(DOUBT).all()
    assert "which may be known only after" in report.read_text("utf-8")
    assert not run(["diagnose", str(model), "--json"])
    assert json.loads(capsys.readouterr().out)["cautions"][0]["kind"] == "leak"
    assert load_model(model).card.doubts[0].columns == ("ward",)


def test_either_answer_ends_the_doubt():
    study = Study.open(patients(), target="ill", learner="naive_bayes")
    (question,) = (notice for notice in study.notices if notice.kind == "leak")
    assert study.learn().card.doubts and len(question.remedies) == 2
    assert not any(study.apply(remedy).learn().card.doubts for remedy in question.remedies)


def test_a_prevalence_goes_to_the_disease_although_it_is_the_commoner():
    model = Study.open(patients("colitis", "no colitis"), target="ill", exclude="ward").learn("naive_bayes")
    assert model.diagnose({}, prevalence=0.05).probabilities["colitis"] == pytest.approx(0.05, abs=0.01)


def test_with_unclear_labels_a_bare_prevalence_or_threshold_is_refused():
    study = Study.open(patients("type K", "type M"), target="ill", exclude="ward", learner="naive_bayes")
    for model in (study.learn(), study.evaluate(folds=2).model()):
        with pytest.raises(WorkbenchError, match="'type K' and 'type M'"):
            model.diagnose({}, prevalence=0.05)
    with pytest.raises(WorkbenchError, match=r"'type K' and 'type M'.*positive="):
        study.evaluate(threshold=0.1)
    with pytest.raises(WorkbenchError, match="positive="):
        study.evaluate_model(model, threshold=0.1)
    (question,) = (notice for notice in study.notices if notice.kind == "positive")
    assert [study.apply(each).learn().card.positive for each in question.remedies] == ["type K", "type M"]
