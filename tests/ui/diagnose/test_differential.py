import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driver import click, click_row, pick, settle
from workbench import DiagnosticNetwork


@pytest.fixture
def chest():
    network = DiagnosticNetwork().with_node("flu", role="target").with_node("cold", role="target")
    network = network.with_node("swelling", role="hidden").with_node("cough").with_node("fever")
    return (
        network.with_table("flu", [0.1, 0.9])
        .with_table("cold", [0.3, 0.7])
        .with_noisy_or("swelling", {"flu": 0.9}, 0.02)
        .with_noisy_or("fever", {"swelling": 0.8}, 0.05)
        .with_noisy_or("cough", {"flu": 0.6, "cold": 0.8}, 0.1)
    )


@pytest.fixture
def page(window, chest, tmp_path):
    """A GeNIe file with its own roles opens on Diagnose, with no question."""
    chest.export(tmp_path / "chest.xdsl")
    window.opener.open(tmp_path / "chest.xdsl")
    settle(window)
    return window.page


def enter(page, name, value):
    click(page.form.fields.rows[name].editor.buttons[value])
    settle(page.window())


def test_targets_are_ranked_and_the_clicked_one_is_explained(window, page, chest):
    assert set(page.form.fields.items) == {"fever", "cough", "flu", "cold"}
    enter(page, "cough", "present")
    expected = chest.differential({"cough": "present"})
    rows = page.answer.chart.rows
    assert [row.label for row in rows] == ["cold", "flu"]
    assert [row.probability for row in rows] == pytest.approx([each.probability for each in expected.ranked])
    click_row(page.answer.chart, 1)
    settle(window)
    assert page.answer.outcome.text() == "flu = present"
    assert page.session.diagnosis.influences[0].without == pytest.approx(0.1)
    assert {row.key for row in page.reasons.next.rows} == {"fever"}
    pick(page.reasons.aim, "cold=present")
    settle(window)
    apart = chest.differential({"cough": "present"}, between=["flu", "cold"])
    assert page.reasons.next.rows[0].information == pytest.approx(apart.next_tests[0].information)
    page.copy()
    assert "to tell flu from cold" in QApplication.clipboard().text()
    enter(page, "flu", "absent")
    assert page.answer.outcome.text() == "cold = present"
    assert page.answer.chart.rows[1].label == "flu: ruled out"


def test_an_uncertain_finding_is_ticked_and_weighed(window, page, chest):
    page.form.go_to("fever")
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_U, Qt.KeyboardModifier.ControlModifier)
    panel = QApplication.activePopupWidget()
    for tick, _ in panel.lines.values():
        tick.click()
    panel.lines["present"][1].setValue(4)
    panel.close()
    settle(window)
    expected = chest.differential({"fever": {"present": 4, "absent": 1}}).probabilities["flu"]
    assert page.session.ranking.now.probabilities["flu"] == pytest.approx(expected)
    assert page.form.fields.rows["fever"].note.text() == "Uncertain: present:4 or absent:1"


def test_the_tornado_follows_the_patient_and_an_edit(window, page, chest):
    page.tabs.setCurrentWidget(page.tornado)
    enter(page, "fever", "present")
    expected = chest.sensitivity({"fever": "present"}).parameters
    assert [row.parameter.answers for row in page.tornado.chart.rows] == [
        pytest.approx(p.answers) for p in expected
    ]
    edited = DiagnosticNetwork(window.state.editing.network).with_table("cold", [0.9, 0.1])
    window.state.editing.edit(edited.network, "Change a table")
    settle(window)
    assert page.tornado.text.text().startswith("cold = present leads")
