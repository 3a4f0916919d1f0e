"""A node's size and shapes, around its own centre."""

import re
from collections.abc import Iterator
from functools import lru_cache

from workbench.core.model.layout import Point
from workbench.core.report.colors import Colors
from workbench.core.report.graph.drawing import NodeSpec
from workbench.core.report.graph.shapes import Box, Measure, Shape, Text
from workbench.core.report.wording import percent

LINE, NOTE_LINE, BAR_LINE = 16.0, 14.0, 15.0
PAD_X, PAD_Y = 8.0, 5.0
WRAP_AT = 132.0
BAR_WIDTH, FIGURE_WIDTH = 40.0, 44.0
MOST_BARS = 8


def node_size(spec: NodeSpec, measure: Measure) -> Point:
    lines, notes, bold = _lines(spec, measure), spec.note.splitlines(), spec.kind == "outcome"
    widths = [measure(line, 13, bold) + _badge_room(spec, measure) for line in lines or ("",)]
    widths += [measure(line, 11, False) for line in notes]
    widths += [measure(state, 11, False) + 6 + BAR_WIDTH + FIGURE_WIDTH for state in spec.states]
    height = LINE * len(lines) + NOTE_LINE * len(notes)
    if spec.states:
        height += 2 + BAR_LINE * min(len(spec.states), MOST_BARS)
    return float(round(max(max(widths) + 2 * PAD_X + 1, 44))), height + 2 * PAD_Y


def node_box(spec: NodeSpec, size: Point, colors: Colors, hovered: bool = False) -> Box:
    edge = {"outcome": colors.accent, "blanket": colors.accent_edge}.get(spec.kind, colors.outline)
    edge = colors.towards if spec.lit else colors.accent if hovered else edge
    fill = colors.accent if spec.solid else colors.stripe if spec.kind == "plain" else colors.accent_soft
    thickness = 2.2 if spec.lit or spec.kind == "outcome" else 1.1
    return Box(-size[0] / 2, -size[1] / 2, *size, fill, edge, thickness, 7)


def badge_place(spec: NodeSpec, size: Point, measure: Measure) -> tuple[float, float, float, float]:
    """The left, top, width and height of a node's badge."""
    width = max(_badge_room(spec, measure) - 1, 0)
    return size[0] / 2 - 4 - width, PAD_Y + 1 - size[1] / 2, width, LINE - 2


def node_contents(spec: NodeSpec, size: Point, colors: Colors, measure: Measure) -> Iterator[Shape]:
    """A node's name, note, bars and badge."""
    top, ink = PAD_Y - size[1] / 2, colors.on_accent if spec.solid else colors.text
    for line in _lines(spec, measure):
        yield Text(
            -_badge_room(spec, measure) / 2, top + LINE / 2, line, ink, 13, bold=spec.kind == "outcome"
        )
        top += LINE
    for line in spec.note.splitlines():
        yield Text(0, top + NOTE_LINE / 2, line, ink if spec.solid else colors.muted, 11)
        top += NOTE_LINE
    if spec.states:
        yield from _bars(spec, size[0] / 2 - PAD_X, top + 2, colors)
    if spec.badge:
        left, top, width, height = badge_place(spec, size, measure)
        yield Box(left, top, width, height, colors.stripe, colors.outline, 0.8, 6.5)
        yield Text(left + width / 2, top + height / 2, spec.badge, colors.muted, 10)


def _bars(spec: NodeSpec, right: float, top: float, colors: Colors) -> Iterator[Shape]:
    shares = spec.probabilities or [0.0] * len(spec.states)
    palette = colors.series if spec.kind == "outcome" else (colors.accent,)
    bars = [(label, shares[state], palette[state % len(palette)]) for state, label in enumerate(spec.states)]
    if len(bars) > MOST_BARS:
        bars.sort(key=lambda bar: -bar[1])
        rest = bars[MOST_BARS - 1 :]
        bars = [*bars[: MOST_BARS - 1], (f"{len(rest)} more", sum(bar[1] for bar in rest), colors.faint)]
    entered, left = spec.lit and max(shares) > 1 - 1e-9, right - FIGURE_WIDTH - BAR_WIDTH
    for row, (label, share, color) in enumerate(bars):
        y, ink = top + (row + 0.5) * BAR_LINE, colors.muted if entered and share < 0.5 else colors.text
        yield Text(-right, y, label, ink, 11, "left")
        if spec.probabilities:
            yield Text(right, y, "✓" * (share > 0.5) if entered else percent(share), ink, 11, "right")
        yield Box(left, y - 4, BAR_WIDTH, 8, colors.border)
        yield Box(left, y - 4, BAR_WIDTH * share, 8, colors.towards if entered else color)


def _badge_room(spec: NodeSpec, measure: Measure) -> float:
    return measure(spec.badge, 10, False) + 11 if spec.badge else 0.0


def _lines(spec: NodeSpec, measure: Measure) -> tuple[str, ...]:
    text = " ".join(spec.text.split())
    return () if not spec.text else _wrapped(text, spec.kind == "outcome", measure) if spec.wraps else (text,)


@lru_cache(maxsize=5000)
def _wrapped(text: str, bold: bool, measure: Measure) -> tuple[str, ...]:
    """Short lines, broken after spaces and underscores. A long name gets longer lines as well as more."""
    room = max(WRAP_AT, (measure(text, 13, bold) * 50) ** 0.5)
    lines = [""]
    for word in re.findall(r"[^ _]{1,28}[ _]*|[ _]+", text):
        if len(lines[-1]) > 3 and len(word) > 2 and measure(lines[-1] + word.rstrip(), 13, bold) > room:
            lines.append("")
        lines[-1] += word
    return tuple(line.rstrip() for line in lines)
