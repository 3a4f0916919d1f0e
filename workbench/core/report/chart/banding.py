"""Cut a number's curve into a few bands with round edges, so that one value can stand for each band."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats

_EVEN_SHARE = 0.25  # of the weight is spread over the knots alike, so that rare extremes get bands too
_ROUNDNESS = 0.1  # what an edge pays for each further digit, as a share of a band's price


def choose_bands(
    knots: Floats, values: Floats, counts: Floats, price: float, most: int
) -> tuple[Floats, Floats]:
    """The bands' edges, and their mean values as (bands, columns).

    `values` (knots, columns) are joined by straight lines, and `counts` are the patients nearest each knot.
    A band is added while it lowers the mean squared error by `price`, up to `most` bands.
    """
    edges = _round_numbers(knots)
    # One point stands for each gap between edges. The first and the last lie past the ends, where it is flat.
    halves = 10.0 ** -decimals(knots, edges) / 2  # a gap holds its lower end, and not its upper one
    places = [knots[0], *((edges[:-1] + edges[1:]) / 2 - halves[:-1]), knots[-1]]
    heights = np.column_stack([np.interp(places, knots, column) for column in values.T])
    shares = (1 - _EVEN_SHARE) * counts / counts.sum() + _EVEN_SHARE / len(knots)
    below = np.interp(edges - halves, knots, np.cumsum(shares) - shares / 2)
    weights = np.diff([0, *below, 1]).clip(1e-9)

    def totals(each: Floats) -> Floats:
        """[a, b] is the sum from gap a up to gap b."""
        running = np.concatenate([np.zeros_like(each[:1]), np.cumsum(each, axis=0)])
        return running[None] - running[:, None]

    mass, sums = totals(weights), totals(weights[:, None] * heights)
    squares = totals(weights * (heights**2).mean(axis=1))
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.where(mass > 0, squares - (sums**2).mean(axis=2) / mass, np.inf)
    digits = np.array([0, *map(_digits, edges), 0])
    stops = _cheapest_path(errors + price * (1 + _ROUNDNESS * digits), most)
    return edges[np.array(stops[1:-1], int) - 1], np.array(
        [sums[band] / mass[band] for band in pairwise(stops)]
    )


def decimals(knots: Floats, numbers: Floats) -> NDArray[np.int64]:
    """To how many decimals each number would be recorded, judged by the knots around it."""
    own = [len(np.format_float_positional(knot).partition(".")[2]) for knot in knots]
    near = [max(own[max(place - 2, 0) : place + 2]) for place in range(len(knots) + 1)]
    return np.array(near)[np.searchsorted(knots, numbers, side="right")]


def _round_numbers(knots: Floats) -> Floats:
    """The knots, and up to twenty round numbers between each two, none finer than what is recorded."""
    found = set(knots.tolist())
    for (low, high), finest in zip(pairwise(knots.tolist()), decimals(knots, knots).tolist(), strict=False):
        power = max(math.floor(math.log10((high - low) / 2)), -finest)
        multiples = range(math.ceil(low / 10.0**power), math.floor(high / 10.0**power) + 1)
        found.update(float(f"{multiple}e{power}") for multiple in multiples)
    return np.array(sorted(found))


def _digits(number: float) -> float:
    """How many digits a reader must compare. A final 5 is half of one."""
    digits = f"{abs(number):e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(digits) - 0.5 * digits.endswith("5")


def _cheapest_path(costs: Floats, most: int) -> list[int]:
    """The stops on the cheapest way from the first place to the last, in at most so many steps."""
    totals, paths = costs[0], [[0, place] for place in range(len(costs))]
    for _ in range(most - 1):
        through = totals[:, None] + costs
        better = through.min(axis=0) < totals
        paths = [
            [*paths[via], to] if better[to] else paths[to] for to, via in enumerate(through.argmin(axis=0))
        ]
        totals = np.minimum(totals, through.min(axis=0))
    return paths[-1]
