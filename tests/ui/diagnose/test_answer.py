import threading

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from tests.support.clinic import naive_model
from tests.ui.driver import click, settle, wait_until
from workbench.core.formats.networks.exchange import read_network
from workbench.ui.pages.diagnose import session as session_module


def test_a_next_test_leads_to_its_field(user, page):
    tests = page.reasons.next
    assert [row.cells() for row in tests.rows[1:3]] == [
        ["  under 38 °C", "chance 76%", "5%"],
        ["  38 °C and over", "chance 24%", "67%"],
    ]
    user.click_row(tests, "temp", x=10)  # its chevron
    assert tests.rows[1].key == "crp"
    user.type("cough")
    user.click_row(tests, "crp")
    assert user.at == "crp"
    tests.setFocus()
    user.press(Qt.Key.Key_Home)
    user.type("\n")
    assert user.at == "temp"


def test_what_if_shows_both_cases(user, page):
    user.type("temp\n39\n")
    user.control("I")
    user.type("temp\n36\n")
    assert (page.answer.pinned.text(), user.sees) == ("67% →", "5%")
    assert page.answer.chart.rows[1].cells() == ["yes", "5%", "67%", "20%"]
    assert "Temperature from 39 to 36" in page.answer.remarks.text()
    click(page.back_button)
    settle(user.window)
    assert user.values == {"temp": "39"} and user.sees == "67%"


def test_local_prevalence_and_costs_outlast_a_patient(user, page):
    page.tabs.setCurrentWidget(page.clinic)
    page.clinic.edit_prevalence()
    user.type("2o\n")
    assert "%" not in user.sees and "'2o'" in page.answer.cautions.messages[0]
    click(page.answer.cautions.bars[0].buttons[0])
    user.type("2,5\n")
    assert page.session.prevalence == {"yes": 0.025}
    page.clinic.costs.setFocus()
    page.clinic.costs.setCurrentIndex(page.clinic.costs.model().index(0, 1))
    user.type("500\n")
    user.control("N")
    assert np.isclose(page.session.diagnosis.probabilities["yes"], 0.025)
    assert page.reasons.next.rows[0].key == "crp" and page.reasons.per_cost.isChecked()
    click(page.clinic.reset)
    settle(user.window)
    assert user.sees == "20%"


def test_twenty_outcomes(user):
    hits = np.linspace(0.05, 0.95, 20)
    page = user.open(naive_model(2, np.column_stack([1 - hits, hits]), [0.05] * 20))
    user.type("f0\nyes\n")
    assert page.answer.outcome.text() == "disease = d19"
    click(page.answer.more)
    settle(user.window)
    chart = page.answer.chart
    assert chart.viewport().rect().contains(chart.visualRect(chart.model().index(19)))
    user.click_row(chart, "d00")
    assert (
        "against disease = d00" in page.reasons.why_text.text()
        and "Likeliest: d19" in page.answer.before.text()
    )
    assert user.window.height() <= 768


def test_impossible_findings_are_put_in_words(user):
    page = user.open(naive_model(2, [[1, 0], [0, 1]], [0.5, 0.5]))
    user.type("f0\nyes\n")
    assert user.sees == ">99.9%"
    user.type("f1\nno\n")
    assert "%" not in user.sees and "impossible" in page.answer.cautions.messages[0]


def test_a_slow_model_leaves_the_form_alive_and_no_old_answer(user, page, monkeypatch):
    real, release = session_module.diagnose, threading.Event()

    def slow(*arguments, progress, **options):
        while not release.wait(0.002):
            progress()
        return real(*arguments, **options)

    monkeypatch.setattr(session_module, "diagnose", slow)
    try:
        user.type("temp\n39\ncough\nwet\n", wait=False)
        wait_until(lambda: page.answer.before.text() == "Working…", 10)
        assert "%" not in user.sees and user.values == {"temp": "39", "cough": "wet"}
        click(page.copy_button)
    finally:
        release.set()
    settle(user.window)
    assert user.sees == "86%" and "yes: 86%" in QGuiApplication.clipboard().text()


def test_the_network_follows_the_case(user, page):
    page.tabs.setCurrentWidget(page.network)
    user.type("temp\n39\n")
    nodes = page.network.pane.view.nodes
    assert nodes["temp"].spec.lit and np.allclose(nodes["flu"].spec.probabilities, [1 / 3, 2 / 3])
    user.control("N")
    assert not nodes["temp"].spec.lit and np.allclose(nodes["flu"].spec.probabilities, [0.8, 0.2])


def test_a_chart_copies_and_saves(user, answers, tmp_path):
    page = user.open(naive_model(1, [[0.9, 0.1], [0.1, 0.9]], [0.5, 0.5], ["=<b>x</b>"]))
    user.type("\nyes")
    page.reasons.why.setFocus()
    user.control("C")
    assert QGuiApplication.clipboard().text().splitlines()[1] == "'=<b>x</b> = yes\t×9.0\t50%\t×9.0"
    answers.paths.append(tmp_path / "why.svg")
    page.reasons.why.save()
    settle(user.window)
    assert "=&lt;b&gt;x&lt;/b&gt;" in (tmp_path / "why.svg").read_text(encoding="utf-8")


def test_an_imported_network_answers_for_the_state_that_reads_as_yes(user, shared_data):
    user.open(read_network(shared_data / "networks" / "alarm.bif").to_model("HYPOVOLEMIA"))
    assert user.page.answer.outcome.text() == "HYPOVOLEMIA = TRUE" and user.sees == "20%"


def test_an_outcome_keeps_its_colour_as_the_ranking_changes(user, page):
    for keys in ("temp\n36\n", "temp\n40\n"):
        user.type(keys)
        assert {row.key: row.state for row in page.answer.chart.rows} == {"no": 0, "yes": 1}
        assert page.reasons.why.rows[0].sides == (0, 1)
