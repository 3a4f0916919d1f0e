"""The result of diagnosing one case."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import States
from workbench.core.diagnosis.adjusted import AdjustedModel
from workbench.core.diagnosis.caveats import Caveat
from workbench.core.diagnosis.disagreement import Disagreement
from workbench.core.diagnosis.influences import Influence
from workbench.core.diagnosis.next_tests import NextTest
from workbench.core.diagnosis.points import Tally
from workbench.core.diagnosis.preposterior import Preposterior
from workbench.core.model.model import Model


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """One case's answer as numbers. `report.diagnosis` puts it in words."""

    probabilities: dict[str, float]  # in the order of the model's classes
    prevalence: dict[str, float]  # the same before any findings
    local_prevalence: bool
    predicted: str  # by the model's saved threshold, if it has one
    outcome: str  # the one that the influences and the disagreement refer to
    findings: dict[str, str]  # the known ones, as they were read
    influences: list[Influence]  # strongest first
    next_tests: list[NextTest] = field(repr=False)  # best first
    caveats: list[Caveat]
    disagreement: Disagreement | None  # for a model of several members
    intervals: dict[str, tuple[float, float]] | None  # for a risk score, each probability's 95% interval
    tally: Tally | None  # for a risk score, the points for `outcome`
    approximate: bool
    model: Model = field(repr=False)
    adjusted: AdjustedModel = field(repr=False)
    case: Evidence = field(repr=False)
    preposterior: Preposterior = field(repr=False)

    @property
    def evidence(self) -> States:
        """Each finding's state."""
        return self.case.states

    @property
    def ranked(self) -> list[str]:
        """The outcomes, likeliest first."""
        return sorted(self.probabilities, key=lambda label: -self.probabilities[label])

    def uses(self, finding: str) -> bool:
        """Whether the model holds the finding's values. If not, a weight of 0 says nothing of the finding."""
        return self.model.findings[self.model.index[finding]].usable

    def marginals(self) -> Mapping[str, Floats]:
        """For each variable, the probability of each of its states."""
        return _Marginals(self)

    @property
    def useful_tests(self) -> list[NextTest]:
        """The next tests that could move the answer, best first."""
        return [test for test in self.next_tests if test.information]


@dataclass(frozen=True, eq=False)
class _Marginals(Mapping[str, Floats]):
    """Each is looked up when it is asked for, since a model may have 20,000 findings."""

    diagnosis: Diagnosis

    def __getitem__(self, name: str) -> Floats:
        model, preposterior = self.diagnosis.model, self.diagnosis.preposterior
        if name == model.outcome.name:
            return np.array(list(self.diagnosis.probabilities.values()))
        return preposterior.marginal[preposterior.states(model.index[name])]

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in (*self.diagnosis.model.findings, self.diagnosis.model.outcome))

    def __len__(self) -> int:
        return len(self.diagnosis.model.findings) + 1
