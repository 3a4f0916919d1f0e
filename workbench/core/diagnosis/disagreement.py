"""How far the members of a committee disagree. It is a spread of opinions, not a confidence interval."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.diagnosis.adjusted import AdjustedModel, member_shares
from workbench.core.model.inference import engine


@dataclass(frozen=True)
class Disagreement:
    """The spread of the members' answers. Members count by their weight; one with none is left out."""

    members: int
    low: float  # the chosen outcome's probability: a tenth of the weight lies below `low`,
    high: float  # and a tenth above `high`
    agreeing: float  # the share of the weight whose likeliest outcome is the committee's


def disagreement(
    adjusted: AdjustedModel, log_joint: Floats, outcome: int, leading: int
) -> Disagreement | None:
    """The members' spread for one case, or None for a lone member. `log_joint` is (members, classes).

    A member's opinion is the answer if all members read the evidence as it does, so it is calibrated alike.
    """
    shares = member_shares(adjusted.model)
    voting = np.flatnonzero(shares)
    if len(voting) < 2:
        return None
    priors = engine.log_priors(adjusted.model)
    likelihood = log_joint[voting] - priors[voting]
    opinions = np.exp(adjusted.log_probabilities(priors[:, None] + likelihood[None]))
    low, high = np.quantile(opinions[:, outcome], [0.1, 0.9], weights=shares[voting], method="inverted_cdf")
    agreeing = shares[voting][opinions.argmax(axis=1) == leading].sum()
    return Disagreement(len(voting), float(low), float(high), min(1.0, float(agreeing)))
