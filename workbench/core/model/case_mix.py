"""Move a model's networks to other patients, so that it expects their findings where one is unknown."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.variable import UNKNOWN, States
from workbench.core.model.inference import engine
from workbench.core.model.model import Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.model.pooling import log_softmax

_PRIOR_PATIENTS = 20  # who are as the model expects, beside the local ones
_MOST_NATS = 5.0  # by which a state is made more or less common


class CaseMix:
    """The ways in which local patients can differ: as their findings show, and towards each outcome."""

    def __init__(self, model: Model, states: States, mass: Floats, prevalence: Floats) -> None:
        self.model = model
        joints = engine.joint_by_state(model, np.full(len(model.findings), UNKNOWN, np.int16))
        self._ways: dict[str, Floats] = {}  # for each finding, (states, ways), in nats
        for column, finding in enumerate(model.findings):
            known = states[:, column] >= 0
            if finding.auxiliary or not finding.usable or not known.any():
                continue
            real = len(finding.labels)
            likelihoods = np.exp(joints.of(column) - joints.log_joint[:, None]).mean(axis=0)[:real] + 1e-9
            likelihoods /= likelihoods.sum(axis=0)
            expected = likelihoods @ prevalence
            seen = np.bincount(states[known, column], mass[known], real) + _PRIOR_PATIENTS * expected
            evidence = log_softmax(np.log(likelihoods))
            ways = np.column_stack([np.log(seen / seen.sum() / expected), evidence[:, 1:] - evidence[:, :1]])
            self._ways[finding.name] = np.pad(ways - expected @ ways, ((0, finding.size - real), (0, 0)))

    def moved(self, amounts: Floats) -> Model:
        """The model moved so far in each way: first that of the findings, then each outcome but the first."""
        logs = {name: (ways @ amounts).clip(-_MOST_NATS, _MOST_NATS) for name, ways in self._ways.items()}
        return replace(self.model, members=tuple(self._member(each, logs) for each in self.model.members))

    def _member(self, member: Member, logs: Mapping[str, Floats]) -> Member:
        factors = {}
        for node, variable in enumerate(member.variables[:-1]):
            if variable.name in logs:
                own = self.model.state_map(variable)
                factors[node] = np.exp(np.bincount(own, logs[variable.name]) / np.bincount(own))
        sizes = [variable.size for variable in member.variables]
        return replace(member, parts=tuple(_tilted(part, sizes, factors) for part in member.parts))


def _tilted(network: Network, sizes: list[int], factors: Mapping[int, Floats]) -> Network:
    """The network with each node's states weighted by its factors.

    What a row loses in being scaled back to one passes to a parent whose table has all the others. In a risk
    score there always is one, so an answer from all the findings does not change. Elsewhere it hardly does.
    """
    cpts = list(network.cpts)
    rows = [cpt.probabilities * factors.get(node, 1.0) for node, cpt in enumerate(cpts)]
    order = list(TopologicalSorter({node: cpt.parents for node, cpt in enumerate(cpts)}).static_order())
    for node in reversed(order):
        cpt, totals = cpts[node], rows[node].sum(axis=1, keepdims=True)
        cpts[node] = replace(cpt, probabilities=rows[node] / np.where(totals > 0, totals, 1))
        if not isinstance(cpt, Table) or not cpt.parents:
            continue
        last = max(cpt.parents, key=order.index)
        family = [*cpts[last].parents, last]
        if isinstance(cpts[last], Table) and set(cpt.parents) <= set(family):
            grid = np.indices([sizes[each] for each in family], sparse=True)
            passed = totals.reshape([sizes[each] for each in cpt.parents])[
                tuple(grid[family.index(each)] for each in cpt.parents)
            ]
            shaped = rows[last].reshape([sizes[each] for each in family])
            rows[last] = (shaped * passed / passed.max()).reshape(rows[last].shape)
    return replace(network, cpts=tuple(cpts))
