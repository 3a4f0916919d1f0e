"""Family scores: how well a set of parents explains a child, as a natural log."""

import math
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, kernel, step
from workbench.core.learning.counting import (
    LANES,
    Counts,
    Data,
    Ints,
    Keys,
    configuration_keys,
    extend_keys,
    tabulate,
    weight_of,
    words_of,
    xlogx,
)

CRITERIA = ("bayes", "k2", "bdeu", "bic")
BAYES, K2, BDEU, BIC = range(4)
SCORE_EQUIVALENT = (BDEU, BIC)  # give one score to all networks with the same independences
MAX_CELLS = 2**16  # in one family's table
MAX_PARENTS = 15  # as many two-state parents as fit

_TABLED = 254  # counts below this are looked up
_PRIOR, _BASE = _TABLED, _TABLED + 1


class Scorer(NamedTuple):
    """A scoring criterion, with a cache of its terms. For one thread at a time."""

    criterion: int
    terms: Floats  # (cells and margins, slots, small counts then the prior and its lnΓ)


def new_scorer(criterion: int) -> Scorer:
    return Scorer(criterion, np.full((2, 251 if criterion == BDEU else 17, _BASE + 1), np.nan))


@kernel
def score_neighbours(
    data: Data, scorer: Scorer, child: int, parents: Ints, others: Ints, scores: Floats
) -> None:
    """Score a family and those one arc away from it.

    `scores[child]` gets the family itself, and `scores[v]` the family with `v` taken out (each parent)
    or put in (each of `others`, ascending). A table over MAX_CELLS scores minus infinity.
    """
    size = data.sizes[child]
    keys, configurations, possible = _family_keys(data, child, parents)
    cells = len(configurations) * size
    counts, first, stop, lane, states = np.zeros((0, 0), np.int32), 0, 0, 0, 0
    for other in others:
        if possible * size * data.sizes[other] > MAX_CELLS:
            scores[other] = -np.inf
            continue
        states = data.sizes[other]
        words = words_of(data.lanes[other], states)
        if words[1] > stop:
            first, stop = words
            counts = tabulate(data.bits[first:stop], keys, cells, data.weights)
        lane = data.lanes[other] - first * LANES
        scores[other] = _score(counts, size, lane, states, possible, data, scorer)

    family = np.zeros((cells, 1), np.int32)
    if states:  # any variable's states add up to the family's own counts, which saves a pass
        for cell in range(cells):
            for state in range(lane, lane + states):
                family[cell, 0] += counts[cell, state]
    else:
        for row in range(len(keys)):
            family[keys[row], 0] += weight_of(data.weights, row)
    scores[child] = _score(family, size, as_int(0), as_int(1), possible, data, scorer)

    stride = possible
    for parent in parents:
        states = data.sizes[parent]
        stride //= states
        merged = np.empty(len(configurations), np.int32)
        for slot, configuration in enumerate(configurations):
            merged[slot] = configuration // (stride * states) * stride + configuration % stride
        fewer = np.zeros((len(_compact(merged, possible // states)) * size, 1), np.int32)
        for slot in range(len(merged)):
            for state in range(size):
                fewer[merged[slot] * size + state, 0] += family[slot * size + state, 0]
        scores[parent] = _score(fewer, size, as_int(0), as_int(1), possible // states, data, scorer)


@kernel
def _family_keys(data: Data, child: int, parents: Ints) -> tuple[Keys, Keys, int]:
    """Each row's cell, the parents' configuration behind each block of cells, and how many are possible."""
    keys, possible = configuration_keys(data, parents)
    if possible * 50 > len(keys):  # many configurations may be empty
        configurations = _compact(keys, possible)
    else:
        configurations = np.empty(possible, np.int32)
        for slot in range(possible):
            configurations[slot] = slot
    extend_keys(keys, data.codes[child], data.sizes[child])
    return keys, configurations, possible


@kernel
def _compact(keys: Keys, possible: int) -> Keys:
    """Renumber keys in order of appearance, and return the old key behind each new one."""
    slots, seen, used = np.zeros(possible, np.int32), np.empty(min(possible, len(keys)), np.int32), 0
    for row in range(len(keys)):
        key = np.uint32(keys[row])
        if slots[key] == 0:
            seen[used] = key
            used += 1
            slots[key] = used
        keys[row] = slots[key] - 1
    return seen[:used]


@step
def _score(
    counts: Counts, size: int, lane: int, states: int, possible: int, data: Data, scorer: Scorer
) -> float:
    """The score of `counts[configuration × size + child's state, lane + state of one more parent]`."""
    criterion, possible = scorer.criterion, possible * states
    prior = 1 / (possible * size) if criterion == BDEU else (0.5, 1.0, 0.0, 0.0)[criterion]
    cell_terms = scorer.terms[0, _fill_terms(scorer.terms[0], prior)]
    margin_terms = scorer.terms[1, _fill_terms(scorer.terms[1], prior * size)]
    total, each = 0.0, 1 / data.unit
    tabled = _TABLED if data.unit == 1 else 1  # fractions of a patient are in no table
    for block in range(0, len(counts), size):
        for state in range(lane, lane + states):
            margin, family = 0, 0.0
            for cell in range(block, block + size):
                count = as_int(counts[np.uint64(cell), np.uint64(state)])
                margin += count
                family += cell_terms[np.uint64(count)] if count < tabled else _term(cell_terms, count * each)
            total += family - (
                margin_terms[np.uint64(margin)] if margin < tabled else _term(margin_terms, margin * each)
            )
    return total - math.log(data.patients) / 2 * possible * (size - 1) if criterion == BIC else total


@step
def _fill_terms(store: Floats, prior: float) -> int:
    """The slot that holds lnΓ(prior + n) - lnΓ(prior) for each small count n; with no prior, n ln n."""
    slot = int(math.log(prior + 1e-9) * 1009) % len(store)
    terms = store[slot]
    if terms[_PRIOR] != prior:
        terms[_PRIOR], terms[_BASE], terms[0] = prior, math.lgamma(prior) if prior else 0.0, 0.0
        for count in range(1, _TABLED):
            terms[count] = terms[count - 1] + math.log(prior + (count - 1)) if prior else xlogx(count)
    return slot


@step
def _term(terms: Floats, count: float) -> float:
    """The term for a count that is not in the table."""
    if terms[_PRIOR] == 0:
        return count * math.log(count)
    x = terms[_PRIOR] + count
    if x < _TABLED:
        return math.lgamma(x) - terms[_BASE]
    # Stirling's series is exact to rounding here, and quicker than `lgamma`.
    series = (1 / 12 - 1 / (360 * x * x)) / x
    return (x - 0.5) * math.log(x) - x + 0.5 * math.log(2 * math.pi) + series - terms[_BASE]
