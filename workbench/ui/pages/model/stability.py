"""The Stability view: the averaged network of bootstrap resamples, with a slider for its threshold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QSpinBox, QStackedWidget

from workbench.core.evaluation.stability import MAX_RESAMPLES, RESAMPLES, STABILITY_LEARNERS, THRESHOLD
from workbench.core.report.graph.drawing import Drawing, Entry
from workbench.core.report.stability import HEADER, MEANINGS, stability_rows, stability_summary
from workbench.ui.graph.network_pane import NetworkPane
from workbench.ui.pages.model.knowledge import Pair
from workbench.ui.pages.model.shown import Shown
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import STRETCH, EmptyState, column, panel, row
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label, button

if TYPE_CHECKING:
    from workbench.core.study.stability import StabilityResult
    from workbench.core.study.study import Study


def has_stability(shown: Shown) -> bool:
    return shown.fit.study is not None and shown.model.card.learner in STABILITY_LEARNERS


class _Averaged(NetworkPane):
    def key(self, drawing: Drawing) -> list[Entry]:
        return [
            ("outcome", "Outcome"),
            ("blanket", "Markov blanket"),
            ("own", "With the outcome"),
            ("learned", "Wider: more resamples. No head: direction unclear"),
        ]


class StabilityView(QStackedWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._study: Study | None = None
        self.result: StabilityResult | None = None
        self.empty, self.pane, self.table = EmptyState(), _Averaged(jobs, "Stability"), ResultsTable("Arcs")
        self.picked = self.pane.picked
        self.threshold = QSlider(Qt.Orientation.Horizontal)
        self.threshold.setRange(1, 100)
        self.threshold.setAccessibleName("Hide the arcs that fewer resamples have")
        self.threshold.setValue(round(100 * THRESHOLD))
        self.least, self.summary = Label(role="hint"), Label(role="hint", wrap=True)
        self.least.setMinimumWidth(self.fontMetrics().horizontalAdvance("Strength at least 100%"))
        self.resamples = QSpinBox(minimum=2, maximum=MAX_RESAMPLES, singleStep=100, suffix=" resamples")
        self.resamples.setAccessibleName("Resamples")
        self.resamples.setValue(RESAMPLES)
        self.form = Segmented("How to show the arcs", [(0, "Graph"), (1, "Table")])
        self.form.set_value(0)
        forms = QStackedWidget()
        forms.addWidget(self.pane)
        forms.addWidget(panel(column((self.table, 1), Label(MEANINGS, "hint", wrap=True), margin=8)))
        again = button("Run again", self.run, "quiet")
        tools = row(self.form, self.least, (self.threshold, 9), STRETCH, self.resamples, again)
        top = column(tools, self.summary, gap=4)
        top.setContentsMargins(8, 8, 8, 0)
        self.addWidget(self.empty)
        self.addWidget(panel(column(top, (forms, 1), gap=0)))
        self.form.chosen.connect(forms.setCurrentIndex)
        self.threshold.valueChanged.connect(self._draw)

    def show_model(self, shown: Shown) -> None:
        if shown.fit.study != self._study:
            self.clear()
            self._study = shown.fit.study

    def clear(self) -> None:
        self._jobs.cancel(self)
        self._study = self.result = None
        self.pane.clear()
        self._offer()

    def mark(self, subject: str | Pair | None) -> None:
        self.pane.mark(subject)

    def run(self) -> None:
        study, resamples, cluster = self._study, self.resamples.value(), self._jobs.cluster
        if study is not None:
            self.empty.say("Resampling…", f"The network is being learned {resamples:,} times.")
            self.setCurrentIndex(0)
            self._jobs.start(
                self,
                "Resampling",
                lambda progress: study.stability(resamples=resamples, cluster=cluster, progress=progress),
                self._show,
                failed=self._offer,
                cancelled=self._offer,
            )

    def _offer(self, problem: str = "") -> None:
        text = "Learn the network on many resamples of the patients, and see which arcs keep coming back."
        self.empty.say("Which arcs are stable?", problem or text, "Resample", self.run)
        self.setCurrentIndex(0 if problem or self.result is None else 1)

    def _show(self, result: StabilityResult) -> None:
        self.result = result
        self.setCurrentIndex(1)
        self._draw()

    def _draw(self) -> None:
        if self.result is None:
            return
        stability, least = self.result.stability, self.threshold.value() / 100
        rough = [notice.message for notice in self.result.notices if notice.kind == "few_groups"]
        self.least.setText(f"Strength at least {least:.0%}")
        self.summary.setText(" ".join([stability_summary(stability, least), *rough]))
        self.table.set_rows(HEADER, stability_rows(stability, least), left=(0, 1))
        self.pane.set_graph(stability.graph(least))
