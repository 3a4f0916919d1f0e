"""Find the rows that repeat an earlier row."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Codes, distinct_cells
from workbench.core.data.notice import Notice, Remedy
from workbench.core.phrases import counted

_MIXER = np.uint64(0x9E3779B97F4A7C15)

Keys = NDArray[np.uint64]


def repeated_rows(columns: Iterable[Codes], rows: int) -> NDArray[np.bool_]:
    """Which rows agree with an earlier one in every column, going by a 64-bit hash."""
    return pd.Index(_row_keys(columns, rows)).duplicated()


def duplicate_rows(cohort: Cohort, frame: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows repeat an earlier one. Rows that differ in an id, a date or the group do not."""
    columns = [*_identifying(cohort, frame), *(column.codes for column in cohort.findings)]
    return repeated_rows([*columns, cohort.y.astype(np.int16)], len(cohort))


def duplicate_notices(cohort: Cohort, frame: pd.DataFrame) -> list[Notice]:
    """A notice if far more rows repeat than different patients' would."""
    rows = len(cohort)
    if cohort.patients > rows:
        return []
    # By chance, as many rows are twins as are one step from another in the finest finding.
    finest = max(cohort.findings, key=lambda column: column.distinct)
    others = [cohort.y.astype(np.int16), *(c.codes for c in cohort.findings if c is not finest)]
    keys = _row_keys(others, rows).view(np.int64) + finest.codes
    steps = np.diff(np.sort(keys))
    repeats, near_misses = (int(np.count_nonzero(steps == step)) for step in (0, 1))
    if repeats and (identifying := _identifying(cohort, frame)):
        repeats = _repeats(_row_keys([*identifying, finest.codes, *others], rows))
    if repeats <= 2 * near_misses + 2 or repeats <= 2 * _repeats_by_chance(cohort) + 2:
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


def _identifying(cohort: Cohort, frame: pd.DataFrame) -> list[Codes]:
    """The columns beside the findings that tell patients apart."""
    compared = {cohort.outcome.name, *(column.name for column in cohort.findings)}
    others = (frame[name] for name in frame.columns if str(name) not in compared)
    # Of the columns that the user has excluded, only one of many values can be an id.
    return [
        distinct_cells(each)[0][cohort.rows]
        for each in others
        if each.name == cohort.group_name or each.name in cohort.set_aside or each.nunique() > len(frame) / 4
    ]


def _repeats_by_chance(cohort: Cohort) -> int:
    """How many rows repeat once the columns are shuffled within each outcome, as coarse findings will."""
    rng, repeats = np.random.default_rng(0), 0
    enough = 10_000 + 100 * max(column.distinct for column in cohort.findings)  # to show each one's shares
    for outcome in range(cohort.n_classes):
        if len(rows := np.flatnonzero(cohort.y == outcome)):
            sample = rng.permutation(rng.choice(rows, enough, replace=False) if len(rows) > enough else rows)
            shuffled = (_rotations(column.codes[sample], len(rows), rng) for column in cohort.findings)
            repeats += _repeats(_row_keys(shuffled, len(rows)))
    return repeats


def _rotations(codes: Codes, length: int, rng: np.random.Generator) -> Codes:
    """The codes over and over, each time from a random place, which is far quicker than shuffling them."""
    starts = len(codes) - rng.integers(len(codes), size=-(-length // len(codes)))
    return sliding_window_view(np.tile(codes, 2), len(codes))[starts].ravel()[:length]


def _repeats(keys: Keys) -> int:
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def _row_keys(columns: Iterable[Codes], rows: int) -> Keys:
    """A hash of each row, which is the same for equal rows alone."""
    keys = np.zeros(rows, np.uint64)
    for done, digits in enumerate(_packed(columns, rows), 1):
        keys += digits
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
        if done % 4 == 0 and not _repeats(keys):  # the other columns need not be read
            break
    return keys


def _packed(columns: Iterable[Codes], rows: int) -> Iterator[NDArray[np.uint32]]:
    """The columns as the digits of 32-bit numbers, which are fewer to hash."""
    digits, values = np.zeros(rows, np.uint32), 1
    for codes in columns:
        base = int(codes.max(initial=0)) - int(codes.min(initial=0)) + 1
        if values * base > 2**32:
            yield digits
            digits, values = np.zeros(rows, np.uint32), 1
        digits *= base
        np.add(digits, codes, out=digits, dtype=np.uint32, casting="unsafe")
        values *= base
    yield digits
