"""A risk score's points and curves, as they are shown."""

import json
import math
from datetime import UTC, datetime

import numpy as np
import pytest
from matplotlib.figure import Figure

from workbench import Study, WorkbenchError
from workbench.cli.main import run
from workbench.core.report.diagnosis.account import summary
from workbench.core.report.document.as_text import as_text
from workbench.core.report.score.curves import Curves
from workbench.ui.style.resources import resource

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
RATE = "highest heart rate"
CASE = {"sex": "male", "chest pain": "typical angina", "ST depression on exercise": 3, RATE: 148}


@pytest.fixture(scope="module")
def study():
    return Study.open(resource("samples", "heart-disease.csv"), target="coronary narrowing")


@pytest.fixture(scope="module")
def model(study):
    return study.learn("score")


def test_the_points_shown_add_up_to_the_answer_and_lie_on_the_curves(study, model):
    rng, figure, curves = np.random.default_rng(0), Figure((7, 9)), Curves(model.core)
    curves.draw(figure)
    drawn = {panel.variable.name: axes for panel, axes in zip(curves.panels, figure.axes, strict=True)}
    assert len({axes.get_ylim() for axes in figure.axes}) == 1
    for _, row in study.table.drop(columns=model.target).sample(20, random_state=0).iterrows():
        result = model.diagnose(row[(rng.random(len(row)) < 0.7) | (row.index == RATE)], "yes")
        odds = math.log(result.probabilities["yes"] / result.probabilities["no"]) - math.log(
            result.prevalence["yes"] / result.prevalence["no"]
        )
        assert sum(result.points.values()) == round(10 * odds / math.log(2))
        assert abs(result.points[RATE] - np.interp(row[RATE], *drawn[RATE].lines[0].get_data())) < 1


def test_a_risk_curve_gives_what_entering_each_value_would(model):
    curve = model.diagnose(CASE, "yes", prevalence={"yes": 0.2}).risk_curve(RATE)
    assert curve.patient == 148 and 148 in curve.values
    for place in range(0, len(curve.values), 5):
        entered = model.diagnose(CASE | {RATE: curve.values[place]}, prevalence={"yes": 0.2})
        assert curve.probabilities[place] == pytest.approx(entered.probabilities["yes"])
        assert curve.intervals[place] == pytest.approx(entered.intervals["yes"], abs=0.02)
    with pytest.raises(WorkbenchError, match="not a number"):
        entered.risk_curve("sex")


def test_the_summary_and_the_command_line_give_the_same_account(model, tmp_path, capsys):
    result, path = model.diagnose(CASE), str(tmp_path / "heart.bnmodel")
    model.save(path)
    line = ["diagnose", path, *(f"{name}={value}" for name, value in CASE.items()), "--across", RATE]
    assert run(line) == 0
    printed, sheet = capsys.readouterr().out, as_text(summary(result, datetime.now(UTC)))
    low, high = result.intervals[result.outcome]
    for text in (f"{low:.0%} to {high:.0%}", f"{sum(result.points.values()):+}", "[148: "):
        assert text in printed and text in sheet
    assert "← this patient" in printed
    assert run([*line, "--json"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert data["points"] == result.points and data["across"][RATE]["patient"] == 148
    assert run(["show", path, "--figure", str(tmp_path / "curves.svg")]) == 0
    assert "Points for yes" in capsys.readouterr().out and RATE in (tmp_path / "curves.svg").read_text()
