"""The table's notices, each with its remedy."""

from functools import partial

from PySide6.QtCore import Qt, Signal

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import is_date, read_column
from workbench.core.data.identifiers import looks_like_identifier
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.notices.review import review
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.progress import Progress
from workbench.ui.documents.loading import without_flags
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import STRETCH, Card, add, column, row, scrolled
from workbench.ui.widgets.notices import Action, NoticeList
from workbench.ui.widgets.text import Label, counted

MOST_SHOWN = 30
FLATTERING = ("possible_leak", "group", "duplicates")  # only a few notices are in sight, so these go first

Examined = tuple[list[Notice], dict[str, str]]


def _examine(source: Source, schema: Schema, cohort: Cohort | None, progress: Progress) -> Examined:
    """The notices, and the columns that are set aside unasked, as an "identifier" or a "date"."""
    notices = review(source, schema, progress, cohort)
    notices.sort(key=lambda notice: (not notice.serious, notice.kind not in FLATTERING))
    if cohort is not None:
        aside = (each for each in cohort.notices if each.kind in ("identifier", "date"))
        return notices, {str(each.column): each.kind for each in aside}
    found = {}
    # A notice on many columns names none of them, so each has to be looked at.
    if {"identifier", "date"} & {notice.kind for notice in notices}:
        for name, cells in source.frame.items():
            progress()
            if is_date(cells):
                found[str(name)] = "date"
            elif looks_like_identifier(read_column(cells, schema.column(str(name)))):
                found[str(name)] = "identifier"
    return notices, found


class Review(Card):
    found = Signal()
    column_wanted = Signal(str)

    def __init__(self, state: State) -> None:
        super().__init__(margin=8)
        self._state = state
        self.notices: list[Notice] = []
        self.set_aside: dict[str, str] = {}
        self._found: Examined = ([], {})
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
            self._show(self._found)

    def _forget(self) -> None:
        self._state.jobs.cancel(self)
        self._show(([], {}))

    def check(self) -> None:
        state = self._state
        source, schema, cohort = state.study.source, state.study.schema, state.fit.cohort
        unprepared = cohort is None and schema.target is not None and not state.fit.problem
        self.tally.setText("Not checked" if unprepared and not state.fit.preparing else "Checking…")
        if source is None or unprepared:
            state.jobs.cancel(self)
            return
        state.jobs.start(
            self,
            "",  # so that cancelling a search does not also drop the check for leaks
            lambda progress: _examine(source, schema, cohort, progress),
            self._show,
            failed=lambda problem: self._show(([Notice("failed", problem, serious=True)], {})),
        )

    def _show(self, found: Examined) -> None:
        self._found = notices, self.set_aside = found
        if self._state.study.settings.learner == "committee":  # its members cut numbers in other ways too
            notices = [notice for notice in notices if notice.kind != "no_cut"]
        if notices != self.notices:
            self.list.clear()
            for notice in notices[:MOST_SHOWN]:
                level = "error" if notice.kind == "outcome" else "warning" if notice.serious else "info"
                self.list.add(without_flags(notice.message), level, *self._actions(notice))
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
        """No taller than its notices, so that the table gets the rest."""
        content = self.list.heightForWidth(self.width() - 32) + 8 if self.notices else 0
        self.setMaximumHeight(self.title.sizeHint().height() + 18 + content)

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _actions(self, notice: Notice) -> list[Action]:
        actions: list[Action] = []
        if notice.column is not None:
            actions.append(("Show", partial(self.column_wanted.emit, notice.column)))
        if notice.kind == "outcome" and self._state.study.schema.positive is not None:
            actions.append(("Reset the positive value", self._reset_positive))
        if notice.remedy is not None:
            actions.append((notice.remedy.label, partial(self._apply, notice.remedy)))
        return actions

    def _reset_positive(self) -> None:
        self._apply(Remedy("Reset the positive value", {}, {"positive": None}))

    def _apply(self, remedy: Remedy) -> None:
        self._state.study.set_schema(remedy.apply(self._state.study.schema), remedy.label)
