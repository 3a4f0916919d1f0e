"""The model card."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QWidget

from workbench.core.report.model_card import model_card, population
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.widgets.layout import MARGIN, STRETCH, column, row, scrolled
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label


class ModelCard(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.facts: dict[str, str] = {}
        self._form = QFormLayout(horizontalSpacing=14, verticalSpacing=6)
        self.patients = ResultsTable("The training patients", wrap=True)
        about = column(Label("About this model", "heading"), (scrolled(column(self._form, STRETCH)), 1))
        patients = column(Label("The training patients", "heading"), (self.patients, 1))
        self.setLayout(row((about, 8), (patients, 7), gap=16, margin=MARGIN))
        session.model_changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        model, about = self.session.model, self.session.baseline
        self.facts = dict(model_card(model)) if model and about else {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for heading, text in self.facts.items():
            value = Label(text, wrap=True)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._form.addRow(Label(heading, "muted"), value)
        findings = [about.findings[column] for column in (*about.used, *about.unused)] if about else []
        rows = [(finding.display_name, text) for finding in findings if (text := population(finding))]
        self.patients.set_rows(("Finding", "Values"), rows, left=(0, 1))
