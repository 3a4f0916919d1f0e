"""Any member, or a mixture of them, as one network of plain tables with exactly the same posterior.

A multinet becomes one network in which the outcome is a parent of every finding. Two things stand in the way,
and helper nodes remove both. A helper has the states of its finding, and passes its value on to it.

- The parts may order findings differently, so that their union has cycles. A finding then gets an early
  helper, which holds its value for the outcomes whose parents are already placed.
- A tree that tests many parents would make a vast table. Its branches then become helpers, and the
  size stays in proportion to the tree's.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.formats.networks.node import MOST_CELLS
from workbench.core.model.model import Member
from workbench.core.model.network import LEAF, Table, Tree
from workbench.core.progress import Progress

WHOLE_TABLE = 20_000  # cells; a finding whose table is no larger needs no helpers for its size
HELPER_TABLE = 1_000  # cells that a table may reach when its finding needs them


@dataclass(frozen=True, eq=False)
class Factor:
    """A distribution over one finding's states, for each configuration of some nodes."""

    inputs: tuple[int, ...]
    values: Floats  # an axis for each input, then the states


class Flat:
    """A member's variables, then the helpers, each with its factor."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = list(variables)
        self.outcome = len(variables) - 1
        self.factors: dict[int, Factor] = {}
        self._names = {variable.name for variable in variables}
        self._cells = 0

    def cells(self, node: int, inputs: Iterable[int]) -> int:
        return self.variables[node].size * math.prod(self.variables[other].size for other in set(inputs))

    def check_room(self, node: int, inputs: Iterable[int]) -> None:
        cells = self.cells(node, inputs)
        if self._cells + cells > MOST_CELLS:
            raise WorkbenchError(
                f"The network is too large to export: the table of '{self.variables[node].name}' has "
                f"{cells:,} cells, which makes {self._cells + cells:,} so far. The limit is {MOST_CELLS:,}."
            )

    def define(self, node: int, factor: Factor) -> None:
        self.check_room(node, factor.inputs)
        self._cells += factor.values.size
        self.factors[node] = factor

    def add_helper(self, stem: str, states: tuple[str, ...]) -> int:
        number = 1
        while (name := f"aux_{stem}_{number}") in self._names:
            number += 1
        self._names.add(name)
        self.variables.append(Variable(name, states, auxiliary=True))
        return len(self.variables) - 1

    def delegate(self, node: int, factor: Factor) -> Factor:
        """Hand a factor of this node to a new helper. Returns the factor that copies the helper."""
        variable = self.variables[node]
        helper = self.add_helper(variable.name, variable.states)
        self.define(helper, factor)
        return Factor((helper,), np.eye(variable.size))


def flatten_member(member: Member, progress: Progress) -> Flat:
    flat, count = Flat(member.variables), len(member.variables)
    for node in [count - 1] if member.is_multinet else range(count):
        cpt = member.parts[0].cpts[node]
        flat.define(node, _factor(flat, node, cpt, range(count), _budget(flat, node, cpt.parents)))
    if member.is_multinet:
        _merge_parts(flat, member, progress)
    return flat


def _merge_parts(flat: Flat, member: Member, progress: Progress) -> None:
    """Place the findings in an order that suits every part, with early helpers where there is none."""
    outcome = len(member.variables) - 1
    shape = (len(member.parts), outcome)
    children: list[list[list[int]]] = [[[] for _ in range(outcome)] for _ in member.parts]
    awaited, awaiting, to_do = np.zeros(shape, int), np.zeros(shape, int), np.ones(shape, bool)
    for value, part in enumerate(member.parts):
        for parent, child in part.arcs:
            children[value][parent].append(child)
            awaited[value, parent] += 1
            awaiting[value, child] += 1
    source = list(range(outcome))  # the node to read a finding from: its latest helper, or at last itself
    earlier: dict[int, Factor] = {}
    while to_do.any():
        progress(1 - to_do.mean())
        ready = to_do & (awaiting == 0)
        whole = to_do.any(axis=0) & (ready == to_do).all(axis=0)
        node = int(whole.argmax() if whole.any() else (ready * awaited).sum(axis=0).argmax())
        cpts = {int(value): member.parts[value].cpts[node] for value in np.flatnonzero(ready[:, node])}
        rest = earlier.get(node)
        inputs = [source[parent] for cpt in cpts.values() for parent in cpt.parents]
        budget = _budget(flat, node, [outcome, *inputs, *(rest.inputs if rest else ())])
        branches = {value: _factor(flat, node, cpt, source, budget) for value, cpt in cpts.items()}
        factor = _branch(flat, node, outcome, branches, rest, budget)
        if whole[node]:
            flat.define(node, factor)
            source[node] = node
        else:
            earlier[node] = flat.delegate(node, factor)
            source[node] = earlier[node].inputs[0]
        for value in cpts:
            to_do[value, node] = False
            awaiting[value, children[value][node]] -= 1


def _budget(flat: Flat, node: int, inputs: Iterable[int]) -> int:
    return WHOLE_TABLE if flat.cells(node, inputs) <= WHOLE_TABLE else HELPER_TABLE


def _factor(flat: Flat, node: int, cpt: Table | Tree, source: Sequence[int], budget: int) -> Factor:
    if isinstance(cpt, Table):
        inputs = tuple(source[parent] for parent in cpt.parents)
        return Factor(inputs, cpt.probabilities.reshape([flat.variables[n].size for n in (*inputs, node)]))
    below: dict[int, Factor] = {}
    for position in reversed(range(len(cpt.split))):  # branches come after their split
        if cpt.split[position] == LEAF:
            below[position] = Factor((), cpt.probabilities[position])
        else:
            tested, first = source[cpt.split[position]], int(cpt.first[position])
            branches = {state: below.pop(first + state) for state in range(flat.variables[tested].size)}
            below[position] = _branch(flat, node, tested, branches, None, budget)
    return below[0]


def _branch(
    flat: Flat, node: int, tested: int, branches: dict[int, Factor], rest: Factor | None, budget: int
) -> Factor:
    """The factor that follows `branches[state of tested]`, and `rest` for the other states."""
    # No helper can make a table smaller than one that chooses between two other helpers.
    size = flat.variables[node].size
    budget = max(budget, flat.cells(node, [tested]) * size * size)
    group: dict[int, Factor] = {}
    inputs = {tested, *(rest.inputs if rest else ())}
    for state, factor in branches.items():
        if (
            flat.cells(node, (tested, *factor.inputs)) * size
            > budget
            < flat.cells(node, (*inputs, *factor.inputs))
        ):
            factor = flat.delegate(node, factor)
        if group and flat.cells(node, (*inputs, *factor.inputs)) > budget:
            rest, group = flat.delegate(node, _join(flat, node, tested, group, rest)), {}
            inputs = {tested, *rest.inputs}
        group[state] = factor
        inputs.update(factor.inputs)
    return _join(flat, node, tested, group, rest)


def _join(flat: Flat, node: int, tested: int, branches: dict[int, Factor], rest: Factor | None) -> Factor:
    factors = [*branches.values(), *([rest] if rest else [])]
    others = sorted({other for factor in factors for other in factor.inputs})
    flat.check_room(node, (tested, *others))
    shape = [flat.variables[axis].size for axis in (tested, *others, node)]
    values = np.full(shape, 1 / shape[-1])  # where no branch applies, the value is never used
    for state in range(shape[0]):
        if factor := branches.get(state, rest):
            in_order = factor.values.transpose(*np.argsort(factor.inputs), -1)
            spread = [
                size if other in factor.inputs else 1 for other, size in zip(others, shape[1:], strict=False)
            ]
            values[state] = in_order.reshape(*spread, -1)
    return Factor((tested, *others), values)
