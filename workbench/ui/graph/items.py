"""The nodes and arcs of a graph, as items of a scene."""

from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem

from workbench.core.model.layout import Point, Route
from workbench.core.report.graph.arcs import arc_color, arc_shapes
from workbench.core.report.graph.drawing import ArcSpec, NodeSpec
from workbench.core.report.graph.nodes import badge_place, node_box, node_contents
from workbench.core.report.graph.shapes import Box
from workbench.ui.graph.painter import curve, paint, text_width
from workbench.ui.style.theme import theme

READABLE = 0.25  # below this zoom, text is a smudge that only costs time
HAIRLINE = 0.4  # and below this, an arc is a hairline, which is many times faster to draw


class NodeItem(QGraphicsItem):
    def __init__(self, spec: NodeSpec, size: Point) -> None:
        super().__init__()
        self.spec, self.size = spec, size
        self.box = QRectF(-size[0] / 2, -size[1] / 2, *size)
        self.badge = QRectF(*badge_place(spec, size, text_width))
        self.chosen = self.hovered = False
        self.setZValue(10)

    def centre(self) -> Point:
        return self.x(), self.y()

    def boundingRect(self) -> QRectF:
        return self.box.adjusted(-5, -5, 5, 5)

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        if self.chosen:
            width, height = (side + 7 for side in self.size)
            paint(painter, [Box(-width / 2, -height / 2, width, height, "", theme.colors.text, 1.8, 10)])
        self.draw(painter, self.hovered)

    def draw(self, painter: QPainter, hovered: bool = False) -> None:
        paint(painter, [node_box(self.spec, self.size, theme.colors, hovered)])
        if painter.worldTransform().m11() >= READABLE:
            paint(painter, node_contents(self.spec, self.size, theme.colors, text_width))


class ArcItem(QGraphicsItem):
    def __init__(self, spec: ArcSpec, route: Route) -> None:
        super().__init__()
        self.spec = spec
        self.chosen = self.hovered = self.near = False  # `near`: it touches the chosen node
        self.setZValue(spec.layer)
        self.set_route(route)

    def set_route(self, route: Route) -> None:
        self.prepareGeometryChange()
        self.route, self.line = route, curve(route)
        self._bounds = self.line.controlPointRect().adjusted(-14, -14, 14, 14)
        self._shape: QPainterPath | None = None

    def boundingRect(self) -> QRectF:
        return self._bounds

    def shape(self) -> QPainterPath:
        """The area that takes a click: wider than the line, so that a thin arc can be hit."""
        if self._shape is None:
            stroker = QPainterPathStroker()
            stroker.setWidth(10)
            self._shape = stroker.createStroke(self.line)
        return self._shape

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        if self.chosen:
            painter.strokePath(self.line, QPen(QColor(theme.colors.accent_edge), self.spec.width + 6))
        self.draw(painter, self.chosen or self.hovered or self.near)

    def draw(self, painter: QPainter, highlighted: bool = False) -> None:
        if painter.worldTransform().m11() < HAIRLINE and self.spec.kind != "required":
            painter.strokePath(
                self.line, QPen(QColor(arc_color(self.spec.kind, theme.colors, highlighted)), 0)
            )
        else:
            paint(painter, arc_shapes(self.spec, self.route, theme.colors, highlighted))
