"""The rows and columns of a table that learning will use. Nothing is fitted here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec import UNSET, structs
from numpy.typing import NDArray

from workbench.core.data.coding import column_states, named_labels
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.duplicates import duplicate_notices, duplicate_rows
from workbench.core.data.evidence import Evidence
from workbench.core.data.flow import Exclusion, filtered
from workbench.core.data.formulas.lineage import with_inputs, without_outcome_sources
from workbench.core.data.identifiers import all_different, looks_like_identifier
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.notices.columns import stray_text_notices
from workbench.core.data.positive import positive_label, sounds_healthy
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.data.screening.counts import weight_offers
from workbench.core.data.screening.measurements import read_measured
from workbench.core.data.screening.patients import find_patient, group_numbers
from workbench.core.data.screening.privacy import with_private_spellings
from workbench.core.data.screening.screen import identifier_notice, screen
from workbench.core.data.variable import POOLED, UNKNOWN, Variable
from workbench.core.data.weighing import weigh_outcome
from workbench.core.data.weights import Floats, Weights
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.phrases import counted, named
from workbench.core.progress import SILENT, Progress

MAX_OUTCOMES = 200
_MOST_EXCLUDED = 50  # that are read in search of the patient


@dataclass(frozen=True, eq=False)
class Cohort:
    findings: tuple[Column, ...]
    outcome: Variable
    y: NDArray[np.uint8]
    groups: NDArray[np.int64] | None  # each row's patient or site
    rows: NDArray[np.intp]  # positions in the table
    positive: str
    table_hash: str = ""
    notices: tuple[Notice, ...] = ()
    group_name: str | None = None
    weights: Weights | None = None  # None where each row is one patient, and all weigh the same
    positive_known: bool = True  # if not, `positive` is only the outcome that figures are given for
    patient_numbers: NDArray[np.int64] | None = None  # each row's patient, where patients recur
    set_aside: dict[str, str] = field(default_factory=dict)  # columns left out unasked: their notices' kinds
    flow: tuple[Exclusion, ...] = ()  # how the table's rows became these
    where: str = ""  # the filter, without any condition on an identifier
    population: str = ""
    definitions: dict[str, str] = field(default_factory=dict)  # the author's, by column
    inputs: tuple[Variable, ...] = ()  # no findings themselves, but needed to work out the derived ones

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.findings}

    @property
    def patients(self) -> int:
        """The number of rows, once each counted row is taken as many times as it says."""
        return len(self) if self.weights is None else self.weights.patients

    @property
    def effective(self) -> Floats:
        """Each row's weight in a likelihood. It keeps the sample's own balance of outcomes."""
        return np.ones(len(self)) if self.weights is None else self.weights.effective(self.y)

    @property
    def effective_shares(self) -> Floats:
        """The outcomes' shares under `effective`. The population's are `outcome.shares`."""
        if self.weights is None:
            return self.outcome.shares
        totals = np.maximum(np.bincount(self.y, self.effective, self.n_classes), 0.5)
        return totals / totals.sum()

    @property
    def n_classes(self) -> int:
        return self.outcome.size

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Cohort":
        """Some of the rows, by position or by mask. Every outcome value stays, also one left with no rows."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return self.weighed(rows, self.weights and self.weights.take(rows))

    def take_patients(self, patients: NDArray[np.intp], *, merge: bool = False) -> "Cohort":
        """Some of the patients, numbered as the expanded table's rows would be. Each gets a row.

        With `merge`, the patients of a counted row stay one counted row.
        """
        if self.weights is None:
            return self.take(patients)
        rows = self.weights.rows_of(patients)
        if merge:
            rows, counts = np.unique(rows, return_counts=True)
            return self.weighed(rows, self.weights.take(rows, counts))
        single = self.weights.take(rows, np.ones(len(rows), np.int64))
        return self.weighed(rows, None if single.sampling is None else single)

    def weighed(self, rows: NDArray[np.intp], weights: Weights | None) -> "Cohort":
        """These rows, with these weights in place of their own."""
        y = self.y[rows]
        return replace(
            self,
            findings=tuple(replace(each, codes=each.codes[rows], weights=weights) for each in self.findings),
            outcome=weighed_outcome(self.outcome, y, weights),
            weights=weights,
            y=y,
            groups=None if self.groups is None else self.groups[rows],
            patient_numbers=None if self.patient_numbers is None else self.patient_numbers[rows],
            rows=self.rows[rows],
        )

    def setting_aside(self, notices: Sequence[Notice]) -> "Cohort":
        """The cohort with these notices, and without the columns that they are about."""
        aside = {name: notice.kind for notice in notices for name in notice.columns}
        findings = tuple(column for column in self.findings if column.name not in aside)
        return replace(
            self, findings=findings, notices=(*self.notices, *notices), set_aside=self.set_aside | aside
        )

    def evidence(self, findings: Sequence[Variable]) -> Evidence:
        """These rows as cases for a model learned from other rows of the same cohort."""
        columns = self.by_name
        states = np.full((len(findings), len(self)), UNKNOWN, np.int16)
        numbers = np.zeros(states.shape)  # the rows of labels are never touched, and so take no memory
        for place, finding in enumerate(findings):
            if finding.usable and finding.name in columns:
                column_states(columns[finding.name], finding, UNKNOWN, states[place])
                if finding.is_number:
                    numbers[place] = columns[finding.name].numbers
        return Evidence(np.ascontiguousarray(states.T), numbers.T)


def different_patients(patient_numbers: NDArray[np.integer] | None, rows: int) -> int:
    """How many patients so many rows belong to, or 0 if none is known to recur."""
    if patient_numbers is None or len(patient_numbers) != rows:  # counted rows are not one patient's
        return 0
    return count if (count := len(np.unique(patient_numbers))) < rows else 0


def weighed_outcome(outcome: Variable, y: NDArray[np.integer], weights: Weights | None) -> Variable:
    """The outcome with the patients, and the weighted shares, of these rows."""
    counts = np.bincount(y, weights.counts if weights else None, outcome.size).astype(np.int64)
    outcome = replace(outcome, counts=tuple(counts.tolist()), weighted=UNSET)
    if weights is None or weights.sampling is None:
        return outcome
    return replace(outcome, weighted=tuple(np.bincount(y, weights.mass, outcome.size).tolist()))


def prepare(frame: pd.DataFrame, schema: Schema, table_hash: str = "", progress: Progress = SILENT) -> Cohort:
    """Filter the rows, clean the columns, and take the safe readings. The frame has its derived columns."""
    series = {str(name): column for name, column in frame.items()}
    _check_names(frame, schema)
    assert schema.target is not None
    target = _read_outcome(series[schema.target], schema.column(schema.target))
    flow = filtered(frame, schema)
    unknown = flow.kept & target.gaps
    flow.exclude(unknown, f"No '{schema.target}' recorded")
    weighed, target, horizon = weigh_outcome(frame, schema, target, flow)
    rows, told = weighed.rows, np.flatnonzero(flow.kept | unknown)
    outcome, y, notices = _outcome_variable(target.take(told) if flow.steps else target)
    outcome = replace(outcome, horizon=horizon or UNSET)
    notices += [*weighed.notices, *weight_offers(frame, schema, weighed.count)]
    names = [name for name in series if name not in (schema.target, weighed.count)]
    findings, identifiers, aside, remarks = _read_columns(series, names, schema, rows, progress.part(0, 0.6))
    group = schema.group
    groups = None if group is None else group_numbers(read_column(series[group], schema.column(group)))[rows]
    positive, known = _positive(outcome, horizon.event if horizon else schema.positive)
    cohort = Cohort(findings, outcome, y, groups, rows, positive, table_hash, (*notices, *remarks), group)
    cohort = replace(cohort, positive_known=known).setting_aside(aside)
    if weighed.weights is not None:
        cohort = cohort.weighed(np.arange(len(rows)), weighed.weights)
    if weighed.count is not None and schema.count is None:
        cohort = replace(cohort, set_aside=cohort.set_aside | {weighed.count: "count"})
    cohort = without_outcome_sources(cohort, schema, series)
    cohort = with_inputs(screen(cohort, identifiers, schema, progress.part(0.6, 1)), schema, frame)
    if not cohort.findings:
        why = [notice for notice in cohort.notices if notice.column in cohort.set_aside][:5]
        message = f"The table has no findings to learn '{schema.target}' from."
        remedies = [notice.remedy for notice in why if notice.remedy]
        raise WorkbenchError(" ".join([message, *(notice.message for notice in why)]), *remedies[:1])
    findings = tuple(with_private_spellings(c, series[c.name], schema.min_patients) for c in cohort.findings)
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


def _read_columns(
    series: dict[str, pd.Series], names: list[str], schema: Schema, rows: NDArray[np.intp], progress: Progress
) -> tuple[tuple[Column, ...], list[Column], list[Notice], list[Notice]]:
    """The findings, the identifiers, the notices on columns that are set aside, and those on gap codes."""

    def read(name: str) -> tuple[str, Column | None, list[Notice]]:
        progress()
        cells, settings = series[name], schema.column(name)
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


def _read_outcome(series: pd.Series, settings: ColumnSettings) -> Column:
    name = series.name
    if is_date(series):
        raise WorkbenchError(
            f"'{name}' holds dates. Choose an outcome that holds labels, such as yes and no."
        )
    levels = read_column(series, settings).levels
    if levels is not None and len(levels) > 2:
        class_numbers = not (levels % 1).any() and (len(levels) <= 12 or levels[-1] <= len(levels) <= 30)
        if not class_numbers and len(levels) > 5:
            raise WorkbenchError(
                f"'{name}' is a measurement with {len(levels):,} different values. Choose an outcome that "
                "holds labels, such as yes and no, not a continuous one; or set this column's type to labels."
            )
    return read_column(series, structs.replace(settings, kind="label", order=()))


def _outcome_variable(target: Column) -> tuple[Variable, NDArray[np.uint8], list[Notice]]:
    name, counts = target.name, target.counts()
    seen = [place for place in range(target.distinct) if counts[place]]
    if not seen:
        raise WorkbenchError(f"The outcome '{name}' is empty in every row.")
    if len(seen) == 1:
        raise WorkbenchError(
            f"The outcome '{name}' has only one value, '{target.labels[seen[0]]}', "
            "so there is nothing to tell apart. It takes more than one class."
        )
    if len(seen) > MAX_OUTCOMES or (len(seen) > 20 and len(seen) > 0.9 * counts[:-1].sum()):
        raise WorkbenchError(
            f"The outcome '{name}' has {len(seen):,} different values in {counts[:-1].sum():,} rows. "
            f"An outcome's values must recur, and the limit is {MAX_OUTCOMES}."
        )
    if not target.numbered:
        seen.sort(key=lambda place: target.labels[place])
    notices = []
    if counts[-1]:
        rows = "1 row has" if counts[-1] == 1 else f"{counts[-1]:,} rows have"
        notices.append(Notice("no_outcome", f"{rows} no '{name}' and will be left out.", name))
    if empty := [label for label, count in zip(target.labels, counts, strict=False) if not count]:
        notices.append(Notice("empty_outcome", f"No row has '{name}' {named(empty)}: left out.", name))
    settings, labels = target.settings, tuple(target.labels[place] for place in seen)
    outcome = Variable(
        name,
        labels,
        counts=tuple(counts[seen].tolist()),
        title=settings.title,
        formula=settings.formula,
        gap_codes=settings.gap_codes,
        aliases={alias: label for alias, label in settings.merges.items() if label in labels},
    )
    y = np.empty(len(target.codes), np.uint8)
    column_states(target, outcome, 0, y)
    return outcome, y[~target.gaps] if counts[-1] else y, notices


def _positive(outcome: Variable, asked: str | None) -> tuple[str, bool]:
    """The value asked for or that reads as the disease, else the rarest; and whether that is known."""
    if asked is not None:
        state = outcome.state_of(asked)
        if state is None:
            raise WorkbenchError(
                f"'{outcome.name}' has no value '{asked}'. It has {named(outcome.labels, 12)}."
            )
        return outcome.labels[state], True
    if (positive := positive_label(outcome.labels)) is not None:
        return positive, True
    counts = dict(zip(outcome.labels, outcome.counts, strict=True))
    return min(reversed(outcome.labels), key=lambda label: (sounds_healthy(label), counts[label])), False


def _column_notices(column: Column) -> list[Notice]:
    if column.is_number:
        return stray_text_notices(column)
    name, seen = column.name, column.counts()[:-1] > 0
    pooled = np.count_nonzero(seen & ~named_labels(column))
    labels = (
        "1 label that few patients have is"
        if pooled == 1
        else f"{pooled:,} labels that few patients have are"
    )
    message = f"In '{name}', {labels} pooled as '{POOLED}'."
    return [Notice("pooled", message, name)] if pooled else []


def find_groups(
    frame: pd.DataFrame, schema: Schema, rows: NDArray[np.intp], y: NDArray[np.uint8], target: str
) -> Column | None:
    """The column that groups these rows, in a table that is only tested on: as chosen, or the patient."""
    series = {str(name): column for name, column in frame.items()}
    if schema.group is not None:
        return read_column(series[schema.group], schema.column(schema.group)).take(rows)
    if schema.independent_rows:
        return None
    findings, identifiers, _, _ = _read_columns(
        series, [n for n in series if n != target], schema, rows, SILENT
    )
    return find_patient(identifiers, findings, y)
