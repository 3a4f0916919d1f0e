"""A risk score's own account of a case: its points, the interval of its answer, and its curves' bands."""

from collections.abc import Collection
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNCERTAIN, UNKNOWN
from workbench.core.diagnosis.adjusted import AdjustedModel
from workbench.core.diagnosis.influences import log_odds_of
from workbench.core.diagnosis.preposterior import Preposterior
from workbench.core.model.inference import engine
from workbench.core.model.model import Z95, Model
from workbench.core.model.pooling import log_softmax
from workbench.core.model.score import Curve, Score

TAIL = 0.025  # on each side of a 95% interval
# The latent classes only approximate how findings go together: an answer that rests wholly on them is in
# doubt by this much, in nats and as a share of its move, however many patients there were.
UNKNOWN_DOUBT = 0.4


@dataclass(frozen=True)
class Tally:
    """The log odds of one outcome against a rival, in nats, as `start`, each of `points`, and `unknown`."""

    rival: str  # the likeliest of the other outcomes
    start: float  # for a patient with average points, at the prevalence in use
    points: dict[tuple[str, ...], float]  # of each known finding, then of each pair of known findings
    unknown: float  # what the unknown findings add, once summed out

    @property
    def total(self) -> float:
        return self.start + sum(self.points.values()) + self.unknown


@dataclass(frozen=True, eq=False)
class Band:
    """A finding's points for one outcome, with their 95% band, at each knot or label."""

    curve: Curve
    points: Floats
    low: Floats
    high: Floats
    unrecorded: float  # the points of the training patients who had no value


def bands(model: Model, outcome: int) -> list[Band]:
    """Each curve of a score, strongest first. Other outcomes count by their prevalence."""
    tables, contrast = tables_of(model), _contrast(np.log(engine.prevalence(model)), outcome)
    variances = tables.spread(contrast) @ ((tables.factors**2).sum(axis=2) + tables.own**2)
    found = []
    for curve, start in zip(tables.score.curves, tables.starts, strict=False):
        finding = model.findings[model.index[curve.finding]]
        real = slice(start, start + len(finding.labels))
        points, reach = tables.points[real] @ contrast, Z95 * np.sqrt(variances[real])
        unrecorded = float(tables.points[real.stop] @ contrast) if finding.has_gaps else 0.0
        found.append(Band(curve, points, points - reach, points + reach, unrecorded))
    return found


def account_for(
    adjusted: AdjustedModel,
    case: Evidence,
    preposterior: Preposterior,
    untested: Floats,
    logs: Floats,
    outcome: int,
    *,
    only: bool = False,
) -> tuple[Tally, dict[str, tuple[float, float]]]:
    """The tally for one outcome, and the 95% interval of each outcome, or `only` of that one.

    `logs` is the log of the answer, and `untested` the same before any tests that were added to the model.
    """
    model, tables = adjusted.model, tables_of(adjusted.model)
    amounts, known = _amounts(model, case, preposterior)
    start = tables.points[0] + np.log(adjusted.prevalence)
    earned = {names: amounts[rows] @ tables.points[rows] for names, rows in known.items()}
    unknown = untested - start - sum(earned.values())
    if all((curve.finding,) in known for curve in tables.score.curves):
        # An uncertain finding's mean points, and between knots a pair's product, only come close.
        loose = [names for names in earned if case.states[model.index[names[0]]] == UNCERTAIN]
        for names in [*loose, *(pair.findings for pair in tables.score.pairs)][:1]:
            earned[names] += unknown
        unknown = np.zeros(len(logs))
    if tests := tuple(
        model.findings[each].name for each in model.added_tests if case.states[each] != UNKNOWN
    ):
        earned[tests] = logs - untested

    variances = ((amounts @ tables.factors) ** 2).sum(axis=1) + tables.own**2 @ amounts**2
    moved = untested - np.log(adjusted.prevalence)
    events = np.maximum(model.outcome.counts, 1)
    intervals = {}
    for state in [outcome] if only else range(len(model.classes)):
        contrast = _contrast(logs, state)
        variance = tables.spread(contrast) @ variances + tables.score.uncertainty.left_out**2
        # The more the unknown findings could add, the less the answer rests on the points, and the more on
        # plain counts of patients. The factor is that of the logistic-normal mean.
        resting = 1 / (1 + np.pi / 8 * _open_variance(tables, amounts, known, contrast))
        counted = (1 + len(known)) * (1 / events[state] + 1 / (np.sum(events) - events[state]))
        doubt = (UNKNOWN_DOUBT * (1 - resting)) ** 2 * (
            len(known) / (len(known) + 2) + (contrast @ moved) ** 2
        )
        reach = Z95 * np.sqrt(resting * variance + (1 - resting) * counted + doubt)
        odds = log_odds_of(logs, state)
        low, high = np.exp(-np.logaddexp(0, [reach - odds, -reach - odds])).tolist()
        # A calibrated answer is the mean true risk, so few are far above it (Markov's inequality).
        answer = float(np.exp(logs[state]))
        intervals[model.classes[state]] = max(low, 1 - (1 - answer) / TAIL), min(high, answer / TAIL)

    rival = max((state for state in range(len(logs)) if state != outcome), key=logs.__getitem__)
    contrast = np.eye(len(logs))[outcome] - np.eye(len(logs))[rival]
    points = {names: float(contrast @ each) for names, each in earned.items()}
    return Tally(model.classes[rival], float(contrast @ start), points, float(contrast @ unknown)), intervals


def _open_variance(
    tables: "Tables", amounts: Floats, known: Collection[tuple[str, ...]], contrast: Floats
) -> float:
    """The summed variances of the unknown findings' points."""
    total, points = 0.0, tables.points @ contrast
    for curve, start, stop in zip(tables.score.curves, tables.starts, tables.starts[1:], strict=False):
        if (curve.finding,) not in known:
            shares, own = amounts[start:stop], points[start:stop]
            total += float(shares @ (own - shares @ own) ** 2)
    return total


def _amounts(
    model: Model, case: Evidence, preposterior: Preposterior
) -> tuple[Floats, dict[tuple[str, ...], slice]]:
    """How much the case counts in each entry of the score, and the entries of what is known.

    An unknown or uncertain finding counts in each of its states by that state's probability.
    """
    tables = tables_of(model)
    shares = {}
    known: dict[tuple[str, ...], slice] = {}
    for curve, start, stop in zip(tables.score.curves, tables.starts, tables.starts[1:], strict=False):
        column = model.index[curve.finding]
        share = shares[curve.finding] = preposterior.marginal[preposterior.states(column)].copy()
        if case.states[column] < 0 and case.states[column] != UNCERTAIN:
            continue
        known[curve.finding,] = slice(start, stop)
        if curve.knots and case.states[column] >= 0 and not np.isnan(case.numbers[column]):
            place = np.interp(case.numbers[column], curve.knots, np.arange(len(curve.knots)))
            share[:] = np.maximum(0, 1 - np.abs(np.arange(len(share)) - place))
    products = []
    for entry, pair in enumerate(tables.score.pairs, tables.starts[-1]):
        products.append(
            np.prod([shares[name] @ each for name, each in zip(pair.findings, pair.values, strict=True)])
        )
        if all((name,) in known for name in pair.findings):
            known[pair.findings] = slice(entry, entry + 1)
    return np.concatenate([[1], *shares.values(), products]), known


def _contrast(logs: Floats, outcome: int) -> Floats:
    """How the log odds of one outcome against the rest move with each class's points."""
    rest = np.exp(log_softmax(np.delete(logs, outcome)))
    return np.insert(-rest, outcome, 1)


@dataclass(frozen=True, eq=False)
class Tables:
    """A score as arrays, after the model's calibration. Entries are as in `Uncertainty`."""

    score: Score
    starts: list[int]  # each curve's first entry, and then the first pair's
    points: Floats  # (entries, classes); the constant is less the log prevalence
    factors: Floats
    own: Floats

    def spread(self, contrast: Floats) -> Floats:
        """What each column's variance counts for in a contrast of classes."""
        return np.ones(1) if len(self.factors) == 1 else contrast**2 / 2


_known_tables: WeakKeyDictionary[Model, Tables] = WeakKeyDictionary()


def tables_of(model: Model) -> Tables:
    """A risk score's arrays, worked out once and kept."""
    if model not in _known_tables:
        score = model.score
        assert score is not None
        slope = model.pooling.slope if model.pooling.calibrated else 1.0
        rows = [row for curve in score.curves for row in curve.points] + [pair.points for pair in score.pairs]
        points = slope * np.array([score.constant - engine.log_priors(model)[0], *rows])
        starts = np.cumsum([1, *(len(curve.points) for curve in score.curves)]).tolist()
        factors, own = (slope * np.array(each) for each in (score.uncertainty.factors, score.uncertainty.own))
        _known_tables[model] = Tables(score, starts, points, factors, own)
    return _known_tables[model]
