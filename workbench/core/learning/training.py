"""A cohort made ready for learners: cut points fitted and columns coded, once for all settings."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.coding import column_states, fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import cut_points, quantile_cuts
from workbench.core.data.notice import Notice
from workbench.core.data.ramps import cut_ramps
from workbench.core.data.variable import Variable, interval_labels
from workbench.core.learning.coded import Coded
from workbench.core.learning.counting import family_counts
from workbench.core.learning.folds import INNER_FOLDS, inner_folds
from workbench.core.learning.information import mutual_information
from workbench.core.model.model import Member, SoftCuts
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

MAX_FINDINGS = 2500  # learners weigh every pair, so time and memory grow with the square
_ENOUGH_ROWS = 250_000  # in an inner fold; with more, a network is no less overconfident
_ENOUGH_HELD = 10_000  # rows, to fit the few numbers of a calibration


@dataclass(frozen=True, eq=False)
class Coding:
    findings: tuple[Variable, ...]  # all of them, for the model
    coded: Coded  # the usable ones, for the learner
    notices: tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class Split:
    """One inner fold: the rows to learn from, and the patients held out, who have a row each."""

    training: "Training"
    held: Cohort


class Training:
    """A cohort with its cut points, coded columns and inner folds, cached for tuning and sweeps."""

    def __init__(self, cohort: Cohort, *, for_trial: bool = False) -> None:
        """Models that are only `for_trial` do not describe the findings that they leave out."""
        self.cohort, self._for_trial = cohort, for_trial
        # Only the latest of each is kept, since each holds a copy of the rows.
        self._findings: tuple[Variable, ...] | None = None
        self._coding: tuple[tuple[set[str], int], Coding] | None = None
        self._borrowed: tuple[Sequence[Variable], Coded] | None = None
        self._splits: tuple[int, list[Split]] | None = None
        self._ramps: dict[tuple[str, tuple[float, ...]], Floats] = {}
        self._columns = {column.name: column for column in cohort.findings}

    def coding(self, needed: Collection[str], progress: Progress, most: int = MAX_FINDINGS) -> Coding:
        """The findings, and at most `most` coded. A `needed` number with no MDL cut is cut at its median."""
        findings, latest = self.findings(progress), self._coding
        wide, most = len(findings) > most, min(most, len(findings))
        forced = {
            finding.name for finding in findings if finding.name in needed and (wide or not finding.usable)
        }
        if latest is not None and latest[0] == (forced, most):
            return latest[1]
        findings = tuple(
            ensure_cut(column, finding) if column.name in forced else finding
            for column, finding in zip(self.cohort.findings, findings, strict=True)
        )
        usable = [finding for finding in findings if finding.usable]
        message = f"Only the {most:,} findings that say most about the outcome are used."
        notices = (Notice("too_wide", message),) if len(usable) > most else ()
        used = tuple(self.strongest(usable, needed, most))
        coding = Coding(used if self._for_trial else findings, self.code(used, progress), notices)
        self._coding = (forced, most), coding
        return coding

    def splits(self, seed: int) -> list[Split]:
        """Inner folds, as many as it takes to hold out every row or else enough rows."""
        latest = self._splits
        if latest is None or latest[0] != seed:
            cohort = self.cohort
            chosen = inner_folds(cohort, seed)[: math.ceil(INNER_FOLDS * _ENOUGH_HELD / cohort.patients)]
            splits = []
            for rest, held in chosen:
                thinned = rest[:: math.ceil(len(rest) / _ENOUGH_ROWS)]
                training = Training(cohort.take_patients(thinned, merge=True), for_trial=True)
                splits.append(Split(training, cohort.take_patients(held[:_ENOUGH_HELD])))
            latest = self._splits = seed, splits
        return latest[1]

    def findings(self, progress: Progress) -> tuple[Variable, ...]:
        """Every finding, cut as its settings ask."""

        def fit(column: Column) -> Variable:
            cuts = cut_points(column, self.cohort.y, self.cohort.n_classes) if column.is_number else ()
            if self._for_trial and column.is_number and not cuts:
                return Variable(column.name, interval_labels(()), ())
            return fit_variable(column, cuts)

        if self._findings is None:
            self._findings = tuple(parallel_map(fit, self.cohort.findings, progress, spread=self._large))
        return self._findings

    def code(self, findings: Sequence[Variable], progress: Progress) -> Coded:
        """The rows in the states of these findings, which were fitted on them."""
        codes = np.empty((len(findings) + 1, len(self.cohort)), np.uint8)
        codes[-1] = self.cohort.y

        def fill(place: int) -> None:
            finding = findings[place]
            progress()
            # Only a label too rare to be named in the model can be unseen here, and the pool comes last.
            pool = len(finding.labels) - 1
            column_states(self._columns[finding.name], finding, finding.size - 1, codes[place], pool)

        parallel_map(fill, range(len(findings)), spread=self._large)
        return Coded((*findings, self.cohort.outcome), codes, self.cohort.weights)

    def coded_as(self, findings: Sequence[Variable], progress: Progress) -> Coded:
        """The rows in the states of findings that were fitted on these rows and more."""
        latest = self._borrowed
        if latest is None or latest[0] != findings:
            latest = self._borrowed = findings, self.code(findings, progress)
        return latest[1]

    def ramps(self, name: str, cuts: tuple[float, ...]) -> Floats:
        """Where each of a number's cuts starts and ends, were it soft."""
        if (name, cuts) not in self._ramps:
            self._ramps[name, cuts] = cut_ramps(
                self._columns[name], self.cohort.y, self.cohort.n_classes, cuts
            )
        return self._ramps[name, cuts]

    def soften(self, member: Member, reach: float = math.inf) -> Member:
        """The member with soft cuts for its numbers. Cuts that the user chose stay sharp.

        No ramp goes further from its cut than `reach` times the number's range.
        """
        soft_cuts, classes = {}, self.cohort.n_classes
        for node in member.linked:
            finding = member.variables[node]
            if not finding.cuts or self._columns[finding.name].settings.cut_method != "mdl":
                continue
            ramps = self.ramps(finding.name, finding.cuts)
            if finding.span and reach < math.inf:
                cuts, most = np.array(finding.cuts)[:, None], reach * (finding.span[1] - finding.span[0])
                ramps = ramps.clip(cuts - most, cuts + most)
            if (ramps[:, 0] < ramps[:, 1]).any():
                # These points undo the intervals' sizes, or a large one would outweigh a small neighbour.
                points = np.log(finding.shares[: len(finding.labels), None]).round(4).repeat(classes, axis=1)
                soft_cuts[node] = SoftCuts(ramps, points, curved=True)
        return replace(member, soft_cuts=soft_cuts)

    def strongest(self, findings: list[Variable], needed: Collection[str], most: int) -> list[Variable]:
        """At most `most` findings, in their order: those needed, then those that say most of the outcome."""
        if len(findings) <= most:
            return findings
        data = self.code(findings, SILENT).data
        outcome = np.array([len(findings)])
        worth = [
            np.inf
            if finding.name in needed
            else mutual_information(family_counts(data, place, outcome), 0, finding.size)
            for place, finding in enumerate(findings)
        ]
        return [findings[place] for place in sorted(np.argsort(np.negative(worth), kind="stable")[:most])]

    @property
    def _large(self) -> bool:
        return len(self.cohort) > 50_000


def ensure_cut(column: Column, finding: Variable) -> Variable:
    """The finding, cut at its median if it is a number with no cut."""
    if finding.usable or not column.is_number:
        return finding
    return fit_variable(column, quantile_cuts(column, np.array([0.5])))
