"""The table's notices, each with its remedy."""

from functools import partial

from PySide6.QtCore import Qt, Signal

from workbench.core.data.notice import Notice, Remedy
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import STRETCH, Card, add, column, row, scrolled
from workbench.ui.widgets.notices import Action, NoticeList
from workbench.ui.widgets.reading import reading_remedies
from workbench.ui.widgets.text import Label, counted

MOST_SHOWN = 30
RESET_POSITIVE = Remedy("Reset the positive value", options={"positive": None})
_TAGS = {
    "identifier": "identifier",
    "date": "date",
    "count": "count",
    "many_labels": "many labels",
    "outcome_source": "in outcome",
    "follow_up": "follow-up",
    "after_outcome": "afterwards",
}


class Review(Card):
    found = Signal()
    horizon_wanted = Signal()
    column_wanted = Signal(str)
    reading_wanted = Signal(object)  # ReadOptions
    option_wanted = Signal(str)  # a reading option whose value only the user can give

    def __init__(self, state: State) -> None:
        super().__init__(margin=8)
        self._state = state
        self.notices: list[Notice] = []
        self.set_aside: dict[str, str] = {}  # columns left out unasked, each with a word on why
        self._learner = state.study.settings.learner
        self.list = NoticeList()
        self.tally = Label(role="hint")
        self._area = scrolled(column(self.list, STRETCH, gap=0))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title.setText("Notices")
        add(self.body, row(4, self.title, self.tally, STRETCH), (self._area, 1))
        state.study.source_changed.connect(self._forget)
        state.study.settings_changed.connect(self._follow_learner)

    def _follow_learner(self) -> None:
        if self._learner != self._state.study.settings.learner:
            self._learner = self._state.study.settings.learner
            self.check()

    def _forget(self) -> None:
        self._state.jobs.cancel(self)
        self._show([])

    def check(self) -> None:
        state = self._state
        study = state.study.current
        unprepared = (
            state.fit.cohort is None and state.study.schema.target is not None and not state.fit.problem
        )
        self.tally.setText("Not checked" if unprepared and not state.fit.preparing else "Checking…")
        if study is None or unprepared:
            state.jobs.cancel(self)
            return
        state.jobs.start(
            self,
            "",  # so that cancelling a search does not also drop the check for leaks
            study.review,
            self._show,
            failed=lambda problem: self._show([Notice("failed", problem, serious=True)]),
        )

    def _show(self, notices: list[Notice]) -> None:
        cohort = self._state.fit.cohort
        aside = {name: each.kind for each in notices if each.kind in _TAGS for name in each.columns}
        self.set_aside = {
            name: _TAGS.get(kind, "set aside")
            for name, kind in (cohort.set_aside if cohort else aside).items()
        }
        if cohort and cohort.group_name in self.set_aside:
            self.set_aside[cohort.group_name] = "group"
        if notices != self.notices:
            self.list.clear()
            for notice in notices[:MOST_SHOWN]:
                level = "error" if notice.kind == "outcome" else "warning" if notice.serious else "info"
                self.list.add(notice.message, level, *self._actions(notice))
        self.notices = notices
        serious = sum(notice.serious for notice in notices)
        parts = [counted(serious, "warning")] if serious else []
        parts += [counted(len(notices) - serious, "remark")] if len(notices) > serious else []
        parts += [f"the first {MOST_SHOWN} are shown"] if len(notices) > MOST_SHOWN else []
        self.tally.setText("  ·  ".join(parts) or "Nothing to report")
        self._area.setVisible(bool(notices))
        self._fit()
        self.found.emit()

    def _fit(self) -> None:
        """Make the card no taller than its notices, so that the table gets the rest."""
        content = self.list.heightForWidth(self.width() - 32) + 8 if self.notices else 0
        self.setMaximumHeight(self.title.sizeHint().height() + 18 + content)

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _actions(self, notice: Notice) -> list[Action]:
        actions: list[Action] = []
        if notice.column is not None:
            actions.append(("Show", partial(self.column_wanted.emit, notice.column)))
        if notice.kind == "outcome" and self._state.study.schema.positive is not None:
            actions.append((RESET_POSITIVE.label, partial(self._apply, RESET_POSITIVE)))
        for remedy in notice.remedies if (study := self._state.study.current) else ():
            assert study is not None
            own: Action = remedy.label, partial(self._apply, remedy)
            actions += reading_remedies([remedy], study.reading, self.reading_wanted.emit) or [own]
        return actions

    def _apply(self, remedy: Remedy) -> None:
        if remedy.ask == "horizon":
            self._state.study.set_schema(remedy.apply(self._state.study.schema), remedy.label)
            self.horizon_wanted.emit()
        elif remedy.ask:
            self.option_wanted.emit(remedy.ask)
        elif study := self._state.study.current:
            self._state.study.set_schema(remedy.apply(study.schema), remedy.label)
