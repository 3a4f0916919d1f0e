"""Everything that the user should know about a table before learning from it."""

from itertools import compress

import numpy as np
import pandas as pd
from msgspec.structs import replace

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.cuts import cut_points
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.notices.brief import brief
from workbench.core.data.notices.columns import (
    emptiness_notices,
    integer_code_notices,
    mixed_notices,
    site_notices,
)
from workbench.core.data.notices.gaps import gap_word_notices, may_hold_gap_words
from workbench.core.data.preparation import prepare
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.data.screening.leaks import STAND_IN
from workbench.core.data.screening.screen import SAMPLE, sample_of
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.phrases import counted, listed, quoted
from workbench.core.progress import SILENT, Progress

RARE_ROWS = 10
RARE_SHARE = 0.01
# The first notices to show after the serious ones.
FIRST = (
    "positive",
    "count",
    "possible_count",
    "possible_weight",
    "outcome_source",
    "follow_up",
    "after_outcome",
    "group",
    "possible_leak",
    "duplicates",
)
_ALWAYS_SHOWN = ("row_names", "odd_dates", "outcome")
_NEED_AN_OUTCOME = ("duplicates_dropped", "many_labels", "leak", "possible_leak", "after_outcome")


def review(
    source: Source,
    schema: Schema,
    progress: Progress = SILENT,
    cohort: Cohort | None = None,
    *,
    needs_cuts: bool = True,
) -> list[Notice]:
    """All notices, the serious first. A missing or unfit outcome raises nothing.

    Pass the `cohort` if it has been prepared already. A learner that `needs_cuts` loses a number with none.
    """
    progress = progress.part(0, 1, "Checking the columns")
    frame = source.frame
    notices = [notice for notice in source.notices if _still_holds(notice, schema)]
    if cohort is None and schema.target is not None:
        try:
            cohort = prepare(frame, schema, progress=progress.part(0, 0.5))
        except WorkbenchError as error:
            notices.append(
                Notice("outcome", error.message, schema.target, serious=True, alternatives=error.remedies)
            )
    if cohort is None:
        cohort = without_outcome(frame, schema, progress.part(0, 0.75))
    elif cohort.outcome.name != STAND_IN:
        notices += gap_word_notices(frame[cohort.outcome.name], schema.column(cohort.outcome.name))
        notices += _uncut_notices(cohort, progress.part(0.5, 0.75)) if needs_cuts else []
        notices += _positive_notices(cohort) + _rare_outcome_notices(cohort, schema)
    if cohort is not None:
        # What reading says of an identifier could quote it.
        personal = {name for name, kind in cohort.set_aside.items() if kind in ("identifier", "many_labels")}
        notices = [n for n in notices if n.column not in personal or n.kind in _ALWAYS_SHOWN]
        stand_in = cohort.outcome.name == STAND_IN
        notices += [n for n in cohort.notices if not (stand_in and n.kind in _NEED_AN_OUTCOME)]
        dtypes = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
        found = parallel_map(
            lambda column: _column_notices(column, frame, dtypes[column.name], cohort),
            cohort.findings,
            progress.part(0.75, 1),
            spread=len(cohort) > SAMPLE,
        )
        notices += [notice for some in found for notice in some]
        if cohort.groups is None:
            notices += [notice for column in cohort.findings for notice in site_notices(column)][:1]
    progress(1)
    return sorted(brief(notices), key=lambda notice: (not notice.serious, notice.kind not in FIRST))


def _still_holds(notice: Notice, schema: Schema) -> bool:
    """Whether a notice from reading stays. It goes once its column is excluded, or its remedy is taken."""
    if notice.column is not None and schema.column(notice.column).role == "excluded":
        return notice.kind in _ALWAYS_SHOWN
    if not (notice.remedy and (changes := notice.remedy.changes)):
        return True
    own = replace(schema, columns={name: schema.columns[name] for name in changes if name in schema.columns})
    return notice.remedy.apply(own) != own


def without_outcome(frame: pd.DataFrame, schema: Schema, progress: Progress) -> Cohort | None:
    """The findings as learning would see them, prepared against a stand-in for the outcome."""
    frame = pd.concat(
        [frame, pd.Series(np.random.default_rng(0).permutation(len(frame)) % 2, frame.index, name=STAND_IN)],
        axis=1,
    )
    schema = schema.with_role(schema.time, "excluded") if schema.time else schema
    try:
        return prepare(
            frame, replace(schema, target=STAND_IN, positive=None, horizon=None), progress=progress
        )
    except WorkbenchError:  # one row, or nothing but identifiers
        return None


def _column_notices(column: Column, frame: pd.DataFrame, dtype: object, cohort: Cohort) -> list[Notice]:
    name, settings = column.name, column.settings
    notices = emptiness_notices(column) + integer_code_notices(column)
    if not column.is_number and may_hold_gap_words(column.labels, settings):
        # A DataFrame's labels come as text, where a file's come as categories.
        notices += gap_word_notices(
            frame[name].astype("category") if dtype == "str" else frame[name], settings
        )
    notices += mixed_notices(column, dtype)
    if column.is_number and settings.cut_method in ("frequency", "width"):
        intervals = len(cut_points(column, cohort.y, cohort.n_classes)) + 1
        if intervals < settings.intervals:
            message = (
                f"The values of '{name}' allow {counted(intervals, 'interval')}, not {settings.intervals}."
            )
            notices.append(Notice("fewer_intervals", message, name))
    return notices


def _uncut_notices(cohort: Cohort, progress: Progress) -> list[Notice]:
    """Notices on the numbers that MDL leaves whole, which a network of intervals then cannot use."""
    sample = sample_of(cohort)

    def is_uncut(at: int) -> bool:
        column = cohort.findings[at]
        if not column.is_number or column.settings.cut_method != "mdl":
            return False
        if np.count_nonzero(column.counts()[:-1]) < 2 or cut_points(
            sample.findings[at], sample.y, sample.n_classes
        ):
            return False
        return sample is cohort or not cut_points(column, cohort.y, cohort.n_classes)

    uncut = parallel_map(is_uncut, range(len(cohort.findings)), progress, spread=sample is not cohort)
    return [
        Notice(
            "no_cut",
            f"'{column.name}' shows no clear link to '{cohort.outcome.name}' by itself, "
            "so the network leaves it out.",
            column.name,
            Remedy("Use it anyway, in four bands", {column.name: {"cut_method": "frequency"}}),
        )
        for column in compress(cohort.findings, uncut)
    ]


def _rare_outcome_notices(cohort: Cohort, schema: Schema) -> list[Notice]:
    outcome = cohort.outcome
    limit = max(RARE_ROWS, min(100, RARE_SHARE * cohort.patients))
    rare = {label: rows for label, rows in zip(outcome.labels, outcome.counts, strict=True) if rows < limit}
    if not rare:
        return []
    each = listed([f"{quoted(label)} in {counted(rows, 'row')}" for label, rows in rare.items()])
    message = f"'{outcome.name}' is {each} only. That is too few to learn or to validate well."
    remedy = None
    if outcome.size - len(rare) >= 2 and schema.positive not in rare:
        merged = [alias for alias, label in outcome.aliases.items() if label in rare]
        codes = (*schema.column(outcome.name).gap_codes, *rare, *merged)
        remedy = Remedy("Leave those rows out", {outcome.name: {"gap_codes": codes}})
    return [Notice("rare_outcome", message, outcome.name, remedy)]


def _positive_notices(cohort: Cohort) -> list[Notice]:
    outcome = cohort.outcome
    if cohort.positive_known or outcome.size > 2:
        return []
    first, second = (
        Remedy(f"It is {quoted(label)}", options={"positive": label}) for label in outcome.labels
    )
    message = (
        f"Which value of '{outcome.name}' is the condition that you are looking for? Until you say, "
        f"sensitivity refers to {quoted(cohort.positive)}, and no threshold can be set."
    )
    return [Notice("positive", message, outcome.name, first, alternatives=(second,))]
