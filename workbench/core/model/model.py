"""The classifier that every learner and importer makes: networks, an outcome and a calibration."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from workbench.core.data.notice import Doubt, Notice
from workbench.core.data.variable import Variable
from workbench.core.model.network import Network
from workbench.core.model.pooling import Pooling
from workbench.core.model.score import Score

Z95 = 1.959964  # standard errors on each side of a 95% interval


class Estimate(Struct, frozen=True):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


class ValidationSummary(Struct, frozen=True, kw_only=True):
    method: str  # in words: "10-fold cross-validation, 3 repeats"
    rows: int
    patients: int = 0  # different ones, where they have several rows each
    metrics: dict[str, Estimate]  # "error", "auc", "log_loss" and so on
    optimistic: bool = False  # the settings were picked on the same folds
    external: bool = False  # on other patients than the model was learned from
    table_hash: str = ""
    threshold: float | None = None  # that the error, sensitivity and the like are for
    outdated: bool = False  # the model has been recalibrated since

    def repeats(self, other: "ValidationSummary") -> bool:
        """Whether this is a newer result of the same model on the same patients."""
        same = not self.external or (self.table_hash, self.rows) == (other.table_hash, other.rows)
        return same and self.external == other.external and not other.outdated


class Update(Struct, frozen=True):
    """A recalibration on local patients."""

    counts: tuple[int, ...]  # their outcomes
    table_hash: str
    slope: float  # by which the findings' evidence was multiplied
    start: float  # the positive outcome's new probability before any finding


class Card(Struct, frozen=True, kw_only=True):
    """Where a model came from and how it is meant to be used. It holds no path and no patient value."""

    learner: str  # a key of `learning.settings.LEARNERS`, "imported" or "built"
    settings: dict[str, Any] = {}
    rows: int = 0
    patients: int = 0  # different ones, where they have several rows each
    table_hash: str = ""
    positive: str | None = None
    threshold: float | None = None  # predict the positive outcome from this probability up
    validation: ValidationSummary | None = None  # the latest
    earlier: tuple[ValidationSummary, ...] = ()  # those on other patients, oldest first
    updates: tuple[Update, ...] = ()
    population: str = ""  # who the model is for, in the author's words
    definitions: dict[str, str] = {}  # the author's, of the outcome and of findings, by name
    positions: dict[str, tuple[float, float]] = {}
    edits: tuple[str, ...] = ()  # what was changed since it was learned or imported: "added the node 'fever'"
    where: str = ""  # the filter that its training rows met
    doubts: tuple[Doubt, ...] = ()  # what was still unclear about its table when it was learned

    @property
    def warnings(self) -> list[Notice]:
        """The doubts as notices, to stand beside each answer and figure."""
        return [Notice(each.kind, each.message, serious=True, columns=each.columns) for each in self.doubts]

    def edited(self, edit: str) -> "Card":
        """The card after a change that moves the answers, so that its validation no longer applies."""
        edits = tuple(dict.fromkeys((*self.edits, edit)))
        return structs.replace(self, edits=edits).unvalidated()

    def unvalidated(self) -> "Card":
        return structs.replace(self, validation=None, earlier=())

    @property
    def validations(self) -> tuple[ValidationSummary, ...]:
        return (*self.earlier, self.validation) if self.validation else self.earlier

    def validated(self, summary: ValidationSummary) -> "Card":
        """The card with one more validation, which replaces only an older one on the same patients."""
        others = tuple(each for each in self.validations if not summary.repeats(each))
        return structs.replace(self, validation=summary, earlier=others)


@dataclass(frozen=True, eq=False)
class SoftCuts:
    """How a number near a cut is shared between the states on either side.

    Along a cut's ramp, the share that counts above the cut rises evenly from 0 to 1; a state's weight is the
    share above its lower cut less the share above its upper one. A ramp of no width is a sharp cut. On a
    `curved` ramp that share t becomes t³ / (t³ + (1 - t)³), which eases in and out.

    With `points`, a state's weight in each class is multiplied by exp(mean points - its own points), the
    mean being taken by those shares. So where the states add these points to the log odds, a number adds
    exactly the straight line between them.
    """

    ramps: NDArray[np.float64]  # (cuts, 2): where each starts and ends; neither column falls
    points: NDArray[np.float64] | None = None  # (real states, classes), in nats
    curved: bool = False


@dataclass(frozen=True, eq=False)
class Member:
    """One classifier: a single network, or a multinet with a part for each outcome value.

    P(class c, evidence) is the probability of the evidence and of outcome c in `part(c)`. In a multinet,
    each part holds the outcome as a lone node with the prior.

    `variables` are some of the model's findings, then the outcome. In a committee a member may cut a
    number at only some of the model's cut points.
    """

    variables: tuple[Variable, ...]
    parts: tuple[Network, ...]
    name: str = ""  # tells a committee's members apart: "CCBN, MDL cuts"
    soft_cuts: Mapping[int, SoftCuts] = field(default_factory=dict)  # by node; other numbers are cut sharply

    @property
    def is_multinet(self) -> bool:
        return len(self.parts) > 1

    def part(self, outcome: int) -> Network:
        return self.parts[outcome if self.is_multinet else 0]

    @property
    def linked(self) -> list[int]:
        """The findings that a path joins to the outcome, and so the only ones that can move it."""
        outcome = len(self.variables) - 1
        if self.is_multinet:
            return list(range(outcome))
        neighbours: list[set[int]] = [set() for _ in self.variables]
        for parent, child in self.parts[0].arcs:
            neighbours[parent].add(child)
            neighbours[child].add(parent)
        found, edge = set[int](), {outcome}
        while edge:
            found |= edge
            edge = {other for node in edge for other in neighbours[node]} - found
        return sorted(found - {outcome})

    @cached_property
    def arcs(self) -> list[tuple[str, str]]:
        """The arcs of all parts. The outcome picks a multinet's part, so it is every finding's parent."""
        outcome = len(self.variables) - 1
        arcs = {arc for part in self.parts for arc in part.arcs}
        if self.is_multinet:
            arcs.update((outcome, finding) for finding in range(outcome))
        return [(self.variables[parent].name, self.variables[child].name) for parent, child in sorted(arcs)]


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier. Evidence has a column for each of `findings`, also for those that no member uses."""

    findings: tuple[Variable, ...]
    outcome: Variable
    members: tuple[Member, ...]
    card: Card
    pooling: Pooling = field(default_factory=Pooling)
    score: Score | None = None  # for a risk score, the points that its one network adds up

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcome.labels

    @cached_property
    def arcs(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(arc for member in self.members for arc in member.arcs))

    @property
    def is_recalibrated(self) -> bool:
        """Whether calibration moves the answer off the networks' own. A score's is in its network already."""
        built_in = self.score is not None and self.pooling.slope == 1 and not self.card.updates
        return self.pooling.calibrated and not built_in

    @cached_property
    def index(self) -> dict[str, int]:
        """Each finding's column in the evidence."""
        return {finding.name: column for column, finding in enumerate(self.findings)}

    @cached_property
    def added_tests(self) -> tuple[int, ...]:
        """The columns of the tests that were added from the literature."""
        return tuple(column for column, finding in enumerate(self.findings) if finding.positive_rates)

    def state_map(self, variable: Variable) -> NDArray[np.int16]:
        """For each state of a finding, the state that it falls in for a member's version of that finding."""
        finest = self.findings[self.index[variable.name]]
        if finest.cuts == variable.cuts:
            return np.arange(finest.size, dtype=np.int16)
        states = variable.intervals(np.array([-np.inf, *(finest.cuts or ())]))
        return np.append(states, np.int16(len(variable.labels))) if finest.has_gaps else states
