"""A finding as a term of the score: its states, and the shapes that its points may take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from statistics import NormalDist

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.coding import column_states, fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import cut_points
from workbench.core.data.variable import Variable
from workbench.core.learning.counting import Ints
from workbench.core.learning.score.design import Design

_QUANTILES = np.array([0.005, 0.04, *np.linspace(0.1, 0.9, 8), 0.96, 0.995])
_MOST_STEPS = 5
_BEND_LENGTH = 1.6  # in standard deviations of the finding
_RISE_WIDTH, _WIDE_GAP = 0.5, 0.35  # likewise
_BENDS = 5
_TAIL = 2.0  # the normal score past which a line stops following the ranks
_STEEPEST = 3.5  # normal scores over one interquartile range, where a normal's own is 1.35


class Shape(IntEnum):
    """What a column of a basis stands for. Columns of one shape in one term share a prior variance."""

    LINE = 0  # or a label's own value
    BEND = 1
    GAP = 2
    # The next three each have a variance of their own, and count only once the rows demand them.
    RISE = 3  # a gradual step
    STEP = 4
    PAIR = 5
    CONSTANT = 6


@dataclass(frozen=True, eq=False)
class Term:
    """A finding's states are its labels or its knots, and last a gap, whether or not it has any."""

    variable: Variable  # for a number, not yet cut
    knots: Floats | None
    shares: Floats  # of the patients in each state
    line: Floats  # a number's standard score at each state; a label's place, if there are only two
    basis: Floats  # (states, columns), each column with a mean of zero
    shapes: Ints  # of each column
    steps: Ints  # for each column that is a step, the knot below it
    plain: Ints  # the real states that stay if no step wakes

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def size(self) -> int:
        """Its states in a model, where a finding with no gaps has no state for them."""
        return len(self.shares) - (not self.variable.has_gaps)


def make_term(column: Column, cohort: Cohort) -> Term | None:
    """The column as a term, or None if it has only one value."""
    banded = column.is_number and column.settings.cut_method == "manual"
    variable = fit_variable(column, cut_points(column, cohort.y, cohort.n_classes) if banded else ())
    if column.levels is None or banded:
        if not variable.usable:
            return None
        size, states = len(variable.labels), np.empty(len(cohort), np.uint8)
        column_states(column, variable, size, states, size - 1)
        shares = _shares(np.bincount(states, cohort.effective, size + 1).astype(float))
        line = _standard(np.arange(size, dtype=float) * (size == 2 or banded), shares[:-1])
        # Centred, the two columns of a yes-or-no finding are one.
        own = np.array([[0.0], [2.0]]) if size == 2 else np.sqrt(2) * np.eye(size)
        return _term(variable, None, shares, line, {Shape.LINE: own}, np.empty(0, np.int64), np.arange(size))
    counts = column.sums(cohort.effective)
    seen = np.flatnonzero(counts[:-1])
    levels, held = column.levels[seen], counts[seen]
    if len(levels) < 2:
        return None
    plain = _plain_knots(levels, held)
    sides = _step_sides(column, cohort, levels, held)
    knots = np.union1d(plain, sides)
    knots = knots[~((knots[:, None] > sides[:, 0]) & (knots[:, None] < sides[:, 1])).any(axis=1)]
    shares = _shares(np.append(_at_knots(knots, levels, held), counts[-1]))
    normal, values = _scores(knots, levels, held, shares[:-1])
    ranks = _standard(_gentle(normal, knots), shares[:-1])
    line, places = (_standard(each + values, shares[:-1]) for each in (ranks, _standard(normal, shares[:-1])))
    steps = np.searchsorted(knots, sides[:, 0])
    # Beside a value that many share, such as a limit of detection, a rise is over by the next knot.
    gaps = places[steps + 1] - places[steps]
    wide = gaps > _WIDE_GAP
    widths = np.where(wide, gaps / 8, _RISE_WIDTH)
    columns = {
        Shape.LINE: np.column_stack((ranks, values)) * np.sqrt(0.5),
        Shape.BEND: _bends(places) if len(knots) > 2 else np.empty((2, 0)),
        Shape.RISE: np.tanh((places[:, None] - places[steps] - gaps / 2) / widths) / 2,
        Shape.STEP: (np.arange(len(knots))[:, None] > steps).astype(float),
    }
    staying = np.unique([0, *steps[wide], *steps[wide] + 1, *np.searchsorted(knots, plain), len(knots) - 1])
    return _term(variable, knots, shares, line, columns, steps, staying)


def code(terms: Sequence[Term], cohort: Cohort) -> Design:
    """The cohort's rows in these terms. They follow a constant term."""
    columns = {column.name: column for column in cohort.findings}
    lower = np.zeros((len(cohort), 1 + len(terms)), np.uint8)
    share = np.zeros(lower.shape, np.float32)
    for place, term in enumerate(terms, 1):
        column, gap = columns[term.name], len(term.shares) - 1
        if term.knots is None or column.levels is None:
            states = np.empty(len(cohort), np.uint8)
            column_states(column, term.variable, gap, states, gap - 1)  # the pooled labels come last
            lower[:, place] = states
            continue
        below, above = between(term.knots, column.levels)
        lower[:, place] = np.append(below, gap).astype(np.uint8)[column.codes]
        share[:, place] = np.append(above, 0).astype(np.float32)[column.codes]

    sizes = np.array([1, *(len(term.shares) for term in terms)], np.int64)
    return Design(lower, share, sizes, cohort.y, cohort.effective)


def between(knots: Floats, numbers: Floats) -> tuple[Ints, Floats]:
    """For each number, the knot at or below it and how far it is toward the next. Flat past the ends."""
    places = np.interp(numbers / 2, knots / 2, np.arange(len(knots)))  # halved, so no difference overflows
    lower = places.astype(np.int64)
    return lower, places - lower


def with_states(term: Term, kept: Ints) -> Term:
    """The term at only some of its knots. `kept` ends with the gap."""
    if term.knots is None:
        return term
    knots = term.knots[kept[:-1]]
    shares = np.append(_at_knots(knots, term.knots, term.shares[:-1]), term.shares[-1])
    return replace(term, knots=knots, shares=shares, line=term.line[kept], basis=term.basis[kept])


def _at_knots(knots: Floats, numbers: Floats, amounts: Floats) -> Floats:
    """Each knot's total, once every number's amount is shared between the knots on either side."""
    lower, share = between(knots, numbers)
    totals = np.bincount(lower, amounts * (1 - share), len(knots) + 1).astype(float)
    totals += np.bincount(lower + 1, amounts * share, len(knots) + 1)
    return totals[:-1]


def _term(
    variable: Variable,
    knots: Floats | None,
    shares: Floats,
    line: Floats,
    columns: dict[Shape, Floats],
    steps: Ints,
    plain: Ints,
) -> Term:
    real = np.hstack(list(columns.values()))
    basis = np.vstack((real - shares[:-1] @ real / shares[:-1].sum(), np.zeros(real.shape[1])))
    shapes = [shape for shape, block in columns.items() for _ in range(block.shape[1])]
    if variable.has_gaps:
        basis, shapes = np.column_stack((basis, np.eye(len(shares))[-1] - shares[-1])), [*shapes, Shape.GAP]
    return Term(variable, knots, shares, np.append(line, 0), basis, np.array(shapes), steps, plain)


def _shares(counts: Floats) -> Floats:
    """Each state's share. No real state is empty."""
    counts = np.append(np.maximum(counts[:-1], 0.1), counts[-1])
    return counts / counts.sum()


def _standard(values: Floats, shares: Floats) -> Floats:
    centred = values - shares @ values / shares.sum()
    return centred / max(np.sqrt(shares @ centred**2 / shares.sum()), 1e-12)


def _plain_knots(levels: Floats, counts: Floats) -> Floats:
    """Round numbers near the quantiles, or every value of a short scale."""
    if len(levels) <= len(_QUANTILES) and all(round(level, 1) == level for level in levels.tolist()):
        return levels
    below = np.cumsum(counts) / counts.sum()
    places = np.unique(np.searchsorted(below, _QUANTILES))
    if len(places) < 4:  # most patients share a few values, so the rest are spread on their own
        places = np.union1d(places, np.searchsorted(np.linspace(0, 1, len(levels)), _QUANTILES[1::3]))
        places = np.union1d(places, [0, len(levels) - 1])
    near = levels[places]
    # Where values heap at round numbers two quantiles can fall side by side, and would make a cliff.
    room = np.diff(near / 2)
    near = np.delete(near, 1 + np.flatnonzero(3 * room[1:-1] < np.minimum(room[:-2], room[2:])))
    room = np.diff(near / 2)
    room = np.minimum(np.append(room[0], room), np.append(room, room[-1]))
    return np.unique([_rounded(*each) for each in zip(near.tolist(), room.tolist(), strict=True)])


def _rounded(value: float, room: float) -> float:
    """The value, moved by at most half of `room` to a round number."""
    return round(value, -int(np.floor(np.log10(room)))) + 0.0 if room > 0 else value


def _step_sides(column: Column, cohort: Cohort, levels: Floats, counts: Floats) -> Floats:
    """(steps, 2): where a sharp step might start and end. They are around MDL's cuts."""
    cuts = np.array(cut_points(column, cohort.y, cohort.n_classes))
    above = np.unique(np.searchsorted(levels, cuts[(cuts > levels[0]) & (cuts <= levels[-1])]))
    if len(above) > _MOST_STEPS:
        above = above[np.linspace(0, len(above) - 1, _MOST_STEPS).round().astype(int)]
    # A step's place is known only to within a few patients, and its ends must not be their own values.
    below = np.cumsum(counts)
    ends = (
        np.searchsorted(below, below[above - 1] + shift).clip(0, len(levels) - 1) for shift in (-1.5, 2.5)
    )
    sides, last = [], -np.inf
    for low, high in zip(*(levels[end].tolist() for end in ends), strict=True):
        room = high / 4 - low / 4
        if low < high and _rounded(low, room) >= last:
            sides.append((_rounded(low, room), last := _rounded(high, room)))
    return np.reshape(sides, (-1, 2))


def _scores(knots: Floats, levels: Floats, counts: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """At each knot, the normal score of its rank, and its standard score with the outliers drawn in."""
    below = (np.cumsum(counts) - counts / 2) / counts.sum()
    normal = NormalDist()
    ranks = np.array([normal.inv_cdf(share) for share in np.interp(knots / 2, levels / 2, below)])
    low, high = np.interp(_QUANTILES[[0, -1]], below, levels / 2)
    values = np.clip(knots / 2, low, high) / max(abs(low), abs(high), 1e-300)
    return ranks, _standard(values, shares)


def _gentle(normal: Floats, knots: Floats) -> Floats:
    """Normal scores without the steep stretch that a hard limit gives them, such as the youngest age."""
    rises, spread = np.diff(normal.clip(-_TAIL, _TAIL)), np.ptp(np.interp([-0.67, 0.67], normal, knots / 2))
    with np.errstate(all="ignore"):
        limits = np.diff(knots / 2) / spread * _STEEPEST
    return np.cumsum([0, *np.fmin(rises, limits)])


def _bends(line: Floats) -> Floats:
    """The main smooth departures from a line: the leading eigenvectors of a Matérn kernel."""
    distance = np.sqrt(5) * np.abs(line[:, None] - line) / _BEND_LENGTH
    kernel = (1 + distance + distance**2 / 3) * np.exp(-distance)
    centring = np.eye(len(line)) - 1 / len(line)
    variances, vectors = np.linalg.eigh(centring @ kernel @ centring)
    bends = min(_BENDS, len(line) - 1)
    return vectors[:, -bends:] * np.sqrt(np.maximum(variances[-bends:], 0))
