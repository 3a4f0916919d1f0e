"""The rows and columns of a table that learning will use. `preparation` makes one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from msgspec import UNSET
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.coding import column_states
from workbench.core.data.column import Column
from workbench.core.data.evidence import Evidence
from workbench.core.data.flow import Exclusion
from workbench.core.data.notice import Notice
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.data.weights import Weights


@dataclass(frozen=True, eq=False)
class Cohort:
    """Cleaned findings, with `y` as each row's outcome. Numbers are not yet cut into intervals."""

    findings: tuple[Column, ...]
    outcome: Variable
    y: NDArray[np.uint8]
    groups: NDArray[np.int64] | None  # each row's patient or site
    rows: NDArray[np.intp]  # positions in the table
    positive: str
    table_hash: str = ""
    notices: tuple[Notice, ...] = ()
    group_name: str | None = None
    weights: Weights | None = None  # None where each row is one patient, and all weigh the same
    positive_known: bool = True  # if not, `positive` is only the outcome that figures are given for
    patient_numbers: NDArray[np.int64] | None = None  # each row's patient, where patients recur
    set_aside: dict[str, str] = field(default_factory=dict)  # columns left out unasked: their notices' kinds
    flow: tuple[Exclusion, ...] = ()  # how the table's rows became these
    where: str = ""  # the filter, without any condition on an identifier
    population: str = ""
    definitions: dict[str, str] = field(default_factory=dict)  # the author's, by column
    inputs: tuple[Variable, ...] = ()  # no findings themselves, but needed to work out the derived ones

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.findings}

    @property
    def patients(self) -> int:
        """The number of rows, once each counted row is taken as many times as it says."""
        return len(self) if self.weights is None else self.weights.patients

    @property
    def effective(self) -> Floats:
        """Each row's weight in a likelihood. It keeps the sample's own balance of outcomes."""
        return np.ones(len(self)) if self.weights is None else self.weights.effective(self.y)

    @property
    def effective_shares(self) -> Floats:
        """The outcomes' shares under `effective`. The population's are `outcome.shares`."""
        if self.weights is None:
            return self.outcome.shares
        totals = np.maximum(np.bincount(self.y, self.effective, self.n_classes), 0.5)
        return totals / totals.sum()

    @property
    def n_classes(self) -> int:
        return self.outcome.size

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Cohort":
        """Some of the rows, by position or by mask. Every outcome value stays, also one left with no rows."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return self.weighed(rows, self.weights and self.weights.take(rows))

    def take_patients(self, patients: NDArray[np.intp], *, merge: bool = False) -> "Cohort":
        """Some of the patients, numbered as the expanded table's rows would be. Each gets a row.

        With `merge`, the patients of a counted row stay one counted row.
        """
        if self.weights is None:
            return self.take(patients)
        rows = self.weights.rows_of(patients)
        if merge:
            rows, counts = np.unique(rows, return_counts=True)
            return self.weighed(rows, self.weights.take(rows, counts))
        single = self.weights.take(rows, np.ones(len(rows), np.int64))
        return self.weighed(rows, None if single.sampling is None else single)

    def weighed(self, rows: NDArray[np.intp], weights: Weights | None) -> "Cohort":
        """These rows, with these weights in place of their own."""
        y = self.y[rows]
        return replace(
            self,
            findings=tuple(each.weighed(rows, weights) for each in self.findings),
            outcome=weighed_outcome(self.outcome, y, weights),
            weights=weights,
            y=y,
            groups=None if self.groups is None else self.groups[rows],
            patient_numbers=None if self.patient_numbers is None else self.patient_numbers[rows],
            rows=self.rows[rows],
        )

    def setting_aside(self, notices: Sequence[Notice]) -> "Cohort":
        """The cohort with these notices, and without the columns that they are about."""
        aside = {name: notice.kind for notice in notices for name in notice.columns}
        findings = tuple(column for column in self.findings if column.name not in aside)
        return replace(
            self, findings=findings, notices=(*self.notices, *notices), set_aside=self.set_aside | aside
        )

    def evidence(self, findings: Sequence[Variable]) -> Evidence:
        """These rows as cases for a model learned from other rows of the same cohort."""
        columns = self.by_name
        states = np.full((len(findings), len(self)), UNKNOWN, np.int16)
        numbers = np.zeros(states.shape)  # the rows of labels are never touched, and so take no memory
        for place, finding in enumerate(findings):
            if finding.usable and finding.name in columns:
                column_states(columns[finding.name], finding, UNKNOWN, states[place])
                if finding.is_number:
                    numbers[place] = columns[finding.name].numbers
        return Evidence(np.ascontiguousarray(states.T), numbers.T)


def different_patients(patient_numbers: NDArray[np.integer] | None, rows: int) -> int:
    """How many patients so many rows belong to, or 0 if none is known to recur."""
    if patient_numbers is None or len(patient_numbers) != rows:  # counted rows are not one patient's
        return 0
    return count if (count := len(np.unique(patient_numbers))) < rows else 0


def weighed_outcome(outcome: Variable, y: NDArray[np.integer], weights: Weights | None) -> Variable:
    """The outcome with the patients, and the weighted shares, of these rows."""
    counts = np.bincount(y, weights.counts if weights else None, outcome.size).astype(np.int64)
    outcome = replace(outcome, counts=tuple(counts.tolist()), weighted=UNSET)
    if weights is None or weights.sampling is None:
        return outcome
    return replace(outcome, weighted=tuple(np.bincount(y, weights.mass, outcome.size).tolist()))
