"""What differs from clinic to clinic: how common each outcome is, and what each test costs."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QAbstractItemView, QBoxLayout, QHeaderView, QStyledItemDelegate, QWidget

from workbench.core.data.cells import cell_text
from workbench.core.diagnosis.adjusted import AdjustedModel
from workbench.core.diagnosis.findings import read_number
from workbench.core.diagnosis.next_tests import read_costs
from workbench.core.errors import WorkbenchError
from workbench.core.report.wording import percent
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.style.theme import theme
from workbench.ui.widgets.layout import MARGIN, STRETCH, Item, column, panel, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.table import LEFT, RIGHT, ROOT, Index, Role, TableView
from workbench.ui.widgets.text import Label, button, tooltip


class _Figures(QAbstractTableModel):
    """Rows of text whose last column can be typed in. Where nothing is typed, it shows the default, muted."""

    def __init__(
        self, parent: QWidget, headings: Sequence[str], edited: Callable[[int, str], object]
    ) -> None:
        super().__init__(parent)
        self._headings, self._edited = headings, edited
        self._rows: list[list[str]] = []
        self._typed: list[str] = []

    def put(self, rows: list[list[str]], typed: list[str]) -> None:
        if rows and len(rows) == len(self._rows):  # a reset would lose the cursor's place
            self._rows, self._typed = rows, typed
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self._headings) - 1))
        else:
            self.beginResetModel()
            self._rows, self._typed = rows, typed
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def _is_typed_in(self, index: Index) -> bool:
        return index.column() == len(self._headings) - 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self._is_typed_in(index) else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text, typed = self._rows[index.row()][index.column()], self._typed[index.row()]
        if role == Role.DisplayRole:
            return (typed or text) if self._is_typed_in(index) else text
        if role == Role.EditRole:
            return typed
        if role == Role.ForegroundRole and self._is_typed_in(index):
            return QColor(theme.colors.accent if typed else theme.colors.faint)
        if role == Role.ToolTipRole:
            return "Click to type a figure." if self._is_typed_in(index) else tooltip(text)
        return (RIGHT if index.column() else LEFT) if role == Role.TextAlignmentRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value.strip() != self._typed[index.row()]:
            self._edited(index.row(), value.strip())
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        return {
            Role.DisplayRole: self._headings[section],
            Role.TextAlignmentRole: RIGHT if section else LEFT,
        }.get(Role(role))


class _Box(QStyledItemDelegate):
    """Makes a cell look like the field that it becomes."""

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        painter.save()
        painter.setPen(QColor(theme.colors.accent if index.data(Role.EditRole) else theme.colors.outline))
        painter.drawRect(option.rect.adjusted(0, 1, -1, -2))
        painter.restore()


def _table(name: str, figures: _Figures) -> TableView:
    table = TableView(name)
    table.setModel(figures)
    table.setItemDelegateForColumn(figures.columnCount() - 1, _Box(table))
    table.setAlternatingRowColors(False)
    table.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
    table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return table


_ABOUT_PREVALENCE = (
    "A clinic differs from a study. Under Here, type the percentage of your patients who have an outcome. "
    "The other outcomes share the rest."
)
_ABOUT_COSTS = (
    "In money, minutes or discomfort, but one unit throughout. A finding with no cost counts as 1. "
    "Next tests are then ranked per cost."
)


def _side(title: str, link: QWidget, about: str, *items: Item) -> QBoxLayout:
    return column(
        row(Label(title, "heading"), STRETCH, link), Label(about, "muted", wrap=True), *items, gap=4
    )


class Clinic(QWidget):
    """The clinic's prevalence and costs. They outlast a patient, and go in the cases file, not the model."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._typed: dict[str, str] = {}  # each outcome's prevalence as typed, which may be wrong
        self._shares = _Figures(self, ("Outcome", "In the model", "Here"), self._set_prevalence)
        self._costs = _Figures(self, ("Finding", "Cost"), self._set_cost)
        self.prevalence, self.costs = _table("Local prevalence", self._shares), _table("Costs", self._costs)
        self.cost_notice = NoticeBar()
        self.reset = button("Use the model's", lambda: session.set_prevalence({}), "link")
        self.clear_costs = button("Clear", lambda: session.set_costs({}, False), "link")
        prevalence = _side("Local prevalence", self.reset, _ABOUT_PREVALENCE, (self.prevalence, 1))
        costs = _side("Cost of each test", self.clear_costs, _ABOUT_COSTS, self.cost_notice, (self.costs, 1))
        self._local = panel(prevalence)
        self.setLayout(row((self._local, 1), (costs, 1), gap=24, margin=MARGIN))
        session.model_changed.connect(self._show)
        session.clinic_changed.connect(self._show)
        self._show()

    def edit_prevalence(self) -> None:
        model = self.session.model
        assert model is not None
        wanted = next(iter(self._typed), model.card.positive)
        self.prevalence.setFocus()
        place = model.classes.index(wanted) if wanted in model.classes else 0
        self.prevalence.setCurrentIndex(self._shares.index(place, 2))

    def _show(self) -> None:
        session = self.session
        model, about = session.model, session.baseline
        self._local.setVisible(
            session.network is None
        )  # several targets have their prevalence in the network
        if model is None or about is None:
            self._shares.put([], [])
            self._costs.put([], [])
            return
        if not session.prevalence_problem:
            self._typed = {label: f"{cell_text(share * 100)}%" for label, share in session.prevalence.items()}
        trained = AdjustedModel.of(model).prevalence
        try:
            here = [
                percent(share) for share in AdjustedModel.of(model, session.prevalence or None).prevalence
            ]
        except WorkbenchError:  # set for an earlier model; the answer says what is wrong
            here = [""] * len(trained)
        self._shares.put(
            [
                [label, percent(share), text]
                for label, share, text in zip(model.classes, trained, here, strict=True)
            ],
            [self._typed.get(label, "") for label in model.classes],
        )
        findings = [session.inputs[name] for name in session.used]
        self._costs.put(
            [[finding.display_name, "1"] for finding in findings],
            [cell_text(session.costs.get(finding.name, "")) for finding in findings],
        )
        self.reset.setEnabled(bool(self._typed))
        self.clear_costs.setEnabled(bool(session.costs))

    def _set_prevalence(self, place: int, text: str) -> None:
        model = self.session.model
        assert model is not None
        # With two outcomes, either figure settles the other.
        kept = self._typed if len(model.classes) > 2 or not text else {}
        self._typed = {label: typed for label, typed in {**kept, model.classes[place]: text}.items() if typed}
        try:
            shares = {label: _read_share(label, typed) for label, typed in self._typed.items()}
            AdjustedModel.of(model, shares or None)
        except WorkbenchError as error:
            self.session.set_prevalence({}, error.message)
        else:
            self.session.set_prevalence(shares)

    def _set_cost(self, place: int, text: str) -> None:
        model, about = self.session.model, self.session.baseline
        assert model is not None and about is not None
        finding = self.session.inputs[self.session.used[place]]
        costs = {name: cost for name, cost in self.session.costs.items() if name != finding.name}
        try:
            if text:
                costs[finding.name] = read_number(text, f"The cost of {finding.display_name}")
                read_costs(
                    self.session.network.as_findings if self.session.network else model,
                    {finding.name: costs[finding.name]},
                )
        except WorkbenchError as error:
            self.cost_notice.say(error.message, "error")
        else:
            self.cost_notice.dismiss()
            self.session.set_costs(costs, bool(costs))


def _read_share(label: str, text: str) -> float:
    number = read_number(text, f"The prevalence of '{label}'", "%")
    if not 0 < number < 100:
        raise WorkbenchError(f"The prevalence of '{label}' must be above 0% and below 100%.")
    return number / 100
