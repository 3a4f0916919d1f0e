"""The key below a graph."""

from collections.abc import Sequence
from typing import cast, get_args

from workbench.core.report.colors import Colors
from workbench.core.report.graph.arcs import arc_shapes
from workbench.core.report.graph.drawing import ArcKind, ArcSpec, Entry
from workbench.core.report.graph.shapes import Box, Measure, Shape, Text

LINE, SAMPLE = 18, 24


def key_shapes(
    entries: Sequence[Entry], room: float, colors: Colors, measure: Measure
) -> tuple[list[Shape], float]:
    """The key's shapes, in lines no wider than `room` from (0, 0), and its height."""
    boxes = {
        "outcome": (colors.accent, colors.accent),
        "blanket": (colors.accent_soft, colors.accent_edge),
        "entered": (colors.stripe, colors.towards),
    }
    shapes: list[Shape] = []
    left, y = 0.0, LINE / 2
    for kind, text in entries:
        indent = (SAMPLE + 5) * bool(kind)
        width = indent + measure(text, 11, False)
        if left and left + width > room:
            left, y = 0.0, y + LINE
        if kind in boxes:
            shapes.append(Box(left + 2, y - 5, SAMPLE - 4, 10, *boxes[kind], 1.2, 3))
        elif kind in get_args(ArcKind):
            route = tuple((left + SAMPLE * step / 3, y) for step in range(4))
            shapes += arc_shapes(ArcSpec("", "", 0.27, cast(ArcKind, kind), False), route, colors)
        shapes.append(Text(left + indent, y, text, colors.muted, 11, "left"))
        left += width + 13
    return shapes, y + LINE / 2
