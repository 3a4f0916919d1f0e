"""A model with no findings entered: which findings matter, and how to show their results."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.formulas.names import ancestors
from workbench.core.data.variable import UNKNOWN, Variable, interval_labels
from workbench.core.diagnosis.adjusted import AdjustedModel, member_shares
from workbench.core.diagnosis.preposterior import Preposterior, preposterior_analysis
from workbench.core.model.model import Member, Model
from workbench.core.progress import SILENT, Progress

MOST_INTERVALS = 7  # a number with more is shown in bands
BANDS = 5


@dataclass(frozen=True)
class Bands:
    """A finding's results as they are shown: its labels, or runs of neighbouring intervals."""

    labels: tuple[str, ...]
    starts: tuple[int, ...]  # the first state of each


@dataclass(frozen=True, eq=False)
class Baseline:
    findings: tuple[Variable, ...]
    preposterior: Preposterior  # with nothing entered
    used: tuple[int, ...]  # columns that can move the answer, most useful first
    unused: tuple[int, ...]
    _bands: dict[int, Bands] = field(default_factory=dict)

    @property
    def asked(self) -> list[str]:
        """A form's findings: the most useful first, and each after those that it is worked out from."""
        formulas = {each.name: each.formula for each in self.findings if each.formula}
        made_from = ancestors(formulas, {each.name: None for each in self.findings})
        used = (self.findings[column].name for column in self.used)
        return list(dict.fromkeys(each for name in used for each in (*made_from.get(name, ()), name)))

    def bands(self, column: int) -> Bands:
        """A finding's bands. They are the same for every patient, so rows and bars keep their meaning."""
        if column not in self._bands:
            finding, states = self.findings[column], self.preposterior.states(column)
            joint = self.preposterior.chance[states, None] * self.preposterior.after[states]
            self._bands[column] = _choose_bands(finding, joint[: len(finding.labels)])
        return self._bands[column]


_baselines: WeakKeyDictionary[Model, Baseline] = WeakKeyDictionary()


def baseline_of(model: Model, progress: Progress = SILENT) -> Baseline:
    """A model's baseline, worked out once and kept."""
    if model not in _baselines:
        nothing = np.full(len(model.findings), UNKNOWN, dtype=np.int16)
        preposterior = preposterior_analysis(AdjustedModel.of(model), nothing, progress)
        voting = [member for member, share in zip(model.members, member_shares(model), strict=True) if share]
        linked = {model.findings[column].name for column in model.added_tests}.union(*map(_linked, voting))
        used: list[int] = []
        unused: list[int] = []
        for column in np.argsort(-preposterior.information, kind="stable").tolist():
            if not (finding := model.findings[column]).auxiliary:
                (used if finding.usable and finding.name in linked else unused).append(column)
        _baselines[model] = Baseline(model.findings, preposterior, tuple(used), tuple(unused))
    return _baselines[model]


def _linked(member: Member) -> set[str]:
    """The nodes that a chain of arcs joins to the outcome. Each is evidence, given the right others."""
    neighbours: dict[str, list[str]] = {variable.name: [] for variable in member.variables}
    for parent, child in member.arcs:
        neighbours[parent].append(child)
        neighbours[child].append(parent)
    reached, edge = set(), {member.variables[-1].name}
    while edge:
        reached |= edge
        edge = {name for near in edge for name in neighbours[near]} - reached
    return reached


def _choose_bands(finding: Variable, joint: Floats) -> Bands:
    """Bands at the cuts that say most about the outcome, so that a sharp threshold is not blurred."""
    size = len(finding.labels)
    if finding.cuts is None or size <= MOST_INTERVALS:
        return Bands(finding.labels, tuple(range(size)))
    below = np.vstack([np.zeros(joint.shape[1]), np.cumsum(joint, axis=0)])
    runs = np.maximum(below[None] - below[:, None], 1e-300)  # [a, b] holds the states from a to b - 1
    mass = runs.sum(axis=2)
    # The outcome's entropy within a run, plus a little for its size: where no cut tells more, halve.
    cost = -(runs * np.log(runs / mass[:, :, None])).sum(axis=2) + 1e-3 * mass**2
    edges = [0, size]
    for _ in range(BANDS - 1):
        cuts = np.setdiff1d(np.arange(size), edges)
        place = np.searchsorted(edges, cuts)
        low, high = np.array(edges)[place - 1], np.array(edges)[place]
        edges = sorted([*edges, int(cuts[np.argmax(cost[low, high] - cost[low, cuts] - cost[cuts, high])])])
    chosen = tuple(finding.cuts[edge - 1] for edge in edges[1:-1])
    return Bands(interval_labels(chosen, finding.whole, finding.span), tuple(edges[:-1]))
