"""A node's probabilities, as its whole table or as the causes of a noisy-OR."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.model import editing
from workbench.core.model.noisy_or import NoisyOr, is_noisy_or, nearest_noisy_or
from workbench.ui.pages.edit.editor import Editor
from workbench.ui.pages.edit.pasting import Cells, pasted_cells, read_chance
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import STRETCH, column, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.table import LEFT, RIGHT, ROOT, Index, Role, TableView
from workbench.ui.widgets.text import Label, button, tooltip


class _Grid(QAbstractTableModel):
    """Columns of words, then columns of numbers that can be typed over. Rows are made as they are shown."""

    headings: tuple[str, ...] = ()
    words = rows = 0
    cells: Callable[[int], tuple[list[str], Any, bool]]  # a row's words, its numbers, and whether it is wrong
    typed: Callable[[int, int, str], None]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def flags(self, index: Index) -> Qt.ItemFlag:
        plain = super().flags(index)
        return plain | Qt.ItemFlag.ItemIsEditable if index.column() >= self.words else plain

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_word = index.column() < self.words
        if role == Role.TextAlignmentRole:
            return LEFT if is_word else RIGHT
        if role not in (Role.DisplayRole, Role.EditRole, Role.ForegroundRole, Role.ToolTipRole):
            return None
        words, numbers, wrong = self.cells(index.row())
        if role == Role.ForegroundRole:
            return QColor(
                theme.colors.danger if wrong else theme.colors.muted if is_word else theme.colors.text
            )
        digits = 4 if role == Role.DisplayRole else 10
        text = (
            words[index.column()]
            if is_word
            else f"{round(numbers[index.column() - self.words], 12):.{digits}g}"
        )
        return tooltip(text) if role == Role.ToolTipRole else text

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.typed(index.row(), index.column() - self.words, value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.headings):
            return None
        heading, side = self.headings[section], LEFT if section < self.words else RIGHT
        return {
            Role.DisplayRole: heading,
            Role.ToolTipRole: tooltip(heading),
            Role.TextAlignmentRole: side,
        }.get(Role(role))


class _GridView(TableView):
    copied = Role.EditRole  # with all its digits

    def __init__(self, paste: Callable[[], None]) -> None:
        super().__init__("Probabilities")
        self._paste = paste
        self.setProperty("role", "grid")
        self.setShowGrid(True)
        self.setTabKeyNavigation(True)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def spread(self) -> None:
        """Make the columns as wide as their contents, and share out any room that is left."""
        header, count = self.horizontalHeader(), self.model().columnCount()
        widths = [
            min(max(self.sizeHintForColumn(at), header.sectionSizeHint(at), 64), 220) for at in range(count)
        ]
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width + max(self.viewport().width() - sum(widths), 0) // count)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.spread()

    def closeEditor(self, editor: QWidget, hint: Any) -> None:
        """Enter goes down a row, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == self.itemDelegate().EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the whole table", lambda: self.copy(whole=True))
        menu.addAction("Paste", self._paste)
        menu.popup(event.globalPos())


class TableEditor(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.mode = Segmented("How to give the probabilities", [("table", "Table"), ("noisy", "Noisy-OR")])
        self.paste_button = button("Paste", self.paste, "quiet", "Paste cells from a spreadsheet (Ctrl+V)")
        self.hint, self.refusal = Label(role="hint", wrap=True), NoticeBar(stacked=True)
        self.view, self._grid = _GridView(self.paste), _Grid(self)
        self.view.setModel(self._grid)
        self.view.setMinimumHeight(110)
        self._name: str | None = None
        top = row(Label("Probabilities", "heading"), STRETCH, self.paste_button, self.mode)
        self.setLayout(column(top, self.hint, (self.view, 1), self.refusal, gap=4))
        self.mode.chosen.connect(self.show_node)

    def show_node(self) -> None:
        network, node = self.editor.network, self.editor.node
        assert node is not None
        variable, table = network.variables[node], network.tables[node]
        can_gate = variable.size == 2 and bool(table.parents)
        if variable.name != self._name or not can_gate:
            causes = can_gate and len(table.parents) > 1 and is_noisy_or(network, node)
            self.mode.set_value("noisy" if causes and np.ptp(table.probabilities[:, 0]) else "table")
        self._name = variable.name
        self.mode.setVisible(can_gate)
        self.paste_button.setVisible(self.mode.value == "table")
        self.refusal.dismiss()
        (self._show_table if self.mode.value == "table" else self._show_causes)(node)

    def _fill(self, headings: list[str], words: int, rows: int, cells: Any, typed: Any) -> None:
        """A grid that keeps its shape keeps its cursor."""
        grid = self._grid
        if reset := (tuple(headings), rows) != (grid.headings, grid.rows):
            grid.beginResetModel()
        grid.headings, grid.words, grid.rows, grid.cells = tuple(headings), words, rows, cells
        grid.typed = partial(self._try, typed)
        if reset:
            grid.endResetModel()
            self.view.spread()
        self.view.viewport().update()

    def _try(self, action: Callable[..., str], *values: Any) -> None:
        if self.editor.node is None:  # a cell was still open as Undo took its node away
            return
        try:
            problem = action(*values)
        except WorkbenchError as error:
            problem = error.message
        if problem:
            self.refusal.say(problem, "error")

    # The whole table

    def _show_table(self, node: int) -> None:
        network = self.editor.network
        variable, table = network.variables[node], network.tables[node]
        drafts, parents = (
            self.editor.drafts(variable.name),
            [network.variables[p].display_name for p in table.parents],
        )

        def cells(at: int) -> tuple[list[str], Any, bool]:
            return (
                list(editing.row_states(network, node, at).values()),
                drafts.get(at, table.probabilities[at]),
                at in drafts,
            )

        def typed(at: int, state: int, text: str) -> str:
            return self._set({(at, state): read_chance(text)})

        self._fill([*parents, *variable.states], len(parents), len(table.probabilities), cells, typed)
        lead = "Each row sums to 1." if parents else "How common each state is, before any finding."
        self.hint.setText(f"{lead} Type 0.85 or 85%.")
        if drafts:
            _, fault = next(editing.row_faults(network, node, self._with_rows(drafts)))
            rows = f"The {len(drafts):,} rows in red are" if len(drafts) > 1 else "The row is"
            remedies = ("Scale to 100%", self._scale), ("Put back", self._put_back)
            self.refusal.say(f"{fault} {rows} not in use yet.", "error", *remedies)

    def paste(self) -> None:
        def paste(node: int) -> str:
            at, text = self.view.currentIndex(), QGuiApplication.clipboard().text()
            state = max(at.column() - self._grid.words, 0)
            return self._set(pasted_cells(text, self.editor.network, node, max(at.row(), 0), state))

        if self.editor.node is not None and self.mode.value == "table":
            self._try(paste, self.editor.node)

    def _set(self, cells: Cells) -> str:
        """Take the rows that sum to 1, and keep the rest as drafts. Of two states, one gives the other."""
        network, node, name = self.editor.network, self.editor.node, self.editor.chosen
        assert node is not None and name is not None
        drafts, stored = self.editor.drafts(name), network.tables[node].probabilities
        for (at, state), value in cells.items():
            drafts.setdefault(at, stored[at].copy())[state] = value
            if stored.shape[1] == 2 and (at, 1 - state) not in cells:
                drafts[at][1 - state] = 1 - value
        wrong = {at for at, _ in editing.row_faults(network, node, self._with_rows(drafts))}
        table = self._with_rows({at: drafts.pop(at) for at in drafts.keys() - wrong})
        if (table == stored).all():
            self.editor.changed.emit()
            return ""
        return self.editor.apply(f"Change the table of {name}", lambda n: editing.set_table(n, name, table))

    def _with_rows(self, rows: dict[int, Any]) -> Any:
        assert self.editor.node is not None
        table = self.editor.network.tables[self.editor.node].probabilities.copy()
        for at, values in rows.items():
            table[at] = values
        return table

    def _scale(self) -> None:
        rows = {
            at: values / values.sum()
            for at, values in self.editor.drafts(self._name or "").items()
            if values.any()
        }
        self._set({(at, state): value for at, values in rows.items() for state, value in enumerate(values)})

    def _put_back(self) -> None:
        self.editor.drafts(self._name or "").clear()
        self.editor.changed.emit()

    # Noisy-OR

    def _show_causes(self, node: int) -> None:
        network = self.editor.network
        variable, gate = network.variables[node], nearest_noisy_or(network, node)
        parents = [network.variables[parent] for parent in network.tables[node].parents]
        causes = [
            (at, state) for at, p in enumerate(parents) for state in range(p.size) if state != gate.idle[at]
        ]
        words = [f"{parents[at].display_name} = {parents[at].states[state]}" for at, state in causes]
        words.append("Anything else (the leak)")
        chances = [*(gate.strengths[at][state] for at, state in causes), gate.leak]

        def typed(line: int, _: int, text: str) -> str:
            chance, strengths = read_chance(text), tuple(each.copy() for each in gate.strengths)
            if line < len(causes):
                strengths[causes[line][0]][causes[line][1]] = chance
            elif chance == 1:
                return "With a leak of 100% no cause would matter. Give a smaller one."
            return self._set_gate(
                replace(gate, strengths=strengths, leak=gate.leak if line < len(causes) else chance)
            )

        self._fill(["Cause", "Chance"], 1, len(words), lambda at: ([words[at]], [chances[at]], False), typed)
        effect = f"{variable.display_name} = {variable.states[1 - gate.absent]}"
        self.hint.setText(f"The chance that each cause, on its own, brings about {effect}.")
        if not is_noisy_or(network, node):
            text = "The table is no noisy-OR. These numbers are its nearest; changing one replaces the table."
            self.refusal.say(text, "warning", ("Use them", partial(self._try, self._set_gate, gate)))

    def _set_gate(self, gate: NoisyOr) -> str:
        name = self._name or ""
        self.editor.drafts(name).clear()
        return self.editor.apply(
            f"Change the causes of {name}", lambda n: editing.set_table(n, name, gate.table())
        )
