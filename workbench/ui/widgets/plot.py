"""A matplotlib plot that is drawn, laid out and rendered off the window's thread."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolTip, QWidget

from workbench.ui.runtime import work
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import theme
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.text import tooltip

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Marker:
    """A mark that moves without a redraw: a dot, or a line across the axes where `x` or `y` is None."""

    x: float | None = None
    y: float | None = None
    axes: int = 0  # a place in `figure.axes`
    grip: bool = False  # an upright line shows a handle


def _load_figures() -> object:
    work.load("numpy", "workbench.ui.widgets.figures")
    return import_module("workbench.ui.widgets.figures")


class Plot(QWidget):
    """A matplotlib figure. Pointer signals give the axes' place in `figure.axes`, then the data's x and y."""

    pressed = Signal(int, float, float)
    dragged = Signal(int, float, float)
    released = Signal(int, float, float)
    double_clicked = Signal(int, float, float)

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(160, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.figure: Figure | None = None  # the one on screen
        self.hover: Callable[[Axes, float, float], str] | None = None  # replaces the usual hover text
        self.markers: Sequence[Marker] = ()
        self._jobs = jobs
        self._figures: Any = None
        self._draw: Callable[[Figure], object] | None = None
        self._image = QImage()
        self._due = False
        self._held: int | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._render)
        theme.changed.connect(self.redraw)

    def plot(self, draw: Callable[[Figure], object] | None) -> None:
        """Show what `draw` puts in a new figure.

        It runs in the background, and again when the size or the theme changes.
        """
        self._draw = draw
        if draw is None:
            self._jobs.cancel(self)
            self.figure, self._image = None, QImage()
            self.update()
        self.redraw()

    def set_markers(self, markers: Sequence[Marker]) -> None:
        self.markers = markers
        self.update()

    def redraw(self) -> None:
        """Draw again, once the layout has given the widget its size."""
        self._due = True
        self._soon.start()

    def _render(self) -> None:
        # A render under way is left to finish, so that a stream of changes still shows something.
        if not self._due or self._draw is None or not self.isVisible() or self._jobs.running(self):
            return
        if self._figures is None:
            self._jobs.start(self, "", lambda _: _load_figures(), self._loaded)
            return
        self._due = False
        build, colors, render = self._builder(), theme.colors, self._figures.render

        def draw(_: object) -> tuple[Any, ...]:
            figure = build()
            return figure, *render(figure, colors)

        self._jobs.start(self, "", draw, lambda made: self._show(*made))

    def save(self, path: Path | None = None) -> None:
        """Save the plot as SVG, PDF or PNG. With no path, ask for one."""
        if self.figure is None:
            return
        path = path or dialogs.save_path(self, "Save the plot", self.accessibleName(), dialogs.PICTURES)
        if path is None:
            return
        if path.suffix.lower() not in (".svg", ".pdf", ".png"):
            self._jobs.failed.emit(f"Cannot save {path.name}: a plot's name ends in .svg, .pdf or .png.")
            return
        figure, colors, save = self._builder()(), theme.colors, self._figures.save
        for mark in self.markers:
            axes = figure.axes[mark.axes]
            if mark.x is not None and mark.y is not None:
                axes.plot(mark.x, mark.y, "o", color=colors.text)
            else:
                line, at = (axes.axvline, mark.x) if mark.y is None else (axes.axhline, mark.y)
                line(at or 0, color=colors.text, linestyle="--", linewidth=1)
        self._jobs.start((self, path), "Saving the plot", lambda _: save(figure, colors, path))

    def position(self, x: float, y: float, axes: int = 0) -> QPointF:
        """Where a point of the data is on this widget."""
        assert self.figure is not None
        return self._to_widget(*self.figure.axes[axes].transData.transform((x, y)))

    def _builder(self) -> Callable[[], Figure]:
        size = self.width(), self.height(), self.devicePixelRatioF()
        return partial(self._figures.build, self._draw, *size, theme.colors)

    def _loaded(self, figures: Any) -> None:
        self._figures = figures
        self._render()

    def _show(self, figure: Figure, pixels: bytes, width: int, height: int) -> None:
        self.figure = figure
        self._image = QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy()
        self.update()
        self._render()

    def _to_widget(self, across: float, up: float) -> QPointF:
        image = self._image
        return QPointF(across / image.width() * self.width(), (1 - up / image.height()) * self.height())

    def _area(self, axes: Axes) -> QRectF:
        box = axes.bbox
        return QRectF(self._to_widget(box.x0, box.y1), self._to_widget(box.x1, box.y0))

    def _locate(self, point: QPointF) -> tuple[int, float, float] | None:
        """Return the axes and the data under the pointer. A drag stays within the axes that it began in."""
        for index, axes in enumerate(self.figure.axes if self.figure else ()):
            area = self._area(axes)
            if index == self._held or (self._held is None and area.contains(point)):
                across = min(max((point.x() - area.left()) / area.width(), 0), 1)
                up = min(max((area.bottom() - point.y()) / area.height(), 0), 1)
                x, y = axes.transData.inverted().transform(axes.transAxes.transform((across, up)))
                return index, float(x), float(y)
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors.surface))
            if self.figure is None:
                return
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            painter.drawImage(self.rect(), self._image)
            for mark in self.markers:
                if mark.axes < len(self.figure.axes):
                    self._paint_marker(painter, mark, self.figure.axes[mark.axes])

    def _paint_marker(self, painter: QPainter, mark: Marker, axes: Axes) -> None:
        x = axes.get_xlim()[0] if mark.x is None else mark.x
        y = axes.get_ylim()[0] if mark.y is None else mark.y
        point, area = self.position(x, y, mark.axes), self._area(axes)
        if not area.adjusted(-1, -1, 1, 1).contains(point):
            return
        painter.setPen(QPen(QColor(theme.colors.text), 1.2, Qt.PenStyle.DashLine))
        if mark.y is None:
            painter.drawLine(point, QPointF(point.x(), area.top()))
            if mark.grip:
                painter.setPen(QPen(QColor(theme.colors.text), 1.2))
                painter.setBrush(QColor(theme.colors.surface))
                painter.drawRoundedRect(QRectF(point.x() - 3.5, area.top(), 7, 14), 3, 3)
        elif mark.x is None:
            painter.drawLine(point, QPointF(area.right(), point.y()))
        else:
            painter.setPen(QPen(QColor(theme.colors.surface), 2))
            painter.setBrush(QColor(theme.colors.text))
            painter.drawEllipse(point, 5.5, 5.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (at := self._locate(event.position())):
            self._held = at[0]
            self.pressed.emit(*at)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (at := self._locate(event.position())):
            self.double_clicked.emit(*at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._locate(event.position())
        if at and self._held is not None:
            self.dragged.emit(*at)
        elif at and self.figure:
            text = (self.hover or self._figures.describe)(self.figure.axes[at[0]], *at[1:])
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)
        else:
            QToolTip.hideText()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at, held = self._locate(event.position()), self._held
        self._held = None
        if at and held is not None:
            self.released.emit(*at)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Save as SVG, PDF or PNG…", lambda: self.save()).setEnabled(self.figure is not None)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: Any) -> None:
        self.redraw()

    def showEvent(self, event: Any) -> None:
        if self._due:
            self.redraw()
