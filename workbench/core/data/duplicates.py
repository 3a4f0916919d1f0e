"""Find the rows that repeat an earlier row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Codes, distinct_cells
from workbench.core.data.notice import Notice, Remedy
from workbench.core.phrases import counted

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def repeated_rows(columns: Iterable[Codes], rows: int) -> NDArray[np.bool_]:
    """Which rows agree with an earlier one in every column, going by a 64-bit hash."""
    suspects, keys = np.arange(rows), np.zeros(rows, np.uint64)
    for done, codes in enumerate(columns, 1):
        keys += (codes if len(suspects) == rows else codes[suspects]).astype(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
        if done % 16 == 0:  # by now most rows stand alone, and the other columns need not be read
            _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
            shared = counts[places] > 1
            suspects, keys = suspects[shared], keys[shared]
            if not len(suspects):
                break
    repeats = np.zeros(rows, bool)
    repeats[suspects] = True
    repeats[suspects[np.unique(keys, return_index=True)[1]]] = False
    return repeats


def duplicate_rows(cohort: Cohort, frame: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows repeat an earlier one. Rows that differ in an id, a date or the group do not."""
    columns = [*(column.codes for column in cohort.findings), cohort.y.astype(np.int16)]
    repeats = repeated_rows(columns, len(cohort))
    compared = {cohort.outcome.name, *(column.name for column in cohort.findings)}
    others = [series for name, series in frame.items() if str(name) not in compared]
    if not repeats.any():
        return repeats
    # Of the columns that the user has excluded, only one of many values can be an id.
    others = [
        each
        for each in others
        if each.name in (cohort.group_name, *cohort.set_aside) or each.nunique() > len(frame) / 4
    ]
    return repeated_rows([*(distinct_cells(each)[0][cohort.rows] for each in others), *columns], len(cohort))


def duplicate_notices(cohort: Cohort, frame: pd.DataFrame) -> list[Notice]:
    """A notice if far more rows repeat than different patients' would."""
    rows = len(cohort)
    if cohort.patients > rows or not (repeats := int(duplicate_rows(cohort, frame).sum())):
        return []
    # With a few coarse findings, different patients are bound to agree. Columns shuffled within each
    # outcome show how often.
    rng, by_chance = np.random.default_rng(0), 0
    for outcome in range(cohort.n_classes):
        order = rng.permutation(np.flatnonzero(cohort.y == outcome))
        shuffled = (np.roll(c.codes[order], rng.integers(len(order) or 1)) for c in cohort.findings)
        by_chance += int(repeated_rows(shuffled, len(order)).sum())
    if repeats <= 2 * max(by_chance, _near_misses(cohort)) + 2:
        return []
    message = (
        f"{counted(repeats, 'row')} of {rows:,} {'is a duplicate' if repeats == 1 else 'are duplicates'} "
        "of an earlier row. If they are the same patients, validation will flatter the model."
    )
    leave = Remedy("Leave them out", options={"drop_duplicates": True})
    if repeats < rows / 10:
        return [Notice("duplicates", message, None, leave)]
    keep = Remedy("Take each row as a different patient", options={"independent_rows": True})
    doubt = (
        f"{repeats:,} of this model's {rows:,} training rows repeat another. If they are the same patients, "
        "its answers are too sure and its figures too good."
    )
    return [Notice("duplicates", message, None, leave, serious=True, alternatives=(keep,), doubt=doubt)]


def _near_misses(cohort: Cohort) -> int:
    """How many rows are one step from another in the finest finding. By chance, as many are twins."""
    finest, rows = max(cohort.findings, key=lambda column: column.distinct), len(cohort)
    steps = np.append(finest.codes.astype(np.int32), finest.codes.astype(np.int32) + 1)
    others = (np.tile(column.codes, 2) for column in cohort.findings if column is not finest)
    repeats = repeated_rows([steps, np.tile(cohort.y.astype(np.int16), 2), *others], 2 * rows)
    return int(repeats[rows:].sum() - repeats[:rows].sum())
