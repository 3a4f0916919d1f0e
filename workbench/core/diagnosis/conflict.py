"""Whether the findings are very unusual together, or impossible."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.diagnosis.adjusted import member_shares
from workbench.core.diagnosis.baseline import Baseline
from workbench.core.diagnosis.caveats import Caveat
from workbench.core.diagnosis.findings import Entry
from workbench.core.diagnosis.influences import LeaveOneOut
from workbench.core.errors import WorkbenchError
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.phrases import listed

# By Markov's inequality, each of the two checks flags at most one in this many of the model's own patients.
RARER = 25


class ImpossibleFindings(WorkbenchError):
    """An imported network gives the findings no chance at all, so there is no answer."""


def refuse_impossible(
    model: Model, entries: Mapping[int, Entry], variants: LeaveOneOut, joint: engine.LogJoint
) -> None:
    allowed = engine.is_possible(model, joint.values)
    if allowed[0]:
        return
    verdict = "impossible, or too rare to estimate" if joint.approximate[0] else "impossible"
    culprits = [entries[column].phrase for column, row in variants.without.items() if allowed[row]]
    advice = f"Check {listed(culprits, 6)}." if culprits else "More than one of them would have to change."
    raise ImpossibleFindings(f"In this network these findings are {verdict}, so there is no answer. {advice}")


def unusual(
    model: Model, entries: Mapping[int, Entry], variants: LeaveOneOut, log_joint: Floats, baseline: Baseline
) -> Caveat | None:
    """Jensen's conflict measure: are the findings much rarer together than if they were independent?

    Many findings that fit can hide one that does not, so each is also set against all the others.
    `log_joint` must be whole: true probabilities of each variant.
    """
    if len(variants.without) < 2:
        return None
    columns, rows = list(variants.without), list(variants.without.values())
    by_member = np.logaddexp.reduce(log_joint[:, : len(rows) + 1], axis=2)
    case, before = variants.evidence[0], baseline.preposterior
    alone = before.marginal[before.starts[columns] + case.states[columns].clip(0)]
    for place, column in enumerate(columns):
        if column in case.likelihoods or column in model.added_tests:
            weights = case.weights(column, model.findings[column].size)
            # To the members, an added test's results are equally likely.
            is_test = column in model.added_tests
            alone[place] = weights.mean() if is_test else weights @ before.marginal[before.states(column)]
    shares = member_shares(model)
    voting = shares > 0
    together = np.logaddexp.reduce(by_member[voting] + np.log(shares[voting, None]), axis=0)
    if not (alone.all() and np.isfinite(together).all()):  # too rare for any sample to have met them
        return Caveat("unusual")
    alone = np.log(alone)
    misfit = alone - (together[0] - together[rows])
    if alone.sum() - together[0] < math.log(RARER) and misfit.max() < math.log(RARER * len(rows)):
        return None
    worst = [columns[place] for place in np.argsort(-misfit)[:3] if misfit[place] >= 0.5 * misfit.max()]
    return Caveat("unusual", tuple(entries[column] for column in worst))
