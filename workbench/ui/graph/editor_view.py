"""The graph view with an editor's gestures: add a node, draw an arc from a handle, move and delete."""

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from workbench.ui.graph.items import NodeItem
from workbench.ui.graph.view import GraphView, Item
from workbench.ui.style.theme import theme

HANDLE = 6.0  # its radius


class EditorView(GraphView):
    node_wanted = Signal(QPointF)  # a double click on empty space
    node_moved = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.can_link = True

    def handle_at(self, node: NodeItem) -> QPointF:
        """Where to start dragging for an arc from this node."""
        return node.pos() + QPointF(0, node.size[1] / 2)

    def item_at(self, position: QPoint) -> Item | None:
        return self._handled(position) or super().item_at(position)

    def _handled(self, position: QPoint) -> NodeItem | None:
        spot = self.mapToScene(position)
        near = (n for n in self.nodes.values() if QLineF(spot, self.handle_at(n)).length() <= HANDLE + 2)
        return next(near, None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self._held is not None and (node := self._handled(event.position().toPoint())):
            self._band = QLineF(self.handle_at(node), self.handle_at(node))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._band is not None or (self._last is None and self._handled(event.position().toPoint())):
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held = self._held if self._dragging and self._band is None else None
        super().mouseReleaseEvent(event)
        if isinstance(held, NodeItem):
            self._dragged = {}  # the network keeps its place from here on, so that Undo can move it back
            self.node_moved.emit(held.spec.name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.item_at(event.position().toPoint()) is None:
            self.node_wanted.emit(self.mapToScene(event.position().toPoint()))
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.chosen is not None:
            self.erased.emit(self.chosen)
        else:
            super().keyPressEvent(event)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:  # type: ignore[override]
        super().drawForeground(painter, rect)
        painter.setPen(QPen(QColor(theme.colors.surface), 1.5))
        painter.setBrush(QColor(theme.colors.accent))
        for item in (self._hovered, self.chosen):
            if isinstance(item, NodeItem):
                painter.drawEllipse(self.handle_at(item), HANDLE, HANDLE)
        if not self.nodes:
            painter.resetTransform()
            painter.setPen(QColor(theme.colors.muted))
            text = "Double-click anywhere to add the first node, such as a disease."
            painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, text)
