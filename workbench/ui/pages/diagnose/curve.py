"""The patient's risk across the range of one number. Qt paints it, to keep up with the keys."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.data.cells import cell_text
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.diagnosis.risk_curve import RiskCurve, has_range, number_range, risk_curve, round_values
from workbench.core.progress import Progress
from workbench.core.report.wording import percent
from workbench.ui.graph.painter import font
from workbench.ui.pages.diagnose.chart import INSET
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, column, row
from workbench.ui.widgets.text import Label

Align = Qt.AlignmentFlag
_PAINT_SECONDS = 0.025
_TOPS = (0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)  # of the scale; each halves to a round figure


class CurvePlot(QWidget):
    """The curve with its 95% band, the patient as a dot, and the figures under the pointer."""

    def __init__(self) -> None:
        super().__init__()
        self.curve: RiskCurve | None = None
        self._pointer: float | None = None
        self.setMouseTracking(True)
        self.setMinimumHeight(96)
        self.setAccessibleName("Risk across the range")

    def show_curve(self, curve: RiskCurve | None) -> None:
        self.curve = curve
        self.update()

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(40, 8, -14, -20)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = min(max((event.position().x() - self._area.left()) / self._area.width(), 0), 1)
        self.update()

    def leaveEvent(self, event: object) -> None:
        self._pointer = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (curve := self.curve) is None:
            return
        colors, area, (low, high) = theme.colors, self._area, number_range(curve.variable)
        shown = ~np.isnan(curve.probabilities)
        values, risks = curve.values[shown], curve.probabilities[shown]
        highest = (risks if curve.intervals is None else curve.intervals).max(initial=0)
        top = next((each for each in _TOPS if highest <= each), 1.0)

        def at(value: float, risk: float) -> QPointF:
            across = min(max((value - low) / (high - low), 0), 1)
            return QPointF(area.left() + across * area.width(), area.bottom() - risk / top * area.height())

        with QPainter(self) as painter:
            painter.setFont(font(11))
            for risk in (0, top / 2, top):
                painter.setPen(QColor(colors.border if risk else colors.outline))
                painter.drawLine(at(low, risk), at(high, risk))
                painter.setPen(QColor(colors.muted))
                box = QRectF(0, at(low, risk).y() - 8, area.left() - 5, 16)
                painter.drawText(box, Align.AlignRight | Align.AlignVCenter, f"{100 * risk:g}%")
            for value in round_values(curve.variable, 8):
                box = QRectF(at(value, 0).x() - 40, area.bottom() + 3, 80, 16)
                painter.drawText(box, Align.AlignHCenter, cell_text(value))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if curve.intervals is not None:
                shade = QColor(colors.accent)
                shade.setAlphaF(0.17)
                under, over = (list(map(at, values, end)) for end in curve.intervals[shown].T)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(shade)
                painter.drawPolygon(QPolygonF(under + over[::-1]))
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.drawPolyline(QPolygonF(list(map(at, values, risks))))
            marks = [(curve.patient, colors.towards)] if curve.patient is not None else []
            if self._pointer is not None and len(values):
                value = low + self._pointer * (high - low)
                marks.append((round(value) if curve.variable.whole else float(f"{value:.3g}"), colors.text))
            for place, (value, color) in enumerate(marks, 1):
                risk = float(np.interp(value, values, risks))
                text = f"{cell_text(value)} {curve.variable.unit}".strip() + f": {percent(risk)}"
                self._mark(painter, at(value, risk), text if place == len(marks) else "", color)

    def _mark(self, painter: QPainter, point: QPointF, text: str, color: str) -> None:
        area = self._area
        painter.setPen(QPen(QColor(color), 1, Qt.PenStyle.DotLine))
        painter.drawLine(point, QPointF(point.x(), area.bottom()))
        painter.setPen(QPen(QColor(theme.colors.surface), 2))
        painter.setBrush(QColor(color))
        painter.drawEllipse(point, 5.5, 5.5)
        painter.setFont(font(12, bold=True))
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        left = min(max(point.x() - width / 2, area.left()), self.width() - width)
        box = QRectF(left, point.y() + (10 if point.y() < 28 else -27), width, 17)
        if text:
            painter.setPen(Qt.PenStyle.NoPen)
            backing = QColor(theme.colors.surface)
            backing.setAlphaF(0.6)  # so that the band shows through
            painter.setBrush(backing)
            painter.drawRoundedRect(box, 3, 3)
            painter.setPen(QColor(color))
            painter.drawText(box, Align.AlignCenter, text)


class AcrossRange(QWidget):
    """The curve of the number that was last typed or picked; at first, of the most useful one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.finding, self.plot = Picker("The number whose range is shown", letters=15), CurvePlot()
        top = row(Label("Risk by", "heading"), self.finding, STRETCH, Label("all else as entered", "hint"))
        top.setContentsMargins(INSET, 0, INSET, 0)
        self.setLayout(column(top, (self.plot, 1), gap=0))
        self.finding.chosen.connect(lambda: self._follow())
        session.model_changed.connect(self._list)
        session.patient_changed.connect(lambda: self.choose(session.typing))
        session.answered.connect(self._follow)

    def choose(self, name: str | None) -> None:
        if name in self.finding.values and name != self.finding.value:
            self.finding.set_value(name)
            self._follow()

    def _list(self) -> None:
        if about := self.session.baseline:
            chosen, used = self.finding.value, (about.findings[column] for column in about.used)
            numbers = {each.name: each.display_name for each in used if has_range(each)}
            self.finding.set_choices(numbers.items())
            self.finding.set_value(chosen if chosen in numbers else next(iter(numbers), None))
            self.setVisible(bool(numbers))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        diagnosis, name, jobs = self.session.diagnosis, self.finding.value, self.session.state.jobs
        if diagnosis is None or name is None or not self.isVisible():
            jobs.cancel(self)
            self.plot.show_curve(None)
        else:
            jobs.start(self, "", partial(_after_the_answer, diagnosis, name), self.plot.show_curve)


def _after_the_answer(diagnosis: Diagnosis, name: str, progress: Progress) -> RiskCurve:
    """The curve, once the answer is painted: the two would otherwise take turns at the interpreter."""
    time.sleep(_PAINT_SECONDS)
    progress(0)
    return risk_curve(diagnosis, name, progress=progress)
