"""The boxes of a graph. They paint their own text, so a label is never taken for markup."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from workbench.core.report.wording import percent
from workbench.ui.graph.drawing import NodeSpec
from workbench.ui.graph.look import look
from workbench.ui.style.theme import theme

LINE, NOTE_LINE, BAR_LINE = 16.0, 14.0, 15.0
PAD_X, PAD_Y = 8.0, 5.0
WRAP_AT = 132.0
BAR_WIDTH, FIGURE_WIDTH = 40.0, 44.0
MOST_BARS = 8
READABLE = 0.25  # below this zoom, text is a smudge that only costs time

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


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


@lru_cache(maxsize=5000)
def wrapped(text: str, bold: bool) -> tuple[str, ...]:
    """Short lines, broken after spaces and underscores. A long name gets longer lines as well as more."""
    text = " ".join(text.split())
    room = max(WRAP_AT, (text_width(text, 13, bold) * 50) ** 0.5)
    lines = [""]
    for word in re.findall(r"[^ _]{1,28}[ _]*|[ _]+", text):
        if len(lines[-1]) > 3 and len(word) > 2 and text_width(lines[-1] + word.rstrip(), 13, bold) > room:
            lines.append("")
        lines[-1] += word
    return tuple(line.rstrip() for line in lines)


def breakable(text: str) -> str:
    """The same to the eye, but a name too long for a narrow panel can wrap."""
    return re.sub(r"\S{25,}", lambda run: "\u200b".join(re.findall(r"[^_]{1,20}_*|_+", run[0])), text)


def _lines(spec: NodeSpec) -> tuple[str, ...]:
    return wrapped(spec.text, _is_bold(spec)) if spec.wraps else (" ".join(spec.text.split()),)


def _is_bold(spec: NodeSpec) -> bool:
    return spec.kind in ("outcome", "heading")


def _badge_room(spec: NodeSpec) -> float:
    return text_width(spec.badge, 10) + 11 if spec.badge else 0.0


def node_size(spec: NodeSpec) -> tuple[float, float]:
    lines = _lines(spec)
    width = max(text_width(line, 13, _is_bold(spec)) for line in lines) + _badge_room(spec)
    height = LINE * len(lines) if spec.text else 0.0
    for line in spec.note.splitlines():
        width, height = max(width, text_width(line, 11)), height + NOTE_LINE
    if spec.states:
        labels = max(text_width(state, 11) for state in spec.states)
        width = max(width, labels + 6 + BAR_WIDTH + FIGURE_WIDTH)
        height += 2 + BAR_LINE * min(len(spec.states), MOST_BARS)
    return float(round(max(width + 2 * PAD_X + 1, 44))), height + 2 * PAD_Y


class NodeItem(QGraphicsItem):
    def __init__(self, spec: NodeSpec, size: tuple[float, float]) -> None:
        super().__init__()
        self.spec, self.size = spec, size
        self.box = QRectF(-size[0] / 2, -size[1] / 2, *size)
        self.probabilities: Sequence[float] = spec.probabilities
        self.lit = spec.lit
        self.chosen = self.hovered = False
        self.badge = QRectF(0, 0, _badge_room(spec) - 1 if spec.badge else 0, LINE - 2)
        self.badge.moveTopRight(self.box.topRight() + QPointF(-4, PAD_Y + 1))
        self.setZValue(10)

    def centre(self) -> tuple[float, float]:
        return self.x(), self.y()

    def boundingRect(self) -> QRectF:
        return self.box.adjusted(-5, -5, 5, 5)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        self.draw(painter, self.chosen, self.hovered)

    def draw(self, painter: QPainter, chosen: bool = False, hovered: bool = False) -> None:
        colors, kind = look(), self.spec.kind
        solid = kind == "outcome" and not self.spec.states
        if chosen:
            painter.setPen(QPen(colors.text, 1.8))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self.box.adjusted(-3.5, -3.5, 3.5, 3.5), 10, 10)
        if kind != "heading":
            edge = {"outcome": colors.accent, "blanket": colors.tint_edge}.get(kind, colors.edge)
            edge = colors.lit if self.lit else colors.accent if hovered else edge
            painter.setPen(QPen(edge, 2.2 if self.lit or kind == "outcome" else 1.1))
            painter.setBrush(colors.accent if solid else colors.node if kind == "plain" else colors.tint)
            painter.drawRoundedRect(self.box, 7, 7)
        if painter.worldTransform().m11() >= READABLE:
            self._paint_text(painter, colors.on_accent if solid else colors.text, solid)

    def _paint_text(self, painter: QPainter, ink: QColor, solid: bool) -> None:
        row = QRectF(self.box.left() + PAD_X, self.box.top() + PAD_Y, self.size[0] - 2 * PAD_X, LINE)
        painter.setPen(ink)
        painter.setFont(font(13, _is_bold(self.spec)))
        for line in _lines(self.spec) if self.spec.text else ():
            _write(painter, row.adjusted(0, 0, -_badge_room(self.spec), 0), CENTRE, line)
            row.translate(0, LINE)
        painter.setFont(font(11))
        painter.setPen(ink if solid else look().muted)
        row.setHeight(NOTE_LINE)
        for line in self.spec.note.splitlines():
            _write(painter, row, CENTRE, line)
            row.translate(0, NOTE_LINE)
        if self.spec.states:
            self._paint_bars(painter, QRectF(row.left(), row.top() + 2, row.width(), BAR_LINE))
        if self.spec.badge:
            self._paint_badge(painter)

    def _paint_bars(self, painter: QPainter, row: QRectF) -> None:
        colors = look()
        states, known = self.spec.states, len(self.probabilities) > 0
        shares = self.probabilities if known else [0.0] * len(states)
        is_outcome = self.spec.kind == "outcome"
        bars = [
            (label, share, QColor(theme.series(state)) if is_outcome else colors.accent)
            for state, (label, share) in enumerate(zip(states, shares, strict=True))
        ]
        if len(bars) > MOST_BARS:
            bars.sort(key=lambda bar: -bar[1])
            rest = bars[MOST_BARS - 1 :]
            bars = [*bars[: MOST_BARS - 1], (f"{len(rest)} more", sum(bar[1] for bar in rest), colors.arc)]
        entered = self.lit and max(shares) > 1 - 1e-9
        for label, share, color in bars:
            painter.setPen(colors.muted if entered and share < 0.5 else colors.text)
            _write(painter, row, LEFT, label)
            if known:
                _write(painter, row, RIGHT, ("✓" if share > 0.5 else "") if entered else percent(share))
            track = QRectF(row.right() - FIGURE_WIDTH - BAR_WIDTH, row.center().y() - 4, BAR_WIDTH, 8)
            painter.fillRect(track, colors.track)
            track.setWidth(BAR_WIDTH * share)
            painter.fillRect(track, colors.lit if entered else color)
            row.translate(0, BAR_LINE)

    def _paint_badge(self, painter: QPainter) -> None:
        colors = look()
        pill = self.badge
        painter.setPen(QPen(colors.edge, 0.8))
        painter.setBrush(colors.node)
        painter.drawRoundedRect(pill, 6.5, 6.5)
        painter.setPen(colors.muted)
        painter.setFont(font(10))
        _write(painter, pill, CENTRE, self.spec.badge)


def _write(painter: QPainter, box: QRectF, alignment: Qt.AlignmentFlag, text: str) -> None:
    painter.drawText(box, alignment.value | Qt.TextFlag.TextDontClip.value, text)
