"""The points chart, used as its reader would: from the text of the PDF."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from scipy.special import expit

from workbench import Study, WorkbenchError
from workbench.core.formats.model_file import model_identity
from workbench.core.report.chart.banding import choose_bands

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")


@pytest.fixture(scope="module")
def patients():
    rng, rows = np.random.default_rng(0), 1500
    age, smokes = rng.integers(20, 90, rows), rng.random(rows) < 0.3
    odds = 0.06 * (age - 65) + 1.2 * smokes + rng.logistic(size=rows)
    return pd.DataFrame(
        {
            "age": age,
            "<b>smoker": np.where(smokes, "yes", "no"),
            "ill": np.where(odds > 0, "yes", "no"),
            "grade": pd.cut(odds, [-99, -1, 1, 99], labels=["low", "mid", "high"]).astype(str),
        }
    )


def printed(model, tmp_path):
    model.export(tmp_path / "chart.pdf")
    (page,) = PdfReader(tmp_path / "chart.pdf").pages
    return " ".join(page.extract_text().replace("−", "-").split())


def by_hand(text, patient, outcomes):
    """The totals, one for each column of points."""
    points = rf"((?: [-+]?\d+){{{outcomes}}})(?= |$)"
    rows = [re.search(f"every patient{points}", text)[1]]
    rows.append(re.search(f"<b>smoker.*? {patient['<b>smoker']}{points}", text)[1])
    bands = text[text.index("age (") :].partition(")")[2]
    for under, _, to, earned in re.findall(rf"(?:under (\d+)|(\d+) to (\d+)|\d+ and over){points}", bands):
        if patient["age"] < float(under or "inf") and patient["age"] <= float(to or "inf"):
            return np.array([row.split() for row in [*rows, earned]], int).sum(axis=0)
    raise AssertionError("no band holds the age")


def looked_up(table, total):
    for sign, first, last, found in re.findall(
        r"([≤≥] )?([-+]?\d+)(?: to ([-+]?\d+))? [<>]?([\d.]+)%?", table
    ):
        low, high = (
            -math.inf if sign == "≤ " else int(first),
            math.inf if sign == "≥ " else int(last or first),
        )
        if low <= total <= high:
            return float(found)
    raise AssertionError(f"the table lacks {total}")


def assert_as_stated(text, errors):
    most, worst = map(float, re.search(r"up to ([\d.]+) for 95 in 100, and by ([\d.]+)", text).groups())
    # The table's own figures are rounded too.
    assert np.quantile(errors, 0.95) == pytest.approx(most, abs=1)
    assert max(errors) < worst + 1 < 8


def test_adding_up_by_hand_gives_the_models_risk_within_what_is_stated(patients, tmp_path):
    model = Study.open(patients.drop(columns="grade"), target="ill").learn("score")
    text, some = printed(model, tmp_path), patients[:300]
    table = text.rpartition("Total Risk")[2].partition("Rounding")[0]
    risks = [looked_up(table, by_hand(text, patient, 1)[0]) for patient in some.to_dict("records")]
    assert_as_stated(text, np.abs(risks - 100 * model.predict_proba(some)[:, 1]))
    assert looked_up(table, by_hand(text, {"age": 65, "<b>smoker": "yes"}, 1)[0]) == pytest.approx(
        100 * expit(1.2), abs=7
    )
    assert model_identity(model.core) in text and "Not validated" in text


def test_several_outcomes_each_get_a_total(patients, tmp_path):
    model = Study.open(patients.drop(columns="ill"), target="grade").learn("score")
    text, some = printed(model, tmp_path), patients[:300]
    table = text.rpartition("Behind Weight")[2].partition("Rounding")[0]
    totals = [by_hand(text, patient, 3) for patient in some.to_dict("records")]
    weights = np.array([[looked_up(table, behind) for behind in max(each) - each] for each in totals])
    assert_as_stated(
        text,
        100 * np.abs(weights / weights.sum(axis=1, keepdims=True) - model.predict_proba(some)).max(axis=1),
    )


def test_an_added_test_earns_its_likelihood_ratio(patients, tmp_path):
    model = Study.open(patients.drop(columns="grade"), target="ill").learn("score")
    # Ratios of 4 and a quarter double and halve the odds twice.
    assert "scan negative -20 positive +20" in printed(
        model.with_test("scan", sensitivity=0.8, specificity=0.8), tmp_path
    )


def test_a_model_that_is_no_score_is_refused(patients, tmp_path):
    with pytest.raises(WorkbenchError, match=r"Only a risk score.*Naive Bayes"):
        Study.open(patients.drop(columns="grade"), target="ill").learn("naive_bayes").export(
            tmp_path / "chart.pdf"
        )
    assert not list(tmp_path.iterdir())


def test_a_sharp_threshold_is_one_edge_and_a_flat_curve_has_none():
    knots, counts = np.array([0.5, 3, 6, 6.1, 30]), np.full(5, 100.0)
    edges, means = choose_bands(knots, np.array([[0.0], [0], [0], [40], [40]]), counts, 0.1, 16)
    assert edges.tolist() == [6.1] and means.ravel() == pytest.approx([0, 40], abs=1e-6)
    assert not len(choose_bands(knots, np.full((5, 1), 3.0), counts, 0.1, 16)[0])
