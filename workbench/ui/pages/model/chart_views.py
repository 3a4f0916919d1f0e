"""The Dependencies and Search views."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.core.learning.trace import MultinetTrace
from workbench.ui.pages.model import charts
from workbench.ui.pages.model.charts import Chart
from workbench.ui.pages.model.shown import Shown
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, column, row
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.text import Label, button

SIDE_BY_SIDE = 12  # heat maps of up to this many findings fit beside each other


class ChartView(QWidget):
    picked = Signal(object)

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.plot, self.caption = Plot(jobs, name), Label(role="hint", wrap=True)
        self.plot.pressed.connect(self._press)
        self.controls = row(gap=6)
        self.save_button = button("Save…", self.plot.save, "quiet", "Save the plot as SVG, PDF or PNG")
        top = row(self.controls, STRETCH, self.save_button)
        self.setLayout(column(top, (self.plot, 1), self.caption, gap=4, margin=8))

    def set_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.caption.setText(chart.caption if chart else "")
        self.plot.hover = chart.hover if chart else None
        self.plot.plot(chart.draw if chart else None)

    def clear(self) -> None:
        self.set_chart(None)

    def _press(self, axes: int, x: float, y: float) -> None:
        if self.chart and 0 <= round(y) < len(self.chart.rows):
            self.picked.emit(self.chart.rows[round(y)])


class SearchView(ChartView):
    def show_model(self, shown: Shown) -> None:
        self.set_chart(charts.search_steps(shown.search) if shown.search else None)


class DependenciesView(ChartView):
    """What the learner measured, or for a model without a trace, its strongest arcs."""

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__(jobs, name)
        self._shown: Shown | None = None
        self.label, self.subject = Label(role="muted"), Picker("What to show", letters=16)
        self.subject.chosen.connect(self._draw)
        self.controls.addWidget(self.label)
        self.controls.addWidget(self.subject)

    def show_model(self, shown: Shown) -> None:
        self._shown, before = shown, self.subject.value
        choices: list[tuple[object, str]] = []
        if shown.skeleton is not None:
            self.label.setText("Candidates of")
            choices = [
                (each.name, each.display_name) for each in (shown.variables[-1], *shown.variables[:-1])
            ]
        elif isinstance(shown.fit.learned.trace, MultinetTrace) and len(shown.variables) > 1:
            self.label.setText("Where the outcome is")
            classes = shown.model.classes
            choices = [((part,), classes[part]) for part in shown.parts_by_size]
            if len(classes) == 2 and len(shown.variables) <= SIDE_BY_SIDE:
                choices.insert(0, ((0, 1), " or ".join(classes)))
        self.subject.set_choices(choices)
        if before in self.subject.values:
            self.subject.set_value(before)
        self.label.setVisible(bool(choices))
        self.subject.setVisible(bool(choices))
        self._draw()

    def clear(self) -> None:
        super().clear()
        self._shown = None
        self.subject.set_choices(())

    def _draw(self) -> None:
        shown, subject = self._shown, self.subject.value
        if shown is None:
            return
        trace = shown.fit.learned.trace
        if shown.search is not None and isinstance(subject, str):
            rows = shown.model.card.rows
            self.set_chart(charts.contributions(shown.search, shown.variables, shown.places[subject], rows))
        elif isinstance(trace, MultinetTrace) and shown.member is not None and subject is not None:
            self.set_chart(charts.heat_maps(trace, shown.member, subject))
        else:
            self.set_chart(charts.strengths(shown.graph))
