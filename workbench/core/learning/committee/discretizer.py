"""The varied ways in which members cut numbers into intervals."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np

from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import cut_points, quantile_cuts, round_between
from workbench.core.data.variable import Variable
from workbench.core.learning.training import Training, ensure_cut
from workbench.core.progress import SILENT

MAX_FINDINGS = 200  # for one member
_GRID = 32  # quantiles that all members share, so that the model's own intervals stay few
_MOST_CUTS = 12
_SMALLEST_STRATUM = 20

Cuts = tuple[float, ...]


class Discretizer:
    """Cuts one round's numbers. Quantiles come from all rows, and supervised cuts from the round's only."""

    def __init__(self, whole: Cohort, training: Training, needed: Collection[str]) -> None:
        self._training, self._needed = training, needed
        self._columns = {column.name: column for column in whole.findings}
        findings = list(training.findings(SILENT))
        if len(findings) > MAX_FINDINGS:
            columns = training.cohort.findings
            coarse = [ensure_cut(column, finding) for column, finding in zip(columns, findings, strict=True)]
            strongest = {finding.name for finding in training.strongest(coarse, needed, MAX_FINDINGS)}
            findings = [finding for finding in findings if finding.name in strongest]
        self.mdl = {finding.name: finding.cuts or () for finding in findings}
        for name, column in self._columns.items():
            if name in self.mdl and column.is_number and column.settings.cut_method != "mdl":
                self.mdl[name] = cut_points(column, whole.y, whole.n_classes)  # the same in every round
        self._findings = findings

    def by_mdl(self, _rng: np.random.Generator) -> list[Variable]:
        return self._variables(lambda column: self.mdl[column.name])

    def by_stratum(self, _rng: np.random.Generator) -> list[Variable]:
        """Findings cut by MDL in each state of the strongest, for thresholds that matter only there."""
        return self._variables(lambda column: self._stratum_cuts.get(column.name) or self.mdl[column.name])

    def jittered(self, intervals: int, rng: np.random.Generator) -> list[Variable]:
        """MDL's cuts, made up to `intervals` with random quantiles, since MDL drops weak risk factors.

        Each of MDL's is drawn from its ramp, so that the members together have a soft cut there.
        """

        def cuts(column: Column) -> Cuts:
            sharp = self._drawn(column, rng)
            shares = (np.arange(1, intervals) + rng.uniform(-0.4, 0.4, intervals - 1)) / intervals
            shares = np.rint(shares * _GRID) / _GRID
            if sharp:  # keep the quantiles that are furthest from a sharp cut
                assert column.levels is not None
                below = np.cumsum(np.append(0, column.mass()[:-1]))
                taken = below[np.searchsorted(column.levels, sharp)] / below[-1]
                distance = np.abs(shares[:, None] - taken).min(axis=1)
                shares = shares[np.argsort(-distance, kind="stable")[: max(0, intervals - 1 - len(sharp))]]
            return tuple(sorted({*sharp, *quantile_cuts(column, shares)}))

        return self._variables(cuts)

    def _drawn(self, column: Column, rng: np.random.Generator) -> Cuts:
        assert column.levels is not None
        cuts, drawn = self.mdl[column.name], set()
        if not cuts:
            return ()
        for cut, (low, high) in zip(cuts, self._training.ramps(column.name, cuts).tolist(), strict=True):
            place = low + (high - low) / (1 + np.exp(rng.logistic() / 3))  # as the ramp's curve spreads it
            above = int(np.searchsorted(column.levels, place).clip(1, column.distinct - 1))
            drawn.add(round_between(*column.levels[above - 1 : above + 1].tolist()) if low < high else cut)
        return tuple(sorted(drawn))

    @cached_property
    def _stratum_cuts(self) -> dict[str, Cuts]:
        cohort, found = self._training.cohort, dict[str, set[float]]()
        for top in self._training.strongest([finding for finding in self._findings if finding.usable], (), 1):
            states = self._training.code([top], SILENT).data.codes[0]
            numbers = [
                c for c in cohort.findings if c.is_number and c.name in self.mdl and c.name != top.name
            ]
            for state in np.flatnonzero(np.bincount(states) > _SMALLEST_STRATUM):
                rows = np.flatnonzero(states == state)
                for column in numbers:
                    cuts = cut_points(column.take(rows), cohort.y[rows], cohort.n_classes)
                    found.setdefault(column.name, set()).update(cuts)
        return {name: tuple(sorted(cuts)[:: len(cuts) // _MOST_CUTS + 1]) for name, cuts in found.items()}

    def _variables(self, cuts_of: Callable[[Column], Cuts]) -> list[Variable]:
        variables = []
        for name in self.mdl:
            column = self._columns[name]
            varied = column.is_number and column.settings.cut_method == "mdl"  # the user's own cuts stand
            variable = fit_variable(column, cuts_of(column) if varied else self.mdl[name])
            variables.append(ensure_cut(column, variable) if name in self._needed else variable)
        return [variable for variable in variables if variable.usable]
