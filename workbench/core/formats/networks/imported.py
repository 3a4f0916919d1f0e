"""A network that was read from a file, which becomes a model once its outcome is chosen."""

import math
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from workbench.core.data.cells import parse_number, spelling_key
from workbench.core.data.notice import Notice
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.formats.model_checks import find_cycle
from workbench.core.formats.networks.naming import read_note
from workbench.core.formats.networks.node import FileFault, Floats, Node, Nodes, parent_states
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.phrases import named, quoted

# Published tables are rounded: three states of 0.33 pass, and are scaled to sum to 1.
SUM_TOLERANCE = 0.021
_WORTH_SAYING = 1e-4
_MOST_REMARKS = 5


@dataclass(frozen=True, eq=False)
class ImportedNetwork:
    file_name: str
    variables: tuple[Variable, ...]
    tables: tuple[Table, ...]  # parents are positions in `variables`
    positions: dict[str, tuple[float, float]]
    notices: tuple[Notice, ...] = ()

    @property
    def names(self) -> list[str]:
        """The nodes that can be the outcome, in the file's order."""
        return [variable.name for variable in self.variables if variable.usable and not variable.auxiliary]

    @property
    def titles(self) -> dict[str, str]:
        return {variable.name: variable.display_name for variable in self.variables}

    def to_model(self, target: str | None) -> Model:
        """The model that diagnoses this node. Its states are sorted, like any model's classes."""
        chosen = self._find(target)
        variable = self.variables[chosen]
        states = _class_order(variable)
        labels = tuple(variable.states[state] for state in states)
        outcome = replace(variable, labels=labels, cuts=None, span=None, has_gaps=False, counts=())
        order = [*(node for node in range(len(self.variables)) if node != chosen), chosen]
        place = {node: new for new, node in enumerate(order)}
        tables = tuple(
            Table(
                tuple(place[parent] for parent in self.tables[node].parents),
                self._sorted(node, chosen, states),
            )
            for node in order
        )
        findings = tuple(self.variables[node] for node in order[:-1])
        member = Member((*findings, outcome), (Network(tables),))
        card = Card(learner="imported", positive=outcome.affirmative, positions=self.positions)
        return Model(findings, outcome, (member,), card)

    def _sorted(self, node: int, outcome: int, states: list[int]) -> Floats:
        """A node's table, with the outcome's states in this order."""
        table = self.tables[node]
        family = (*table.parents, node)
        if outcome not in family:
            return table.probabilities
        grid = table.probabilities.reshape([self.variables[member].size for member in family])
        return grid.take(states, family.index(outcome)).reshape(table.probabilities.shape)

    def _find(self, target: str | None) -> int:
        """By name, else by a spelling or a title that fits only one node."""
        names = [variable.name for variable in self.variables]
        if target is None:
            raise WorkbenchError(
                f"Choose the target, the node of {self.file_name} to diagnose. {self._choices()}"
            )
        key = spelling_key(str(target))
        alike = [
            v.name for v in self.variables if key in (spelling_key(v.name), spelling_key(v.display_name))
        ]
        if target not in names and len(alike) != 1:
            close = alike or get_close_matches(str(target), self.names, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else self._choices()
            raise WorkbenchError(f"{self.file_name} has no node '{target}'. {hint}")
        chosen = names.index(target if target in names else alike[0])
        if not self.variables[chosen].usable:
            raise WorkbenchError(f"'{target}' has only one state, so there is nothing to tell apart.")
        return chosen

    def _choices(self) -> str:
        return f"It has {named(self.names, 12)}."


def _class_order(variable: Variable) -> list[int]:
    """Intervals are in order already; labels that are all numbers are sorted as numbers."""
    states = range(variable.size)
    if variable.is_number:
        return list(states)
    numbers = [number for state in variable.states if (number := parse_number(state)) is not None]
    if len(numbers) == variable.size:
        return sorted(states, key=numbers.__getitem__)
    return sorted(states, key=variable.states.__getitem__)


def assemble(nodes: Nodes, file_name: str) -> ImportedNetwork:
    """Check what only the whole network shows, and restore what our own export renamed."""
    found = list(nodes.by_name.values())
    for node in found:
        if not node.table_line:
            raise FileFault(node.line, f"{quoted(node.name)} has no table; the file may be cut short")
    if cycle := find_cycle({node.name: node.parents for node in found}):
        raise FileFault(nodes.by_name[cycle[0]].table_line, f"the arcs make a cycle, {' → '.join(cycle)}")
    place = {node.name: position for position, node in enumerate(found)}
    tables = tuple(Table(tuple(map(place.__getitem__, node.parents)), _scaled(node, nodes)) for node in found)
    variables: dict[str, Variable] = {}
    for node in found:
        variable = _variable(node, nodes)
        if variables.setdefault(variable.name, variable) is not variable:
            raise FileFault(node.line, f"there are two nodes named {quoted(variable.name)}")
    positions = {name: node.position for name, node in zip(variables, found, strict=True) if node.position}
    remarks = nodes.remarks[:_MOST_REMARKS]
    if more := len(nodes.remarks) - len(remarks):
        remarks.append(f"There are {more:,} more such notes.")
    notices = tuple(Notice("import", remark) for remark in remarks)
    return ImportedNetwork(file_name, tuple(variables.values()), tables, positions, notices)


def _scaled(node: Node, nodes: Nodes) -> Floats:
    totals = node.table.sum(axis=1)
    worst = int(abs(totals - 1).argmax())
    off = abs(totals[worst] - 1)
    if off > SUM_TOLERANCE:
        states = parent_states(node, nodes.by_name)
        row = np.unravel_index(worst, [len(names) for names in states]) if states else ()
        given = ", ".join(f"{p} = {names[s]}" for p, names, s in zip(node.parents, states, row, strict=True))
        fault = f"the probabilities of {quoted(node.name)} sum to {totals[worst]:.6g}, not 1"
        raise FileFault(node.table_line, fault + (given and f", where {given}"))
    if off > _WORTH_SAYING:
        nodes.remarks.append(
            f"Probabilities of {quoted(node.name)} that sum to {totals[worst]:.6g} were scaled to 1."
        )
    return np.ascontiguousarray(node.table / totals[:, None])


def _variable(node: Node, nodes: Nodes) -> Variable:
    if node.note:
        if restored := read_note(node.note, node.name, node.states):
            return restored
        nodes.remarks.append(
            f"{quoted(node.name)} was edited after its export, so it keeps the file's names."
        )
    variable = Variable(node.name, node.states, title="" if node.label == node.name else node.label)
    if not node.bounds:
        return variable
    low, *cuts, high = node.bounds
    return replace(variable, cuts=tuple(cuts), span=(low, high) if math.isfinite(high - low) else None)
