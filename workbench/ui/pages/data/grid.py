"""The table itself. Cells become text a block at a time, as they scroll into view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication
from PySide6.QtWidgets import QHeaderView

from workbench.core.data.cells import cell_text
from workbench.core.data.cohort import Cohort
from workbench.core.formats.spreadsheet import delimited_text
from workbench.ui.state.state import State
from workbench.ui.style.theme import theme
from workbench.ui.widgets.table import LEFT, RIGHT, ROOT, Index, Role, TableView
from workbench.ui.widgets.text import tooltip

BLOCK = 64
MOST_COPIED = 2_000_000  # cells
MEASURED_COLUMNS = 40
GAP = "·"
_DISPLAY, _COLOR, _ALIGNMENT, _TIP = map(
    int, (Role.DisplayRole, Role.ForegroundRole, Role.TextAlignmentRole, Role.ToolTipRole)
)


def _texts(cells: Any) -> list[str]:
    """Return the cells as text, with "" for a gap."""
    texts = [
        cell_text(cell) if known else "" for cell, known in zip(cells.tolist(), ~cells.isna(), strict=True)
    ]
    return [text.removesuffix(" 00:00:00") for text in texts] if cells.dtype.kind == "M" else texts


class Cells(QAbstractTableModel):
    def __init__(self, parent: Grid, used: Callable[[str], bool]) -> None:
        super().__init__(parent)
        self._used = used
        self.marked: str | None = None
        self.set_frame(pd.DataFrame())

    def set_frame(self, frame: pd.DataFrame) -> None:
        self.beginResetModel()
        self.kept: NDArray[np.bool_] | None = None  # the rows in the cohort, if some are not
        self.frame, self.names, self._rows = frame, frame.columns.tolist(), len(frame)
        values = lru_cache(512)(lambda column: frame.iloc[:, column].array)
        self.block = lru_cache(512)(lambda column, at: _texts(values(column)[at * BLOCK : (at + 1) * BLOCK]))
        self._alignment = lru_cache(512)(lambda column: RIGHT if values(column).dtype.kind in "iuf" else LEFT)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role not in (_DISPLAY, _COLOR, _TIP):
            return None
        block, at = divmod(index.row(), BLOCK)
        text = self.block(index.column(), block)[at]
        if role == _DISPLAY:
            return text[:200] or GAP
        if role == _TIP:
            return tooltip(text[:2000]) if len(text) > 12 else None
        used = self._used(self.names[index.column()]) and (self.kept is None or self.kept[index.row()])
        return None if text and used else QColor(theme.colors.faint)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == _DISPLAY else RIGHT if role == _ALIGNMENT else None
        if not 0 <= section < len(self.names):
            return None
        name = self.names[section]
        if role == Role.FontRole and name == self.marked:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        if role == _ALIGNMENT:
            return self._alignment(section)
        return name if role == _DISPLAY else tooltip(name) if role == _TIP else None


class Grid(TableView):
    chosen = Signal(str)

    def __init__(self, state: State, used: Callable[[str], bool]) -> None:
        super().__init__("The table")
        self._state = state
        self.cells = Cells(self, used)
        self.setModel(self.cells)
        self.setProperty("role", "grid")
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerItem)  # 107, cut off at the left, would read 07
        self.verticalHeader().show()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        # A heading picks its column for the editor. Qt would select it, and then visit each of its rows.
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(lambda column: self.chosen.emit(self.cells.names[column]))
        self.selectionModel().currentColumnChanged.connect(
            lambda index: self.chosen.emit(self.cells.names[index.column()]) if index.isValid() else None
        )

    def set_frame(self, frame: pd.DataFrame) -> None:
        self.cells.set_frame(frame)
        measure = self.fontMetrics().horizontalAdvance
        longest = max(self.cells.names[MEASURED_COLUMNS:], key=len, default="")
        self.horizontalHeader().setDefaultSectionSize(min(max(int(measure(longest) * 1.1) + 22, 100), 200))
        for column, name in enumerate(self.cells.names[:MEASURED_COLUMNS]):
            widest = max(self.cells.block(column, 0), key=len, default="")
            self.setColumnWidth(
                column, min(max(int(measure(name) * 1.1), measure(widest[:60]), 30) + 22, 200)
            )
        self.scrollToTop()

    def show_rows(self, cohort: Cohort | None) -> None:
        """Grey the rows that are not in the cohort."""
        rows = np.arange(len(self.cells.frame))
        self.cells.kept = np.isin(rows, cohort.rows) if cohort and cohort.flow else None
        self.viewport().update()

    def mark(self, name: str) -> None:
        """Bring a column into view, and leave the rows where they are."""
        self.cells.marked = name
        column = self.cells.names.index(name)
        if self.currentIndex().column() != column:
            top = self.verticalScrollBar().value()
            index = self.cells.index(max(self.rowAt(0), 0), column)
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.Clear)
            self.scrollTo(index)
            self.verticalScrollBar().setValue(top)
        self.horizontalHeader().viewport().update()

    def selectAll(self) -> None:
        """Select all or, in a large table, nothing: Copy then takes it whole, and Qt visits no cell."""
        if self.cells.frame.size > 100_000:
            self.clearSelection()
        else:
            super().selectAll()

    def copy_cells(self, rows: Sequence[int], columns: Sequence[int]) -> None:
        if len(rows) * len(columns) > MOST_COPIED:
            self._state.tell(f"At most {MOST_COPIED:,} cells can be copied. Select fewer.", "warning")
            return
        frame = self.cells.frame

        def gather(progress: Any) -> str:
            part, texts = frame.iloc[list(rows), list(columns)], []
            for at in range(len(columns)):
                progress(at / len(columns))
                texts.append(_texts(part.iloc[:, at].array))
            headings = [part.columns.tolist()] if part.size > 1 else []
            return delimited_text([*headings, *zip(*texts, strict=True)])

        self._state.jobs.start(self, "Copying", gather, QGuiApplication.clipboard().setText)
