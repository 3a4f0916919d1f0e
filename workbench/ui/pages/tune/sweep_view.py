"""One sweep's results, as plots or as a table. Choosing a point adopts its settings."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.core.evaluation.tuning.ranges import Kind, Point
from workbench.core.evaluation.tuning.sweeps import Sweep
from workbench.core.progress import Progress
from workbench.core.report.sweep_table import sweep_table
from workbench.core.study.study import Study
from workbench.ui.pages.tune.plots import Panels, panels_of
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import EmptyState, column, panel, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import ElidedLabel

REDRAW_SECONDS = 0.4  # a small table's folds end faster than the plots can be drawn

# The tab's name, the button's text, and what the sweep shows.
KINDS: dict[Kind, tuple[str, str, str]] = {
    "delta": ("δ", "Sweep δ", "See error, AUC, log loss and arcs against δ, for AND and OR."),
    "search": ("Beam width × look-ahead", "Sweep the grid", "See whether a wider or deeper search pays."),
    "scale": (
        "Threshold scale",
        "Sweep the scale",
        "See error, AUC, log loss and arcs against the scale of φ.",
    ),
}


class SweepView(QWidget):
    """One kind of sweep. `plan` gives the page's folds and repeats, `quick` whether to skip calibration."""

    changed = Signal()  # it started, stopped or has more results

    def __init__(
        self, state: State, kind: Kind, plan: Callable[[], tuple[int, int]], quick: Callable[[], bool]
    ) -> None:
        super().__init__()
        self.state, self.kind, self._plan, self._quick = state, kind, plan, quick
        self.sweep: Sweep | None = None
        self._study: Study | None = None
        self._panels: Panels | None = None
        self._problem = ""

        self.notice, self.empty = NoticeBar(), EmptyState()
        self.plot = Plot(state.jobs, f"Sweep of {KINDS[kind][0]}")
        self.table = ResultsTable(f"Sweep of {KINDS[kind][0]}")
        self.caption = ElidedLabel(role="hint")
        self.scale = Segmented("Scale", [(False, "Values"), (True, "Ratio to look-ahead")])
        self.form = Segmented("Show as", [(self.plot, "Plots"), (self.table, "Table")])
        self.tools = panel(row(self.scale, self.form))  # for the page to put in its header
        self._stack = QStackedWidget()
        for widget in (self.empty, self.plot, self.table):
            self._stack.addWidget(widget)
        self.setLayout(column(self.notice, (self._stack, 1), self.caption))

        self.scale.chosen.connect(self.refresh)
        self.form.chosen.connect(self.refresh)
        self.plot.pressed.connect(self._pressed)
        self.table.activated.connect(lambda index: self._adopt_row(index.row()))
        state.study.source_changed.connect(self._clear)

    @property
    def running(self) -> bool:
        return self.state.jobs.running(self)

    def run(self) -> None:
        study, (folds, repeats) = self.state.study.current, self._plan()
        if study is None:
            return
        options: dict[str, Any] = {"folds": folds, "repeats": repeats, "grid": self.kind == "search"}
        options["calibrate"] = study.settings.calibrate and not self._quick()
        options["cluster"] = self.state.jobs.cluster

        def work(progress: Progress, post: Callable[[Sweep], None]) -> Sweep:
            due = 0.0

            def now_and_then(sweep: Sweep) -> None:
                nonlocal due
                if time.monotonic() >= due and sweep.folds_done > 1:  # one fold has no band
                    due = time.monotonic() + REDRAW_SECONDS
                    post(sweep)

            return study.sweep(progress=progress, on_update=now_and_then, **options).sweep

        def take(sweep: Sweep) -> None:
            self.sweep, self._study = sweep, study
            self.state.tuning.saw_figures(study.settings)
            self._update()

        self.state.jobs.start(
            self, "Sweeping", work, take, partial=take, failed=self._update, cancelled=self._update
        )
        self._update()

    def refresh(self) -> None:
        sweep = self.sweep
        self.tools.setEnabled(sweep is not None)
        self.scale.setVisible(self.kind == "delta" and self.form.value is self.plot)
        self._stack.setCurrentWidget(self.form.value if sweep else self.empty)
        self.caption.setText(self._caption(sweep) if sweep else "")
        if self._problem:
            self.notice.say(self._problem, "error")
        elif sweep and not self.running and self._is_stale(sweep):
            message = "The columns or the other settings have changed since this sweep."
            self.notice.say(message, "warning", ("Sweep again", self.run))
        else:
            self.notice.dismiss()
        if sweep is None:
            self.plot.plot(None)
            _, action, about = KINDS[self.kind]
            if self.running:
                self.empty.say(
                    "Sweeping…", "The results appear after the second fold, and firm up from there."
                )
            else:
                self.empty.say(
                    "No sweep yet", f"{about} Press “{action}”, then click a point to use its settings."
                )
            return

        points = sweep.range.points
        in_use = next((point for point in points if self._is_in_use(point)), None)
        if self.form.value is self.plot:
            self._panels = panels_of(sweep, in_use, self.scale.value)
            self.plot.hover = self._panels.hover
            self.plot.plot(self._panels.draw)
        else:
            shown, current = sweep_table(sweep), self.table.currentIndex().row()
            self.table.set_rows(shown.header, shown.rows, bold=[points.index(in_use)] if in_use else [])
            self.table.selectRow(current)

    def _caption(self, sweep: Sweep) -> str:
        cohort, plan = self.state.fit.cohort, sweep.plan
        method = plan.describe(cohort.group_name if cohort else None)
        if not sweep.complete:
            stopped = "" if self.running else "Stopped after "
            method = f"{stopped}{sweep.folds_done} of {plan.folds * plan.repeats} folds"
        if not sweep.range.points[0].settings.calibrate:
            method += ", uncalibrated"
        best = sweep.best("log_loss")
        how = "Click a point to use it." if self.form.value is self.plot else "Double-click a row to use it."
        return f"{method}, with 95% intervals. " + (f"Lowest log loss: {best.label}. " if best else "") + how

    def _is_in_use(self, point: Point) -> bool:
        return all(
            getattr(self.state.study.settings, name, None) == value for name, value in point.changes.items()
        )

    def _is_stale(self, sweep: Sweep) -> bool:
        """Whether the columns, or any setting that it does not sweep, have changed since."""
        assert self._study is not None
        then, now, swept = self._study, self.state.study, sweep.range.points[0].changes
        if then.schema != now.schema or then.settings.learner != now.settings.learner:
            return True
        return then.settings.change(**swept) != now.settings.change(**swept)

    def _pressed(self, axes: int, x: float, y: float) -> None:
        if self._panels and self.plot.figure:
            self._adopt(self._panels.point_at(self.plot.figure.axes[axes], x, y))

    def _adopt_row(self, number: int) -> None:
        if self.sweep and number < len(self.sweep.range.points):
            self._adopt(self.sweep.range.points[number])

    def _adopt(self, point: Point | None) -> None:
        study = self.state.study
        if point:
            study.set_settings(study.settings.change(**point.changes), f"Use {point.label}")

    def _update(self, problem: str = "") -> None:
        self._problem = problem
        self.changed.emit()

    def _clear(self) -> None:
        self.state.jobs.cancel(self)
        self.sweep = self._study = self._panels = None
        self._update()
