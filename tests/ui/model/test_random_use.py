import os
import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.networks import KINDS, random_evidence, random_model
from tests.ui.driver import load_table, pick, settle
from tests.ui.graph.pointer import LEFT, PLAIN, drag
from workbench.core.learning.settings import CCBNSettings
from workbench.ui.graph.pane import GraphPane
from workbench.ui.state.case import Case
from workbench.ui.widgets.choices import Picker

ACTIONS = int(os.environ.get("WORKBENCH_RANDOM_ACTIONS", "200"))
KEYS = [
    Qt.Key[f"Key_{name}"]
    for name in ("Left", "Right", "Up", "Down", "Return", "Delete", "Escape", "Plus", "0")
]


def test_random_use_raises_nothing_and_never_leaves_a_stale_view_unmarked(window, state, page, clinic):
    rng = random.Random(ACTIONS)

    def on_graph():
        pane = page.views.currentWidget()
        if isinstance(pane, GraphPane) and pane.isVisible() and pane.view.nodes:
            view = pane.view
            start, end = (view.mapFromScene(rng.choice(list(view.nodes.values())).pos()) for _ in range(2))
            rng.choice(
                [
                    lambda: QTest.mouseClick(view.viewport(), LEFT, PLAIN, (start + end) / 2 + QPoint(1, 1)),
                    lambda: QTest.mouseDClick(view.viewport(), LEFT, PLAIN, start),
                    lambda: QTest.mousePress(view.viewport(), LEFT, PLAIN, start),
                    lambda: drag(
                        view.viewport(), start, end, rng.choice([PLAIN, Qt.KeyboardModifier.ShiftModifier])
                    ),
                    lambda: QTest.keyClick(view, rng.choice(KEYS)),
                    lambda: pane.search.isVisible() and pane._search(rng.choice("aefo1")),
                ]
            )()

    def choose():
        pickers = [
            each
            for each in page.findChildren(Picker)
            if each.isVisible() and each.isEnabled() and each.values
        ]
        if pickers:
            picker = rng.choice(pickers)
            pick(picker, rng.choice([value for value in picker.values if value != "committee"]))

    def press():
        panel = page.knowledge
        rng.choice(
            [panel.require, panel.forbid, panel.reverse, panel.keep, panel.remove_all, page.form.live]
        ).click()

    def tab():
        tabs = rng.choice([page.views, page.views, page.side])
        tabs.setCurrentIndex(rng.choice([index for index in range(tabs.count()) if tabs.isTabVisible(index)]))

    def slide():
        if field := page.form.fields.get("delta") or page.form.fields.get("threshold_scale"):
            QTest.keyClick(field.slider, rng.choice([Qt.Key.Key_PageUp, Qt.Key.Key_PageDown]))

    def columns():
        name = rng.choice(["ill", "fever", "cough"])
        excluded = state.study.schema.edit(rng.choice(["coin", "age"]), role=rng.choice(["auto", "excluded"]))
        if state.study.source is not None:
            state.study.set_schema(rng.choice([excluded, type(excluded)(target=name)]), "Change columns")

    def reopen():
        if rng.random() < 0.3:
            state.fit.set_model(random_model(rng.randrange(99), rng.choice(KINDS)))
        else:
            load_table(window, clinic, "ill", CCBNSettings(calibrate=False))

    def case():
        if state.fit.model is not None:
            state.case.set(
                Case(state.fit.model, random_evidence(state.fit.model, rng.randrange(99), 1)[0], {})
            )

    def check():
        window.show_page("model")
        settle(window)
        assert (page.shown and page.shown.model) is state.fit.model
        assert bool(page.notice.message) == (
            state.fit.model is not None and (state.fit.stale or bool(state.fit.problem))
        )

    often = [on_graph, on_graph, on_graph, choose, choose, tab, tab, press, slide, check] * 3
    seldom = [
        columns,
        reopen,
        case,
        state.study.undo.undo,
        state.jobs.cancel_shown,
        lambda: window.show_page("start"),
    ]
    for _ in range(ACTIONS):
        rng.choice(often + seldom)()
        QApplication.processEvents()
    check()
