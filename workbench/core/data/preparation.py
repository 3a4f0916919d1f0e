"""From a table and its schema to a cohort. Nothing is fitted here."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import UNSET
from numpy.typing import NDArray

from workbench.core.data.coding import named_labels
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.duplicates import duplicate_notices, duplicate_rows
from workbench.core.data.flow import filtered
from workbench.core.data.formulas.lineage import with_inputs, without_outcome_sources
from workbench.core.data.identifiers import all_different, looks_like_identifier
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.notices.columns import stray_text_notices
from workbench.core.data.outcome import choose_positive, outcome_variable, read_outcome
from workbench.core.data.schema import Schema
from workbench.core.data.screening.counts import weight_offers
from workbench.core.data.screening.measurements import read_measured
from workbench.core.data.screening.patients import find_patient, group_numbers
from workbench.core.data.screening.privacy import stray_outcomes, with_private_spellings
from workbench.core.data.screening.screen import identifier_notice, screen
from workbench.core.data.variable import POOLED
from workbench.core.data.weighing import weigh_outcome
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.phrases import counted, named
from workbench.core.progress import SILENT, Progress

_MOST_EXCLUDED = 50  # that are read in search of the patient


def prepare(frame: pd.DataFrame, schema: Schema, table_hash: str = "", progress: Progress = SILENT) -> Cohort:
    """Filter the rows, clean the columns, and take the safe readings. The frame has its derived columns."""
    progress()
    _check_names(frame, schema)
    assert schema.target is not None
    target = read_outcome(frame[schema.target], schema.column(schema.target))
    progress()
    flow = filtered(frame, schema)
    unknown = flow.kept & target.gaps
    flow.exclude(unknown, f"No '{schema.target}' recorded")
    weighed, target, horizon = weigh_outcome(frame, schema, target, flow)
    rows, told = weighed.rows, np.flatnonzero(flow.kept | unknown)
    stray = [] if weighed.count else stray_outcomes(target.take(rows), schema.min_patients)
    if stray and schema.positive not in stray:
        return _without_outcomes(stray, frame, schema, table_hash, progress)
    target = with_private_spellings(target, frame[schema.target], schema.min_patients)
    outcome, y, notices = outcome_variable(target.take(told) if flow.steps else target)
    outcome = replace(outcome, horizon=horizon or UNSET)
    progress()
    notices += [*weighed.notices, *weight_offers(frame, schema, weighed.count)]
    progress()
    names = [name for name in frame.columns.tolist() if name not in (schema.target, weighed.count)]
    findings, identifiers, aside, remarks = _read_columns(frame, names, schema, rows, progress.part(0, 0.6))
    group = schema.group
    groups = None if group is None else group_numbers(read_column(frame[group], schema.column(group)))[rows]
    positive, known = choose_positive(outcome, horizon.event if horizon else schema.positive)
    cohort = Cohort(findings, outcome, y, groups, rows, positive, table_hash, (*notices, *remarks), group)
    cohort = replace(cohort, positive_known=known).setting_aside(aside)
    if weighed.weights is not None:
        cohort = cohort.weighed(np.arange(len(rows)), weighed.weights)
    if weighed.count is not None and schema.count is None:
        cohort = replace(cohort, set_aside=cohort.set_aside | {weighed.count: "count"})
    cohort = without_outcome_sources(cohort, schema, frame.columns.tolist())
    cohort = with_inputs(screen(cohort, identifiers, schema, progress.part(0.6, 1)), schema, frame)
    if not cohort.findings:
        why = [notice for notice in cohort.notices if notice.column in cohort.set_aside][:5]
        message = f"The table has no findings to learn '{schema.target}' from."
        remedies = [notice.remedy for notice in why if notice.remedy]
        raise WorkbenchError(" ".join([message, *(notice.message for notice in why)]), *remedies[:1])
    findings = tuple(
        with_private_spellings(each, frame[each.name], schema.min_patients)
        if each.name in schema.columns
        else each
        for each in cohort.findings
    )
    notices = [notice for column in findings for notice in _column_notices(column)]
    cohort = replace(cohort, findings=findings)
    if schema.drop_duplicates and weighed.count is None:  # two counted rows are never the same patients
        repeats = duplicate_rows(cohort, frame)
        message = f"Left out as duplicates: {counted(int(repeats.sum()), 'row')}."
        remedy = Remedy("Keep them", options={"drop_duplicates": False})
        notices.append(Notice("duplicates_dropped", message, remedy=remedy))
        flow.exclude(np.isin(np.arange(len(frame)), cohort.rows[repeats]), "Duplicate of an earlier row")
        cohort = cohort.take(~repeats)
    elif not schema.independent_rows and cohort.patient_numbers is None:
        notices += duplicate_notices(cohort, frame)
    defined = schema.target, *cohort.by_name, *(each.name for each in cohort.inputs)
    return replace(
        cohort,
        notices=(*cohort.notices, *notices),
        flow=tuple(flow.steps),
        where=" and ".join(flow.conditions),
        population=schema.population,
        definitions={name: text for name in defined if (text := schema.column(name).definition)},
    )


def _without_outcomes(
    stray: list[str], frame: pd.DataFrame, schema: Schema, table_hash: str, progress: Progress
) -> Cohort:
    """The cohort with these outcomes as gaps, since a model would store each as a class."""
    name = str(schema.target)
    gapped = schema.edit(name, gap_codes=(*schema.column(name).gap_codes, *stray), as_written=True)
    cohort = prepare(frame, gapped, table_hash, progress)
    message = f"In '{name}', only one patient has {named(stray)}, which counts as not recorded."
    notice = Notice(
        "stray_outcome", message, name, Remedy("Keep as an outcome", {name: {"as_written": True}})
    )
    return replace(cohort, notices=(*cohort.notices, notice))


def _read_columns(
    frame: pd.DataFrame, names: list[str], schema: Schema, rows: NDArray[np.intp], progress: Progress
) -> tuple[tuple[Column, ...], list[Column], list[Notice], list[Notice]]:
    """The findings, the identifiers, the notices on columns that are set aside, and those on gap codes."""

    def read(name: str) -> tuple[str, Column | None, list[Notice]]:
        cells, settings = frame[name], schema.column(name)
        if is_date(cells):
            return "date", None, []
        if settings.role != "finding" and all_different(cells):
            return "identifier", None, []
        column, notices = read_measured(cells, settings)
        kind = "identifier" if settings.role != "finding" and looks_like_identifier(column) else "finding"
        return kind, column if len(rows) == len(cells) else column.take(rows), notices

    # An excluded column can still show that patients recur.
    used = {name for name in names if schema.column(name).role in ("auto", "finding")}
    excluded = [name for name in names if schema.column(name).role == "excluded"][:_MOST_EXCLUDED]
    names = [name for name in names if name in used] + excluded
    findings, identifiers, aside, remarks = [], [], [], []
    read_all = parallel_map(read, names, progress, spread=len(rows) > 50_000)
    for name, (kind, column, notices) in zip(names, read_all, strict=True):
        if column is not None and kind == "identifier":
            identifiers.append(column)
        if name not in used:
            continue
        if kind == "date":
            aside.append(Notice("date", f"'{name}' holds dates, which are not used as findings.", name))
        elif kind == "identifier" or column is None:
            aside.append(identifier_notice(name))
        else:
            findings.append(column)
            remarks += notices
    return tuple(findings), identifiers, aside, remarks


def _check_names(frame: pd.DataFrame, schema: Schema) -> None:
    names = Counter(map(str, frame.columns))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise WorkbenchError(f"The table has more than one column named '{repeated[0]}'.")
    if schema.target is None:
        raise WorkbenchError("Choose the outcome column first.")
    for name in (schema.target, *schema.holders):
        if name is not None and name not in names:
            raise WorkbenchError(
                f"The table has no column '{name}'. Its columns are {named(list(names), 12)}."
            )
    if frame.empty:
        raise WorkbenchError("The table has no rows.")


def _column_notices(column: Column) -> list[Notice]:
    if column.is_number:
        return stray_text_notices(column)
    name, pooled = column.name, np.count_nonzero(column.counts()[:-1][~named_labels(column)])
    if not pooled:
        return []
    labels = (
        "1 label that few patients have is"
        if pooled == 1
        else f"{pooled:,} labels that few patients have are"
    )
    message = f"In '{name}', {labels} pooled as '{POOLED}'."
    return [Notice("pooled", message, name)]


def find_groups(
    frame: pd.DataFrame, schema: Schema, rows: NDArray[np.intp], y: NDArray[np.uint8], target: str
) -> Column | None:
    """The column that groups these rows, in a table that is only tested on: as chosen, or the patient."""
    if schema.group is not None:
        return read_column(frame[schema.group], schema.column(schema.group)).take(rows)
    if schema.independent_rows:
        return None
    findings, identifiers, _, _ = _read_columns(
        frame, [n for n in frame.columns.tolist() if n != target], schema, rows, SILENT
    )
    return find_patient(identifiers, findings, y)
