"""Counts of states, for information measures, scores and probabilities.

Each row is kept as bits, one for each state of each variable. Adding a row's 64-bit word to 64 counters
is one vector operation, so a single pass crosses a family with every variable in that word at once,
however many cells the family has.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.kernels import kernel, step

LANES = 64
_BLOCK = 65_532  # rows that 16-bit counters can take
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


def _bit_adder(_context: Any, counters: Any, offset: Any, word: Any, amount: Any) -> Any:
    """`counters.flat[offset + i] += amount × bit i of word`, as a vector that LLVM fits to the processor."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(counters.dtype.bitwidth), LANES)
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        place = builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())
        first = builder.insert_element(vector(None), arguments[3], ir.IntType(32)(0))
        amounts = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        bits = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), LANES))
        added = builder.select(bits, amounts, vector(None))
        builder.store(builder.add(builder.load(place, align=2), added), place, align=2)

    return types.void(counters, types.int64, types.uint64, counters.dtype), generate


_add_bits: Any = intrinsic(_bit_adder)


@kernel
def tabulate(bits: NDArray[np.uint64], keys: Keys, cells: int, weights: Counts) -> Counts:
    """The weight of the rows in each cell of `keys` that have each bit of the words: (cells, 64 × words)."""
    rows, counts = len(keys), np.zeros((cells, len(bits) * LANES), np.int32)
    if len(weights):  # too large for the narrow counters
        for word in range(len(bits)):
            for row in range(rows):
                _add_bits(counts, (keys[row] * len(bits) + word) * LANES, bits[word, row], weights[row])
        return counts
    # Most rows often share one cell. Taking turns among copies keeps each addition from waiting for the last.
    copies = 4 if cells <= 64 and rows >= 64 * cells else 1
    counters = np.empty((cells * copies + 1) * LANES, np.uint16)
    aligned = (-np.int64(counters.ctypes.data) & 63) // 2
    for word in range(len(bits)):
        for start in range(0, rows, _BLOCK):
            counters.fill(0)
            block, cell_of = bits[word, start : start + _BLOCK], keys[start : start + _BLOCK]
            for row in range(len(block)):
                copy = cell_of[row] * copies + (row & (copies - 1))
                _add_bits(counters, aligned + copy * LANES, block[row], 1)
            for slot in range(cells * copies):
                source, target = np.uint64(aligned + slot * LANES), np.uint64(word * LANES)
                cell = np.uint64(slot // copies)
                for lane in range(LANES):
                    counts[cell, target + np.uint64(lane)] += counters[source + np.uint64(lane)]
    return counts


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
    counts, codes = np.zeros((cells, data.sizes[child]), np.int32), data.codes[child]
    for row in range(len(keys)):
        counts[keys[row], codes[row]] += weight_of(data.weights, row)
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
