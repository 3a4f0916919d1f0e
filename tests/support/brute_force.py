"""Inference by writing out the whole joint distribution. It shares no code with the engine."""

import numpy as np
from scipy.special import expit, logit

from workbench.core.data.variable import MEASURED, UNCERTAIN, UNKNOWN
from workbench.core.model.network import LEAF, Table


def full_joint(model):
    """P(findings, class) in each member, as (members, *states of each finding, classes)."""
    grid = np.indices([*(finding.size for finding in model.findings), len(model.classes)])
    return np.stack([_member_joint(model, member, grid) for member in model.members])


def joint_of(model, joint, case):
    """P(class, evidence) as (members, classes), from `full_joint(model)`."""
    for finding, code in zip(model.findings, case, strict=True):
        states = {UNKNOWN: slice(None), MEASURED: slice(len(finding.labels))}.get(code, slice(code, code + 1))
        joint = joint[:, states].sum(axis=1)
    return joint


def weighted_joint(model, joint, case):
    """`full_joint(model)` times the weights of one case's `Evidence`, with the same axes."""
    joint = joint.copy()
    for member, cells in zip(model.members, joint, strict=True):
        soft = {member.variables[node].name: node for node in member.soft_cuts}
        for column, (finding, code) in enumerate(zip(model.findings, case.states, strict=True)):
            states = np.moveaxis(cells, column, -2)  # a view
            if code >= 0 and finding.name in soft and not np.isnan(case.numbers[column]):
                own, cuts = member.variables[soft[finding.name]], member.soft_cuts[soft[finding.name]]
                coarse = np.searchsorted(own.cuts, [-np.inf, *finding.cuts], side="right")
                weights = number_weights(cuts, case.numbers[column])[coarse]
                counts = np.array(finding.counts[: len(coarse)]) + 0.5
                summed = (states[..., : len(coarse), :] * weights).sum(axis=-2)
                states[:] = 0
                states[..., code, :] = summed * counts[code] / counts[coarse == coarse[code]].sum()
            elif code == UNCERTAIN:
                states *= case.likelihoods[column][:, None]
            elif code != UNKNOWN:
                each = np.arange(finding.size)
                states *= (each < len(finding.labels) if code == MEASURED else each == code)[:, None]
    return joint


def number_weights(cuts, number):
    """(states, classes or 1), by the definition of soft cuts."""
    above = [
        np.interp(number, ramp, (0, 1)) if ramp[0] < ramp[1] else number >= ramp[1] for ramp in cuts.ramps
    ]
    if cuts.curved:
        above = [expit(3 * logit(float(share))) for share in above]
    shares = -np.diff([1.0, *above, 0.0])
    return shares[:, None] * (1 if cuts.points is None else np.exp(shares @ cuts.points - cuts.points))


def _member_joint(model, member, grid):
    joint, states = np.ones(grid.shape[1:]), {model.outcome.name: grid[-1]}
    own = {variable.name: variable for variable in member.variables}
    for finding, fine in zip(model.findings, grid[:-1], strict=True):
        # A member's state is shared out by the training counts; a finding that it lacks has one state.
        coarse = np.zeros(finding.size, int)
        if finding.name in own:
            starts = [cut in own[finding.name].cuts for cut in finding.cuts] if finding.is_number else []
            coarse[1:] = np.cumsum(starts + [True] * (finding.size - 1 - len(starts)))
        counts = np.array(finding.counts or [0] * finding.size) + 0.5
        joint *= np.array([count / counts[coarse == coarse[s]].sum() for s, count in enumerate(counts)])[fine]
        states[finding.name] = coarse[fine]
    nodes = [states[variable.name] for variable in member.variables]
    for c in range(len(model.classes)):
        at = [node[..., c] for node in nodes]
        for child, cpt in enumerate(member.part(c).cpts):
            joint[..., c] *= cpt.probabilities[_rows(cpt, at, member.variables), at[child]]
    return joint


def _rows(cpt, at, variables):
    rows = np.zeros(at[0].shape, int)
    if isinstance(cpt, Table):
        for parent in cpt.parents:
            rows = rows * variables[parent].size + at[parent]
        return rows
    for position, tested in enumerate(cpt.split):
        if tested != LEAF:
            rows = np.where(rows == position, cpt.first[position] + at[tested], rows)
    return rows
