"""Lists of a table's rows and a tree's branches. Rows are made as they scroll into view."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractItemModel, QAbstractListModel, QModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate

from workbench.core.data.variable import Variable
from workbench.core.report.colors import mix
from workbench.core.report.graph.tables import Mask, TableRows, TreeRows, patients
from workbench.ui.graph.bars import WRAP, distribution_text, paint_stack
from workbench.ui.graph.painter import LEFT, RIGHT, breakable, font
from workbench.ui.style.theme import theme
from workbench.ui.widgets.table import ROOT, Index, Role
from workbench.ui.widgets.text import tooltip

BAR, COUNT, PAD = 14, 46, 4


@dataclass(frozen=True)
class Row:
    text: str
    conditions: list[str]
    probabilities: list[float]
    patients: int | None
    lit: bool
    test: str = ""  # a split's M against φ, which stands in place of the bar

    def data(self, variable: Variable, role: int) -> Any:
        count = [] if self.patients is None else [patients(self.patients)]
        rest = self.test or distribution_text(variable, self.probabilities)
        words = "\n".join([*self.conditions, *count, rest])
        return {
            Role.DisplayRole: self.text,
            Role.ToolTipRole: tooltip(words),
            Role.AccessibleTextRole: words,
        }.get(Role(role))


_TEXT_ROLES = (Role.DisplayRole, Role.ToolTipRole, Role.AccessibleTextRole)


class TableModel(QAbstractListModel):
    def __init__(self, variable: Variable, rows: TableRows, shown: NDArray[np.intp], lit: Mask) -> None:
        super().__init__()
        self.variable, self.rows, self.shown, self.lit = variable, rows, shown, lit

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def row(self, index: Index) -> Row:
        at, table = self.shown[index.row()], self.rows.table
        count = None if table.patients is None else int(table.patients[at])
        text = "  ·  ".join(self.rows.given(at))
        return Row(
            text, self.rows.conditions(at), table.probabilities[at].tolist(), count, bool(self.lit[at])
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.row(index).data(self.variable, role) if role in _TEXT_ROLES else None


class TreeModel(QAbstractItemModel):
    """An index's id is its position in the tree."""

    def __init__(self, variable: Variable, rows: TreeRows) -> None:
        super().__init__()
        self.variable, self.rows = variable, rows
        self.lit: list[int] = []

    def index_of(self, position: int) -> QModelIndex:
        row = position - self.rows.branches(self.rows.above[position]).start if position else 0
        return self.createIndex(row, 0, position)

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        branches = self.rows.branches(parent.internalId()) if parent.isValid() else range(1)
        return self.createIndex(row, 0, branches[row]) if 0 <= row < len(branches) and not column else ROOT

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        return self.index_of(self.rows.above[index.internalId()]) if index.internalId() else ROOT

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows.branches(parent.internalId())) if parent.isValid() else 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1

    def row(self, index: Index) -> Row:
        at, rows = index.internalId(), self.rows
        path, test = rows.path(at), rows.test(at) if rows.tested(at) else ""
        text = path[-1] if path else rows.value(at)
        return Row(
            text,
            path,
            rows.tree.probabilities[at].tolist(),
            int(rows.tree.patients[at]),
            at in self.lit,
            test,
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.row(index).data(self.variable, role) if role in _TEXT_ROLES else None


def row_height(text_height: int) -> int:
    return text_height + BAR + 2 * PAD + 2


class RowDelegate(QStyledItemDelegate):
    """The row's values, and below them its bar and its patients."""

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(60, row_height(16))

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model, colors = index.model(), theme.colors
        assert isinstance(model, TableModel | TreeModel)
        row, box = model.row(index), QRectF(option.rect)
        painter.save()
        selected = option.widget.currentIndex() == index
        plain = colors.accent_soft if selected else colors.surface
        painter.fillRect(box, mix(colors.surface, colors.towards, 0.13) if row.lit else plain)
        if row.lit:
            painter.fillRect(QRectF(box.left(), box.top(), 3, box.height()), colors.towards)
        box.adjust(7, PAD, -PAD, -PAD)
        words, lower = (
            box.adjusted(0, 0, 0, -BAR - 2),
            QRectF(box.left(), box.bottom() - BAR, box.width(), BAR),
        )
        painter.setFont(font(12))
        painter.setPen(colors.text)
        if isinstance(model, TreeModel):  # the value matters more than the start of a long name
            elided = painter.fontMetrics().elidedText(
                row.text, Qt.TextElideMode.ElideLeft, int(words.width())
            )
            painter.drawText(words, LEFT, elided)
        else:
            painter.drawText(words, WRAP, breakable(row.text))
        painter.setFont(font(11))
        painter.setPen(colors.muted)
        if row.patients is not None:
            painter.drawText(lower, RIGHT, f"{row.patients:,}")
            lower.setRight(lower.right() - COUNT)
        if row.test:
            painter.drawText(lower, LEFT, row.test)
        else:
            painter.setOpacity(0.4 if row.patients == 0 else 1)  # smoothing alone
            paint_stack(painter, lower, model.variable, row.probabilities)
        painter.restore()
