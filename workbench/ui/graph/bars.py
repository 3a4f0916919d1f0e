"""Probabilities as bars: a labelled bar for each state, or a stacked bar for a row of a table or tree."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.core.data.variable import Variable
from workbench.core.report.colors import mix
from workbench.core.report.wording import percent
from workbench.ui.graph.painter import CENTRE, LEFT, RIGHT, breakable, font, text_width
from workbench.ui.style.theme import theme

WRAP = LEFT.value | Qt.TextFlag.TextWordWrap.value
FIGURE = 46


def share_text(probability: float) -> str:
    """An imported table can hold a true 0 or 1."""
    return f"{probability:.0%}" if probability in (0, 1) else percent(probability)


def distribution_text(variable: Variable, probabilities: Sequence[float]) -> str:
    return "\n".join(
        f"{state}: {share_text(p)}" for state, p in zip(variable.states, probabilities, strict=True)
    )


def state_color(variable: Variable, state: int) -> QColor:
    """Intervals go from faint to strong, labels take the series' colours, and "not recorded" is grey."""
    colors, last = theme.colors, len(variable.labels) - 1
    if state > last:
        return QColor(colors.outline)
    if variable.is_number:
        return QColor(mix(colors.accent_soft, colors.accent_strong, 0.3 + 0.7 * state / max(last, 1)))
    return QColor(theme.series(state))


def paint_stack(painter: QPainter, box: QRectF, variable: Variable, probabilities: Sequence[float]) -> None:
    left = box.left()
    painter.setFont(font(10))
    for state, share in enumerate(probabilities):
        piece, color = (
            QRectF(left, box.top(), box.width() * share, box.height()),
            state_color(variable, state),
        )
        left = piece.right()
        painter.fillRect(piece.adjusted(0, 0, -1 if piece.width() > 3 else 0, 0), color)
        if piece.width() > text_width(share_text(share), 10) + 6:
            brightness = 0.3 * color.redF() + 0.59 * color.greenF() + 0.11 * color.blueF()
            painter.setPen(QColor("#10161d" if brightness > 0.52 else "#ffffff"))
            painter.drawText(piece, CENTRE, share_text(share))


class StateBars(QWidget):
    """One distribution in full. It is also the key to the stacked bars' colours."""

    def __init__(self) -> None:
        super().__init__()
        self.variable: Variable | None = None
        self.probabilities: Sequence[float] = ()

    def set_distribution(self, variable: Variable, probabilities: Sequence[float]) -> None:
        self.variable, self.probabilities = variable, probabilities
        self.setAccessibleName(distribution_text(variable, probabilities))
        self.updateGeometry()
        self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return sum(self._measure(width)[1])

    def sizeHint(self) -> QSize:
        return QSize(120, self.heightForWidth(self.width()))

    def _measure(self, width: int) -> tuple[int, list[int]]:
        """The labels' width, and each row's height. A long label wraps."""
        states = self.variable.states if self.variable else ()
        room = int(min(max((text_width(state, 12) for state in states), default=0) + 2, width * 0.58))
        metrics = QFontMetrics(font(12))
        return room, [
            max(metrics.boundingRect(0, 0, room, 0, WRAP, breakable(state)).height(), 16) + 2
            for state in states
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.variable is None:
            return
        room, heights = self._measure(self.width())
        line = QRectF(0, 0, self.width(), 0)
        with QPainter(self) as painter:
            painter.setFont(font(12))
            painter.setPen(QColor(theme.colors.text))
            for state, (label, share) in enumerate(
                zip(self.variable.states, self.probabilities, strict=True)
            ):
                line = QRectF(0, line.bottom(), self.width(), heights[state])
                painter.drawText(QRectF(0, line.top(), room, line.height()), WRAP, breakable(label))
                painter.drawText(line, RIGHT, share_text(share))
                track = QRectF(room + 6, line.center().y() - 5, self.width() - room - 6 - FIGURE, 10)
                painter.fillRect(track, QColor(theme.colors.border))
                track.setWidth(max(track.width() * share, 2 if share else 0))
                painter.fillRect(track, state_color(self.variable, state))
