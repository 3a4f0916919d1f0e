"""AODE as one network. A single helper picks a member, together with the value of its super-parent."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.formats.networks.flatten import Factor, Flat
from workbench.core.model.model import Member, Model
from workbench.core.model.network import Table


def flatten_mixture(model: Model) -> Flat | None:
    """None unless the model is a mixture of networks that each have one super-parent."""
    variables = model.members[0].variables
    found = [_super_parent(member) for member in model.members if member.variables == variables]
    supers = [node for node in found if node is not None]
    if model.pooling.rule != "mixture" or len(supers) != len(model.members):
        return None
    flat, outcome = Flat(variables), len(variables) - 1
    states = tuple(f"{variables[node].name} = {state}" for node in supers for state in variables[node].states)
    helper = flat.add_helper("super_parent", states)
    members = list(zip(model.members, supers, strict=True))
    joint = np.hstack(  # P(outcome, helper)
        [
            weight * member.parts[0].cpts[outcome].probabilities.T * _given(member, node, node)[:, 0]
            for weight, (member, node) in zip(model.pooling.weights, members, strict=True)
        ]
    )
    prior = joint.sum(axis=1)
    flat.define(outcome, Factor((), prior / prior.sum()))
    flat.define(helper, Factor((outcome,), joint / prior[:, None]))
    for node in range(outcome):
        flat.check_room(node, (outcome, helper))
        size = variables[node].size
        itself = np.broadcast_to(np.eye(size), (model.outcome.size, size, size))
        blocks = [itself if parent == node else _given(member, node, parent) for member, parent in members]
        flat.define(node, Factor((outcome, helper), np.concatenate(blocks, axis=1)))
    return flat


def _super_parent(member: Member) -> int | None:
    cpts, outcome = member.parts[0].cpts, len(member.variables) - 1
    if (
        member.is_multinet
        or not outcome
        or cpts[-1].parents
        or not all(isinstance(cpt, Table) for cpt in cpts)
    ):
        return None
    parents = {parent for cpt in cpts for parent in cpt.parents} - {outcome}
    return min(parents, default=0) if len(parents) <= 1 else None


def _given(member: Member, node: int, parent: int) -> Floats:
    """P(node | outcome, parent), with an axis for each, whether or not it depends on them."""
    table, sizes = member.parts[0].cpts[node], [variable.size for variable in member.variables]
    outcome = len(sizes) - 1
    values = table.probabilities.reshape([sizes[axis] for axis in (*table.parents, node)])
    if table.parents == (parent, outcome):
        values = values.swapaxes(0, 1)
    values = values.reshape(
        [sizes[axis] if axis in table.parents else 1 for axis in (outcome, parent)] + [-1]
    )
    return np.broadcast_to(values, (sizes[outcome], sizes[parent], sizes[node]))
