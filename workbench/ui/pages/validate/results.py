"""The tabs of one validation, and the learner, outcome and threshold that they all follow."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.ui.pages.validate.performance import PerformanceTab
from workbench.ui.pages.validate.risk_factors import RiskFactorsView
from workbench.ui.pages.validate.tabs import ComparisonTab, OutcomesTab, SubgroupsTab, TogetherTab
from workbench.ui.pages.validate.work import Result, adjust
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import GAP, EmptyState, column, panel, row
from workbench.ui.widgets.text import Label

_TABS = {
    "performance": PerformanceTab,
    "outcomes": OutcomesTab,
    "comparison": ComparisonTab,
    "subgroups": SubgroupsTab,
    "side by side": TogetherTab,
}


class ResultTabs(QTabWidget):
    """The tabs. Those that draw are built with the first result, so that the page opens quickly."""

    changed = Signal()
    save_wanted = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.result: Result | None = None
        self.views: dict[str, Any] = {}
        self._threshold: float | None = None
        self.empty = EmptyState()
        self._holders: dict[str, QWidget] = {name: panel(column()) for name in _TABS}
        self._hold("performance", self.empty)
        for name, holder in self._holders.items():
            self.addTab(holder, name.capitalize())
        self.risk_factors = RiskFactorsView(state)
        self.risk_factors.setContentsMargins(0, GAP, 0, 0)
        self.addTab(self.risk_factors, "Risk factors")
        self.learner, self.outcome = Picker("Learner shown", letters=11), Picker("Outcome shown", letters=11)
        self.outcome.setToolTip("The outcome that the curves, sensitivity and the threshold refer to")
        self._labels = Label("Learner", "muted"), Label("Positive", "muted")
        self.pickers = panel(row(self._labels[0], self.learner, self._labels[1], self.outcome, gap=6))
        self.learner.chosen.connect(self._adjust)
        self.outcome.chosen.connect(lambda: self.set_threshold(None))  # a threshold is about one outcome
        self.currentChanged.connect(self._show_current)
        self.set_result(None)

    @property
    def settled(self) -> bool:
        """Whether the figures have caught up with the controls."""
        if self.result is None:
            return True
        return self._wanted() == (
            self.result.key,
            self.result.validation.positive,
            self.result.validation.threshold,
        )

    def set_result(self, result: Result | None, together: Sequence[Result] = ()) -> None:
        """Show a result. `together` are all of the same model's."""
        self.state.jobs.cancel(self)
        self.result = result
        if result is None:
            self.setCurrentIndex(0)
        validation = result.validation if result else None
        if validation and not self.views:
            self._build()
        many = validation is not None and validation.sample.outcome.size > 2
        shown = {
            "outcomes": many,
            "comparison": validation and (validation.plan or len(validation.compared.candidates) > 1),
            "subgroups": validation,
            "side by side": validation and (validation.is_update or len(together) > 1),
        }
        for name, visible in shown.items():
            self.setTabVisible(self.indexOf(self._holders[name]), bool(visible))
        self.empty.setVisible(result is None)
        self.setTabVisible(self.indexOf(self.risk_factors), self.state.study.source is not None)
        self._show_pickers()
        if self.views:
            self.views["performance"].setVisible(result is not None)
        if result is None or validation is None:
            if self.views:
                self.views["subgroups"].examined = []
            return
        self.views["side by side"].results = together
        self.learner.set_choices((entry.key, entry.title) for entry in validation.candidates)
        self.outcome.set_choices(enumerate(validation.sample.outcome.labels))
        self.outcome.set_value(validation.positive)
        for widget in (self.learner, self._labels[0]):
            widget.setVisible(len(validation.candidates) > 1)
        self._threshold = validation.threshold
        self._adjusted(result)

    def show_side_by_side(self) -> None:
        self.setCurrentWidget(self._holders["side by side"])

    def set_threshold(self, threshold: float | None) -> None:
        self._threshold = threshold
        self._mark()
        self._adjust()

    def _build(self) -> None:
        for name, kind in _TABS.items():
            self.views[name] = kind(self.state.jobs)
            self._hold(name, self.views[name])
        self.views["performance"].threshold_moved.connect(self.set_threshold)
        self.views["performance"].save.clicked.connect(self.save_wanted)

    def _hold(self, name: str, widget: QWidget) -> None:
        layout = self._holders[name].layout()
        assert layout is not None
        layout.addWidget(widget)

    def _wanted(self) -> tuple[str, int, float | None]:
        return self.learner.value, self.outcome.value, self._threshold

    def _adjust(self) -> None:
        # A job under way is left to finish, so that a long drag still shows figures.
        if self.result is not None and not self.settled and not self.state.jobs.running(self):
            result, wanted = self.result, self._wanted()
            self.state.jobs.start(
                self, "", lambda progress: adjust(result, *wanted, progress), self._adjusted
            )
        self.changed.emit()

    def _adjusted(self, result: Result) -> None:
        self.result = result
        self.views["performance"].show_result(result)
        self._mark()
        self._show_current()
        self._adjust()

    def _mark(self) -> None:
        assert self.result is not None
        usual = 0.5 if self.result.validation.sample.outcome.size == 2 else None
        self.views["performance"].mark(self._threshold or usual)

    def _show_pickers(self) -> None:
        self.pickers.setVisible(self.result is not None and self.currentWidget() is not self.risk_factors)

    def _show_current(self) -> None:
        self._show_pickers()
        for name in ("outcomes", "comparison", "subgroups", "side by side"):
            if self.result is not None and self.currentWidget() is self._holders[name]:
                self.views[name].show_result(self.result)
