"""Tables that copy into a spreadsheet."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QContextMenuEvent, QFont, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QMenu, QTableView

from workbench.core.formats.spreadsheet import delimited_text
from workbench.ui.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
NARROWEST_WORDS, NARROWEST_WRAPPED = 150, 100
MOST_WRAPPED = 100  # rows; each must be measured
ROOT = QModelIndex()
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def copy_rows(rows: Iterable[Sequence[str]]) -> None:
    """Put cells on the clipboard, so that a spreadsheet takes none for a formula."""
    QGuiApplication.clipboard().setText(delimited_text(rows))


class TableView(QTableView):
    """The window's look for a table over any model, with Copy."""

    copied = Role.DisplayRole  # what a copy holds

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(50)

    def copy(self, whole: bool = False) -> None:
        """Copy the selected cells, or the whole table; with their headings, unless it is one cell."""
        model = self.model()
        selection = self.selectionModel().selection()
        spans = [] if whole else [selection.at(at) for at in range(selection.count())]
        rows = sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})
        columns = sorted({at for span in spans for at in range(span.left(), span.right() + 1)})
        self.copy_cells(rows or range(model.rowCount()), columns or range(model.columnCount()))

    def copy_cells(self, rows: Sequence[int], columns: Sequence[int]) -> None:
        model = self.model()
        cells = [[str(model.index(at, column).data(self.copied) or "") for column in columns] for at in rows]
        headings = [str(model.headerData(column, Qt.Orientation.Horizontal) or "") for column in columns]
        copy_rows(cells if len(rows) * len(columns) == 1 else [headings, *cells])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy", lambda: self.copy())
        menu.addAction("Copy the whole table", lambda: self.copy(whole=True))
        menu.popup(event.globalPos())


class _Rows(QAbstractTableModel):
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    left: Sequence[int] = (0,)
    bold: Sequence[int] = ()
    tips: Sequence[str] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.rows[index.row()][index.column()]
        if role == Role.ToolTipRole:
            return tooltip(self.tips[index.row()] if self.tips else self.rows[index.row()][index.column()])
        if role == Role.TextAlignmentRole:
            return LEFT if index.column() in self.left else RIGHT
        if role == Role.FontRole and index.row() in self.bold:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.headings):
            if role == Role.DisplayRole:
                return self.headings[section]
            if role == Role.TextAlignmentRole:
                return LEFT if section in self.left else RIGHT
        return None


class ResultsTable(TableView):
    """Rows of text. With `fit`, it is as tall as its rows, for a page that scrolls as a whole.

    With `wrap`, words that do not fit their column take more lines, unless the table is very long.
    """

    def __init__(self, name: str, *, fit: bool = False, wrap: bool = False, most_rows: int = 1000) -> None:
        super().__init__(name)
        self._rows = _Rows(self)
        self._fit, self._most_rows = fit, most_rows
        self._widths: list[int] = []
        self.setModel(self._rows)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setWordWrap(wrap)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._rows.rows

    @property
    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def select_rows(self, rows: Iterable[int]) -> None:
        flags = QItemSelectionModel.SelectionFlag
        for at in rows:
            self.selectionModel().setCurrentIndex(self._rows.index(at, 0), flags.Select | flags.Rows)

    def set_rows(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[str]],
        *,
        left: Sequence[int] = (0,),
        bold: Sequence[int] = (),
        tips: Sequence[str] = (),
    ) -> None:
        """Show rows of text. `left` names the columns of words, not figures. `bold` and `tips` go by row."""
        model = self._rows
        model.beginResetModel()
        model.headings, model.rows, model.left, model.bold, model.tips = headings, rows, left, bold, tips
        model.endResetModel()
        measure = self.fontMetrics().horizontalAdvance
        columns = zip(headings, *rows, strict=True)
        self._widths = [min(int(measure(max(texts, key=len)) * 1.08) + 20, 420) for texts in columns]
        self._spread()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        widths = list(self._widths)
        spare = self.viewport().width() - sum(widths)
        words = [index for index in self._rows.left if index < len(widths)]
        if spare < 0 and self.wordWrap():
            slack = {index: max(widths[index] - NARROWEST_WRAPPED, 0) for index in words}
            share = min(-spare / max(sum(slack.values()), 1), 1)
            for index in words:
                widths[index] -= math.ceil(share * slack[index])
            spare = self.viewport().width() - sum(widths)
        elif spare < 0 and words:  # shorten a long name before pushing the figures out of sight
            widest = max(words, key=widths.__getitem__)
            given = min(-spare, max(widths[widest] - NARROWEST_WORDS, 0))
            widths[widest] -= given
            spare += given
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width + max(spare, 0) // len(self._widths))
        if self.wordWrap() and len(self.rows) <= MOST_WRAPPED:
            self._wrap(words)
        if self._fit:
            bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            self.setFixedHeight(
                self.horizontalHeader().sizeHint().height()
                + sum(map(self.rowHeight, range(min(len(self.rows), self._most_rows))))
                + bar
            )

    def _wrap(self, words: Sequence[int]) -> None:
        measure, wrap = self.fontMetrics().boundingRect, Qt.TextFlag.TextWordWrap
        for at, cells in enumerate(self.rows):
            boxes = (measure(0, 0, self.columnWidth(each) - 12, 0, wrap, cells[each]) for each in words)
            self.setRowHeight(at, max((box.height() for box in boxes), default=0) + 8)
