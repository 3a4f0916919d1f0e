"""The one Bayesian network whose log odds are a score's points."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.cuts import round_between
from workbench.core.data.variable import Variable
from workbench.core.learning.score.fit import own_shape
from workbench.core.learning.score.latent import Block, LatentClasses
from workbench.core.learning.score.points import Points
from workbench.core.learning.score.terms import code
from workbench.core.model.model import Member, SoftCuts
from workbench.core.model.network import Network, Table
from workbench.core.progress import Progress

_HIDDEN = "kind of patient"
_ENOUGH_ROWS = 10_000  # to learn the latent classes from


def as_network(
    points: Points, cohort: Cohort, seen: Cohort, monotone: Collection[str], progress: Progress
) -> tuple[Member, Floats]:
    """The network, and the score's constant in it.

    The outcome is a parent of every finding, and so is a hidden node that holds how they go together.
    That is learned from the rows `seen`, which are the cohort or a part of it.
    """
    terms, prevalence = points.terms, cohort.outcome.shares
    latent = LatentClasses(terms, _blocks(points), points.constant, [term.name in monotone for term in terms])
    rows = code(terms, seen.take(np.arange(0, len(seen), 1 + len(seen) // _ENOUGH_ROWS)))
    signs = [
        term.line if term.line.any() else own_shape(term, curve)
        for term, curve in zip(terms, points.curves, strict=True)
    ]
    latent.fit(rows.select(np.arange(1, len(rows.sizes))), signs, progress)
    kinds, constant = latent.outcome_tables(cohort.effective_shares)

    columns = {column.name: column for column in cohort.findings}
    variables = [
        term.variable
        if term.knots is None
        else fit_variable(
            columns[term.name], tuple(round_between(*pair) for pair in pairwise(term.knots.tolist()))
        )
        for term in terms
    ]
    hidden = kinds.shape[1] > 1
    outcome = len(terms) + hidden
    tables: dict[int, Table] = {outcome: Table((), prevalence[None])}
    if hidden:
        variables.append(_hidden_node(kinds.shape[1], {*columns, cohort.outcome.name}))
        tables[len(terms)] = Table((outcome,), kinds)
    for place, block in enumerate(latent.blocks):
        joint = latent.joint(place)
        parents: tuple[int, ...] = outcome, len(terms)
        if not hidden or latent.apart[block.terms[0]]:
            joint, parents = joint[:, :1], (outcome,)
        joint = joint[:, :, : terms[block.terms[0]].size]
        tables[block.terms[0]] = _table(parents, joint.sum(axis=3))
        for second in block.terms[1:]:
            tables[second] = _table((*parents, block.terms[0]), joint[..., : terms[second].size])
    soft_cuts = {
        node: SoftCuts(np.column_stack((term.knots[:-1], term.knots[1:])), curve[:-1])
        for node, (term, curve) in enumerate(zip(terms, points.curves, strict=True))
        if term.knots is not None
    }
    network = Network(tuple(tables[node] for node in range(outcome + 1)))
    member = Member((*variables, cohort.outcome), (network,), "Risk score", soft_cuts)
    return member, constant + np.log(prevalence / cohort.effective_shares)


def _blocks(points: Points) -> list[Block]:
    blocks, curves = [], dict(enumerate(points.curves))
    for product, scale in points.pairs:
        a, b = map(points.terms.index, product.terms)
        together = np.multiply.outer(np.outer(*product.values), scale)
        blocks.append(Block((a, b), curves.pop(a)[:, None] + curves.pop(b) + together.clip(-100, 100)))
    return blocks + [Block((place,), curve[:, None]) for place, curve in curves.items()]


def _table(parents: tuple[int, ...], weights: Floats) -> Table:
    rows = weights.reshape(-1, weights.shape[-1])
    return Table(parents, rows / rows.sum(axis=1, keepdims=True))


def _hidden_node(kinds: int, taken: Collection[str]) -> Variable:
    name = _HIDDEN
    while name in taken:
        name += "*"
    return Variable(name, tuple(f"kind {number}" for number in range(1, kinds + 1)), auxiliary=True)
