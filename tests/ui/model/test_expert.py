import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.driver import click, pick, settle
from tests.ui.graph.pointer import choose_from_menu, click_on, drag, spot


def arc_between(view, first, second):
    return next(
        pair for pair, arc in view.arcs.items() if set(pair) == {first, second} and arc.spec.kind != "gone"
    )


def test_shift_drag_requires_an_arc_and_shows_what_it_costs(window, state, page):
    view, free = page.views.network.view, state.fit.learned.trace.score
    drag(view.viewport(), spot(view, "sweats"), spot(view, "cough"), Qt.KeyboardModifier.ShiftModifier)
    settle(window)
    assert state.study.settings.required_arcs == (("sweats", "cough"),)
    assert view.arcs["sweats", "cough"].spec.kind == "required"
    change = float(re.search(r", ([\d.]+) lower", page.knowledge.score.text())[1])
    assert change == pytest.approx(free - state.fit.learned.trace.score, abs=0.06)
    state.study.undo.undo()
    settle(window)
    assert view.arcs["sweats", "cough"].spec.kind == "gone"
    assert not page.knowledge.statements and not page.knowledge.score.text()
    click(page.views.network.unmark)
    assert {arc.spec.kind for arc in view.arcs.values()} == {"learned"}


def test_an_arc_is_reversed_from_its_menu_and_forbidden_by_delete(window, state, page):
    view = page.views.network.view
    parent, child = arc_between(view, "fever", "sweats")
    choose_from_menu(view, (parent, child), "Reverse this arc")
    settle(window)
    assert (child, parent) in state.fit.model.arcs and state.study.settings.required_arcs == (
        (child, parent),
    )
    arc = arc_between(view, "ill", "cough")
    click_on(view, arc)
    assert page.inspector.title.text() == " → ".join(arc)
    QTest.keyClick(view, Qt.Key.Key_Delete)
    settle(window)
    assert arc not in state.fit.model.arcs and state.study.settings.forbidden_arcs == (arc,)


def test_conflicts_are_refused_in_words_and_change_nothing(window, state, page):
    panel = page.knowledge
    page.side.setCurrentWidget(panel)

    def say(action, source, target):
        pick(panel.source, source)
        pick(panel.target, target)
        click(action)

    say(panel.require, "age", "ill")
    say(panel.require, "ill", "fever")
    pick(panel.finding, "age")
    pick(panel.tier, 2)
    settings = state.study.settings
    say(panel.require, "fever", "age")
    assert "cycle" in page.refusal.message and "age → ill" in page.refusal.message
    say(panel.forbid, "age", "ill")
    assert "both required and forbidden" in page.refusal.message
    pick(panel.finding, "ill")
    pick(panel.tier, 0)
    assert "runs backward" in page.refusal.message and panel.tier.value is None
    assert state.study.settings == settings

    panel.list.setCurrentRow(0)
    click(panel.remove)
    assert state.study.settings.required_arcs == (("ill", "fever"),) and not page.refusal.message
    click(panel.remove_all)
    assert not state.study.settings.tiers and not panel.list.count()


def test_a_kept_finding_survives_delta_and_fbc_says_what_it_ignores(window, state, page):
    state.study.set_settings(state.study.settings.change(delta=0.05))
    settle(window)
    page.views.network.go_to("coin")
    assert page.inspector.verdict.text() == "Dropped as a candidate"
    QTest.keyClick(page.inspector.keep, Qt.Key.Key_Space)
    settle(window)
    assert (
        page.inspector.verdict.text() == "Kept as a candidate"
        and "whatever δ" in page.inspector.reason.text()
    )
    assert page.views.network.view.nodes["coin"].spec.badge == "kept"
    page.expert.require(("sweats", "age"))
    pick(page.form.learner, "fbc")
    settle(window)
    assert page.remarks.message.count("do not apply to FBC") == 1


def test_a_constraint_on_an_excluded_column_can_be_removed(window, state, page):
    page.expert.keep("coin")
    state.study.set_schema(state.study.schema.edit("coin", role="excluded"), "Exclude")
    settle(window)
    assert "'coin'" in page.notice.message
    page.side.setCurrentWidget(page.knowledge)
    click(page.knowledge.remove_all)
    settle(window)
    assert not page.notice.message and "coin" not in page.shown.graph.variables


def test_an_opened_model_lists_its_constraints_but_takes_no_edits(window, state, page):
    page.expert.require(("sweats", "cough"))
    settle(window)
    state.fit.set_model(state.fit.model)
    window.show_page("model")
    settle(window)
    view = page.views.network.view
    assert not page.form.isVisible() and not page.inspector.node_edits.isVisible()
    assert page.knowledge.list.item(0).text() == "Required: sweats → cough"
    assert view.arcs["sweats", "cough"].spec.kind == "required"
    click_on(view, ("sweats", "cough"))
    QTest.keyClick(view, Qt.Key.Key_Delete)
    assert not state.study.undo.canUndo()
