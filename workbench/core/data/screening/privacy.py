"""Decide which labels may leave the table, whatever their column is called."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.data.cells import GAP_WORDS, parse_number
from workbench.core.data.column import GAP, Column, read_column
from workbench.core.data.identifiers import names_a_vocabulary
from workbench.core.data.positive import NO, YES
from workbench.core.data.schema import ColumnSettings
from workbench.core.data.variable import POOLED
from workbench.core.phrases import plain_words

Patients = NDArray[np.integer[Any]]  # each row's patient

MANY_LABELS = 12
_BEYOND_CHANCE = 3.1  # standard deviations: one column of noise in a thousand passes
# Answers that any form offers say nothing of who gave them.
_STOCK_WORDS = YES | NO | {"male", "female", "m", "other", "unknown", "normal", "abnormal"}
_STOCK_WORDS |= {"low", "medium", "high", "mild", "moderate", "severe", "i", "ii", "iii", "iv"}
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d_a-zA-Z]")  # as in a name, and not in a code such as I21.4
_GRADE_OR_BAND = re.compile(
    r"-?\d\+?|10|[+-]{1,4}|[<>≤≥]=? ?\d\d?|\d\d?\+|[\[(]?\d\d? ?(-|–|to) ?\d{1,3}[\])]?"
)


def is_stock(label: str) -> bool:
    """Whether a label is a stock answer, such as yes, grade 3 or 40-49."""
    return len(label) < 15 and bool(_GRADE_OR_BAND.fullmatch(label) or plain_words(label) in _STOCK_WORDS)


def patients_by_label(column: Column, patients: Patients | None) -> NDArray[np.int64]:
    """How many patients have each label. With no `patients`, each row is one."""
    if patients is None:
        return column.counts()[:-1]
    known = column.codes != GAP
    pairs = np.unique(patients[known] * column.distinct + column.codes[known])
    return np.bincount(pairs % max(column.distinct, 1), minlength=column.distinct)


def with_private_labels(column: Column, patients: Patients | None, fewest: int) -> Column:
    """The column, marked with the labels that fewer than `fewest` patients have."""
    if column.is_number:
        return column
    rare = (column.counts()[:-1] < fewest).nonzero()[0]
    if patients is not None and not all(map(is_stock, column.labels)):
        rare = np.flatnonzero(patients_by_label(column, patients) < fewest)
    labels = (column.labels[at] for at in rare.tolist())
    private = frozenset(label for label in labels if not is_stock(label))
    return column if private == column.private else replace(column, private=private)


def with_private_spellings(column: Column, series: pd.Series, fewest: int) -> Column:
    """The column, also marked with the rare texts that were merged into a label or made a gap."""
    settings = column.settings
    texts = {text for text in (*settings.merges, *settings.gap_codes) if parse_number(text) is None}
    texts = {text for text in texts if not is_stock(text) and text.lower() not in GAP_WORDS}
    if not texts or column.is_number:
        return column
    raw = read_column(series, ColumnSettings(kind="label"))
    counts = dict(zip(raw.labels, raw.counts().tolist(), strict=False))
    fewest = fewest_patients(fewest, len(series))
    rare = {text for text in texts - set(column.labels) if 0 < counts.get(text, 0) < fewest}
    return replace(column, private=column.private | rare)


def stray_outcomes(target: Column, fewest: int) -> list[str]:
    """The phrases that one patient each has among common outcomes, which are likely to be remarks."""
    counts = target.counts()[:-1]
    lone = [target.labels[at] for at in np.flatnonzero(counts == 1) if " " in target.labels[at]]
    common = np.count_nonzero(counts >= fewest)
    stand_out = 1 < common == np.count_nonzero(counts) - len(lone) and 50 * len(lone) <= counts.sum()
    return lone if stand_out and not (target.numbered or target.settings.as_written) else []


def pooled(column: Column) -> Column:
    """The column with its private labels as one, so that anything may be shown of it."""
    if not column.private:
        return column
    shown = [POOLED if label in column.private else label for label in column.labels]
    labels = {label: at for at, label in enumerate(sorted(dict.fromkeys(shown), key=POOLED.__eq__))}
    codes = np.array([*map(labels.get, shown), GAP], column.codes.dtype)[column.codes]
    return replace(column, codes=codes, labels=tuple(labels), private=frozenset())


def fewest_patients(asked: int, patients: int) -> int:
    """How many must share a label. Among under thirty patients, a sixth of them is not rare."""
    return min(asked, max(2, patients // 6))


def is_many_valued(column: Column) -> bool:
    if column.is_number or column.distinct <= MANY_LABELS:
        return False
    return sum(not is_stock(column.labels[at]) for at in np.flatnonzero(column.counts()[:-1])) > MANY_LABELS


def could_be_names(header: str, labels: Iterable[str]) -> bool:
    """Whether a column holds many words, under a header that does not say that they are terms.

    A link to the outcome is no sign to the contrary: a first name tells of sex and age, and a doctor's of
    the ward.
    """
    words = sum(bool(_WORD.search(label)) and not is_stock(label) for label in labels)
    return words > MANY_LABELS and not names_a_vocabulary(header)


def earns_its_place(column: Column, y: NDArray[np.uint8], patients: Patients | None) -> bool:
    """Whether the labels that may be stored go with the outcome, by a χ² test on one row of each patient."""
    rows = np.flatnonzero(column.codes != GAP)
    if patients is not None:
        rows = rows[np.unique(patients[rows], return_index=True)[1]]
    shown = np.array([label not in column.private for label in column.labels])
    states, classes = np.where(shown, np.cumsum(shown), 0)[column.codes[rows]], int(y.max()) + 1
    each = None if column.weights is None else column.weights.counts[rows]
    counts = np.bincount(states * classes + y[rows], each, (shown.sum() + 1) * classes).astype(np.int64)
    return beyond_chance(counts.reshape(-1, classes))


def beyond_chance(counts: NDArray[np.int64]) -> bool:
    """Whether a two-way table shows an association, by Wilson and Hilferty's cube root of Pearson's χ²."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    # A cell that expects less than one patient would otherwise pass the test by itself.
    ratio = ((counts - expected) ** 2 / np.maximum(expected, 1)).sum() / freedom
    variance = 2 / (9 * freedom)
    return bool(np.cbrt(ratio) - 1 + variance > _BEYOND_CHANCE * np.sqrt(variance))
