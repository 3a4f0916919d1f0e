import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from tests.ui.driver import click, load_table, press, settle, type_into
from tests.ui.edit.hands import add_node, draw_arc, paste, type_cell
from tests.ui.graph.pointer import click_on, drag, spot
from workbench import DiagnosticModel, DiagnosticNetwork, WorkbenchError, load_network
from workbench.core.learning.settings import LEARNERS
from workbench.core.model.model import ValidationSummary
from workbench.ui.pages.edit.pasting import pasted_cells


@pytest.fixture
def page(window):
    """flu → cough ← cold, built with the mouse."""
    window.menus.actions["new_network"].trigger()
    settle(window)
    page = window.page
    add_node(page, "flu", 200, 100)
    type_cell(page, 0, 0, "10%")
    add_node(page, "cold", 450, 100, "target")
    add_node(page, "cough", 320, 300)
    draw_arc(page, "flu", "cough")
    draw_arc(page, "cold", "cough")
    return page


def table(page, name):
    return DiagnosticNetwork(page.editor.network).table(name).to_numpy()


def test_a_network_is_built_saved_and_undone(window, page, answers, tmp_path):
    click(page.node.table.mode.buttons["noisy"])
    for row, chance in enumerate(("0.6", "85", "0.1")):
        type_cell(page, row, 1, chance)
    np.testing.assert_allclose(table(page, "cough")[:, 1], [0.054, 0.36, 0.135, 0.9])
    assert window.isWindowModified()
    answers.paths.append(tmp_path / "chest.bnmodel")
    press(window, "Ctrl+S")
    saved = load_network(tmp_path / "chest.bnmodel")
    assert saved.differential({"cough": "absent"}).probabilities["flu"]["present"] == pytest.approx(
        0.04 / 0.94
    )
    assert not window.isWindowModified()
    view, before = page.sheet.view, spot(page.sheet.view, "cough")
    drag(view.viewport(), before, before + QPoint(90, 60))
    assert spot(view, "cough") != before
    press(window, "Ctrl+Z")
    assert spot(view, "cough") == before
    click_on(view, "flu")
    QTest.keyClick(view, Qt.Key.Key_Delete)
    assert (list(view.nodes), window.state.fit.model.outcome.name) == (["cold", "cough"], "cold")
    page.undo_stack.setIndex(0)
    assert not view.nodes and window.state.fit.model is None
    window.opener.close()
    assert answers.asked == ["the model"]


def test_what_is_refused_stays_in_place(page):
    draw_arc(page, "cough", "flu")
    assert "cycle: cough → flu → cough" in page.sheet.refusal.message
    type_into(page.node.name, "flu")
    assert "already a node" in page.node.refusal.message and page.node.name.text() == "flu"
    click(page.node.add_state)
    paste(page, "0.5\t0.3\t0.2\n0.5\t0.3\t0.45\n")
    assert "sum to 125%" in page.node.table.refusal.message
    np.testing.assert_allclose(table(page, "cough")[:2], [[0.5, 0.3, 0.2], [0.5, 0.5, 0]])
    click_on(page.sheet.view, "flu")
    settle(page.window())
    click(page.status.buttons[0])
    assert page.node.table.view.model().index(1, 4).data() == "0.45"
    type_cell(page, 1, 2, "0.25")
    assert table(page, "cough")[1] == pytest.approx([0.25, 0.3, 0.45])
    assert not page.status.message
    page.node.table.view.copy(whole=True)
    page.undo_stack.undo()
    paste(page, QGuiApplication.clipboard().text())
    assert table(page, "cough")[1] == pytest.approx([0.25, 0.3, 0.45])


@pytest.mark.parametrize(
    "text",
    [
        "0,8\t0,15\t0,05\r\n0,1\t0,2\t0,7\r\n",
        "80\t15\t5\n10\t20\t70",
        "ill\tc\ta\tb\nabsent\t70%\t10%\t20%\npresent\t5%\t80%\t15%",
        "0.8\t0.1\n0.15\t0.2\n0.05\t0.7",
    ],
)
def test_blocks_as_spreadsheets_give_them(text):
    network = (
        DiagnosticNetwork().with_node("ill").with_node("x", ["a", "b", "c"]).with_arc("ill", "x").network
    )
    cells = pasted_cells(text, network, 1, 1, 1)
    assert [cells[cell] for cell in sorted(cells)] == pytest.approx([0.8, 0.15, 0.05, 0.1, 0.2, 0.7])
    for bad in ("", "0.5\tx", "1\t0\t0\t0\t0", "-1"):
        with pytest.raises(WorkbenchError):
            pasted_cells(bad, network, 1, 0, 0)


def test_refit_is_one_step_to_undo(window, page, answers, tmp_path):
    (tmp_path / "patients.csv").write_text("flu,cough\n" + "present,present\npresent,\nabsent,absent\n" * 10)
    answers.paths.append(tmp_path / "patients.csv")
    page.tabs.setCurrentWidget(page.refit)
    click(page.refit.choose)
    settle(window)
    assert "Refitted to 30 patients" in page.refit.notices.messages[0]
    assert table(page, "flu")[0, 0] == pytest.approx(21 / 40)
    page.undo_stack.undo()
    assert table(page, "flu")[0, 0] == pytest.approx(0.1)


@pytest.mark.filterwarnings("ignore:This model uses 'verdict'")
@pytest.mark.parametrize("learner", ["fbc", "tan"])
def test_a_test_is_added_to_a_learned_model(window, clinic, learner):
    load_table(window, clinic, "ill", LEARNERS[learner]())
    fit = window.state.fit
    fit.set_validation(ValidationSummary(method="Cross-validation", rows=300, metrics={}))
    page, learned = window.show_page("edit"), fit.model
    click(page.empty.button)
    if page.sheet.isVisible():  # moving a node costs the model nothing
        settle(window)
        drag(page.sheet.view.viewport(), place := spot(page.sheet.view, "ill"), place + QPoint(40, 0))
        assert fit.model is not learned and fit.model.pooling.calibrated and fit.model.card.validation
        page.undo_stack.undo()
    page.tabs.setCurrentWidget(page.add_test)
    page.add_test.name.setText("troponin")
    page.add_test.sensitivity.setText("95%")
    type_into(page.add_test.specificity, "0.8")
    expected = DiagnosticModel(learned).with_test("troponin", 0.95, 0.8)
    case = {"cough": "dry", "troponin": "positive"}
    assert DiagnosticModel(fit.model).diagnose(case).probabilities == expected.diagnose(case).probabilities
    assert fit.model.card.validation is None
    page.undo_stack.undo()
    assert fit.model is learned
