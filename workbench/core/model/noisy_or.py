"""Noisy-OR: each cause brings the effect about on its own, so a table needs one number for each cause.

Only the table is kept. Its numbers are read back from it, so they survive any file format.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from numbers import Real

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.editing import add_arc, find_target, set_table
from workbench.core.model.roles import healthy_state
from workbench.core.phrases import quoted


@dataclass(frozen=True, eq=False)
class NoisyOr:
    absent: int  # the node's state when nothing brings it about
    leak: float  # the chance of the effect with none of its causes
    strengths: tuple[Floats, ...]  # for each parent and state, the chance that it brings the effect about
    idle: tuple[int, ...]  # for each parent, the state in which it causes nothing

    def table(self) -> Floats:
        spared = reduce(np.multiply.outer, [1 - each for each in self.strengths], np.array(1 - self.leak))
        columns = [spared.ravel(), 1 - spared.ravel()]
        return np.column_stack(columns[::-1] if self.absent else columns)


def nearest_noisy_or(network: BayesianNetwork, node: int) -> NoisyOr:
    """The noisy-OR that agrees with a node's table in the rows that have one cause or none."""
    variable, parents = network.variables[node], network.tables[node].parents
    if variable.size != 2:
        raise WorkbenchError(f"Noisy-OR needs a node with two states, and {quoted(variable.name)} has more.")
    absent = _idle_state(network, node)
    spared, idle = network.grid(node)[..., absent], [_idle_state(network, parent) for parent in parents]
    for axis in range(len(idle)):  # a state that protects is the one that the others are measured from
        along = _along(spared, idle, axis)
        if along.max() > along[idle[axis]] + 1e-12:
            idle[axis] = int(along.argmax())
    base = float(spared[tuple(idle)])
    strengths = (np.clip(1 - _along(spared, idle, axis) / (base or 1), 0, 1) for axis in range(len(idle)))
    return NoisyOr(absent, 1 - base, tuple(each * bool(base) for each in strengths), tuple(idle))


def is_noisy_or(network: BayesianNetwork, node: int) -> bool:
    return network.variables[node].size == 2 and np.allclose(
        nearest_noisy_or(network, node).table(), network.tables[node].probabilities, rtol=0, atol=1e-9
    )


def set_noisy_or(
    network: BayesianNetwork, name: str, causes: Mapping[str, float], leak: float = 0.0
) -> BayesianNetwork:
    """With the node's table made from the strength of each cause, a node or `node=state`.

    A cause that is not yet a parent gets an arc. A parent that is left out causes nothing.
    """
    node = network.find(name)
    for what, chance in (*causes.items(), ("the leak", leak)):
        if not isinstance(chance, Real) or not 0 <= float(chance) <= 1:
            raise WorkbenchError(f"The chance for {what} must lie from 0 to 1 (100%), not {chance!r}.")
    found = [(*find_target(network, cause), chance) for cause, chance in causes.items()]
    for parent, _, _ in found:
        if parent not in network.tables[node].parents:
            network = add_arc(network, network.variables[parent].name, name)
    parents = network.tables[node].parents
    strengths = {parent: np.zeros(network.variables[parent].size) for parent in parents}
    idle = {parent: _idle_state(network, parent) for parent in parents}
    for parent, labels, chance in found:
        for state, label in enumerate(network.variables[parent].labels):
            if label in labels or (not labels and state != idle[parent]):
                strengths[parent][state] = chance
    absent = nearest_noisy_or(network, node).absent
    gate = NoisyOr(absent, float(leak), tuple(strengths.values()), tuple(idle.values()))
    return set_table(network, name, gate.table())


def _idle_state(network: BayesianNetwork, node: int) -> int:
    """The healthy state or, where the labels do not tell, the last, as GeNIe has it."""
    healthy = healthy_state(network.variables[node])
    return len(network.variables[node].labels) - 1 if healthy is None else healthy


def _along(grid: Floats, at: list[int], axis: int) -> Floats:
    return np.moveaxis(grid, axis, -1)[tuple(at[:axis] + at[axis + 1 :])]
