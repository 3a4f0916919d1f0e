"""Look-ahead hill climbing in good directions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step
from workbench.core.learning.ccbn.search_graph import (
    Graph,
    ScoreCache,
    descends,
    find_ancestors,
    refresh,
    toggle,
)
from workbench.core.learning.counting import Data, Ints
from workbench.core.learning.family_scores import SCORE_EQUIVALENT
from workbench.core.progress import Progress

_BATCH = 10_000_000  # rough operations between looks at the progress
_PARENT, _CHILD, _REVERSES = range(3)  # a move
_COUNT, _TRIED = range(2)  # a level's moves
_LEVEL, _BEST_LENGTH, _STEPS = range(3)
_MOST_TURNS = 2  # of one covered arc in a climb: there and back


class _Plan(NamedTuple):
    """The look-ahead's stack, kept outside the kernel so that a deep search can pause for Cancel."""

    moves: Ints  # (depth, width, 3)
    gains: Floats  # (depth, width)
    levels: Ints  # (depth, 2); a count of -1 until the level's moves are chosen
    totals: Floats  # the gain on the way to each level; last, that of the best sequence
    best: Ints  # (depth, 3)
    state: Ints
    scores: Floats  # after each of the steps not yet collected


def climb(
    data: Data, cache: ScoreCache, graph: Graph, width: int, depth: int, progress: Progress
) -> list[float]:
    """Improve the graph until no sequence of moves does. Returns the first score and each gain's."""
    plan = _Plan(
        moves=np.zeros((depth, width, 3), np.int64),
        gains=np.zeros((depth, width)),
        levels=np.full((depth, 2), -1, np.int64),
        totals=np.zeros(depth + 1),
        best=np.zeros((depth, 3), np.int64),
        state=np.zeros(3, np.int64),
        scores=np.zeros(256),
    )
    turns = np.zeros(graph.arcs.shape, np.uint8)
    scores: list[float] = []
    finished, level = False, False
    while not finished:
        progress(len(scores) / (len(scores) + len(graph.scores)))
        finished = _advance(data, cache, graph, plan)
        if steps := plan.scores[: plan.state[_STEPS]].tolist():
            scores += steps[level:]  # a step sideways leaves the score as it was
            plan.state[_STEPS], level = 0, False
        if finished and cache.scorer.criterion in SCORE_EQUIVALENT and _turn_covered_arc(graph, turns):
            plan.levels[0, _COUNT], finished, level = -1, False, True
    return scores


@kernel
def _turn_covered_arc(graph: Graph, turns: NDArray[np.uint8]) -> bool:
    """Reverse the least turned of the arcs whose ends have the same other parents, if one is left to try.

    That gives an equivalent network, with the same score but other moves. Taking new arcs before old
    ones makes the walk depth-first.
    """
    parents, n_parents = graph.parents, graph.n_parents
    fewest, tail, head = _MOST_TURNS, 0, 0
    for child in range(len(n_parents)):
        for place in range(n_parents[child]):
            parent = parents[child, place]
            covered = n_parents[child] == n_parents[parent] + 1
            for other in range(n_parents[parent]):
                covered &= graph.arcs[child, parents[parent, other]]
            allowed = graph.gains[child, parent] + graph.gains[parent, child] > -np.inf
            if covered and allowed and turns[child, parent] < fewest:
                fewest, tail, head = turns[child, parent], parent, child
    if fewest == _MOST_TURNS:
        return False
    turns[head, tail] = turns[tail, head] = fewest + 1
    toggle(graph, tail, head)
    toggle(graph, head, tail)
    return True


@kernel
def _advance(data: Data, cache: ScoreCache, graph: Graph, plan: _Plan) -> bool:
    moves, gains, levels, totals, best, state, scores = plan
    stale, depth, n = graph.stale, len(moves), len(graph.stale)
    tolerance = 1e-9 + 1e-10 * data.patients  # gains closer than rounding error are a tie
    work = 0
    while work < _BATCH and state[_STEPS] < len(scores):
        level = state[_LEVEL]
        if levels[level, _COUNT] < 0:
            for child in range(n):
                if stale[child] and refresh(data, cache, graph, child):
                    work += data.bits.size + 200 * n
                    if work >= _BATCH:
                        return False
            work += 1000 + 20 * n + len(graph.options)
            find_ancestors(graph)
            width = moves.shape[1] if level < depth - 1 else 1  # at the last level only the best is needed
            levels[level, _COUNT] = _best_moves(graph, moves[level], gains[level], width, tolerance)
            levels[level, _TRIED] = 0
            if level == 0:
                scores[state[_STEPS]] = 0.0
                for child in range(n):
                    scores[state[_STEPS]] += graph.scores[child]
                state[_STEPS] += 1
        tried = levels[level, _TRIED]
        if tried < levels[level, _COUNT]:
            levels[level, _TRIED] += 1
            total = totals[level] + gains[level, tried]
            if total > totals[depth] + tolerance:
                totals[depth], state[_BEST_LENGTH] = total, level + 1
                for earlier in range(level + 1):
                    for part in range(3):
                        best[earlier, part] = moves[earlier, levels[earlier, _TRIED] - 1, part]
            if level + 1 < depth:
                _make(graph, moves[level, tried])
                totals[level + 1], levels[level + 1, _COUNT], state[_LEVEL] = total, -1, level + 1
        elif level > 0:
            _make(graph, moves[level - 1, levels[level - 1, _TRIED] - 1])  # a move undoes itself
            state[_LEVEL] = level - 1
        elif state[_BEST_LENGTH]:
            for move in best[: state[_BEST_LENGTH]]:
                _make(graph, move)
            totals[depth], state[_BEST_LENGTH], levels[0, _COUNT] = 0.0, 0, -1
        else:
            return True
    return False


@step
def _make(graph: Graph, move: Ints) -> None:
    toggle(graph, move[_PARENT], move[_CHILD])
    if move[_REVERSES]:
        toggle(graph, move[_CHILD], move[_PARENT])


@step
def _best_moves(graph: Graph, moves: Ints, best: Floats, width: int, tolerance: float) -> int:
    """The `width` best moves that make no cycle, losing ones too. Ties go to column order."""
    gains, arcs, ancestors, options, starts = (
        graph.gains,
        graph.arcs,
        graph.ancestors,
        graph.options,
        graph.starts,
    )
    parents, n_parents, ceilings = graph.parents, graph.n_parents, graph.ceilings
    count, floor = 0, -np.inf
    for child in range(len(gains) - 1, -1, -1):  # so that a tied arc runs from the earlier column
        toggles = starts[child + 1] - starts[child] if ceilings[child] > floor else 0
        for place in range(toggles + n_parents[child]):
            reverses = place >= toggles
            parent = parents[child, place - toggles] if reverses else options[starts[child] + place]
            gain = gains[child, parent] + gains[parent, child] if reverses else gains[child, parent]
            if gain <= floor:
                continue
            cycle = not arcs[child, parent] and descends(ancestors, parent, child)
            for other in range(n_parents[child] if reverses else 0):
                cycle |= descends(ancestors, parents[child, other], parent)
            if cycle:
                continue
            count = min(count + 1, width)
            rank = count - 1
            while rank and gain > best[rank - 1] + tolerance:
                best[rank] = best[rank - 1]
                for part in range(3):
                    moves[rank, part] = moves[rank - 1, part]
                rank -= 1
            best[rank] = gain
            moves[rank, _PARENT], moves[rank, _CHILD], moves[rank, _REVERSES] = parent, child, reverses
            if count == width:
                floor = best[width - 1] + tolerance
    return count
