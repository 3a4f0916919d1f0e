"""One node's table or CPT-tree, as bars with patient counts, and with a case's path lit."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QGuiApplication, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QTableView, QTreeView, QWidget

from workbench.core.data.variable import UNKNOWN, States, Variable
from workbench.core.formats.spreadsheet import delimited_text
from workbench.core.model.model import Member, Model
from workbench.core.model.network import Table
from workbench.core.progress import Progress
from workbench.core.report.graph.tables import TableRows, TreeRows, cells, member_case, patients
from workbench.ui.graph.bars import WRAP, StateBars
from workbench.ui.graph.cpt_views import RowDelegate, TableModel, TreeModel, row_height
from workbench.ui.graph.painter import breakable, font
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import column, panel, row, rule, scrolled
from workbench.ui.widgets.text import Label, button

OPEN_BRANCHES = 24
Marginals = Mapping[str, NDArray[np.float64]]  # by variable name, over its states

_ONE_ROW = "The marked row is theirs. It can differ, as it leaves out their other findings and calibration."
_SOME_ROWS = "Any marked row could be theirs: not all that the rows depend on is known."
_NO_ROW = "No one row is theirs: not all that the rows depend on is known."


class CptPanel(QWidget):
    """The selected row shows in full at the top. Until one is selected, so does the patient's own answer."""

    part_chosen = Signal(int)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._model: Model | None = None
        self._name = ""
        self._evidence: States | None = None
        self._marginals: Marginals = {}
        self._member: Member | None = None  # the one on show
        self._wanted = 0  # the member to show if it has the node
        self.part = 0
        self.rows: TableModel | TreeModel | None = None
        self.member_picker, self.part_picker = Picker("Member"), Picker("Part")
        self.member_picker.chosen.connect(self._choose_member)
        self.part_picker.chosen.connect(self._choose_part)
        self.caption, self.given = Label(role="hint", wrap=True), Label(role="hint", wrap=True)
        self.bars, self.note = StateBars(), Label(role="hint", wrap=True)
        self.detail = scrolled(column(self.bars, None))
        self.copy_button = button("Copy", self.copy, "link", "Copy all rows for a spreadsheet")
        self.empty_rows = QCheckBox()
        self.empty_rows.clicked.connect(self._show)
        self.table, self.tree = QTableView(), QTreeView()
        self.table.setShowGrid(False)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(13)
        for view, name in ((self.table, "Probability table"), (self.tree, "CPT-tree")):
            view.setAccessibleName(name)
            view.setItemDelegate(RowDelegate(view))
            view.setTabKeyNavigation(False)
            view.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
            view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
            view.setMinimumHeight(76)
            copy = QShortcut(QKeySequence.StandardKey.Copy, view, self.copy)
            copy.setContext(Qt.ShortcutContext.WidgetShortcut)
        heading = row((self.given, 1), self.copy_button)
        self.listing = panel(
            column(self.note, rule(), heading, (self.table, 1), (self.tree, 1), self.empty_rows, gap=3)
        )
        self._layout = column(self.member_picker, self.part_picker, self.caption, self.detail, gap=4)
        self._layout.addWidget(self.listing, 1000)
        self._layout.addStretch(1)
        self.setLayout(self._layout)

    def set_node(self, model: Model, name: str, member: int | None = None, part: int | None = None) -> None:
        """A committee's `member` and a multinet's `part` stay as they were unless given."""
        wanted, part = self._wanted if member is None else member, self.part if part is None else part
        if (self._model, self._name, self._wanted, self.part) != (model, name, wanted, part):
            self._model, self._name, self._wanted, self.part = model, name, wanted, part
            self._show()

    def set_case(self, evidence: States | None, marginals: Marginals | None = None) -> None:
        """Call it with None before `set_node` brings another model."""
        if evidence is not None or self._evidence is not None:
            entered = evidence is not None and bool((evidence != UNKNOWN).any())
            self._evidence, self._marginals = evidence, (marginals or {}) if entered else {}
            self._light()

    def clear(self) -> None:
        self._model = self._member = self._evidence = None
        self._marginals = {}
        self._wanted = self.part = 0
        self._set_rows(None)

    def copy(self) -> None:
        if self.rows is None:
            return
        lines = cells(self.rows.variable, self.rows.rows)

        def text(progress: Progress) -> str:
            return delimited_text(line for line in lines if not progress())  # type: ignore[func-returns-value]

        self._jobs.start((self, "copy"), "Copying", text, QGuiApplication.clipboard().setText)

    def _choose_member(self, member: int) -> None:
        self._wanted = member
        self._show()

    def _choose_part(self, part: int) -> None:
        self.part = part
        self._show()
        self.part_chosen.emit(part)

    def _show(self) -> None:
        model, name = self._model, self._name
        if model is None:
            return
        having = [
            n for n, member in enumerate(model.members) if any(v.name == name for v in member.variables)
        ]
        self.member_picker.setVisible(len(model.members) > 1 and bool(having))
        if not having:
            self._show_unused(model.findings[model.index[name]])
            return
        self.member_picker.set_choices((n, member_title(model, n)) for n in having)
        self.member_picker.set_value(self._wanted if self._wanted in having else having[0])
        member = self._member = model.members[self.member_picker.value]
        node = [variable.name for variable in member.variables].index(name)
        self.part = min(self.part, len(model.classes) - 1)
        self.part_picker.setVisible(member.is_multinet and name != model.outcome.name)
        self.part_picker.set_choices(
            (n, f"Where the outcome is {label}") for n, label in enumerate(model.classes)
        )
        self.part_picker.set_value(self.part)
        variable, cpt = member.variables[node], member.part(self.part).cpts[node]
        if isinstance(cpt, Table):
            self._show_table(variable, TableRows(member.variables, cpt))
        else:
            self._show_tree(variable, TreeRows(member.variables, cpt))
        self.listing.setVisible(bool(cpt.parents))
        self._light()

    def _show_unused(self, variable: Variable) -> None:
        self._member = None
        self._set_rows(None)
        self.part_picker.hide()
        self.listing.hide()
        total = sum(variable.counts)
        self.caption.setText(f"In the training table: {patients(total)}" if total else "")
        self.bars.set_distribution(
            variable, [count / total for count in variable.counts] or [0.0] * variable.size
        )
        self._fit()

    def _show_table(self, variable: Variable, rows: TableRows) -> None:
        counts, size = rows.table.patients, len(rows.table.probabilities)
        empty = 0 if counts is None or not counts.any() else int((counts == 0).sum())
        self.empty_rows.setText(f"Show {empty:,} without patients")
        self.empty_rows.setVisible(empty > 0)
        self.given.setText("Given " + "  ·  ".join(breakable(parent.display_name) for parent in rows.parents))
        self._set_rows(TableModel(variable, rows, np.arange(0), np.zeros(size, dtype=bool)))

    def _show_tree(self, variable: Variable, rows: TreeRows) -> None:
        self.empty_rows.hide()
        self.given.setText("Splits pass M > φ, in bits. Patients on the right.")
        model = TreeModel(variable, rows)
        self._set_rows(model)
        for position in rows.opening(OPEN_BRANCHES):
            self.tree.expand(model.index_of(position))

    def _set_rows(self, rows: TableModel | TreeModel | None) -> None:
        for view, kind in ((self.table, TableModel), (self.tree, TreeModel)):
            replaced = view.selectionModel()
            view.setModel(rows if isinstance(rows, kind) else None)
            view.setVisible(isinstance(rows, kind))
            if replaced is not None and replaced is not view.selectionModel():
                replaced.deleteLater()
            if isinstance(rows, kind):
                view.selectionModel().currentChanged.connect(self._show_row)
        self.rows = rows

    def _light(self) -> None:
        """Mark what the case reaches, and select the row that holds most patients among those."""
        rows, model, member = self.rows, self._model, self._member
        if rows is None or model is None or member is None:
            return
        case = None if self._evidence is None else member_case(model, member, self._evidence)
        view: QAbstractItemView
        if isinstance(rows, TreeModel):
            view, rows.lit = self.tree, rows.rows.lit(case)
            for position in rows.lit:
                self.tree.expand(rows.index_of(position))
            current = rows.index_of(rows.lit[-1] if rows.lit else 0)
            theirs = int(bool(rows.lit) and rows.rows.tested(rows.lit[-1]) is None)
        else:
            view, lit, counts = self.table, rows.rows.lit(case), rows.rows.table.patients
            every = counts is None or not counts.any() or self.empty_rows.isChecked()
            # A row that the case reaches shows even without patients, unless it is one of very many.
            shown = np.ones_like(lit) if counts is None or every else (counts > 0) | (lit & (lit.sum() <= 20))
            rows.beginResetModel()
            rows.lit, rows.shown = lit, np.flatnonzero(shown)
            rows.endResetModel()
            current = rows.index(int(np.argmax(lit[shown] * (1 if counts is None else counts[shown] + 1))))
            theirs = int(lit.sum())
        self.note.setVisible(self._name in self._marginals)
        if self._name in self._marginals:
            view.selectionModel().clear()
            self._show_patient(model, rows.variable, theirs)
        else:
            self._show_row(current)
            view.setCurrentIndex(current)
        view.scrollTo(current)
        view.viewport().update()

    def _show_patient(self, model: Model, variable: Variable, rows: int) -> None:
        """The patient's probabilities, as Diagnose gives them, and why no row of the table need match."""
        shares = self._marginals[self._name]
        if variable.name in model.index:
            shares = np.bincount(model.state_map(variable), shares, variable.size).astype(float)
        self.caption.setText("The patient on Diagnose, from all their findings")
        self.bars.set_distribution(variable, shares.tolist())
        self.note.setText(_ONE_ROW if rows == 1 else _SOME_ROWS if rows else _NO_ROW)
        self._fit()

    def _show_row(self, index: QModelIndex) -> None:
        if self.rows is None or not index.isValid():
            return
        shown = self.rows.row(index)
        where = breakable("; ".join(shown.conditions))
        if shown.patients is None:
            self.caption.setText(f"Given {where}" if where else "With nothing given")
        else:
            self.caption.setText(
                patients(shown.patients).capitalize() + (f" with {where}" if where else " in all")
            )
        self.bars.set_distribution(self.rows.variable, shown.probabilities)
        self._fit()

    def _fit(self) -> None:
        """The bars get the height they need, up to a share of the panel; rows get that of the longest."""
        width = self.width() - 12
        most = self.height() * 0.36 if self.listing.isVisibleTo(self) else self.height() - 70
        self.detail.setMaximumHeight(min(self.bars.heightForWidth(width) + 2, max(int(most), 60)))
        self.detail.setMinimumHeight(min(self.detail.maximumHeight(), 38))
        self._layout.setStretchFactor(self.detail, 100_000)
        if isinstance(self.rows, TableModel):
            longest = "  ·  ".join(max(parent.states, key=len) for parent in self.rows.rows.parents)
            text = QFontMetrics(font(12)).boundingRect(0, 0, max(width - 14, 40), 0, WRAP, breakable(longest))
            self.table.verticalHeader().setDefaultSectionSize(row_height(text.height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()


def member_title(model: Model, number: int) -> str:
    return (
        f"{number + 1}. {model.members[number].name or 'Member'} (weight {model.pooling.weights[number]:.0%})"
    )
