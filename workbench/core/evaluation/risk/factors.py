"""Risk factors: the findings that a model keeps, how each moves the outcome, and how stable that is."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import quantile_cuts
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.diagnosis.adjusted import member_shares
from workbench.core.evaluation.fitting.cluster import refit_each
from workbench.core.evaluation.metrics.predictions import Integers
from workbench.core.evaluation.metrics.significance import LEVEL
from workbench.core.evaluation.risk.dropped import MOST_BANDS, Dropped, explain_dropped, row_states
from workbench.core.evaluation.risk.odds import Standardised, flags, standardise
from workbench.core.learning.folds import make_folds, patient_numbers
from workbench.core.learning.learn import learn_structure
from workbench.core.learning.settings import Settings
from workbench.core.learning.training import Training
from workbench.core.model.graph import Graph, Link
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.model.strength import supported_strengths
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

RESAMPLES = 50
FEW_RESAMPLES = 20  # where one fit is slow
PATIENTS = 2000  # whose other findings an effect is averaged over
PATIENT_BUDGET = 4e6  # patients times findings times nodes
NEGLIGIBLE = 0.01  # about that change in log odds
MOST_PATIENTS = 50_000  # that are measured and tested; beyond this, every trifle is significant
MOST_TERMS = 60  # that an odds ratio is adjusted for, and no more than one for
CASES_PER_TERM = 5
CUT_CHOICES = 10  # about how many independent places a cut was picked from

# "unclear": the interval holds no effect. "uneven": a number's risk rises and falls.
# "depends": in the model, the sign differs between patients.
Shape = Literal["steady", "unclear", "uneven", "depends"]


@dataclass(frozen=True)
class Level:
    label: str
    value: float | str  # a raw value in it, by which a model with other cut points finds its own state
    risk: float  # the share with the outcome, were every patient at this level


@dataclass(frozen=True, eq=False)
class _Use:
    """How the model uses a finding, and the bands in which the table's patients are measured."""

    column: Column
    finding: Variable
    bands: Variable
    states: Integers  # each measured patient's band
    levels: list[int]  # the bands that hold enough patients to compare
    strength: float
    depends: bool
    alone: bool


@dataclass(frozen=True)
class Factor:
    """A kept finding's effect. `exposed` and `baseline` are the two levels that differ most clearly."""

    finding: Variable
    bands: Variable  # the finding as it is measured
    adjusted_for: tuple[str, ...]
    levels: tuple[Level, ...]
    baseline: Level
    exposed: Level
    effect: float  # the log odds ratio of their risks
    low: float  # its 95% interval
    high: float
    strength: float  # the most that the finding moves the model's answer, as a mean over patients
    shape: Shape
    alone: bool  # the risks are not adjusted, since the other findings leave it nothing to add
    same_direction: float | None = None  # the share of the halves that keep it whose model agrees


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
    cluster: str | None = None,
) -> RiskFactors:
    """The findings that the model keeps, measured in the table. `on_draft` gets them before resampling."""
    outcome = cohort.positive if outcome is None else outcome
    target = cohort.outcome.labels.index(outcome)
    if resamples is None:
        slow = settings.learner in ("committee", "score") or len(cohort) * len(cohort.findings) > 2_000_000
        resamples = FEW_RESAMPLES if slow else RESAMPLES
    if settings.learner != "score":  # whose calibration also chooses its size
        settings = settings.change(calibrate=False)
    learned = learn_structure(Training(cohort), settings, progress.part(0, 0.05, "Learning"))
    model, kept = learned.model, kept_findings(learned.model)
    if getattr(settings, "delta", None) == "auto":  # the halves test this model's δ, not the choosing
        settings = settings.change(delta=getattr(learned.trace, "delta", 0))

    sample = _sample(cohort, MOST_PATIENTS, settings.random_state)
    nodes = sum(len(member.variables) * len(member.parts) for member in model.members)
    patients = _sample(cohort, int(np.clip(PATIENT_BUDGET / (max(len(kept), 1) * nodes), 25, PATIENTS)), 0)
    evidence, columns = patients.evidence(model.findings), {column.name: column for column in sample.findings}
    weighing = progress.part(0.05, 0.08, "Weighing the findings")
    found = parallel_map(
        lambda name: _use(model, evidence, columns[name], target, weighing.mute()), kept, weighing
    )
    uses = sorted(filter(None, found), key=lambda use: (use.alone, -use.strength))
    factors = parallel_map(lambda use: _factor(sample, target, use, uses), uses, progress.part(0.08, 0.1))
    strongest = [factor.finding.name for factor in factors]
    dropped = explain_dropped(sample, model, strongest, progress.part(0.1, 0.15, "Testing the rest"))
    draft = RiskFactors(settings.title, outcome, tuple(factors), dropped)
    if on_draft:
        on_draft(draft)
    return _resampled(
        draft, cohort, settings, patients, resamples, progress.part(0.15, 1, "Resampling"), cluster
    )


def kept_findings(model: Model) -> list[str]:
    """The findings in the outcome's Markov blanket, in members with half of the weight or more.

    Some of a committee's members link everything, so there only the arcs with evidence count.
    """
    votes = dict.fromkeys(model.index, 0.0)
    for member, share in zip(model.members, member_shares(model), strict=True):
        arcs = supported_strengths(model, member) if len(model.members) > 1 else member.arcs
        links = tuple(Link(parent, child, 0.0) for parent, child in arcs)
        for name in Graph({each.name: each for each in member.variables}, model.outcome.name, links).blanket:
            votes[name] += share
    return [each.name for each in model.findings if votes[each.name] >= 0.5 - 1e-9 and not each.auxiliary]


def _sample(cohort: Cohort, most: int, seed: int) -> Cohort:
    """At most so many patients, with a row each."""
    return cohort.take_patients(
        np.sort(np.random.default_rng(seed).permutation(patient_numbers(cohort))[:most])
    )


def _risks(
    model: Model,
    evidence: Evidence,
    name: str,
    values: Sequence[float | str],
    target: int,
    progress: Progress,
) -> Floats | None:
    """(values, patients): the outcome's probability with a finding set to each. None if one is unknown."""
    column, finding = model.index[name], model.findings[model.index[name]]
    states = [
        finding.state_of(v) if isinstance(v, str) else finding.intervals(np.array([v]))[0] for v in values
    ]
    if None in states:
        return None
    cases = evidence.tile(len(states))
    cases.states[:, column], cases.numbers[:, column] = np.repeat(np.array(states), len(evidence)), np.nan
    joint = engine.log_joint(model, cases, progress, effort=engine.ROUGH)
    return engine.pool(model, joint.values)[:, target].reshape(len(states), -1)


def _nothing_known(model: Model) -> Evidence:
    return Evidence.of(np.full((1, len(model.findings)), UNKNOWN, np.int16))


def _use(model: Model, evidence: Evidence, column: Column, target: int, progress: Progress) -> _Use | None:
    """None for a finding with under two levels to compare."""
    finding = bands = model.findings[model.index[column.name]]
    if finding.is_number and len(finding.labels) > MOST_BANDS:
        bands = fit_variable(column, _fifths(column))
    states = row_states(column, bands)
    rows = np.bincount(states[states >= 0], minlength=len(bands.labels))
    if np.count_nonzero(rows) < 2:
        return None
    # A level with a handful of patients would be the extreme one by chance.
    levels = np.flatnonzero(rows >= min(np.sort(rows)[-2], max(5, rows.sum() / 100))).tolist()
    values = [_typical(column, bands, level) for level in levels]
    for alone in (False, True):
        risks = _risks(
            model, _nothing_known(model) if alone else evidence, column.name, values, target, progress
        )
        assert risks is not None
        apart, means = np.abs(risks[:, None] - risks).mean(axis=2), risks.mean(axis=1)
        low, high = divmod(int(apart.argmax()), len(apart))
        if moves := apart.max() > NEGLIGIBLE * means[low] * (1 - means[low]):
            break
    depends = moves and abs(means[high] - means[low]) < apart.max() / 2
    return _Use(
        column, finding, bands, states, levels, float(apart.max()), bool(depends), alone and bool(moves)
    )


def _fifths(column: Column) -> tuple[float, ...]:
    """Cuts near a number's quintiles, with no more digits than keep them apart."""
    cuts = quantile_cuts(column, np.arange(1, MOST_BANDS) / MOST_BANDS)
    if len(cuts) < 2:
        return cuts
    digits = -math.floor(math.log10(np.diff(cuts).min() / 2))
    return tuple(round(cut, digits) for cut in cuts)


def _factor(sample: Cohort, target: int, use: _Use, uses: Sequence[_Use]) -> Factor:
    """A finding's risks in the table, adjusted for the strongest of the other `uses`."""
    cases = int((sample.y == target).sum())
    room = 0 if use.alone else min(MOST_TERMS, min(cases, len(sample) - cases) // CASES_PER_TERM)
    others = {}
    for other in uses:
        if other is not use and other.bands.size - 1 <= room:
            others[other.column.name] = flags(other.states)
            room -= other.bands.size - 1
    measured = standardise(sample, target, use.states, use.levels, list(others.values()))
    risks, is_number = measured.risks, use.finding.is_number
    levels = tuple(
        Level(use.bands.labels[level], _typical(use.column, use.bands, level), float(risk))
        for level, risk in zip(use.levels, risks, strict=True)
    )

    # "yes" is set against "no", a higher number against a lower, and else the riskier against the safer.
    low, high = measured.clearest_pair()
    if is_number or len(levels) == 2:
        low, high = sorted(
            (low, high), key=lambda place: place if is_number else levels[place].label.casefold()
        )
    # The finding, its cuts and these two levels were picked for standing out, so the interval is widened as
    # for so many comparisons (Benjamini and Yekutieli's false coverage rate).
    picked = max(math.comb(len(levels), 2), CUT_CHOICES * (is_number and use.bands is use.finding))
    effect, *ends = measured.log_odds_ratio(high, low, LEVEL * len(uses) / len(sample.findings) / picked)
    shape: Shape = "steady"
    if use.depends:
        shape = "depends"
    elif ends[0] <= 0 <= ends[1]:
        shape = "unclear"
    elif is_number and any(_turns(measured, level) for level in range(1, len(levels) - 1)):
        shape = "uneven"
    compared = levels, levels[low], levels[high], effect, ends[0], ends[1]
    return Factor(use.finding, use.bands, tuple(others), *compared, use.strength, shape, use.alone)


def _turns(measured: Standardised, level: int) -> bool:
    """Whether a band's risk is clearly above both end bands', or clearly below."""
    ends = np.array([measured.log_odds_ratio(level, end, LEVEL)[1:] for end in (0, -1)])
    return bool((ends > 0).all() or (ends < 0).all())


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
    cluster: str | None,
) -> RiskFactors:
    """The draft with how often random halves of the patients keep each finding, and agree on its sign.

    Halves vary as much as bootstrap samples, but repeat no row, which would pass for dependence.
    """
    target = cohort.outcome.labels.index(draft.outcome)
    everyone = cohort.take_patients(patient_numbers(cohort)) if cohort.weights else cohort
    refit = partial(_refit_half, settings, target)
    fits = refit_each(refit, (everyone, patients, draft.factors), resamples, progress, cluster)
    if not fits:
        return draft
    kept_share = dict.fromkeys((column.name for column in cohort.findings), 0.0)
    for kept, _ in fits:
        for name in kept:
            kept_share[name] += 1 / resamples
    factors = []
    for factor, effects in zip(draft.factors, np.array([effects for _, effects in fits]).T, strict=True):
        found = effects[np.abs(effects) > 1e-9]  # a half may cut a number so that both levels are one
        same = float((found * np.sign(factor.effect) > 0).mean()) if len(found) else None
        factors.append(replace(factor, same_direction=same))
    return replace(draft, factors=tuple(factors), resamples=resamples, kept_share=kept_share)


def _refit_half(
    settings: Settings,
    target: int,
    shared: tuple[Cohort, Cohort, Sequence[Factor]],
    number: int,
    progress: Progress,
) -> tuple[list[str], list[float]]:
    """The findings that one half's model keeps, and each factor's effect in it."""
    everyone, patients, factors = shared
    groups = everyone.groups if everyone.groups is not None and np.ptp(everyone.groups) > 0 else None
    half = everyone.take(make_folds(everyone.y, 2, settings.random_state + number // 2, groups) == number % 2)
    model = learn_structure(Training(half), settings, progress).model
    kept, evidence = kept_findings(model), patients.evidence(model.findings)
    return kept, [
        _effect(model, evidence, factor, target, progress) if factor.finding.name in kept else np.nan
        for factor in factors
    ]


def _effect(model: Model, evidence: Evidence, factor: Factor, target: int, progress: Progress) -> float:
    """The change in a model's mean risk between the two levels; NaN if it has not seen one of them."""
    values = factor.baseline.value, factor.exposed.value
    cases = _nothing_known(model) if factor.alone else evidence
    risks = _risks(model, cases, factor.finding.name, values, target, progress)
    return np.nan if risks is None else float(risks[1].mean() - risks[0].mean())
