"""Where a number is cut into intervals."""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.column import GAP, Codes, Column
from workbench.core.kernels import kernel

MAX_CUTS = 49
_FEW = 5  # patients


def cut_points(column: Column, y: NDArray[np.uint8], n_classes: int) -> tuple[float, ...]:
    """The cuts that the column's settings ask for, ascending. There may be fewer than asked, or none."""
    # Screening, the notices and the learner all ask.
    known = column.memo.get("cuts")
    if known is None or known[0] is not y or known[1] != n_classes:
        known = column.memo["cuts"] = y, n_classes, _cut_points(column, y, n_classes)
    return known[2]


def _cut_points(column: Column, y: NDArray[np.uint8], n_classes: int) -> tuple[float, ...]:
    settings = column.settings
    if settings.cut_method == "manual":
        return tuple(sorted({float(cut) for cut in settings.cuts if math.isfinite(cut)}))
    if settings.cut_method == "frequency":
        return quantile_cuts(column, np.arange(1, settings.intervals) / settings.intervals)
    levels, counts = class_counts(column, y, n_classes)
    if len(levels) < 2:
        return ()
    if settings.cut_method == "width":
        edges = np.linspace(levels[0], levels[-1], settings.intervals + 1)
        digits = 2 - math.floor(math.log10(edges[1] - edges[0]))
        return tuple(round(float(edge), digits) for edge in edges[1:-1])
    # Two values need no discretising, and MDL would drop one that matters only in an interaction.
    above = np.array([1]) if len(levels) == 2 else _mdl(counts).nonzero()[0]
    return _between(levels, above) if len(above) else ()


def class_counts(column: Column, y: NDArray[np.uint8], n_classes: int) -> tuple[Floats, Floats]:
    """The values that a number takes, ascending, and the patients of each class who have each."""
    assert column.levels is not None
    evidence = np.empty(0) if column.weights is None else column.weights.effective(y)
    counts = _class_counts(column.codes, column.distinct, y, n_classes, evidence)
    seen = column.counts()[:-1].nonzero()[0]
    return column.levels[seen], counts.take(seen, axis=0)


def quantile_cuts(column: Column, shares: NDArray[np.float64]) -> tuple[float, ...]:
    """Cuts with about these shares of the patients below them."""
    assert column.levels is not None
    counts = column.mass()[:-1]
    levels, below = column.levels[counts > 0], np.cumsum(counts[counts > 0])
    if len(levels) < 2:
        return ()
    nearest = np.searchsorted((below[:-2] + below[1:-1]) / 2, shares * below[-1])
    return _between(levels, np.unique(nearest) + 1)


def _between(levels: NDArray[np.float64], above: NDArray[np.intp]) -> tuple[float, ...]:
    return tuple(map(round_between, levels[above - 1].tolist(), levels[above].tolist()))


def round_between(low: float, high: float) -> float:
    """The roundest number near the middle of (low, high]; `high` itself for neighbours such as 44 and 45."""
    gap, middle = high - low, low / 2 + high / 2
    if not math.isfinite(gap):
        return middle
    digits = -math.floor(math.log10(gap * (1 + 1e-6)))
    if math.isclose(gap, 10.0 ** -max(digits, 0), rel_tol=1e-6) and round(high, digits) == high:
        return high
    for cut in (round(middle, places) for places in range(digits - 1, digits + 2)):
        if abs(cut - middle) <= gap / 4 and cut > low:
            return cut + 0.0
    return high


def usual_range(levels: NDArray[np.float64], counts: NDArray[np.int64]) -> tuple[float, float]:
    """The lowest and highest of ascending values, but for a few so far out that they mark a patient."""
    below = np.cumsum(counts)
    if below[-1] >= 10 * _FEW:
        low, median, high = levels[np.searchsorted(below, [_FEW, below[-1] / 2, below[-1] - _FEW + 1])]
        # In a long tail, a far value is nothing remarkable.
        if low < high and high - median <= 2 * (median - low):
            levels = levels[np.abs(levels - np.clip(levels, low, high)) <= high - low]
    return float(levels[0]), float(levels[-1])


def rounded_span(low: float, high: float) -> tuple[float, float]:
    """A range widened to round numbers, so that it is not the record of the two most extreme patients."""
    if not 0 < high - low < math.inf:
        return low, high
    digits = -math.floor(math.log10((high - low) / 5))
    step = 10.0**-digits
    return round(math.floor(low / step + 1e-9) * step, digits), round(
        math.ceil(high / step - 1e-9) * step, digits
    )


@kernel
def _class_counts(codes: Codes, size: int, y: NDArray[np.uint8], n_classes: int, weights: Floats) -> Floats:
    """The weight of each (value, class). With no `weights`, each row has 1."""
    counts = np.zeros((size, n_classes))
    for row in range(len(codes)):
        if codes[row] != GAP:
            counts[codes[row], y[row]] += weights[row] if len(weights) else 1.0
    return counts


@kernel
def _entropy(counts: NDArray[np.float64]) -> tuple[float, float, int]:
    """Rows, their entropy in bits, and the classes among them."""
    rows, total, classes = 0.0, 0.0, 0
    for count in counts:
        if count > 1e-9:  # taking weights away leaves rounding errors
            rows += count
            total += count * math.log2(count)
            classes += 1
    return rows, math.log2(rows) - total / rows if classes else 0.0, classes


@kernel
def _mdl(counts: Floats) -> NDArray[np.bool_]:
    """Fayyad and Irani's rule on (values, classes) counts. Marks each value that starts an interval."""
    values, n_classes = counts.shape
    starts = np.zeros(values, np.bool_)
    queue = np.zeros((2 * MAX_CUTS + 1, 2), np.int64)  # breadth first, so the limit keeps the coarse cuts
    queue[0, 1] = values
    head, tail = 0, 1
    while head < tail and tail < len(queue):
        first, stop = queue[head, 0], queue[head, 1]
        head += 1
        left, right = np.zeros(n_classes), np.zeros(n_classes)
        for value in range(first, stop):
            for label in range(n_classes):
                right[label] += counts[value, label]
        rows, entropy, classes = _entropy(right)
        best, best_gain, cost = 0, 0.0, 0.0
        for value in range(first + 1, stop):
            mixed = 0
            for label in range(n_classes):
                left[label] += counts[value - 1, label]
                right[label] -= counts[value - 1, label]
                mixed += counts[value - 1, label] + counts[value, label] > 0
            if mixed == 1:  # the best cut never falls inside a run of one class
                continue
            left_rows, left_entropy, left_classes = _entropy(left)
            right_rows, right_entropy, right_classes = _entropy(right)
            gain = entropy - (left_rows * left_entropy + right_rows * right_entropy) / rows
            if gain > best_gain + 1e-12:
                best, best_gain = value, gain
                cost = left_classes * left_entropy + right_classes * right_entropy - classes * entropy
        if best and best_gain * rows > math.log2(max(rows - 1, 1)) + math.log2(3.0**classes - 2) + cost:
            starts[best] = True
            queue[tail, 0], queue[tail, 1], queue[tail + 1, 0], queue[tail + 1, 1] = first, best, best, stop
            tail += 2
    return starts
