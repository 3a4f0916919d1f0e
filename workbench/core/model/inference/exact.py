"""Exact inference for every case in every network. The kernel pauses whenever Python has something to do."""

import math
from typing import NamedTuple

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step
from workbench.core.model.inference.elimination import distribute, eliminate
from workbench.core.model.inference.packing import NONE, Cpts, Records
from workbench.core.model.inference.planning import plan
from workbench.core.model.inference.restriction import restrict
from workbench.core.model.inference.scratch import Cells, Graph
from workbench.core.model.inference.weights import Cases, set_states, set_weights

# Why the kernel came back.
PAUSED = 0  # it has finished, or worked for long enough to look for a cancellation
NEEDS_ROOM = 1  # the job must be run again with larger `Cells`
NEEDS_SAMPLING = 2  # the job is done but for the families marked `sampled`


class Tally(NamedTuple):
    """Where to add up expected counts, for a network of tables and one class. Empty if not wanted."""

    counts: Floats  # shaped as `Cpts.probabilities`
    weights: Floats  # (cases,)


@kernel
def solve(
    networks: Records,
    nodes: Records,
    cpts: Cpts,
    evidence: Cases,
    whole: bool,
    limit: float,
    pause: float,
    graph: Graph,
    cells: Cells,
    job: int,
    log_joint: Floats,
    marginals: Floats,
    tally: Tally,
) -> tuple[int, int]:
    """Run from `job` on; job `n * cases + i` is case `i` in network `n`. Returns why it stopped, and where.

    Fills `log_joint` (members, cases, classes), and `marginals` (slots, classes) unless it is empty. A group
    may cost `limit` cells, and the kernel comes back after about `pause`.
    """
    return _solve(
        networks, nodes, cpts, evidence, whole, limit, pause, graph, cells, job, log_joint, marginals, tally
    )


@step
def _solve(
    networks: Records,
    all_nodes: Records,
    cpts: Cpts,
    evidence: Cases,
    whole: bool,
    limit: float,
    pause: float,
    graph: Graph,
    cells: Cells,
    job: int,
    log_joint: Floats,
    all_marginals: Floats,
    tally: Tally,
) -> tuple[int, int]:
    factors, mass, cases = graph.factors, cells.mass, len(evidence.states)
    wants_marginals, has_weights = len(all_marginals) > 0, len(cpts.soft) + len(evidence.likelihoods) > 0
    work = 0.0
    while job < len(networks) * cases and work < pause:
        network, case = networks[job // cases], job % cases
        nodes = all_nodes[network.start : network.start + network.count]
        is_part = network.outcome != NONE
        first_class, classes = (network.outcome, 1) if is_part else (0, log_joint.shape[2])
        marginals = all_marginals[:, first_class : first_class + classes]
        for c in range(classes + 1):
            mass[0, c], mass[1, c] = 1.0, 0.0
        queued = set_states(nodes, cpts, evidence.states[case], network.outcome, wants_marginals, graph)
        if has_weights:
            set_weights(nodes, cpts.soft, evidence, case, network.outcome, graph, mass)
        top_axis = restrict(nodes, cpts, queued, classes, graph, cells.values, mass)
        work += 4 * len(nodes)
        weight = tally.weights[case] if len(tally.counts) else 0.0

        reason = PAUSED
        for root in range(len(nodes)):
            families = graph.variables[root].families
            if families == NONE:
                continue
            has_class = has_zero = False
            f = families
            while f != NONE:
                has_class |= factors[f].class_stride != 0 or graph.variables[f].by_class != 0
                has_zero |= nodes[f].has_zero != 0
                f = factors[f].next_family
            # A group that weighs the same in every class matters only in that it may be impossible.
            matters = whole or is_part or has_class
            if not (matters or has_zero):
                continue
            width = classes if has_class else 1
            size, cost = plan(graph, families, width, wants_marginals, limit)
            work += size * size
            if cost > limit:
                f = families
                while matters and f != NONE:
                    factors[f].sampled, reason = True, NEEDS_SAMPLING
                    f = factors[f].next_family
                continue
            if cost > len(cells.product):
                return NEEDS_ROOM, job
            work += cost
            top = eliminate(nodes, cpts, classes, graph, cells, families, size, top_axis)
            if wants_marginals or weight > 0:
                distribute(nodes, cpts, graph, cells, size, width, top, marginals, tally.counts, weight)

        shared = math.log(mass[0, classes]) + mass[1, classes]
        if not (whole or is_part) and shared > -math.inf:
            shared = 0.0  # its rounding would part cases that the model cannot tell apart, and so move an AUC
        for c in range(classes):
            log_joint[network.member, case, first_class + c] = math.log(mass[0, c]) + mass[1, c] + shared
        if wants_marginals:
            for v in range(len(nodes)):
                if graph.variables[v].state >= 0:
                    for c in range(classes):
                        marginals[nodes[v].slot + graph.variables[v].state, c] = 1.0
        if weight > 0:
            _count_known_families(nodes, cpts, graph, tally.counts, weight)
        if reason != PAUSED:
            return reason, job
        job += 1
    return PAUSED, job


@step
def _count_known_families(nodes: Records, cpts: Cpts, graph: Graph, counts: Floats, weight: float) -> None:
    """Add to the one cell that the case is in, for each node that is known together with its parents."""
    for v in range(len(nodes)):
        node, cell = nodes[v], graph.variables[v].state
        known, stride = cell >= 0, node.states
        for link in range(node.parents + node.fan_in - 1, node.parents - 1, -1):
            state = graph.variables[cpts.links[link]].state
            known &= state >= 0
            cell += state * stride
            stride *= nodes[cpts.links[link]].states
        if known:
            counts[node.start + cell] += weight
