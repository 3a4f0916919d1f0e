"""The results by outcome, by learner and by subgroup."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.validation.subgroups import Breakdown, break_down
from workbench.core.report.document.blocks import TextTable
from workbench.core.report.model_card import updates
from workbench.core.report.validation import plots, tables
from workbench.ui.pages.validate.work import Result, in_step
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Picker, Segmented
from workbench.ui.widgets.layout import GAP, STRETCH, EmptyState, Item, column, panel, row, scrolled
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label

_SETS = [(names, title) for title, names in tables.METRIC_SETS.items()]


def _lay_out(tab: QWidget, *items: Item) -> None:
    layout = column(*items)
    layout.setContentsMargins(0, GAP, 0, 0)
    tab.setLayout(layout)


def _fill(view: ResultsTable, table: TextTable, bold: Sequence[int] = ()) -> None:
    view.set_rows(table.header, table.rows, left=range(table.labels), bold=bold)


def _plot_intervals(plot: Plot, rows: Sequence[tuple[str, Estimates]], names: Sequence[str]) -> None:
    plot.setFixedHeight(80 + 18 * max(len(rows), 4))
    plot.plot(lambda figure: plots.draw_intervals(figure, rows, names, theme.colors))


class OutcomesTab(QWidget):
    """The figures of each outcome, where there are more than two."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._result: Result | None = None
        self.view = Segmented("View", [(None, "Confusion matrix"), *_SETS])
        self.view.chosen.connect(lambda: self._result and self.show_result(self._result))
        self.plot, self.table = Plot(jobs, "Confusion matrix"), ResultsTable("Each outcome against the rest")
        self.plot.hover = lambda _, x, y: self._describe(round(y), round(x))
        self.note = Label(role="hint")
        _lay_out(self, row(self.view, STRETCH, self.note), (self.plot, 1), (self.table, 1))

    def show_result(self, result: Result) -> None:
        self._result, validation, names = result, result.validation, self.view.value
        self.plot.setVisible(names is None)
        self.table.setVisible(names is not None)
        if names is None:
            matrix, labels = validation.performance[result.key].confusion, validation.sample.outcome.labels
            self.plot.plot(
                lambda figure: plots.draw_confusion(figure.subplots(), matrix, labels, theme.colors)
            )
            self.note.setText("Shaded by the share of the true outcome's rows.")
        else:
            _fill(self.table, tables.outcomes_table(validation, result.key, tuple(names)))
            self.note.setText("Each outcome against the rest, with 95% intervals.")

    def _describe(self, true: int, predicted: int) -> str:
        assert self._result is not None
        validation = self._result.validation
        labels, matrix = validation.sample.outcome.labels, validation.performance[self._result.key].confusion
        if not (0 <= true < len(labels) and 0 <= predicted < len(labels)):
            return ""
        rows = tables.count(matrix[true, predicted])
        return f"True: {labels[true]}\nPredicted: {labels[predicted]}\nRows: {rows}"


class ComparisonTab(QWidget):
    """The model beside its rivals and any existing score, on the patients whom they all predict."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.empty = EmptyState("Nothing to compare", "Tick other learners on the left, and validate again.")
        self.plot, self.benefit = Plot(jobs, "Comparison"), Plot(jobs, "Decision curves")
        self.benefit.setFixedHeight(270)
        self.figures, self.tests = ResultsTable("Comparison", fit=True), ResultsTable("Differences", fit=True)
        self.scope, self.note = Label(role="heading"), Label(role="hint", wrap=True)
        differences = Label("Differences", "heading"), self.tests, self.note
        self.content = scrolled(
            column(self.plot, self.scope, self.figures, 4, *differences, self.benefit, STRETCH)
        )
        _lay_out(self, self.empty, self.content)

    def show_result(self, result: Result) -> None:
        validation = result.validation.compared
        self.empty.setVisible(len(validation.candidates) == 1)
        self.content.setVisible(len(validation.candidates) > 1)
        if len(validation.candidates) == 1:
            return
        rows = [(entry.title, validation.performance[entry.key].overall) for entry in validation.candidates]
        _plot_intervals(self.plot, rows, tables.COMPARED)
        figures, tests = tables.comparison_table(validation), tables.tests_table(validation)
        _fill(self.figures, figures, bold=[0])
        _fill(self.tests, tests)
        self.scope.setText(figures.title)
        self.note.setText(f"{tests.note} {figures.note}".strip())
        self.benefit.plot(
            lambda figure: plots.draw_curve(
                figure.subplots(), "decision", plots.Shown.of(validation), theme.colors
            )
        )


class TogetherTab(QWidget):
    """One model's internal and external results in columns, or its figures before and after an update."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.results: Sequence[Result] = ()
        self.title, self.note = Label(role="heading"), Label(role="hint", wrap=True)
        self.table = ResultsTable("Side by side", fit=True)
        _lay_out(self, scrolled(column(self.title, self.table, self.note, STRETCH)))

    def show_result(self, result: Result) -> None:
        validation, results = result.validation, self.results
        if validation.is_update and validation.frozen:
            self._jobs.cancel(self)
            table = tables.update_table(validation)
            self._show(replace(table, note=f"{updates(validation.frozen)} {table.note}"))
        elif len(results) > 1:
            self._jobs.start(
                self,
                "",
                lambda progress: tables.together_table(in_step(results, result, progress)),
                self._show,
            )

    def _show(self, table: TextTable) -> None:
        self.title.setText(table.title)
        _fill(self.table, table)
        self.note.setText(table.note)


class SubgroupsTab(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._result: Result | None = None
        self.examined: list[str] = []  # every column that was looked at goes in the report
        self.column = Picker("Subgroup column", letters=24)
        self.column.setPlaceholderText("Choose a column")
        self.view = Picker("Metrics", [(None, "Main metrics"), *_SETS], 12)
        for picker in (self.column, self.view):
            picker.chosen.connect(self._measure)
        self.problem = NoticeBar()
        self.empty = EmptyState("Does it work for everyone?", "Choose a column, such as sex, age or site.")
        self.plot, self.table = Plot(jobs, "Subgroups"), ResultsTable("Subgroups", fit=True)
        self.note = Label(role="hint", wrap=True)
        self.content = scrolled(panel(column(self.plot, self.table, self.note, STRETCH)))
        _lay_out(
            self,
            row(Label("By"), self.column, self.view, STRETCH),
            self.problem,
            (self.empty, 1),
            (self.content, 1),
        )

    def show_result(self, result: Result) -> None:
        sample, earlier = result.validation.sample, self._result
        self._result = result
        if earlier is None or earlier.validation.sample is not sample:
            target, chosen = sample.schema.target or sample.outcome.name, self.column.value
            self.column.set_choices((str(name), str(name)) for name in sample.frame.columns if name != target)
            self.column.set_value(chosen)
        self._measure()

    def _measure(self) -> None:
        result, name = self._result, self.column.value
        if result is None or name is None:
            self._jobs.cancel(self)
            self._show_nothing()
            return
        self._jobs.start(
            self,
            "Measuring subgroups",
            lambda progress: break_down(result.validation, name, result.key, progress),
            lambda breakdown: self._show(result, breakdown),
            failed=self._show_nothing,
            cancelled=self._show_nothing,
        )

    def _show_nothing(self, problem: str = "") -> None:
        self.problem.say(problem, "warning")
        self.content.hide()
        self.empty.show()

    def _show(self, result: Result, breakdown: Breakdown) -> None:
        self.examined = list(dict.fromkeys([*self.examined, breakdown.column]))
        names = self.view.value or tables.main_metrics(result.validation)
        overall = result.validation.performance[result.key].overall
        _plot_intervals(
            self.plot, [("All", overall), *((g.label, g.estimates) for g in breakdown.subgroups)], names
        )
        table = tables.subgroups_table(result.validation, breakdown, names)
        _fill(self.table, table)
        self.note.setText(f"{table.note} Each column that you look at here goes in the report.".strip())
        self.problem.dismiss()
        self.empty.hide()
        self.content.show()
