"""Validate: cross-validate the present settings, or test the present model on another table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from workbench.core.api import DiagnosticModel
from workbench.core.data.notice import Remedy
from workbench.core.errors import WorkbenchError
from workbench.core.files import check_output
from workbench.core.progress import Progress
from workbench.core.report.validation.as_data import save_predictions
from workbench.core.report.validation.tables import OPTIMISTIC
from workbench.core.study.results import Evaluation
from workbench.core.study.study import Study
from workbench.ui.documents.other_table import OtherTable
from workbench.ui.pages.base import Page
from workbench.ui.pages.validate.card import put_on_card, same_model, validated_model, why_not_savable
from workbench.ui.pages.validate.notes import Notes
from workbench.ui.pages.validate.results import ResultTabs
from workbench.ui.pages.validate.setup import SetupPanel
from workbench.ui.pages.validate.work import Result, first_results, write_report
from workbench.ui.state.state import State
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import MARGIN, STRETCH, Card, column, panel, row, splitter
from workbench.ui.widgets.notices import Action, NoticeBar, NoticeList
from workbench.ui.widgets.text import ElidedLabel, counted, tooltip

REPORTS: dialogs.Kinds = {"HTML report": (".html",), "PDF report": (".pdf",), "Word document": (".docx",)}
MOST_WARNINGS = 2  # the rest fold away with the notes


class ValidatePage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.setup, self.tabs = SetupPanel(state), ResultTabs(state)
        self.heading = ElidedLabel(role="heading")
        self.problem, self.stale, self.optimistic = NoticeBar(closable=True), NoticeBar(), NoticeBar()
        self.warnings = NoticeList()
        self.notes = Notes()
        self.table = OtherTable(state, with_outcome=True)
        self._reading = panel(row(self.table.tools)), panel(column(self.table))
        self.results: dict[str, Result] = {}  # by title: the latest on each set of patients
        self.which = Picker("Results shown", letters=10)
        self.which.chosen.connect(self._show_result)
        self.updated = NoticeBar()
        top = row(
            self.which, (self.heading, 100), STRETCH, self._reading[0], self.notes.button, self.tabs.pickers
        )
        notices = self.problem, self.stale, self.optimistic, self.updated, self.warnings, self.notes
        card = Card("", top, self._reading[1], *notices, (self.tabs, 1))
        card.body.setSpacing(4)
        self.setLayout(
            column(splitter(state.preferences, "validate", (self.setup, 235), (card, 1010)), margin=MARGIN)
        )

        self.table.dropped.connect(self._drop_external)
        self.table.opened.connect(self._opened)
        self.setup.run.clicked.connect(self._validate_or_cancel)
        self.setup.report.clicked.connect(self.save_report)
        self.setup.export.clicked.connect(self.export_predictions)
        self.setup.recalibrate.clicked.connect(self.update_model)
        self.setup.refused.connect(self._failed)
        self.setup.file_wanted.connect(self.choose_external)
        self.setup.changed.connect(self._refresh)
        self.tabs.changed.connect(self._refresh)
        self.tabs.save_wanted.connect(self.save_threshold)
        state.study.source_changed.connect(self._clear)
        self.watch(self.setup.refresh, state.fit.status_changed, state.fit.card_changed)
        self._clear()

    @property
    def result(self) -> Result | None:
        return self.tabs.result

    # Running

    def validate(self) -> None:
        self.problem.dismiss()
        if self.tabs.currentWidget() is self.tabs.risk_factors:
            self.tabs.setCurrentIndex(0)
        if self.setup.is_external:
            self._validate_model()
        else:
            self._cross_validate()

    def _validate_or_cancel(self) -> None:
        if self.state.jobs.running(self):
            self.state.jobs.cancel(self)
            self._refresh()
        else:
            self.validate()

    def validate_nested(self) -> None:
        """Validate with δ chosen in each fold, and adopt that, so that the figures are for the model."""
        self.state.study.set_settings(
            self.state.tuning.untuned().change(delta="auto"), "Choose δ in each fold"
        )
        self.setup.method.set_value("folds")
        self.setup.refresh()
        self.validate()

    def _cross_validate(self) -> None:
        setup, fit, study = self.setup, self.state.fit, self.state.study.current
        if study is None or fit.cohort is None:
            return
        card = fit.model.card if fit.model and not fit.stale else None
        known = fit.cohort.positive if fit.cohort.positive_known else None
        self.state.tuning.choose(
            folds=setup.folds.value(),
            repeats=setup.repeats.value(),
            split_groups=not setup.grouped.isChecked(),
            rivals=tuple(setup.chosen_rivals),
        )
        evaluate = partial(
            self.state.tuning.marked(study).evaluate,
            threshold=card.threshold if card else None,
            positive=card.positive if card and card.positive != known else None,
            cluster=self.state.jobs.cluster,
        )
        self._start(lambda progress: first_results(evaluate(progress=progress), study.source, study))

    def choose_external(self) -> None:
        if path := dialogs.open_path(self, "Choose a table to validate on", dialogs.TABLES | dialogs.STUDIES):
            self.table.open(path)

    def _drop_external(self) -> None:
        self.state.jobs.cancel(self)
        self.problem.dismiss()
        self.setup.drop_external()

    def _opened(self, study: Study) -> None:
        self.problem.dismiss()
        self.setup.set_external(study)
        if self.setup.target.value is not None:
            self._validate_model()
        elif self.state.fit.model:
            name = self.state.fit.model.outcome.name
            self.problem.say(
                f"This table has no column '{name}'. Choose its outcome column on the left.", "warning"
            )

    def _validate_model(self) -> None:
        if self.state.fit.model is not None and self.setup.external is not None:
            model, study = DiagnosticModel(self.state.fit.model), self.setup.external_study()
            self._test(study, partial(study.evaluate_model, model), Path(study.source.name).stem)

    def update_model(self) -> None:
        if self.state.fit.model is not None and (study := self._local_study()) is not None:
            self.problem.dismiss()
            model = DiagnosticModel(self.state.fit.model)
            self._test(study, partial(study.update, model, cluster=self.state.jobs.cluster), "Updated")

    def _test(self, study: Study, test: Callable[..., Evaluation], name: str) -> None:
        self._start(lambda progress: first_results(test(progress=progress), study.source, name=name))

    def _local_study(self) -> Study | None:
        """The patients that an update would use: the other table's, or the held-out ones."""
        setup, fit = self.setup, self.state.fit
        if fit.outdated:
            return None
        if setup.is_external:
            return setup.external_study() if setup.external and setup.target.value is not None else None
        return self.state.study.current if self.state.study.schema.hold_out else None

    def _start(self, work: Callable[[Progress], list[Result]]) -> None:
        self.state.jobs.start(
            self,
            "Validating",
            work,
            self._validated,
            failed=self._failed,
            refused=self._refused,
            cancelled=self._refresh,
        )
        self._refresh()

    def _failed(self, message: str) -> None:
        self.problem.say(message, "error")
        self._refresh()

    def _refused(self, error: WorkbenchError) -> None:
        """Say why, with a button for each remedy that changes the other table's columns."""
        other = self.setup.external if self.setup.is_external else None
        remedies = [each for each in error.remedies if each.changes and other]
        self.problem.say(
            error.message, "error", *((each.label, partial(self._remedy, each)) for each in remedies)
        )
        self._refresh()

    def _remedy(self, remedy: Remedy) -> None:
        if self.setup.external is not None:
            self.problem.dismiss()
            self.table.mapping.changed.emit(self.setup.external.apply(remedy))

    def _validated(self, results: list[Result]) -> None:
        first = results[0]
        self._keep_shown()
        if not first.validation.is_update:
            self.results = {
                name: each for name, each in self.results.items() if same_model(self.state, each, first)
            }
        for result in results:
            self.results[result.validation.title] = result
            put_on_card(self.state, result)
        self.which.set_choices((name, name) for name in self.results)
        self._show_result(first.validation.title, keep=False)
        if first.validation.is_update:
            self.tabs.show_side_by_side()
        if first.study and first.study.schema.target == self.state.study.schema.target:
            self.state.tuning.saw_figures(first.study.settings)

    def _keep_shown(self) -> None:
        """Remember the threshold and the outcome that the result on show was moved to."""
        if self.result is not None and self.result.validation.title in self.results:
            self.results[self.result.validation.title] = self.result

    def _show_result(self, name: str, keep: bool = True) -> None:
        if keep:
            self._keep_shown()
        self.which.set_value(name)
        before, result = self.result, self.results[name]
        self.tabs.set_result(result, self._together(result))
        if keep and before and same_model(self.state, before, result):  # one model has one threshold
            self.tabs.outcome.set_value(before.validation.positive)
            self.tabs.set_threshold(before.validation.threshold)
        self._show_notices()

    def _together(self, result: Result) -> list[Result]:
        return [each for each in self.results.values() if same_model(self.state, each, result)]

    def save_threshold(self) -> None:
        if self.result is not None:
            put_on_card(self.state, self.result)

    # Files

    def save_report(self) -> None:
        result = self.result
        if result and (path := self._ask_path(result, "Save the report", "validation", REPORTS)):
            self._keep_shown()
            model, subgroups = (
                validated_model(self.state, result),
                list(self.tabs.views["subgroups"].examined),
            )
            write = partial(write_report, self._together(result), result, model, subgroups, path)
            self._save(path, partial(write, cluster=self.state.jobs.cluster))

    def save_updated(self) -> None:
        result = self.result
        if result and (path := self._ask_path(result, "Save the updated model", "updated", dialogs.MODELS)):
            self._save(path, lambda _: Evaluation(result.validation).model().save(path))

    def export_predictions(self) -> None:
        result = self.result
        if result and (
            path := self._ask_path(result, "Export the predictions", "predictions", dialogs.SPREADSHEETS)
        ):
            self._save(path, lambda progress: save_predictions(result.validation, path, progress))

    def _ask_path(self, result: Result, title: str, what: str, kinds: dialogs.Kinds) -> Path | None:
        path = dialogs.save_path(self, title, f"{Path(result.source.name).stem} {what}", kinds)
        tables = [
            source.path for source in (result.source, self.state.study.source) if source and source.path
        ]
        try:
            if path:
                check_output(path, *tables)
        except WorkbenchError as error:
            self._failed(error.message)
            return None
        return path

    def _save(self, path: Path, work: Callable[[Progress], object]) -> None:
        self.state.jobs.start(
            (self, path),
            f"Writing {path.name}",
            work,
            lambda _: self.state.tell(f"Saved {path.name}."),
            failed=self._failed,
        )

    # Showing

    def _clear(self) -> None:
        self.state.jobs.cancel(self)
        self.table.clear()
        self.setup.reset()
        self.results.clear()
        self.tabs.set_result(None)
        self.problem.dismiss()
        self._show_notices()

    def _show_notices(self) -> None:
        notices = sorted(self.result.validation.notices if self.result else (), key=lambda n: not n.serious)
        serious = [notice for notice in notices[:MOST_WARNINGS] if notice.serious]
        self.warnings.clear()
        for notice in serious:
            fix: list[Action] = (
                [("Open Data", lambda: self.state.navigation.go_to("data"))] if notice.remedy else []
            )
            self.warnings.add(notice.message, "warning", *fix)
        self.notes.set_notices(notices[len(serious) :])

    def _refresh(self) -> None:
        state, setup, result = self.state, self.setup, self.result
        if setup.is_external:
            ready = (
                state.fit.model is not None and setup.external is not None and setup.target.value is not None
            )
        else:
            ready = state.fit.cohort is not None
        running = state.jobs.running(self)
        setup.run.setText("Cancel" if running else "Validate")
        setup.run.setEnabled(ready or running)
        for part in self._reading:
            part.setVisible(setup.is_external)
        setup.choose.setEnabled(state.fit.model is not None)
        for each in (setup.report, setup.export):
            each.setEnabled(result is not None and self.tabs.settled)
        self.heading.setVisible(result is not None)
        self.which.setVisible(len(self.results) > 1)
        setup.recalibrate.setVisible(self._local_study() is not None)
        setup.recalibrate.setEnabled(not running)
        is_update = result is not None and result.validation.is_update
        save_as: Action = "Save the updated model…", self.save_updated
        self.updated.say(
            "The window still holds the model from before the update." * is_update, "info", save_as
        )
        if result is None:
            self.tabs.empty.say(*self._next_step())
            self.stale.dismiss()
            self.optimistic.dismiss()
            return
        validation = result.validation
        where = f"{result.source.name}, " if result.study is None else ""
        rows = counted(validation.sample.patients, "row")
        self.heading.setText(f"{validation.subject.title}: {validation.method} ({where}{rows})")
        self._say_caveats(result, ready)
        why_not, save = why_not_savable(self.state, result), self.tabs.views["performance"].save
        save.setEnabled(not why_not and self.tabs.settled)
        save.setToolTip(tooltip(why_not or "Diagnose and batch scoring will predict by this threshold."))

    def _say_caveats(self, result: Result, ready: bool) -> None:
        state, validation = self.state, result.validation
        stale = ""
        if result.study is None and not validation.is_update and not validated_model(state, result):
            stale = "These figures are for an earlier model."
        elif result.study not in (None, state.study.current):
            stale = "These figures are for earlier settings or columns."
        again: list[Action] = (
            [("Validate again", self.validate)] if ready and not state.jobs.running(self) else []
        )
        self.stale.say(stale, "info", *again)
        can_nest = state.study.settings.learner == "ccbn" and state.fit.cohort is not None
        nested: list[Action] = [("Run nested validation", self.validate_nested)] if can_nest else []
        self.optimistic.say(OPTIMISTIC if validation.optimistic and result.study else "", "warning", *nested)

    def _next_step(self) -> tuple[Any, ...]:
        state = self.state
        if state.jobs.running(self):
            return "Validating…", "The status bar shows how far it is."
        if self.setup.is_external:
            if state.fit.model is None:
                return "There is no model yet", "Learn or open a model, then test it on another table."
            text = f"Choose a table of other patients that has a column for '{state.fit.model.outcome.name}'."
            return "Test the model on a table", text, "Choose a table…", self.choose_external
        if state.study.schema.target is None:
            return "Choose the outcome first", "", "Go to Data", lambda: state.navigation.go_to("data")
        if state.fit.problem and state.fit.cohort is None:
            return "The table cannot be used yet", state.fit.problem
        if state.fit.cohort is None:
            return ("Preparing the columns…",)
        learner = state.study.settings.title
        text = f"Press Validate to test the model ({learner}) on rows that it has not seen."
        return "How well does it predict?", text
