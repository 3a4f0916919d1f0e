"""Whether new numbers can be what a model was trained on: one far-out value, or a column in another unit."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.cells import cell_text
from workbench.core.data.variable import Variable

_WIDTHS, _MOST_WIDTHS = 2, 100  # how far past the training range a value may lie
_FEWEST = 5  # numbers, to judge a column by
_LEAST_FACTOR, _PLAIN_FACTOR = 1.5, 5  # between two units; and one that no skew excuses
DECILES = np.array([0.1, 0.5, 0.9])


def limits(variable: Variable) -> tuple[float, float]:
    """The lowest and highest number that can be believed, well outside the training range.

    What was never negative cannot be. A laboratory value with a long tail can be many times the highest seen.
    """
    if variable.span is None or not (variable.quartiles or variable.counts):
        return -math.inf, math.inf
    low, high = variable.span
    middle = variable.quartiles[1] if variable.quartiles else _median_cut(variable)
    # As far again as from the median to the top, on a logarithmic scale.
    tail = high * (high / middle - 1) if middle > 0 else math.inf if low >= 0 else 0.0
    above = min(max(tail, _WIDTHS * (high - low)), _MOST_WIDTHS * (high - low))
    floor = low - _WIDTHS * (high - low)
    return max(floor, 0.0) if low >= 0 else floor, high + above


def _median_cut(variable: Variable) -> float:
    """The middle of the interval that holds the median, for a model that did not keep its quartiles."""
    assert variable.span is not None
    edges = np.clip([-math.inf, *(variable.cuts or ()), math.inf], *variable.span)
    below = np.cumsum(variable.counts[: len(variable.labels)])
    state = int(np.searchsorted(below, below[-1] / 2))
    return float(edges[state : state + 2].mean())


def rounded_quartiles(levels: NDArray[np.float64], counts: NDArray[Any]) -> tuple[float, float, float]:
    """The quartiles of ascending values, rounded so that none is one patient's record."""
    below = np.cumsum(counts)
    first, median, third = levels[np.searchsorted(below, below[-1] * np.array([0.25, 0.5, 0.75]))].tolist()
    spread = third - first or float(levels[-1] - levels[0])
    digits = -math.floor(math.log10(spread / 5)) if 0 < spread < math.inf else 0

    def rounded(value: float) -> float:  # in a skewed number, the spread's digits would leave nothing
        return round(value, digits) if abs(value) >= spread else float(f"{value:.2g}")

    return rounded(first), rounded(median), rounded(third)


@dataclass(frozen=True)
class UnitShift:
    """A column whose numbers look like the training patients' in another unit."""

    variable: Variable
    median: float
    trained: float

    @property
    def sentence(self) -> str:
        here, then = (cell_text(float(f"{median:.3g}")) for median in (self.median, self.trained))
        ratio = self.median / self.trained if self.trained else 0
        factor = f", {cell_text(float(f'{ratio:.2g}'))} times as much" if ratio > 0 else ""
        return (
            f"'{self.variable.name}' looks to be in another unit: its median is {here}, "
            f"against {f'{then} {self.variable.unit}'.strip()} in training{factor}."
        )


def unit_shift(variable: Variable, numbers: NDArray[np.float64]) -> UnitShift | None:
    """Tell another unit from other patients: a unit stretches the spread as it moves the median."""
    numbers = numbers[:: len(numbers) // 100_000 + 1]
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) < _FEWEST or math.isinf(limits(variable)[1]):
        return None
    lower, median, upper = np.quantile(numbers, [0.25, 0.5, 0.75]).tolist()
    first, trained, third = variable.quartiles or (0.0, _median_cut(variable), 0.0)
    shift, (floor, ceiling) = UnitShift(variable, median, trained), limits(variable)
    if not floor <= median <= ceiling:
        return shift
    if min(first, lower) < 0 or min(trained, median) <= 0 or first == third or lower == upper:
        return None
    moved, stretched = math.log(median / trained), math.log((upper - lower) / (third - first))
    # Past what the training patients' own spread explains. From °C to °F the stretch is 0.6 of the move.
    least = max(math.log(_LEAST_FACTOR), 1.2 * math.log(third / first)) if first else math.inf
    least = min(least, math.log(_PLAIN_FACTOR)) if variable.outcome_deciles else least
    chance = 1 + 2 / math.sqrt(len(numbers))  # a few patients differ more
    if abs(moved) <= least * chance or stretched / moved <= 0.55:
        return None
    enough = max(0.4 * abs(moved), math.log(_LEAST_FACTOR) * chance)
    return shift if _past_any_case_mix(variable, numbers, moved > 0) > enough else None


def _past_any_case_mix(variable: Variable, numbers: NDArray[np.float64], upwards: bool) -> float:
    """How far, in logs, a decile lies past that of every outcome. No case mix could put it there."""
    if not variable.outcome_deciles:
        return math.inf
    here, trained = np.quantile(numbers, DECILES), np.array(variable.outcome_deciles[upwards])
    both = (here > 0) & (trained > 0)
    return float((np.log(here[both] / trained[both]) * (1 if upwards else -1)).max(initial=0))
