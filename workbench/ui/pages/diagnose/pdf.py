"""A diagnosis on one sheet of paper."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPageSize, QPainter, QPdfWriter

from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import counted
from workbench.core.report import model_card as card
from workbench.core.report.diagnosis import sentences
from workbench.core.report.diagnosis.summary import time_text
from workbench.core.report.wording import DISCLAIMER, percent
from workbench.ui.pages.diagnose.chart import paint_rows
from workbench.ui.pages.diagnose.charts import next_rows, outcome_rows, reason_rows
from workbench.ui.pages.diagnose.rows import OutcomeHeading, ReasonHeading, Row, TestHeading
from workbench.ui.style.theme import LIGHT

DPI, MARGIN, ROW = 96, 56, 19
# Outcomes, reasons and tests to show: the first of these that fits the sheet.
_DETAIL = ((20, 30, 5), (10, 20, 5), (6, 14, 4), (5, 10, 3), (4, 6, 3), (3, 4, 2))
_KEY = (
    "×2 doubles the odds and ÷2 halves them, given the other findings. "
    "Bits measure how much a test is expected to tell."
)
_WRAP = Qt.TextFlag.TextWordWrap


def record_pdf(diagnosis: Diagnosis, when: datetime, patient: str = "", what_if: bool = False) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    letter = QLocale().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF())
    pdf.setResolution(DPI)
    pdf.setTitle("Diagnostic summary")
    pdf.setCreator("Diagnostic Workbench")
    with QPainter(pdf) as painter:
        area = QRectF(0, 0, pdf.width(), pdf.height()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        foot = f"{_KEY}\n{card.brief(diagnosis.model)}\n{DISCLAIMER}"
        measured = _Sheet(painter, area, draws=False)
        measured.rule()
        measured.text(foot, 7.5)
        bottom = area.bottom() - (measured.y - area.top())
        for detail in _DETAIL:
            trial = _Sheet(painter, area, draws=False)
            _body(trial, diagnosis, when, patient, what_if, detail, bottom)
            if trial.y <= bottom and trial.whole:
                break
        sheet = _Sheet(painter, area, draws=True)
        _body(sheet, diagnosis, when, patient, what_if, detail, bottom)
        sheet.y = bottom
        sheet.rule()
        sheet.text(foot, 7.5, LIGHT.muted)
    return bytes(buffer.data().data())


class _Sheet:
    """Flows down the page. Unless it `draws`, it only measures."""

    def __init__(self, painter: QPainter, area: QRectF, draws: bool) -> None:
        self.painter, self.area, self.draws = painter, area, draws
        self.y = area.top()
        self.whole = True  # every finding found room

    def height(self, text: str, size: float, bold: bool = False) -> float:
        self.painter.setFont(_font(size, bold))
        return self.painter.boundingRect(QRectF(0, 0, self.area.width(), 1e6), _WRAP, text).height()

    def text(self, text: str, size: float = 9, color: str = LIGHT.text, bold: bool = False) -> None:
        height = self.height(text, size, bold)
        if self.draws:
            self.painter.setPen(QColor(color))
            self.painter.drawText(QRectF(self.area.left(), self.y, self.area.width(), height), _WRAP, text)
        self.y += height + 3

    def heading(self, text: str) -> None:
        self.y += 12
        self.text(text, 10.5, bold=True)

    def rule(self) -> None:
        if self.draws:
            self.painter.fillRect(
                QRectF(self.area.left(), self.y + 6, self.area.width(), 0.8), QColor(LIGHT.outline)
            )
        self.y += 14

    def rows(self, rows: Sequence[Row]) -> None:
        if self.draws:
            for place in range(1, len(rows), 2):  # stripes lead the eye across the sheet
                stripe = QRectF(self.area.left() - 4, self.y + place * ROW, self.area.width() + 8, ROW)
                self.painter.fillRect(stripe, QColor(LIGHT.window))
            paint_rows(
                self.painter,
                QRectF(self.area.left(), self.y, self.area.width(), 0),
                rows,
                LIGHT,
                _font(9),
                ROW,
            )
        self.y += ROW * len(rows) + 3


def _font(size: float, bold: bool = False) -> QFont:
    font = QFont(QGuiApplication.font().family())
    font.setPointSizeF(size)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _body(
    sheet: _Sheet,
    diagnosis: Diagnosis,
    when: datetime,
    patient: str,
    what_if: bool,
    detail: tuple[int, int, int],
    bottom: float,
) -> None:
    outcomes, reasons, tests = detail
    sheet.text("Diagnostic summary", 16, bold=True)
    sheet.text(
        "   ·   ".join(filter(None, [patient and f"Patient: {patient}", time_text(when)])), color=LIGHT.muted
    )
    sheet.rule()
    if what_if:
        sheet.text(sentences.WHAT_IF, color=LIGHT.warning, bold=True)
    probability = percent(diagnosis.probabilities[diagnosis.outcome])
    sheet.text(f"{sentences.outcome_phrase(diagnosis)}: {probability}", 14, LIGHT.accent, bold=True)
    ranked = [row for place, row in enumerate(outcome_rows(diagnosis)) if place < outcomes or row.marked]
    if others := len(diagnosis.probabilities) - len(ranked):
        ranked.append(Row(label=f"and {counted(others, 'less likely outcome')}"))
    sheet.rows([OutcomeHeading(label="Outcome"), *ranked])
    for remark in sentences.remarks(diagnosis):
        sheet.text(remark, 8.5, LIGHT.muted)
    for caution in sentences.cautions(diagnosis):
        sheet.text(f"Caution: {caution}", 8.5, LIGHT.warning)

    sheet.heading("Findings, and what each adds")
    sheet.text(sentences.why(diagnosis))
    if diagnosis.influences:
        sheet.rows([ReasonHeading(), *reason_rows(diagnosis, reasons)])
    upcoming = next_rows(diagnosis, tests)
    if rest := [influence.phrase for influence in diagnosis.influences[reasons:]]:
        _other_findings(sheet, rest, bottom - sheet.y - (ROW * (len(upcoming) + 1) + 44 if upcoming else 6))
    if upcoming:
        sheet.heading("What to ask next")
        sheet.rows([TestHeading(), *upcoming])


def _other_findings(sheet: _Sheet, phrases: list[str], room: float) -> None:
    count = len(phrases)
    while True:
        left_out = [f"{len(phrases) - count:,} more, for which there is no room"] * (count < len(phrases))
        text = f"With less effect: {';  '.join([*phrases[:count], *left_out])}."
        if count == 0 or sheet.height(text, 8) <= room:
            break
        count = count * 9 // 10
    sheet.whole = count == len(phrases)
    sheet.text(text, 8)
