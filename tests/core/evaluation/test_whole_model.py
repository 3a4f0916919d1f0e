"""Recompute a model from the text of its report's appendix, as a reader would."""

import itertools
import re

import numpy as np
import pytest

from tests.core.evaluation.patients import patients
from workbench import Study
from workbench.core.report.document.blocks import TextTable
from workbench.core.report.validation.whole_model import whole_model_blocks

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
CASES = [
    {"fever": f, "cough": c, "sex": "male"} for f, c in itertools.product((33, 37.55, 38.2), ("wet", "dry"))
]


def appendix(learner, **options):
    model = Study.open(patients(400), target="ill", **options).learn(learner)
    _, text, *rest = whole_model_blocks(model.core)
    return model, text.text, {block.title: block for block in rest if isinstance(block, TextTable)}


def test_a_scores_points_add_up_to_its_answer():
    model, _, tables = appendix("score")
    (_, _, constant, *_), *rows = tables["Points for 'yes'"].rows
    points, name = {}, ""
    for first, *cells in rows:
        name = first or name
        points.setdefault(name, {}).update(
            (v, float(p)) for v, p in zip(cells[::2], cells[1::2], strict=True) if v
        )
    for case in CASES:
        total = float(constant) + sum(points[name][case[name]] for name in points if name != "fever")
        total += np.interp(case["fever"], [*map(float, points["fever"])], [*points["fever"].values()])
        assert 1 / (1 + 2 ** (-total / 10)) == pytest.approx(
            model.diagnose(case).probabilities["yes"], abs=5e-4
        )


def test_a_networks_tables_ramps_and_calibration_give_its_answer():
    model, text, tables = appendix("naive_bayes")
    after, before = (
        np.array(each, float) for each in re.findall(r"is (\S+) for 'no', (\S+) for 'yes'", text)[::-1]
    )
    slope, knee = map(float, re.search(r"exp\((\S+) × (\S+) ×", text).groups())
    soft = tables.pop("Soft cuts").rows
    ramps, sizes = np.array([row[2:4] for row in soft[1:]], float), np.array([row[4] for row in soft], float)
    entries = {title[2:-1]: np.array([row[1:] for row in each.rows], float) for title, each in tables.items()}
    for case in CASES:
        t = np.array([np.interp(case["fever"], ramp, [0, 1]) for ramp in ramps])
        shares = -np.diff([1, *(t**3 / (t**3 + (1 - t) ** 3)), 0]) / sizes
        joint = entries["ill"][0] * (entries["fever"][:, : len(shares)] @ shares)
        for name in ("cough", "sex"):
            joint = joint * entries[name][:, tables[f"P({name})"].header.index(case[name]) - 1]
        evidence = np.log(joint / before)
        odds = after * np.exp(slope * knee * np.arcsinh((evidence - evidence.max()) / knee))
        assert odds[1] / odds.sum() == pytest.approx(model.diagnose(case).probabilities["yes"], abs=5e-4)
