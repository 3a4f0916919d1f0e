import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.risky import risky_table
from tests.ui.driver import click, load_table, settle
from workbench.core.learning.settings import CCBNSettings

QUICK = CCBNSettings(calibrate=False, restarts=1)


@pytest.fixture
def page(window, tmp_path):
    risky_table(400).to_csv(tmp_path / "table.csv", index=False)
    load_table(window, tmp_path / "table.csv", "ill", QUICK)
    page = window.show_page("tune")
    page.folds.setValue(3)
    return page


def run(window, page):
    click(page.run_button)
    settle(window)
    return page.view


def click_at(widget, point):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)


def click_row(table, row):
    click_at(table.viewport(), table.visualRect(table.model().index(row, 0)).center())


def test_a_clicked_point_is_adopted_and_marks_figures_optimistic(window, state, page):
    view = run(window, page)
    assert view.sweep.complete and not state.tuning.by_hand
    line = view.plot.figure.axes[3].lines[0]  # OR's arcs
    click_at(view.plot, view.plot.position(*line.get_xydata()[-1], axes=3).toPoint())
    assert state.study.settings.delta == 0.1 and state.tuning.by_hand and page.optimism.isVisible()
    assert not view.notice.isVisible()
    state.study.undo.undo()
    assert state.study.settings == QUICK and not state.tuning.by_hand
    state.study.set_settings(QUICK.change(criterion="bic"))
    assert "changed since" in view.notice.message
    settle(window)


def test_nested_validation_leaves_nothing_picked_by_eye(window, state, page):
    window.show_page("validate").setup.folds.setValue(2)
    window.show_page("tune")
    click(page.tabs.buttons["search"])
    view = run(window, page)
    click_at(view.plot, view.plot.position(1, 2).toPoint())
    assert (state.study.settings.beam_width, state.study.settings.lookahead) == (2, 3)
    click(page.auto_button)
    settle(window)
    assert state.tuning.by_hand and "chose δ" in page.chosen.text()
    click(page.optimism.buttons[0])
    settle(window)
    assert state.study.settings == QUICK.change(delta="auto") and not state.tuning.by_hand
    validation = state.fit.model.card.validation
    assert "nested" in validation.method and not validation.optimistic


def test_the_table_adopts_by_keyboard_and_fbc_sweeps_its_scale(window, state, page):
    state.study.set_learner("fbc")
    view = run(window, page)
    click(view.form.buttons[view.table])
    click_row(view.table, 0)
    QTest.keyClick(view.table, Qt.Key.Key_Return)
    assert state.study.settings.threshold_scale == 0.125 and view.table.rows[0][0] == "threshold scale 0.125"
    state.study.set_learner("tan")
    assert list(page.tabs.buttons) == ["history"] and page.switches.isVisible()
    settle(window)


def test_any_two_runs_are_compared_and_restored(window, state, page):
    first_arcs = state.fit.model.arcs
    state.study.set_settings(QUICK.change(delta=0.9))
    settle(window)
    state.study.set_schema(state.study.schema.edit("dose", role="excluded"), "Exclude dose")
    settle(window)
    click(page.tabs.buttons["history"])
    history = page.history
    click_row(history.runs, 2)
    assert [each.number for each in history.pair] == [1, 3]
    run(window, page)
    rows = {row[0]: row[1:] for row in history.comparison.rows}
    assert rows["δ"][:2] == ("0.0001", "0.9") and rows["dose: role"][1] == "excluded"
    assert rows["Arcs"][0] == str(len(first_arcs)) and "p " in rows["AUC"][2]
    click(history.restore[0])
    settle(window)
    assert state.fit.model.arcs == first_arcs and len(state.history.runs) == 3
    state.study.undo.undo()
    assert state.study.settings.delta == 0.9 and state.study.schema.column("dose").role == "excluded"
    settle(window)


def test_stopping_failing_and_a_new_table(window, state, page, tmp_path):
    page.repeats.setValue(100)
    click(page.run_button)
    click(page.run_button)
    settle(window)
    assert page.run_button.text() == "Sweep δ" and not (page.view.sweep and page.view.sweep.complete)
    risky_table(30).to_csv(tmp_path / "few.csv", index=False)
    load_table(window, tmp_path / "few.csv", "ill", QUICK)
    assert page.view.sweep is None and len(state.history.runs) == 1
    page.folds.setValue(50)
    assert "Folds must number" in run(window, page).notice.message


def test_skipping_calibration_leaves_the_settings_calibrated(window, state, page):
    state.study.set_settings(CCBNSettings())
    click(page.quick)
    view = run(window, page)
    assert "uncalibrated" in view.caption.text() and not view.notice.isVisible()
    click_at(view.plot, view.plot.position(*view.plot.figure.axes[3].lines[0].get_xydata()[-1], 3).toPoint())
    assert state.study.settings == CCBNSettings(delta=0.1)
    settle(window)
