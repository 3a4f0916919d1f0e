"""Refit a network's tables to patients with gaps, by expectation-maximisation (EM)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from workbench.core.arrays import Floats
from workbench.core.data.coding import encode
from workbench.core.data.evidence import Evidence
from workbench.core.data.mapping import frame_schema
from workbench.core.data.notice import Notice
from workbench.core.data.schema import Schema
from workbench.core.data.screening.counts import find_count
from workbench.core.data.variable import UNKNOWN
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.inference import engine
from workbench.core.model.network import Table
from workbench.core.phrases import counted, named
from workbench.core.progress import SILENT, Progress

PRIOR_PATIENTS = 10.0
TOLERANCE = 1e-5  # EM stops once no probability moves by more
MOST_ROUNDS = 300
_NEARLY_ZERO = 1e-6


@dataclass(frozen=True, eq=False)
class Refitted:
    network: BayesianNetwork
    patients: int  # those with any finding
    passes: int  # over the patients
    log_likelihoods: tuple[float, float]  # mean for a patient, before and after; -inf if any is impossible
    notices: tuple[Notice, ...]


def refit(
    network: BayesianNetwork,
    frame: pd.DataFrame,
    prior_patients: float = PRIOR_PATIENTS,
    progress: Progress = SILENT,
    schema: Schema | None = None,
    typed: Callable[[], pd.DataFrame] | None = None,
) -> Refitted:
    """The network with the same arcs and new tables. Each of its rows counts as `prior_patients` patients.

    `schema` and `typed` match the table's columns to the nodes, as in `encode`.
    """
    if not isinstance(prior_patients, Real) or not 0 <= prior_patients < math.inf:
        raise WorkbenchError(f"The network must be worth 0 patients or more, not {prior_patients!r}.")
    schema = schema or frame_schema(frame)
    evidence, notices = _read(network, frame, schema, typed)
    weights = np.ones(len(frame))
    if (count := schema.count or find_count(frame, schema)) and count not in network.index:
        weights = frame[count].to_numpy(float)
        notices.append(Notice("count", f"Each row stands for as many patients as '{count}' says.", count))
    informative = (evidence.states != UNKNOWN).any(axis=1) & (weights > 0)
    if not informative.any():
        raise WorkbenchError("No row of the table has a value that the network can read.")
    em = _Em(network, evidence[informative], weights[informative], float(prior_patients), progress)
    start, before, contrary = em.first_step()
    if contrary:
        message = (
            f"The network held {counted(contrary, 'row')} impossible. Probabilities of 0 were raised to fit."
        )
        notices.append(Notice("impossible", message))
    cells, after, settled = em.climb(start)
    if not settled:
        message = (
            "The tables were still moving when the refit stopped, as the patients say little about some."
        )
        notices.append(Notice("unsettled", message))
    patients = round(em.weights.sum())
    edit = (
        f"refitted to {counted(patients, 'patient')}, with each row of a table worth {prior_patients:g} more"
    )
    refitted = replace(em.network_of(cells), card=network.card.edited(edit))
    total = em.weights.sum()
    return Refitted(refitted, patients, em.passes, (before / total, after / total), tuple(notices))


def _read(
    network: BayesianNetwork, frame: pd.DataFrame, schema: Schema, typed: Callable[[], pd.DataFrame] | None
) -> tuple[Evidence, list[Notice]]:
    # A table of past patients may well record what is hidden at the bedside.
    variables = [replace(variable, auxiliary=False) for variable in network.variables]
    encoded, notices = encode(frame, variables, schema, typed), []
    if encoded.absent:
        message = (
            f"The table has no column for {named(encoded.absent)}, which the other findings stand in for."
        )
        notices.append(Notice("absent", message, columns=tuple(encoded.absent)))
    for variable, unusable in zip(variables, encoded.unusable.sum(axis=0).tolist(), strict=True):
        if unusable:
            message = (
                f"'{variable.name}' has {counted(unusable, 'value')} that the network cannot read, taken as "
                f"gaps. Its states are {named(variable.labels, 12)}."
            )
            notices.append(Notice("unusable", message, variable.name, serious=True))
    for column, variable in enumerate(variables):
        if variable.has_gaps and variable.name not in encoded.absent:  # there, a gap is a state
            gaps = (encoded.evidence.states[:, column] == UNKNOWN) & ~encoded.unusable[:, column]
            encoded.evidence.states[gaps, column] = len(variable.labels)
    return encoded.evidence, notices


class _Em:
    """Works on the cells of all tables, end to end."""

    def __init__(
        self, network: BayesianNetwork, cases: Evidence, weights: Floats, worth: float, progress: Progress
    ) -> None:
        self.network, self.cases, self.weights, self.progress = network, cases, weights, progress
        self.expert = np.concatenate([table.probabilities for table in network.tables], axis=None)
        self.prior, self.passes = worth * self.expert, 0
        self.widths = np.concatenate(
            [[t.probabilities.shape[1]] * len(t.probabilities) for t in network.tables]
        )

    def network_of(self, cells: Floats) -> BayesianNetwork:
        tables = self.network.tables
        pieces = np.split(cells, np.cumsum([table.probabilities.size for table in tables[:-1]], dtype=int))
        new = (
            Table(t.parents, piece.reshape(t.probabilities.shape))
            for t, piece in zip(tables, pieces, strict=True)
        )
        return replace(self.network, tables=tuple(new))

    def first_step(self) -> tuple[Floats, float, int]:
        """One step from the expert's tables; their log likelihood; and how many rows they rule out."""
        counts, logs = self._expect(self.expert, self.weights)
        impossible = np.isneginf(logs)
        if impossible.any():  # no step leaves a zero, unless those rows are explained by other tables
            softened = self._normalised(self.expert + _NEARLY_ZERO)
            counts = self._expect(self.expert, self.weights * ~impossible)[0]
            counts += self._expect(softened, self.weights * impossible)[0]
        return self._normalised(counts + self.prior), float(logs @ self.weights), int(impossible.sum())

    def climb(self, cells: Floats) -> tuple[Floats, float, bool]:
        """The tables at the top, their log likelihood, and whether they had stopped moving.

        After each two steps it leaps along their curve (Varadhan and Roland's SQUAREM), if that gains.
        """
        longest = 1.0
        for number in range(MOST_ROUNDS):
            once, likelihood, height = self._step(cells)
            moved = abs(once - cells).max()
            self.progress(max(number / MOST_ROUNDS, min(1.0, math.log(moved + 1e-300) / math.log(TOLERANCE))))
            if moved < TOLERANCE:
                return once, likelihood, True
            twice, _, height = self._step(once)
            first, bend = once - cells, twice - 2 * once + cells
            length = min(max(float(np.linalg.norm(first) / (np.linalg.norm(bend) or 1)), 1.0), longest)
            # No cell may fall to zero in a leap, as it could never rise again.
            leap = self._normalised(np.maximum(cells + 2 * length * first + length**2 * bend, twice / 10))
            landed, _, reached = self._step(leap)
            cells, longest = (
                (landed, max(longest, 4 * length)) if reached >= height else (twice, length / 4 + 1)
            )
        return cells, likelihood, False

    def _step(self, cells: Floats) -> tuple[Floats, float, float]:
        """The next tables, and for these the log likelihood, alone and with the prior's."""
        counts, logs = self._expect(cells, self.weights)
        likelihood, held = float(logs @ self.weights), self.prior > 0
        height = likelihood + float(self.prior[held] @ np.log(cells[held]))
        return self._normalised(counts + self.prior), likelihood, height

    def _expect(self, cells: Floats, weights: Floats) -> tuple[Floats, Floats]:
        self.passes += 1
        model = self.network_of(cells).as_findings
        counts, joint = engine.expected_counts(model, self.cases, weights, self.progress)
        if joint.approximate.any():
            raise WorkbenchError(
                "The network is too densely linked to be refitted from rows with so many gaps."
            )
        return counts[: len(cells)], joint.values[0, :, 0]

    def _normalised(self, counts: Floats) -> Floats:
        """Rows that sum to one. A row with no count at all stays as the expert had it."""
        totals = np.add.reduceat(counts, np.cumsum(self.widths) - self.widths).repeat(self.widths)
        return np.divide(counts, totals, out=self.expert.copy(), where=totals > 0)
