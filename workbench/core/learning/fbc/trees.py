"""Fast-CPT-Tree: a decision tree for one finding's probabilities."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, kernel, step
from workbench.core.learning.counting import Counts, Data, Ints, Keys, tabulate
from workbench.core.learning.information import mutual_information
from workbench.core.model.network import LEAF

# NEXT is the first parent left to try, and ABOVE the split that leads to the position.
SPLIT, FIRST, START, STOP, NEXT, ABOVE, DEPTH = range(7)
INFORMATION, THRESHOLD = range(2)


@kernel
def threshold(rows: float, cells: int) -> float:
    """φ in bits, for two variables with this many pairs of states."""
    return math.log2(max(rows, 1)) / (2 * max(rows, 1)) * cells


def grow(
    data: Data, rows: Keys, child: int, parents: Ints, table: Counts, scale: float, room: int
) -> tuple[Keys, Counts, Floats]:
    """The tree over these rows, trying parents in the order given; empty if it outgrows `room` positions.

    `table` crosses the child with every bit on these rows. Returns, level by level, each position's shape,
    its counts of the child's states in `unit`s, and its split's M and φ.
    """
    shape, counts, tests = (
        np.empty((room, 7), np.int32),
        np.empty((room, len(table)), np.int32),
        np.empty((room, 2)),
    )
    used = _grow(data, rows.copy(), child, parents, table.copy(), scale, shape, counts, tests)
    if not used or shape[used - 1, DEPTH] < 2:  # already in order
        return shape[:used], counts[:used], tests[:used]
    order = shape[:used, DEPTH].argsort(kind="stable")
    shape, places = shape[order], order.argsort()
    shape[:, FIRST], shape[:, ABOVE] = places[shape[:, FIRST]], places[shape[:, ABOVE]]
    return shape, counts[order], tests[order]


@kernel
def _grow(
    data: Data,
    rows: Keys,
    child: int,
    parents: Ints,
    table: Counts,
    scale: float,
    shape: Keys,
    counts: Counts,
    tests: Floats,
) -> int:
    """Depth first, so that few tables are held. Each position owns a stretch of `rows`."""
    size, spare = len(table), np.empty(len(rows), np.int32)
    for state in range(size):
        counts[0, state] = table[state, data.lanes[child] + state]
    shape[0, START] = shape[0, NEXT] = shape[0, ABOVE] = shape[0, DEPTH] = 0
    shape[0, STOP] = len(rows)
    pending, used = [(0, table)], 1
    while len(pending):
        position, table = pending.pop()
        turn, information, bar = _choose(data, parents, shape[position, NEXT], table, counts[position], scale)
        shape[position, SPLIT], shape[position, FIRST] = LEAF, 0
        tests[position, INFORMATION], tests[position, THRESHOLD] = information, bar
        if turn == len(parents):
            continue
        parent = parents[turn]
        branches, codes = data.sizes[parent], data.codes[parent]
        if used + branches > len(shape):
            return 0
        shape[position, SPLIT], shape[position, FIRST] = parent, used
        largest, most = 0, 0
        for branch in range(branches):
            below, total = used + branch, 0
            shape[below, NEXT], shape[below, ABOVE] = turn + 1, position
            shape[below, DEPTH] = shape[position, DEPTH] + 1
            for state in range(size):
                counts[below, state] = table[state, data.lanes[parent] + branch]
                total += counts[below, state]
            if total > most:
                largest, most = branch, total
        # Most rows often take one branch. It is not counted: its table is what the others leave.
        start, stop = shape[position, START], shape[position, STOP]
        end = start + _bring_forward(rows[start:stop], codes, largest, spare)
        shape[used + largest, START], shape[used + largest, STOP] = start, end
        for branch in range(branches - 1, -1, -1):
            own = table
            if branch != largest:
                taken = _bring_forward(rows[end:stop], codes, branch, spare)
                shape[used + branch, START], shape[used + branch, STOP] = end, end + taken
                own = _table_of(data, rows[end : end + taken], child)
                end += taken
                for state in range(size):
                    for lane in range(table.shape[1]):
                        table[state, lane] -= own[state, lane]
            pending.append((used + branch, own))
        used += branches
    return used


@step
def _choose(
    data: Data, parents: Ints, first: int, table: Counts, counts: Counts, scale: float
) -> tuple[int, float, float]:
    """The turn, M and φ of the first parent whose M exceeds φ. With none, the turn is past the last."""
    total, seen = 0, 0
    for state in range(len(counts)):
        total += counts[state]
        seen += counts[state] > 0
    for turn in range(first, len(parents) if seen > 1 else 0):
        branches = data.sizes[parents[turn]]
        bar = scale * threshold(total / data.unit, len(counts) * branches)
        if bar < math.log2(min(len(counts), branches)):  # the most that the two could share
            information = mutual_information(table, data.lanes[parents[turn]], branches)
            if information > bar:
                return turn, information, bar
    return len(parents), 0.0, 0.0


@kernel
def _table_of(data: Data, rows: Keys, child: int) -> Counts:
    bits, keys = np.empty((len(data.bits), len(rows)), np.uint64), np.empty(len(rows), np.int32)
    weights = np.empty(min(len(rows), len(data.weights)), np.int32)
    for word in range(len(bits)):
        _gather(data.bits[word], rows, bits[word])
    _gather(data.codes[child], rows, keys)
    _gather(data.weights, rows, weights)
    return tabulate(bits, keys, data.sizes[child], weights)


@kernel
def smooth(shape: Keys, counts: Floats, overall: Floats, weight: float) -> Floats:
    """Each position's probabilities, with `weight` rows borrowed from its split, or from `overall`."""
    probabilities = np.empty(counts.shape)
    for position in range(len(counts)):
        above = probabilities[shape[position, ABOVE]] if position else overall
        rows = 0.0
        for count in counts[position]:
            rows += count
        for state in range(len(overall)):
            probabilities[position, state] = (counts[position, state] + weight * above[state]) / (
                rows + weight
            )
    return probabilities


@step
def _gather(values: NDArray[Any], rows: Keys, out: NDArray[Any]) -> None:
    for place in range(len(out)):
        out[place] = values[np.uint32(rows[place])]


@step
def _bring_forward(rows: Keys, codes: NDArray[np.uint8], state: int, spare: Keys) -> int:
    """Put the rows with this state before the others, both in their order. Returns how many have it."""
    taken = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        rows[taken] = spare[np.uint64(place) - taken] = row  # to both, as a test would often be mispredicted
        taken += np.uint64(codes[np.uint32(row)] == state)
    for place in range(len(rows) - as_int(taken)):
        rows[taken + np.uint64(place)] = spare[place]
    return as_int(taken)
