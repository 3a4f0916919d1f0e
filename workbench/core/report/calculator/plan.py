"""Compile a network to a fixed list of table products, which gives the probability of any evidence."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from workbench.core.model.network import Network

NO_NODE = -1


@dataclass(frozen=True)
class Plan:
    """Variable elimination for one value of the outcome, which is therefore an axis of no table.

    Tables are numbered: each node's CPT, each finding's evidence, and then the result of each step.
    A step multiplies two tables and sums out one node, or NO_NODE. The last table is the answer.
    """

    steps: list[tuple[int, int, int]]
    cells: int  # multiplications in all


def compile_plan(network: Network, sizes: Sequence[int], limit: int) -> Plan | None:
    """The cheaper plan of two greedy rules, or None if a table would pass `limit` cells.

    `sizes` are the findings' numbers of states.
    """
    outcome = len(sizes)
    families = [frozenset({node, *cpt.parents}) - {outcome} for node, cpt in enumerate(network.cpts)]
    orders = (_elimination_order(families, sizes, by_fill, limit) for by_fill in (False, True))
    plans = [_plan(families, sizes, order) for order in orders if order is not None]
    return min(plans, key=lambda plan: plan.cells, default=None)


def _elimination_order(
    families: Sequence[frozenset[int]], sizes: Sequence[int], by_fill: bool, limit: int
) -> list[int] | None:
    """Always take the node with the smallest table or, `by_fill`, the lightest new links."""
    neighbours: list[set[int]] = [set() for _ in sizes]
    for family in families:
        for node in family:
            neighbours[node] |= family - {node}

    def cost(node: int) -> tuple[float, float]:
        cells = sizes[node]
        for other in neighbours[node]:
            if (cells := cells * sizes[other]) > limit:
                return math.inf, math.inf
        pairs = combinations(neighbours[node], 2) if by_fill else ()
        return sum(sizes[a] * sizes[b] for a, b in pairs if b not in neighbours[a]), cells

    costs, order = {node: cost(node) for node in range(len(sizes))}, []
    while costs:
        node = min(costs, key=costs.__getitem__)
        if costs.pop(node)[1] == math.inf:
            return None
        order.append(node)
        linked = neighbours[node]
        changed = set(linked)
        for other in linked:
            if by_fill and linked - neighbours[other] - {other}:
                changed |= neighbours[other]
            neighbours[other] |= linked
            neighbours[other] -= {other, node}
        costs |= {other: cost(other) for other in changed - {node}}
    return order


def _plan(families: Sequence[frozenset[int]], sizes: Sequence[int], order: Sequence[int]) -> Plan:
    axes = [*families, *(frozenset({node}) for node in range(len(sizes)))]
    rank = {node: place for place, node in enumerate(order)}
    buckets: list[list[tuple[int, int]]] = [[] for _ in range(len(order) + 1)]  # the last holds plain numbers

    def size(nodes: frozenset[int]) -> int:
        return math.prod(sizes[node] for node in nodes)

    def file(table: int) -> None:
        place = min((rank[node] for node in axes[table]), default=-1)
        heapq.heappush(buckets[place], (size(axes[table]), table))

    for table in range(len(axes)):
        file(table)
    steps, cells = [], 0
    for node, bucket in zip([*order, NO_NODE], buckets, strict=True):
        while len(bucket) > 1:
            (_, first), (_, second) = heapq.heappop(bucket), heapq.heappop(bucket)
            summed, both = NO_NODE if bucket else node, axes[first] | axes[second]
            steps.append((first, second, summed))
            cells += size(both)
            axes.append(both - {summed})
            file(len(axes) - 1)
    return Plan(steps, cells)
