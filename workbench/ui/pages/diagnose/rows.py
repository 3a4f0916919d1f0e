"""The rows of the page's three charts. They paint themselves."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from workbench.core.report.wording import bits, percent
from workbench.ui.style.theme import Colors

Align = Qt.AlignmentFlag
LEFT, RIGHT, CENTRE = Align.AlignLeft, Align.AlignRight, Align.AlignHCenter
FIGURE = 62  # the width of a column of percentages
CHEVRON = 20
_ALONE, _EFFECT = 44, 46  # the widths of two columns of a reason
_APART = 16  # sets the prevalence off from the figures of the case


@dataclass(frozen=True)
class Ink:
    """Draws on one row, with positions measured from its left edge."""

    painter: QPainter
    area: QRectF
    colors: Colors
    font: QFont

    @property
    def width(self) -> float:
        return self.area.width()

    def outcome_color(self, state: int | None) -> str:
        series = self.colors.series
        return self.colors.faint if state is None else series[state % len(series)]

    def text(self, left: float, right: float, text: str, align: Align = LEFT, style: str = "") -> None:
        """Draw text. `style` may hold "bold", "muted" and "small"."""
        self._use(style)
        self.painter.setPen(QColor(self.colors.muted if "muted" in style else self.colors.text))
        line = " ".join(text.split())
        line = self.painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, int(right - left) + 1)
        self.painter.drawText(self._box(left, right, self.area.height()), align | Align.AlignVCenter, line)

    def measure(self, text: str, style: str = "") -> float:
        self._use(style)
        return self.painter.fontMetrics().horizontalAdvance(" ".join(text.split()))

    def bar(self, left: float, right: float, color: str, height: float = 10, drop: float = 0) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(color))
        self.painter.drawRoundedRect(self._box(left, right, height).translated(0, drop), 2, 2)

    def outline(self, left: float, right: float, color: str) -> None:
        self.painter.setPen(QPen(QColor(color), 1.2))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(self._box(left, right, 8), 2, 2)

    def tick(self, at: float, color: str, height: float, width: float = 1.0) -> None:
        self.painter.fillRect(self._box(at - width / 2, at + width / 2, height), QColor(color))

    def chevron(self, is_open: bool) -> None:
        centre = QPointF(self.area.left() + 6, self.area.center().y())
        points = ((-4, -2), (0, 2), (4, -2)) if is_open else ((-2, -4), (2, 0), (-2, 4))
        self.painter.setPen(QPen(QColor(self.colors.muted), 1.5))
        self.painter.drawPolyline([centre + QPointF(*point) for point in points])

    def _box(self, left: float, right: float, height: float) -> QRectF:
        return QRectF(self.area.left() + left, self.area.center().y() - height / 2, right - left, height)

    def _use(self, style: str) -> None:
        font = QFont(self.font)
        if "bold" in style:
            font.setWeight(QFont.Weight.DemiBold)
        if "small" in style:
            font.setPointSizeF(font.pointSizeF() * 0.88)
        self.painter.setFont(font)


@dataclass(frozen=True, kw_only=True)
class Row:
    key: str = ""  # the outcome or finding that a click goes to
    label: str = ""
    tip: str = ""
    marked: bool = False

    def cells(self) -> list[str]:
        """The row as text, for copying and for screen readers."""
        return [self.label]

    def paint(self, ink: Ink) -> None:
        ink.text(0, ink.width, self.label, style="muted small")


@dataclass(frozen=True, kw_only=True)
class OutcomeRow(Row):
    state: int  # its place among the outcomes, which gives it the same colour on every page
    probability: float
    before: float
    pinned: float | None = None
    interval: tuple[float, float] | None = None
    labels: tuple[str, ...] = field(default=(), repr=False)  # the longest in the chart, to line up the bars

    def cells(self) -> list[str]:
        pinned = [] if self.pinned is None else [percent(self.pinned)]
        return [self.label, percent(self.probability), *pinned, percent(self.before)]

    def paint(self, ink: Ink) -> None:
        figures = self.cells()[1:]
        end = ink.width - FIGURE * len(figures) - _APART
        start = min(max(ink.measure(label, "bold") for label in self.labels) + 14, max(end * 0.62, end - 150))
        ink.text(0, start - 8, self.label, style="bold" if self.marked else "")
        span, colors = end - start, ink.colors
        ink.bar(start, end, colors.border, 12)
        color = ink.outcome_color(self.state)
        if self.pinned is None:
            ink.bar(start, start + span * self.probability, color, 12)
            if self.interval:
                low, high = (start + span * each for each in self.interval)
                ink.bar(low, high, colors.text, 1.4)
                ink.tick(low, colors.text, 7, 1.4)
                ink.tick(high, colors.text, 7, 1.4)
        else:
            ink.bar(start, start + span * self.probability, color, 7, -2.5)
            ink.bar(start, start + span * self.pinned, colors.muted, 4, 4)
        ink.tick(start + span * self.before, colors.text, 18, 1.5)
        for place, figure in enumerate(figures):
            right = ink.width if place == len(figures) - 1 else end + FIGURE * (place + 1)
            ink.text(end, right, figure, RIGHT, "muted" if place else "bold")


@dataclass(frozen=True, kw_only=True)
class OutcomeHeading(Row):
    pinned: bool = False

    def cells(self) -> list[str]:
        return [self.label, "Now", *["Pinned"] * self.pinned, "Prevalence"]

    def paint(self, ink: Ink) -> None:
        figures = self.cells()[1:]
        end = ink.width - FIGURE * len(figures) - _APART
        ink.text(0, end, self.label, style="muted small")
        for place, figure in enumerate(figures):
            right = ink.width if place == len(figures) - 1 else end + FIGURE * (place + 1)
            ink.text(end, right, figure, RIGHT, "muted small")


def _figure(effect: str) -> str:
    return effect.replace("no effect", "×1")


def _reason_axis(ink: Ink, without: bool) -> tuple[float, float]:
    """The axis, and the room on each side of it, with or without the column "Without it"."""
    half = max(34.0, ink.width * 0.08)
    return ink.width - (FIGURE + 4) * without - _ALONE - _EFFECT - half, half


@dataclass(frozen=True, kw_only=True)
class ReasonRow(Row):
    """A finding's weight of evidence or its points. A `minor` one is not a finding's own value."""

    value: str = ""
    figures: tuple[str, ...]  # in words, its effect, the answer without it, and its effect alone
    length: float  # of the bar, from -1 to 1
    sides: tuple[int | None, int]  # the outcomes whose colours it takes: against (None for several), and for
    minor: bool = False
    total: bool = False
    without: bool = True  # whether that figure is painted

    def cells(self) -> list[str]:
        return list(self.figures)

    def paint(self, ink: Ink) -> None:
        axis, half = _reason_axis(ink, self.without)
        room, towards, (_, effect, without, alone) = axis - half - 6, self.length > 0, self.figures
        if self.total:
            ink.bar(0, ink.width, ink.colors.outline, 1, 0.5 - ink.area.height() / 2)
        if self.value:
            spare = room - ink.measure(self.label) - 8
            # What a value was converted or worked out from is the first thing to go.
            text = self.value if ink.measure(self.value, "bold") <= spare else self.value.partition(" (")[0]
            value = min(ink.measure(text, "bold"), max(room * 0.5, spare))
            name = min(ink.measure(self.label), room - value - 8)
            ink.text(0, name + 1, self.label)
            ink.text(name + 8, room + 1, text, style="bold")
        else:
            ink.text(0, room, self.label, style="muted small" if self.minor else "bold")
        ink.tick(axis, ink.colors.outline, ink.area.height())
        if half * abs(self.length) > 0.5:
            ends = sorted((axis, axis + half * self.length))
            (ink.outline if self.minor else ink.bar)(ends[0], ends[1], ink.outcome_color(self.sides[towards]))
        style = "bold" if self.total else "" if self.length else "muted small"
        ink.text(axis, axis + half + _EFFECT, _figure(effect), RIGHT, style)
        end, style = ink.width - _ALONE, "muted small" if self.minor else ""
        ink.text(end - FIGURE, end, without * self.without, RIGHT, style)
        ink.text(end - 8, ink.width, _figure(alone), RIGHT, "bold" if self.marked else "muted small")


@dataclass(frozen=True, kw_only=True)
class ReasonHeading(Row):
    without: bool = True

    def cells(self) -> list[str]:
        return ["Finding", self.label, "Without it", "Alone"]

    def paint(self, ink: Ink) -> None:
        axis, half = _reason_axis(ink, self.without)
        ink.text(0, axis - half, "Finding", style="muted small")
        ink.text(axis - half - 30, axis - 5, "against", RIGHT, "muted small")
        ink.text(axis + 5, axis + half, "for", style="muted small")
        ink.text(axis + half, axis + half + _EFFECT, self.label, RIGHT, "muted small")
        ink.text(axis + 30, ink.width - _ALONE, "Without it" * self.without, RIGHT, "muted small")
        ink.text(ink.width - _ALONE, ink.width, "Alone", RIGHT, "muted small")


_REACH, _WORTH = 114, 66  # the widths of a test's two columns of figures


@dataclass(frozen=True, kw_only=True)
class TestRow(Row):
    information: float
    share: float  # of the best test's worth
    reach: str
    is_open: bool

    def cells(self) -> list[str]:
        return [self.label, bits(self.information), self.reach]

    def paint(self, ink: Ink) -> None:
        ink.chevron(self.is_open)
        end = ink.width - _REACH
        ink.text(CHEVRON, end - _WORTH - 6, self.label, style="bold" if self.is_open else "")
        ink.bar(end - _WORTH, end - _WORTH + max(2, 24 * self.share), ink.colors.accent, 8)
        ink.text(end - _WORTH + 22, end, bits(self.information), RIGHT, "muted small")
        ink.text(end, ink.width, self.reach, RIGHT)


@dataclass(frozen=True, kw_only=True)
class ResultRow(Row):
    chance: float
    after: float

    def cells(self) -> list[str]:
        return [f"  {self.label}", f"chance {percent(self.chance)}", percent(self.after)]

    def paint(self, ink: Ink) -> None:
        end = ink.width - FIGURE - 12
        ink.text(CHEVRON + 10, end - 92, self.label, style="small")
        ink.text(end - 92, end, f"{percent(self.chance)} likely", RIGHT, "muted small")
        ink.text(end, ink.width, f"→ {percent(self.after)}", RIGHT, "small")


class TestHeading(Row):
    def cells(self) -> list[str]:
        return ["Finding", "Information (bits)", "Could give"]

    def paint(self, ink: Ink) -> None:
        end = ink.width - _REACH
        ink.text(0, end - _WORTH, "Finding", style="muted small")
        ink.text(end - 2 * _WORTH, end, "Information (bits)", RIGHT, "muted small")
        ink.text(end, ink.width, "Could give", RIGHT, "muted small")
