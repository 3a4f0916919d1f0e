"""The Data page: the table, its notices, and an editor for the selected column."""

from functools import partial
from itertools import pairwise

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from workbench.ui.documents.opening import Opener
from workbench.ui.pages.base import Page
from workbench.ui.pages.data.cohort import CohortPanel
from workbench.ui.pages.data.columns import ColumnList
from workbench.ui.pages.data.editor import ColumnEditor
from workbench.ui.pages.data.grid import Grid
from workbench.ui.pages.data.header import Header
from workbench.ui.pages.data.review import Review
from workbench.ui.pages.data.selection import fill_menu
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import MARGIN, Card, EmptyState, column, panel, splitter


class DataPage(Page):
    warned = Signal(int)  # how many serious notices the table has

    def __init__(self, state: State, opener: Opener) -> None:
        super().__init__(state)
        self._opener = opener
        self._selected: str | None = None
        self.header = Header(state, opener)
        self.cohort = CohortPanel(state)
        self.cohort.hide()
        self.columns = ColumnList(state.study, partial(fill_menu, state))
        self.review = Review(state)
        self.grid = Grid(state, self.columns.listed.used)
        self.editor = ColumnEditor(state)
        self.empty = EmptyState()
        middle = panel(column((self.review, 4), (Card("", self.grid, margin=4), 5)))
        self._panes = splitter(
            state.preferences, "data", (self.columns, 220), (middle, 670), (self.editor, 360)
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self._panes)
        self._stack.addWidget(self.empty)
        self.setLayout(column(self.header, self.cohort, (self._stack, 1), margin=MARGIN))
        for chosen in (self.columns.chosen, self.grid.chosen, self.review.column_wanted):
            chosen.connect(self.select)
        self.header.outcome.chosen.connect(self.select)
        self.header.cohort.toggled.connect(self.cohort.setVisible)
        self.cohort.derived.connect(self.select)
        self.review.reading_wanted.connect(opener.read_again)
        self.review.option_wanted.connect(self.header.options.point_at)
        self.review.horizon_wanted.connect(self._ask_horizon)
        self.review.found.connect(self._show_notices)
        state.study.source_changed.connect(self._let_go)
        state.fit.cohort_changed.connect(self.review.check)
        self.review.check()
        self.watch(self._show_source, state.study.source_changed)
        self.watch(self._show_reading, state.study.source_changed, opener.unread_changed)
        self.watch(self._show_schema, state.study.schema_changed)
        self.watch(self._show_cohort, state.fit.cohort_changed, state.study.settings_changed)

    def find_text(self) -> None:
        self.columns.search.setFocus()
        self.columns.search.selectAll()

    def select(self, name: str) -> None:
        if name != self.editor.name and name in self.grid.cells.names:
            self._selected = name
            self._show_schema()
            self.columns.select(name)
            self.grid.mark(name)
            self.editor.count()

    def _ask_horizon(self) -> None:
        self.select(self.state.study.schema.time or "")
        self.editor.horizon.setFocus()

    def _let_go(self) -> None:
        """Drop the table, also while hidden, so that a closed one leaves memory."""
        self.grid.set_frame(pd.DataFrame())
        self.columns.set_names([])

    def _show_source(self) -> None:
        source = self.state.study.source
        if source is None:
            return
        names = source.frame.columns.tolist()
        self.grid.set_frame(source.frame)
        self.columns.set_names(names)
        if names:
            schema = self.state.study.schema
            first = next((name for name in names if schema.column(name).role != "excluded"), names[0])
            wanted = self._selected, schema.target, first
            self.select(next(str(name) for name in wanted if name in names))
            self.grid.horizontalScrollBar().setValue(0)  # a table opens on its first columns

    def _show_reading(self) -> None:
        unread, source = self._opener.unread, self.state.study.source
        self.header.setVisible(unread is not None or source is not None)
        self.header.show_source()
        if unread or source is None:
            self.header.cohort.setChecked(False)
        self._stack.setCurrentWidget(self._panes if source and not unread else self.empty)
        if unread:
            self.empty.say(
                "The table could not be read this way", unread.problem, "Go back", self._opener.give_up
            )
        elif source is None:
            self.empty.say(
                "No table is open", "Open one to learn from.", "Open a table…", self._opener.ask_table
            )

    def _show_schema(self) -> None:
        self.cohort.show_schema()
        self.columns.refresh()
        self.grid.viewport().update()
        if self._selected in self.grid.cells.names:
            assert self._selected is not None
            self.editor.show_column(self._selected, bool(self.columns.listed.aside(self._selected)))

    def _show_cohort(self) -> None:
        self.header.show_outcome()
        self.cohort.show_flow()
        self.grid.show_rows(self.state.fit.cohort)
        self.editor.count()

    def _show_notices(self) -> None:
        self.columns.show_notices(self.review.notices, self.review.set_aside)
        remedies = [each for bar in self.review.list.bars for each in bar.buttons]
        for first, second in pairwise([self.columns.use_none, *remedies]):
            self.setTabOrder(first, second)
        self.warned.emit(sum(notice.serious for notice in self.review.notices))
        self._show_schema()
