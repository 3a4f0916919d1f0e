"""An arc's shapes. Its kind shows in the line's pattern as well as its colour."""

from workbench.core.model.layout import Route
from workbench.core.report.colors import Colors, mix
from workbench.core.report.graph.drawing import ArcKind, ArcSpec
from workbench.core.report.graph.shapes import Arrow, Box, Shape


def arc_shapes(spec: ArcSpec, route: Route, colors: Colors, highlighted: bool = False) -> list[Shape]:
    width, head = spec.width, []
    points = [complex(*point) for point in route]
    if spec.directed:
        tip, back, length = points[-1], _direction(points[::-1], -1j), 6 + 1.3 * width
        head = [tip, *(tip + back * complex(length, side * (2.6 + 0.8 * width)) for side in (1, -1))]
        # The line stops under the head, so that a wide one does not blunt it.
        points[-2:] = [point + back * (length - 1) for point in points[-2:]]
    line, color = _route(points), arc_color(spec.kind, colors, highlighted)
    shapes: list[Shape] = [Arrow(line, _route(head), color, width, spec.kind == "gone")]
    if spec.kind == "required":  # a double line
        shapes.append(Arrow(line, (), colors.surface, width - 2.4))
    if spec.came or spec.kind == "new":  # a dot on its tail
        side = 5.2 + width
        corner = points[0] + 4 * _direction(points, 1j) - side / 2 * (1 + 1j)
        shapes.append(Box(corner.real, corner.imag, side, side, arc_color("new", colors), radius=side / 2))
    return shapes


def arc_color(kind: ArcKind, colors: Colors, highlighted: bool = False) -> str:
    return {
        "learned": colors.accent if highlighted else colors.faint,
        "own": colors.accent if highlighted else colors.accent_edge,
        "unused": colors.accent_edge if highlighted else mix(colors.border, colors.outline, 0.6),
        "required": colors.text,
        "new": colors.series[2],
        "gone": mix(colors.surface, colors.series[3], 0.8),
    }.get(kind, colors.towards)


def _direction(points: list[complex], otherwise: complex) -> complex:
    """The unit vector along which a line leaves its first point."""
    step = next((point - points[0] for point in points if abs(point - points[0]) > 5), otherwise)
    return step / abs(step)


def _route(points: list[complex]) -> Route:
    return tuple((point.real, point.imag) for point in points)
