"""What to ask next: the unknown findings, by how much each is expected to tell about the outcome."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np

from workbench.core.data.variable import UNKNOWN, States
from workbench.core.diagnosis.baseline import Baseline
from workbench.core.diagnosis.findings import by_column
from workbench.core.diagnosis.preposterior import Preposterior
from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Model
from workbench.core.model.roles import role_of

DEFAULT_COST = 1.0


@dataclass(frozen=True)
class Result:
    label: str
    chance: float  # of this result, if the test is done
    probabilities: dict[str, float]  # of each outcome, after it


@dataclass(frozen=True)
class NextTest:
    finding: str
    title: str
    information: float  # bits
    cost: float
    _results: Callable[[], tuple[Result, ...]] = field(repr=False, compare=False)

    @cached_property
    def results(self) -> tuple[Result, ...]:
        """The results that can occur. They are put together on request, as a model may have thousands."""
        return self._results()

    @property
    def value(self) -> float:
        """Bits for each unit of cost."""
        return self.information / self.cost if self.cost else math.inf if self.information else 0.0

    def reach(self, outcome: str) -> tuple[float, float]:
        """The lowest and highest probability that a result can give an outcome."""
        after = [result.probabilities[outcome] for result in self.results]
        return min(after), max(after)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON."""
        results = [asdict(result) for result in self.results]
        return {
            "finding": self.finding,
            "information": self.information,
            "cost": self.cost,
            "results": results,
        }


def read_costs(model: Model, costs: Mapping[str, float] | None) -> dict[int, float]:
    checked = {}
    for column, cost in by_column(model, (costs or {}).items()).items():
        if not isinstance(cost, Real) or not 0 <= float(cost) < math.inf:
            name = model.findings[column].display_name
            raise WorkbenchError(f"The cost of {name} must be a number from 0 up, not {cost!r}.")
        checked[column] = float(cost)
    return checked


def rank_tests(
    model: Model, case: States, preposterior: Preposterior, baseline: Baseline, costs: Mapping[int, float]
) -> list[NextTest]:
    information = preposterior.information.tolist()
    can_be_done = np.add.reduceat(preposterior.chance, preposterior.starts[:-1]) > 0
    tests = [
        NextTest(
            finding.name,
            finding.display_name,
            information[column],
            costs.get(column, DEFAULT_COST),
            partial(_results, model.classes, preposterior, baseline, column),
        )
        for column in np.flatnonzero((case == UNKNOWN) & can_be_done).tolist()
        if (finding := model.findings[column]).usable and role_of(finding) == "observable"
    ]
    return sorted(tests, key=lambda test: (-test.value, -test.information))


def _results(
    classes: tuple[str, ...], preposterior: Preposterior, baseline: Baseline, column: int
) -> tuple[Result, ...]:
    """A finding's results. A band of intervals gives the mean of their answers, weighted by chance."""
    bands, states = baseline.bands(column), preposterior.states(column)
    chances = np.add.reduceat(preposterior.chance[states], bands.starts)
    joint = np.add.reduceat(preposterior.chance[states, None] * preposterior.after[states], bands.starts)
    return tuple(
        Result(label, float(chance), dict(zip(classes, (row / chance).tolist(), strict=True)))
        for label, chance, row in zip(result_labels(baseline, column), chances, joint, strict=True)
        if chance > 0
    )


def result_labels(baseline: Baseline, column: int) -> list[str]:
    """The names of a finding's bands, with its unit."""
    unit = baseline.findings[column].unit if baseline.findings[column].is_number else ""
    return [with_unit(label, unit) for label in baseline.bands(column).labels]


def with_unit(interval: str, unit: str) -> str:
    number = interval.removesuffix(" and over")
    return f"{number} {unit}{interval[len(number) :]}" if unit else interval
