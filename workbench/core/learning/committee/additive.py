"""Naive Bayes with its tables fitted together to predict the outcome, as logistic regression's weights are.

P(state | class) is the state's overall share times exp(effect), normalised. A number's effects follow a line
with some freedom to bend, so fine intervals cost few parameters. Unknowns still sum out exactly.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.variable import UNKNOWN, States, Variable
from workbench.core.kernels import kernel
from workbench.core.learning.committee.smoothing import normal_scores
from workbench.core.learning.counting import Floats, Ints
from workbench.core.model.model import Member
from workbench.core.model.network import Network, Table
from workbench.core.progress import Progress


@dataclass(frozen=True)
class Prior:
    """Standard deviations of the effects, in nats."""

    scale: float  # of a line's slope or a label's effect, where there are 16 findings
    bend: float  # of smooth departures from the line, as a share of `scale`
    step: float  # of jumps at MDL's cut points, likewise
    focus: float  # how much more freedom goes to findings that are strong alone
    hidden: float  # the share of findings hidden in extra copies of the rows


class Additive:
    """Fit it on some rows, then on more: the second fit starts from the first."""

    def __init__(
        self, cohort: Cohort, findings: list[Variable], sharp: Mapping[str, tuple[float, ...]], prior: Prior
    ) -> None:
        from scipy import sparse

        self.findings, self.prior = findings, prior
        columns = {column.name: column for column in cohort.findings}
        shares = [finding.mass[: len(finding.labels)] + 1e-3 for finding in findings]
        shares = [share / share.sum() for share in shares]
        self.shares, self.starts = np.concatenate(shares), np.cumsum([0, *map(len, shares)])
        bases = [
            _basis(columns[finding.name], finding, share, sharp[finding.name], prior)
            for finding, share in zip(findings, shares, strict=True)
        ]
        scales = prior.scale * np.sqrt(16 / len(findings)) * self._strengths(cohort, bases, shares)
        self.basis = sparse.block_diag(
            [basis * scale for basis, scale in zip(bases, scales, strict=True)], "csr"
        )
        self.weights = np.zeros((self.basis.shape[1], cohort.n_classes))

    def _strengths(self, cohort: Cohort, bases: list[Floats], shares: list[Floats]) -> Floats:
        """Each finding's score statistic to the power of `focus`, scaled to a mean square of one."""
        prevalence, slopes = cohort.effective_shares, np.zeros((len(self.shares), cohort.n_classes))
        _loss(
            cohort.evidence(self.findings).states,
            cohort.y,
            cohort.effective,
            self.starts,
            np.log(prevalence),
            slopes.copy(),
            slopes,
        )
        statistics = [
            ((basis.T @ slope) ** 2).sum() / (share @ (basis**2).sum(axis=1))
            for basis, slope, share in zip(bases, np.split(slopes, self.starts[1:-1]), shares, strict=True)
        ]
        strengths = (
            1 + np.array(statistics) / cohort.patients / (1 - (prevalence**2).sum())
        ) ** self.prior.focus
        return strengths / np.sqrt((strengths**2).mean())

    def fit(self, cohort: Cohort, outcome: Variable, rng: np.random.Generator, progress: Progress) -> Member:
        from scipy.optimize import minimize

        cases, y, copies = cohort.evidence(self.findings).states, cohort.y, 1
        if self.prior.hidden and len(cohort) < 2000:  # with more rows the copies change little
            hidden = rng.random((2, *cases.shape)) < self.prior.hidden
            cases, y, copies = (
                np.concatenate((cases, *np.where(hidden, UNKNOWN, cases)), dtype=np.int16),
                np.tile(y, 3),
                3,
            )
        patients = np.tile(cohort.effective, copies)
        prevalence, back, sizes = cohort.effective_shares, self.basis.T.tocsr(), np.diff(self.starts)

        def objective(flat: Floats) -> tuple[float, Floats]:
            progress()
            weights = flat.reshape(self.weights.shape)
            tables = self._tables(weights)
            slopes = np.zeros(tables.shape)
            loss = _loss(cases, y, patients, self.starts, np.log(prevalence), np.log(tables), slopes)
            slopes -= tables * np.add.reduceat(slopes, self.starts[:-1]).repeat(sizes, axis=0)
            return loss / copies + (flat**2).sum() / 2, (back @ slopes / copies + weights).ravel()

        options = {"ftol": 1e-5, "maxiter": 60}
        found = minimize(objective, self.weights.ravel(), method="L-BFGS-B", jac=True, options=options)
        self.weights = found.x.reshape(self.weights.shape)
        node, counts = len(self.findings), np.array(cohort.outcome.counts)
        tables = [
            Table((node,), _with_gaps(real.T, finding), counts)
            for finding, real in zip(
                self.findings, np.split(self._tables(self.weights), self.starts[1:-1]), strict=True
            )
        ]
        root = Table((), cohort.outcome.shares[None], np.array([cohort.patients]))
        return Member((*self.findings, outcome), (Network((*tables, root)),))

    def _tables(self, weights: Floats) -> Floats:
        """P(state | class, measured), as (all findings' states, classes)."""
        tables = self.shares[:, None] * np.exp(np.clip(self.basis @ weights, -30, 30))
        return tables / np.add.reduceat(tables, self.starts[:-1]).repeat(np.diff(self.starts), axis=0)


def _with_gaps(real: Floats, finding: Variable) -> Floats:
    """Gaps were unknowns in the fit, so "not recorded" is as likely in every class."""
    if not finding.has_gaps:
        return np.ascontiguousarray(real)
    gaps = finding.mass[-1] / finding.mass.sum()
    return np.ascontiguousarray(np.column_stack((real * (1 - gaps), np.full(len(real), gaps))))


def _basis(
    column: Column, finding: Variable, shares: Floats, sharp: tuple[float, ...], prior: Prior
) -> Floats:
    """(states, weights): the effects are these columns times weights that are each standard normal."""
    if column.levels is None:
        basis = np.sqrt(2) * np.eye(len(shares))
    else:
        # One line follows the values, with outliers drawn in; the other follows their ranks.
        counts, states = column.mass()[:-1] + 1e-9, finding.intervals(column.levels)
        low, high = column.levels[np.searchsorted(np.cumsum(counts), counts.sum() * np.array([0.01, 0.99]))]
        values = np.clip(column.levels, low, high) / max(abs(low), abs(high), 1e-300)
        means = np.bincount(states, counts * values, len(shares)) / (
            np.bincount(states, counts, len(shares)) + 1e-12
        )
        ranks = normal_scores(shares)
        lines = np.column_stack((means, ranks))
        lines -= shares @ lines
        lines /= np.sqrt(2 * shares @ lines**2) + 1e-9
        is_sharp = np.isin(np.array(finding.cuts), sharp)
        jumps = np.sqrt(prior.bend**2 * np.diff(ranks) + prior.step**2 * is_sharp / max(len(sharp), 1))
        basis = (
            np.column_stack((lines, np.tri(len(shares), len(shares) - 1, -1) * jumps))
            if prior.bend
            else lines
        )
    return basis - shares @ basis


@kernel
def _loss(
    cases: States,
    y: NDArray[np.uint8],
    weights: Floats,
    starts: Ints,
    before: Floats,
    logs: Floats,
    slopes: Floats,
) -> float:
    """The log loss of naive Bayes with these log tables. Adds its gradient to `slopes`."""
    total, odds, known = 0.0, np.empty(len(before)), np.empty(cases.shape[1], np.uint64)
    for case in range(len(cases)):
        count = 0
        for finding in range(cases.shape[1]):
            known[count] = starts[finding] + cases[case, finding]
            count += cases[case, finding] >= 0
        top, scale = -np.inf, 0.0
        for label in range(len(odds)):
            value = before[label]
            for place in range(count):
                value += logs[known[place], label]
            odds[label], top = value, max(top, value)
        total += weights[case] * (top - odds[y[case]])
        for label in range(len(odds)):
            odds[label] = np.exp(odds[label] - top)
            scale += odds[label]
        total += weights[case] * np.log(scale)
        for label in range(len(odds)):
            residual = weights[case] * (odds[label] / scale - (label == y[case]))
            for place in range(count):
                slopes[known[place], label] += residual
    return total
