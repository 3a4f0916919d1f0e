"""Every metric of one candidate with its interval, overall and by outcome."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.diagnosis.decision import choose_classes
from workbench.core.evaluation.metrics.calibration_slope import (
    FLAT,
    calibration_intercept,
    calibration_slope,
    log_odds,
)
from workbench.core.evaluation.metrics.intervals import Resampler
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.refitting import drift, widened
from workbench.core.evaluation.metrics.scoring import (
    METRICS,
    pair_wins,
    ranked_together,
    ratio,
    surprise,
    weighted,
)
from workbench.core.model.model import Estimate
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

Estimates = dict[str, Estimate | None]  # by the names in METRICS; None is undefined


@dataclass(frozen=True, eq=False)
class Performance:
    """A candidate's metrics. `overall` is for the positive of two outcomes, or weights each by its rows."""

    overall: Estimates
    by_class: dict[int, Estimates]  # each outcome against the rest
    confusion: Floats  # (true, predicted) rows, as the mean over repeats
    resampled: dict[str, Floats]  # each overall metric in the table, then in each resample
    units: int  # the patients, groups or batches that were resampled


@dataclass(frozen=True, eq=False)
class _Resampled:
    """One metric in the table and in each resample."""

    by_class: Floats  # (1 + resamples, measured outcomes)
    behind: Floats | None = None  # the share of the rows that each outcome's figure rests on
    overall: Floats | None = None  # for several outcomes, where it is not their weighted mean


def measure(
    predictions: Predictions,
    threshold: float | None = None,
    progress: Progress = SILENT,
    *,
    earlier: Performance | None = None,
) -> Performance:
    """Every metric with its interval. Given an `earlier` result, only the threshold's are redone."""
    resampler = Resampler(predictions)
    outcomes = [predictions.positive] if predictions.n_classes == 2 else list(range(predictions.n_classes))
    y = np.tile(predictions.y, predictions.repeats)
    chosen = choose_classes(predictions.probabilities, predictions.positive, threshold).ravel()
    rows = resampler.totals(resampler.tally(np.ones(len(y)))[None])
    cases, called, hits = resampler.totals(
        np.array(
            [[resampler.tally(t) for t in (y == c, chosen == c, (y == c) & (chosen == c))] for c in outcomes]
        )
    ).transpose(2, 0, 1)
    found = _decision_metrics(rows, cases, called, hits)
    drifts = [drift(predictions.probe, outcome, predictions.positive, threshold) for outcome in outcomes]
    if earlier is None:
        found |= _probability_metrics(predictions, outcomes, resampler, rows, cases, progress)

    def estimate(
        name: str, values: Floats, behind: float = 1.0, reach: Floats | None = None
    ) -> Estimate | None:
        plain = resampler.estimate(values, METRICS[name].scale, behind)
        return widened(name, plain, reach) if predictions.probe else plain

    overall = dict(earlier.overall) if earlier else {}
    resampled = dict(earlier.resampled) if earlier else {}
    by_class = {outcome: dict(earlier.by_class[outcome]) if earlier else {} for outcome in outcomes}
    for name in METRICS:
        if (values := found.get(name)) is None:
            continue
        for column, outcome in enumerate(outcomes):
            behind = 1.0 if values.behind is None else float(values.behind[column])
            by_class[outcome][name] = estimate(
                name, values.by_class[:, column], behind, drifts[column].get(name)
            )
        if len(outcomes) == 1:
            overall[name], resampled[name] = by_class[outcomes[0]][name], values.by_class[:, 0]
        else:
            joined = weighted(values.by_class, cases) if values.overall is None else values.overall
            overall[name], resampled[name] = estimate(name, joined), joined
    size = predictions.n_classes
    cells = y.astype(np.intp) * size + chosen
    confusion = np.bincount(cells, predictions.stacked_mass, size * size).reshape(size, size)
    return Performance(overall, by_class, confusion / predictions.repeats, resampled, resampler.units)


def _decision_metrics(rows: Floats, cases: Floats, called: Floats, hits: Floats) -> dict[str, _Resampled]:
    cleared = rows - cases - called + hits

    def share(above: Floats, below: Floats) -> _Resampled:
        return _Resampled(ratio(above, below), below[0] / rows[0])

    return {
        "error": _Resampled(1 - (hits + cleared) / rows, overall=1 - hits.sum(axis=1) / rows[:, 0]),
        "sensitivity": share(hits, cases),
        "specificity": share(cleared, rows - cases),
        "ppv": share(hits, called),
        "npv": share(cleared, rows - called),
    }


def _probability_metrics(
    predictions: Predictions,
    outcomes: list[int],
    resampler: Resampler,
    rows: Floats,
    cases: Floats,
    progress: Progress,
) -> dict[str, _Resampled]:
    tallied = parallel_map(
        lambda outcome: _tally_outcome(predictions, outcome, resampler),
        outcomes,
        progress,
        spread=len(predictions.y) > 20_000,
    )
    totals = resampler.totals(np.array([tallies for tallies, _ in tallied])).transpose(2, 0, 1)
    squares, case_loss, other_loss, case_wins, case_pairs, other_wins, other_pairs, slope, intercept = totals
    near_slope, near_intercept = np.array([near for _, near in tallied]).T
    # To first order, a resample moves the AUC by what it does to the cases' wins plus what to the others'.
    from_cases, from_others = ratio(case_wins, case_pairs), ratio(other_wins, other_pairs)
    rarer = np.minimum(cases[0], rows[0] - cases[0]) / rows[0]
    return {
        "auc": _Resampled(from_cases + from_others - from_cases[0], rarer),
        "brier": _Resampled(squares / rows, overall=squares.sum(axis=1) / rows[:, 0]),
        "log_loss": _Resampled((case_loss + other_loss) / rows, overall=case_loss.sum(axis=1) / rows[:, 0]),
        "calibration_slope": _Resampled(near_slope + slope),
        # Over several outcomes, intercepts of opposite sign would cancel into a false zero.
        "calibration_intercept": _Resampled(near_intercept + intercept, overall=np.full(len(rows), np.nan)),
    }


def _tally_outcome(
    predictions: Predictions, outcome: int, resampler: Resampler
) -> tuple[Floats, list[float]]:
    """Each unit's sums for one outcome against the rest, and where the two calibration fits stopped."""
    p, is_case = predictions.stacked(outcome)
    folds, mass = ranked_together(predictions, outcome), predictions.stacked_mass
    wins, pairs = pair_wins(predictions.ranking(outcome), is_case, folds, mass)
    loss = surprise(np.where(is_case, p, 1 - p))
    terms = [(p - is_case) ** 2, loss * is_case, loss * ~is_case]
    terms += [wins * is_case, pairs * is_case, wins * ~is_case, pairs * ~is_case]

    odds = log_odds(p)
    # A model that gives everyone the prevalence has no slope, though the prevalence differs between folds.
    flat = (odds - ratio(np.bincount(folds, odds), np.bincount(folds))[folds]).std() < FLAT
    fits = [
        None if flat else calibration_slope(odds, is_case, mass),
        calibration_intercept(odds, is_case, mass),
    ]
    terms += [fit.influence if fit else np.zeros(len(p)) for fit in fits]
    return np.array([resampler.tally(term) for term in terms]), [fit.near if fit else np.nan for fit in fits]
