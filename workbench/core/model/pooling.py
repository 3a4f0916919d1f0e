"""Combine the members' log joint probabilities into the model's calibrated answer."""

from functools import reduce
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct, field

from workbench.core.arrays import Floats


class Pooling(Struct, frozen=True, kw_only=True):
    """How members are combined and calibrated.

    The answer depends on the findings only through the members' log joints, so a finding that no network
    links to the outcome moves nothing, and explanations always agree with the number shown.
    """

    # "mixture" averages the joint distributions (AODE). "evidence" averages their logs, so that each
    # member's log joint may be off by any constant for each case.
    rule: Literal["evidence", "mixture"] = "evidence"
    weights: tuple[float, ...] = (1.0,)  # they sum to one
    calibrated: bool = False
    slope: Annotated[float, Meta(ge=0, le=100)] = field(default=1.0, name="temper")  # scales evidence
    knee: Annotated[float, Meta(ge=0.01, le=1e6)] = 1e6  # evidence past this many nats counts ever less

    def log_combine(self, log_joint: Floats, log_priors: Floats, prevalence: Floats) -> Floats:
        """Log probabilities (cases, classes), from log P(class, evidence) as (members, cases, classes).

        `log_priors` (members, classes) is the same with no evidence. Every case must be possible.
        """
        if not self.calibrated:
            return log_softmax(self._average(log_joint))
        return log_softmax(np.log(prevalence) + self.slope * self.evidence(log_joint, log_priors))

    def evidence(self, log_joint: Floats, log_priors: Floats) -> Floats:
        """(cases, classes): how far the findings move each class, up to a constant. Zero with no findings."""
        priors = log_priors[:, None, :]
        if self.rule == "mixture":
            return soften(self._average(log_joint) - self._average(priors), self.knee)
        return self._average(soften(log_joint - priors, self.knee))

    def _average(self, logs: Floats) -> Floats:
        weights = np.asarray(self.weights)
        if self.rule == "mixture":
            return np.logaddexp.reduce(logs + np.log(weights)[:, None, None], axis=0)
        return np.einsum("m,mnc->nc", weights, logs)


def soften(evidence: Floats, knee: float) -> Floats:
    """Leave weak evidence as it is and compress strong evidence, where findings are counted twice."""
    return knee * np.arcsinh((evidence - _largest(evidence)) / knee)


def log_softmax(logs: Floats) -> Floats:
    shifted = logs - _largest(logs)
    return shifted - np.log(np.einsum("...c->...", np.exp(shifted)))[..., None]


def _largest(logs: Floats) -> Floats:
    # `max` over a short last axis is many times slower.
    return reduce(np.maximum, np.moveaxis(logs, -1, 0))[..., None]
