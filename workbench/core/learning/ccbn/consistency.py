"""Each variable's candidates, by consistency-based elimination."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step
from workbench.core.learning.coded import Coded
from workbench.core.learning.counting import Ints, Keys
from workbench.core.learning.information import symmetrical_uncertainty
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

_BATCH = 3_000_000  # rows visited between looks at the progress
# Sweeps and sliders ask again for the same rows. Up to these sizes, what they share is worth its memory.
_MOST_CACHED, _CACHED_CELLS = 200, 500_000  # variables; distinct rows times variables
_ENTRY = np.dtype(
    [("key", np.uint64), ("rows", np.int32), ("largest", np.int32), ("value", np.uint8)], align=True
)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Rows(NamedTuple):
    """The distinct rows. A row's key is the sum of its states' hashes, so adding a finding takes one step."""

    codes: NDArray[np.uint8]
    sizes: Ints
    weights: Keys  # of the rows that each stands for
    hashes: Hashes  # (variables, 256)
    total: int


class _Groups(NamedTuple):
    """Rows sorted so that, at every level, those alike on that many best-ranked variables stand together."""

    order: Keys
    parted: Keys  # the first level at which a position is in another group than the one before it
    pure: Keys  # the first level at which a position's group has one value of the target


class _Visits(NamedTuple):
    """The state of one target's elimination. Rows are in the order of its groups."""

    values: NDArray[np.uint8]  # of the target
    weights: Keys
    keys: Hashes  # over the findings kept so far
    table: NDArray[Any]
    deepest: int  # from this level on, every group is pure
    inconsistent: Ints  # one number: the rows that are inconsistent on the present set
    protected: Flags
    candidates: Flags
    contribution: Floats


def uncertainty(coded: Coded, progress: Progress) -> Floats:
    return coded.cached(
        "uncertainty", lambda: symmetrical_uncertainty(coded.information(progress, by_outcome=False)[0])
    )


def eliminate(coded: Coded, delta: float, kept: list[int], progress: Progress) -> tuple[Flags, Floats]:
    """For each [target, finding]: whether it stays a candidate, and its consistency contribution."""
    work = partial(_eliminate, coded, delta, kept, progress)
    return (
        coded.cached(("candidates", delta, *kept), work) if len(coded.variables) <= _MOST_CACHED else work()
    )


def _eliminate(coded: Coded, delta: float, kept: list[int], progress: Progress) -> tuple[Flags, Floats]:
    n = len(coded.variables)
    candidates, contribution = ~np.eye(n, dtype=bool), np.full((n, n), np.nan)
    if delta == 0 or n == 1:
        return candidates, contribution
    ranks = coded.cached("ranks", lambda: _ranks(uncertainty(coded, progress.part(0, 0.1))))
    rows = coded.cached("distinct rows", lambda: _distinct_rows(coded))
    protected = np.zeros((n, n), bool)
    protected[coded.outcome, kept] = True

    count = len(rows.weights)
    stride = max(1, _BATCH // count)

    def group(target: int) -> _Groups:
        never = np.full(count, n, np.int32)
        groups = _Groups(np.arange(count, dtype=np.int32), never.copy(), never)
        for level in range(0, n, stride):
            progress()
            _refine(rows, target, ranks[target], groups, level, min(level + stride, n))
        return groups

    def visit(target: int) -> None:
        # When a finding is visited, the rest of the set is those ranked above it and those kept so far.
        # Rows whose group is pure on the former alone cannot be inconsistent, and are not regrouped.
        ranked, is_small = ranks[target], rows.codes.size <= _CACHED_CELLS
        groups = coded.cached(("groups", target), partial(group, target)) if is_small else group(target)
        visits = _Visits(
            values=rows.codes[target].take(groups.order),
            weights=rows.weights.take(groups.order),
            keys=np.zeros(count, np.uint64),
            table=np.empty(_room(count), _ENTRY),
            deepest=int(groups.pure.max()),
            inconsistent=np.zeros(1, np.int64),
            protected=protected[target],
            candidates=candidates[target],
            contribution=contribution[target],
        )
        for level in range(n - 1, -1, -stride):
            progress()
            _visit(rows, ranked, groups, visits, delta, level, max(level - stride, -1))

    parallel_map(visit, range(n), progress.part(0.1, 1), spread=rows.codes.size > 50_000)
    return candidates, contribution


def _ranks(uncertainty: Floats) -> Ints:
    """For each variable, the others from the highest symmetrical uncertainty down."""
    others = np.where(np.eye(len(uncertainty), dtype=bool), -1, uncertainty)
    return np.ascontiguousarray(np.argsort(-others, axis=1, kind="stable")[:, :-1])


def _distinct_rows(coded: Coded) -> _Rows:
    codes = coded.data.codes
    hashes = np.random.default_rng(0).integers(0, 2**64, (len(codes), 256), np.uint64)
    kinds = pd.factorize(_row_keys(codes, hashes))[0]
    example = np.empty(kinds.max() + 1, np.intp)
    example[kinds] = np.arange(len(kinds))
    weights = np.bincount(kinds, None if coded.weights is None else coded.data.weights).astype(np.int32)
    return _Rows(codes.take(example, axis=1), coded.data.sizes, weights, hashes, int(weights.sum()))


@kernel
def _row_keys(codes: NDArray[np.uint8], hashes: Hashes) -> Hashes:
    keys = np.zeros(codes.shape[1], np.uint64)
    for variable in range(len(codes)):
        for row in range(len(keys)):
            keys[row] += hashes[variable, codes[variable, row]]
    return keys


@step
def _group_end(parted: Keys, start: int, level: int) -> int:
    stop = start + 1
    while stop < len(parted) and parted[stop] > level:
        stop += 1
    return stop


@kernel
def _refine(rows: _Rows, target: int, ranked: Ints, groups: _Groups, first: int, last: int) -> None:
    """For each level, mark the groups that are pure and sort the others by the next variable."""
    order, parted, pure = groups
    outcome, spare, ends = rows.codes[target], np.empty(len(order), np.int32), np.empty(257, np.int64)
    for level in range(first, last):
        variable = ranked[min(level, len(ranked) - 1)]
        codes, size = rows.codes[variable], rows.sizes[variable]
        start, mixed = 0, False
        while start < len(order):
            if pure[start] < level:
                start += 1
                continue
            stop, same = _group_end(parted, start, level), start + 1
            while same < stop and outcome[order[same]] == outcome[order[start]]:
                same += 1
            if same == stop:
                for position in range(start, stop):
                    pure[position] = level
            elif level < len(ranked):
                mixed = True
                for state in range(size + 1):
                    ends[state] = 0
                for position in range(start, stop):
                    spare[position] = order[position]
                    ends[codes[order[position]] + 1] += 1
                ends[0] = start
                for state in range(size):
                    if ends[state + 1] and ends[state] > start:
                        parted[ends[state]] = level + 1
                    ends[state + 1] += ends[state]
                for position in range(start, stop):
                    state = codes[spare[position]]
                    order[ends[state]] = spare[position]
                    ends[state] += 1
            start = stop
        if not mixed:
            return


@kernel
def _visit(
    rows: _Rows, ranked: Ints, groups: _Groups, visits: _Visits, delta: float, first: int, last: int
) -> None:
    """Visit the findings from rank `first` up, keeping each whose removal would cost δ or more."""
    order, keys, current = groups.order, visits.keys, visits.inconsistent
    for level in range(first, last, -1):
        inconsistent = _inconsistent(groups, visits, level) if level < visits.deepest else 0
        if level < len(ranked):  # the level past the last rank is the whole set, where the visits begin
            finding = ranked[level]
            visits.contribution[finding] = (inconsistent - current[0]) / rows.total
            if visits.contribution[finding] >= delta or visits.protected[finding]:
                codes, hashes = rows.codes[finding], rows.hashes[finding]
                for position in range(len(order)):
                    keys[position] += hashes[codes[np.uint32(order[position])]]
                continue
            visits.candidates[finding] = False
        current[0] = inconsistent


@step
def _inconsistent(groups: _Groups, visits: _Visits, level: int) -> int:
    """The number of rows that lack the commonest target value in their group and key."""
    parted, pure = groups.parted, groups.pure
    values, weights, keys, table = visits.values, visits.weights, visits.keys, visits.table
    inconsistent, start = 0, 0
    while start < len(pure):
        if pure[start] <= level:
            start += 1
            continue
        stop = _group_end(parted, start, level)
        room = _room(stop - start)
        for free in range(room):
            table[free].rows = 0
        for position in range(start, stop):
            # A key's entry counts its first target value. Most keys have no other; those get an entry each.
            key, value, weight = keys[position], values[position], weights[position]
            own = counter = _find(table, key, value, room)
            if table[own].value != value:
                counter = _find(table, key + _MIXER * (value + np.uint64(1)), value, room)
            table[counter].rows += weight
            gain = max(table[counter].rows - table[own].largest, 0)
            table[own].largest += gain
            inconsistent += weight - gain
        start = stop
    return inconsistent


@kernel
def _room(rows: int) -> int:
    room = 4
    while room < 2 * rows:
        room *= 2
    return room


@step
def _find(table: NDArray[Any], key: np.uint64, value: int, room: int) -> np.uint64:
    """A key's slot in an open-addressed table, where no rows mark a free one. A new entry gets `value`."""
    mask = np.uint64(room - 1)
    slot = key & mask
    while table[slot].rows and table[slot].key != key:
        slot = (slot + np.uint64(1)) & mask
    if not table[slot].rows:
        table[slot].key, table[slot].value, table[slot].largest = key, value, 0
    return slot
