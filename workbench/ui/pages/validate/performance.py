"""The curves, the metrics and the confusion matrix, tied to one threshold."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QSlider, QWidget

from workbench.core.evaluation.metrics.scoring import METRICS
from workbench.core.report.validation import plots, tables
from workbench.ui.pages.validate.work import Result
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import STRETCH, column, row, scrolled
from workbench.ui.widgets.plot import Marker, Plot
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label, button

STEPS = 1000


class PerformanceTab(QWidget):
    threshold_moved = Signal(object)  # a probability, or None for the most probable outcome

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._result: Result | None = None
        self.plots = {kind: Plot(jobs, title) for kind, title in plots.CURVES.items()}
        grid = QGridLayout()
        grid.setSpacing(4)
        for place, (kind, plot) in enumerate(self.plots.items()):
            grid.addWidget(plot, *divmod(place, 2))
            plot.setCursor(Qt.CursorShape.CrossCursor)
            plot.pressed.connect(partial(self._drag, kind))
            plot.dragged.connect(partial(self._drag, kind))

        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, STEPS - 1)
        self.slider.setSingleStep(10)
        self.slider.setPageStep(50)
        self.spin = QDoubleSpinBox(decimals=3, minimum=1 / STEPS, maximum=1 - 1 / STEPS, singleStep=0.01)
        self.spin.setKeyboardTracking(False)
        for control in (self.slider, self.spin):
            control.setAccessibleName("Threshold")
        self.slider.valueChanged.connect(lambda steps: self._move(steps / STEPS))
        self.spin.valueChanged.connect(self._move)
        self.rule = Label(role="hint", wrap=True)
        self.reset = button(
            "Reset", lambda: self.threshold_moved.emit(None), "link", "Predict the most probable outcome."
        )
        self.save = button("Save in the model")
        self.metrics, self.confusion = (
            ResultsTable("Metrics", fit=True),
            ResultsTable("Confusion matrix", fit=True),
        )
        self.scope = Segmented("Metrics for", [(False, "All outcomes"), (True, "This one against the rest")])
        self.scope.chosen.connect(lambda: self._result and self.show_result(self._result))
        side = scrolled(
            column(
                row(Label("Threshold", "heading"), self.reset, STRETCH, self.save),
                row((self.slider, 1), self.spin),
                self.rule,
                self.scope,
                self.metrics,
                self.confusion,
                STRETCH,
                gap=6,
            )
        )
        side.setFixedWidth(
            self.fontMetrics().horizontalAdvance("Calibration intercept −0.000 −0.000 to −0.000") + 95
        )
        layout = row((grid, 1), side, gap=12)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    def show_result(self, result: Result) -> None:
        validation, key, earlier = result.validation, result.key, self._result
        self._result = result
        if earlier is None or earlier.shown is not result.shown:
            for kind, plot in self.plots.items():

                def draw(figure: Figure, kind: str = kind) -> None:
                    plots.draw_curve(figure.subplots(), kind, result.shown, theme.colors)

                plot.plot(draw)
        self.scope.setVisible(validation.sample.outcome.size > 2)
        table = tables.metrics_table(validation, key, validation.positive if self.scope.value else None)
        self.metrics.set_rows(table.header, table.rows, tips=[metric.help for metric in METRICS.values()])
        table = tables.confusion_table(validation, key, validation.positive)
        header = list(table.header)
        if sum(map(len, header[1:])) > 22:  # the rows name the outcomes, and the pane is narrow
            header[1:] = "this one", "the rest"
        self.confusion.set_rows(header, table.rows, tips=[table.note] * 2 if table.note else ())
        hint = " Drag on a curve to set a threshold." if validation.threshold is None else ""
        self.rule.setText(tables.decision_rule(validation) + hint)
        self.reset.setVisible(validation.threshold is not None)

    def mark(self, threshold: float | None) -> None:
        """Move the controls and the marks at once; the figures follow from a job."""
        assert self._result is not None
        with QSignalBlocker(self.slider), QSignalBlocker(self.spin):
            self.slider.setValue(round((threshold or 0.5) * STEPS))
            self.spin.setValue(threshold or 0.5)
        for kind, plot in self.plots.items():
            x, y = (
                plots.threshold_mark(kind, self._result.shown.curves, threshold)
                if threshold
                else (np.nan, None)
            )
            plot.set_markers([] if np.isnan(x) or np.isnan(y or 0) else [Marker(x, y)])

    def _drag(self, kind: str, _: int, x: float, y: float) -> None:
        if self._result is not None:
            # Rounded down, so that the point which was picked stays on the positive side.
            self._move(
                np.floor(plots.threshold_at(kind, self._result.shown.curves, x, y) * STEPS + 1e-9) / STEPS
            )

    def _move(self, threshold: float) -> None:
        self.threshold_moved.emit(round(float(np.clip(threshold, 1 / STEPS, 1 - 1 / STEPS)), 3))
