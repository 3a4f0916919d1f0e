"""Split rows into folds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.cohort import Cohort
from workbench.core.errors import WorkbenchError
from workbench.core.kernels import kernel

INNER_FOLDS = 5
FEW_GROUPS = 20
SITE_PATIENTS = 30  # the least mean size of groups that are taken for sites
_MOST_NUMBERED = 1_000_000  # patients of a counted table, which may stand for far more than memory holds


def patient_numbers(cohort: Cohort) -> NDArray[np.intp]:
    """The numbers of all patients, for `take_patients`; or of an even sample, where counts are huge."""
    most = min(cohort.patients, max(len(cohort), _MOST_NUMBERED))
    return np.arange(most) * cohort.patients // most


def inner_folds(cohort: Cohort, seed: int) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Each fold's patients to learn from and, shuffled, those held out, for `take_patients`.

    Groups stay whole if they can, unless they are a few sites. A counted row's patients fall in folds as the
    expanded table's would.
    """
    patients = patient_numbers(cohort)
    rows = patients if cohort.weights is None else cohort.weights.rows_of(patients)
    groups = None if cohort.groups is None else cohort.groups[rows]
    units = len(rows) if groups is None else len(np.unique(groups))
    if groups is not None and (units < 2 or _are_few_sites(groups, cohort.y[rows])):
        groups, units = None, len(rows)
    if units < 2:
        return []
    k = min(INNER_FOLDS, units)
    folds, rng = make_folds(cohort.y[rows], k, seed, groups), np.random.default_rng(seed)
    return [(patients[folds != fold], rng.permutation(patients[folds == fold])) for fold in range(k)]


def _are_few_sites(groups: NDArray[Any], y: NDArray[Any]) -> bool:
    """Whether the groups are few and large, and mostly hold several outcomes, as patients' visits do not.

    Holding such a site out tests its prevalence and its instruments more than the findings. A calibration
    fitted on that would flatten every answer, also at the sites that the model is learned from.
    """
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) >= FEW_GROUPS or sizes.mean() < SITE_PATIENTS:
        return False
    mixed = np.bincount(np.unique(members * 256 + y) // 256) > 1
    return bool(2 * sizes[mixed].sum() > len(y))


def make_folds(y: NDArray[Any], k: int, seed: int, groups: NDArray[Any] | None = None) -> NDArray[np.int64]:
    """Each row's fold, with every outcome spread evenly over the folds and every group kept whole."""
    rng = np.random.default_rng(seed)
    members = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    units = int(members.max()) + 1
    if not 2 <= k <= units:
        kind = "rows" if groups is None else "groups"
        raise WorkbenchError(f"Folds must number from 2 to the {units:,} {kind} that there are, not {k:,}.")
    shuffled = rng.permutation(units)
    if groups is None:
        folds = np.empty(units, np.int64)
        folds[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(units) % k
        return folds
    n_classes = int(y.max()) + 1
    counts = np.bincount(members * n_classes + y, minlength=units * n_classes).reshape(units, n_classes)
    largest_first = shuffled[np.argsort(-counts.sum(axis=1)[shuffled], kind="stable")]
    return _assign_groups(counts / np.maximum(counts.sum(axis=0), 1), largest_first, k)[members]


@kernel
def _assign_groups(shares: NDArray[np.float64], order: NDArray[np.int64], k: int) -> NDArray[np.int64]:
    """Give each group to the fold that has least of its outcomes so far."""
    folds = np.empty(len(order), np.int64)
    held = np.zeros((k, shares.shape[1]))
    for turn, group in enumerate(order):
        best, least = turn, np.inf
        for fold in range(k if turn >= k else 0):  # the first k groups go one to a fold, so none is empty
            overlap = 0.0
            for label in range(shares.shape[1]):
                overlap += held[fold, label] * shares[group, label]
            if overlap < least:
                best, least = fold, overlap
        folds[group] = best
        for label in range(shares.shape[1]):
            held[best, label] += shares[group, label]
    return folds
