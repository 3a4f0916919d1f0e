"""The list of columns, where a tick says that the model may use one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QListView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from workbench.core.data.notice import Notice
from workbench.core.data.schema import SOLE_ROLES, Schema
from workbench.ui.pages.data import changes
from workbench.ui.state.study import StudyState
from workbench.ui.style.theme import theme
from workbench.ui.widgets.layout import STRETCH, Card, row
from workbench.ui.widgets.table import RIGHT, ROOT, Index, Role
from workbench.ui.widgets.text import Label, button, counted, tooltip


class ColumnRoles(QAbstractListModel):
    """The list of the columns that match the search, each with its role and whether it is used."""

    ticked = Signal(str, bool)

    def __init__(self, parent: ColumnList) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.schema = Schema()
        self.set_aside: dict[str, str] = {}  # why, for columns that the user has not excluded
        self.doubtful: set[str] = set()

    def used(self, name: str) -> bool:
        role = self.schema.column(name).role
        return name == self.schema.target or (role in ("auto", "finding") and not self.aside(name))

    def aside(self, name: str) -> str:
        why = self.set_aside.get(name, "")
        return why if why == "date" or self.schema.column(name).role == "auto" else ""

    def tag(self, name: str) -> tuple[str, str]:
        """A word on the column, and the name of its colour."""
        if name == self.schema.target:
            return "outcome", "accent"
        if self.schema.column(name).role == "split":
            return "split", "muted"
        if (role := self.schema.column(name).role) in SOLE_ROLES:
            return role, "accent"
        if role == "rival":
            return "score", "accent"
        if name in self.doubtful and self.used(name):
            return "check", "warning"
        return self.aside(name) or "derived" * bool(self.schema.column(name).formula), "muted"

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Role.DisplayRole:
            return name
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if self.used(name) else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and not self.used(name):
            return QColor(theme.colors.faint)
        if role == Role.ToolTipRole:
            return tooltip(self.schema.column(name).title or name)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.ticked.emit(self.names[index.row()], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable


class _Tags(QStyledItemDelegate):
    def __init__(self, listed: ColumnRoles) -> None:
        super().__init__(listed)
        self._listed = listed

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(60, option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        tag, color = self._listed.tag(self._listed.names[index.row()])
        name: Any = QStyleOptionViewItem(option)
        name.rect = option.rect.adjusted(0, 0, -option.fontMetrics.horizontalAdvance(tag), 0)
        if option.widget.selectionModel().isSelected(index):
            painter.fillRect(option.rect, QColor(theme.colors.accent_soft))
        super().paint(painter, name, index)
        if tag:
            painter.save()
            font = painter.font()
            font.setPointSizeF(8.5)
            painter.setFont(font)
            painter.setPen(QColor(getattr(theme.colors, color)))
            painter.drawText(option.rect.adjusted(0, 0, -4, 0), RIGHT, tag)
            painter.restore()


class _View(QListView):
    space_pressed = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.space_pressed.emit()
        else:
            super().keyPressEvent(event)


class ColumnList(Card):
    chosen = Signal(str)

    def __init__(self, study: StudyState, fill_menu: Callable[[QMenu, list[str]], None]) -> None:
        super().__init__(margin=8)
        self._study = study
        self._all: list[str] = []
        self.listed = ColumnRoles(self)
        self.search = QLineEdit(placeholderText="Find a column…", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a column")
        self.view = _View(uniformItemSizes=True)
        self.view.setAccessibleName("Columns")
        self.view.setModel(self.listed)
        self.view.setItemDelegate(_Tags(self.listed))
        self.view.setLayoutMode(QListView.LayoutMode.Batched)
        self.view.setBatchSize(50)  # each row calls into Python, and then waits for any busy worker
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tally = Label(role="hint")
        self.use_all = button("All", lambda: self._use_listed(True), "link", "Use every column listed")
        self.use_none = button("None", lambda: self._use_listed(False), "link", "Exclude every column listed")
        self.menu, self._fill_menu = QMenu(self), fill_menu
        self.set_selected = button("Set…", self._offer, "link", "Give the selected columns a role or a tier")
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(lambda at: self._offer(self.view.mapToGlobal(at)))
        self.body.addWidget(self.search)
        self.body.addWidget(self.view, 1)
        self.body.addLayout(
            row(4, self.tally, STRETCH, self.set_selected, self.use_all, self.use_none, gap=0)
        )
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._choose_first)
        self.listed.ticked.connect(lambda name, used: self._use([name], used))
        self.view.space_pressed.connect(self._toggle_selected)
        self.view.selectionModel().currentChanged.connect(
            lambda index: self.chosen.emit(self.listed.names[index.row()]) if index.isValid() else None
        )

    def set_names(self, names: list[str]) -> None:
        self._all = names
        self.listed.set_aside, self.listed.doubtful = {}, set()
        self.search.clear()
        self._list()

    def show_notices(self, notices: list[Notice], set_aside: dict[str, str]) -> None:
        listed = self.listed
        listed.set_aside = set_aside
        listed.doubtful = {notice.column for notice in notices if notice.serious and notice.column}
        self.refresh()

    def refresh(self) -> None:
        listed = self.listed
        listed.schema = self._study.schema
        self.view.viewport().update()
        # Any other column is used, and a table may have 20,000.
        edited = {*listed.schema.columns, *listed.set_aside}.intersection(self._all)
        unused = sum(not listed.used(name) for name in edited)
        self.tally.setText(f"{len(self._all) - unused:,} of {len(self._all):,} used")

    def select(self, name: str) -> None:
        if name not in self.listed.names:
            self.search.clear()
        index = self.listed.index(self.listed.names.index(name))
        if index != self.view.currentIndex():
            self.view.selectionModel().setCurrentIndex(
                index, QItemSelectionModel.SelectionFlag.ClearAndSelect
            )

    def _list(self) -> None:
        wanted, schema = self.search.text().strip().casefold(), self._study.schema
        self.listed.beginResetModel()
        self.listed.names = [
            name
            for name in self._all
            if not wanted or wanted in f"{name}\n{schema.column(name).title}".casefold()
        ]
        self.listed.endResetModel()

    def _choose_first(self) -> None:
        if self.listed.names:
            self.select(min(self.listed.names, key=len))
            self.view.setFocus()

    def _selected(self) -> list[str]:
        return [self.listed.names[index.row()] for index in self.view.selectionModel().selectedIndexes()]

    def _offer(self, at: QPoint | None = None) -> None:
        if names := self._selected():
            self._fill_menu(self.menu, names)
            self.menu.popup(at or self.set_selected.mapToGlobal(QPoint()))

    def _toggle_selected(self) -> None:
        findings = [name for name in self._selected() if name != self._study.schema.target]
        self._use(findings, not any(map(self.listed.used, findings)))

    def _use_listed(self, used: bool) -> None:
        """Use or exclude the listed columns, except identifiers and the group, which are chosen singly."""
        schema = self._study.schema
        names = [
            name
            for name in self.listed.names
            if schema.column(name).role not in (*SOLE_ROLES, "split", "rival")
        ]
        self._use([name for name in names if not self.listed.aside(name)], used)

    def _use(self, names: list[str], used: bool) -> None:
        schema, listed = self._study.schema, self.listed
        names = [name for name in names if name != schema.target and listed.used(name) != used]
        # Back to "auto", an excluded identifier is set aside again, with a notice.
        roles = {
            name: ("finding" if listed.aside(name) else "auto") if used else "excluded" for name in names
        }
        what = names[0] if len(names) == 1 else counted(len(names), "column")
        self._study.set_schema(changes.with_roles(schema, roles), f"{'Use' if used else 'Exclude'} {what}")
