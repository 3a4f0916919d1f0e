"""A node's table or CPT-tree as rows to show, and the ones that a case can reach."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from workbench.core.arrays import Mask
from workbench.core.data.variable import MEASURED, UNKNOWN, States, Variable
from workbench.core.model.model import Member, Model
from workbench.core.model.network import LEAF, Table, Tree


def member_case(model: Model, member: Member, evidence: States) -> list[int]:
    """A case in the member's own states, with the outcome unknown."""
    states = []
    for variable in member.variables[:-1]:
        state = int(evidence[model.index[variable.name]])
        states.append(int(model.state_map(variable)[state]) if state >= 0 else state)
    return [*states, UNKNOWN]


def _possible(variable: Variable, state: int) -> Mask:
    states = np.arange(variable.size)
    return states < len(variable.labels) if state == MEASURED else (states == state) | (state == UNKNOWN)


@dataclass(frozen=True, eq=False)
class TableRows:
    variables: tuple[Variable, ...]
    table: Table

    @cached_property
    def parents(self) -> list[Variable]:
        return [self.variables[parent] for parent in self.table.parents]

    def given(self, row: int) -> list[str]:
        """Each parent's value in a row."""
        states = np.unravel_index(row, [parent.size for parent in self.parents])
        return [parent.states[state] for parent, state in zip(self.parents, states, strict=True)]

    def conditions(self, row: int) -> list[str]:
        values = zip(self.parents, self.given(row), strict=True)
        return [f"{parent.display_name}: {value}" for parent, value in values]

    def lit(self, case: list[int] | None) -> Mask:
        """The rows that agree with the case; none if it says nothing of the parents."""
        if case is None or all(case[parent] == UNKNOWN for parent in self.table.parents):
            return np.zeros(len(self.table.probabilities), dtype=bool)
        agree = np.ones(1, dtype=bool)
        for parent in self.table.parents:
            agree = np.outer(agree, _possible(self.variables[parent], case[parent])).ravel()
        return agree


@dataclass(frozen=True, eq=False)
class TreeRows:
    variables: tuple[Variable, ...]
    tree: Tree

    @cached_property
    def above(self) -> list[int]:
        """Each position's split; -1 for the root."""
        above = [-1] * len(self.tree.split)
        for position in np.flatnonzero(self.tree.split != LEAF).tolist():
            for branch in self.branches(position):
                above[branch] = position
        return above

    def tested(self, position: int) -> Variable | None:
        split = self.tree.split[position]
        return None if split == LEAF else self.variables[split]

    def branches(self, position: int) -> range:
        tested, first = self.tested(position), int(self.tree.first[position])
        return range(first, first + tested.size) if tested else range(0)

    def value(self, position: int) -> str:
        """The label of the branch that leads here."""
        tested = self.tested(self.above[position]) if position else None
        return tested.states[position - self.tree.first[self.above[position]]] if tested else "All patients"

    def path(self, position: int) -> list[str]:
        """The conditions from the root down to here."""
        tested = self.tested(self.above[position]) if position else None
        if tested is None:
            return []
        return [*self.path(self.above[position]), f"{tested.display_name}: {self.value(position)}"]

    def test(self, position: int) -> str:
        return f"M {bits(self.tree.information[position])} > φ {bits(self.tree.threshold[position])}"

    def opening(self, most: int) -> set[int]:
        """The splits to unfold at first, from the root down, so that about `most` branches show."""
        unfolded, queue = set[int](), [0]
        for position in queue:
            branches = self.branches(position)
            if branches and (not unfolded or len(queue) + len(branches) <= most):
                unfolded.add(position)
                queue += branches
        return unfolded

    def lit(self, case: list[int] | None) -> list[int]:
        """The case's path from the root, to its leaf or to the first finding that is not known."""
        if case is None:
            return []
        path = [0]
        while (split := self.tree.split[path[-1]]) != LEAF and case[split] >= 0:
            path.append(int(self.tree.first[path[-1]]) + case[split])
        return path


def cells(variable: Variable, rows: TableRows | TreeRows) -> Iterator[list[str]]:
    """A table's rows or a tree's leaves, under their headings, for a spreadsheet."""
    given: Iterable[tuple[int, Sequence[str]]]
    if isinstance(rows, TableRows):
        cpt: Table | Tree = rows.table
        headings = [parent.display_name for parent in rows.parents]
        given = enumerate(product(*(parent.states for parent in rows.parents)))
    else:
        cpt, headings = rows.tree, ["Branch"]
        leaves = np.flatnonzero(rows.tree.split == LEAF).tolist()
        given = ((leaf, ["; ".join(rows.path(leaf)) or rows.value(leaf)]) for leaf in leaves)
    yield [*headings, *variable.states] + ([] if cpt.patients is None else ["Patients"])
    for row, values in given:
        count = [] if cpt.patients is None else [str(cpt.patients[row])]
        yield [*values, *(f"{share:.6g}" for share in cpt.probabilities[row].tolist()), *count]


def bits(value: float) -> str:
    """Information to two figures, never in exponent form."""
    return "0" if abs(value) < 5e-7 else np.format_float_positional(value, 2, fractional=False, trim="-")


def patients(count: int) -> str:
    return {0: "no patients", 1: "1 patient"}.get(int(count), f"{count:,} patients")
