"""What the table shows of each finding that a model does without."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy.special import chdtrc

from workbench.core.arrays import Floats
from workbench.core.data.coding import column_states, fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import quantile_cuts
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.evaluation.metrics.predictions import Integers
from workbench.core.evaluation.metrics.significance import LEVEL
from workbench.core.learning.folds import FEW_GROUPS
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.progress import Progress

MOST_BANDS = 5  # intervals of a number that are measured as they are
MOST_STAND_INS = 20
MOST_STRATA = 10  # for each predicted outcome

# Where an association with the outcome was detected: also beyond the kept findings, only alone, or nowhere.
Verdict = Literal["adds", "overlaps", "not detected"]


@dataclass(frozen=True)
class Dropped:
    """A finding that the model does without."""

    finding: Variable
    verdict: Verdict
    p_alone: float  # both adjusted for the number of findings tested
    p_given_kept: float
    covered_by: Variable | None = None  # the kept finding that explains most of an overlap


def explain_dropped(
    cohort: Cohort, model: Model, kept: Sequence[str], progress: Progress
) -> tuple[Dropped, ...]:
    """The dropped findings, by verdict and then by association. `kept` is strongest first."""
    pairs = [
        (each, model.findings[model.index[each.name]]) for each in cohort.findings if each.name not in kept
    ]
    evidence, y = cohort.evidence(model.findings), cohort.y.astype(np.int64)
    # A committee draws a little on the dropped findings too, and the strata must not.
    evidence.states[:, [model.index[column.name] for column, _ in pairs]] = UNKNOWN
    joint = engine.log_joint(model, evidence, progress.mute(), effort=engine.ROUGH)
    strata = _strata(engine.log_pool(model, joint.values))
    everyone = np.zeros(len(y), np.int64)
    tests = np.ones((2, len(pairs)))
    for place, pair in enumerate(pairs):
        progress(place / len(pairs) / 2)
        states = _states(*pair)
        tests[:, place] = [association(states, y, each, cohort.groups)[1] for each in (everyone, strata)]
    alone, given = adjusted(tests[0]), adjusted(tests[1])

    dropped = []
    for place, (column, finding) in enumerate(pairs):
        progress(0.5 + place / len(pairs) / 2)
        verdict: Verdict = (
            "adds" if given[place] < LEVEL else "overlaps" if alone[place] < LEVEL else "not detected"
        )
        cover = None
        if verdict == "overlaps" and kept:
            states, stand_ins = (
                _states(column, finding),
                [model.index[name] for name in kept[:MOST_STAND_INS]],
            )
            left = [association(states, y, evidence.states[:, each] - UNKNOWN)[0] for each in stand_ins]
            # Named only if it alone takes away a fair part of the association.
            if min(left) < 0.75 * association(states, y, everyone)[0]:
                cover = model.findings[stand_ins[int(np.argmin(left))]]
        dropped.append(Dropped(finding, verdict, float(alone[place]), float(given[place]), cover))
    order = get_args(Verdict)
    return tuple(sorted(dropped, key=lambda each: (order.index(each.verdict), each.p_alone)))


def association(
    states: Integers, y: Integers, strata: Integers, groups: Integers | None = None
) -> tuple[float, float]:
    """Pearson's χ² and its p, for counts of state and outcome against those expected within the strata.

    Rows whose state is UNKNOWN are left out. With several strata it is the log-rank form, which errs safe.
    Rows of one of the `groups` are alike, so the statistic is divided by the design effect (Rao and Scott).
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
    if groups is not None:
        mix = counts.sum(axis=2) / np.maximum(counts.sum(axis=(1, 2)), 1)[:, None]
        left, right = np.eye(shape[1])[states] - mix[strata], np.eye(shape[2])[y] - rates[strata]
        group = np.unique(groups[known], return_inverse=True)[1]
        products = (state * outcome for state in left.T for outcome in right.T)
        together, apart = np.sum(
            [((np.bincount(group, each) ** 2).sum(), each @ each) for each in products], axis=0
        )
        # Among a few sites, a real association would pass for likeness within them.
        statistic /= max(together / apart, 1) if apart and group.max() + 1 >= FEW_GROUPS else 1
    return statistic, float(chdtrc(freedom, statistic)) if freedom else 1.0


def adjusted(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, which bounds the share of false discoveries."""
    order, result = np.argsort(p)[::-1], np.empty(len(p))
    result[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return result


def _states(column: Column, finding: Variable) -> Integers:
    """Each row's state. A number that the model has not cut, or has cut finely, goes by its quartiles."""
    if column.is_number and not 1 < len(finding.labels) <= MOST_BANDS:
        finding = fit_variable(column, quantile_cuts(column, np.array([0.25, 0.5, 0.75])))
    elif not finding.usable:  # the model keeps no labels of a finding that it leaves out
        finding = fit_variable(column)
    return row_states(column, finding)


def row_states(column: Column, finding: Variable) -> Integers:
    """Each row's state, with UNKNOWN for a gap."""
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
