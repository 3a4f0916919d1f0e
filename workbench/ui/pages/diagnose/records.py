"""Saved cases. They live in a file of their own, which is written at each save."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.formats.cases_file import Casebook, SavedCase, load_cases, save_cases
from workbench.core.formats.document import CASES
from workbench.core.formats.model_file import model_identity
from workbench.core.phrases import counted, named
from workbench.core.report.diagnosis import sentences
from workbench.core.report.wording import time_text
from workbench.ui.pages.diagnose.session import Patient, Session
from workbench.ui.state.state import Unsaved
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.layout import MARGIN, STRETCH, column, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import ElidedLabel, button

KINDS: dialogs.Kinds = {"Saved cases": (CASES.suffix,)}


class Records(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.path: Path | None = None
        self.book = Casebook()
        self._figures_from: Path | None = None  # only this file's figures are emptied when the clinic's are
        self.file = ElidedLabel(role="muted")
        self.notice = NoticeBar(closable=True)
        self.table = ResultsTable("Saved cases")
        self.open_button = button("Open a cases file…", self.choose_file)
        self.close_button = button("Close the file", self.close_file)
        self.reopen_button = button("Reopen", self.reopen)
        self.copy_button = button("Save as another case", lambda: self.save(as_new=True))
        self.remove_button = button("Remove", self.remove)
        actions = row(self.reopen_button, self.remove_button, STRETCH, self.copy_button)
        top = row((self.file, 1), self.close_button, self.open_button)
        self.setLayout(column(top, self.notice, (self.table, 1), actions, margin=MARGIN))
        self.table.activated.connect(lambda: self.reopen())
        self.table.selectionModel().selectionChanged.connect(self._enable)
        session.patient_replaced.connect(self._start_over)
        session.state.study.source_changed.connect(self._forget_figures)
        session.state.unsaved.append(Unsaved("the saved case", self._edited, self.save))
        self._show()

    @property
    def _listed(self) -> tuple[SavedCase, ...]:
        return self.book.cases[::-1]

    def choose_file(self) -> None:
        if path := dialogs.open_path(self, "Open saved cases", KINDS):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        try:
            book = load_cases(path)
        except WorkbenchError as error:
            self.session.state.tell(error.message, "error")
            return
        self.path, self.book = path, book
        self.notice.dismiss()
        model = self.session.model
        if model is not None and book.outcome == model.outcome.name and (book.prevalence or book.costs):
            self._figures_from = path
            self.session.set_prevalence(dict(book.prevalence))
            self.session.set_costs(dict(book.costs), bool(book.costs))
            self.notice.say("The clinic's prevalence and costs are now those saved in this file.")
        self._show()

    def close_file(self) -> None:
        self.path, self.book = None, Casebook()
        self.notice.dismiss()
        self._show()

    def save(self, *, as_new: bool = False) -> bool:
        """Add the case to the file, or update the one that it was reopened from."""
        session = self.session
        model, patient, diagnosis = session.model, session.patient, session.diagnosis
        if model is None:
            return False
        if session.typos:
            session.state.tell(f"The case is not saved. {next(iter(session.typos.values()))}", "error")
            return False
        path = self.path or dialogs.save_path(self, "Choose a new or an existing cases file", "cases", KINDS)
        if path is None:
            return False
        current = diagnosis is not None and not session.state.jobs.running(session)
        case = SavedCase(
            patient=f"{patient.name} (what if)".strip() if patient.is_what_if else patient.name.strip(),
            saved=datetime.now().astimezone(),
            findings=dict(patient.values),
            model=model_identity(model),
            answer=_answer(session) if current else "",
        )
        # Under another name it is another patient, and a what-if is no correction of the record.
        earlier = patient.record
        updates = (
            isinstance(earlier, SavedCase)
            and not (as_new or patient.is_what_if)
            and earlier.patient in ("", case.patient)
        )
        if not self._change(
            path, lambda cases: [*(c for c in cases if not (updates and c == earlier)), case]
        ):
            return False
        if not patient.is_what_if:
            session.link(case)
        session.state.tell(f"Saved the case in {path.name}.")
        return True

    def reopen(self) -> None:
        model = self.session.model
        if not self.table.selected_rows or model is None:
            return
        case = self._listed[self.table.selected_rows[0]]
        self.session.replace_patient(Patient(case.patient, case.findings, record=case), "Reopen a case")
        if strangers := [name for name in case.findings if name not in model.index]:
            self.notice.say(
                f"This model has no {named(strangers)}, so the answer leaves that out.", "warning"
            )
        elif case.model != model_identity(model):
            self.notice.say("This case was saved with another model, so its answer may have changed.")

    def remove(self) -> None:
        path, gone = self.path, [self._listed[place] for place in self.table.selected_rows]
        if path is not None and self._change(
            path, lambda cases: [case for case in cases if case not in gone]
        ):

            def put_back() -> None:
                self._change(path, lambda cases: sorted([*cases, *gone], key=lambda case: case.saved))

            self.notice.say(f"Removed {counted(len(gone), 'case')}.", "info", ("Put back", put_back))

    def _change(self, path: Path, edit: Callable[[tuple[SavedCase, ...]], list[SavedCase]]) -> bool:
        """Change the cases file, read afresh so that what a colleague has saved in it is kept."""
        session = self.session
        assert session.model is not None
        try:
            stored = load_cases(path) if path.exists() else self.book
            clinic = (session.model.outcome.name, session.prevalence, session.costs)
            if not (session.prevalence or session.costs or self._figures_from == path):
                clinic = (stored.outcome, stored.prevalence, stored.costs)
            book = Casebook(
                cases=tuple(edit(stored.cases)), outcome=clinic[0], prevalence=clinic[1], costs=clinic[2]
            )
            save_cases(book, path)
        except WorkbenchError as error:
            session.state.tell(error.message, "error")
            return False
        if session.prevalence or session.costs:
            self._figures_from = path
        self.path, self.book = path, book
        self.notice.dismiss()
        self._show()
        return True

    def _edited(self) -> bool:
        """Whether a saved case has unsaved edits. One that was never saved is not asked about."""
        patient = self.session.patient
        case = patient.record
        if not isinstance(case, SavedCase) or case not in self.book.cases or patient.pinned is not None:
            return False
        return (case.patient, case.findings) != (patient.name.strip(), patient.values)

    def _show(self) -> None:
        self.file.setText(
            f"{self.path.name}: {counted(len(self.book.cases), 'case')}"
            if self.path
            else "No cases file is open. Save case (Ctrl+D) starts one."
        )
        rows = [
            (case.patient or "(no name)", time_text(case.saved), str(len(case.findings)), case.answer)
            for case in self._listed
        ]
        self.table.set_rows(("Patient", "Saved", "Findings", "Answer when saved"), rows, left=(0, 1, 2, 3))
        self._enable()

    def _enable(self) -> None:
        self.reopen_button.setEnabled(len(self.table.selected_rows) == 1)
        self.remove_button.setEnabled(bool(self.table.selected_rows))
        for each in (self.close_button, self.copy_button):
            each.setEnabled(self.path is not None)

    def _forget_figures(self) -> None:
        self._figures_from = None

    def _start_over(self) -> None:
        self.notice.dismiss()
        if self.session.patient.record is None:
            self.table.clearSelection()


def _answer(session: Session) -> str:
    assert session.diagnosis is not None
    return sentences.answer(session.diagnosis)
