"""Read an uncertain finding: one of several values, a likelihood for each, or a range of numbers."""

import math
import re
from collections.abc import Callable, Mapping, Set
from numbers import Real

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text, parse_number
from workbench.core.data.interval_names import Interval, read_interval
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import quoted

Options = list[tuple[str, float]]  # each value with its likelihood

OR = re.compile(r"\||\sor\s(?!more\b|less\b)")


def options_of(variable: Variable, value: object) -> Options | None:
    """The options in a mapping, a collection or a text such as `a or b` and `a:4 or b:1`; else None."""
    if isinstance(value, Mapping):
        pairs = [(cell_text(each), weight) for each, weight in value.items()]
    elif isinstance(value, list | tuple | Set):
        texts = [cell_text(each) for each in value]
        pairs = [(text, 1) for text in (sorted(texts) if isinstance(value, Set) else texts)]
    elif not isinstance(value, str) or variable.state_of(value.strip()) is not None:
        return None
    elif len(parts := OR.split(value)) > 1:
        pairs = [_weighed(variable, part.strip()) for part in parts]
    elif (span := range_of(variable, value)) and math.isfinite(span.high - span.low):
        pairs = [(value.strip(), 1)]
    else:
        return None
    for text, weight in pairs:
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise WorkbenchError(
                f"{variable.display_name}: the likelihood of {quoted(text)} must be a number from 0 up."
            )
    if not any(weight for _, weight in pairs):
        raise WorkbenchError(f"{variable.display_name} needs at least one value that is possible.")
    return [(text, float(weight)) for text, weight in pairs]


def options_text(options: Options) -> str:
    """The options as `options_of` reads them."""
    possible = [(text, weight) for text, weight in options if weight]
    even = len({weight for _, weight in possible}) == 1
    return " or ".join(text if even else f"{text}:{cell_text(weight)}" for text, weight in possible)


def likelihoods_of(variable: Variable, options: Options, state_of: Callable[[str], int]) -> Floats:
    """A likelihood for each state, the largest being 1. A range may cover part of an interval."""
    covered = np.zeros((len(options), variable.size))
    for row, (text, _) in zip(covered, options, strict=True):
        if span := range_of(variable, text):
            row[:] = variable.overlap(span.low, span.high)
        else:
            row[state_of(text)] = 1
    weights = np.array([weight for _, weight in options])
    likelihoods = weights / weights.max() @ covered / np.maximum(covered.sum(axis=0), 1)
    return likelihoods / likelihoods.max()


def _weighed(variable: Variable, part: str) -> tuple[str, float | None]:
    text, colon, weight = part.rpartition(":")
    if not colon or variable.state_of(part) is not None:
        return part, 1
    return text.strip(), parse_number(weight.strip().removesuffix("%"))


def range_of(variable: Variable, text: str) -> Interval | None:
    """The range of numbers that a text gives, unless it is the name of one of the finding's own intervals."""
    own = not variable.is_number or variable.state_of(text) is not None
    return None if own else read_interval(text.strip().removesuffix(variable.unit))
