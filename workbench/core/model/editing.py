"""Edits of a network. Each returns a new one, or refuses and says why; the card notes what was done."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any, get_args

import numpy as np
from msgspec import UNSET, structs
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text, spelling_key
from workbench.core.data.formulas.names import inputs_of
from workbench.core.data.notice import Remedy
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.added_tests import result_table, with_test
from workbench.core.model.bayesian_network import BayesianNetwork, Place
from workbench.core.model.model import Card
from workbench.core.model.network import Table
from workbench.core.model.roles import Role, role_of, with_role
from workbench.core.phrases import listed, named, quoted

MOST_CELLS = 2**21  # in a table that an edit makes larger
SUM_TOLERANCE = 0.0011  # three of 33.3% pass, and are scaled
TWO_STATES = ("present", "absent")


def empty_network(name: str = "This network") -> BayesianNetwork:
    return BayesianNetwork(name, (), (), card=Card(learner="built"))


# Nodes


def add_node(
    network: BayesianNetwork,
    name: str,
    states: Sequence[str] = TWO_STATES,
    role: Role = "observable",
    place: Place | None = None,
) -> BayesianNetwork:
    """With a node that has no arcs, and whose states are equally likely."""
    name = _new_name(name, network.index, "node")
    if role not in get_args(Role):
        raise WorkbenchError(f"A node's role is one of {named(get_args(Role))}, not {role!r}.")
    labels: list[str] = []
    for state in [states] if isinstance(states, str) else states:
        labels.append(_new_name(state, labels, "state"))
    if len(labels) < 2:
        raise WorkbenchError(f"{quoted(name)} needs two states or more.")
    return _edited(
        network,
        f"added the node '{name}'",
        variables=(*network.variables, with_role(Variable(name, tuple(labels)), role)),
        tables=(*network.tables, Table((), np.full((1, len(labels)), 1 / len(labels)))),
        positions=network.positions | ({name: place} if place else {}),
    )


def rename_node(network: BayesianNetwork, name: str, new: str) -> BayesianNetwork:
    node = network.find(name)
    name = network.variables[node].name
    new = _new_name(new, (other for other in network.index if other != name), "node")
    definitions = {new if key == name else key: text for key, text in network.card.definitions.items()}
    network = replace(_unread(network, name), card=structs.replace(network.card, definitions=definitions))
    return _edited(
        network,
        f"renamed '{name}' to '{new}'",
        variables=_put(network.variables, node, replace(network.variables[node], name=new, title="")),
        positions={new if key == name else key: place for key, place in network.positions.items()},
        soft_cuts={new if key == name else key: cuts for key, cuts in network.soft_cuts.items()},
        outcome=new if network.outcome == name else network.outcome,
    )


def remove_node(network: BayesianNetwork, name: str) -> BayesianNetwork:
    """Without the node. Its children's tables are averaged over it, as in `remove_arc`."""
    node = network.find(name)
    name, shares = network.variables[node].name, _shares(network, node)
    network = _unread(network, name)
    definitions = _without(network.card.definitions, name)
    network = replace(network, card=structs.replace(network.card, definitions=definitions))
    tables = [
        _averaged(network, child, node, shares) for child in range(len(network.tables)) if child != node
    ]
    return _edited(
        network,
        f"removed the node '{name}'",
        variables=network.variables[:node] + network.variables[node + 1 :],
        tables=tuple(replace(t, parents=tuple(p - (p > node) for p in t.parents)) for t in tables),
        positions=_without(network.positions, name),
        soft_cuts=_without(network.soft_cuts, name),
    )


def add_test(
    network: BayesianNetwork,
    name: str,
    sensitivity: float,
    specificity: float,
    outcome: str | None = None,
    target: str | None = None,
) -> BayesianNetwork:
    """With a test from the literature as a child of one node.

    `outcome` is that node or `node=state`; or a state of `target`, which is by default the only target.
    """
    target = target or (network.targets[0] if len(network.targets) == 1 else None)
    if outcome is not None and (target is None or str(outcome).partition("=")[0] in network.index):
        node, states = find_target(network, outcome)
        target, outcome = network.variables[node].name, next(iter(states), None)
    if target is None:
        choices = named(network.targets or network.names, 12)
        raise WorkbenchError(f"Say what the test is for, among {choices}.", Remedy("Name it", ask="outcome"))
    model = with_test(network.to_model(target), name, sensitivity, specificity, outcome)
    node, test = network.find(target), model.findings[-1]
    rows = result_table(test)[[model.classes.index(state) for state in network.variables[node].states]]
    return replace(
        network,
        card=structs.replace(network.card, edits=model.card.edits).unvalidated(),
        variables=(*network.variables, replace(test, positive_rates=())),
        tables=(*network.tables, Table((node,), rows)),
    )


# Roles


def set_role(network: BayesianNetwork, name: str, role: Role, faults: Sequence[str] = ()) -> BayesianNetwork:
    """With the node in this role. `faults` are the states of a target that count as a diagnosis."""
    node = network.find(name)
    old = network.variables[node]
    if role == "target" and not old.usable:
        raise WorkbenchError(f"'{old.name}' has only one state, so there is nothing to tell apart.")
    new = with_role(old, role, [old.labels[find_state(old, label)] for label in faults])
    # No probability changes, but a validation may have leaned on a finding that is now hidden.
    card = network.card if new.auxiliary == old.auxiliary else network.card.unvalidated()
    return replace(network, variables=_put(network.variables, node, new), card=card)


def set_roles(
    network: BayesianNetwork, targets: Iterable[str] | None = None, hidden: Iterable[str] | None = None
) -> BayesianNetwork:
    """With just these targets and these hidden nodes; None keeps the network's own.

    A target is a node, or `node=state` to say which of its states is the diagnosis.
    """
    roles: dict[int, Role] = {}
    faults: dict[int, list[str]] = {}
    for text in [targets] if isinstance(targets, str) else targets or ():
        node, states = find_target(network, text)
        roles[node] = "target"
        faults.setdefault(node, []).extend(states)
    for node in map(network.find, [hidden] if isinstance(hidden, str) else hidden or ()):
        if roles.setdefault(node, "hidden") != "hidden":
            raise WorkbenchError(f"'{network.variables[node].name}' cannot be both a target and hidden.")
    replaced = {role for role, given in (("target", targets), ("hidden", hidden)) if given is not None}
    for node, variable in enumerate(network.variables):
        if node in roles or role_of(variable) in replaced:
            network = set_role(network, variable.name, roles.get(node, "observable"), faults.get(node, ()))
    return network


def find_target(network: BayesianNetwork, text: str) -> tuple[int, list[str]]:
    """The node of `node` or `node=state`, and that state if one is named."""
    name, sign, label = (text, "", "") if text in network.index else str(text).partition("=")
    node = network.find(name.strip() if sign else name)
    variable = network.variables[node]
    return node, [variable.labels[find_state(variable, label)]] if sign else []


# States


def find_state(variable: Variable, label: object) -> int:
    if (state := variable.state_of(cell_text(label))) is None:
        raise WorkbenchError(
            f"{variable.display_name} has no state {quoted(cell_text(label))}. "
            f"Its states are {named(variable.labels, 70)}."
        )
    return state


def add_state(network: BayesianNetwork, name: str, label: str) -> BayesianNetwork:
    """With a state that has no probability yet, so no answer changes. Children treat it as the last one."""
    node = network.find(name)
    old = network.variables[node]
    label, count = _new_name(label, old.states, "state"), len(old.labels)
    for child in _family_of(network, node):
        _check_size(network, child, network.tables[child].probabilities.size // old.size * (old.size + 1))
    tables = list(_retabled(network, node, [*range(count), count - 1, *range(count, old.size)]))
    tables[node].probabilities[:, count] = 0
    faults = (*old.faults, label) if old.faults else ()
    new = replace(_unmeasured(old), labels=(*old.labels, label), faults=faults)
    return _restated(network, node, new, tables, f"added the state '{label}' to '{old.name}'")


def rename_state(network: BayesianNetwork, name: str, label: str, new: str) -> BayesianNetwork:
    node = network.find(name)
    old = network.variables[node]
    label = old.labels[find_state(old, label)]
    renamed = {label: _new_name(new, (other for other in old.states if other != label), "state")}
    variable = replace(
        old,
        labels=tuple(renamed.get(each, each) for each in old.labels),
        faults=tuple(renamed.get(each, each) for each in old.faults),
        aliases={alias: renamed.get(each, each) for alias, each in old.aliases.items()},
    )
    edit = f"renamed the state '{label}' of '{old.name}' to '{renamed[label]}'"
    return _edited(network, edit, variables=_put(network.variables, node, variable))


def remove_state(network: BayesianNetwork, name: str, label: str) -> BayesianNetwork:
    """Without the state. The others share its probability in proportion."""
    node = network.find(name)
    old = network.variables[node]
    gone = find_state(old, label)
    if len(old.labels) <= 2:
        raise WorkbenchError(f"{quoted(old.display_name)} needs two states or more.")
    tables = list(_retabled(network, node, [state for state in range(old.size) if state != gone]))
    rest = tables[node].probabilities
    rest[~rest.any(axis=1)] = 1
    rest /= rest.sum(axis=1, keepdims=True)
    labels = old.labels[:gone] + old.labels[gone + 1 :]
    aliases = {alias: each for alias, each in old.aliases.items() if each in labels}
    new = replace(_unmeasured(old), labels=labels, aliases=aliases, faults=())
    new = with_role(new, role_of(old), [fault for fault in old.faults if fault in labels])
    return _restated(network, node, new, tables, f"removed the state '{old.labels[gone]}' of '{old.name}'")


def set_bounds(
    network: BayesianNetwork, name: str, bounds: Mapping[str, float] | Sequence[float] | None
) -> BayesianNetwork:
    """With the node taking numbers, or with None only its labels.

    `bounds` says where each state starts, by label or in the states' order. The lowest may be left out.
    """
    node = network.find(name)
    old = network.variables[node]
    if bounds is None:
        return _restated(
            network, node, _unmeasured(old), network.tables, f"removed the bounds of '{old.name}'"
        )
    lows = _lower_bounds(old, bounds)
    order = sorted(range(len(lows)), key=lows.__getitem__)
    cuts = tuple(lows[state] for state in order[1:])
    if not all(a < b for a, b in pairwise((lows[order[0]], *cuts, math.inf))):
        raise WorkbenchError(f"Each state of {quoted(old.display_name)} must start at a number of its own.")
    new = replace(_unmeasured(old), labels=tuple(old.labels[state] for state in order), cuts=cuts)
    tables = _retabled(network, node, [*order, *range(len(order), old.size)])
    return _restated(
        network, node, new, tables, f"cut '{old.name}' at {listed(list(map(cell_text, cuts)), 9)}"
    )


def _lower_bounds(variable: Variable, bounds: Mapping[str, float] | Sequence[float]) -> list[float]:
    given = list(bounds.values() if isinstance(bounds, Mapping) else bounds)
    count = len(variable.labels)
    if len(given) not in (count - 1, count) or not all(isinstance(each, Real) for each in given):
        raise WorkbenchError(
            f"Give the number at which each state of {quoted(variable.display_name)} starts: "
            f"{named(variable.labels, 20)}. The lowest may be left out."
        )
    numbers = list(map(float, given))
    if isinstance(bounds, Mapping):
        by_state = dict(zip((find_state(variable, label) for label in bounds), numbers, strict=True))
        return [by_state.get(state, -math.inf) for state in range(count)]
    if len(numbers) == count:
        return numbers
    if count == 2 and not variable.is_number:
        raise WorkbenchError(f"Say which state starts at {cell_text(numbers[0])}: {named(variable.labels)}.")
    return [-math.inf, *numbers] if numbers[0] <= numbers[-1] else [*numbers, -math.inf]


# Arcs and tables


def add_arc(network: BayesianNetwork, parent: str, child: str) -> BayesianNetwork:
    """With the arc. The child's rows are repeated for each state of the parent, so no answer changes yet."""
    tail, head = network.find(parent), network.find(child)
    parent, child, table = network.variables[tail].name, network.variables[head].name, network.tables[head]
    if tail in table.parents:
        raise WorkbenchError(f"There is already an arc from {quoted(parent)} to {quoted(child)}.")
    if path := _path(network, head, tail):
        cycle = " → ".join(network.variables[node].display_name for node in (tail, *path))
        raise WorkbenchError(f"That arc would make a cycle: {cycle}.")
    size = network.variables[tail].size
    _check_size(network, head, table.probabilities.size * size)
    wider = Table((*table.parents, tail), table.probabilities.repeat(size, axis=0))
    return _edited(network, f"added the arc '{parent}' → '{child}'", tables=_put(network.tables, head, wider))


def remove_arc(network: BayesianNetwork, parent: str, child: str) -> BayesianNetwork:
    """Without the arc. The child's rows are averaged, by how common each state of the parent is."""
    tail, head = network.find(parent), network.find(child)
    parent, child = network.variables[tail].name, network.variables[head].name
    if tail not in network.tables[head].parents:
        raise WorkbenchError(f"There is no arc from {quoted(parent)} to {quoted(child)}.")
    tables = _put(network.tables, head, _averaged(network, head, tail, _shares(network, tail)))
    return _edited(network, f"removed the arc '{parent}' → '{child}'", tables=tables)


def set_table(network: BayesianNetwork, name: str, probabilities: ArrayLike) -> BayesianNetwork:
    """With this table: a row for each configuration of the parents, the last parent changing fastest."""
    node = network.find(name)
    variable, table = network.variables[node], network.tables[node]
    rows, states = shape = table.probabilities.shape
    try:
        given = np.array(probabilities, np.float64)
    except (ValueError, TypeError):
        given = np.empty(0)
    if given.shape not in (shape, (rows * states,), network.grid(node).shape):
        raise WorkbenchError(
            f"The table of {quoted(variable.display_name)} needs {rows:,} × {states} numbers: a row for each "
            f"combination of its parents' states, and a column for each of {named(variable.states)}."
        )
    given = given.reshape(shape)
    if fault := next(row_faults(network, node, given), None):
        raise WorkbenchError(fault[1])
    same = (given == table.probabilities).all(axis=1, keepdims=True)
    if same.all():
        return network
    new = Table(table.parents, np.where(same, given, given / given.sum(axis=1, keepdims=True)))
    return _edited(network, f"changed the table of '{variable.name}'", tables=_put(network.tables, node, new))


def row_faults(network: BayesianNetwork, node: int, rows: Floats) -> Iterator[tuple[int, str]]:
    """Each row that is no distribution, with a sentence that says so."""
    totals, proper = rows.sum(axis=1), np.logical_and.reduce((rows >= 0) & (rows <= 1), axis=1)
    for row in np.flatnonzero(~(proper & (abs(totals - 1) <= SUM_TOLERANCE))).tolist():
        fault = f"sum to {100 * totals[row]:.6g}%, not 100%" if proper[row] else "must lie from 0 to 1 (100%)"
        where = listed([f"{name} = {state}" for name, state in row_states(network, node, row).items()], 9)
        title = quoted(network.variables[node].display_name)
        yield row, f"The probabilities of {title} {fault}{where and f', where {where}'}."


def row_states(network: BayesianNetwork, node: int, row: int) -> dict[str, str]:
    """The parents' states in one row of a node's table."""
    parents = [network.variables[parent] for parent in network.tables[node].parents]
    states = np.unravel_index(row, [parent.size for parent in parents]) if parents else ()
    return {parent.name: parent.states[state] for parent, state in zip(parents, states, strict=True)}


def _path(network: BayesianNetwork, start: int, end: int) -> list[int]:
    """A shortest path along the arcs, with both its ends; empty if there is none."""
    onward, queue = {end: end}, [end]
    for node in queue:
        fresh = [parent for parent in network.tables[node].parents if parent not in onward]
        onward.update(dict.fromkeys(fresh, node))
        queue += fresh
    path = [start] if start in onward else []
    while path and path[-1] != end:
        path.append(onward[path[-1]])
    return path


def _shares(network: BayesianNetwork, node: int) -> Floats:
    nothing = np.full(len(network.variables), UNKNOWN, np.int16)
    return network.marginals(nothing).probabilities[network.variables[node].name]


def _averaged(network: BayesianNetwork, child: int, parent: int, shares: Floats) -> Table:
    table = network.tables[child]
    if parent not in table.parents:
        return table
    rows = np.tensordot(shares, network.grid(child), (0, table.parents.index(parent)))
    rows = rows.reshape(-1, rows.shape[-1])
    return Table(tuple(p for p in table.parents if p != parent), rows / rows.sum(axis=1, keepdims=True))


def _family_of(network: BayesianNetwork, node: int) -> list[int]:
    """The node and its children: those whose tables have an axis for it."""
    return [child for child, table in enumerate(network.tables) if node in (*table.parents, child)]


def _retabled(network: BayesianNetwork, node: int, states: list[int]) -> tuple[Table, ...]:
    tables = list(network.tables)
    for child in _family_of(network, node):
        tables[child] = replace(network.with_states_taken(child, node, states), patients=None)
    return tuple(tables)


def _unmeasured(variable: Variable) -> Variable:
    """The variable without what was worked out for its present states."""
    return replace(
        variable,
        cuts=None,
        counts=(),
        span=None,
        quartiles=None,
        outcome_deciles=(),
        whole=False,
        weighted=UNSET,
    )


def _unread(network: BayesianNetwork, name: str) -> BayesianNetwork:
    """The network with nothing worked out from this node: such findings are entered directly from now on."""
    inputs = inputs_of([variable for variable in network.variables if variable.name != network.outcome])
    plain = (replace(v, formula="") if name in inputs.get(v.name, ()) else v for v in network.variables)
    return replace(network, variables=tuple(plain))


def _restated(
    network: BayesianNetwork, node: int, variable: Variable, tables: Sequence[Table], edit: str
) -> BayesianNetwork:
    variables, soft_cuts = _put(network.variables, node, variable), _without(network.soft_cuts, variable.name)
    return _edited(network, edit, variables=variables, tables=tuple(tables), soft_cuts=soft_cuts)


def _check_size(network: BayesianNetwork, node: int, cells: int) -> None:
    if cells > MOST_CELLS:
        raise WorkbenchError(
            f"The table of {quoted(network.variables[node].display_name)} would have {cells:,} cells, and "
            f"the limit is {MOST_CELLS:,}. Gather some of its causes in a hidden node."
        )


def _new_name(name: object, taken: Iterable[str], kind: str) -> str:
    text = " ".join(cell_text(name).split())
    if not text:
        raise WorkbenchError(f"A {kind} needs a name.")
    if spelling_key(text) in map(spelling_key, taken):
        raise WorkbenchError(f"There is already a {kind} named {quoted(text)}.")
    return text


def _edited(network: BayesianNetwork, edit: str, **changes: Any) -> BayesianNetwork:
    return replace(network, card=network.card.edited(edit), **changes)


def _put(items: tuple[Any, ...], place: int, item: Any) -> tuple[Any, ...]:
    return (*items[:place], item, *items[place + 1 :])


def _without(mapping: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != name}
