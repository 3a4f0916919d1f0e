"""Notices on columns that give the outcome away.

Only the user knows what is recorded before the outcome. The table can show which columns to ask about.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.phrases import name_words, named, quoted

GIVES_AWAY = 0.8  # shares of the outcome's entropy that one column explains
STRONG = 0.5
NOTABLE = 0.1
_FEWEST_ROWS = 20
_AFTERWARDS = re.compile(
    r"\b(death|died|dead|deceased|surviv\w*|surv|follow ?up|fu|time|los|slos|discharge\w*|outcome|autopsy)\b"
)


@dataclass(frozen=True)
class _Association:
    column: Column
    counts: NDArray[np.int64]  # states by outcomes; state 0 is a gap
    explained: float  # the share of the outcome's entropy


def leak_notices(cohort: Cohort, cuts: dict[str, tuple[float, ...]]) -> list[Notice]:
    """Notices on findings that give the outcome away, or may. `cuts` has every number's MDL cuts."""
    if len(cohort) < _FEWEST_ROWS:
        return []
    measured = [_association(column, cuts.get(column.name), cohort) for column in cohort.findings]
    found = sorted((each for each in measured if each), key=lambda association: -association.explained)
    target, doubtful = cohort.outcome.name, []
    notices: list[Notice] = []
    explained: set[str] = set()
    for association in found:
        name, share = association.column.name, association.explained
        if name in explained:
            continue
        later, ruled_out = (
            share >= NOTABLE and _sounds_later(association.column),
            _rules_out(association, cohort),
        )
        if share >= GIVES_AWAY or (later and (share >= STRONG or ruled_out)):
            copies = _recodings(association.column, cohort, explained) if len(notices) < 10 else []
            explained.update([name, *copies])
            notices.append(_leak(association, target, copies, ruled_out if share < STRONG else ""))
        # Among more findings than rows, some are strong by chance.
        elif later or ((share >= STRONG or ruled_out) and len(cohort.findings) < len(cohort)):
            doubtful.append(name)
    if doubtful := [name for name in doubtful if name not in explained]:
        one = len(doubtful) == 1
        message = (
            f"{named(doubtful, 10)} {'says' if one else 'each say'} a great deal about '{target}'. "
            f"Check that {'it is' if one else 'they are'} known before the outcome is."
        )
        notices.append(Notice("possible_leak", message, doubtful[0] if one else None, _exclude(doubtful)))
    return notices


def _leak(association: _Association, target: str, copies: list[str], ruled_out: str) -> Notice:
    name, counts = association.column.name, association.counts
    right = int(100 * counts.max(axis=1).sum() / counts.sum())
    why = ruled_out or f"alone, it gets {right}% of the rows right"
    message = f"'{name}' all but gives '{target}' away: {why}. Exclude it unless it is known beforehand."
    if copies:
        message += f" The same goes for {named(copies, 12)}, which can be worked out from it."
    return Notice("leak", message, name, _exclude([name, *copies]), serious=True)


def _exclude(names: list[str]) -> Remedy:
    return Remedy(
        "Exclude it" if len(names) == 1 else "Exclude them", {name: {"role": "excluded"} for name in names}
    )


def _association(column: Column, cuts: tuple[float, ...] | None, cohort: Cohort) -> _Association | None:
    if column.levels is None:
        states = column.codes.astype(np.intp) + 1
    else:
        states = np.append(np.searchsorted(cuts or (), column.levels, side="right") + 1, 0)[column.codes]
    classes = cohort.n_classes
    counts = np.bincount(states * classes + cohort.y, minlength=(states.max() + 1) * classes).reshape(
        -1, classes
    )
    rows, seen = counts.sum(axis=1), np.count_nonzero(counts.sum(axis=1))
    entropy = _entropy(counts.sum(axis=0))
    if seen < 2 or not entropy:
        return None
    information = entropy + _entropy(rows) - _entropy(counts)
    # A label seen once or twice "explains" its rows by chance, so those rows do not count.
    information -= entropy * rows[rows < 3].sum() / len(cohort)
    return _Association(column, counts, information / entropy)


def _entropy(counts: NDArray[np.int64]) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def _sounds_later(column: Column) -> bool:
    return any(
        _AFTERWARDS.search(name_words(text))
        for text in (column.name, column.settings.title, *column.labels[:20])
    )


def _rules_out(association: _Association, cohort: Cohort) -> str:
    """Words for a common label that always comes with one outcome, or "" if there is none."""
    if association.column.is_number:
        return ""
    counts, totals = association.counts, association.counts.sum(axis=0)
    rows, usual = counts.sum(axis=1), counts.argmax(axis=1)
    expected_others = rows * (1 - totals[usual] / len(cohort))
    pure = (counts.max(axis=1) == rows) & (expected_others >= 50) & (rows >= len(cohort) / 10)
    if not pure.any():
        return ""
    state = int(np.argmax(pure * rows))
    label = quoted(association.column.labels[state - 1]) if state else "empty"
    return f"wherever it is {label}, the outcome is {quoted(cohort.outcome.labels[usual[state]])}"


def _recodings(leak: Column, cohort: Cohort, explained: set[str]) -> list[str]:
    """The findings that are functions of a leaking one, such as a tick box for each of its values."""
    if leak.distinct > min(200, len(cohort) / 10):
        return []
    _, firsts, places = np.unique(leak.codes, return_index=True, return_inverse=True)
    model = firsts[places]  # for each row, the first with the same value
    return [
        column.name
        for column in cohort.findings
        if column is not leak
        and column.name not in explained
        and np.array_equal(column.codes, column.codes[model])
        and len(cohort) - column.counts().max() >= 10
    ]
