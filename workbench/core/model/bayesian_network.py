"""A Bayesian network with no outcome: it can be asked about any node, or made a classifier of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from msgspec import structs

from workbench.core.arrays import Floats
from workbench.core.data.cells import parse_number, spelling_key
from workbench.core.data.evidence import Evidence
from workbench.core.data.notice import Remedy
from workbench.core.data.variable import States, Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.added_tests import with_every_node
from workbench.core.model.inference import engine
from workbench.core.model.model import Card, Member, Model, SoftCuts
from workbench.core.model.network import Network, Table
from workbench.core.model.roles import with_role
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

Place = tuple[float, float]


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
    positions: dict[str, Place] = field(default_factory=dict)
    soft_cuts: Mapping[str, SoftCuts] = field(default_factory=dict)
    card: Card = field(default_factory=lambda: Card(learner="imported"))
    outcome: str | None = None  # the node that the card's positive label, threshold and validation are for

    @classmethod
    def of(cls, model: Model, name: str = "This network") -> "BayesianNetwork":
        """The network of a model that has just one, uncalibrated. Its outcome is a target."""
        if not is_one_network(model):
            raise WorkbenchError(
                "This needs a model that is one network of tables, such as a CCBN, a TAN, naive Bayes or an "
                "imported network. A risk score, an FBC and a committee are not."
            )
        member, card = with_every_node(model).members[0], model.card
        *findings, outcome = member.variables
        faults = outcome.faults or ([card.positive] if card.positive and outcome.size == 2 else [])
        if faults or not any(finding.faults for finding in findings):
            outcome = with_role(outcome, "target", faults)
        if model.pooling.calibrated:
            card = structs.replace(card.edited("left out the calibration"), threshold=None, updates=())
        tables = tuple(cpt for cpt in member.parts[0].cpts if isinstance(cpt, Table))
        soft_cuts = {findings[node].name: cuts for node, cuts in member.soft_cuts.items()}
        return cls(name, (*findings, outcome), tables, card.positions, soft_cuts, card, outcome.name)

    def marginals(self, case: Evidence | States, progress: Progress = SILENT) -> Marginals:
        """Every node's distribution, given one case with a column for each of `variables`."""
        joints = engine.joint_by_state(self.as_findings, case, progress)
        total = float(joints.log_joint[0, 0])
        if total == -np.inf:
            verdict = "impossible, or too rare to estimate" if joints.approximate else "impossible"
            raise WorkbenchError(f"In this network these findings are {verdict}, so there is no answer.")
        shares = np.split(np.exp(joints.values[0, :, 0] - total), joints.offsets[1:-1])
        return Marginals(dict(zip(self.index, shares, strict=True)), total, joints.approximate)

    @cached_property
    def as_findings(self) -> Model:
        """The network as the engine takes it: every node is a finding, beside an outcome of one state."""
        outcome, network = Variable("", ("",)), Network((*self.tables, Table((), np.ones((1, 1)))))
        soft_cuts = {self.index[name]: _for_classes(cuts, 1) for name, cuts in self.soft_cuts.items()}
        member = Member((*self.variables, outcome), (network,), soft_cuts=soft_cuts)
        return Model(self.variables, outcome, (member,), Card(learner="imported", positions=self.positions))

    @cached_property
    def index(self) -> dict[str, int]:
        return {variable.name: node for node, variable in enumerate(self.variables)}

    @property
    def names(self) -> list[str]:
        """The nodes that can be the outcome, in the file's order."""
        return [variable.name for variable in self.variables if variable.usable and not variable.auxiliary]

    @property
    def titles(self) -> dict[str, str]:
        return {variable.name: variable.display_name for variable in self.variables}

    @property
    def targets(self) -> list[str]:
        return [variable.name for variable in self.variables if variable.faults]

    @property
    def arcs(self) -> list[tuple[str, str]]:
        return [
            (self.variables[parent].name, child.name)
            for child, table in zip(self.variables, self.tables, strict=True)
            for parent in table.parents
        ]

    def to_model(self, target: str | None = None) -> Model:
        """The model that diagnoses this node, by default a target. Its states are sorted, as classes are."""
        if target is None:
            target = self.outcome if self.outcome in self.targets else next(iter(self.targets), None)
        if target is None:
            raise WorkbenchError(
                f"Choose the target, the node of {self.name} to diagnose. {self._choices()}",
                Remedy("Name it", ask="target"),
            )
        chosen = self.find(target)
        if not self.variables[chosen].usable:
            raise WorkbenchError(f"'{target}' has only one state, so there is nothing to tell apart.")
        if chosen not in self._models:
            self._models[chosen] = self._classifier(chosen)
        return self._models[chosen]

    @cached_property
    def _models(self) -> dict[int, Model]:
        """Kept, since the engine keeps its work for as long as a model lives."""
        return {}

    def _classifier(self, chosen: int) -> Model:
        variable = self.variables[chosen]
        states = _class_order(variable)
        labels = tuple(variable.states[state] for state in states)
        outcome = Variable(
            variable.name,
            labels,
            title=variable.title,
            aliases=variable.aliases,
            unit=variable.unit,
            gap_codes=variable.gap_codes,
            faults=variable.faults,
            formula=variable.formula,
        )
        order = [*(node for node in range(len(self.variables)) if node != chosen), chosen]
        place = {node: new for new, node in enumerate(order)}
        tables = tuple(self._sorted(node, chosen, states, place) for node in order)
        findings = tuple(self.variables[node] for node in order[:-1])
        soft_cuts = {
            place[self.index[n]]: _for_classes(cuts, outcome.size)
            for n, cuts in self.soft_cuts.items()
            if n != outcome.name
        }
        member = Member((*findings, outcome), (Network(tables),), soft_cuts=soft_cuts)
        positive = outcome.faults[0] if len(outcome.faults) == 1 else outcome.affirmative
        card = structs.replace(self.card, positions=self.positions)
        if outcome.name != self.outcome or card.positive != positive:
            card = structs.replace(card, positive=positive, threshold=None).unvalidated()
        return Model(findings, outcome, (member,), card)

    def _sorted(self, node: int, outcome: int, states: list[int], place: Mapping[int, int]) -> Table:
        """A node's table, with the outcome's states in this order and its parents in their new places."""
        table = self.tables[node]
        if outcome in (*table.parents, node):
            table = self.with_states_taken(node, outcome, states)
        return replace(table, parents=tuple(place[parent] for parent in table.parents))

    def with_states_taken(self, node: int, of: int, states: list[int]) -> Table:
        """A node's table, with these states of one of its family in place of that member's own."""
        table = self.tables[node]
        axis, grid = (*table.parents, node).index(of), self.grid(node)
        taken, patients = grid.take(states, axis), table.patients
        if patients is not None and of != node:
            patients = patients.reshape(grid.shape[:-1]).take(states, axis).ravel()
        return Table(table.parents, taken.reshape(-1, taken.shape[-1]), patients)

    def grid(self, node: int) -> Floats:
        """A node's table with an axis for each parent, and then one for its own states."""
        table = self.tables[node]
        return table.probabilities.reshape([self.variables[each].size for each in (*table.parents, node)])

    def find(self, name: str) -> int:
        """A node by its name, else by a spelling or a title that fits only one."""
        if name in self.index:
            return self.index[name]
        key = spelling_key(str(name))
        alike = [
            v.name for v in self.variables if key in (spelling_key(v.name), spelling_key(v.display_name))
        ]
        if len(alike) != 1:
            close = alike or get_close_matches(str(name), self.index, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else self._choices()
            raise WorkbenchError(f"{self.name} has no node '{name}'. {hint}")
        return self.index[alike[0]]

    def _choices(self) -> str:
        return f"It has {named(self.names, 12) or 'none yet'}."


def is_one_network(model: Model) -> bool:
    """Whether plain tables hold all that the model knows, but for its calibration."""
    member, *others = model.members
    return (
        not (others or member.is_multinet or model.score is not None)
        and all(isinstance(cpt, Table) for cpt in member.parts[0].cpts)
        and all(c.points is None or not np.ptp(c.points, axis=1).any() for c in member.soft_cuts.values())
    )


def _for_classes(cuts: SoftCuts, classes: int) -> SoftCuts:
    """Soft cuts whose points, which are the same for every class, fit another number of classes."""
    return cuts if cuts.points is None else replace(cuts, points=cuts.points[:, :1].repeat(classes, axis=1))


def _class_order(variable: Variable) -> list[int]:
    """Intervals are in order already; labels that are all numbers are sorted as numbers."""
    states = range(variable.size)
    if variable.is_number:
        return list(states)
    numbers = [number for state in variable.states if (number := parse_number(state)) is not None]
    if len(numbers) == variable.size:
        return sorted(states, key=numbers.__getitem__)
    return sorted(states, key=variable.states.__getitem__)
