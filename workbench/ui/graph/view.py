"""The graph itself: hover, select, drag and link, by mouse or keyboard."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from workbench.core.model.layout import Layout, Point, Route, straight_route
from workbench.core.report.graph.drawing import Drawing
from workbench.ui.graph.canvas import LEGIBLE, Canvas
from workbench.ui.graph.items import ArcItem, NodeItem
from workbench.ui.style.theme import theme
from workbench.ui.widgets.text import tooltip

Item = NodeItem | ArcItem
DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class GraphView(Canvas):
    picked = Signal(object)  # the user chose a NodeItem, an ArcItem or None
    opened = Signal(object)  # a NodeItem got a double click or Enter
    linked = Signal(str, str)  # the user drew an arc between two variables
    erased = Signal(object)  # an ArcItem got Delete
    menu_wanted = Signal(QPoint)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self.setAccessibleName("Graph")
        self.nodes: dict[str, NodeItem] = {}
        self.arcs: dict[tuple[str, str], ArcItem] = {}
        self.chosen: Item | None = None
        self.can_link = False
        self._arcs_at: dict[str, list[ArcItem]] = {}
        self._layout: Layout | None = None
        self._dragged: dict[str, QPointF] = {}
        self._hovered: Item | None = None
        self._held: Item | None = None
        self._last: QPoint | None = None  # where the pointer was, while a button is down
        self._dragging = False
        self._band: QLineF | None = None

    def draw(
        self, drawing: Drawing, sizes: Sequence[Point], layout: Layout, *, anchor: str | None = None
    ) -> None:
        """Replace the picture. In a view that the user has moved, the anchor or selection stays put."""
        chosen = self.chosen.spec if self.chosen else None
        keys = {node.key for node in drawing.nodes} & self.nodes.keys()
        held = next(
            (key for key in (anchor, getattr(chosen, "key", None), drawing.focus) if key in keys), None
        )
        place = self.mapFromScene(self.nodes[held].pos()) if held is not None else None
        dragged = self._dragged if layout == self._layout and len(keys) == len(self.nodes) else {}
        self.clear()
        self._layout = layout
        for spec, size, centre in zip(drawing.nodes, sizes, layout.centres, strict=True):
            self.nodes[spec.key] = NodeItem(spec, size)
            self.nodes[spec.key].setPos(*centre)
        routes = iter(layout.routes)
        for arc in drawing.arcs:
            route = next(routes, None) or self._direct(arc.parent, arc.child)
            item = self.arcs[arc.parent, arc.child] = ArcItem(arc, route)
            self._arcs_at[arc.parent].append(item)
            self._arcs_at[arc.child].append(item)
        for shown in self.drawn_items():
            self.scene().addItem(shown)
        for key, position in dragged.items():
            self._move(self.nodes[key], position)
        self.bounds = self.scene().itemsBoundingRect()
        self.focus_point = self.nodes[drawing.focus].pos() if drawing.focus is not None else None
        if held is not None and place is not None and (self.moved or anchor is not None):
            self.pan_by(place - self.mapFromScene(self.nodes[held].pos()))
        else:
            self.frame()
        if chosen is not None:
            self.choose(self.nodes.get(chosen.key) if hasattr(chosen, "key") else self.arcs.get(chosen.pair))

    def clear(self) -> None:
        self.chosen = self._hovered = self._held = self._band = self._layout = None
        self.scene().clear()
        self.nodes, self.arcs, self._arcs_at, self._dragged = {}, {}, defaultdict(list), {}

    def choose(self, item: Item | None) -> None:
        """Mark an item, and fade all that does not touch it."""
        if item is self.chosen:
            return
        self.chosen = item
        near = self._around(item)
        for node in self.nodes.values():
            node.chosen = node in near
        for arc in self.arcs.values():
            arc.chosen, arc.near = arc is item, arc in near
            arc.setZValue(arc.spec.layer + 4 * arc.near)
            arc.setOpacity(1.0 if item is None or arc.near else 0.4)
        self.setAccessibleDescription(_tip(item) if item else "")
        self.viewport().update()

    def reveal(self, node: NodeItem) -> None:
        if self.zoom < self.least_fit * 0.99:
            self.zoom_by(LEGIBLE / self.zoom)
        if not self.visible_rect().contains(node.sceneBoundingRect()):
            self.pan_by(self.viewport().rect().center() - self.mapFromScene(node.pos()))

    def item_at(self, position: QPoint) -> Item | None:
        found = (item for item in self.items(position) if isinstance(item, NodeItem | ArcItem))
        return next(found, None)

    def drawn_items(self) -> list[Item]:
        return [*self.arcs.values(), *self.nodes.values()]

    def _around(self, item: Item | None) -> set[Item]:
        if isinstance(item, NodeItem):
            twins = [node for node in self.nodes.values() if node.spec.name == item.spec.name]
            return {*twins, *(arc for node in twins for arc in self._arcs_at[node.spec.key])}
        return {item} if item else set()

    def _direct(self, parent: str, child: str) -> Route:
        start, end = self.nodes[parent], self.nodes[child]
        return straight_route(start.centre(), start.size, end.centre(), end.size)

    def _move(self, node: NodeItem, position: QPointF) -> None:
        node.setPos(position)
        self._dragged[node.spec.key] = position
        self.bounds = self.bounds.united(node.sceneBoundingRect())
        for arc in self._arcs_at[node.spec.key]:
            arc.set_route(self._direct(*arc.spec.pair))

    def _pick(self, item: Item | None) -> None:
        self.choose(item)
        self.picked.emit(item)

    def _hover(self, item: Item | None) -> None:
        if item is not self._hovered:
            for state, marked in ((False, self._hovered), (True, item)):
                for other in self._around(marked):
                    other.hovered = state
                    other.update()
            self._hovered = item
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if item else Qt.CursorShape.OpenHandCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return
        self._last, self._dragging = event.position().toPoint(), False
        self._held = self.item_at(self._last) if event.button() == Qt.MouseButton.LeftButton else None
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted and self.can_link and isinstance(self._held, NodeItem):
            self._band = QLineF(self._held.pos(), self._held.pos())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        here = event.position().toPoint()
        if self._last is None or self._band is not None:
            self._hover(self.item_at(here))
        if self._last is None:
            return
        if not self._dragging and (here - self._last).manhattanLength() < QApplication.startDragDistance():
            return
        step, self._last, self._dragging = here - self._last, here, True
        if self._band is not None:
            self._band.setP2(self.mapToScene(here))
            self.viewport().update()
        elif isinstance(self._held, NodeItem):
            self._move(self._held, self._held.pos() + QPointF(step) / self.zoom)
        else:
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan_by(step)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._last is None:
            return
        held, linking, under = self._held, self._band is not None, self.item_at(event.position().toPoint())
        self._last = self._held = self._band = None
        self._hover(under)
        self.viewport().update()
        if not self._dragging:
            spot = self.mapToScene(event.position().toPoint())
            if isinstance(held, NodeItem) and held.badge.contains(held.mapFromScene(spot)):
                self.opened.emit(held)
            else:
                self._pick(held)
        elif linking and isinstance(held, NodeItem) and isinstance(under, NodeItem) and under is not held:
            self.linked.emit(held.spec.name, under.spec.name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        item = self.item_at(event.position().toPoint())
        if isinstance(item, NodeItem):
            self.opened.emit(item)
        elif item is None:
            self.fit()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            item = self.item_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(_tip(item)) if item else "", self)
            return True
        return super().viewportEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._pick(self.item_at(event.pos()))
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in DIRECTIONS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan_by(QPoint(*DIRECTIONS[key]) * -60)
        elif key in DIRECTIONS:
            if node := self._next_node(*DIRECTIONS[key]):
                self.reveal(node)
                self._pick(node)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(self.chosen, NodeItem):
            self.opened.emit(self.chosen)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and isinstance(self.chosen, ArcItem):
            self.erased.emit(self.chosen)
        elif key == Qt.Key.Key_Escape and self.chosen:
            self._pick(None)
        else:
            super().keyPressEvent(event)

    def _next_node(self, across: int, down: int) -> NodeItem | None:
        """The nearest node in a direction, where straying to the side counts double."""
        if not isinstance(self.chosen, NodeItem):
            return next(iter(self.nodes.values()), None)
        reach = {}
        for node in self.nodes.values():
            step = node.pos() - self.chosen.pos()
            if (ahead := step.x() * across + step.y() * down) > 1:
                reach[node] = ahead + 2 * abs(step.x() * down + step.y() * across)
        return min(reach, key=reach.__getitem__, default=None)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:  # type: ignore[override]
        super().drawForeground(painter, rect)
        if self._band is not None:
            painter.setPen(QPen(QColor(theme.colors.accent), 2, Qt.PenStyle.DashLine))
            painter.drawLine(self._band)


def _tip(item: Item) -> str:
    """What the item is, and what a click on its badge does."""
    badge = item.spec.badge if isinstance(item, NodeItem) else ""
    hint = "\nClick the + to show more" if "+" in badge else "\nClick the − to fold" if "−" in badge else ""
    return item.spec.tip + hint
