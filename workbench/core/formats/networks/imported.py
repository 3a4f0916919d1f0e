"""Assemble the nodes that were read from a file into a network."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.interval_names import read_intervals
from workbench.core.data.notice import Notice
from workbench.core.data.variable import Variable
from workbench.core.formats.model_checks import find_cycle
from workbench.core.formats.networks.naming import read_note, unquoted
from workbench.core.formats.networks.node import FileFault, Node, Nodes, parent_states
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.network import Table
from workbench.core.model.roles import with_role
from workbench.core.phrases import quoted

# Published tables are rounded: three states of 0.33 pass, and are scaled to sum to 1.
SUM_TOLERANCE = 0.021
_WORTH_SAYING = 1e-4
_MOST_REMARKS = 5


@dataclass(frozen=True, eq=False)
class ImportedNetwork(BayesianNetwork):
    notices: tuple[Notice, ...] = ()


def assemble(nodes: Nodes, file_name: str) -> ImportedNetwork:
    """Check what only the whole network shows, and restore what our own export renamed."""
    found = list(nodes.by_name.values())
    for node in found:
        if not node.table_line:
            raise FileFault(node.line, f"{quoted(node.name)} has no table; the file may be cut short")
    if cycle := find_cycle({node.name: node.parents for node in found}):
        raise FileFault(nodes.by_name[cycle[0]].table_line, f"the arcs make a cycle, {' → '.join(cycle)}")
    place = {node.name: position for position, node in enumerate(found)}
    scaled = [_scaled(node, nodes) for node in found]
    variables: dict[str, Variable] = {}
    orders: dict[str, tuple[int, ...]] = {}
    for node in found:
        variable, orders[node.name] = _variable(node, nodes)
        if node.role:  # GeNIe's own marks outrank our note, as they may have been changed there
            faults = [
                x
                for x, s in zip(variable.labels, orders[node.name], strict=False)
                if node.states[s] in node.faults
            ]
            variable = with_role(variable, node.role if variable.usable else "hidden", faults)
        if variables.setdefault(variable.name, variable) is not variable:
            raise FileFault(node.line, f"there are two nodes named {quoted(variable.name)}")
    tables = tuple(
        Table(tuple(map(place.__getitem__, node.parents)), _in_order(table, node, orders))
        for node, table in zip(found, scaled, strict=True)
    )
    positions = {name: node.position for name, node in zip(variables, found, strict=True) if node.position}
    remarks = nodes.remarks[:_MOST_REMARKS]
    if more := len(nodes.remarks) - len(remarks):
        remarks.append(f"There are {more:,} more such notes.")
    notices = tuple(Notice("import", remark) for remark in remarks)
    return ImportedNetwork(file_name, tuple(variables.values()), tables, positions, notices=notices)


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


def _in_order(table: Floats, node: Node, orders: Mapping[str, tuple[int, ...]]) -> Floats:
    axes = [orders[name] for name in (*node.parents, node.name)]
    return table.reshape([len(axis) for axis in axes])[np.ix_(*axes)].reshape(table.shape)


def _variable(node: Node, nodes: Nodes) -> tuple[Variable, tuple[int, ...]]:
    """The node's variable, and for each of its states the place in the file: intervals are made to rise."""
    as_listed = tuple(range(len(node.states)))
    if node.note:
        if restored := read_note(node.note, node.name, node.states):
            return restored, as_listed
        nodes.remarks.append(
            f"{quoted(node.name)} was edited after its export, so it keeps the file's names."
        )
    (name,), states = unquoted((node.name,)), unquoted(node.states)
    variable, order = Variable(name, states, title="" if node.label == node.name else node.label), as_listed
    if node.bounds:
        low, *cuts, high = node.bounds
        variable = replace(
            variable, cuts=tuple(cuts), span=(low, high) if math.isfinite(high - low) else None
        )
    elif intervals := read_intervals(states):
        order = intervals.order
        variable = replace(variable, labels=intervals.labels, cuts=intervals.cuts, span=intervals.span)
    # A table from the same program spells the states as the file does.
    aliases = {
        spelling: label
        for label, state in zip(variable.labels, order, strict=True)
        if label != node.states[state]
        for spelling in (node.states[state], states[state], f"'{states[state]}'")
        if spelling not in variable.labels
    }
    return replace(variable, aliases=aliases), order
