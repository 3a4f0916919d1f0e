"""The runs on this table. Any two can be compared, and any one restored."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QItemSelectionModel, Signal
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.progress import Progress
from workbench.core.report.comparison import score_rows
from workbench.ui.pages.tune.differences import DASH, Row, describe, size, structure_rows, study_rows
from workbench.ui.state.history import Run
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import STRETCH, EmptyState, column, panel, row, splitter
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label, button

_ADD_ROW = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows


class HistoryView(QWidget):
    """The list of runs, and a comparison of two. `plan` gives the page's folds and repeats."""

    changed = Signal()

    def __init__(self, state: State, plan: Callable[[], tuple[int, int]]) -> None:
        super().__init__()
        self.state, self._plan = state, plan
        self._listed: list[Run] = []  # newest first
        self._ticked: list[Run] = []  # in the order of ticking; empty until the user picks
        self._scores: dict[tuple[Run, ...], list[Row]] = {}
        self._filling = False

        self.runs, self.comparison = ResultsTable("Runs"), ResultsTable("Comparison of two runs")
        self.runs.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        self.runs.selectionModel().selectionChanged.connect(self._selected)
        self.restore = [button("", partial(self._restore, place)) for place in range(2)]
        self.tools = panel(row(*self.restore))
        self.notice, self.empty = NoticeBar(), EmptyState()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.comparison)
        hint = Label("Every model learned from this table is a run. Click two to compare them.", "hint")
        above, below = panel(column(row(hint, STRETCH), self.runs)), panel(column(self.notice, self._stack))
        self.setLayout(
            column(splitter(state.preferences, "history", (above, 240), (below, 380), vertical=True))
        )
        state.study.source_changed.connect(self._clear)

    @property
    def running(self) -> bool:
        return self.state.jobs.running(self)

    @property
    def pair(self) -> tuple[Run, ...]:
        """The chosen runs, the older first. Until the user picks, the last two."""
        chosen = [run for run in self._ticked if run in self._listed] or self._listed[:2]
        return tuple(sorted(chosen, key=lambda run: run.number))

    def run(self) -> None:
        """Cross-validate the two."""
        pair, (folds, repeats) = self.pair, self._plan()
        if len(pair) != 2:
            return

        def work(progress: Progress) -> list[Row]:
            runs = [(run.study.prepare(progress.mute()).cohort, run.study.settings) for run in pair]
            return score_rows(runs, Plan(folds, repeats, pair[0].study.settings.random_state), progress)

        def done(rows: list[Row]) -> None:
            self._scores[pair] = rows
            self.state.tuning.saw_figures(pair[0].study.settings)
            self.changed.emit()

        def stopped(problem: str = "") -> None:
            self.notice.say(problem, "error")
            self.changed.emit()

        self.state.jobs.start(self, "Comparing two runs", work, done, failed=stopped, cancelled=stopped)
        stopped()

    def refresh(self) -> None:
        study, current = self.state.study.current, self.runs.currentIndex().row()
        self._listed, scrolled = self.state.history.runs[::-1], self.runs.verticalScrollBar().value()
        rows = [
            (
                f"{run.number} (in use)" if run.study == study else str(run.number),
                f"{run.time:%H:%M:%S}",
                describe(run.study.settings)
                + ("" if run.study.schema == self.state.study.schema else "; other columns"),
                size(run),
                DASH if run.score is None else f"{run.score:,.1f}",
            )
            for run in self._listed
        ]
        self._filling = True
        bold = [place for place, run in enumerate(self._listed) if run.study == study]
        shown = slice(4 + any(run.score is not None for run in self._listed))
        headings = ("Run", "Time", "Settings", "Size", "Search score")
        self.runs.set_rows(headings[shown], [cells[shown] for cells in rows], left=(0, 1, 2), bold=bold)
        selection, model = self.runs.selectionModel(), self.runs.model()
        selection.setCurrentIndex(model.index(current, 0), QItemSelectionModel.SelectionFlag.NoUpdate)
        for run in self.pair:
            selection.select(model.index(self._listed.index(run), 0), _ADD_ROW)
        self.runs.verticalScrollBar().setValue(scrolled)
        self._filling = False
        self._compare()

    def _compare(self) -> None:
        pair = self.pair
        for place, restore in enumerate(self.restore):
            restore.setVisible(place < len(pair))
            if place < len(pair):
                restore.setText(f"Restore run {pair[place].number}")
                restore.setEnabled(pair[place].study != self.state.study.current)
        self._stack.setCurrentWidget(self.comparison if len(pair) == 2 else self.empty)
        if len(pair) < 2:
            few = len(self._listed) < 2
            self.empty.say(
                "Nothing to compare yet",
                "Change a setting or the learner on the Model page, and the two runs are compared here."
                if few
                else "Click a second run.",
            )
            return
        rows = [*study_rows(*pair), *self._scores.get(pair, ())]
        headings = ("", *(f"Run {run.number}" for run in pair), "Change")
        self.comparison.set_rows(headings, [*rows, *structure_rows(*pair)], left=range(4), bold=[len(rows)])

    def _selected(self) -> None:
        """Follow the selection. A third run takes the place of the one that was clicked first."""
        if self._filling:
            return
        now = [self._listed[number] for number in self.runs.selected_rows]
        before = [run for run in self._ticked or self.pair if run in now]
        self._ticked = [*before, *(run for run in now if run not in before)][-2:]
        self.changed.emit()

    def _restore(self, place: int) -> None:
        self._ticked = list(self.pair)
        run = self.pair[place]
        self.state.study.edit(run.study, f"Restore run {run.number}")

    def _clear(self) -> None:
        self.state.jobs.cancel(self)
        self._listed, self._ticked, self._scores = [], [], {}
