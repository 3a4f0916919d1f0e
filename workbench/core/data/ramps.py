"""How soft each cut of a number is: the range of values over which its place is uncertain.

The outcome may change at one place for every patient, or gradually, along a ramp. Each step and each ramp
between the neighbouring cuts is weighed by its likelihood, from an even prior over the patients' ranks.
"""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.column import Column
from workbench.core.data.cuts import class_counts
from workbench.core.kernels import as_int, kernel, step

_SHARP = 10.0  # the Bayes factor that a step needs, which a cut in a smooth risk seldom reaches by chance
_GROWTH = 1.5  # from one place tried to the next, in patients from the cut
_MOST_PLACES = 60  # on each side, which that growth makes enough for any table
_CURVE = 2.0  # a curved ramp of this many times the width has the spread of a straight one
_STEEPEST = 0.03  # the outcome's change, in probability, over a hundredth of the number's range
_MOST_WIDENED = 2.0  # to get there; a skewed number's range says little about its bulk


def cut_ramps(column: Column, y: NDArray[np.uint8], n_classes: int, cuts: tuple[float, ...]) -> Floats:
    """Where each cut's curved ramp starts and ends, as (cuts, 2). Both are the cut itself if it is sharp."""
    levels, counts = class_counts(column, y, n_classes)
    ramps = np.repeat(np.array(cuts, np.float64)[:, None], 2, axis=1)
    if len(levels) < 3 or not math.isfinite(span := float(levels[-1]) - float(levels[0])):
        return ramps
    below = np.concatenate((np.zeros((1, n_classes)), np.cumsum(counts, axis=0)))
    ranks, starts = below.sum(axis=1), np.searchsorted(levels, (-np.inf, *cuts, np.inf))
    found = np.zeros((len(cuts), 3))
    _weigh_places(below, ranks, starts, found)
    ends = np.interp(found[:, :2], (ranks[:-1] + ranks[1:]) / 2, levels).tolist()
    for cut, ((low, high), jump, at) in enumerate(zip(ends, found[:, 2].tolist(), starts[1:], strict=False)):
        if not starts[cut] < at < starts[cut + 2] or levels[at - 1] < low <= high < levels[at]:
            continue  # no patient would count on both sides
        # The curve is three times as steep in its middle as a straight ramp.
        width, gentle = _CURVE * (high - low), 3 * jump / _STEEPEST * span / 100
        width = min(max(width, gentle), _MOST_WIDENED * width)
        if 0 < width < math.inf:
            digits, middle = 1 - math.floor(math.log10(width)), low / 2 + high / 2  # no patient's own value
            ramps[cut] = round(middle - width / 2, digits), round(middle + width / 2, digits)
    # A wide ramp ends where a narrower neighbour's does, so that it never blurs a sharp cut.
    ramps[:, 0] = np.maximum.accumulate(np.minimum(ramps[:, 0], cuts))
    ramps[::-1, 1] = np.minimum.accumulate(np.maximum(ramps[:, 1], cuts)[::-1])
    return ramps


@kernel
def _weigh_places(below: Floats, ranks: Floats, starts: NDArray[np.intp], found: Floats) -> None:
    """For each cut: the ranks where its ramp starts and ends, and the outcome's change along a gradual one.

    `below` holds the patients under each value by class, and `starts` each interval's first value.
    """
    classes = below.shape[1]
    places, sides = np.empty(2 * _MOST_PLACES + 1, np.int64), np.empty((2, classes))
    for cut in range(len(found)):
        at, jump = starts[cut + 1], 0.0
        if not starts[cut] < at < starts[cut + 2]:
            continue
        for side in range(2):
            low, high = starts[cut + side], starts[cut + side + 1]
            for c in range(classes):
                sides[side, c] = (below[high, c] - below[low, c] + 0.5) / (
                    ranks[high] - ranks[low] + classes / 2
                )
        for c in range(classes):
            jump += abs(sides[1, c] - sides[0, c]) / 2
        first, last = _spread(ranks, at, starts[cut], places), _spread(ranks, at, starts[cut + 2], places)

        top = gradual = start = end = sharp = spread = 0.0  # sums, in units of exp(top)
        for i in range(first, last + 1):
            for j in range(i, last + 1):
                is_ramp = i <= _MOST_PLACES <= j
                if not (is_ramp or i == j):
                    continue
                gain = _gain(below, ranks, places, i, j, sides)
                if gain > top:
                    scale, top = math.exp(top - gain), gain
                    gradual, start, end = gradual * scale, start * scale, end * scale
                    sharp, spread = sharp * scale, spread * scale
                weight = math.exp(gain - top) * _prior(ranks, places, i, first, last)
                if i == j:
                    sharp, spread = sharp + weight, spread + weight * (ranks[places[i]] - ranks[at]) ** 2
                if is_ramp:
                    weight *= 2 * _prior(ranks, places, j, first, last)
                    gradual += weight
                    start, end = start + weight * ranks[places[i]], end + weight * ranks[places[j]]
        if sharp > _SHARP * gradual:
            reach = math.sqrt(3 * spread / sharp)  # an even spread with the variance of the step's place
            found[cut, 0], found[cut, 1] = ranks[at] - reach, ranks[at] + reach
        else:
            found[cut, 0], found[cut, 1], found[cut, 2] = start / gradual, end / gradual, jump


@step
def _spread(ranks: Floats, at: int, bound: int, places: NDArray[np.int64]) -> int:
    """List places from the cut to `bound`, ever further apart, outward in `places`. Returns the last."""
    way, slot, value, distance = 1 if bound > at else -1, as_int(_MOST_PLACES), at, 0.0
    places[slot] = at
    while value != bound and 0 < slot < 2 * _MOST_PLACES:
        value += way
        if value == bound or abs(ranks[value] - ranks[at]) >= distance:
            slot += way
            places[slot], distance = value, _GROWTH * abs(ranks[value] - ranks[at])
    return slot


@step
def _prior(ranks: Floats, places: NDArray[np.int64], slot: int, first: int, last: int) -> float:
    """The share of the two intervals' patients who are nearest to this place."""
    near = ranks[places[min(slot + 1, last)]] - ranks[places[max(slot - 1, first)]]
    return near / 2 / (ranks[places[last]] - ranks[places[first]])


@step
def _gain(below: Floats, ranks: Floats, places: NDArray[np.int64], i: int, j: int, sides: Floats) -> float:
    """The log likelihood of a ramp from place `i` to place `j`, less that of a step at the cut."""
    gain, start, end = 0.0, ranks[places[i]], ranks[places[j]]
    for slot in range(min(i, _MOST_PLACES), max(j, _MOST_PLACES)):
        low, high = places[slot], places[slot + 1]
        above = ((ranks[low] + ranks[high]) / 2 - start) / (end - start) if i < j else 1.0 * (slot >= i)
        for c in range(below.shape[1]):
            patients = below[high, c] - below[low, c]
            if patients > 0:
                blend = sides[0, c] + above * (sides[1, c] - sides[0, c])
                gain += patients * math.log(blend / sides[int(slot >= _MOST_PLACES), c])
    return gain
