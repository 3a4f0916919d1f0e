"""A Bayesian network with no outcome: it can be asked about any node, or made a classifier of one."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from workbench.core.data.cells import parse_number, spelling_key
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import States, Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.inference import engine
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.model.pooling import Floats
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Marginals:
    probabilities: dict[str, Floats]  # for each node, P(state | evidence)
    log_evidence: float  # log P(evidence)
    approximate: bool


@dataclass(frozen=True, eq=False)
class BayesianNetwork:
    name: str  # for messages, such as the name of its file
    variables: tuple[Variable, ...]
    tables: tuple[Table, ...]  # parents are positions in `variables`
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)

    def marginals(self, case: Evidence | States, progress: Progress = SILENT) -> Marginals:
        """Every node's distribution, given one case with a column for each of `variables`."""
        joints = engine.joint_by_state(self._model, case, progress)
        total = float(joints.log_joint[0, 0])
        if total == -np.inf:
            verdict = "impossible, or too rare to estimate" if joints.approximate else "impossible"
            raise WorkbenchError(f"In this network these findings are {verdict}, so there is no answer.")
        shares = np.split(np.exp(joints.values[0, :, 0] - total), joints.offsets[1:-1])
        names = [variable.name for variable in self.variables]
        return Marginals(dict(zip(names, shares, strict=True)), total, joints.approximate)

    @cached_property
    def _model(self) -> Model:
        """The network as the engine takes it: every node is a finding, beside an outcome of one state."""
        outcome, network = Variable("", ("",)), Network((*self.tables, Table((), np.ones((1, 1)))))
        member = Member((*self.variables, outcome), (network,))
        return Model(self.variables, outcome, (member,), Card(learner="imported"))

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
            raise WorkbenchError(f"Choose the target, the node of {self.name} to diagnose. {self._choices()}")
        key = spelling_key(str(target))
        alike = [
            v.name for v in self.variables if key in (spelling_key(v.name), spelling_key(v.display_name))
        ]
        if target not in names and len(alike) != 1:
            close = alike or get_close_matches(str(target), self.names, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else self._choices()
            raise WorkbenchError(f"{self.name} has no node '{target}'. {hint}")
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
