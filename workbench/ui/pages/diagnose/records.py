"""Saved cases. They live in a file of their own, which is written at each save."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.core.data.cells import spelling_key
from workbench.core.errors import WorkbenchError
from workbench.core.formats.cases_file import Casebook, SavedCase, change_cases, load_cases
from workbench.core.formats.document import CASES
from workbench.core.formats.model_file import model_identity
from workbench.core.phrases import counted, listed, named
from workbench.core.report.diagnosis import sentences
from workbench.core.report.wording import percent, time_text
from workbench.ui.pages.diagnose.session import Patient, Session
from workbench.ui.state.state import Unsaved
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.layout import MARGIN, STRETCH, column, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import ElidedLabel, button

KINDS: dialogs.Kinds = {"Saved cases": (CASES.suffix,)}
_WHAT_IF = "(what if)"


class Records(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.path: Path | None = None
        self.book = Casebook()
        self._figures_from: Path | None = None  # only this file's figures are emptied when the clinic's are
        self._listed: list[tuple[SavedCase, bool]] = []  # each row's version, and whether it is the newest
        self.versions = QCheckBox("Show earlier versions")
        self.versions.toggled.connect(lambda: self._show())
        self.file = ElidedLabel(role="muted")
        self.notice = NoticeBar(closable=True)
        self.table = ResultsTable("Saved cases")
        self.open_button = button("Open a cases file…", self.choose_file)
        self.close_button = button("Close the file", self.close_file)
        self.reopen_button = button("Reopen", self.reopen)
        self.copy_button = button("Save as another case", lambda: self.save(as_new=True))
        self.remove_button = button("Remove", self.remove)
        actions = row(self.reopen_button, self.remove_button, self.versions, STRETCH, self.copy_button)
        top = row((self.file, 1), self.close_button, self.open_button)
        self.setLayout(column(top, self.notice, (self.table, 1), actions, margin=MARGIN))
        self.table.activated.connect(lambda: self.reopen())
        self.table.selectionModel().selectionChanged.connect(self._enable)
        session.patient_replaced.connect(self._start_over)
        session.state.study.opened.connect(self._forget_figures)
        session.state.unsaved.append(Unsaved("the patient's case", self._unsaved, self._save_patient))
        self._show()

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
        """Add the case to the file, or a new version of the one that it was reopened from."""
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
        answer = None if session.state.jobs.running(session) else diagnosis
        case = SavedCase(
            patient=f"{patient.name} {_WHAT_IF}".strip() if patient.is_what_if else patient.name.strip(),
            saved=datetime.now().astimezone(),
            findings=dict(patient.values),
            model=model_identity(model),
            answer=sentences.answer(answer) if answer else "",
            outcome=(answer.model if answer else model).outcome.name,
            probabilities=answer.probabilities if answer else {},
            prevalence=session.case_prevalence,
            pinned=dict(patient.pinned or {}) if patient.is_what_if else None,
        )
        # Under another name it is another patient, and a what-if is no correction of the record.
        last = None if as_new or patient.is_what_if else patient.record
        if (
            last
            and last is not session.corrected
            and spelling_key(last.patient) not in ("", spelling_key(case.patient))
        ):
            last = None
        if not self._change(path, lambda book: book.with_case(case, last)):
            return False
        if not patient.is_what_if:
            session.link(case)
        session.state.tell(f"Saved the case in {path.name}.")
        return True

    def reopen(self) -> None:
        """Put the case on the page as it was saved, with the prevalence that it had then."""
        session, model = self.session, self.session.model
        if not self.table.selected_rows or model is None:
            return
        case = self._listed[self.table.selected_rows[0]][0]
        fits = case.outcome == model.outcome.name and set(case.prevalence or ()) <= set(model.classes)
        name = case.patient if case.pinned is None else case.patient.removesuffix(_WHAT_IF).strip()
        patient = Patient(name, case.findings, case.pinned, record=case if case.pinned is None else None)
        session.replace_patient(
            replace(patient, prevalence=case.prevalence if fits else None), "Reopen a case"
        )
        then = f" Its answer then was {case.answer}." if case.answer else ""
        if strangers := session.left_out:
            self.notice.say(
                f"This model has no {named(strangers)}, so the answer leaves that out.{then}", "warning"
            )
        elif case.model != model_identity(model):
            self.notice.say(f"This case was saved with another model.{then}", "warning")
        elif case.prevalence is None:
            self.notice.say(f"This case was saved without its prevalence, so the clinic's is used.{then}")
        elif session.case_prevalence != session.prevalence:
            ours = "Use the clinic's", self._use_clinic_prevalence
            self.notice.say(
                f"This case keeps the prevalence that it was saved with: {_prevalence(case)}.", "info", ours
            )

    def _use_clinic_prevalence(self) -> None:
        self.session.set_prevalence(self.session.prevalence, self.session.prevalence_problem)
        self.notice.dismiss()

    def remove(self) -> None:
        path, gone = self.path, [self._listed[place][0] for place in self.table.selected_rows]

        def without(book: Casebook) -> Casebook:  # one that a colleague has since updated stays
            return structs.replace(book, cases=tuple(case for case in book.cases if case not in gone))

        def put_back(book: Casebook) -> Casebook:
            cases = [*book.cases, *(case for case in gone if not book.current(case))]
            return structs.replace(book, cases=tuple(sorted(cases, key=lambda case: case.saved)))

        if path is not None and self._change(path, without):
            undo = "Put back", partial(self._change, path, put_back)
            self.notice.say(f"Removed {counted(len(gone), 'case')}.", "info", undo)

    def _change(self, path: Path, edit: Callable[[Casebook], Casebook]) -> bool:
        """Change the cases file, read afresh so that what a colleague has saved in it is kept."""
        session = self.session
        assert session.model is not None
        clinic = {
            "outcome": session.model.outcome.name,
            "prevalence": session.prevalence,
            "costs": session.costs,
        }
        if not (session.prevalence or session.costs or self._figures_from == path):
            clinic = {}
        try:
            book = change_cases(path, lambda stored: structs.replace(edit(stored), **clinic), self.book)
        except WorkbenchError as error:
            session.state.tell(error.message, "error")
            return False
        if session.prevalence or session.costs:
            self._figures_from = path
        self.path, self.book = path, book
        self.notice.dismiss()
        self._show()
        return True

    def _unsaved(self) -> bool:
        """Whether the patient on the page has findings, or a name, that no saved case holds."""
        patient, case = self.session.patient, self.session.patient.record
        values = patient.values if patient.pinned is None else patient.pinned
        if self.session.state.case.staying:
            return False
        return (case.patient, case.findings) != (patient.name.strip(), values) if case else bool(values)

    def _save_patient(self) -> bool:
        """Save the patient's own findings before they are dropped, and not a what-if."""
        session = self.session
        if session.patient.is_what_if:
            session.back_to_pinned()
        session.state.jobs.wait(session)
        return self.save()

    def _show(self) -> None:
        self.file.setText(
            f"{self.path.name}: {counted(len(self.book.cases), 'case')}"
            if self.path
            else "No cases file is open. Save case (Ctrl+D) starts one."
        )
        self._listed = []
        for case in reversed(self.book.cases):
            earlier = case.earlier[::-1] if self.versions.isChecked() else ()
            self._listed += [(case, True), *((version, False) for version in earlier)]
        rows = [
            (
                ("" if newest else "    earlier: ") + (case.patient or "(no name)"),
                time_text(case.saved),
                str(len(case.findings)),
                case.answer,
                _prevalence(case),
                case.model[:8],
            )
            for case, newest in self._listed
        ]
        headings = ("Patient", "Saved", "Findings", "Answer when saved", "Prevalence", "Model")
        self.table.set_rows(headings, rows, left=range(len(headings)))
        self.versions.setVisible(any(case.earlier for case in self.book.cases))
        self._enable()

    def _enable(self) -> None:
        newest = [self._listed[place][1] for place in self.table.selected_rows if place < len(self._listed)]
        self.reopen_button.setEnabled(len(newest) == 1)
        self.remove_button.setEnabled(bool(newest) and all(newest))
        for each in (self.close_button, self.copy_button):
            each.setEnabled(self.path is not None)

    def _forget_figures(self) -> None:
        self._figures_from = None

    def _start_over(self) -> None:
        self.notice.dismiss()
        if self.session.patient.record is None:
            self.table.clearSelection()


def _prevalence(case: SavedCase) -> str:
    if case.prevalence is None:
        return "not recorded"
    return listed([f"{label} {percent(share)}" for label, share in case.prevalence.items()]) or "the model's"
