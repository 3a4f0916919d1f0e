"""Read states that are named as intervals, such as Weka's `(99.5-127.5]` or pyAgrum's `[45;60[`."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.core.data.cells import cell_text
from workbench.core.data.values import parse_value

_END = r"\s*([+-]?(?:inf(?:inity)?|∞|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))\s*"
_BRACKETED = re.compile(rf"([\[(\]]){_END}[-,;]{_END}([\])\[])")
_BETWEEN = re.compile(rf"{_END}(?:-|–|to|\.\.){_END}")


class Interval(NamedTuple):
    low: float
    high: float
    has_low: bool | None  # whether that end belongs to it; None where its name does not say
    has_high: bool | None


class Intervals(NamedTuple):
    """States that cover a stretch of numbers with no gap."""

    order: tuple[int, ...]  # the states, lowest first
    cuts: tuple[float, ...]  # as a `Variable` has them
    span: tuple[float, float] | None
    labels: tuple[str, ...]  # lowest first: brackets are put in words, and other names kept


def read_intervals(labels: Sequence[str]) -> Intervals | None:
    """The labels as intervals, if each is one and each starts where another ends."""
    found = [interval for label in labels if (interval := read_interval(label))]
    if len(found) < max(len(labels), 2):
        return None
    order = sorted(range(len(found)), key=lambda state: found[state].low)
    rising = [found[state] for state in order]
    if any(a.high != b.low or a.has_high == b.has_low is not None for a, b in pairwise(rising)):
        return None
    # A cut belongs to the interval above it, so an end that belongs below is moved up by the least amount.
    cuts = tuple(
        math.nextafter(a.high, math.inf) if a.has_high or b.has_low is False else a.high
        for a, b in pairwise(rising)
    )
    low, high = rising[0].low, rising[-1].high
    names = [_in_words(found[s]) if labels[s].strip()[0] in "[(]" else labels[s] for s in order]
    return Intervals(tuple(order), cuts, (low, high) if math.isfinite(high - low) else None, tuple(names))


def read_interval(text: str) -> Interval | None:
    """The interval that a text names, in brackets, signs or words."""
    text = text.strip().lower().replace("∞", "inf").replace("−", "-")
    if found := _BRACKETED.fullmatch(text):
        interval = Interval(float(found[2]), float(found[3]), found[1] == "[", found[4] == "]")
    elif found := _BETWEEN.fullmatch(text):
        interval = Interval(float(found[1]), float(found[2]), None, None)
    elif (value := parse_value(text)) and value.bound and not value.unit:
        limit, has_limit = value.limit, value.bound in "≤≥"
        interval = (
            Interval(limit, math.inf, has_limit, None)
            if value.side > 0
            else Interval(-math.inf, limit, None, has_limit)
        )
    else:
        return None
    return interval if interval.low < interval.high else None


def _in_words(interval: Interval) -> str:
    low, high = cell_text(interval.low), cell_text(interval.high)
    if interval.low == -math.inf:
        return f"up to {high}" if interval.has_high else f"under {high}"
    if interval.high == math.inf:
        return f"{low} and over" if interval.has_low else f"over {low}"
    return f"{low} to {high}"


def lower_bounds_in(labels: Sequence[str]) -> list[float] | None:
    """A guess at where each state starts, from names such as `a699_350`, for the user to check."""
    numbers = [[float(word) for word in re.findall(r"\d+(?:\.\d+)?", label)] for label in labels]
    lows = [min(pair) for pair in numbers if len(pair) == 2]
    return lows if len(set(lows)) == len(labels) else None
