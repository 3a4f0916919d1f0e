"""Bootstrap arc strength and direction, and the averaged network (Friedman, Goldszmidt and Wyner, 1999)."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.cluster import refit_each
from workbench.core.learning.constraints import arcs_among, permitted_arcs
from workbench.core.learning.learn import learn_structure
from workbench.core.learning.settings import CCBNSettings, Settings
from workbench.core.learning.trace import SearchTrace
from workbench.core.learning.training import Training
from workbench.core.model.equivalence import reversible_arcs
from workbench.core.model.graph import Graph, Link, model_graph, without_cycles
from workbench.core.model.model import Member, Model
from workbench.core.progress import SILENT, Progress

Pair = tuple[str, str]

STABILITY_LEARNERS = ("ccbn", "fbc")
RESAMPLES, MAX_RESAMPLES = 200, 10_000
THRESHOLD = 0.5


@dataclass(frozen=True)
class ArcStrength:
    parent: str
    child: str
    strength: float  # the share of resamples that link the pair, either way
    direction: float  # of those, the share in which the arc points this way

    @property
    def pair(self) -> Pair:
        return self.parent, self.child


@dataclass(frozen=True, eq=False)
class Stability:
    """How often each arc comes back when the learner is run on resampled patients."""

    arcs: tuple[ArcStrength, ...]  # one for each pair that was ever linked, strongest first
    resamples: int
    model: Model  # learned from all patients, and not calibrated
    group: str | None  # the column whose groups were resampled whole

    def averaged(self, threshold: float = THRESHOLD) -> list[ArcStrength]:
        """The arcs of at least this strength. The least sure arc of a cycle is turned."""
        check_strength(threshold)
        strong = [arc for arc in self.arcs if arc.strength >= threshold - 1e-9]
        strong.sort(key=lambda arc: -arc.direction)
        kept = [
            arc if pair == arc.pair else ArcStrength(*pair, arc.strength, 1 - arc.direction)
            for arc, pair in zip(strong, without_cycles(arc.pair for arc in strong), strict=True)
        ]
        return sorted(kept, key=lambda arc: -arc.strength)

    def graph(self, threshold: float = THRESHOLD) -> Graph:
        """The averaged network, to draw."""
        links = tuple(Link(*arc.pair, 0.0, arc.strength, arc.direction) for arc in self.averaged(threshold))
        return replace(model_graph(self.model), links=links, is_consensus=True)


def check_strength(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise WorkbenchError(f"The threshold is a share of the resamples, from 0 to 1, not {threshold:g}.")


def bootstrap_arcs(
    training: Training,
    settings: Settings,
    resamples: int = RESAMPLES,
    progress: Progress = SILENT,
    *,
    restarts: int = 1,
    cluster: str | None = None,
) -> Stability:
    """Learn cuts and arcs afresh on each resample. The result is the same on any threads or on a cluster.

    CCBN searches each resample `restarts` times. More move the strengths no further than a new seed.
    """
    cohort = training.cohort
    if settings.learner not in STABILITY_LEARNERS:
        raise WorkbenchError(f"Arc strength is for CCBN and FBC, not for {settings.title}.")
    if not 2 <= resamples <= MAX_RESAMPLES:
        raise WorkbenchError(f"Resamples must number from 2 to {MAX_RESAMPLES:,}, not {resamples:,}.")
    if cohort.groups is not None and np.ptp(cohort.groups) == 0:
        raise WorkbenchError(f"The group column '{cohort.group_name}' has one value: it cannot be resampled.")
    whole = learn_structure(training, settings, progress.part(0, 0.02))
    if isinstance(whole.trace, SearchTrace):
        settings = settings.change(
            delta=whole.trace.delta, restarts=restarts
        )  # an automatic δ is chosen once
    progress = progress.part(0.02, 1, "Resampling")
    votes = refit_each(partial(_resample_votes, settings), cohort, resamples, progress, cluster)
    return Stability(_strengths(votes, whole.model), resamples, whole.model, cohort.group_name)


def resample(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """As many patients again, drawn with replacement; or as many groups, each with all of its rows."""
    counts = np.ones(len(cohort), np.int64) if cohort.weights is None else cohort.weights.counts
    if cohort.groups is not None:
        groups, members = np.unique(cohort.groups, return_inverse=True)
        drawn = counts * np.bincount(rng.integers(len(groups), size=len(groups)), None, len(groups))[members]
    elif cohort.patients == len(cohort):
        drawn = np.bincount(rng.integers(len(cohort), size=len(cohort)), None, len(cohort))
    else:
        drawn = rng.multinomial(cohort.patients, counts / cohort.patients)
    if cohort.weights is None:  # plain rows are the quickest to count
        return cohort.take(np.repeat(np.arange(len(cohort)), drawn))
    rows = np.flatnonzero(drawn)
    return cohort.weighed(rows, cohort.weights.take(rows, drawn[rows]))


def _resample_votes(
    settings: Settings, cohort: Cohort, number: int, progress: Progress = SILENT
) -> dict[Pair, float]:
    rng = np.random.default_rng([settings.random_state, number])
    training = Training(resample(cohort, rng))
    settings = settings.change(random_state=int(rng.integers(2**31)))
    return _votes(learn_structure(training, settings, progress).model.members[0], settings)


def _votes(member: Member, settings: Settings) -> dict[Pair, float]:
    """One vote for each linked pair, split evenly where the arc could point either way."""
    arcs = set(member.arcs)  # a multinet's parts may disagree, and then both ways are here
    if isinstance(settings, CCBNSettings):
        names = [variable.name for variable in member.variables]
        index, numbered = {name: node for node, name in enumerate(names)}, member.parts[0].arcs
        permitted = permitted_arcs(settings, index)  # [child, parent]
        fixed = {*arcs_among(settings.required_arcs, index), *(arc for arc in numbered if not permitted[arc])}
        arcs |= {(names[child], names[parent]) for parent, child in reversible_arcs(numbered, fixed)}
    return {(a, b): 0.5 if (b, a) in arcs else 1.0 for a, b in arcs}


def _strengths(votes: list[dict[Pair, float]], model: Model) -> tuple[ArcStrength, ...]:
    totals: dict[Pair, float] = defaultdict(float)
    for each in votes:
        for pair, vote in each.items():
            totals[pair] += vote
    arcs, own = [], set(model.arcs)
    for (a, b), forward in totals.items():
        back = totals.get((b, a), 0.0)
        if (forward, (a, b) in own, b) > (back, (b, a) in own, a):  # a tie goes the model's way
            arcs.append(ArcStrength(a, b, (forward + back) / len(votes), forward / (forward + back)))
    return tuple(sorted(arcs, key=lambda arc: (-arc.strength, arc.pair)))
