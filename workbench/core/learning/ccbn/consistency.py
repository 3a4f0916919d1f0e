"""Each variable's candidates, by consistency-based elimination."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, kernel, step
from workbench.core.learning.coded import Coded
from workbench.core.learning.counting import Ints, Keys
from workbench.core.learning.information import symmetrical_uncertainty
from workbench.core.parallel import parallel_map, worker_count
from workbench.core.progress import Progress

Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

_BATCH = 3_000_000  # rows visited between looks at the progress
_MOST_CACHED = 200  # variables; sweeps and sliders ask again for the same rows
_SPARSENESS, _MOST_MARKS = 4, 2**22  # slots for each row in the table that finds pure groups; and in all
_AT_ONCE = 16  # findings added between two siftings
_ENTRY = np.dtype(
    [("key", np.uint64), ("rows", np.int32), ("largest", np.int32), ("value", np.uint8)], align=True
)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Rows(NamedTuple):
    """The distinct rows. A row's key sums each state times its salt, so adding a finding takes one step."""

    codes: NDArray[np.uint8]
    weights: Keys  # of the rows that each stands for
    salts: Hashes  # odd, and one for each variable
    total: int


# A tier holds the rows that may be inconsistent on the `level` best-ranked findings and the first `kept` of
# those kept. No other row can be inconsistent on a larger set.
_TIER = np.dtype([("level", np.int64), ("rows", np.int64), ("kept", np.int64)], align=True)
_TARGET, _LEVEL, _DEPTH, _KEPT, _INCONSISTENT = range(5)  # in `_Visits.state`


class _Visits(NamedTuple):
    """One thread's elimination, which can pause between any two visits."""

    state: Ints
    tiers: NDArray[Any]
    members: NDArray[np.uint32]  # (tiers, rows)
    keys: Hashes  # (tiers, rows)
    kept: Ints
    marks: NDArray[np.uint16]
    table: NDArray[Any]


class _Verdicts(NamedTuple):
    """By [target, finding]."""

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

    verdicts = _Verdicts(protected, candidates, contribution)
    count, depth = len(rows.weights), n.bit_length() + 1
    spread = rows.codes.size > 50_000
    stride = -(-n // (4 * worker_count())) if spread else n

    def visit(first: int) -> None:
        visits = _Visits(
            state=np.array([first - 1, -1, 0, 0, 0]),
            tiers=np.empty(depth, _TIER),
            members=np.empty((depth, count), np.uint32),
            keys=np.empty((depth, count), np.uint64),
            kept=np.empty(n, np.int64),
            marks=np.empty(min(_room(_SPARSENESS * count), _MOST_MARKS), np.uint16),
            table=np.empty(_room(2 * count), _ENTRY),
        )
        while not _visit(rows, ranks, visits, verdicts, delta, min(first + stride, n), _BATCH):
            progress()

    parallel_map(visit, range(0, n, stride), progress.part(0.1, 1), spread=spread)
    return candidates, contribution


def _ranks(uncertainty: Floats) -> Ints:
    """For each variable, the others from the highest symmetrical uncertainty down."""
    others = np.where(np.eye(len(uncertainty), dtype=bool), -1, uncertainty)
    return np.ascontiguousarray(np.argsort(-others, axis=1, kind="stable")[:, :-1])


def _distinct_rows(coded: Coded) -> _Rows:
    codes = coded.data.codes
    salts = np.random.default_rng(0).integers(0, 2**64, len(codes), np.uint64) | 1
    kinds = pd.factorize(np.einsum("v,vr->r", salts, codes))[0]
    example = np.empty(kinds.max() + 1, np.intp)
    example[kinds] = np.arange(len(kinds))
    weights = np.bincount(kinds, None if coded.weights is None else coded.data.weights).astype(np.int32)
    return _Rows(codes.take(example, axis=1), weights, salts, int(weights.sum()))


@kernel
def _visit(
    rows: _Rows, ranks: Ints, visits: _Visits, verdicts: _Verdicts, delta: float, stop: int, batch: int
) -> bool:
    """Visit each target's findings from the last rank up, keeping each whose removal would cost δ or more.

    When a finding is visited, the rest of the set is those ranked above it and those kept so far. The ranks
    are halved, tier upon tier, so that most visits look at few rows. Returns whether the targets before
    `stop` are done, after about `batch` rows at most.
    """
    state, tiers, kept, work = visits.state, visits.tiers, visits.kept, 0
    while work < batch:
        if state[_LEVEL] < 0:
            if state[_TARGET] + 1 == stop:
                return True
            # The level past the last rank is the whole set, where the visits begin.
            state[_TARGET], state[_LEVEL], state[_DEPTH], state[_KEPT] = (
                state[_TARGET] + 1,
                ranks.shape[1],
                0,
                0,
            )
            tiers[0].level, tiers[0].rows, tiers[0].kept = 0, len(rows.weights), 0
            for row in range(len(rows.weights)):
                visits.members[0, row], visits.keys[0, row] = row, 0
        target, level, depth = state[_TARGET], state[_LEVEL], state[_DEPTH]
        tier, ranked, values = tiers[depth], ranks[target], rows.codes[target]
        members, keys = visits.members[depth, : tier.rows], visits.keys[depth]
        work += tier.rows * (1 + state[_KEPT] - tier.kept) + 1
        _add(rows, kept[tier.kept : state[_KEPT]], members, keys)
        if tier.rows and tier.level < level:
            if tier.kept < state[_KEPT]:
                tier.rows = _sift(values, members, keys, visits.marks)
            tier.kept = state[_KEPT]
            upper = tiers[depth + 1]
            upper.level, upper.kept = (tier.level + level + 1) // 2, tier.kept
            members, keys = visits.members[depth + 1, : tier.rows], visits.keys[depth + 1]
            for place in range(tier.rows):
                members[place], keys[place] = visits.members[depth, place], visits.keys[depth, place]
            upper.rows = tier.rows
            for start in range(tier.level, upper.level, _AT_ONCE):
                work += upper.rows * _AT_ONCE
                _add(rows, ranked[start : min(start + _AT_ONCE, upper.level)], members[: upper.rows], keys)
                upper.rows = _sift(values, members[: upper.rows], keys, visits.marks)
            state[_DEPTH] += 1
            continue
        tier.kept = state[_KEPT]
        inconsistent = _inconsistent(values, rows.weights, members, keys, visits.table) if tier.rows else 0
        state[_LEVEL], state[_DEPTH] = level - 1, depth - (tier.level == level)
        if level < len(ranked):
            finding = ranked[level]
            contribution = (inconsistent - state[_INCONSISTENT]) / rows.total
            verdicts.contribution[target, finding] = contribution
            if contribution >= delta or verdicts.protected[target, finding]:
                kept[state[_KEPT]] = finding
                state[_KEPT] += 1
                continue
            verdicts.candidates[target, finding] = False
        state[_INCONSISTENT] = inconsistent
    return False


@step
def _add(rows: _Rows, findings: Ints, members: NDArray[np.uint32], keys: Hashes) -> None:
    for place in range(len(findings)):
        codes, salt = rows.codes[findings[place]], rows.salts[findings[place]]
        if len(members) == len(codes):  # every row, in order, so the processor can take many at once
            for member in range(len(members)):
                keys[member] += salt * codes[member]
        else:
            for member in range(len(members)):
                keys[member] += salt * codes[members[member]]


@step
def _sift(values: NDArray[np.uint8], members: NDArray[np.uint32], keys: Hashes, marks: Any) -> int:
    """Drop rows whose key has one value of the target, and return how many are left.

    Keys that share a slot may stay for nothing, which costs less than telling them apart.
    """
    room = min(_room(_SPARSENESS * len(members)), len(marks))
    mask, left = np.uint64(room - 1), np.uint64(0)
    for slot in range(room):
        marks[slot] = 0
    for place in range(len(members)):
        # A value sets its bits and those of its complement, so a second value sets some bit in both halves.
        value = values[members[place]]
        marks[keys[place] & mask] |= (value << 8) | (value ^ 255)
    for place in range(len(members)):
        member, key = members[place], keys[place]
        mark = marks[key & mask]
        members[left], keys[left] = member, key
        left += np.uint64(((mark >> 8) & mark) != 0)
    return as_int(left)


@step
def _inconsistent(
    values: NDArray[np.uint8], weights: Keys, members: NDArray[np.uint32], keys: Hashes, table: NDArray[Any]
) -> int:
    """The number of rows that lack the commonest target value for their key."""
    inconsistent, room = 0, _room(2 * len(members))
    for free in range(room):
        table[free].rows = 0
    for place in range(len(members)):
        # A key's entry counts its first target value, and any other value gets an entry of its own.
        key, value, weight = keys[place], values[members[place]], weights[members[place]]
        own = counter = _find(table, key, value, room)
        if table[own].value != value:
            counter = _find(table, key + _MIXER * (value + np.uint64(1)), value, room)
        table[counter].rows += weight
        gain = max(table[counter].rows - table[own].largest, 0)
        table[own].largest += gain
        inconsistent += weight - gain
    return inconsistent


@kernel
def _room(slots: int) -> int:
    room = 4
    while room < slots:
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
