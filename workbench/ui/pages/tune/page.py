"""Tune: what each threshold does to cross-validated results, and the runs so far."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QStackedWidget

from workbench.core.evaluation.tuning.ranges import kinds_of
from workbench.core.learning.settings import CCBNSettings
from workbench.ui.pages.base import Page
from workbench.ui.pages.tune.differences import listing
from workbench.ui.pages.tune.history_view import HistoryView
from workbench.ui.pages.tune.sweep_view import KINDS, SweepView
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.folds import FoldsAndRepeats
from workbench.ui.widgets.layout import MARGIN, STRETCH, Card, EmptyState, column, panel, row, scrolled
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import Label, button

HISTORY = "history"
SIDE_WIDTH = 235


class TunePage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.history = HistoryView(state, self._plan)
        self.quick = QCheckBox("Skip calibration (faster)")
        self.sweeps = {kind: SweepView(state, kind, self._plan, self.quick.isChecked) for kind in KINDS}
        self.views: dict[str, SweepView | HistoryView] = {HISTORY: self.history}
        self.views.update(self.sweeps.items())
        self.tabs, self._shown = Segmented("View"), QStackedWidget()
        self._lone = Label("History", "heading")  # in place of the tabs, where there is nothing to sweep
        for view in self.views.values():
            self._shown.addWidget(view)
            view.tools.hide()
        tools = [view.tools for view in self.views.values()]
        results = Card("", row(self.tabs, self._lone, STRETCH, *tools), (self._shown, 1))

        form = FoldsAndRepeats(100)
        self.folds, self.repeats = form.folds, form.repeats
        self.run_button = button("", self._run, "primary")
        about_folds = Label(
            "Every setting is tried on the same folds. Repeats narrow the bands.", "hint", wrap=True
        )

        self.in_use, self.chosen = Label(wrap=True), Label(role="hint", wrap=True)
        self.auto_button = button("Choose δ for me", self._choose_delta)
        self.switches = panel(
            row(
                *(
                    button(f"Use {name.upper()}", partial(state.study.set_learner, name))
                    for name in ("ccbn", "fbc")
                )
            )
        )
        self.optimism = NoticeBar(stacked=True)
        about_settings = column(
            self.optimism, self.in_use, self.auto_button, self.chosen, self.switches, STRETCH
        )
        testing = Card("Cross-validation", form, about_folds, self.quick, self.run_button)
        side = panel(column(testing, (Card("Settings in use", (scrolled(about_settings), 1)), 1)))
        side.setFixedWidth(SIDE_WIDTH)

        self.empty, self._content, self._stack = (
            EmptyState(),
            panel(row(side, (results, 1))),
            QStackedWidget(),
        )
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._content)
        self.setLayout(column(self._stack, margin=MARGIN))
        self.setTabOrder(self.repeats, self.quick)
        self.tabs.chosen.connect(self.refresh)
        self.watch(
            self.refresh,
            state.fit.cohort_changed,
            state.study.settings_changed,
            state.history.changed,
            *(view.changed for view in self.views.values()),
        )
        self.watch(self._refresh_side, state.fit.status_changed, state.tuning.changed)

    @property
    def view(self) -> SweepView | HistoryView:
        return self.views[self.tabs.value]

    def refresh(self) -> None:
        tabs = [
            *((kind, KINDS[kind][0]) for kind in kinds_of(self.state.study.settings)),
            (HISTORY, "History"),
        ]
        if list(self.tabs.buttons) != [name for name, _ in tabs]:
            stay = self.tabs.value == HISTORY and len(self.tabs.buttons) > 1
            self.tabs.set_choices(tabs)
            if stay:
                self.tabs.set_value(HISTORY)
        self.tabs.setVisible(len(tabs) > 1)
        self._lone.setVisible(len(tabs) == 1)
        self._shown.setCurrentWidget(self.view)
        for view in self.views.values():
            view.tools.setVisible(view is self.view)
        self.view.refresh()
        self._refresh_side()

    def _refresh_side(self) -> None:
        state, settings, view = self.state, self.state.study.settings, self.view
        waiting = state.fit.cohort is None and not state.fit.preparing
        self._stack.setCurrentWidget(self.empty if waiting else self._content)
        if waiting:
            text = state.fit.problem or "Open a table and choose its outcome."
            self.empty.say("Nothing to tune yet", text, "Go to Data", lambda: state.navigation.go_to("data"))

        action = KINDS[view.kind][1] if isinstance(view, SweepView) else "Cross-validate both runs"
        self.quick.setVisible(settings.calibrate and view is not self.history)
        self.run_button.setText("Stop" if view.running else action)
        ready = state.fit.cohort is not None and (view is not self.history or len(self.history.pair) == 2)
        self.run_button.setEnabled(view.running or ready)

        is_ccbn, is_auto = isinstance(settings, CCBNSettings), getattr(settings, "delta", None) == "auto"
        self.in_use.setText(listing(settings))
        self.auto_button.setVisible(is_ccbn)
        self.auto_button.setEnabled(not is_auto)
        self.switches.setVisible(not kinds_of(settings))
        self.chosen.setText(
            self._about_delta(is_auto)
            if is_ccbn
            else ""
            if kinds_of(settings)
            else "Only CCBN and FBC have settings to sweep. Change this one's on the Model page."
        )
        self.chosen.setVisible(bool(self.chosen.text()))
        message = "These settings were picked by eye, so their figures on this table are optimistic."
        nested = [("Run nested validation", self._nest)] if is_ccbn else []
        self.optimism.say(message if state.tuning.by_hand else "", "warning", *nested)

    def _about_delta(self, is_auto: bool) -> str:
        fit = self.state.fit.latest
        if not is_auto:
            return "Picks δ by an inner cross-validation, so that validation stays honest."
        if fit is not None and fit.study == self.state.study.current:
            return f"Inner cross-validation chose δ = {getattr(fit.learned.trace, 'delta', 0):g}."
        return "Choosing δ…" if self.state.fit.learning else "δ is chosen when the model is next learned."

    def _plan(self) -> tuple[int, int]:
        return self.folds.value(), self.repeats.value()

    def _run(self) -> None:
        if self.view.running:
            self.state.jobs.cancel(self.view)
        else:
            self.view.run()

    def _choose_delta(self) -> None:
        study = self.state.study
        study.set_settings(study.settings.change(delta="auto"), "Choose δ automatically")
        if not self.state.fit.live:
            self.state.fit.learn()

    def _nest(self) -> None:
        window: Any = self.window()
        window.show_page("validate").validate_nested()
