"""Units, pairs and pasted reports in the form."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.ui.driver import click, settle
from workbench import Study

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")


def test_the_form_shows_a_conversion(user, page):
    user.type("temp\n101.3 F\n")
    assert user.sees == "67%"
    page.form.go_to("temp")
    assert page.form.fields.rows["temp"].note.text() == "101.3 F = 38.5 °C"


def test_a_pair_fills_both_fields(user):
    rng = np.random.default_rng(0)
    ill = rng.random(300) < 0.5
    table = {"sbp": rng.normal(120 + 30 * ill, 10), "dbp": rng.normal(75 + 20 * ill, 8), "ill": ill}
    page = user.open(Study.open(pd.DataFrame(table), target="ill").learn("naive_bayes").core)
    user.type("sbp\n150/9\b\b")
    assert user.values == {"sbp": "150"}
    user.type("/95")
    assert page.form.fields.rows["sbp"].editor.text() == "150/95"
    user.type("\n")
    assert user.values == {"sbp": "150", "dbp": "95"}
    assert [page.form.fields.rows[name].editor.text() for name in ("sbp", "dbp")] == ["150", "95"]


def test_a_pasted_report_fills_only_what_is_confirmed(user, page):
    QApplication.clipboard().setText("Temp 101.3 °F\nCough: wet\nSex: male\nUrine CRP 80\nSodium 140")
    user.control("V")
    review = page.form.review
    assert review.isVisible() and not user.values
    assert {match.finding: box.isChecked() for box, match in review.boxes.items()} == {
        "temp": True, "cough": True, "sex": True, "crp": False,
    }  # fmt: skip
    next(box for box, match in review.boxes.items() if match.finding == "sex").click()
    click(review.fill)
    settle(user.window)
    assert user.values == {"temp": "101.3 °F", "cough": "wet"} and user.sees == "86%"
    user.control("Z")
    assert not user.values


def test_a_pasted_report_does_not_wait_for_the_next_patient(user, page):
    QApplication.clipboard().setText("Cough: wet")
    click(page.form.paste_button)
    settle(user.window)
    user.control("N")
    assert not page.form.review.isVisible() and not user.values
    QApplication.clipboard().setText("nothing of note")
    click(page.form.paste_button)
    settle(user.window)
    assert "No finding" in page.form.review.heading.text()
    user.press(Qt.Key.Key_Escape)
    assert page.form.search.hasFocus()
