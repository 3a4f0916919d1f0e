"""The learner and its settings."""

from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.core.learning.settings import LEARNERS, Option, options
from workbench.core.learning.trace import SearchTrace
from workbench.ui.pages.model.delta import DeltaControl
from workbench.ui.pages.model.directions import Directions
from workbench.ui.pages.model.fields import Field
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, Card, Collapsible, add, clear, column, row, rule, scrolled
from workbench.ui.widgets.text import Label, button, tooltip

MAIN_LEARNERS = ("score", "ccbn", "fbc", "committee")
FOLDED = ("start", "restarts", "criterion", "max_parents", "calibrate", "random_state")


def learner_title(learner: str) -> str:
    return LEARNERS[learner].title + " (baseline)" * (learner not in MAIN_LEARNERS)


class SettingsForm(Card):
    def __init__(self, state: State) -> None:
        super().__init__(margin=0)
        self.state = state
        self.fields: dict[str, Field | DeltaControl] = {}
        self._learner = ""
        self.more: Collapsible | None = None
        order = [*MAIN_LEARNERS, *(learner for learner in LEARNERS if learner not in MAIN_LEARNERS)]
        self.learner = Picker("Learner", [(learner, learner_title(learner)) for learner in order])
        self.learner.chosen.connect(state.study.set_learner)
        self.summary = Label(role="hint", wrap=True)
        self._fields, self._folded, self.directions = column(gap=11), column(), Directions(state)
        self.live = QCheckBox("Live")
        self.live.setToolTip(tooltip("Relearn as soon as a setting changes."))
        self.live.clicked.connect(state.fit.set_live)
        self.learn = button("Learn", self._learn_or_cancel, "primary")
        self.learn.setMinimumWidth(84)
        top = column(Label("Learner", "heading"), self.learner, self.summary, gap=4)
        content = column(top, self._fields, self.directions, self._folded, STRETCH, gap=12, margin=12)
        area = scrolled(content)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.setSpacing(0)
        add(self.body, (area, 1), rule(), row(self.live, STRETCH, self.learn, margin=10))
        self.setMinimumWidth(226)

    def refresh(self) -> None:
        state = self.state
        settings, fit = state.study.settings, state.fit.latest
        if settings.learner != self._learner:
            self._build()
        for name, field in self.fields.items():
            if isinstance(field, DeltaControl):
                trace = fit.learned.trace if fit and fit.study == state.study.current else None
                chosen = trace.delta if isinstance(trace, SearchTrace) else None
                field.set_value(
                    getattr(settings, name), len(state.fit.cohort) if state.fit.cohort else 0, chosen
                )
            else:
                field.set_value(getattr(settings, name))
        self.directions.refresh()
        self.live.setChecked(state.fit.live)
        # With Live on, the status bar's Cancel serves, and this button does not flicker as δ moves.
        self.learn.setText("Cancel" if state.fit.learning and not state.fit.live else "Learn")
        self.learn.setEnabled(state.study.schema.target is not None)

    def _learn_or_cancel(self) -> None:
        if self.state.fit.learning and not self.state.fit.live:
            self.state.fit.cancel()
        else:
            self.state.fit.learn()

    def _build(self) -> None:
        settings = self.state.study.settings
        self._learner = settings.learner
        self.learner.set_value(settings.learner)
        self.summary.setText(settings.summary)
        expanded = self.more is not None and self.more.toggle.isChecked()
        for old in self.fields.values():  # losing the focus, one would apply what is half typed in it
            old.blockSignals(True)
        clear(self._fields)
        clear(self._folded)
        self.fields, folded = {}, column(gap=11)
        for option in options(type(settings)):
            field = self.fields[option.name] = (
                DeltaControl(option) if option.name == "delta" else Field(option)
            )
            field.changed.connect(partial(self._change, option))
            field.released.connect(self.state.study.end_gesture)
            add(folded if option.name in FOLDED else self._fields, field)
        self.more = Collapsible("More", folded, expanded)
        add(self._folded, self.more)
        self._order_tabs(self.more)

    def _order_tabs(self, more: Collapsible) -> None:
        """Set the tab order, in which new controls would otherwise come last in the window."""
        stops: list[QWidget] = [self.learner]
        for name, field in self.fields.items():
            if name in FOLDED and more.toggle not in stops:
                stops.append(more.toggle)
            controls = (
                (field.field, field.slider, field.auto)
                if isinstance(field, DeltaControl)
                else (field.control, field.slider)
            )
            stops += [control for control in controls if control is not None]
        for first, second in pairwise([*stops, self.live, self.learn]):
            QWidget.setTabOrder(first, second)

    def _change(self, option: Option, value: Any) -> None:
        if option.name in self.state.study.settings.__struct_fields__:  # not a field that is on its way out
            settings = self.state.study.settings.change(**{option.name: value})
            title = option.title if option.name == "delta" else option.title.lower()
            self.state.study.set_settings(settings, f"Change {title}", merge=option.name)
        self.refresh()
