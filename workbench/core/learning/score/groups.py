"""How much less a cohort's rows say, where one patient has several of them."""

from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cohort import Cohort
from workbench.core.learning.folds import FEW_GROUPS
from workbench.core.learning.score.terms import Term, code

_ENOUGH_TERMS = 10


def design_effect(terms: Sequence[Term], cohort: Cohort) -> float:
    """The rows that say as much as one independent patient.

    It is Moulton's factor, from how alike the rows of a group are in the outcome and in the findings.
    """
    if cohort.groups is None or not terms:
        return 1.0
    groups, weights = np.unique(cohort.groups, return_inverse=True)[1], cohort.effective
    sizes = np.bincount(groups, weights)
    pairs = (sizes**2).sum() - (weights**2).sum()
    if len(sizes) < FEW_GROUPS or pairs < 1:  # within a few sites, the rows still tell the findings' effects
        return 1.0

    def likeness(values: Floats) -> float:
        """The correlation within groups."""
        centred = weights * (values - weights @ values / weights.sum())
        variance = (centred**2 / weights).sum() / weights.sum()
        together = (np.bincount(groups, centred) ** 2).sum() - (centred**2).sum()
        return float(np.clip(together / pairs / variance, 0, 1)) if variance > 1e-12 else 0.0

    states = code(terms[:: 1 + len(terms) // _ENOUGH_TERMS], cohort).lower[:, 1:]
    findings = np.mean([likeness(column.astype(float)) for column in states.T])
    outcome = cohort.effective_shares @ [
        likeness(1.0 * (cohort.y == label)) for label in range(cohort.n_classes)
    ]
    return 1 + float(outcome * findings * pairs / weights.sum())
