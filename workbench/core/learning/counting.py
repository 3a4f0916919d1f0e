"""Counts of states, for information measures, scores and probabilities.

Each row is kept as bits, one for each state of each variable. Adding a row's 64-bit word to 64 counters
is one vector operation, so a single pass crosses a family with every variable in that word at once,
however many cells the family has.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step

LANES = 64
_FULL = 255  # a one-byte counter
_MOST_JOINT = 700  # cells whose counters fit in the nearest cache
_FINEST = 4096  # parts of a patient
_XLOGX = np.arange(8192) * np.log(np.maximum(np.arange(8192), 1))

Ints = NDArray[np.int64]
Keys = NDArray[np.int32]
Counts = NDArray[np.int32]


class Data(NamedTuple):
    """Coded rows, as bytes and as bits, for the kernels. The outcome is the last variable."""

    codes: NDArray[np.uint8]  # (variables, rows)
    sizes: Ints  # states of each variable
    lanes: Ints  # the bit of each variable's first state
    bits: NDArray[np.uint64]  # (words, rows)
    weights: Counts  # what each row adds to a count; empty where that is 1
    unit: int  # the count that stands for one patient: above 1, weights are fractions in fixed point
    patients: float  # all rows' weights, in patients


def pack(codes: NDArray[np.uint8], sizes: list[int], weights: Floats | None = None) -> Data:
    """The rows as the kernels take them. `weights` are in patients, and need not be whole."""
    unit, counts = 1, np.empty(0, np.int32)
    if weights is not None:
        if (weights % 1).any():
            unit = int(np.clip(2**30 // weights.sum(), 1, _FINEST))
        counts = np.maximum(np.rint(weights * unit), 1).astype(np.int32)
    patients = float(codes.shape[1] if weights is None else counts.sum() / unit)
    lanes, lane = [], 0
    for size in sizes:
        if lane % LANES + size > LANES:  # a variable that fits in one word never straddles two
            lane += -lane % LANES
        lanes.append(lane)
        lane += size
    bits = np.zeros((-(-lane // LANES), codes.shape[1]), np.uint64)
    data = Data(codes, np.array(sizes, np.int64), np.array(lanes, np.int64), bits, counts, unit, patients)
    _set_bits(data)
    return data


@kernel
def _set_bits(data: Data) -> None:
    rows = data.codes.shape[1]
    for start in range(0, rows, 4096):
        for variable in range(len(data.sizes)):
            codes = data.codes[variable, start : start + 4096]
            first, stop = words_of(data.lanes[variable], data.sizes[variable])
            for word in range(first, stop):
                bits, base = data.bits[word, start : start + 4096], data.lanes[variable] - word * LANES
                for row in range(len(codes)):
                    lane = base + codes[row]
                    bits[row] |= np.uint64(0 <= lane < LANES) << np.uint64(lane & (LANES - 1))


@step
def words_of(lane: int, size: int) -> tuple[int, int]:
    """The range of words that hold a variable's states."""
    return lane // LANES, (lane + size - 1) // LANES + 1


def _lanes_at(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> tuple[Any, Any]:
    """The type and the address of 64 counters as one vector, which LLVM fits to the processor."""
    vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), LANES)
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return vector, builder.bitcast(first, vector.as_pointer())


def _bit_adder(_context: Any, counters: Any, offset: Any, word: Any, amount: Any) -> Any:
    """`counters.flat[offset + i] += amount × bit i of word`. Says whether any has reached `_FULL`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, place = _lanes_at(context, builder, counters, *arguments[:2])
        first = builder.insert_element(vector(None), arguments[3], ir.IntType(32)(0))
        amounts = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        bits = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), LANES))
        sums = builder.add(builder.load(place, align=1), builder.select(bits, amounts, vector(None)))
        builder.store(sums, place, align=1)
        full = builder.bitcast(builder.icmp_unsigned("==", sums, vector([_FULL] * LANES)), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", full, full.type(0))

    return types.boolean(counters, types.int64, types.uint64, counters.dtype), generate


def _spiller(_context: Any, narrow: Any, source: Any, wide: Any, target: Any) -> Any:
    """Add 64 narrow counters to as many wide ones, and clear them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        small, origin = _lanes_at(context, builder, narrow, *arguments[:2])
        large, place = _lanes_at(context, builder, wide, *arguments[2:])
        added = builder.zext(builder.load(origin, align=1), large)
        builder.store(builder.add(builder.load(place, align=1), added), place, align=1)
        builder.store(small(None), origin, align=1)

    return types.void(narrow, types.int64, wide, types.int64), generate


_add_bits: Any = intrinsic(_bit_adder)
_spill: Any = intrinsic(_spiller)


@kernel
def tabulate(bits: NDArray[np.uint64], keys: Keys, cells: int, weights: Counts) -> Counts:
    """The weight of the rows in each cell of `keys` that have each bit of the words: (cells, 64 × words)."""
    rows, words = len(keys), len(bits)
    counts = np.zeros((cells, words * LANES), np.int32)
    if len(weights):  # too large for the narrow counters
        for word in range(words):
            for row in range(rows):
                _add_bits(counts, (keys[row] * words + word) * LANES, bits[word, row], weights[row])
        return counts
    # Most rows often share one cell. Taking turns among copies keeps each addition from waiting for the last.
    shift = 0
    while shift < 3 and (cells << shift) < min(rows >> 6, 1024):
        shift += 1
    slots, turn = cells << shift, (1 << shift) - 1
    counters = np.zeros((slots + 1) * LANES, np.uint8)
    counters = counters[-np.int64(counters.ctypes.data) & (LANES - 1) :]  # each on a cache line
    for word in range(words):
        for row in range(rows):
            slot = ((keys[row] << shift) + (row & turn)) * LANES
            if _add_bits(counters, slot, bits[word, row], 1):
                _spill(counters, slot, counts, (keys[row] * words + word) * LANES)
        for slot in range(slots):
            _spill(counters, slot * LANES, counts, ((slot >> shift) * words + word) * LANES)
    return counts


def groups(data: Data, parts: int, count: int) -> list[range]:
    """The first `count` variables, in runs that `cross` can count in one pass."""
    most = min(_MOST_JOINT, data.codes.shape[1] // 256)  # adding up the cells must cost less than a pass
    starts, cells = [], most + 1
    for variable, size in enumerate(data.sizes[:count].tolist()):
        cells *= size
        if cells > most:
            starts.append(variable)
            cells = parts * size
    return [range(*ends) for ends in pairwise([*starts, count])]


def cross(data: Data, group: range, parts: int, word: int = 0) -> list[Counts]:
    """Each variable against the bits from `word` on, as (parts, states, bits): by outcome value, or in one.

    They are the margins of one joint table, so a group costs no more passes than a variable.
    """
    variables = np.array([len(data.sizes) - 1, *group] if parts > 1 else group, np.int64)
    joint = tabulate(data.bits[word:], *configuration_keys(data, variables), data.weights)
    margins, bits = [], joint.shape[1]
    for variable in group[:-1]:
        joint = joint.reshape(parts, data.sizes[variable], -1, bits)
        margins.append(joint.sum(axis=2, dtype=np.int32))
        joint = joint.sum(axis=1, dtype=np.int32)
    return [*margins, joint.reshape(parts, -1, bits)]


@step
def extend_keys(keys: Keys, codes: NDArray[np.uint8], size: int) -> None:
    """Split each cell by one more variable, which then changes fastest."""
    factor = np.int32(size)
    for row in range(len(keys)):
        keys[row] = keys[row] * factor + codes[row]


@kernel
def family_counts(data: Data, child: int, parents: Ints) -> Counts:
    """The contingency table in `unit`s, as (configurations, child's states). The caller checks its size."""
    keys, cells = configuration_keys(data, parents)
    size = data.sizes[child]
    extend_keys(keys, data.codes[child], size)
    turn = 7 if len(keys) > 64 * cells * size else 0  # among copies, as in `tabulate`
    copies, counts = np.zeros((cells * size, turn + 1), np.int32), np.zeros((cells, size), np.int32)
    for row in range(len(keys)):
        copies[np.uint32(keys[row]), np.uint64(row & turn)] += weight_of(data.weights, row)
    for key in range(len(copies)):
        for copy in range(turn + 1):
            counts[key // size, key % size] += copies[key, copy]
    return counts


@kernel
def configuration_keys(data: Data, variables: Ints) -> tuple[Keys, int]:
    """Each row's configuration of these variables, and how many are possible."""
    keys, possible = np.zeros(data.codes.shape[1], np.int32), 1
    for variable in variables:
        extend_keys(keys, data.codes[variable], data.sizes[variable])
        possible *= data.sizes[variable]
    return keys, possible


@step
def weight_of(weights: Counts, row: int) -> int:
    return weights[row] if len(weights) else 1


@step
def xlogx(count: int) -> float:
    return _XLOGX[count] if count < len(_XLOGX) else count * math.log(count)
