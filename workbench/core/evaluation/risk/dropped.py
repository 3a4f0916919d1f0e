"""Why a model does without a finding: it says nothing about the outcome, or nothing new."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from workbench.core.data.coding import column_states, fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import quantile_cuts
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.evaluation.metrics.predictions import Floats, Integers
from workbench.core.evaluation.metrics.significance import LEVEL
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.progress import Progress

MOST_ROWS = 50_000  # beyond this, every trifle is significant
MOST_STAND_INS = 20
MOST_STRATA = 10  # for each predicted outcome

Verdict = Literal["weak", "redundant", "irrelevant"]


@dataclass(frozen=True)
class Dropped:
    """A finding that the model does without. A weak one adds to the kept, but too little for an arc."""

    finding: Variable
    verdict: Verdict
    p_alone: float  # both adjusted for the number of findings tested
    p_given_kept: float
    covered_by: Variable | None = None  # the kept finding that explains most of a redundant one's association


def explain_dropped(
    cohort: Cohort, model: Model, kept: Sequence[str], progress: Progress
) -> tuple[Dropped, ...]:
    """The dropped findings, by verdict and then by association. `kept` is strongest first."""
    if len(cohort) > MOST_ROWS:
        cohort = cohort.take(np.random.default_rng(0).permutation(len(cohort))[:MOST_ROWS])
    pairs = [
        pair for pair in zip(cohort.findings, model.findings, strict=True) if pair[0].name not in set(kept)
    ]
    evidence, y = cohort.evidence(model.findings), cohort.y.astype(np.int64)
    joint = engine.log_joint(model, evidence, progress.mute(), effort=engine.ROUGH)
    strata = _strata(engine.log_pool(model, joint.values))
    everyone = np.zeros(len(y), np.int64)
    tests = np.ones((2, len(pairs)))
    for place, pair in enumerate(pairs):
        progress(place / len(pairs) / 2)
        states = _states(*pair)
        tests[:, place] = association(states, y, everyone)[1], association(states, y, strata)[1]
    alone, given = adjusted(tests[0]), adjusted(tests[1])

    dropped = []
    for place, (column, finding) in enumerate(pairs):
        progress(0.5 + place / len(pairs) / 2)
        verdict: Verdict = (
            "weak" if given[place] < LEVEL else "redundant" if alone[place] < LEVEL else "irrelevant"
        )
        cover = None
        if verdict == "redundant" and kept:
            states, stand_ins = (
                _states(column, finding),
                [model.index[name] for name in kept[:MOST_STAND_INS]],
            )
            left = [association(states, y, evidence.states[:, each] - UNKNOWN)[0] for each in stand_ins]
            # Named only if it alone takes away a fair part of the association.
            if min(left) < 0.75 * association(states, y, everyone)[0]:
                cover = model.findings[stand_ins[int(np.argmin(left))]]
        dropped.append(Dropped(finding, verdict, float(alone[place]), float(given[place]), cover))
    order = ("weak", "redundant", "irrelevant")
    return tuple(sorted(dropped, key=lambda each: (order.index(each.verdict), each.p_alone)))


def association(states: Integers, y: Integers, strata: Integers) -> tuple[float, float]:
    """Pearson's χ² and its p, for counts of state and outcome against those expected within the strata.

    Rows whose state is UNKNOWN are left out. With several strata it is the log-rank form, which errs safe.
    """
    known = states != UNKNOWN
    if not known.any():
        return 0.0, 1.0
    states, y, strata = (each[known].astype(np.int64) for each in (states, y, strata))
    shape = (int(strata.max()) + 1, int(states.max()) + 1, int(y.max()) + 1)
    counts = np.bincount(np.ravel_multi_index((strata, states, y), shape), minlength=np.prod(shape)).reshape(
        shape
    )
    rates = counts.sum(axis=1) / np.maximum(counts.sum(axis=(1, 2)), 1)[:, None]
    observed, expected = counts.sum(axis=0), counts.sum(axis=2).T @ rates
    freedom = (observed.any(axis=1).sum() - 1) * (observed.any(axis=0).sum() - 1)
    # Dividing by under one expected row would let a single rare patient decide the test.
    statistic = float(((observed - expected) ** 2 / np.maximum(expected, 1)).sum())
    return statistic, float(chdtrc(freedom, statistic)) if freedom else 1.0


def adjusted(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, which bounds the share of false discoveries."""
    order, result = np.argsort(p)[::-1], np.empty(len(p))
    result[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return result


def _states(column: Column, finding: Variable) -> Integers:
    """Each row's state. A number that the model has not cut goes by its quartiles."""
    if column.is_number and not finding.usable:
        finding = fit_variable(column, quantile_cuts(column, np.array([0.25, 0.5, 0.75])))
    states = np.empty(len(column.codes), np.int16)
    column_states(column, finding, UNKNOWN, states)
    return states


def _strata(logs: Floats) -> Integers:
    """Each row's stratum: rows with the same predicted outcome, with about the same confidence."""
    predicted, confidence = logs.argmax(axis=1), np.round(logs.max(axis=1), 9)
    strata = predicted * MOST_STRATA
    for outcome in np.unique(predicted):
        rows = predicted == outcome
        count = int(np.clip(rows.sum() // 30, 1, MOST_STRATA))
        strata[rows] += np.searchsorted(
            np.quantile(confidence[rows], np.arange(1, count) / count), confidence[rows]
        )
    return strata
