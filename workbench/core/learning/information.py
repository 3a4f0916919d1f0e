"""Mutual information between variables, in bits."""

import math

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, kernel
from workbench.core.learning.counting import LANES, Counts, Data, Ints, cross, groups, xlogx
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

_BATCH = 4_000_000  # row-words between looks at the progress


def pairwise_information(data: Data, progress: Progress, *, by_outcome: bool) -> Floats:
    """Every pair's mutual information as (parts, variables, variables), by outcome value or in one part.

    The diagonal holds each variable's entropy.
    """
    n = len(data.sizes)
    information = np.zeros((int(data.sizes[-1]) if by_outcome else 1, n, n))
    step = max(1, _BATCH // (data.bits.size + 50 * n * len(information)))
    runs = groups(data, len(information), n)

    def fill(first: int) -> None:
        for group in runs[first : first + step]:
            word = data.lanes[group.start] // LANES
            for variable, counts in zip(group, cross(data, group, len(information), word), strict=True):
                _fill(data.sizes, data.lanes, variable, counts, word * LANES, information)

    parallel_map(fill, range(0, len(runs), step), progress)
    return information


def symmetrical_uncertainty(information: Floats) -> Floats:
    entropy = np.diag(information)
    return np.round(2 * information / np.maximum(entropy[:, None] + entropy, 1e-300), 12)


@kernel
def _fill(sizes: Ints, lanes: Ints, a: int, counts: Counts, first_lane: int, information: Floats) -> None:
    for part in range(len(information)):
        for b in range(a, len(sizes)):
            shared = mutual_information(counts[part], lanes[b] - first_lane, sizes[b])
            information[part, a, b] = information[part, b, a] = shared


@kernel
def mutual_information(counts: Counts, lane: int, size: int) -> float:
    """The mutual information between the cells of `counts` and the variable that starts at `lane`."""
    total, rows = 0.0, 0
    for cell in range(len(counts)):
        margin = 0
        for state in range(lane, lane + size):
            total += xlogx(as_int(counts[cell, state]))
            margin += counts[cell, state]
        total -= xlogx(margin)
        rows += margin
    for state in range(lane, lane + size):
        margin = 0
        for cell in range(len(counts)):
            margin += counts[cell, state]
        total -= xlogx(margin)
    # Rounded, so that equal values tie whatever order they were summed in.
    return max(0.0, np.rint((total + xlogx(rows)) / (max(rows, 1) * math.log(2)) * 1e12) / 1e12)
