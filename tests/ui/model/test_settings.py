import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driver import click, pick, settle, type_into, wait_until
from tests.ui.graph.pointer import LEFT, PLAIN
from workbench.core.learning.learn import learn_structure
from workbench.core.learning.settings import LEARNERS, CCBNSettings, options
from workbench.ui.pages.model.delta import delta_for, rows_needed


def drawn(page):
    return {pair for pair, arc in page.views.network.view.arcs.items() if arc.spec.kind != "gone"}


def expected(state):
    model = learn_structure(state.fit.training, state.study.settings).model
    return set(model.arcs)


@pytest.mark.parametrize("rows", [7, 63, 1000, 3772, 4996, 1_000_000])
def test_each_stop_asks_for_exactly_its_rows(rows):
    for needed in {0, *np.geomspace(1, rows, 60).round().astype(int).tolist()}:
        delta = delta_for(needed, rows)
        assert (needed - 1) / rows < delta <= needed / rows
        assert rows_needed(delta, rows) == needed


def test_keys_move_delta_row_by_row_and_reach_zero(window, state, page):
    slider, seen = page.form.fields["delta"].slider, []
    for key in (Qt.Key.Key_Right,) * 3 + (Qt.Key.Key_Left, Qt.Key.Key_End, Qt.Key.Key_Home):
        QTest.keyClick(slider, key)
        seen.append(state.study.settings.delta)
    assert seen == [0.001, 0.002, 0.003, 0.002, 0.1, 0]


def test_dragging_delta_quickly_shows_the_last_setting_and_undoes_as_one(window, state, show, samples):
    page = show(samples / "hypertension.csv", "hypertension", CCBNSettings(delta=0, calibrate=False))
    slider, before, values = page.form.fields["delta"].slider, drawn(page), set()
    QTest.mousePress(slider, LEFT, PLAIN, QPoint(6, slider.height() // 2))
    for x in [*range(10, slider.width(), 6), *range(slider.width(), slider.width() // 2, -9)]:
        QTest.mouseMove(slider, QPoint(x, slider.height() // 2))
        QApplication.processEvents()
        values.add(state.study.settings.delta)
    QTest.mouseRelease(slider, LEFT, PLAIN, QPoint(x, slider.height() // 2))
    settle(window)
    assert len(values) > 15 and page.shown.search.delta == state.study.settings.delta > 0
    nodes = page.views.network.view.nodes.keys()  # those near the outcome, where all would be too small
    assert drawn(page) == {arc for arc in expected(state) if set(arc) <= nodes} != before
    assert not page.notice.message
    state.study.undo.undo()
    settle(window)
    assert drawn(page) == before and slider.value() == 0 and not state.study.undo.canUndo()


def test_a_typed_delta_takes_a_comma_and_a_bad_one_changes_nothing(window, state, page):
    control = page.form.fields["delta"]
    type_into(control.field, "0,0125")
    assert state.study.settings.delta == 0.0125 and "13 rows" in control.hint.text()
    for text in ("2", "o.1", "-0.1", "nan"):
        type_into(control.field, text)
        assert state.study.settings.delta == 0.0125 and "from 0 to 1" in control.hint.text()


def test_choose_delta_for_me_shows_the_value_chosen(window, state, page):
    control = page.form.fields["delta"]
    QTest.keyClick(control.auto, Qt.Key.Key_Space)
    settle(window)
    assert (
        state.study.settings.delta == "auto" and float(control.field.text()) == state.fit.learned.trace.delta
    )
    QTest.keyClick(control.slider, Qt.Key.Key_End)
    assert state.study.settings.delta == 0.1 and not control.auto.isChecked()


def test_each_kind_of_field_sets_its_setting(window, state, page):
    fields = page.form.fields
    click(page.form.more.toggle)
    click(fields["strategy"].control.buttons["and"])
    type_into(fields["beam_width"].control, "9")
    type_into(fields["random_state"].control, "4000000000")
    QTest.keyClick(fields["max_parents"].control, Qt.Key.Key_Up)
    pick(fields["criterion"].control, "k2")
    changed = {"strategy": "and", "beam_width": 9, "random_state": 4_000_000_000, "criterion": "k2"}
    assert state.study.settings == CCBNSettings(delta=0, calibrate=False, max_parents=1, **changed)
    QTest.keyClick(fields["max_parents"].control, Qt.Key.Key_Down)
    assert state.study.settings.max_parents is None
    pick(page.form.learner, "fbc")
    type_into(page.form.fields["threshold_scale"].control, "2,5")
    assert state.study.settings.threshold_scale == 2.5
    QTest.keyClick(page.form.fields["threshold_scale"].slider, Qt.Key.Key_End)
    assert state.study.settings.threshold_scale == 16


def test_every_learner_has_its_form_and_draws_each_of_its_views(window, state, page):
    for learner, kind in LEARNERS.items():
        pick(page.form.learner, learner)
        settle(window)
        assert list(page.form.fields) == [option.name for option in options(kind)]
        assert page.shown.model.card.learner == learner
        for index, view in enumerate(page.views.views.values()):
            if page.views.isTabVisible(index) and view is not page.views.stability:
                page.views.setCurrentIndex(index)
                settle(window)
                assert view.plot.figure if hasattr(view, "plot") else view.view.nodes


def test_without_live_the_view_says_that_it_is_stale_until_learn(window, state, page):
    before = drawn(page)
    QTest.keyClick(page.form.live, Qt.Key.Key_Space)
    type_into(page.form.fields["delta"].field, "0.5")
    settle(window)
    assert "no longer matches" in page.notice.message and drawn(page) == before
    click(page.notice.buttons[0])
    settle(window)
    assert not page.notice.message and page.shown.search.delta == 0.5


def test_cancelling_a_long_search_keeps_the_old_model(window, state, show, samples):
    page = show(samples / "hypertension.csv", "hypertension")
    model, before = state.fit.model, drawn(page)
    QTest.keyClick(page.form.live, Qt.Key.Key_Space)
    type_into(page.form.fields["beam_width"].control, "50")
    type_into(page.form.fields["lookahead"].control, "10")
    click(page.form.learn)
    wait_until(lambda: any(job.stage == "Searching" for job in state.jobs.shown))
    assert page.form.learn.text() == "Cancel" and page.views.status.text() == "Updating…"
    click(page.form.learn)
    settle(window)
    assert state.fit.model is model and drawn(page) == before
    assert "no longer matches" in page.notice.message and page.form.learn.text() == "Learn"


def test_an_empty_page_says_what_to_do(window, show, clinic):
    page = show(clinic, None)
    assert page.empty.isVisible() and page.empty.title.text() == "Choose the outcome"
    assert not page.form.learn.isEnabled()
