"""Fast-CPT-Tree: a decision tree for one finding's probabilities."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, kernel, step
from workbench.core.learning.counting import LANES, Data, Ints, Keys, tabulate, weight_of
from workbench.core.learning.information import mutual_information
from workbench.core.model.network import LEAF

SPLIT, FIRST, START, STOP, NEXT, ABOVE = range(
    6
)  # NEXT is the first parent left; ABOVE, the position's own split
INFORMATION, THRESHOLD = range(2)


@kernel
def threshold(rows: float, cells: int) -> float:
    """φ in bits, for two variables with this many pairs of states."""
    return math.log2(max(rows, 1)) / (2 * max(rows, 1)) * cells


@kernel
def grow(
    data: Data, rows: Keys, child: int, parents: Ints, scale: float, room: int
) -> tuple[Keys, Keys, Floats]:
    """The tree over these rows, trying parents in the order given; empty if it outgrows `room` positions.

    Returns each position's shape, its counts of the child's states in `unit`s, and its split's M and φ.
    """
    size, codes = data.sizes[child], data.codes[child]
    shape, counts, tests = (
        np.empty((room, 6), np.int32),
        np.empty((room, size), np.int32),
        np.empty((room, 2)),
    )
    # A position owns a stretch of these. Its branches take their stretches from the other of the two copies.
    order, keys = np.empty((2, len(rows)), np.int32), np.empty((2, len(rows)), np.int32)
    side, words = np.empty(room, np.uint8), np.empty(len(rows), np.uint64)
    weights = np.empty(min(len(rows), len(data.weights)), np.int32)
    tables = [np.zeros((0, 0), np.int32) for _ in range(len(data.bits))]
    tabulated = np.full(len(data.bits), -1)  # the position that each word's table is for
    counts[0].fill(0)
    for place in range(len(rows)):
        order[0, place], keys[0, place] = rows[place], codes[rows[place]]
        counts[0, keys[0, place]] += weight_of(data.weights, as_int(rows[place]))
    shape[0, START], shape[0, STOP], shape[0, NEXT], shape[0, ABOVE], side[0] = 0, len(rows), 0, 0, 0
    position, used = 0, 1
    while position < used:
        start, stop = as_int(shape[position, START]), as_int(shape[position, STOP])
        mine, states = order[side[position], start:stop], keys[side[position], start:stop]
        shape[position, SPLIT], shape[position, FIRST] = LEAF, 0
        tests[position, INFORMATION] = tests[position, THRESHOLD] = 0.0
        total, seen = 0, 0
        for state in range(size):
            total += counts[position, state]
            seen += counts[position, state] > 0
        own = weights[: stop - start]
        if len(own) and seen > 1:
            _gather(data.weights, mine, own)
        for turn in range(len(parents) if seen < 2 else shape[position, NEXT], len(parents)):
            parent = parents[turn]
            branches, lane = data.sizes[parent], data.lanes[parent] % LANES
            bar = scale * threshold(total / data.unit, size * branches)
            if bar >= math.log2(min(size, branches)):  # more than the two could ever share
                continue
            word = data.lanes[parent] // LANES
            if tabulated[word] != position:
                _gather(data.bits[word], mine, words)
                tables[word] = tabulate(words[: stop - start].reshape(1, stop - start), states, size, own)
                tabulated[word] = position
            table = tables[word]
            information = mutual_information(table, lane, branches)
            if information <= bar:
                continue
            if used + branches > room:
                return shape[:0], counts[:0], tests[:0]
            shape[position, SPLIT], shape[position, FIRST] = parent, used
            tests[position, INFORMATION], tests[position, THRESHOLD] = information, bar
            ends, end = np.zeros(branches, np.int64), start
            for place in range(len(own)):  # a table of weights does not say how many rows each branch has
                ends[data.codes[parent, mine[place]]] += 1
            for branch in range(branches):
                shape[used, START] = end
                end += ends[branch]
                ends[branch] = shape[used, START]
                for state in range(size):
                    counts[used, state] = table[state, lane + branch]
                    end += 0 if len(own) else table[state, lane + branch]
                shape[used, STOP], shape[used, NEXT], shape[used, ABOVE] = end, turn + 1, position
                side[used] = 1 - side[position]
                used += 1
            _assign_groups(
                data.codes[parent], mine, states, ends, order[1 - side[position]], keys[1 - side[position]]
            )
            break
        position += 1
    return shape[:used], counts[:used], tests[:used]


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
    for place in range(len(rows)):
        out[place] = values[np.uint32(rows[place])]


@step
def _assign_groups(
    codes: NDArray[np.uint8], rows: Keys, keys: Keys, ends: Ints, new_rows: Keys, new_keys: Keys
) -> None:
    for place in range(len(rows)):
        branch = codes[np.uint32(rows[place])]
        end = np.uint64(ends[branch])
        new_rows[end], new_keys[end] = rows[place], keys[place]
        ends[branch] += 1
