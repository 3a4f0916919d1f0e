"""Everything that the user should know about a table before learning from it."""

import numpy as np
import pandas as pd
from msgspec.structs import replace

from workbench.core.data.cohort import Cohort, prepare
from workbench.core.data.column import Column, read_column
from workbench.core.data.cuts import cut_points
from workbench.core.data.duplicates import repeated_rows
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.notices.brief import brief
from workbench.core.data.notices.columns import (
    emptiness_notices,
    group_notices,
    integer_code_notices,
    mixed_notices,
)
from workbench.core.data.notices.gaps import gap_word_notices, suspected_gap_codes
from workbench.core.data.notices.leaks import leak_notices
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.phrases import counted, listed, quoted
from workbench.core.progress import SILENT, Progress

SAMPLE = 50_000  # rows enough to show a leak
RARE_ROWS = 10
RARE_SHARE = 0.01
FLATTERING = ("possible_leak", "group", "duplicates")  # the first notices to show after the serious ones
_STAND_IN = "\0outcome"


def review(
    source: Source, schema: Schema, progress: Progress = SILENT, cohort: Cohort | None = None
) -> list[Notice]:
    """All notices, the serious first. A missing or unfit outcome raises nothing.

    Pass the `cohort` if it has been prepared already.
    """
    progress = progress.part(0, 1, "Checking the columns")
    frame = source.frame
    notices = [notice for notice in source.notices if _still_holds(notice, schema)]
    if cohort is None and schema.target is not None:
        try:
            cohort = prepare(frame, schema, progress=progress.part(0, 0.5))
        except WorkbenchError as error:
            notices.append(Notice("outcome", error.message, schema.target, serious=True))
    if cohort is not None:
        notices += gap_word_notices(frame[cohort.outcome.name], schema.column(cohort.outcome.name))
        notices += _outcome_notices(cohort, schema, progress.part(0.5, 0.75))
    else:
        cohort = _without_outcome(frame, schema, progress.part(0, 0.75))
    if cohort is not None:
        # Which rows are duplicates depends on the outcome too.
        stand_in = cohort.outcome.name == _STAND_IN
        notices += [n for n in cohort.notices if not (stand_in and n.kind == "duplicates_dropped")]
        found = parallel_map(
            lambda column: _column_notices(column, frame[column.name], cohort),
            cohort.findings,
            progress.part(0.75, 0.9),
            spread=len(cohort) > SAMPLE,
        )
        notices += [notice for some in found for notice in some]
        if schema.group is None:
            notices += _group_offers(frame, schema, cohort)
        notices += [] if schema.drop_duplicates else _duplicate_notices(cohort, progress)
    progress(1)
    return sorted(brief(notices), key=lambda notice: (not notice.serious, notice.kind not in FLATTERING))


def _still_holds(notice: Notice, schema: Schema) -> bool:
    """Whether a notice from reading stays. It goes once its column is excluded, or its remedy is taken."""
    if notice.column is not None and schema.column(notice.column).role == "excluded":
        return notice.kind in ("row_names", "odd_dates")
    return not (notice.remedy and notice.remedy.changes) or notice.remedy.apply(schema) != schema


def _without_outcome(frame: pd.DataFrame, schema: Schema, progress: Progress) -> Cohort | None:
    """The findings as learning would see them, prepared against a stand-in for the outcome."""
    frame = pd.concat([frame, pd.Series(np.arange(len(frame)) % 2, frame.index, name=_STAND_IN)], axis=1)
    try:
        return prepare(frame, replace(schema, target=_STAND_IN, positive=None), progress=progress)
    except WorkbenchError:  # one row, or nothing but identifiers
        return None


def _column_notices(column: Column, series: pd.Series, cohort: Cohort) -> list[Notice]:
    name, settings = column.name, column.settings
    # A DataFrame's labels come as text, where a file's come as categories.
    labels = series.astype("category") if series.dtype == "str" and not column.is_number else series
    notices = emptiness_notices(column) + gap_word_notices(labels, settings) + suspected_gap_codes(column)
    notices += integer_code_notices(column) + mixed_notices(column, series)
    if column.is_number and settings.cut_method in ("frequency", "width"):
        intervals = len(cut_points(column, cohort.y, cohort.n_classes)) + 1
        if intervals < settings.intervals:
            message = (
                f"The values of '{name}' allow {counted(intervals, 'interval')}, not {settings.intervals}."
            )
            notices.append(Notice("fewer_intervals", message, name))
    return notices


def _outcome_notices(cohort: Cohort, schema: Schema, progress: Progress) -> list[Notice]:
    sample = cohort
    if len(cohort) > SAMPLE:
        sample = cohort.take(np.sort(np.random.default_rng(0).choice(len(cohort), SAMPLE, replace=False)))
    numbers = [at for at, column in enumerate(cohort.findings) if column.is_number]

    def examine(at: int) -> tuple[tuple[float, ...], bool]:
        """A number's cuts in the sample, and whether MDL leaves it whole."""
        column = cohort.findings[at]
        cuts = cut_points(sample.findings[at], sample.y, sample.n_classes)
        uncut = (
            not cuts and column.settings.cut_method == "mdl" and np.count_nonzero(column.counts()[:-1]) > 1
        )
        return cuts, bool(uncut) and (sample is cohort or not cut_points(column, cohort.y, cohort.n_classes))

    names = [cohort.findings[at].name for at in numbers]
    examined = dict(
        zip(names, parallel_map(examine, numbers, progress, spread=sample is not cohort), strict=True)
    )
    notices = leak_notices(sample, {name: cuts for name, (cuts, _) in examined.items()})
    for name in (name for name, (_, uncut) in examined.items() if uncut):
        message = f"MDL found no cut in '{name}', so the model will not use it."
        remedy = Remedy("Cut by equal frequency", {name: {"cut_method": "frequency"}})
        notices.append(Notice("no_cut", message, name, remedy))
    return notices + _rare_outcome_notices(cohort, schema)


def _rare_outcome_notices(cohort: Cohort, schema: Schema) -> list[Notice]:
    outcome = cohort.outcome
    limit = max(RARE_ROWS, min(100, RARE_SHARE * len(cohort)))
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


def _group_offers(frame: pd.DataFrame, schema: Schema, cohort: Cohort) -> list[Notice]:
    """An offer of a group column. There is at most one, since a table has one group."""
    identifiers = [
        notice.column for notice in cohort.notices if notice.kind == "identifier" and notice.column
    ]
    # A REDCap export's record id is excluded from the start, and recurs in a longitudinal project.
    first = str(frame.columns[0])
    if schema.column(first).role == "excluded" and first.lower().endswith("id"):
        identifiers.append(first)
    offers = [
        notice
        for name in identifiers
        if _recurs(frame[name])
        for notice in group_notices(read_column(frame[name], schema.column(name)), True)
    ]
    offers += [notice for column in cohort.findings for notice in group_notices(column, False)]
    return sorted(offers, key=lambda notice: not notice.serious)[:1]


def _recurs(series: pd.Series) -> bool:
    """Whether values recur, judged without cleaning what may be a million different labels."""
    return len(series.unique()) < 0.98 * len(series)


def _duplicate_notices(cohort: Cohort, progress: Progress) -> list[Notice]:
    columns = [column.codes for column in cohort.findings]
    if cohort.outcome.name != _STAND_IN:
        columns.append(cohort.y.astype(np.int16))
    rows = len(cohort)
    repeats = int(repeated_rows(columns, rows).sum())
    progress()
    if not repeats:
        return []
    # With a few coarse findings, different patients are bound to agree. Shuffled columns show how often.
    rng = np.random.default_rng(0)
    order = rng.permutation(rows)
    by_chance = repeated_rows((np.roll(codes[order], rng.integers(rows)) for codes in columns), rows).sum()
    if repeats <= 2 * by_chance:
        return []
    message = (
        f"{counted(repeats, 'row')} of {rows:,} {'is a duplicate' if repeats == 1 else 'are duplicates'} "
        "of an earlier row. If they are the same patients, validation will flatter the model."
    )
    remedy = Remedy("Leave them out", {}, {"drop_duplicates": True})
    return [Notice("duplicates", message, None, remedy, serious=repeats >= rows / 10)]
