"""Paint a graph's shapes with Qt. Text is painted, so a label is never taken for markup."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from workbench.core.model.layout import Route
from workbench.core.report.graph.shapes import Arrow, Box, Shape

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
_ALIGNMENTS = {"left": LEFT, "center": CENTRE, "right": RIGHT}


def paint(painter: QPainter, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        if isinstance(shape, Box):
            painter.setPen(QPen(QColor(shape.edge), shape.edge_width) if shape.edge else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shape.fill) if shape.fill else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(*shape[:4]), shape.radius, shape.radius)
        elif isinstance(shape, Arrow):
            color, pattern = (
                QColor(shape.color),
                Qt.PenStyle.DashLine if shape.dashed else Qt.PenStyle.SolidLine,
            )
            painter.strokePath(curve(shape.line), QPen(color, shape.width, pattern, Qt.PenCapStyle.FlatCap))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            painter.drawPolygon([QPointF(*corner) for corner in shape.head])
        else:
            painter.setPen(QColor(shape.color))
            painter.setFont(font(shape.size, shape.bold))
            flags = _ALIGNMENTS[shape.align].value | Qt.TextFlag.TextDontClip.value
            painter.drawText(QRectF(shape.x, shape.y - 8, 0, 16), flags, shape.text)


@lru_cache(maxsize=4000)
def curve(route: Route) -> QPainterPath:
    path = QPainterPath(QPointF(*route[0]))
    for start in range(1, len(route), 3):
        path.cubicTo(*route[start], *route[start + 1], *route[start + 2])
    return path


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the same widths at every zoom
    return made


@lru_cache(maxsize=20_000)
def text_width(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(font(pixels, bold)).horizontalAdvance(text)


def breakable(text: str) -> str:
    """The same to the eye, but a name too long for a narrow panel can wrap."""
    return re.sub(r"\S{25,}", lambda run: "\u200b".join(re.findall(r"[^_]{1,20}_*|_+", run[0])), text)
