from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.driver import click, load_table, press, settle


def enter(window, field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text + "\r")
    settle(window)


def choose(menu, text):
    next(action for action in menu.actions() if action.text() == text).trigger()


def test_a_cohort_is_built_and_undone(window, state, data_page):
    state.fit.set_live(False)
    frame, panel = state.study.source.frame, data_page.cohort
    click(data_page.header.cohort)
    enter(window, panel.where, "agee >= 50")
    assert "Did you mean 'age'" in panel.problem.message and panel.where.selectedText() == "agee"
    enter(window, panel.where, "age >= 50")
    assert len(state.fit.cohort) == (frame.age >= 50).sum() and not panel.problem.message
    assert data_page.grid.cells.kept.tolist() == (frame.age >= 50).tolist()
    panel.name.setText("fast")
    panel.as_outcome.setChecked(True)
    enter(window, panel.formula, "pulse > 80")
    assert (
        state.fit.cohort.outcome.name == "fast" and data_page.columns.listed.tag("pulse")[0] == "in outcome"
    )
    enter(window, panel.formulas["fast"], "pulse > 70")
    assert state.study.schema.formulas == {"fast": "pulse > 70"}
    data_page.columns.view.setFocus()
    for _ in range(3):
        press(window, "Ctrl+Z")
    assert len(state.fit.cohort) == len(frame) and not panel.formulas and not panel.where.text()
    assert list(state.study.source.frame) == list(frame)


def test_selected_columns_get_a_tier_or_a_role_in_one_step(window, state, data_page):
    state.fit.set_live(False)
    state.study.set_learner("ccbn")
    columns = data_page.columns
    columns.search.setText("u")
    QTest.keyClick(columns.view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    click(columns.set_selected)
    choose(columns.menu.actions()[-1].menu(), "3. Signs")
    assert state.study.settings.tiers == ((), (), ("pulse", "cough"))
    choose(columns.menu, "Exclude")
    columns.menu.close()
    settle(window)
    assert not {"pulse", "cough"} & set(state.fit.cohort.by_name)
    state.study.undo.undo()
    settle(window)
    assert {"pulse", "cough"} <= set(state.fit.cohort.by_name)


def test_a_half_typed_filter_does_not_reach_the_next_table(window, state, data_page, clinic):
    click(data_page.header.cohort)
    data_page.cohort.where.setFocus()
    QTest.keyClicks(data_page.cohort.where, "age >= 50")
    load_table(window, clinic, "ill")
    window.show_page("model")
    settle(window)
    assert state.study.schema.where == data_page.cohort.where.text() == ""
