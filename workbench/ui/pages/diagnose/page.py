"""The Diagnose page. A clinician lands here, and meets no learner setting."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QStackedLayout, QTabWidget, QWidget

from workbench.core.diagnosis.result import Diagnosis
from workbench.core.model.bayesian_network import is_one_network
from workbench.core.progress import Progress
from workbench.core.report.diagnosis.account import summary
from workbench.core.report.document.as_text import as_text
from workbench.core.report.document.blocks import Document
from workbench.core.report.document.saving import save_document
from workbench.core.report.wording import DISCLAIMER
from workbench.ui.pages.base import Page
from workbench.ui.pages.diagnose.about import ModelCard
from workbench.ui.pages.diagnose.answer import AnswerCard
from workbench.ui.pages.diagnose.clinic import Clinic
from workbench.ui.pages.diagnose.fields import PatientEdit
from workbench.ui.pages.diagnose.form import FindingsForm
from workbench.ui.pages.diagnose.network import PatientNetwork
from workbench.ui.pages.diagnose.reasons import Reasons
from workbench.ui.pages.diagnose.records import Records
from workbench.ui.pages.diagnose.scoring import Scoring
from workbench.ui.pages.diagnose.session import Patient, Session
from workbench.ui.pages.diagnose.tornado import Tornado
from workbench.ui.runtime import work
from workbench.ui.state.state import State
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.layout import MARGIN, STRETCH, Card, EmptyState, column, panel, row, splitter
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import Label, button

_SUMMARIES: dialogs.Kinds = {"PDF document": (".pdf",), "Web page": (".html",)}
_LETTER_PAPER = (QLocale.Country.UnitedStates, QLocale.Country.Canada)


class DiagnosePage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        session = self.session = Session(state, self)
        self.undo_stack = session.undo
        self.empty = EmptyState()
        self.stale, self.renamed = NoticeBar(), NoticeBar(stacked=True)
        self.name = PatientEdit(placeholderText="Patient's name or number (optional)", maxLength=120)
        self.name.setAccessibleName("Patient")
        self.new_button = self._action("New patient", self.new_patient, "Ctrl+N", "primary")
        self.form, self.answer = FindingsForm(session), AnswerCard(session)
        self.pin_button = self._action(
            "What if…", self._toggle_pin, "Ctrl+I", tip="Pin the case, to compare changes with it"
        )
        self.back_button = button("Back to the pinned case", session.back_to_pinned, "link")
        self.save_button = self._action(
            "Save case", lambda: session.when_answered(self.records.save), "Ctrl+D"
        )
        self.copy_button = self._action(
            "Copy summary", lambda: session.when_answered(self.copy), "Ctrl+Shift+C"
        )
        self.pdf_button = self._action("Save PDF…", lambda: session.when_answered(self.save_pdf), "Ctrl+P")
        self.reasons, self.network = Reasons(session), PatientNetwork(session)
        self.clinic, self.records = Clinic(session), Records(session)
        self.scoring, self.card = Scoring(session), ModelCard(session)
        self.tornado = Tornado(session)
        self.tabs = QTabWidget()
        self._lay_out()
        self._connect()

    def _action(
        self, text: str, run: Callable[[], object], keys: str, role: str = "", tip: str = ""
    ) -> QPushButton:
        sequence = QKeySequence(keys)
        made = button(
            text, run, role, f"{tip or text} ({sequence.toString(QKeySequence.SequenceFormat.NativeText)})"
        )
        QShortcut(sequence, made).activated.connect(made.click)
        return made

    def _lay_out(self) -> None:
        for widget, title in (
            (self.reasons, "Reasons and next tests"),
            (self.network, "Network"),
            (self.tornado, "Sensitivity"),
            (self.clinic, "Prevalence and costs"),
            (self.records, "Saved cases"),
            (self.scoring, "Score a file"),
            (self.card, "Model card"),
        ):
            self.tabs.addTab(widget, title)
        self.tabs.setMinimumSize(520, 150)  # rather cramp a tab than push the window off a small screen
        self._details = Card("", self.tabs, margin=6)
        actions = row(
            self.pin_button, self.back_button, STRETCH, self.save_button, self.copy_button, self.pdf_button
        )
        left = panel(column(row((self.name, 1), self.new_button), self.renamed, (self.form, 1)))
        right = panel(column(actions, self.answer, (self._details, 1)))
        panes = splitter(self.state.preferences, "diagnose", (left, 400), (right, 850))
        content = column(self.stale, (panes, 1), Label(DISCLAIMER, "hint"), gap=6)
        content.setContentsMargins(MARGIN, MARGIN, MARGIN, 6)
        self._content = panel(content)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._content)
        form = self.form
        order = [self.name, self.new_button, form.search, form.scope, form.fields, self.pin_button]
        order += [self.back_button, self.save_button, self.copy_button, self.pdf_button]
        order += [self.answer.chart, self.answer.more, self.tabs]
        for first, second in pairwise(order):
            QWidget.setTabOrder(first, second)

    def _connect(self) -> None:
        state, session = self.state, self.session
        self.name.textEdited.connect(session.set_name)
        self.name.editingFinished.connect(session.end_gesture)
        session.renamed.connect(self._offer_correction)
        session.patient_replaced.connect(self.renamed.dismiss)
        self.name.returnPressed.connect(self.form.find_text)
        for view in (self.answer, self.reasons):
            view.finding_wanted.connect(self.form.go_to)
        self.answer.prevalence_wanted.connect(self._edit_prevalence)
        self.answer.widened.connect(self._details.setHidden)
        self.reasons.costs_wanted.connect(lambda: self.tabs.setCurrentWidget(self.clinic))
        for signal in (session.patient_changed, session.answered):
            signal.connect(self._show_patient)
        self.tabs.currentChanged.connect(lambda tab: self.answer.set_compact(tab != 0))
        state.study.opened.connect(session.forget)
        state.study.source_changed.connect(lambda: session.set_model(None))
        state.fit.model_changed.connect(self._follow_relearn)
        self.watch(self._follow_model, state.fit.model_changed, state.fit.card_changed)
        self.watch(self._show_status, state.fit.status_changed)

    # What the user asks for

    def find_text(self) -> None:
        self.form.find_text()

    def new_patient(self) -> None:
        self.session.replace_patient(Patient(), "New patient")
        self.state.tell("")
        self.form.find_text()

    def open_cases(self, path: Path) -> None:
        self.tabs.setCurrentWidget(self.records)
        self.records.open_file(path)

    def copy(self) -> None:
        """Copy the summary. With no answer, say so there too, or the last patient's would be pasted."""
        if diagnosis := self.session.diagnosis:
            QGuiApplication.clipboard().setText(as_text(self._summary(diagnosis)))
            self.state.tell("The summary is on the clipboard.")
        else:
            refusal = f"There is no summary to copy. {self.session.problem}".strip()
            QGuiApplication.clipboard().setText(refusal)
            self.state.tell(refusal, "error")

    def save_pdf(self) -> None:
        if self.session.diagnosis is None:
            return
        document, name = self._summary(self.session.diagnosis), self.session.patient.name.strip() or "summary"

        def save(path: Path, progress: Progress) -> None:
            work.load("workbench.core.report.document.as_pdf")
            save_document(document, path, progress)

        if path := dialogs.save_path(self, "Save the summary", f"{name} {date.today()}", _SUMMARIES):
            self.state.jobs.start(
                (self, path),
                "Saving the summary",
                partial(save, path),
                lambda _: self.state.tell(f"Saved {path.name}."),
            )

    def _summary(self, diagnosis: Diagnosis) -> Document:
        session = self.session
        name, pinned = session.patient.name.strip(), session.pinned if session.patient.is_what_if else None
        document = summary(
            diagnosis,
            datetime.now().astimezone(),
            name,
            pinned,
            session.ranking.now if session.ranking else None,
        )
        return replace(document, letter_paper=QLocale().territory() in _LETTER_PAPER)

    def _offer_correction(self, last: Patient) -> None:
        keep = "Same patient: keep the findings", partial(self.session.correct_name, last)
        self.renamed.say("Another name starts a new patient, so the findings are cleared.", "info", keep)

    def _toggle_pin(self) -> None:
        self.session.pin(self.session.patient.pinned is None)

    def _edit_prevalence(self) -> None:
        self.tabs.setCurrentWidget(self.clinic)
        self.clinic.edit_prevalence()

    # Following the state

    def _follow_model(self) -> None:
        first = self.session.model is None
        if self.state.fit.model is not self.session.model:
            self.session.set_model(self.state.fit.model)
        self._stack.setCurrentWidget(self.empty if self.state.fit.model is None else self._content)
        model = self.state.fit.model
        self.tabs.setTabVisible(self.tabs.indexOf(self.tornado), model is not None and is_one_network(model))
        if first and self.state.fit.model is not None:
            self.tabs.setCurrentWidget(self.reasons)
            self.form.find_text()

    def _follow_relearn(self) -> None:
        """Diagnose with the new model even while hidden, since the Model page shows the patient's path."""
        if self.session.patient.values:
            self._follow_model()

    def _show_status(self) -> None:
        state, navigation = self.state, self.state.navigation
        if state.fit.learning:
            self.empty.say("Learning the model…", "The form appears when it is ready.")
        elif state.study.source is None:
            text = "Open a model file to enter a patient's findings, or learn a model from a table."
            self.empty.say(
                "No model is open", text, "Open a model…", lambda: navigation.command("open_model")
            )
        else:
            text = state.fit.problem or "Choose the outcome and learn a model, then come back here."
            page = "model" if state.study.schema.target else "data"
            self.empty.say("No model yet", text, f"Go to {page.title()}", lambda: navigation.go_to(page))
        if not state.fit.stale:
            self.stale.dismiss()
        elif state.fit.learning:
            self.stale.say("A new model is being learned. These answers come from the last one.")
        else:
            text = "These answers come from a model learned before the last change of settings."
            self.stale.say(text, "warning", ("Learn again", state.fit.learn))

    def _show_patient(self) -> None:
        session = self.session
        pinned = session.patient.pinned is not None
        self.name.show_text(session.patient.name)
        self.pin_button.setText("Unpin" if pinned else "What if…")
        self.pin_button.setEnabled(pinned or not session.problem)
        self.back_button.setVisible(self.session.patient.is_what_if)
        self.pdf_button.setEnabled(not session.problem)
        if session.patient.values and self.renamed.message:
            self.renamed.dismiss()
