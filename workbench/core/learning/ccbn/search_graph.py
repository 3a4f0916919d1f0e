"""A graph under search: its arcs, the gain of every move, and the cached family scores behind them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step
from workbench.core.learning.counting import Data, Ints
from workbench.core.learning.family_scores import MAX_CELLS, MAX_PARENTS, Scorer, new_scorer, score_neighbours

Flags = NDArray[np.bool_]

_CACHED_SCORES = 2**21


class ScoreCache(NamedTuple):
    """Family scores by the hash of their variables. A new family replaces the one in its slot."""

    scorer: Scorer
    salts: NDArray[np.uint64]  # (2, variables): as a child and as a parent
    keys: NDArray[np.uint64]
    scores: Floats  # (slots, variables), as `score_neighbours` writes them; NaN until needed
    missing: Ints  # room for the variables that one family has yet to be scored with


class Graph(NamedTuple):
    """A directed acyclic graph with the gain of each move. Square arrays are [child, parent]."""

    starts: Ints  # `options[starts[c] : starts[c + 1]]` may be parents of c
    options: Ints
    required: Flags
    max_parents: int
    arcs: Flags
    parents: Ints  # (variables, MAX_PARENTS), ascending
    n_parents: Ints
    stale: Flags  # the parents have changed since the gains were worked out
    scores: Floats  # of each family
    gains: Floats  # of adding the arc or, if it is there, of deleting it
    ceilings: Floats  # the largest gain for each child
    ancestors: NDArray[np.uint64]  # a bitset for each variable


def new_cache(n: int, criterion: int) -> ScoreCache:
    slots = min(_CACHED_SCORES // n, 200 * n)
    salts = np.random.default_rng(0).integers(1, 2**64, (2, n), np.uint64)
    keys, scores = np.zeros(slots, np.uint64), np.empty((slots, n))
    return ScoreCache(new_scorer(criterion), salts, keys, scores, np.empty(n, np.int64))


def new_graph(
    data: Data, allowed: Flags, required: list[tuple[int, int]], arcs: Ints, max_parents: int
) -> Graph:
    """A graph of the required arcs, then each (parent, child) of `arcs` that is allowed and fits."""
    n = len(allowed)
    graph = Graph(
        starts=np.concatenate(([0], np.cumsum(allowed.sum(axis=1)))),
        options=np.flatnonzero(allowed) % n,
        required=np.zeros((n, n), bool),
        max_parents=min(max_parents, MAX_PARENTS),
        arcs=np.zeros((n, n), bool),
        parents=np.zeros((n, MAX_PARENTS), np.int64),
        n_parents=np.zeros(n, np.int64),
        stale=np.ones(n, bool),
        scores=np.zeros(n),
        gains=np.full((n, n), -np.inf),
        ceilings=np.zeros(n),
        ancestors=np.zeros((n, -(-n // 64)), np.uint64),
    )
    for parent, child in required:
        graph.required[child, parent] = True
    arcs = np.concatenate((np.array(required, np.int64).reshape(-1, 2), arcs))
    _place(data.sizes, graph, np.ascontiguousarray(arcs[allowed[arcs[:, 1], arcs[:, 0]]]))
    return graph


def arc_list(graph: Graph) -> Ints:
    """The arcs, as (parent, child) rows."""
    return np.argwhere(graph.arcs)[:, ::-1]


@kernel
def _place(sizes: Ints, graph: Graph, arcs: Ints) -> None:
    ancestors = graph.ancestors
    for place in range(len(arcs)):
        parent, child = arcs[place, 0], arcs[place, 1]
        cells = sizes[child] * sizes[parent]
        for other in graph.parents[child, : graph.n_parents[child]]:
            cells *= sizes[other]
        fits = cells <= MAX_CELLS and graph.n_parents[child] < graph.max_parents
        if fits and not graph.arcs[child, parent] and not descends(ancestors, parent, child):
            toggle(graph, parent, child)
            for node in range(len(sizes)):
                if node == child or descends(ancestors, node, child):
                    _inherit(ancestors, node, parent)


@step
def descends(ancestors: NDArray[np.uint64], node: int, ancestor: int) -> bool:
    return ancestors[node, ancestor >> 6] >> np.uint64(ancestor & 63) & np.uint64(1) != 0


@step
def _inherit(ancestors: NDArray[np.uint64], node: int, parent: int) -> None:
    ancestors[node, parent >> 6] |= np.uint64(1) << np.uint64(parent & 63)
    for word in range(ancestors.shape[1]):
        ancestors[node, word] |= ancestors[parent, word]


@kernel
def find_ancestors(graph: Graph) -> None:
    parents, n_parents, ancestors = graph.parents, graph.n_parents, graph.ancestors
    ancestors.fill(0)
    done, stack = np.zeros(len(n_parents), np.int64), np.empty(len(n_parents), np.int64)  # parents taken in
    for root in range(len(n_parents)):
        stack[0], top = root, 0
        while top >= 0:
            node = stack[top]
            if done[node] == n_parents[node]:
                top -= 1
                continue
            parent = parents[node, done[node]]
            if done[parent] == n_parents[parent]:
                _inherit(ancestors, node, parent)
                done[node] += 1
            else:
                top += 1
                stack[top] = parent


@step
def toggle(graph: Graph, parent: int, child: int) -> None:
    """Add the arc, or delete it if it is there."""
    parents, count = graph.parents[child], graph.n_parents[child]
    if graph.arcs[child, parent]:
        for place in range(count - 1):
            if parents[place] >= parent:
                parents[place] = parents[place + 1]
        graph.n_parents[child] -= 1
    else:
        while count and parents[count - 1] > parent:
            parents[count] = parents[count - 1]
            count -= 1
        parents[count] = parent
        graph.n_parents[child] += 1
    graph.arcs[child, parent] = not graph.arcs[child, parent]
    graph.stale[child] = True


@step
def refresh(data: Data, cache: ScoreCache, graph: Graph, child: int) -> bool:
    """Bring one child's gains up to date. Returns whether that took any counting."""
    parents = graph.parents[child, : graph.n_parents[child]]
    options = graph.options[graph.starts[child] : graph.starts[child + 1]]
    arcs, required, gains = graph.arcs[child], graph.required[child], graph.gains[child]
    key = cache.salts[0, child]
    for parent in parents:
        key += cache.salts[1, parent]
    slot = key % np.uint64(len(cache.keys))
    scores = cache.scores[slot]
    if cache.keys[slot] != key:
        cache.keys[slot] = key
        scores.fill(np.nan)
    full = len(parents) >= graph.max_parents
    missing, count = cache.missing, 0
    for option in options:
        if not (full or arcs[option]) and np.isnan(scores[option]):
            missing[count] = option
            count += 1
    counted = count > 0 or np.isnan(scores[child])
    if counted:
        score_neighbours(data, cache.scorer, child, parents, missing[:count], scores)
    ceiling = -np.inf
    for option in options:
        barred = required[option] if arcs[option] else full
        gains[option] = -np.inf if barred else scores[option] - scores[child]
        ceiling = max(ceiling, gains[option])
    graph.scores[child], graph.ceilings[child], graph.stale[child] = scores[child], ceiling, False
    return counted
