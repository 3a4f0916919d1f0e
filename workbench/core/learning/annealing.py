"""Simulated annealing over all pairs: a baseline, with the schedule that Weka uses by default."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel
from workbench.core.learning.ccbn.search_graph import (
    Flags,
    Graph,
    ScoreCache,
    descends,
    find_ancestors,
    refresh,
    toggle,
)
from workbench.core.learning.ccbn.space import SearchSpace
from workbench.core.learning.coded import Coded
from workbench.core.learning.counting import Data, Ints
from workbench.core.learning.settings import AnnealingSettings
from workbench.core.learning.trace import Structure
from workbench.core.model.model import Member
from workbench.core.progress import Progress

_MOVES, _TEMPERATURE, _COOLING = 10_000, 10.0, 0.999


def learn_annealing(coded: Coded, settings: AnnealingSettings, progress: Progress) -> Structure:
    n, rng = len(coded.variables), np.random.default_rng(settings.random_state)
    space = SearchSpace(coded, settings, ~np.eye(n, dtype=bool))
    graph = space.start("naive_bayes", rng)
    pairs = rng.integers(n, size=(_MOVES, 2))
    # A move is taken when its gain exceeds T ln u, which is the Metropolis rule.
    least_gains = _TEMPERATURE * _COOLING ** np.arange(_MOVES) * np.log1p(-rng.random(_MOVES))
    best, behind = graph.arcs.copy(), np.zeros(1)
    step = max(1, 10_000_000 // (coded.data.bits.size + 1000 * n))
    with space.cache() as cache:
        for first in range(0, _MOVES, step):
            progress.part(0, 1, "Searching")(first / _MOVES)
            moves = slice(first, first + step)
            _anneal(coded.data, cache, graph, pairs[moves], least_gains[moves], best, behind)
    return Structure((Member(coded.variables, (space.network(best),)),))


@kernel
def _anneal(
    data: Data, cache: ScoreCache, graph: Graph, pairs: Ints, least_gains: Floats, best: Flags, behind: Floats
) -> None:
    """Try adding or deleting each arc. `behind` is how far the score is below that of `best`."""
    for move in range(len(pairs)):
        parent, child = pairs[move, 0], pairs[move, 1]
        if graph.stale[child]:
            refresh(data, cache, graph, child)
        gain = graph.gains[child, parent]
        if gain > least_gains[move] and (
            graph.arcs[child, parent] or not descends(graph.ancestors, parent, child)
        ):
            toggle(graph, parent, child)
            find_ancestors(graph)
            behind[0] -= gain
            if behind[0] < 0:
                behind[0] = 0
                for row in range(len(best)):
                    for column in range(len(best)):
                        best[row, column] = graph.arcs[row, column]
