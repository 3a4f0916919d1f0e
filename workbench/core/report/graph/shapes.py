"""The three shapes that a painter must draw. Lengths are in pixels at 96 to the inch, with y downward."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from workbench.core.model.layout import Point, Route

Measure = Callable[[str, int, bool], float]  # the painter's width of a text, by its size and boldness


class Box(NamedTuple):
    """A rectangle. An empty colour is not painted."""

    left: float
    top: float
    width: float
    height: float
    fill: str = ""
    edge: str = ""
    edge_width: float = 1.0
    radius: float = 0.0


class Arrow(NamedTuple):
    """A cubic Bézier line, and the corners of its head if it has one."""

    line: Route
    head: tuple[Point, ...]
    color: str
    width: float
    dashed: bool = False


class Text(NamedTuple):
    """One line of plain text, centred on `y`."""

    x: float
    y: float
    text: str
    color: str
    size: int
    align: Literal["left", "center", "right"] = "center"
    bold: bool = False


Shape = Box | Arrow | Text
