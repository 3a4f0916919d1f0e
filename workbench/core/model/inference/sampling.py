"""Importance sampling, steered by loopy belief propagation, for groups past the cost limit.

Variables are drawn parents first, each from its own distribution times the likelihood that its children
send up, as in Yuan and Druzdzel's EPIS-BN. Tables and trees are read in place, so only the messages take
memory. The random numbers depend on the draw and the finding alone: a case gets the same answer in any
batch, and classes and neighbouring cases share their luck, which steadies the differences between them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step
from workbench.core.model.inference.packing import NONE, Cpts, Packed, Records
from workbench.core.model.inference.restriction import SMALL, descend
from workbench.core.model.inference.scratch import FREE, Graph
from workbench.core.model.network import LEAF

SWEEPS = 3
FLOOR = 1e-12  # of a message, so that it can be divided out again and rules nothing out
FEWEST_DRAWS = 32
FULL_DRAWS_UP_TO = 128  # families; a larger group gets fewer draws, for the same time

PRIOR, LOG_LIKELIHOOD, STEER, SCRATCH, TALLY = range(5)  # rows of `Beliefs.nodes`
UP, DOWN, NEW = range(3)  # rows of `Beliefs.arcs`
PARENT, POSITION, DEPTH = range(3)  # rows of `Beliefs.path`


class Beliefs(NamedTuple):
    nodes: Floats  # (5, states of the network's nodes)
    arcs: Floats  # (3, states of every family's free parents); an axis's `stride` is where its own start
    path: NDArray[np.int64]  # the free parents on the way to a row of a table or a leaf of a tree
    weights: Floats  # the probability of each step of that way


def new_beliefs(packed: Packed) -> Beliefs:
    states, nodes = int(packed.nodes["states"].max()), packed.most_nodes + 1
    return Beliefs(
        np.empty((5, nodes * states)),
        np.empty((3, (packed.most_arcs + nodes) * states)),
        np.empty((3, nodes), np.int64),
        np.empty(nodes),
    )


@kernel
def sample(
    nodes: Records,
    cpts: Cpts,
    graph: Graph,
    beliefs: Beliefs,
    draws: int,
    outcome: int,
    log_joint: Floats,
    marginals: Floats,
) -> None:
    """Finish the job that `exact.solve` left in `graph`: add to `log_joint` (classes,), fill `marginals`."""
    _sample(nodes, cpts, graph, beliefs, draws, outcome, log_joint, marginals)


@step
def _sample(
    nodes: Records,
    cpts: Cpts,
    graph: Graph,
    beliefs: Beliefs,
    draws: int,
    outcome: int,
    log_joint: Floats,
    marginals: Floats,
) -> None:
    order = graph.queue[: _arrange(nodes, graph)]
    draws = max(FEWEST_DRAWS, draws * min(len(order), FULL_DRAWS_UP_TO) // len(order))
    has_class = False
    for f in order:
        has_class |= graph.factors[f].class_stride != 0 or graph.variables[f].by_class != 0
    first_class, last_class = (0, len(log_joint) - 1) if outcome == NONE else (outcome, outcome)
    estimate = 0.0
    for c in range(first_class, last_class + 1):
        if has_class or c == first_class:
            graph.variables[len(nodes) - 1].state = c
            _propagate(nodes, cpts, graph, beliefs, order)
            estimate = _draw(nodes, cpts, graph, beliefs, order, draws)
        log_joint[c] += estimate
        for v in order[: len(order) if len(marginals) else 0]:
            if graph.variables[v].state == FREE:
                for state in range(graph.variables[v].span):
                    slot = nodes[v].slot + graph.variables[v].first + state
                    marginals[slot, c] = beliefs.nodes[TALLY, _home(nodes, v) + state]


@step
def _home(nodes: Records, v: int) -> int:
    return nodes[v].slot - nodes[0].slot


@step
def _weight(nodes: Records, graph: Graph, v: int, state: int) -> float:
    """The evidence's weight for a state, counted from the variable's first, in the class being sampled."""
    variable, outcome = graph.variables[v], graph.variables[len(nodes) - 1].state
    return (
        1.0 if not variable.weights else graph.weights[variable.weights + state, outcome * variable.by_class]
    )


@step
def _arrange(nodes: Records, graph: Graph) -> int:
    """Queue the families parents first, and put each observed one in the bucket of its last free parent."""
    variables, factors, axes = graph.variables, graph.factors, graph.axes
    waiting = queued = top = 0
    for v in range(len(nodes)):
        variables[v].rank = variables[v].bucket = NONE
        if factors[v].sampled:
            waiting += 1
            factors[v].axes += variables[v].state == FREE  # from here on, the axes are the parents
    for _ in range(waiting):
        for v in range(len(nodes)):
            factor = factors[v]
            if not factor.sampled or variables[v].rank != NONE:
                continue
            ready, last = True, v
            for axis in range(factor.axes, factor.axes_end):
                parent = axes[axis].variable
                ready &= variables[parent].rank != NONE
                if variables[parent].rank > variables[last].rank:
                    last = parent
            if not ready:
                continue
            for axis in range(factor.axes, factor.axes_end):
                axes[axis].stride = top
                top += variables[axes[axis].variable].span
            if variables[v].state != FREE:
                factor.next_in_bucket, variables[last].bucket = variables[last].bucket, v
            variables[v].rank, graph.queue[queued] = queued, v
            queued += 1
        if queued == waiting:
            break
    return queued


@step
def _propagate(nodes: Records, cpts: Cpts, graph: Graph, beliefs: Beliefs, order: Any) -> None:
    """Pearl's messages, down and up a few times. Leaves in STEER the likelihoods to draw with."""
    variables, factors, axes, at_nodes, at_arcs = (
        graph.variables,
        graph.factors,
        graph.axes,
        beliefs[0],
        beliefs[1],
    )
    for v in order:
        for state in range(variables[v].span):
            at_nodes[LOG_LIKELIHOOD, _home(nodes, v) + state] = math.log(
                max(_weight(nodes, graph, v, state), SMALL)
            )
        for axis in range(factors[v].axes, factors[v].axes_end):
            for state in range(variables[axes[axis].variable].span):
                at_arcs[UP, axes[axis].stride + state] = 1.0
    for sweep in range(2 * SWEEPS):
        for place in range(len(order)):
            _update(
                nodes, cpts, graph, beliefs, order[len(order) - 1 - place if sweep % 2 else place], sweep % 2
            )

    # An observed child whose other parents are drawn by then is weighed exactly, and not by its message.
    for v in order:
        span, home, child = variables[v].span, _home(nodes, v), variables[v].bucket
        while child != NONE:
            for axis in range(factors[child].axes, factors[child].axes_end):
                for state in range(span if axes[axis].variable == v else 0):
                    at_nodes[LOG_LIKELIHOOD, home + state] -= math.log(at_arcs[UP, axes[axis].stride + state])
            child = factors[child].next_in_bucket
        _exponentiate(at_nodes, STEER, home, span)


@step
def _exponentiate(at_nodes: Floats, row: int, home: int, span: int) -> None:
    highest = -math.inf
    for cell in range(home, home + span):
        highest = max(highest, at_nodes[LOG_LIKELIHOOD, cell])
    for cell in range(home, home + span):
        at_nodes[row, cell] = max(math.exp(at_nodes[LOG_LIKELIHOOD, cell] - highest), SMALL)


@step
def _normalise(values: Floats) -> None:
    total = 1e-300
    for value in values:
        total += value
    for state in range(len(values)):
        values[state] = max(values[state] / total, FLOOR)


@step
def _update(nodes: Records, cpts: Cpts, graph: Graph, beliefs: Beliefs, v: int, upward: int) -> None:
    """One pass over the rows of a family that the case can reach, for its prior and its upward messages."""
    variables, axes, factor, node = graph.variables, graph.axes, graph.factors[v], nodes[v]
    at_nodes, at_arcs, path, weights = beliefs
    own, home = variables[v], _home(nodes, v)
    for axis in range(factor.axes, factor.axes_end):
        parent, arc = variables[axes[axis].variable], axes[axis].stride
        theirs, parent.stride = _home(nodes, axes[axis].variable), arc - parent.first
        _exponentiate(at_nodes, SCRATCH, theirs, parent.span)
        for state in range(parent.span):
            belief = at_nodes[PRIOR, theirs + state] * at_nodes[SCRATCH, theirs + state]
            at_arcs[DOWN, arc + state], at_arcs[NEW, arc + state] = belief / at_arcs[UP, arc + state], 0.0
        _normalise(at_arcs[DOWN][arc : arc + parent.span])
    _exponentiate(at_nodes, SCRATCH, home, own.span)
    for state in range(own.span):
        at_nodes[PRIOR, home + state] = 0.0

    # A table is walked as the tree that tests all of its parents in turn.
    position = depth = height = 0
    total, weights[0] = 0.0, 1.0
    while True:
        if node.tree != NONE:
            tested = cpts.split[node.tree + position]
        else:
            tested = cpts.links[node.parents + depth] if depth < node.fan_in else LEAF
        if tested != LEAF:
            position = (
                position * nodes[tested].states if node.tree == NONE else cpts.first[node.tree + position]
            )
            depth += 1
            parent = variables[tested]
            if parent.state == FREE:
                path[PARENT, height], path[POSITION, height], path[DEPTH, height] = tested, position, depth
                parent.state = parent.first
                weights[height + 1] = weights[height] * at_arcs[DOWN, parent.stride + parent.state]
                height += 1
            position += parent.state
            continue

        row, weight, likelihood = node.start + position * node.states, weights[height], 0.0
        if own.state == FREE:
            row += own.first
            for state in range(own.span):
                at_nodes[PRIOR, home + state] += weight * cpts.probabilities[row + state]
                likelihood += weight * cpts.probabilities[row + state] * at_nodes[SCRATCH, home + state]
        else:
            likelihood = weight * cpts.probabilities[row + own.state]
        total += likelihood
        for level in range(height if upward else 0):
            parent = variables[path[PARENT, level]]
            at_arcs[NEW, parent.stride + parent.state] += likelihood

        while height:
            parent = variables[path[PARENT, height - 1]]
            parent.state += 1
            if parent.state < parent.first + parent.span:
                break
            height, parent.state = height - 1, FREE
        if not height:
            break
        parent = variables[path[PARENT, height - 1]]
        position, depth = path[POSITION, height - 1] + parent.state, path[DEPTH, height - 1]
        weights[height] = weights[height - 1] * at_arcs[DOWN, parent.stride + parent.state]

    for axis in range(factor.axes, factor.axes_end if upward else 0):
        span, arc, theirs = (
            variables[axes[axis].variable].span,
            axes[axis].stride,
            _home(nodes, axes[axis].variable),
        )
        untested = total  # leaves that never test this parent support all of its states alike
        for state in range(arc, arc + span):
            untested -= at_arcs[NEW, state]
        for state in range(arc, arc + span):
            at_arcs[NEW, state] = at_arcs[NEW, state] / at_arcs[DOWN, state] + max(untested, 0.0)
        _normalise(at_arcs[NEW][arc : arc + span])
        for state in range(span):
            at_nodes[LOG_LIKELIHOOD, theirs + state] += math.log(
                at_arcs[NEW, arc + state] / at_arcs[UP, arc + state]
            )
            at_arcs[UP, arc + state] = at_arcs[NEW, arc + state]


@step
def _draw(nodes: Records, cpts: Cpts, graph: Graph, beliefs: Beliefs, order: Any, draws: int) -> float:
    """The log of the mean weight of the draws. Leaves the weighted share of each state in TALLY."""
    variables, at_nodes, free, count = graph.variables, beliefs.nodes, beliefs.path[PARENT], 0
    for v in order:
        if variables[v].state == FREE:
            free[count] = v
            count += 1
    free = free[:count]
    _scale_tally(nodes, variables, at_nodes, free, 0.0)
    total, scale = 0.0, -1e300  # the sum of the weights is total * exp(scale)
    for draw in range(draws):
        weight, log_weight = 1.0, 0.0
        for v in free:
            variable, home, row = variables[v], _home(nodes, v), _row(nodes, v, cpts, variables)
            chances, steer = at_nodes[SCRATCH][home : home + variable.span], at_nodes[STEER][home:]
            for state in range(variable.span):
                chances[state] = cpts.probabilities[row + variable.first + state] * steer[state]
            child, whole = variable.bucket, 0.0
            while True:
                whole = 0.0
                for chance in chances:
                    whole += chance
                if child == NONE or whole == 0:
                    break
                if whole < SMALL:
                    log_weight += math.log(whole)
                for state in range(variable.span):
                    variable.state = variable.first + state
                    likelihood = cpts.probabilities[
                        _row(nodes, child, cpts, variables) + variables[child].state
                    ]
                    chances[state] = (
                        chances[state] / whole if whole < SMALL else chances[state]
                    ) * likelihood
                child = graph.factors[child].next_in_bucket
            if whole == 0:
                weight = 0.0
                break
            left, state = whole * _uniform(draw, nodes[v].column) - chances[0], 0
            while left >= 0 and state + 1 < variable.span:
                state += 1
                left -= chances[state]
            variable.state = variable.first + state
            weight *= whole * _weight(nodes, graph, v, state) / steer[state]
            if not SMALL < weight < 1 / SMALL:
                weight, log_weight = 1.0, log_weight + math.log(weight)
        if weight == 0:
            continue
        log_weight += math.log(weight)
        if log_weight > scale:
            _scale_tally(nodes, variables, at_nodes, free, math.exp(scale - log_weight))
            total, scale = total * math.exp(scale - log_weight), log_weight
        weight = math.exp(log_weight - scale)
        total += weight
        for v in free:
            at_nodes[TALLY, _home(nodes, v) + variables[v].state - variables[v].first] += weight
    _scale_tally(nodes, variables, at_nodes, free, 1 / total if total else 0.0)
    for v in free:
        variables[v].state = FREE
    return math.log(total / draws) + scale


@step
def _scale_tally(nodes: Records, variables: Records, at_nodes: Floats, free: Any, factor: float) -> None:
    for v in free:
        for cell in range(_home(nodes, v), _home(nodes, v) + variables[v].span):
            at_nodes[TALLY, cell] = at_nodes[TALLY, cell] * factor if factor else 0.0


@step
def _row(nodes: Records, v: int, cpts: Cpts, variables: Records) -> int:
    """Where the distribution of `v` starts, once its parents all have states."""
    node, position = nodes[v], 0
    if node.tree != NONE:
        position = descend(node, cpts, variables, 0)
    else:
        for link in range(node.parents, node.parents + node.fan_in):
            position = position * nodes[cpts.links[link]].states + variables[cpts.links[link]].state
    return node.start + position * node.states


@step
def _uniform(draw: int, column: int) -> float:
    """SplitMix64's output at a place given by the two numbers, in [0, 1)."""
    bits = np.uint64((draw << 24) + column + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
