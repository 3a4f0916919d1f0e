"""The status bar: what is open, and what is running."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.ui.runtime import compiler
from workbench.ui.state.state import State
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.layout import panel, row
from workbench.ui.widgets.text import ElidedLabel, Label, button, counted, tooltip

STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.setSizeGripEnabled(False)
        self.summary = ElidedLabel(role="muted")
        self.summary.setContentsMargins(8, 0, 0, 0)
        self.stage = Label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", state.jobs.cancel_shown, "link", "Stop the work in progress (Esc)")
        self._work = panel(row(self.stage, self.bar, self.cancel))
        self.news = ElidedLabel(role="success")
        self.news.setContentsMargins(8, 0, 0, 0)
        self.addWidget(panel(row((self.summary, 1), (self.news, 1))), 1)
        self.news.hide()
        self.warnings = button(
            "", lambda: state.navigation.go_to("data"), "link", "Until then, the model may mislead"
        )
        self.warnings.setProperty("status", "warning")
        self.warnings.hide()
        self.addPermanentWidget(self._work)
        self.addPermanentWidget(self.warnings)
        self.cluster = Field("Dask scheduler", "tcp://scheduler:8786")
        self.cluster.setToolTip(tooltip("Folds and resamples run there. Dask does not encrypt the table."))
        self.cluster.setFixedSize(190, self._work.sizeHint().height() + 2)
        self.cluster.setStyleSheet("padding: 0 4px; min-height: 0")
        self.cluster.committed.connect(lambda text: setattr(state.jobs, "cluster", text.strip() or None))
        self._cluster = panel(row(Label("Send the table to", "muted"), self.cluster))
        self._cluster.setContentsMargins(0, 0, 8, 0)
        self._cluster.hide()
        self.addPermanentWidget(self._cluster)
        self.setFixedHeight(self._work.sizeHint().height() + 6)
        self._work.hide()
        # Work that ends within one tick never flashes a bar.
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_work)
        state.jobs.changed.connect(self._follow_jobs)
        for signal in (state.study.source_changed, state.fit.cohort_changed, state.fit.model_changed):
            signal.connect(self._summarise)

    def show_news(self, text: str) -> None:
        """Show good news in place of the summary, where it covers nothing."""
        self.news.setText(f"✓  {text}")
        self.news.setVisible(bool(text))
        self.summary.setVisible(not text)

    def use_cluster(self, wanted: bool) -> None:
        """Ask for a cluster's address, which stays in sight for as long as it is used."""
        self.cluster.clear()
        self._state.jobs.cluster = None
        self._cluster.setVisible(wanted)
        if wanted:
            self.cluster.setFocus()

    def show_warnings(self, count: int) -> None:
        """Show the number of serious notices on every page, since a leak makes a model look better."""
        self.warnings.setText(f"⚠ {counted(count, 'warning')} about the data")
        self.warnings.setVisible(count > 0)

    def _summarise(self) -> None:
        source, cohort, model = self._state.study.source, self._state.fit.cohort, self._state.fit.model
        parts = []
        if source is not None and cohort is not None:
            parts = [source.name, counted(len(cohort), "row"), counted(len(cohort.findings), "finding")]
            if cohort.patients > len(cohort):
                parts.insert(2, counted(cohort.patients, "patient"))
            parts.append(f"outcome: {cohort.outcome.display_name}")
        elif source is not None:
            rows, columns = source.frame.shape
            parts = [source.name, counted(rows, "row"), counted(columns, "column")]
        elif model is not None:
            findings = sum(not finding.auxiliary for finding in model.findings)
            parts = [f"Model for {model.outcome.display_name}", counted(findings, "finding")]
            if targets := sum(bool(finding.faults) for finding in model.findings):
                parts = [
                    f"Network with {counted(targets + bool(model.outcome.faults), 'target')}",
                    counted(len(model.findings) + 1, "node"),
                ]
            parts += [f"learned from {counted(model.card.rows, 'row')}"] if model.card.rows else []
        self.summary.setText("   ·   ".join(parts))

    def _follow_jobs(self) -> None:
        if not self._state.jobs.shown:
            self._ticker.stop()
            self._work.hide()
        elif not self._ticker.isActive():
            self._ticker.start()

    def _show_work(self) -> None:
        if not (jobs := self._state.jobs.shown):
            return
        job = jobs[-1]
        stage = job.stage or job.title
        others = f" (and {len(jobs) - 1} more)" if len(jobs) > 1 else ""
        others += " (slow the first time only, while the program compiles itself)" * compiler.is_compiling()
        self.stage.setText(f"{stage[:1].upper()}{stage[1:80]}…{others}")
        self.bar.setRange(0, 0 if job.share is None else STEPS)
        self.bar.setValue(int((job.share or 0) * STEPS))
        self._work.show()
