"""Enter one case in one network: each finding gets a state, or a weight for each of its states."""

import math
from typing import Any, NamedTuple

from workbench.core.arrays import Floats
from workbench.core.data.variable import MEASURED, UNCERTAIN, UNKNOWN, States
from workbench.core.kernels import step
from workbench.core.model.inference.packing import NONE, Cpts, Records
from workbench.core.model.inference.restriction import weigh
from workbench.core.model.inference.scratch import EACH_CLASS, FREE, Graph


class Cases(NamedTuple):
    """Evidence as kernels read it. The last two have no rows where nothing needs them."""

    states: States
    numbers: Floats
    likelihoods: Floats  # (cases, slots): in the members' own states


@step
def set_states(nodes: Records, cpts: Cpts, case: States, outcome: int, barren_too: bool, graph: Graph) -> int:
    """Enter the case's states, queue the nodes that have evidence (or all of them), and return how many."""
    queued = 0
    for v in range(len(nodes)):
        node, variable = nodes[v], graph.variables[v]
        state, span, needed = FREE, node.states, True
        if node.column == NONE:
            state = EACH_CLASS if outcome == NONE else outcome
        elif case[node.column] > UNKNOWN:
            state = case[node.column]
            if node.state_map != NONE:
                state = cpts.links[node.state_map + state]
        else:
            if case[node.column] == MEASURED and node.real_states > 0:
                span = node.real_states
            needed = barren_too or span < node.states or case[node.column] == UNCERTAIN
            if span == 1:
                state = 0
        variable.state, variable.span, variable.needed = state, span, needed
        variable.mark, variable.stride, variable.root, variable.families = NONE, 0, v, NONE
        graph.factors[v].sampled = False
        graph.queue[queued] = v
        queued += needed
    return queued


@step
def set_weights(
    nodes: Records, soft: Floats, cases: Cases, case: int, outcome: int, graph: Graph, mass: Floats
) -> None:
    """After `set_states`, weigh the states of uncertain findings, and of numbers that have soft cuts."""
    weights, top = graph.weights, 1
    for v in range(len(nodes)):
        node, variable = nodes[v], graph.variables[v]
        code = UNKNOWN if node.column == NONE else cases.states[case, node.column]
        variable.first = variable.weights = variable.by_class = 0
        if code == UNCERTAIN:
            _copy_likelihoods(cases.likelihoods[case, node.slot :], variable, weights[top:])
            if variable.span == 1:
                weigh(mass, weights.shape[1] if outcome == NONE else 1, weights[top, 0])
        elif code > UNKNOWN and node.ramps != NONE and not math.isnan(cases.numbers[case, node.column]):
            _weigh_number(node, soft, cases.numbers[case, node.column], outcome, variable, weights[top:])
        else:
            continue
        if variable.span == 1:
            variable.state = variable.first
        else:
            variable.state, variable.weights, top = FREE, top, top + variable.span


@step
def _weigh_number(
    node: Any, soft: Floats, number: float, outcome: int, variable: Any, weights: Floats
) -> None:
    """Give weights to the states that a number counts in, as `SoftCuts` defines them."""
    ramps, span, above_last = soft[node.ramps :], 0, 1.0
    for state in range(node.real_states):
        above = 0.0  # the share of the number that counts above this state
        if state + 1 < node.real_states:
            low, high = ramps[2 * state], ramps[2 * state + 1]
            above = 1.0 if number >= high else (number - low) / (high - low) if number > low else 0.0
            if node.curved:
                over, under = above * above * above, (1 - above) * (1 - above) * (1 - above)
                above = over / (over + under)
        if above == 1:
            variable.first = state + 1
            continue
        weights[span, 0], above_last, span = max(above_last - above, 0.0), above, span + 1
        if above == 0:
            break
    variable.span = span
    if span == 1 or node.points == NONE:
        return
    classes, variable.by_class = weights.shape[1], outcome == NONE and node.by_class != 0
    for column in range(classes - 1 if variable.by_class else 0, -1, -1):  # the shares are in the first
        points, mean = soft[node.points + variable.first * classes + max(outcome, column) :], 0.0
        for state in range(span):
            mean += weights[state, 0] * points[state * classes]
        for state in range(span):
            weights[state, column] = weights[state, 0] * math.exp(mean - points[state * classes])


@step
def _copy_likelihoods(likelihoods: Floats, variable: Any, weights: Floats) -> None:
    """Copy the run of states from the first to the last that has any likelihood."""
    while variable.span > 1 and likelihoods[variable.first] == 0:
        variable.first, variable.span = variable.first + 1, variable.span - 1
    while variable.span > 1 and likelihoods[variable.first + variable.span - 1] == 0:
        variable.span -= 1
    for state in range(variable.span):
        weights[state, 0] = likelihoods[variable.first + state]
