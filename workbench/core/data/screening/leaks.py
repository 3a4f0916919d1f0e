"""Find the columns that are known only after the outcome, or that may be.

A strong association alone sets nothing aside, since an honest test has one too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import cut_points
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.positive import NO
from workbench.core.data.screening.afterwards import Sound, is_death, is_readmission, sounds_later
from workbench.core.data.screening.privacy import beyond_chance
from workbench.core.parallel import parallel_map
from workbench.core.phrases import named, plain_words, quoted
from workbench.core.progress import Progress

GIVES_AWAY = 0.8  # shares of the outcome's entropy that one column explains
STRONG = 0.5
NOTABLE = 0.1
SET_ASIDE = ("follow_up", "after_outcome")  # the kinds of notice whose column is left out
STAND_IN = "\0outcome"  # a random outcome, to review a table that has none yet
_FEWEST_PATIENTS = 20
_NOTHING = NO | {"not applicable", "n a", "na", "alive"}


@dataclass(frozen=True)
class _Association:
    column: Column
    counts: NDArray[np.int64]  # states by outcomes; state 0 is a gap
    explained: float  # the share of the outcome's entropy
    rules_out: bool  # a common label always comes with one outcome
    sound: Sound | None

    @property
    def linked(self) -> bool:
        """Whether the column goes with the outcome beyond chance. The test is slow, so ask it last."""
        return beyond_chance(self.counts)


def leak_notices(cohort: Cohort, progress: Progress) -> list[Notice]:
    """Notices on findings that come after the outcome, that give it away, or that may."""
    if cohort.patients < _FEWEST_PATIENTS:
        return []
    columns = [column for column in cohort.findings if not column.settings.known_before]
    if cohort.outcome.name == STAND_IN:  # then only a name can tell
        columns = [column for column in columns if sounds_later(column)]
    measured = parallel_map(lambda c: _association(c, cohort), columns, progress, spread=len(cohort) > 20_000)
    found = sorted(measured, key=lambda association: -association.explained)
    death = is_death(cohort.outcome)
    later = {each.column.name: notice for each in found if (notice := _afterwards(each, cohort, death))}
    times = [c for c in columns if c.name in later and c.is_number and c.distinct > 20][:5]
    for column in (column for column in columns if column.name not in later):
        if time := next((time for time in times if _same_numbers(column, time)), None):
            why = f"mostly equals '{time.name}', which is known only afterwards"
            later[column.name] = _later_notice("after_outcome", column, why, cohort)
    return [*later.values(), *_questions([each for each in found if each.column.name not in later], cohort)]


def _afterwards(association: _Association, cohort: Cohort, death: bool) -> Notice | None:
    """A notice if both the column's name and its values, or its gaps alone, show that it comes later."""
    column, sound, outcome = association.column, association.sound, cohort.outcome
    timed = sound == "time" and (death or _ends_early(column, cohort))
    hinted = sound == "duration" or death
    if sound == "follow_up" or timed or (hinted and _shaped_like_follow_up(association, cohort)):
        why = "looks like the follow-up time, which is not known when a patient is first seen"
        return _later_notice("follow_up", column, why, cohort)
    telling = association.explained >= NOTABLE or association.rules_out
    if (sound == "event" and telling and association.linked) or (sound in ("event", "stay") and death):
        return _later_notice("after_outcome", column, "looks like a record of what happened later", cohort)
    if label := _only_filled_for(association, cohort):
        why = f"is filled in only where '{outcome.name}' is {quoted(label)}"
        return _later_notice("after_outcome", column, why, cohort)
    return None


def _later_notice(kind: str, column: Column, why: str, cohort: Cohort) -> Notice:
    name = column.name
    if column.settings.role == "auto":
        remedy = Remedy("Use it anyway", {name: {"role": "finding"}})
        timed = Remedy("Learn the risk by a set time", {name: {"role": "time"}}, ask="horizon")
        offers = (timed,) if kind == "follow_up" and not cohort.outcome.horizon else ()
        return Notice(kind, f"'{name}' {why}. It is set aside.", name, remedy, alternatives=offers)
    return _question("leak", f"'{name}' {why}.", [name], cohort)


def _questions(found: list[_Association], cohort: Cohort) -> list[Notice]:
    """Notices on the columns that only the user can place in time."""
    target, notices, explained = cohort.outcome.name, list[Notice](), set[str]()
    suspect, strong = [], []
    for association in found:
        column, share, sound = association.column, association.explained, association.sound
        if column.name in explained:
            continue
        later = sound not in (None, "forecast", "duration") and not (
            sound == "stay" and is_readmission(cohort.outcome)
        )
        if share >= GIVES_AWAY:
            copies = _recodings(column, cohort, explained) if len(notices) < 10 else []
            explained.update([column.name, *copies])
            right = int(100 * association.counts.max(axis=1).sum() / association.counts.sum())
            message = f"'{column.name}' all but gives '{target}' away: alone, it gets {right}% right."
            if copies:
                message += f" The same goes for {named(copies, 12)}, which can be worked out from it."
            notices.append(_question("leak", message, [column.name, *copies], cohort))
        elif association.linked if later else _shaped_like_follow_up(association, cohort):
            suspect.append(column.name)
        elif (sound == "forecast" and share >= NOTABLE) or (
            (share >= STRONG or association.rules_out) and len(cohort.findings) < len(cohort)
        ):
            strong.append(column.name)
    if suspect := [name for name in suspect if name not in explained]:
        message = f"{named(suspect, 10)} may have been recorded after '{target}' was known."
        notices.append(_question("possible_leak", message, suspect, cohort))
    if strong := [name for name in strong if name not in explained]:
        one = len(strong) == 1
        message = (
            f"{named(strong, 10)} {'says' if one else 'each say'} a great deal about '{target}'. "
            f"Check that {'it is' if one else 'they are'} known before the outcome is."
        )
        notices.append(Notice("possible_leak", message, strong[0] if one else None, _exclude(strong)))
    return notices


def _question(kind: str, message: str, names: list[str], cohort: Cohort) -> Notice:
    """A warning with both answers, and the doubt that a model carries until one is given."""
    it_is = "it is" if len(names) == 1 else "they are"
    confirm = Remedy("Confirm as known beforehand", {name: {"known_before": True} for name in names})
    doubt = (
        f"This model uses {{}}, which may be known only after '{cohort.outcome.name}' is. "
        "If so, its answers and its figures are too good."
    )
    return Notice(
        kind,
        f"{message} Unless {it_is} known beforehand, the model will look better than it is.",
        names[0] if kind == "leak" or len(names) == 1 else None,
        _exclude(names),
        serious=True,
        alternatives=(confirm,),
        doubt=doubt,
    )


def _exclude(names: list[str]) -> Remedy:
    return Remedy(
        "Exclude it" if len(names) == 1 else "Exclude them", {name: {"role": "excluded"} for name in names}
    )


def _crossed(states: NDArray[np.intp], size: int, cohort: Cohort) -> NDArray[np.int64]:
    """Patients by state and outcome, for so many states."""
    classes, patients = cohort.n_classes, cohort.weights.counts if cohort.weights else None
    cells = np.bincount(states * classes + cohort.y, patients, size * classes)
    return cells.astype(np.int64, copy=False).reshape(size, classes)


def _association(column: Column, cohort: Cohort) -> _Association:
    if column.levels is None:
        counts = _crossed(np.add(column.codes, 1, dtype=np.intp), column.distinct + 1, cohort)
    elif cuts := cut_points(column, cohort.y, cohort.n_classes):
        states = np.append(np.searchsorted(cuts, column.levels, side="right") + 1, 0)[column.codes]
        counts = _crossed(states, len(cuts) + 2, cohort)
    else:
        counts = _crossed((~column.gaps).astype(np.intp), 2, cohort)
    # On a table of a few cells, lists are several times as quick as arrays.
    table = [row for row in counts.tolist() if any(row)]
    rules_out = not column.is_number and _rules_out(table, cohort)
    return _Association(column, counts, _explained(table, cohort), rules_out, sounds_later(column))


def _explained(table: list[list[int]], cohort: Cohort) -> float:
    """The share of the outcome's entropy that the states explain."""
    if len(table) < 2 or not (entropy := _information(cohort.outcome.counts)):
        return 0
    # A label seen once or twice "explains" its rows by chance, so those rows do not count.
    rare = sum(rows for rows in map(sum, table) if rows < 3)
    return 1 - math.fsum(map(_information, table)) / entropy - rare / cohort.patients


def _information(counts: Sequence[int]) -> float:
    """The entropy of some patients' outcomes, times their number."""
    total = sum(counts)
    return sum([count * math.log(total / count) for count in counts if count])


def _expected_others(row: list[int], cohort: Cohort) -> float:
    """How many of these patients would, by chance, have another outcome than their commonest."""
    return sum(row) * (1 - cohort.outcome.counts[row.index(max(row))] / cohort.patients)


def _rules_out(table: list[list[int]], cohort: Cohort) -> bool:
    return any(
        max(row) == sum(row) >= cohort.patients / 10 and _expected_others(row, cohort) >= 50 for row in table
    )


def _only_filled_for(association: _Association, cohort: Cohort) -> str | None:
    """The one outcome whose patients alone have a value, as only the dead have a cause of death."""
    column, totals = association.column, cohort.outcome.counts
    if column.distinct < 2:  # a tick or nothing, which may be a decisive sign
        return None
    without, least = association.counts[0].tolist(), 0.3
    if not any(without) and column.distinct > 3:  # perhaps "none" or 0 stands in for the gaps
        nothing = [at + 1 for at, label in enumerate(column.labels[:50]) if plain_words(label) in _NOTHING]
        if nothing:
            without = association.counts[nothing].sum(axis=0).tolist()
        elif column.levels is not None and column.levels[0] == 0:
            without = _crossed((column.codes > 0).astype(np.intp), 2, cohort)[0].tolist()
        least = 0.99
    if not any(without):
        return None
    having = [total - lacking for total, lacking in zip(totals, without, strict=True)]
    usual, expected_others = having.index(max(having)), _expected_others(having, cohort)
    only = expected_others >= 10 and sum(having) - having[usual] <= expected_others / 50
    return cohort.outcome.labels[usual] if only and having[usual] >= least * totals[usual] else None


def _by_outcome(column: Column, cohort: Cohort) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A number's values among the patients with the positive outcome, and among the others."""
    numbers, known = column.numbers, ~column.gaps
    event = cohort.y == cohort.outcome.labels.index(cohort.positive)
    return numbers[known & event], numbers[known & ~event]


def _ends_early(column: Column, cohort: Cohort) -> bool:
    """Whether a time is clearly shorter for one outcome, as it is where an event ends the follow-up."""
    known, numbers = ~column.gaps, column.numbers
    states = np.where(known, 1 + (numbers > np.median(numbers[known])), 0) if known.any() else known * 0
    return beyond_chance(_crossed(states, 3, cohort)[1:])


def _shaped_like_follow_up(association: _Association, cohort: Cohort) -> bool:
    """Whether numbers crowd towards 0 for the events, and run evenly up to an end for the others."""
    column, levels = association.column, association.column.levels
    if levels is None or column.distinct < 30 or levels[0] < 0 or cohort.n_classes > 2:
        return False
    if levels[-1] <= 100 and association.sound != "duration":  # a score or a share has an end too
        return False
    if not association.explained or not association.linked:
        return False
    events, others = _by_outcome(column, cohort)
    if min(len(events), len(others)) < 20:
        return False
    end, middle = others.max(), np.median(others)
    crowded = np.quantile(events, 0.1) < end / 12 and np.median(events) < 0.75 * middle
    # A measurement thins out towards its greatest value. A study just stops.
    return bool(crowded and np.quantile(others, 0.9) > 0.8 * end and events.max() <= 1.05 * end)


def _same_numbers(column: Column, time: Column) -> bool:
    if not column.is_number or column.distinct <= 20:
        return False
    ours, theirs = column.numbers, time.numbers
    return bool(((ours == theirs) & (theirs > 0)).mean() > 0.5)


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
        and cohort.patients - column.counts().max() >= 10
    ]
