"""The risk factors of the present settings: a tab of the Validate page."""

from collections.abc import Callable

from matplotlib.axes import Axes
from PySide6.QtWidgets import QStackedWidget

from workbench.core.evaluation.risk.factors import RiskFactors, risk_factors
from workbench.core.progress import Progress
from workbench.core.report import risk_report
from workbench.core.study.study import Study
from workbench.ui.pages.base import Page
from workbench.ui.state.state import State
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, EmptyState, column, panel, row, scrolled
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label

MOST_LISTED = 300


class RiskFactorsView(Page):
    """The risk factors, found when the tab is shown and again if the study has changed since."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.risks: RiskFactors | None = None
        self._asked: tuple[Study | None, str] | None = None

        self.outcome, self.summary = Picker("Outcome", letters=14), Label(wrap=True)
        self._picker = panel(row(Label("Odds of"), self.outcome))
        self.notice, self.empty = NoticeBar(), EmptyState()
        self.plot = Plot(state.jobs, "Risk factors")
        self.plot.hover = self._hover
        self.kept, self.dropped = (
            ResultsTable("Kept findings", fit=True, wrap=True),
            ResultsTable("Dropped findings", fit=True, wrap=True),
        )
        self._captions = [(Label(role="heading"), Label(role="hint", wrap=True)) for _ in range(2)]
        self._sections = [
            panel(column(title, table, note))
            for (title, note), table in zip(self._captions, (self.kept, self.dropped), strict=True)
        ]
        self._results = scrolled(column(self.plot, *self._sections, STRETCH, gap=14))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._results)
        self.setLayout(column(row((self.summary, 1), self._picker), self.notice, (self._stack, 1)))

        self.outcome.chosen.connect(self._follow)
        self.watch(self._follow, state.fit.cohort_changed, state.study.settings_changed)

    def _follow(self) -> None:
        cohort = self.state.fit.cohort
        self._picker.setVisible(cohort is not None and cohort.n_classes > 2)
        if cohort is None:
            self.state.jobs.cancel(self)
            self._asked = None
            self._show(None)
            self.empty.say("No risk factors yet", "They need a table with its outcome chosen.")
            return
        if self._asked is None or list(cohort.outcome.labels) != self.outcome.values:
            self.outcome.set_choices((label, label) for label in cohort.outcome.labels)
            self.outcome.set_value(cohort.positive)
        if self._asked != (self.state.study.current, self.outcome.value):
            self.run()

    def run(self) -> None:
        cohort, settings, outcome = self.state.fit.cohort, self.state.study.settings, self.outcome.value
        if cohort is None:
            return
        cluster = self.state.jobs.cluster

        def work(progress: Progress, post: Callable[[RiskFactors], None]) -> RiskFactors:
            return risk_factors(cohort, settings, progress, outcome=outcome, on_draft=post, cluster=cluster)

        self._asked = self.state.study.current, outcome
        self._show(None)
        self.empty.say("Finding the risk factors…")
        self.state.jobs.start(
            self,
            "Finding risk factors",
            work,
            self._show,
            partial=self._show,
            failed=self._stop,
            cancelled=self._stop,
        )

    def _stop(self, problem: str = "") -> None:
        if self.risks is None:
            self.empty.say(
                "No risk factors yet", problem or "The search for them was stopped.", "Try again", self.run
            )
        else:
            message = problem or "Resampling was stopped, so stability is not shown."
            self.notice.say(message, "error" if problem else "warning", ("Try again", self.run))

    def _show(self, risks: RiskFactors | None) -> None:
        self.risks = risks
        self.notice.dismiss()
        self._stack.setCurrentWidget(self._results if risks else self.empty)
        if risks is None:
            self.summary.setText("")
            self.plot.plot(None)
            return

        self.summary.setText(risk_report.summary(risks))
        self.plot.setVisible(bool(risks.factors))
        self.plot.setFixedHeight(70 + 22 * min(len(risks.factors), risk_report.MOST_DRAWN))
        self.plot.plot(
            (lambda figure: risk_report.draw_forest(figure, risks, theme.colors)) if risks.factors else None
        )
        tables = risk_report.kept_table(risks, MOST_LISTED), risk_report.dropped_table(risks, MOST_LISTED)
        tips = [risk_report.level_risks(factor) for factor in risks.factors[:MOST_LISTED]]
        for place, (view, shown) in enumerate(zip((self.kept, self.dropped), tables, strict=True)):
            view.set_rows(
                shown.header, shown.rows, left=range(shown.labels), tips=tips if view is self.kept else ()
            )
            for label, text in zip(self._captions[place], (shown.title, shown.note), strict=True):
                label.setText(text)
            self._sections[place].setVisible(bool(shown.rows))

    def _hover(self, axes: Axes, x: float, y: float) -> str:
        factors = self.risks.factors if self.risks else ()
        return risk_report.level_risks(factors[round(y)]) if 0 <= round(y) < len(factors) else ""
