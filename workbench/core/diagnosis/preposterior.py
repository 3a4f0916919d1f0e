"""Preposterior analysis: the chance of each result of each finding, and the answer that would follow it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import States
from workbench.core.diagnosis.adjusted import AdjustedModel, member_shares
from workbench.core.model.added_tests import result_table
from workbench.core.model.inference import engine
from workbench.core.progress import SILENT, Progress

_ROUNDING = 1e-12  # bits


@dataclass(frozen=True, eq=False)
class Preposterior:
    """Each result's chance and effect for one case, over the states of all findings in one array."""

    starts: NDArray[np.int64]  # each finding's first state, then the end
    marginal: Floats  # (states,) P(state | findings), "not recorded" included
    chance: Floats  # (states,) P(result | findings, the test is done)
    after: Floats  # (states, classes) the answer once that result is entered
    information: Floats  # (findings,) bits
    approximate: bool

    def states(self, column: int) -> slice:
        return slice(self.starts[column], self.starts[column + 1])


def preposterior_analysis(
    adjusted: AdjustedModel, case: Evidence | States, progress: Progress = SILENT
) -> Preposterior:
    """The chance and effect of every result that the case could still get. The case must be possible."""
    case = Evidence.of(case)
    model, codes, adjusted = adjusted.model, case.states, adjusted.given_tests(case)
    joints = engine.joint_by_state(model, case, progress)
    starts = joints.offsets
    first, owner = starts[:-1], np.repeat(np.arange(len(model.findings)), np.diff(starts))
    real = np.arange(starts[-1]) - first[owner] < np.array([len(f.labels) for f in model.findings])[owner]
    is_open = (codes < 0)[owner]

    # Only the unknown findings need the work, which grows with members × states × classes.
    values, base = joints.values[:, is_open], joints.log_joint[:, None]
    given_class = np.exp(values - np.where(np.isneginf(base), 0, base))
    marginal = (np.arange(len(owner)) - first[owner] == codes[owner]).astype(float)
    marginal[is_open] = np.einsum("msc,mc->s", given_class, _weights(adjusted, base)[:, 0])
    chance = marginal * real

    # Where a column had gaps, that the test is done is evidence too, so its chances start elsewhere.
    gappy = np.zeros(len(first), bool)
    gappy[owner[is_open & ~real]] = True
    if gappy.any():
        results = gappy[owner] & real
        _, runs, run = np.unique(owner[results], return_index=True, return_inverse=True)
        given_class = given_class[:, results[is_open]]
        done = np.add.reduceat(given_class, runs, axis=1)
        with np.errstate(divide="ignore"):
            weights = _weights(adjusted, base + np.log(done))
        per_unit = np.divide(weights, done, out=np.zeros_like(done), where=done > 0)
        chance[results] = np.einsum("msc,msc->s", given_class, per_unit[:, run])

    total = np.add.reduceat(chance, first)[owner]
    chance = np.divide(chance, total, out=np.zeros_like(chance), where=total > 0)
    after = np.empty((len(owner), len(model.classes)))
    after[~is_open] = np.exp(adjusted.log_probabilities(base))
    after[is_open] = np.exp(adjusted.log_probabilities(values))
    for column in model.added_tests:  # no member holds them
        own, table = slice(*starts[column : column + 2]), result_table(model.findings[column])
        table = table * case.weights(column, table.shape[1])
        joint = np.exp(adjusted.log_probabilities(base)) * (table / table.sum(axis=1, keepdims=True)).T
        marginal[own] = chance[own] = total = joint.sum(axis=1)
        np.divide(joint, total[:, None], out=after[own], where=total[:, None] > 0)
    information = _information(chance, after, first, owner)
    return Preposterior(starts, marginal, chance, after, information, joints.approximate)


def _weights(adjusted: AdjustedModel, log_joint: Floats) -> Floats:
    """What each member's P(state | class) counts for in P(state): its share, times the pooled P(class)."""
    return _responsibilities(adjusted, log_joint) * np.exp(adjusted.log_probabilities(log_joint))


def _responsibilities(adjusted: AdjustedModel, log_joint: Floats) -> Floats:
    """Each member's share in P(state | class). In a mixture, one that fits the case better has more."""
    shares = member_shares(adjusted.model)[:, None, None]
    if adjusted.model.pooling.rule != "mixture":
        return shares
    top = log_joint.max(axis=0)
    weighted = shares * np.exp(log_joint - np.where(np.isneginf(top), 0, top))
    return weighted / np.maximum(weighted.sum(axis=0), np.finfo(float).tiny)


def _information(chance: Floats, after: Floats, first: NDArray[np.int64], owner: NDArray[np.intp]) -> Floats:
    """The mutual information of result and outcome: how far, on average, a result moves the answer.

    It is measured from the mean of the answers that could follow. Calibration can set that a little apart
    from the present answer, and measuring from there would credit a finding that moves nothing.
    """
    joint = chance[:, None] * after
    mean = np.add.reduceat(joint, first)[owner]
    ratio = np.divide(after, mean, out=np.ones_like(after), where=joint > 0)
    information = np.add.reduceat((joint * np.log2(ratio)).sum(axis=1), first)
    return np.where(information > _ROUNDING, information, 0.0)
