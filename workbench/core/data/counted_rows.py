"""Part a counted row's patients for validation, and join them again for learning."""

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.data.weights import Weights


def split_counts(cohort: Cohort) -> Cohort:
    """The cohort with a row for each patient or, where there are very many, for each parcel of them."""
    if cohort.weights is None or cohort.patients == len(cohort):
        return cohort
    return cohort.weighed(*cohort.weights.split())


def merge_counts(cohort: Cohort) -> Cohort:
    """The cohort with one counted row for each run of patients who come from the same row of the table."""
    firsts = np.flatnonzero(np.diff(cohort.rows, prepend=-1))
    if len(firsts) == len(cohort):
        return cohort
    weights = cohort.weights or Weights(np.ones(len(cohort), np.int64))
    return cohort.weighed(firsts, weights.take(firsts, np.add.reduceat(weights.counts, firsts)))
