"""An order in which to sum out a group of linked variables, and its cost, found before any table is made."""

import math
from typing import Any

from workbench.core.kernels import step
from workbench.core.model.inference.packing import NONE
from workbench.core.model.inference.scratch import LARGEST_GROUP, Graph

GROUP, ORDER, RIVAL, NEIGHBOURS = range(4)  # rows of `Graph.orders`
LOG_SPAN, LOG_CELLS, WIDTH, SCORE = range(4)  # rows of `Graph.scores`
GONE = math.inf
TOO_WIDE = 1e300


@step
def plan(graph: Graph, families: int, width: int, all_wide: bool, limit: float) -> tuple[int, float]:
    """Put the order in `orders[ORDER]`. Returns the group's size, and its cost in cells if within `limit`.

    A table counts `width` times if it has a class axis, as all do in the backward pass (`all_wide`).
    """
    variables, factors, axes, orders = graph.variables, graph.factors, graph.axes, graph.orders
    size, copies = 0, 0.0
    f = families
    while f != NONE:
        factor = factors[f]
        if axes[factor.axes].variable == f:  # every free variable has its own family in the group
            variables[f].rank, orders[GROUP, size] = size, f
            size += 1
        if factor.is_copy:
            cells = float(width if factor.class_stride else 1)
            for axis in range(factor.axes, factor.axes_end):
                cells *= variables[axes[axis].variable].span
            copies += cells
        f = factor.next_family
    if copies > limit or size > LARGEST_GROUP:
        return size, math.inf

    if size == 1:
        orders[ORDER, 0] = orders[GROUP, 0]
        return size, copies + width * variables[orders[GROUP, 0]].span
    best = math.inf
    for by_fill in range(2):
        cost = _greedy(graph, families, size, by_fill, width, all_wide, min(limit - copies, best))
        if cost < best:
            best = cost
            for place in range(size):
                orders[ORDER, place] = orders[RIVAL, place]
        if best < 500 * size:  # the slower, better rule would cost more than it could save
            break
    return size, copies + best


@step
def _greedy(
    graph: Graph, families: int, size: int, by_fill: int, width: int, all_wide: bool, limit: float
) -> float:
    """Eliminate on the graph alone, always taking the smallest table, or the fewest new links (weighted)."""
    variables, axes, orders, linked, scores = (
        graph.variables,
        graph.axes,
        graph.orders,
        graph.linked,
        graph.scores,
    )
    for cell in range(size * size):
        linked[cell] = 0
    for a in range(size):
        scores[LOG_SPAN, a] = scores[LOG_CELLS, a] = math.log(variables[orders[GROUP, a]].span)
        scores[WIDTH, a] = 1
    f = families
    while f != NONE:
        factor = graph.factors[f]
        for one in range(factor.axes, factor.axes_end):
            if all_wide or factor.class_stride or variables[f].by_class:
                _widen(scores, variables[axes[one].variable].rank, float(width))
            for other in range(factor.axes, one):
                a, b = variables[axes[one].variable].rank, variables[axes[other].variable].rank
                _link(linked, scores, size, a, b)
        f = factor.next_family
    widest = math.log(limit) + 1e-6
    for a in range(size):
        scores[SCORE, a] = (
            _fill(linked, scores, size, a, widest, graph.queue) if by_fill else scores[LOG_CELLS, a]
        )

    cost = 0.0
    for place in range(size):
        chosen, lowest = 0, GONE
        for a in range(size):
            if scores[SCORE, a] < lowest:
                chosen, lowest = a, scores[SCORE, a]
        orders[RIVAL, place], scores[SCORE, chosen] = orders[GROUP, chosen], GONE
        cells, degree = scores[WIDTH, chosen] * variables[orders[GROUP, chosen]].span, 0
        for a in range(size):
            if linked[chosen * size + a]:
                linked[chosen * size + a] = linked[a * size + chosen] = 0
                scores[LOG_CELLS, a] -= scores[LOG_SPAN, chosen]
                cells *= variables[orders[GROUP, a]].span
                _widen(scores, a, scores[WIDTH, chosen])
                orders[NEIGHBOURS, degree] = a
                degree += 1
        cost += cells
        if cost > limit:
            return math.inf
        for one in range(degree):
            for other in range(one):
                a, b = orders[NEIGHBOURS, one], orders[NEIGHBOURS, other]
                if _link(linked, scores, size, a, b) and by_fill:
                    saved = scores[LOG_SPAN, a] + scores[LOG_SPAN, b]
                    for c in range(size):
                        if linked[a * size + c] & linked[b * size + c]:
                            scores[SCORE, c] -= saved
        for one in range(degree):
            a = orders[NEIGHBOURS, one]
            scores[SCORE, a] = (
                _fill(linked, scores, size, a, widest, graph.queue) if by_fill else scores[LOG_CELLS, a]
            )
    return cost


@step
def _widen(scores: Any, v: int, width: float) -> None:
    """Give a variable the class as a neighbour, which is never eliminated."""
    if scores[WIDTH, v] < width:
        scores[WIDTH, v] = width
        scores[LOG_CELLS, v] += math.log(width)


@step
def _link(linked: Any, scores: Any, size: int, a: int, b: int) -> bool:
    """Link two variables, and return whether the link is new."""
    if linked[a * size + b]:
        return False
    linked[a * size + b] = linked[b * size + a] = 1
    scores[LOG_CELLS, a] += scores[LOG_SPAN, b]
    scores[LOG_CELLS, b] += scores[LOG_SPAN, a]
    return True


@step
def _fill(linked: Any, scores: Any, size: int, v: int, widest: float, neighbours: Any) -> float:
    """The weight of the links that eliminating `v` would add; ties go to the smaller table."""
    if scores[LOG_CELLS, v] > widest:
        return TOO_WIDE
    fill, degree = scores[LOG_CELLS, v] * 1e-3, 0
    for a in range(size):
        if linked[v * size + a]:
            for other in range(degree):
                b = neighbours[other]
                if not linked[a * size + b]:
                    fill += scores[LOG_SPAN, a] + scores[LOG_SPAN, b]
            neighbours[degree] = a
            degree += 1
    return fill
