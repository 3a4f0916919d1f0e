"""A surface that zooms, pans and fits, for any picture made of items."""

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QNativeGestureEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QWidget

from workbench.ui.style.theme import theme

LEAST_ZOOM, MOST_ZOOM = 0.02, 4.0
LEGIBLE = 0.75  # the zoom at which a label is still 10 pixels high
MARGIN = 6


class Canvas(QGraphicsView):
    """Until the user moves it, the view frames its picture again whenever that or the window changes."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setScene(QGraphicsScene(self))
        # An index costs more to build than it saves, for a picture that is replaced at every relearn.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setSceneRect(-1e6, -1e6, 2e6, 2e6)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.least_fit = 0.7  # how far the picture may shrink for the sake of showing all of it
        self.scrolls = False  # for a picture that is read like a list, where the wheel should not zoom
        self.bounds = QRectF()  # of the picture
        self.moved = False
        self.focus_point: QPointF | None = None

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def visible_rect(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def fit(self) -> None:
        """Show everything, however small that makes it."""
        fitting = min(self._fitting_zooms())
        self._look_at(self.bounds.center(), fitting)
        self.moved = fitting < self.least_fit

    def frame(self) -> None:
        """Show everything if it can be read so, else what lies around the focus."""
        zooms, picture = self._fitting_zooms(), self.bounds
        zoom, centre = min(zooms), picture.center()
        if zoom < self.least_fit and self.focus_point is not None:
            zoom = max(LEGIBLE, min(max(zooms), 1.0 if self.scrolls else LEGIBLE))
            # As near the focus as the view can go without showing empty space.
            slack_x = max(picture.width() - (self.viewport().width() - 2 * MARGIN) / zoom, 0) / 2
            slack_y = max(picture.height() - (self.viewport().height() - 2 * MARGIN) / zoom, 0) / 2
            offset = self.focus_point - centre
            centre += QPointF(
                max(-slack_x, min(offset.x(), slack_x)), max(-slack_y, min(offset.y(), slack_y))
            )
        self._look_at(centre, zoom)
        self.moved = False

    def zoom_by(self, factor: float, around: QPoint | None = None) -> None:
        around = self.viewport().rect().center() if around is None else around
        held = self.mapToScene(around)
        zoom = max(LEAST_ZOOM, min(self.zoom * factor, MOST_ZOOM))
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan_by(around - self.mapFromScene(held))

    def pan_by(self, pixels: QPoint) -> None:
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - pixels.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() - pixels.y())
        self.moved = True

    def _fitting_zooms(self) -> list[float]:
        """Those at which the picture's width, and its height, fill the view."""
        picture, port = self.bounds, self.viewport().size()
        sides = (port.width(), picture.width()), (port.height(), picture.height())
        return [max(LEAST_ZOOM, min((room - 2 * MARGIN) / max(side, 1), 1.15)) for room, side in sides]

    def _look_at(self, centre: QPointF, zoom: float) -> None:
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.centerOn(centre)

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:  # type: ignore[override]
        painter.fillRect(rect, QColor(theme.colors.surface))

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:  # type: ignore[override]
        """Like scroll bars, a line along an edge tells that there is more to see, and on which side."""
        seen, port = self.visible_rect(), QRectF(self.viewport().rect())
        whole = seen.united(self.bounds)
        painter.save()
        painter.resetTransform()
        painter.setPen(QPen(QColor(theme.colors.outline), 4, c=Qt.PenCapStyle.RoundCap))
        if whole.width() > seen.width() + 8:
            left, right = (
                (x - whole.left()) / whole.width() * port.width() for x in (seen.left(), seen.right())
            )
            painter.drawLine(QLineF(left + 3, port.bottom() - 3, right - 3, port.bottom() - 3))
        if whole.height() > seen.height() + 8:
            top, end = (
                (y - whole.top()) / whole.height() * port.height() for y in (seen.top(), seen.bottom())
            )
            painter.drawLine(QLineF(port.right() - 3, top + 3, port.right() - 3, end - 3))
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            painter.setPen(QColor(theme.colors.accent_edge))
            painter.drawRoundedRect(port.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        painter.restore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.moved:
            self.frame()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, as they do elsewhere."""
        if event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.modifiers():
            self.pan_by(event.pixelDelta())
        elif self.scrolls and not event.modifiers():
            self.pan_by(event.angleDelta() * 0.7)
        else:
            self.zoom_by(1.0015 ** event.angleDelta().y(), event.position().toPoint())

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position().toPoint())
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self.zoom_by(1.25)
        elif event.key() == Qt.Key.Key_Minus:
            self.zoom_by(0.8)
        elif event.key() == Qt.Key.Key_0:
            self.fit()
        else:
            event.ignore()
