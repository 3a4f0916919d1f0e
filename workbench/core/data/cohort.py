"""The rows and columns of a table that learning will use. Nothing is fitted here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec import UNSET, structs
from numpy.typing import NDArray

from workbench.core.data.coding import column_states, kept_labels
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.duplicates import repeated_rows
from workbench.core.data.evidence import Evidence
from workbench.core.data.identifiers import all_different, looks_like_identifier
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.notices.columns import stray_text_notices
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.data.variable import UNKNOWN, Variable
from workbench.core.data.weights import Floats, Weights
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.phrases import counted, named
from workbench.core.progress import SILENT, Progress

MAX_OUTCOMES = 200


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

    def __len__(self) -> int:
        return len(self.y)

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
        counts = np.bincount(y, weights and weights.counts, self.n_classes).astype(np.int64)
        outcome = replace(self.outcome, counts=tuple(counts.tolist()), weighted=UNSET)
        if weights is not None and weights.sampling is not None:
            outcome = replace(outcome, weighted=tuple(np.bincount(y, weights.mass, self.n_classes).tolist()))
        return replace(
            self,
            findings=tuple(replace(each, codes=each.codes[rows], weights=weights) for each in self.findings),
            outcome=outcome,
            weights=weights,
            y=y,
            groups=None if self.groups is None else self.groups[rows],
            rows=self.rows[rows],
        )

    def evidence(self, findings: Sequence[Variable]) -> Evidence:
        """These rows as cases for a model learned from other rows of the same cohort."""
        columns = {column.name: column for column in self.findings}
        states = np.full((len(findings), len(self)), UNKNOWN, np.int16)
        numbers = np.zeros(states.shape)  # the rows of labels are never touched, and so take no memory
        for place, finding in enumerate(findings):
            if finding.usable and not finding.auxiliary:
                column_states(columns[finding.name], finding, UNKNOWN, states[place])
                if finding.is_number:
                    numbers[place] = columns[finding.name].numbers
        return Evidence(np.ascontiguousarray(states.T), numbers.T)


def prepare(frame: pd.DataFrame, schema: Schema, table_hash: str = "", progress: Progress = SILENT) -> Cohort:
    """Clean the columns, set identifiers and dates aside, and leave out the rows with no outcome."""
    series = {str(name): column for name, column in frame.items()}
    _check_names(frame, schema)
    assert schema.target is not None
    target = _read_outcome(series[schema.target], schema.column(schema.target))
    rows = np.flatnonzero(~target.gaps)
    outcome, y, notices = _outcome_variable(target)

    def read(name: str) -> Column | Notice:
        progress()
        if is_date(series[name]):
            return Notice("date", f"'{name}' holds dates, which are not used as findings.", name)
        settings = schema.column(name)
        column = (
            None
            if settings.role == "auto" and all_different(series[name])
            else read_column(series[name], settings)
        )
        if column is None or (settings.role == "auto" and looks_like_identifier(column)):
            remedy = Remedy("Use it anyway", {name: {"role": "finding"}})
            return Notice("identifier", f"'{name}' looks like an identifier and is set aside.", name, remedy)
        return column if len(rows) == len(frame) else column.take(rows)

    names = [
        name for name in series if name != schema.target and schema.column(name).role in ("auto", "finding")
    ]
    read_all = parallel_map(read, names, progress, spread=len(frame) > 50_000)
    findings = tuple(item for item in read_all if isinstance(item, Column))
    notices += [item for item in read_all if isinstance(item, Notice)]
    if not findings:
        why = "".join(f" {notice.message}" for notice in notices if notice.kind in ("identifier", "date"))
        raise WorkbenchError(f"The table has no findings to learn '{schema.target}' from.{why}")
    notices += [notice for column in findings for notice in _column_notices(column)]
    groups = None if schema.group is None else group_numbers(series[schema.group], schema)[rows]
    positive = _positive(outcome, schema.positive)
    cohort = Cohort(findings, outcome, y, groups, rows, positive, table_hash, tuple(notices), schema.group)
    return _without_duplicates(cohort) if schema.drop_duplicates else cohort


def _without_duplicates(cohort: Cohort) -> Cohort:
    repeats = repeated_rows(
        [*(column.codes for column in cohort.findings), cohort.y.astype(np.int16)], len(cohort)
    )
    message = f"Left out as duplicates: {counted(int(repeats.sum()), 'row')}."
    notice = Notice("duplicates_dropped", message, remedy=Remedy("Keep them", {}, {"drop_duplicates": False}))
    return replace(cohort.take(~repeats), notices=(*cohort.notices, notice))


def _check_names(frame: pd.DataFrame, schema: Schema) -> None:
    names = Counter(map(str, frame.columns))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise WorkbenchError(f"The table has more than one column named '{repeated[0]}'.")
    if schema.target is None:
        raise WorkbenchError("Choose the outcome column first.")
    for name in (schema.target, schema.group):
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
                "holds labels, such as yes and no, or set this column's type to labels."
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
            "so there is nothing to tell apart."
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
        gap_codes=settings.gap_codes,
        aliases={alias: label for alias, label in settings.merges.items() if label in labels},
    )
    y = np.empty(len(target.codes), np.uint8)
    column_states(target, outcome, 0, y)
    return outcome, y[~target.gaps] if counts[-1] else y, notices


def _positive(outcome: Variable, asked: str | None) -> str:
    """The value asked for, else one that reads as "yes", else the rarest."""
    if asked is not None:
        state = outcome.state_of(asked)
        if state is None:
            raise WorkbenchError(
                f"'{outcome.name}' has no value '{asked}'. It has {named(outcome.labels, 12)}."
            )
        return outcome.labels[state]
    if outcome.affirmative is not None:
        return outcome.affirmative
    return outcome.labels[outcome.size - 1 - int(np.argmin(outcome.counts[::-1]))]


def group_numbers(series: pd.Series, schema: Schema) -> NDArray[np.int64]:
    """A row with no group is a group of its own."""
    column = read_column(series, schema.column(str(series.name)))
    groups = column.codes.astype(np.int64)
    groups[column.gaps] = column.distinct + np.arange(np.count_nonzero(column.gaps))
    return groups


def _column_notices(column: Column) -> list[Notice]:
    name = column.name
    if column.is_number or column.distinct < 10:
        return stray_text_notices(column)
    counts = column.counts()[:-1]
    pooled = np.count_nonzero((counts > 0) & ~kept_labels(counts))
    message = f"'{name}' has {np.count_nonzero(counts):,} labels; the {pooled:,} rarest are pooled."
    return [Notice("pooled", message, name)] if pooled else []
