"""Find the column that names a patient who has several rows, whatever it is called."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.column import GAP, Codes, Column
from workbench.core.data.duplicates import repeated_rows
from workbench.core.data.identifiers import names_a_patient, names_a_site, names_part_of_a_person

_MOST_COLUMNS = 100  # that are tried, and that each is compared with
_MOST_VISITS = 50  # of a patient, on average
_MOST_PAIRS = 2000
_VISIT = re.compile(r"(.*\w)[-_./ ][^\W\d_]{0,5}\d{1,2}")  # P017-2, or S01_visit3


def find_patient(
    identifiers: Sequence[Column], findings: Sequence[Column], y: NDArray[np.uint8]
) -> Column | None:
    """The column whose recurring values are patients: by its name, else by how alike its rows are."""
    recurring = [column for column in identifiers if _repeats(column)]
    named = [c for c in (*recurring, *findings) if names_a_patient(c.name) and c.distinct > 2 and _repeats(c)]
    if named := [column for column in named if column in recurring or _largest(column) <= len(y) / 3]:
        return max(named, key=lambda column: column.distinct)
    others = findings[:_MOST_COLUMNS]
    likely = [c for c in recurring if _repeats(c) >= max(2, len(y) / 50) and _largest(c) <= len(y) / 5]
    likely = [c for c in likely if not names_part_of_a_person(c.name) or any(_fixed_by(c, others, y))]
    likely += [column for column in others if _is_patient(column, others, y)]
    if likely:
        return max(likely, key=lambda column: column.distinct)
    stems = filter(None, map(_without_visit, identifiers))
    return next((stem for stem in stems if any(_fixed_by(stem, others, y))), None)


def _repeats(column: Column) -> int:
    """The rows that have an earlier row's value."""
    counts = column.counts()[:-1]
    return int(counts.sum() - np.count_nonzero(counts))


def _largest(column: Column) -> int:
    return int(column.counts()[:-1].max())


def _is_patient(column: Column, others: Sequence[Column], y: NDArray[np.uint8]) -> bool:
    """Whether a column that passed for a finding has many values of a few rows each, which are alike."""
    if column.distinct < 10 or column.settings.role != "auto":
        return False
    levels, counts = column.levels, column.counts()[:-1]
    values, rows = np.count_nonzero(counts), int(counts.sum())
    if values < 10 or rows < 0.9 * len(y) or not 1.2 <= rows / values <= _MOST_VISITS:
        return False
    if levels is not None and ((levels % 1).any() or levels[0] < 0):
        return False
    in_runs = np.count_nonzero(np.diff(column.codes)) < 1.1 * values
    even = counts.max() <= max(rows / 30, 3 * rows / values)
    if levels is not None:
        numbered = levels[0] % 100 <= 1 and np.ptp(levels) < 1.5 * values
        if numbered and in_runs and even and values >= 20 and column is others[0]:
            return True
    fixed, outcome = _fixed_by(column, others, y)
    if levels is not None:
        if fixed + outcome < (1 if numbered or in_runs or levels[0] >= 1000 else 3):
            return False
        # Among duplicated rows, any fine measurement fixes all the rest.
        if repeated_rows((each.codes for each in others), len(y)).sum() > 0.9 * _repeats(column):
            return False
    if not even:  # as diagnoses and drugs are, which fix a class or a price too
        return fixed + outcome >= 3 and counts.max() <= rows / 8
    many = values >= 20 and rows / values <= 20
    return bool(fixed or (outcome and (many or in_runs)) or (in_runs and many and levels is None))


def _fixed_by(column: Column, others: Sequence[Column], y: NDArray[np.uint8]) -> tuple[int, bool]:
    """How many other columns stay the same within this one's values, and whether the outcome does."""
    order = np.argsort(column.codes, kind="stable")
    codes = column.codes[order]
    same = codes[1:] == codes[:-1]
    within = np.flatnonzero(same & (codes[1:] != GAP))
    within, between = within[:: len(within) // _MOST_PAIRS + 1], np.flatnonzero(~same)[:_MOST_PAIRS]

    def is_fixed(other: Codes | NDArray[np.uint8], may_be_sorted: bool = False) -> bool:
        if len(within) < 8 or (other[order[within]] == other[order[within + 1]]).mean() < 0.95:
            return False
        chance = ((np.bincount(other.astype(np.intp) + 1) / len(other)) ** 2).sum()
        if chance > 0.8 or (1 - chance) * len(within) < 6:
            return False
        # A band of ages or a chapter of codes follows the column's own order, and says nothing new.
        steps = np.sign(other[order[between + 1]].astype(np.intp) - other[order[between]])
        values = len(np.unique(other))
        ordered = np.count_nonzero(steps) < values + 2 and values < 0.9 * column.distinct
        renamed = values >= 0.9 * column.distinct and (not column.is_number or abs(steps.mean()) > 0.8)
        return may_be_sorted or not (ordered or renamed)

    fixed = sum(is_fixed(other.codes) for other in others if other.name != column.name)
    return fixed, is_fixed(y, may_be_sorted=not column.is_number)


def _without_visit(column: Column) -> Column | None:
    """An identifier such as P017-2 without the number of the visit, if what is left recurs."""
    if column.is_number or not all(map(_VISIT.fullmatch, column.labels[:50])):
        return None
    stems = [found[1] if (found := _VISIT.fullmatch(label)) else label for label in column.labels]
    labels, places = np.unique(stems, return_inverse=True)
    if len(labels) < 10 or not 1.2 <= len(stems) / len(labels) <= 30:
        return None
    return replace(column, codes=np.append(places, GAP)[column.codes], labels=tuple(labels.tolist()))


def is_another_key(column: Column, patient: Column) -> bool:
    """Whether a column is the patient's, or holds a long whole number that each patient has alone."""
    levels = column.levels
    if column.name == patient.name:
        return True
    if levels is None or column.distinct < 0.9 * patient.distinct or (levels % 1).any() or levels[0] < 10_000:
        return False
    pairs = np.unique(patient.codes.astype(np.int64) * (column.distinct + 1) + column.codes)
    return len(pairs) <= 1.05 * patient.distinct and bool((levels % 10).any())


def group_numbers(column: Column) -> NDArray[np.int64]:
    """Each row's group. A row with none is a group of its own."""
    groups = column.codes.astype(np.int64)
    groups[column.gaps] = column.distinct + np.arange(np.count_nonzero(column.gaps))
    return groups


def are_patients(groups: NDArray[np.int64], name: str) -> bool:
    """Whether groups are many and small, as patients are and sites are not."""
    count = len(np.unique(groups))
    return count >= 10 and len(groups) <= _MOST_VISITS * count and not names_a_site(name)
