"""Seeded random models of every shape that the engine serves, and cases for them."""

from dataclasses import replace

import numpy as np

from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import MEASURED, UNCERTAIN, UNKNOWN, Variable, interval_labels
from workbench.core.model.model import Card, Member, Model, SoftCuts
from workbench.core.model.network import LEAF, Network, Table, Tree
from workbench.core.model.pooling import Pooling

KINDS = ("tables", "trees", "multinet", "committee", "mixture")


def random_model(seed, kind="tables", findings=6, classes=3, states=(2, 3), parents=3, zeros=0.0, members=3):
    """Findings f0, f1, ... (even ones are numbers cut at 1, 2, ...; some have gaps), and `outcome`.

    A committee's or mixture's members lack some findings and cut others more coarsely.
    `zeros` is the share of the probabilities that are exactly zero.
    """
    rng = np.random.default_rng(seed)
    columns = tuple(_finding(rng, index, states) for index in range(findings))
    outcome = Variable("outcome", tuple(f"c{c}" for c in range(classes)), counts=_counts(rng, classes))
    if kind in KINDS[:3]:
        member = _member(rng, kind, (*columns, outcome), parents, zeros)
        return Model(columns, outcome, (member,), Card(learner="ccbn", rows=sum(outcome.counts)))
    panel = []
    for number in range(members):
        kept = [_coarsened(rng, finding) for finding in columns if rng.random() < 0.8]
        panel.append(_member(rng, KINDS[number % 3], (*kept, outcome), parents, zeros))
    pooling = Pooling(
        rule="mixture" if kind == "mixture" else "evidence",
        weights=tuple(rng.dirichlet(np.full(members, 3)).tolist()),
    )
    return Model(columns, outcome, tuple(panel), Card(learner="committee", rows=sum(outcome.counts)), pooling)


def random_evidence(model, seed, cases, unknown=0.4, measured=0.1):
    """States drawn evenly, whatever the model thinks of them."""
    rng = np.random.default_rng(seed)
    sizes = [finding.size for finding in model.findings]
    evidence = rng.integers(0, sizes, (cases, len(sizes))).astype(np.int16)
    luck = rng.random(evidence.shape)
    evidence[luck < unknown + measured] = MEASURED
    evidence[luck < unknown] = UNKNOWN
    return evidence


def softened(model, seed):
    """The model with soft cuts: some sharp, some overlapping, some curved, some with points."""
    rng = np.random.default_rng(seed)

    def soften(variable):
        widths = rng.choice([0, 0.3, 1.4], (len(variable.cuts), 1)) * [-1, 1]
        ramps = np.sort(np.array(variable.cuts)[:, None] + widths, axis=0)
        points, luck = rng.normal(size=(len(ramps) + 1, len(model.classes))), rng.random()
        if luck < 0.2:
            points[:] = points[:, :1]
        return SoftCuts(ramps, points if luck < 0.6 else None, curved=luck % 0.2 < 0.1)

    members = (
        replace(
            member, soft_cuts={node: soften(each) for node, each in enumerate(member.variables) if each.cuts}
        )
        for member in model.members
    )
    return replace(model, members=tuple(members))


def weighted_evidence(model, seed, cases, unknown=0.2, uncertain=0.25):
    """Random evidence in which most intervals come with a number, and some findings are uncertain."""
    rng, states = np.random.default_rng([seed, 1]), random_evidence(model, seed, cases, unknown)
    states[rng.random(states.shape) < uncertain] = UNCERTAIN
    numbers = states + rng.choice([0, 0.1, 0.5, 0.8, 0.95, np.nan], states.shape)
    numbers[states >= [len(finding.labels) for finding in model.findings]] = np.nan
    likelihoods = {c: 3 * _rows(rng, cases, finding.size, 0.4) for c, finding in enumerate(model.findings)}
    return Evidence(states, numbers, likelihoods)


def _counts(rng, size):
    return tuple(rng.integers(1, 60, size).tolist())


def _finding(rng, index, states):
    real, has_gaps = int(rng.integers(states[0], states[1] + 1)), bool(rng.random() < 0.3)
    cuts = None if index % 2 else tuple(map(float, range(1, real)))
    labels = tuple(f"s{state}" for state in range(real)) if cuts is None else interval_labels(cuts)
    span = None if cuts is None else (0.0, float(real))
    return Variable(f"f{index}", labels, cuts, has_gaps, _counts(rng, real + has_gaps), span)


def _coarsened(rng, finding):
    if len(finding.cuts or ()) < 2 or rng.random() < 0.3:
        return finding
    gone = int(rng.integers(len(finding.cuts)))
    cuts, counts = finding.cuts[:gone] + finding.cuts[gone + 1 :], list(finding.counts)
    counts[gone : gone + 2] = [counts[gone] + counts[gone + 1]]
    return replace(finding, labels=interval_labels(cuts), cuts=cuts, counts=tuple(counts))


def _member(rng, kind, variables, parents, zeros):
    sizes = [variable.size for variable in variables]
    if kind != "multinet":
        cpts, _ = _cpts(rng, sizes, parents, zeros, _table if kind == "tables" else _tree)
        return Member(variables, (Network(cpts),), kind)
    prior = _table(rng, sizes, len(sizes) - 1, [], 0)
    parts = [_cpts(rng, sizes[:-1], parents, zeros, _tree) for _ in range(sizes[-1])]
    return Member(variables, tuple(Network((*cpts, prior), order) for cpts, order in parts), kind)


def _cpts(rng, sizes, parents, zeros, make):
    order, cpts = rng.permutation(len(sizes)).tolist(), {}
    for place, node in enumerate(order):
        chosen = rng.permutation(order[:place])[: rng.integers(0, parents + 1)].tolist()
        cpts[node] = make(rng, sizes, node, chosen, zeros)
    return tuple(cpts[node] for node in range(len(sizes))), tuple(order)


def _rows(rng, count, size, zeros):
    rows = rng.dirichlet(np.ones(size), count) + 1e-3
    rows[(rng.random(rows.shape) < zeros) & (rows < rows.max(axis=1, keepdims=True))] = 0
    return rows / rows.sum(axis=1, keepdims=True)


def _table(rng, sizes, node, parents, zeros):
    count = int(np.prod([sizes[parent] for parent in parents]))
    return Table(tuple(parents), _rows(rng, count, sizes[node], zeros), rng.integers(0, 50, count))


def _tree(rng, sizes, node, parents, zeros):
    left, split, first = [parents], [], []  # `left` holds each position's untested parents, and grows
    for untested in left:
        if untested and rng.random() < (0.75 if len(left) < 40 else 0.1):
            tested = untested[rng.integers(len(untested))]
            split.append(tested)
            first.append(len(left))
            left.extend([[parent for parent in untested if parent != tested]] * sizes[tested])
        else:
            split.append(LEAF)
            first.append(0)
    count = len(split)
    rows, patients = _rows(rng, count, sizes[node], zeros), rng.integers(0, 50, count)
    return Tree(np.int32(split), np.int32(first), rows, patients, np.full(count, 0.2), np.full(count, 0.1))
