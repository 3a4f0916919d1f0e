"""Everything that must hold in a model. Compiled kernels index these arrays without checking bounds."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TypeVar

import numpy as np

from workbench.core.data.variable import Variable
from workbench.core.model.model import Member, Model, SoftCuts
from workbench.core.model.network import LEAF, Network, Table, Tree
from workbench.core.model.score import Score

Key = TypeVar("Key")

MOST_STATES = 10_000
MOST_PARENTS = 30
MOST_POINTS = 300  # nats; the exponential of a difference between two must stay finite
_SUM_TOLERANCE = 1e-6
_WEIGHT_TOLERANCE = 1e-4  # fitted weights are rounded


class Flaw(Exception):
    """What is wrong, as a clause. The caller knows which file to name."""


def require(holds: object, flaw: str) -> None:
    if not holds:
        raise Flaw(flaw)


def repeated(items: Iterable[Key]) -> Key | None:
    return next((item for item, count in Counter(items).items() if count > 1), None)


def find_cycle(parents: Mapping[Key, Iterable[Key]]) -> list[Key]:
    """The nodes along some cycle, ending where it began; empty if there is none."""
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def check_model(model: Model) -> None:
    variables = (*model.findings, model.outcome)
    twice = repeated(variable.name for variable in variables)
    require(twice is None, f"two columns are named '{twice}'")
    for variable in variables:
        check_variable(variable)
    outcome = model.outcome
    require(outcome.usable and not outcome.has_gaps, "the outcome needs two or more values, and no gaps")
    require(not outcome.auxiliary, "the outcome is marked as an auxiliary node")
    for test in (model.findings[column] for column in model.added_tests):
        held = any(test.name == variable.name for member in model.members for variable in member.variables)
        require(len(test.positive_rates) == outcome.size and not held, f"the test '{test.name}' does not fit")
    require(model.members, "it holds no network")
    for member in model.members:
        _check_member(member, model)
    _check_pooling(model)
    if model.score is not None:
        _check_score(model.score, model)
    card = model.card
    require(card.positive in (None, *outcome.labels), f"the outcome has no value '{card.positive}'")
    require(card.threshold is None or 0 <= card.threshold <= 1, "its threshold is not a probability")
    require(0 <= card.patients <= card.rows < 2**53, "its number of rows is out of range")


def check_variable(variable: Variable) -> None:
    name, labels, cuts = f"'{variable.name}'", variable.labels, variable.cuts
    require(1 <= len(labels) <= MOST_STATES, f"{name} must have from 1 to {MOST_STATES:,} states")
    # Cut points closer than the digits shown may share a label; a number finds its state by value.
    require(variable.is_number or repeated(labels) is None, f"{name} has the same state twice")
    require(len(variable.counts) in (0, variable.size), f"the counts of {name} do not fit its states")
    require(all(0 <= count < 2**53 for count in variable.counts), f"a count of {name} is out of range")
    mass = variable.mass
    fits = len(mass) == len(variable.counts) and ((mass >= 0) & (mass < 2**53)).all()
    require(fits, f"the weighted counts of {name} do not fit its states")
    if horizon := variable.horizon:
        require(
            horizon.time > 0 and horizon.event in labels and len(labels) == 2,
            f"the horizon of {name} is unfit",
        )
    require(set(variable.aliases.values()) <= set(labels), f"a merged label of {name} leads to no state")
    require(variable.span is None or variable.span[0] <= variable.span[1], f"the range of {name} is reversed")
    require(set(variable.faults) <= set(labels), f"a fault of {name} is none of its states")
    require(not (variable.faults and variable.auxiliary), f"{name} is both a target and hidden")
    if variable.positive_rates:
        plain = variable.size == len(labels) == 2 and cuts is None and not variable.auxiliary
        shares = all(0 < rate < 1 for rate in variable.positive_rates)
        require(plain and shares, f"the added test {name} needs two results, and rates between 0 and 1")
    if cuts is not None:
        require(len(cuts) + 1 == len(labels), f"the cut points of {name} do not fit its states")
        rising = all(low < high for low, high in pairwise((-math.inf, *cuts, math.inf)))
        require(rising, f"the cut points of {name} do not rise")


def _check_member(member: Member, model: Model) -> None:
    findings = member.variables[:-1]
    require(member.variables[-1] == model.outcome, "a member has another outcome than the model")
    twice = repeated(variable.name for variable in findings)
    require(twice is None, f"a member holds '{twice}' twice")
    for variable in findings:
        require(variable.name in model.index, f"a member uses the unknown finding '{variable.name}'")
        finest = model.findings[model.index[variable.name]]
        if variable is not finest:
            check_variable(variable)
            require(
                _coarsens(variable, finest), f"a member's states of '{variable.name}' are not the model's"
            )
    for node, cuts in member.soft_cuts.items():
        require(0 <= node < len(findings), "a member has soft cuts for an unknown finding")
        _check_soft_cuts(cuts, findings[node], model.outcome.size)
    require(
        len(member.parts) in (1, model.outcome.size), "a multinet does not have one part for each outcome"
    )
    for part in member.parts:
        _check_network(part, member.variables)
        if member.is_multinet:
            lone = not any(len(findings) in arc for arc in part.arcs)
            require(lone, "a part of a multinet has an arc at the outcome")


def _check_soft_cuts(cuts: SoftCuts, variable: Variable, classes: int) -> None:
    name, ramps, points = f"'{variable.name}'", cuts.ramps, cuts.points
    require(variable.is_number and not variable.auxiliary, f"{name} has soft cuts but takes no number")
    require(ramps.shape == (len(variable.labels) - 1, 2), f"the soft cuts of {name} do not fit its states")
    with np.errstate(over="ignore", invalid="ignore"):
        widths = ramps[:, 1] - ramps[:, 0]
        rising = np.isfinite(widths).all() and (widths >= 0).all() and (np.diff(ramps, axis=0) >= 0).all()
    require(rising, f"the soft cuts of {name} are out of order")
    if points is not None:
        require(
            points.shape == (len(variable.labels), classes), f"the points of {name} do not fit its states"
        )
        require((abs(points) <= MOST_POINTS).all(), f"the points of {name} are out of range")


def _check_score(score: Score, model: Model) -> None:
    classes, misfit = model.outcome.size, "its points do not fit its findings"
    findings = {finding.name: finding for finding in model.findings if finding.usable}
    for curve in score.curves:
        require(curve.finding in findings and len(curve.points) == findings[curve.finding].size, misfit)
        require(len(curve.knots) in (0, len(findings[curve.finding].labels)), misfit)
        require(all(low < high for low, high in pairwise(curve.knots)), misfit)
    sizes = {curve.finding: len(curve.points) for curve in score.curves}
    for pair in score.pairs:
        require([sizes.get(name) for name in pair.findings] == list(map(len, pair.values)), misfit)
    rows = [score.constant, *(row for each in score.curves for row in each.points)]
    rows += [pair.points for pair in score.pairs]
    require(len(sizes) == len(score.curves) and set(map(len, rows)) == {classes}, misfit)
    factors, own = score.uncertainty.factors, score.uncertainty.own
    fits = len(factors) == len(own) == (1 if classes == 2 else classes)
    fits &= {len(column) for column in (*factors, *own)} == {len(rows)}
    require(
        fits and len({len(row) for each in factors for row in each}) == 1,
        "its intervals do not fit its points",
    )


def _coarsens(variable: Variable, finest: Variable) -> bool:
    if (variable.has_gaps, variable.auxiliary) != (finest.has_gaps, finest.auxiliary):
        return False
    if variable.cuts is None or finest.cuts is None:
        return variable.cuts == finest.cuts and variable.labels == finest.labels
    return set(variable.cuts) <= set(finest.cuts)


def _check_network(network: Network, variables: tuple[Variable, ...]) -> None:
    sizes = [variable.size for variable in variables]
    for cpt, variable in zip(network.cpts, variables, strict=True):
        name = f"'{variable.name}'"
        require(all(0 <= parent < len(sizes) for parent in cpt.parents), f"{name} has an unknown parent")
        if isinstance(cpt, Table):
            _check_table(cpt, sizes, name)
            rows = cpt.probabilities
        else:
            _check_tree(cpt, sizes, name)
            rows = cpt.probabilities[cpt.split == LEAF]
        values = cpt.probabilities
        require(values.min() >= 0 and values.max() <= 1, f"a probability of {name} is not between 0 and 1")
        require(
            abs(rows.sum(axis=1) - 1).max() < _SUM_TOLERANCE, f"the probabilities of {name} do not sum to 1"
        )
    cycle = find_cycle({node: cpt.parents for node, cpt in enumerate(network.cpts)})
    require(not cycle, f"the arcs make a cycle, {' → '.join(variables[node].name for node in cycle)}")
    order = network.order
    known = all(0 <= node < len(sizes) - 1 for node in order)
    require(known and repeated(order) is None, "an influence order names a finding wrongly")


def _check_table(table: Table, sizes: list[int], name: str) -> None:
    require(len(table.parents) <= MOST_PARENTS, f"{name} has more than {MOST_PARENTS} parents")
    require(len(set(table.parents)) == len(table.parents), f"{name} has the same parent twice")
    rows = math.prod(sizes[parent] for parent in table.parents)
    require(len(table.probabilities) == rows, f"the table of {name} does not fit its parents")
    require(
        table.patients is None or len(table.patients) == rows, f"the counts of {name} do not fit its table"
    )


def _check_tree(tree: Tree, sizes: list[int], name: str) -> None:
    count = len(tree.split)
    arrays = (tree.first, tree.probabilities, tree.patients, tree.information, tree.threshold)
    require(count and all(len(array) == count for array in arrays), f"the tree of {name} is incomplete")
    # In a tree, the splits' branches follow their splits and cover each position but the root once.
    splits = np.flatnonzero(tree.split != LEAF).tolist()
    tested, first = tree.split.tolist(), tree.first.tolist()
    covered = 1
    for split in sorted(splits, key=first.__getitem__):
        require(split < first[split] == covered, f"a branch in the tree of {name} leads astray")
        covered += sizes[tested[split]]
    require(covered == count, f"a branch in the tree of {name} leads astray")
    above = [0] * count  # the nodes tested on the way to each position, as bits
    for split in splits:
        bit, width = 1 << tested[split], sizes[tested[split]]
        require(not above[split] & bit, f"the tree of {name} tests a finding twice")
        above[first[split] : first[split] + width] = [above[split] | bit] * width


def _check_pooling(model: Model) -> None:
    weights, members, classes = model.pooling.weights, len(model.members), model.outcome.size
    require(len(weights) == members, "it does not have one weight for each member")
    require(
        all(0 <= weight <= 1 + _WEIGHT_TOLERANCE for weight in weights), "a member's weight is out of range"
    )
    require(abs(sum(weights) - 1) < _WEIGHT_TOLERANCE, "the members' weights do not sum to 1")
    # Whatever else the pooling holds has to fit the members and the classes.
    even = np.full((members, 1, classes), -math.log(classes))
    try:
        with np.errstate(all="ignore"):
            answer = model.pooling.log_combine(even, even[:, 0], np.full(classes, 1 / classes))
    except (ValueError, IndexError) as error:
        raise Flaw("its calibration does not fit its members and outcomes") from error
    require(answer.shape == (1, classes) and np.isfinite(answer).all(), "its pooling gives no probabilities")
