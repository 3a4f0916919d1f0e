"""A score's chart as numbers: each band's whole points, each total's risk, and what rounding costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from graphlib import TopologicalSorter

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNKNOWN, Variable, interval_labels
from workbench.core.diagnosis.adjusted import scored_class
from workbench.core.diagnosis.points import tables_of
from workbench.core.model.added_tests import result_table
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.model.network import Table
from workbench.core.model.pooling import log_softmax
from workbench.core.report.chart.banding import choose_bands, decimals
from workbench.core.report.score.points import POINTS_PER_NAT

Integers = NDArray[np.int64]

SIMULATED = 4000  # patients on whom the rounding is measured
_MOST_BANDS, _MOST_IN_A_PAIR = 16, 7
_PRICE = 0.1  # squared points: what a further band must gain


@dataclass(frozen=True, eq=False)
class Bands:
    """One finding's rows on the chart."""

    column: int
    finding: Variable
    labels: Sequence[str]
    edges: Floats | None  # between a curve's bands; None where each state is a band

    def of(self, cases: Evidence) -> NDArray[np.integer]:
        """Each case's band."""
        if self.edges is None:
            return cases.states[:, self.column]
        return np.searchsorted(self.edges, cases.numbers[:, self.column], side="right")


@dataclass(frozen=True, eq=False)
class Item:
    """One thing to look up: a finding, or two together."""

    sides: tuple[Bands, ...]
    points: Integers  # an axis for each side, then the chart's outcomes


@dataclass(frozen=True, eq=False)
class PointsChart:
    """Of two outcomes only one gets points, for its odds. Of more, each gets its own."""

    model: Model
    outcomes: tuple[int, ...]
    base: Integers  # (outcomes,) the points that every patient starts with
    zero: float  # for a lone outcome, its log odds at a total of 0: about those of the prevalence
    items: list[Item]

    def totals(self, cases: Evidence) -> Integers:
        """(cases, outcomes), for cases with every finding known."""
        earned = (item.points[tuple(side.of(cases) for side in item.sides)] for item in self.items)
        return sum(earned, np.tile(self.base, (len(cases), 1)))

    def risks(self, totals: Integers) -> Floats:
        """The probabilities that totals stand for."""
        if len(self.outcomes) == 1:
            return (1 + np.tanh((self.zero + totals / POINTS_PER_NAT) / 2)) / 2
        return np.exp(log_softmax(totals / POINTS_PER_NAT))

    def rounding_errors(self) -> Floats:
        """For each simulated patient, how far the chart's risk lies from the model's."""
        cases = _simulate(self.model, np.random.default_rng(0))
        exact = engine.posterior(self.model, cases).probabilities[:, self.outcomes]
        return np.abs(self.risks(self.totals(cases)) - exact).max(axis=1)


def points_chart(model: Model) -> PointsChart:
    """The chart of a risk score, on the scale of the window's points."""
    tables, classes = tables_of(model), len(model.classes)
    outcomes = tuple(range(classes)) if classes > 2 else (scored_class(model),)
    scale = POINTS_PER_NAT * (np.eye(classes)[:, outcomes] - 1 / classes) * (2 if classes == 2 else 1)
    points, knots = tables.points @ scale, {curve.finding: curve.knots for curve in tables.score.curves}

    def banded(name: str, values: Floats, most: int, price: float) -> tuple[Bands, Floats]:
        column = model.index[name]
        finding = model.findings[column]
        values = values[: len(finding.labels)]
        if not knots.get(name):
            return Bands(column, finding, finding.labels, None), values
        counts = np.array(finding.counts[: len(values)], float)
        edges, means = choose_bands(np.array(knots[name]), values, counts, price, most)
        labels = interval_labels(tuple(edges.tolist()), finding.whole, finding.span)
        return Bands(column, finding, labels, edges), means

    found: list[tuple[tuple[Bands, ...], Floats]] = []
    for curve, first in zip(tables.score.curves, tables.starts, strict=False):
        bands, means = banded(curve.finding, points[first:], _MOST_BANDS, _PRICE)
        found.append(((bands,), means))
    for pair, product in zip(tables.score.pairs, points[tables.starts[-1] :], strict=True):
        sides = [
            banded(name, np.array(values)[:, None], _MOST_IN_A_PAIR, 1e-3)
            for name, values in zip(pair.findings, pair.values, strict=True)
        ]
        together = reduce(np.multiply.outer, [*(means[:, 0] for _, means in sides), product])
        found.append((tuple(bands for bands, _ in sides), together))
    for column in model.added_tests:
        test = model.findings[column]
        found.append(((Bands(column, test, test.labels, None),), np.log(result_table(test)).T @ scale))
    items = [Item(sides, exact.round().astype(np.int64)) for sides, exact in found]
    start = points[0] + np.log(engine.prevalence(model)) @ scale
    base = (start if classes > 2 else points[0]).round().astype(np.int64)
    zero = float(start[0] - base[0]) / POINTS_PER_NAT
    return PointsChart(model, outcomes, base, zero, [item for item in items if item.points.any()])


def _simulate(model: Model, rng: np.random.Generator) -> Evidence:
    """Patients drawn from the score's network, with every finding known. Numbers lie evenly in a state."""
    member, shape = model.members[0], (SIMULATED, len(model.findings))
    cpts, drawn = member.parts[0].cpts, dict[int, Integers]()
    cases = Evidence(np.full(shape, UNKNOWN, np.int16), np.full(shape, np.nan))

    def draw(rows: Floats) -> Integers:
        bounds = rows.cumsum(axis=1)
        return (bounds < rng.random((SIMULATED, 1)) * bounds[:, -1:]).sum(axis=1)

    for node in TopologicalSorter({node: cpt.parents for node, cpt in enumerate(cpts)}).static_order():
        cpt, variable, row = cpts[node], member.variables[node], np.zeros(SIMULATED, np.int64)
        assert isinstance(cpt, Table)
        for parent in cpt.parents:
            row = row * member.variables[parent].size + drawn[parent]
        states = drawn[node] = draw(cpt.probabilities[row, : len(variable.labels)])
        if variable.name in model.index and not variable.auxiliary:
            cases.states[:, model.index[variable.name]] = states
        if soft := member.soft_cuts.get(node):
            knots = np.unique(soft.ramps)
            numbers = np.interp(states + rng.uniform(-0.5, 0.5, SIMULATED), np.arange(len(knots)), knots)
            scales = 10.0 ** decimals(knots, numbers)
            cases.numbers[:, model.index[variable.name]] = (numbers * scales).round() / scales
    for column in model.added_tests:
        cases.states[:, column] = draw(result_table(model.findings[column])[drawn[len(cpts) - 1]])
    return cases
