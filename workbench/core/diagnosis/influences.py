"""Each entered finding's weight of evidence, found by taking that finding away."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import MEASURED, UNKNOWN
from workbench.core.diagnosis.findings import Entry

DECISIVE = 1000.0  # stands for the infinite weight of a finding that rules an outcome in or out
NOTABLE = 0.05
STRONG = 0.69  # doubles the odds
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Part:
    """One line of an explanation: a value, or the fact that it was measured."""

    phrase: str
    weight: float
    without: float
    alone: float | None = None  # a value's weight with no other finding entered


@dataclass(frozen=True)
class Influence:
    """A finding's weight of evidence: its change to the outcome's log odds, given all the other findings.

    Where the column had gaps in training, a value also says that it was measured. Then `weight` is the
    value's own, against "measured, result unknown", and `measured_weight` is that of being measured.
    """

    finding: str
    title: str
    value: str
    weight: float
    without: float  # the outcome's probability with this finding unknown
    measured_weight: float | None = None
    if_measured: float | None = None  # the probability knowing only that it was measured
    alone: float = 0.0  # the weight if it were the only finding entered

    @property
    def phrase(self) -> str:
        return f"{self.title} = {self.value}"

    @property
    def repeated(self) -> bool:
        """Whether it tells much alone, and under half of that here, as other findings say the same."""
        return abs(self.alone) >= STRONG and (self.weight + (self.measured_weight or 0)) / self.alone < 0.5

    @property
    def parts(self) -> list[Part]:
        """The value; then having been measured, if that changes the odds by a twentieth or more."""
        if self.if_measured is None or self.measured_weight is None or abs(self.measured_weight) < NOTABLE:
            return [Part(self.phrase, self.weight, self.without, self.alone)]
        measured = Part(f"{self.title} was measured", self.measured_weight, self.without)
        return [Part(self.phrase, self.weight, self.if_measured, self.alone), measured]


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    """The case in row 0, then the case with one finding changed, to be scored in one batch."""

    evidence: Evidence
    without: dict[int, int]  # column -> the row where it is unknown
    measured: dict[int, int]  # column -> the row where it is only known to be measured
    alone: dict[int, int]  # column -> the row where all others are unknown; the last row knows nothing

    @classmethod
    def of(cls, case: Evidence, entries: Mapping[int, Entry]) -> "LeaveOneOut":
        known = [column for column in entries if case.states[column] != UNKNOWN]
        gappy = [column for column in known if entries[column].variable.has_gaps]
        without = {column: row for row, column in enumerate(known, 1)}
        measured = {column: row for row, column in enumerate(gappy, 1 + len(known))}
        alone = {column: row for row, column in enumerate(known, 1 + len(known) + len(gappy))}
        evidence = case[None].tile(2 + 2 * len(known) + len(gappy))
        evidence.states[-1 - len(known) :] = UNKNOWN
        evidence.states[list(alone.values()), known] = case.states[known]
        evidence.states[list(without.values()), known] = UNKNOWN
        evidence.states[list(measured.values()), gappy] = MEASURED
        return cls(evidence, without, measured, alone)


def log_odds_of(logs: Floats, outcome: int) -> Floats:
    """One outcome's log odds against the rest, from log probabilities whose last axis is the classes."""
    return logs[..., outcome] - np.logaddexp.reduce(np.delete(logs, outcome, axis=-1), axis=-1)


def weights_of_evidence(
    entries: Mapping[int, Entry], variants: LeaveOneOut, logs: Floats, outcome: int
) -> list[Influence]:
    """Each finding's influence, strongest first, from each variant's log probabilities."""
    log_odds, probability = log_odds_of(logs, outcome).tolist(), np.exp(logs[:, outcome]).tolist()

    def change(before: int, after: int) -> float:
        if log_odds[after] == log_odds[before] or abs(log_odds[after] - log_odds[before]) < _ROUNDING:
            return 0.0
        return max(-DECISIVE, min(DECISIVE, log_odds[after] - log_odds[before]))

    influences = []
    for column, entry in entries.items():
        without, measured = variants.without.get(column, 0), variants.measured.get(column)
        influences.append(
            Influence(
                entry.variable.name,
                entry.variable.display_name,
                entry.shown,
                weight=change(measured or without, 0),
                without=probability[without],
                measured_weight=None if measured is None else change(without, measured),
                if_measured=None if measured is None else probability[measured],
                alone=change(-1, variants.alone.get(column, -1)),
            )
        )
    return sorted(influences, key=lambda influence: -abs(influence.weight))
