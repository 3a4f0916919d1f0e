"""Painted rows under a heading. It scrolls, takes keys, copies as a table and saves as a picture."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPen,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QWidget,
)

from workbench.ui.graph.export import Picture
from workbench.ui.pages.diagnose.rows import CHEVRON, Ink, Row
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import Colors, theme
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.table import ROOT, Index, Role, copy_rows
from workbench.ui.widgets.text import tooltip

ROW, HEADING, INSET = 24, 20, 6


def paint_rows(
    painter: QPainter, area: QRectF, rows: Sequence[Row], colors: Colors, font: QFont, height: float = ROW
) -> None:
    """Paint the rows one under another, from the top of `area`."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for place, row in enumerate(rows):
        row.paint(
            Ink(painter, QRectF(area.left(), area.top() + place * height, area.width(), height), colors, font)
        )
    painter.restore()


class _Rows(QAbstractListModel):
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.AccessibleTextRole):
            return ", ".join(self.rows[index.row()].cells())
        return tooltip(self.rows[index.row()].tip) if role == Role.ToolTipRole else None


class _Painter(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(1, ROW)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        row, area, colors = option.widget.rows[index.row()], QRectF(option.rect), theme.colors
        focused, hovered = (bool(option.state & flag) for flag in _FOCUS_AND_HOVER)
        if focused or (hovered and row.key):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colors.accent)) if focused else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(colors.hover))
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        paint_rows(painter, area.adjusted(INSET, 0, -INSET, 0), [row], colors, option.font)


_FOCUS_AND_HOVER = (QStyle.StateFlag.State_HasFocus, QStyle.StateFlag.State_MouseOver)


class Chart(QListView):
    chosen = Signal(str)  # a row's key, by a click or Enter
    toggled = Signal(str)  # by a click on its chevron, Space, Left or Right

    def __init__(self, jobs: Jobs, name: str, *, folds: bool = False) -> None:
        super().__init__()
        self._jobs, self._folds, self._model = jobs, folds, _Rows(self)
        self.heading = Row()
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the cursor in the form
        self.setViewportMargins(0, HEADING, 0, 0)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    def show_rows(self, heading: Row, rows: Sequence[Row]) -> None:
        """Show these rows. The view keeps its place, and the cursor stays with its finding or outcome."""
        current, position = self._current_key(), self.verticalScrollBar().value()
        self._model.beginResetModel()
        self.heading, self._model.rows = heading, rows
        self._model.endResetModel()
        keys = [row.key for row in rows]
        if current and current in keys and self.hasFocus():
            self.setCurrentIndex(self._model.index(keys.index(current)))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)
        QWidget.update(self)  # the heading lies outside the viewport

    def copy(self) -> None:
        copy_rows(row.cells() for row in (self.heading, *self.rows))

    def save(self) -> None:
        path = dialogs.save_path(self, "Save the chart", self.accessibleName(), dialogs.PICTURES)
        if path is not None:
            rows = [self.heading, *self.rows]
            area = QRectF(0, 0, 640, ROW * len(rows))
            draw = partial(paint_rows, area=area, rows=rows, colors=theme.colors, font=self.font())
            picture = Picture(area.adjusted(-8, -8, 8, 8), [(QPointF(), draw)])
            self._jobs.start((self, path), "Saving the chart", partial(picture.save, path))

    def _current_key(self) -> str:
        return self.rows[self.currentIndex().row()].key if self.currentIndex().isValid() else ""

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.Paint and self.rows:
            with QPainter(self) as painter:
                area = QRectF(INSET, 0, self.viewport().width() - 2 * INSET, HEADING)
                paint_rows(painter, area, [self.heading], theme.colors, self.font(), HEADING)
        return handled

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and index.isValid() and self.rows[index.row()].key:
            on_chevron = self._folds and event.position().x() < INSET + CHEVRON
            (self.toggled if on_chevron else self.chosen).emit(self.rows[index.row()].key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = self._current_key()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif key and self._folds and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.toggled.emit(key)
        elif key and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(key)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.rows:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Copy as a table", self.copy)
            menu.addAction("Save as SVG, PDF or PNG…", self.save)
            menu.popup(event.globalPos())
