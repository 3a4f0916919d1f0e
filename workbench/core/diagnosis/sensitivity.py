"""Sensitivity analysis: which of a network's probabilities one patient's answer leans on.

When one probability moves and the rest of its row gives way in proportion, the probability of any findings
is a straight line in it. The expected counts of one pass give those lines for every cell at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.diagnosis.differential import read_case, supposing
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.editing import find_target, row_states
from workbench.core.model.inference import engine
from workbench.core.model.roles import healthy_state
from workbench.core.progress import SILENT, Progress

ODDS_FACTOR = 2.0  # each probability's odds are divided and multiplied by this
_ROUNDING = 1e-10

Candidate = tuple[str, str]  # a node and one of its states


@dataclass(frozen=True)
class Parameter:
    """One cell of a table, P(node = state | given), and what moving it would do."""

    node: str
    state: str
    given: dict[str, str]
    value: float
    tried: tuple[float, float]  # the value with its odds halved, and doubled
    answers: tuple[float, float]  # the diagnosis's probability at each
    tipping_point: float | None  # the nearest value at which another diagnosis leads; None if there is none
    then_leads: Candidate | None


@dataclass(frozen=True, eq=False)
class Sensitivity:
    diagnosis: Candidate
    probability: float
    leading: Candidate
    parameters: list[Parameter]  # the widest swing first
    closest: (
        Parameter | None
    )  # of all, the one whose odds need the least change for another diagnosis to lead
    network: BayesianNetwork = field(repr=False)


def sensitivity(
    network: BayesianNetwork,
    findings: Mapping[str, object],
    diagnosis: str | None = None,
    most: int = 12,
    progress: Progress = SILENT,
) -> Sensitivity:
    """The `most` probabilities that move a diagnosis most: `node=state`, a node, or else the leading one.

    Probabilities of 0 and 1 are taken as logic, and are not varied.
    """
    _, case = read_case(network, findings)
    shares = network.marginals(case, progress.mute()).probabilities

    def chance(candidate: Candidate) -> float:
        return float(
            shares[candidate[0]][network.variables[network.index[candidate[0]]].states.index(candidate[1])]
        )

    rivals = sorted(_candidates(network, case), key=chance, reverse=True)
    asked = rivals[0] if diagnosis is None else max(_named(network, diagnosis), key=chance)
    lines = _Lines(network, case, progress.mute())
    cells = lines.cells
    tried = np.stack([cells * odds / (1 - cells + cells * odds) for odds in (1 / ODDS_FACTOR, ODDS_FACTOR)])
    (base, slope), (start, rise) = lines.of(None, 1), lines.of(asked, chance(asked))
    answers = (start + rise * tried) / (base + slope * tried)

    lead = lines.of(rivals[0], chance(rivals[0]))
    distance, tipping, winner = np.full(len(cells), np.inf), np.zeros(len(cells)), np.zeros(len(cells), int)
    for number, rival in enumerate(rivals[1:], 1):
        progress(number / len(rivals))
        margin, change = lead - lines.of(rival, chance(rival))
        with np.errstate(all="ignore"):
            crossing = np.where(abs(change) > _ROUNDING, -margin / change, np.nan)
            away = abs(np.log(crossing / (1 - crossing) * (1 - cells) / cells))
        nearer = lines.varied & (crossing > _ROUNDING) & (crossing < 1 - _ROUNDING) & (away < distance)
        distance[nearer], tipping[nearer], winner[nearer] = away[nearer], crossing[nearer], number

    def parameter(cell: int) -> Parameter:
        node = int(np.searchsorted(lines.starts, cell, side="right")) - 1
        variable = network.variables[node]
        row, state = divmod(cell - int(lines.starts[node]), variable.size)
        tips = distance[cell] < np.inf
        return Parameter(
            variable.name,
            variable.states[state],
            row_states(network, node, row),
            float(cells[cell]),
            (float(tried[0, cell]), float(tried[1, cell])),
            (float(answers[0, cell]), float(answers[1, cell])),
            float(tipping[cell]) if tips else None,
            rivals[winner[cell]] if tips else None,
        )

    swing = np.where(lines.varied, abs(answers[1] - answers[0]), 0)
    widest = [cell for cell in np.argsort(-swing, kind="stable")[:most].tolist() if swing[cell] > _ROUNDING]
    closest = parameter(int(distance.argmin())) if distance.min() < np.inf else None
    return Sensitivity(asked, chance(asked), rivals[0], list(map(parameter, widest)), closest, network)


def _candidates(network: BayesianNetwork, case: Evidence) -> list[Candidate]:
    """The diagnoses that could lead: the targets' faults or, with only one target open, all its states."""
    open_targets = [v for node, v in enumerate(network.variables) if v.faults and case.states[node] < 0]
    if not open_targets:
        raise WorkbenchError(f"{network.name} has no target whose state is still unknown.")
    return [(v.name, state) for v in open_targets for state in (v.faults if open_targets[1:] else v.labels)]


def _named(network: BayesianNetwork, diagnosis: str) -> list[Candidate]:
    node, states = find_target(network, diagnosis)
    variable = network.variables[node]
    return [(variable.name, state) for state in states or variable.faults or variable.labels]


class _Lines:
    """Arrays run over the cells of all tables, end to end."""

    def __init__(self, network: BayesianNetwork, case: Evidence, progress: Progress) -> None:
        self.network, self.case, self.progress = network, case, progress
        tables = [table.probabilities for table in network.tables]
        self.cells = np.concatenate(tables, axis=None)
        self.starts = np.cumsum([0, *(table.size for table in tables)])
        self.widths = np.repeat([table.shape[1] for table in tables], [len(table) for table in tables])
        self.varied = (self.cells > 0) & (self.cells < 1)
        for node, variable in enumerate(network.variables):
            if variable.size == 2:  # the other state is its mirror image
                healthy = healthy_state(variable)
                self.varied[
                    self.starts[node] + (1 if healthy is None else healthy) : self.starts[node + 1] : 2
                ] = False

    def of(self, candidate: Candidate | None, chance: float) -> Floats:
        """P(candidate, findings) over today's P(findings), as (intercept, slope) in each cell's value."""
        if chance == 0:
            return np.zeros((2, len(self.cells)))
        case = self.case
        if candidate is not None:
            node = self.network.index[candidate[0]]
            case = supposing(
                case, {node: np.isin(self.network.variables[node].states, candidate[1]).astype(float)}
            )
        counts, joint = engine.expected_counts(
            self.network.as_findings, case[None], np.ones(1), self.progress
        )
        if joint.approximate.any():
            raise WorkbenchError("The network is too densely linked for an analysis of its sensitivity.")
        own, cells = counts[: len(self.cells)], np.where(self.varied, self.cells, 0.5)
        row = np.add.reduceat(own, np.cumsum(self.widths) - self.widths).repeat(self.widths)
        rest = (row - own) / (1 - cells)
        return chance * np.where(self.varied, [1 - row + rest, own / cells - rest], [[1.0], [0.0]])
