"""Risk factors: the findings that a model keeps, how each moves the outcome, and how stable that is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.diagnosis.adjusted import member_shares
from workbench.core.evaluation.metrics.predictions import Floats
from workbench.core.evaluation.risk.dropped import Dropped, explain_dropped
from workbench.core.learning.folds import make_folds
from workbench.core.learning.learn import learn_structure
from workbench.core.learning.settings import Settings
from workbench.core.learning.training import Training
from workbench.core.model.graph import Graph, Link
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

RESAMPLES = 50
FEW_RESAMPLES = 20  # where one fit is slow
PATIENTS = 2000  # whose other findings an effect is averaged over
PATIENT_BUDGET = 4e6  # patients times findings times nodes
NEGLIGIBLE = 0.01  # about that change in log odds

# "uneven": a number's risk rises and falls. "depends": the sign differs between patients.
Shape = Literal["steady", "flat", "uneven", "depends"]


@dataclass(frozen=True)
class Level:
    label: str
    value: float | str  # a raw value in it, by which a model with other cut points finds its own state
    risk: float  # the mean probability of the outcome, were every patient at this level


@dataclass(frozen=True)
class Stability:
    """An effect's spread over models of half the rows. A half that dropped it counts as no effect."""

    same_direction: float | None  # among the halves that kept it
    low: float
    high: float


@dataclass(frozen=True)
class Factor:
    """A kept finding's effect. `exposed` and `baseline` are the two levels that are furthest apart."""

    finding: Variable
    levels: tuple[Level, ...]
    baseline: Level
    exposed: Level
    effect: float  # the log odds ratio of their risks
    strength: float  # the mean change in a patient's risk between them, whatever its sign
    shape: Shape
    alone: bool  # the risks are with no other finding known, since the others leave it nothing to add
    stability: Stability | None = None


@dataclass(frozen=True, eq=False)
class RiskFactors:
    learner: str
    outcome: str  # the value whose odds are meant
    factors: tuple[Factor, ...]  # strongest first
    dropped: tuple[Dropped, ...]
    resamples: int = 0
    kept_share: dict[str, float] | None = None  # of the halves, for every finding


def risk_factors(
    cohort: Cohort,
    settings: Settings,
    progress: Progress = SILENT,
    *,
    outcome: str | None = None,
    resamples: int | None = None,
    on_draft: Callable[[RiskFactors], object] | None = None,
) -> RiskFactors:
    """The uncalibrated model's risk factors. `on_draft` gets them before the slow resampling."""
    outcome = cohort.positive if outcome is None else outcome
    target = cohort.outcome.labels.index(outcome)
    if resamples is None:
        slow = settings.learner == "committee" or len(cohort) * len(cohort.findings) > 2_000_000
        resamples = FEW_RESAMPLES if slow else RESAMPLES
    settings = settings.change(calibrate=False)
    learned = learn_structure(Training(cohort), settings, progress.part(0, 0.05, "Learning"))
    model, kept = learned.model, kept_findings(learned.model)
    if getattr(settings, "delta", None) == "auto":  # the halves test this model's δ, not the choosing
        settings = settings.change(delta=getattr(learned.trace, "delta", 0))

    patients = _patients(cohort, model, len(kept), settings.random_state)
    evidence, columns = patients.evidence(model.findings), {column.name: column for column in cohort.findings}
    weighing = progress.part(0.05, 0.1, "Weighing the findings")
    factors = parallel_map(
        lambda name: _factor(model, evidence, columns[name], target, weighing.mute()), kept, weighing
    )
    factors.sort(key=lambda factor: (factor.alone, -factor.strength))
    strongest = [factor.finding.name for factor in factors]
    dropped = explain_dropped(cohort, model, strongest, progress.part(0.1, 0.15, "Testing the rest"))
    draft = RiskFactors(settings.title, outcome, tuple(factors), dropped)
    if on_draft:
        on_draft(draft)
    return _resampled(draft, cohort, settings, patients, resamples, progress.part(0.15, 1, "Resampling"))


def kept_findings(model: Model) -> list[str]:
    """The findings in the outcome's Markov blanket, in members with half of the weight or more."""
    votes = dict.fromkeys(model.index, 0.0)
    for member, share in zip(model.members, member_shares(model), strict=True):
        links = tuple(Link(parent, child, 0.0) for parent, child in member.arcs)
        for name in Graph({each.name: each for each in member.variables}, model.outcome.name, links).blanket:
            votes[name] += share
    return [name for name, vote in votes.items() if vote >= 0.5 - 1e-9]


def _patients(cohort: Cohort, model: Model, findings: int, seed: int) -> Cohort:
    nodes = sum(len(member.variables) * len(member.parts) for member in model.members)
    count = int(np.clip(PATIENT_BUDGET / (max(findings, 1) * nodes), 25, PATIENTS))
    return cohort.take(np.sort(np.random.default_rng(seed).permutation(len(cohort))[:count]))


def _risks(
    model: Model, evidence: Evidence, column: int, states: Sequence[int], target: int, progress: Progress
) -> Floats:
    """(states, patients): the outcome's probability, with one finding set to each state in turn."""
    cases = evidence.tile(len(states))
    cases.states[:, column], cases.numbers[:, column] = np.repeat(states, len(evidence)), np.nan
    joint = engine.log_joint(model, cases, progress, effort=engine.ROUGH)
    return engine.pool(model, joint.values)[:, target].reshape(len(states), -1)


def _log_odds_ratio(exposed: float, baseline: float) -> float:
    risks = np.clip([exposed, baseline], 1e-12, 1 - 1e-12)
    return float(np.subtract(*np.log(risks / (1 - risks))))


def _nothing_known(model: Model) -> Evidence:
    return Evidence.of(np.full((1, len(model.findings)), UNKNOWN, np.int16))


def _factor(
    model: Model, evidence: Evidence, column: Column, target: int, progress: Progress, alone: bool = False
) -> Factor:
    finding = model.findings[model.index[column.name]]
    # A level with a handful of patients would be the extreme one by chance.
    rows = np.array(finding.counts[: len(finding.labels)])
    states = np.flatnonzero(rows >= min(np.sort(rows)[-2], max(5, rows.sum() / 100))).tolist()
    risks = _risks(model, evidence, model.index[column.name], states, target, progress)
    means = risks.mean(axis=1)
    levels = tuple(
        Level(finding.labels[state], _typical(column, finding, state), float(mean))
        for state, mean in zip(states, means, strict=True)
    )

    apart = np.abs(risks[:, None] - risks).mean(axis=2)
    low, high = sorted(divmod(int(apart.argmax()), len(apart))) if apart.any() else (0, 1)
    # "yes" is set against "no", and among several labels the riskier against the safer.
    by_name = levels[1].label.casefold() < levels[0].label.casefold()
    if not finding.is_number and (by_name if len(levels) == 2 else means[high] < means[low]):
        low, high = high, low
    strength = float(apart[low, high])
    shape: Shape = "steady"
    if strength <= NEGLIGIBLE * means[low] * (1 - means[low]):
        if not alone:
            return _factor(model, _nothing_known(model), column, target, progress, alone=True)
        shape = "flat"
    elif abs(means[high] - means[low]) < strength / 2:
        shape = "depends"
    elif finding.is_number and np.abs(np.diff(means)).sum() > 1.5 * abs(means[-1] - means[0]):
        shape = "uneven"
    effect = _log_odds_ratio(means[high], means[low])
    return Factor(finding, levels, levels[low], levels[high], effect, strength, shape, alone)


def _typical(column: Column, finding: Variable, state: int) -> float | str:
    """A label, or the median of the numbers in an interval."""
    if column.levels is None:
        return finding.labels[state]
    below = np.cumsum(column.counts()[:-1] * (finding.intervals(column.levels) == state))
    return float(column.levels[np.searchsorted(below, below[-1] / 2)])


def _resampled(
    draft: RiskFactors,
    cohort: Cohort,
    settings: Settings,
    patients: Cohort,
    resamples: int,
    progress: Progress,
) -> RiskFactors:
    """The draft with each factor's stability over random halves of the rows.

    Halves vary as much as bootstrap samples, but repeat no row, which would pass for dependence.
    """
    target = cohort.outcome.labels.index(draft.outcome)
    groups = cohort.groups if cohort.groups is not None and np.ptp(cohort.groups) > 0 else None

    def refit(number: int) -> tuple[list[str], list[float]]:
        quiet = progress.mute()
        half = cohort.take(make_folds(cohort.y, 2, settings.random_state + number // 2, groups) == number % 2)
        model = learn_structure(Training(half), settings, quiet).model
        kept, evidence = kept_findings(model), patients.evidence(model.findings)
        return kept, [
            _effect(model, evidence, factor, target, quiet) if factor.finding.name in kept else np.nan
            for factor in draft.factors
        ]

    fits = parallel_map(refit, range(resamples), progress)
    if not fits:
        return draft
    kept_share = dict.fromkeys((column.name for column in cohort.findings), 0.0)
    for kept, _ in fits:
        for name in kept:
            kept_share[name] += 1 / resamples
    factors = []
    for factor, effects in zip(draft.factors, np.array([effects for _, effects in fits]).T, strict=True):
        found = effects[~np.isnan(effects)]
        same = float((found * np.sign(factor.effect) > 0).mean()) if len(found) else None
        low, high = np.quantile(np.nan_to_num(effects), [0.025, 0.975]).tolist()
        factors.append(replace(factor, stability=Stability(same, low, high)))
    return replace(draft, factors=tuple(factors), resamples=resamples, kept_share=kept_share)


def _effect(model: Model, evidence: Evidence, factor: Factor, target: int, progress: Progress) -> float:
    """The same contrast in another model; NaN if that model has not seen one of the labels."""
    column = model.index[factor.finding.name]
    finding, states = model.findings[column], []
    for value in (factor.baseline.value, factor.exposed.value):
        state = finding.state_of(value) if isinstance(value, str) else finding.intervals(np.array([value]))[0]
        if state is None:
            return np.nan
        states.append(state)
    if factor.alone:
        evidence = _nothing_known(model)
    before, after = _risks(model, evidence, column, states, target, progress).mean(axis=1)
    return _log_odds_ratio(after, before)
