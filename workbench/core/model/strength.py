"""How much each arc matters, in bits. It is read from the model alone, so it needs no table."""

import math
from statistics import NormalDist
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.model.model import Member, Model
from workbench.core.model.network import LEAF, Network, Table, Tree

_MOST_STATES = 4  # finer intervals are smoothed, and so vary by chance no more than a few do
_known: WeakKeyDictionary[Network, dict[tuple[int, int], float]] = WeakKeyDictionary()


def part_strengths(member: Member, part: int = 0) -> dict[tuple[int, int], float]:
    """For each (parent, child): their mutual information, given the child's other parents.

    In a tree it is what the splits on that parent gain, by the share of patients who reach them.
    An imported table has no patients, and counts its rows alike.
    """
    network = member.parts[part]
    if network in _known:
        return _known[network]
    strengths = {}
    for child, cpt in enumerate(network.cpts):
        if isinstance(cpt, Tree):
            reach = cpt.patients / max(cpt.patients[0], 1)
            for parent in cpt.parents:
                strengths[parent, child] = float((reach * cpt.information)[cpt.split == parent].sum())
        elif cpt.parents:
            shape = [member.variables[parent].size for parent in cpt.parents]
            joint = _joint(cpt).reshape(*shape, -1)
            left = _conditional_entropy(joint)
            for axis, parent in enumerate(cpt.parents):
                strengths[parent, child] = max(_conditional_entropy(joint.sum(axis=axis)) - left, 0.0)
    _known[network] = strengths
    return strengths


def member_strengths(member: Member) -> dict[tuple[int, int], float]:
    """The bits of each of `member.arcs`. A multinet's parts count by their outcomes' probabilities."""
    if not member.is_multinet:
        return part_strengths(member)
    outcome = len(member.variables) - 1
    prior = _joint(member.parts[0].cpts[outcome]).sum(axis=0)
    strengths: dict[tuple[int, int], float] = {}
    for part, share in enumerate(prior.tolist()):
        for arc, bits in part_strengths(member, part).items():
            strengths[arc] = strengths.get(arc, 0.0) + share * bits
    for finding in range(outcome):
        joint = prior[:, None] * np.array([_joint(part.cpts[finding]).sum(axis=0) for part in member.parts])
        gain = _conditional_entropy(joint.sum(axis=0)) - _conditional_entropy(joint)
        strengths[outcome, finding] = max(gain, 0.0)
    return strengths


def supported_strengths(model: Model, member: Member) -> dict[tuple[str, str], float]:
    """The bits of a member's arcs, by name, without those that chance alone would give.

    Some kinds of member link every finding, whatever the table says. So each arc must pass a G-test, at 5%
    shared among the findings.
    """
    z = NormalDist().inv_cdf(1 - 0.05 / max(len(model.findings), 1))
    supported = {}
    for arc, bits in member_strengths(member).items():
        parent, child = (member.variables[node] for node in arc)
        freedom = math.prod(max(min(each.size, _MOST_STATES) - 1, 1) for each in (parent, child))
        # Wilson and Hilferty's quantile of χ².
        least = freedom * (1 - 2 / (9 * freedom) + z * math.sqrt(2 / (9 * freedom))) ** 3
        if not model.card.rows or 2 * math.log(2) * model.card.rows * bits > least:
            supported[parent.name, child.name] = bits
    return supported


def _joint(cpt: Table | Tree) -> Floats:
    """P(row, state), over a table's rows or a tree's leaves."""
    rows = cpt.split == LEAF if isinstance(cpt, Tree) else slice(None)
    probabilities = cpt.probabilities[rows]
    patients = None if cpt.patients is None else cpt.patients[rows]
    weights = patients if patients is not None and patients.any() else np.ones(len(probabilities))
    return probabilities * (weights / weights.sum())[:, None]


def _conditional_entropy(joint: Floats) -> float:
    """The entropy of the last axis, given the others."""
    return _entropy(joint) - _entropy(joint.sum(axis=-1, keepdims=True))


def _entropy(probabilities: Floats) -> float:
    possible = probabilities[probabilities > 0]
    return float(-(possible * np.log2(possible)).sum())
