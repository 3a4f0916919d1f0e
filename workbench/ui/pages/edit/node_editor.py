"""The chosen node: its name, role, states and probabilities."""

from functools import partial
from itertools import count

from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from workbench.core.data.cells import cell_text
from workbench.core.data.interval_names import lower_bounds_in
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.findings import read_number
from workbench.core.model import editing
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.roles import Role, role_of
from workbench.ui.pages.edit.editor import Change, Editor
from workbench.ui.pages.edit.table_editor import TableEditor
from workbench.ui.style.theme import icon
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.layout import STRETCH, Collapsible, add, clear, column, row, scrolled
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import Label, button, literal, tooltip

_ROLES = {
    "target": "A disease, which the differential ranks",
    "observable": "A finding that can be entered, and suggested as a test",
    "hidden": "Part of the mechanism, which nobody observes",
}
_STATE_HEIGHT, _STATES_IN_SIGHT = 32, 4


class NodeEditor(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.name = Field("The node's name")
        self.role = Segmented("The node's role", [(role, role.title()) for role in _ROLES])
        for role, tip in _ROLES.items():
            self.role.buttons[role].setToolTip(tooltip(tip))
        self.states: list[tuple[Field, QCheckBox, QPushButton]] = []
        self._lines = column(gap=2)
        self._list = scrolled(column(self._lines, STRETCH))
        self.add_state = button("Add a state", self._add_state, "link")
        self.bounds = Field("Where each state starts", "such as 0; 240; 350")
        self.guess = button("", lambda: self._set_bounds(self._guessed), "link")
        self._guessed = ""
        about = Label(
            "Where each state starts, in the order above. The lowest may be left out.", "hint", wrap=True
        )
        self.numbers = Collapsible("Take numbers", column(about, row((self.bounds, 1), self.guess), gap=2))
        self.refusal, self.table = NoticeBar(), TableEditor(editor)
        self._shown: str | None = None
        heading = row(Label("States", "heading"), STRETCH, self.add_state)
        top = row((self.name, 1), self.role)
        self.setLayout(
            column(top, self.refusal, heading, self._list, self.numbers, (self.table, 1), gap=6, margin=8)
        )
        self.name.committed.connect(self._rename)
        self.role.chosen.connect(self._set_role)
        self.bounds.committed.connect(self._set_bounds)

    @property
    def variable(self) -> Variable:
        assert self.editor.node is not None
        return self.editor.network.variables[self.editor.node]

    def edit_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def forget_typing(self) -> None:
        """Drop what is half typed, since its node is no longer the one on show."""
        for field in (self.name, self.bounds, *(field for field, _, _ in self.states)):
            field.forget()

    def show_node(self) -> None:
        variable = self.variable
        if len(self.states) != len(variable.labels):
            clear(self._lines)
            self.states = [self._state_line(state) for state in range(len(variable.labels))]
            self._list.setFixedHeight(_STATE_HEIGHT * min(len(self.states), _STATES_IN_SIGHT) + 2)
        guess = None if variable.is_number else lower_bounds_in(variable.labels)
        if variable.name != self._shown:
            self.forget_typing()
            self.numbers.set_expanded(variable.is_number or guess is not None)
        self._shown, self._guessed = variable.name, "; ".join(map(cell_text, guess or ()))
        self.name.show_text(variable.display_name)
        self.role.set_value(role_of(variable))
        for (field, fault, remove), label in zip(self.states, variable.labels, strict=True):
            field.show_text(label)
            fault.setVisible(bool(variable.faults))
            fault.setChecked(label in variable.faults)
            fault.setEnabled(variable.faults != (label,))
            remove.setEnabled(len(self.states) > 2)
        self.bounds.show_text("; ".join(map(cell_text, variable.cuts or ())))
        self.guess.setText(literal(f"Use {self._guessed}"))
        self.guess.setVisible(0 < len(self._guessed) < 40)
        self.refusal.dismiss()
        self.table.show_node()

    def _state_line(self, state: int) -> tuple[Field, QCheckBox, QPushButton]:
        field, fault = Field(f"State {state + 1}"), QCheckBox("Diagnosis")
        fault.setToolTip(tooltip("Rank this state in the differential"))
        remove = button("", partial(self._remove_state, state), "quiet", "Remove this state")
        remove.setIcon(icon("close"))
        remove.setAccessibleName(f"Remove state {state + 1}")
        field.setFixedHeight(_STATE_HEIGHT - 2)
        field.committed.connect(partial(self._rename_state, state))
        fault.clicked.connect(self._set_faults)
        add(self._lines, row((field, 1), fault, remove))
        return field, fault, remove

    def _apply(self, text: str, change: Change, field: Field | None = None) -> bool:
        if problem := self.editor.apply(text, change):
            self.refusal.say(problem, "error")
            if field is not None:
                field.mark_wrong()
        return not problem

    def _rename(self, text: str) -> None:
        name, node = self.variable.name, self.editor.node or 0
        if self._apply(f"Rename {name}", lambda network: editing.rename_node(network, name, text), self.name):
            self.editor.follow_rename(name, self.editor.network.variables[node].name)

    def _set_role(self, role: Role) -> None:
        name = self.variable.name
        if not self._apply(
            f"Change the role of {name}", lambda network: editing.set_role(network, name, role)
        ):
            self.role.set_value(role_of(self.variable))

    def _set_faults(self) -> None:
        name, labels = self.variable.name, self.variable.labels
        faults = [
            label for label, (_, fault, _) in zip(labels, self.states, strict=True) if fault.isChecked()
        ]
        self._apply(f"Change the diagnoses of {name}", lambda n: editing.set_role(n, name, "target", faults))

    def _add_state(self) -> None:
        name, labels = self.variable.name, self.variable.labels
        label = next(f"state {n}" for n in count(len(labels) + 1) if f"state {n}" not in labels)
        if self._apply(f"Add a state to {name}", lambda network: editing.add_state(network, name, label)):
            self.states[-1][0].setFocus()
            self.states[-1][0].selectAll()

    def _rename_state(self, state: int, text: str) -> None:
        name, label, field = self.variable.name, self.variable.labels[state], self.states[state][0]
        self._apply(
            f"Rename {label}", lambda network: editing.rename_state(network, name, label, text), field
        )

    def _remove_state(self, state: int) -> None:
        name, label = self.variable.name, self.variable.labels[state]
        self._apply(f"Remove {label}", lambda network: editing.remove_state(network, name, label))

    def _set_bounds(self, text: str) -> None:
        name = self.variable.name

        def change(network: BayesianNetwork) -> BayesianNetwork:
            words = text.replace(";", " ").replace(", ", " ").split()
            return editing.set_bounds(network, name, [read_number(word, "A bound") for word in words] or None)

        self._apply(f"Change the bounds of {name}", change, self.bounds)
