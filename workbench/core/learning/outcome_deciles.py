"""Note where each number lies within each outcome, which tells another unit from another case mix."""

from dataclasses import replace

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.data.plausible import DECILES
from workbench.core.data.variable import Variable
from workbench.core.model.model import Model

_FEWEST, _ENOUGH = 10, 2000  # values in one outcome


def with_outcome_deciles(model: Model, cohort: Cohort) -> Model:
    """The model with `outcome_deciles` on each number that it uses."""
    used = {each.name for member in model.members for each in member.variables if each.quartiles}
    if not (columns := [column for column in cohort.findings if column.name in used]):
        return model
    deciles = np.full((cohort.n_classes, len(columns), len(DECILES)), np.nan)
    counts = np.ones(len(cohort), int) if cohort.weights is None else cohort.weights.counts
    for outcome, own in enumerate(deciles):
        rows = np.flatnonzero(cohort.y == outcome)
        if (patients := int(counts[rows].sum())) < _FEWEST:
            continue
        rows = rows[
            np.searchsorted(counts[rows].cumsum(), range(0, patients, patients // _ENOUGH + 1), "right")
        ]
        # Codes rise with their numbers, and the gaps sort first.
        codes = np.sort([column.codes[rows] for column in columns], axis=1)
        known = (codes >= 0).sum(axis=1, keepdims=True)
        places = np.minimum(len(rows) - known + (known * DECILES).astype(int), len(rows) - 1)
        picked = np.take_along_axis(codes, places, axis=1)
        for place in np.flatnonzero(known >= _FEWEST):
            own[place] = np.asarray(columns[place].levels)[picked[place]]
    ends = np.stack([np.fmin.reduce(deciles), np.fmax.reduce(deciles)], axis=1)
    found = {
        column.name: tuple(tuple(float(f"{value:.2g}") for value in end) for end in own.tolist())
        for column, own in zip(columns, ends, strict=True)
        if not np.isnan(own).any()
    }

    def marked(variables: tuple[Variable, ...]) -> tuple[Variable, ...]:
        return tuple(
            replace(each, outcome_deciles=found[each.name]) if each.name in found else each
            for each in variables
        )

    members = tuple(replace(member, variables=marked(member.variables)) for member in model.members)
    return replace(model, findings=marked(model.findings), members=members)
