"""The same predictions, measured within the values of one column."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from workbench.core.data.cells import cell_text
from workbench.core.data.column import Column, is_date
from workbench.core.data.cuts import quantile_cuts
from workbench.core.data.screening.measurements import read_measured
from workbench.core.data.screening.privacy import fewest_patients, pooled, with_private_labels
from workbench.core.data.variable import NOT_RECORDED, POOLED, interval_labels
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.metrics.estimates import Estimates, measure
from workbench.core.evaluation.metrics.predictions import Integers
from workbench.core.evaluation.validation.validation import Sample, Validation
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

MOST_SUBGROUPS = 30
FEW_LEVELS = 6  # a number with more values than this is cut into thirds
# Figures for fewer rows would say little, and could give a patient away.
LEAST_ROWS = 5


@dataclass(frozen=True)
class Subgroup:
    label: str
    rows: int
    cases: int  # rows with the positive outcome
    estimates: Estimates


@dataclass(frozen=True)
class Breakdown:
    column: str
    subgroups: list[Subgroup]
    left_out: int  # rows in subgroups that are too small to show


def break_down(
    validation: Validation, name: str, key: str | None = None, progress: Progress = SILENT
) -> Breakdown:
    """The metrics of the candidate `key`, or the subject, within each value of any column."""
    predictions = validation.predictions[key or validation.subject.key]
    labels, places = split_rows(validation.sample, name)
    counts = predictions.weights.counts if predictions.weights else np.ones(len(places), np.int64)
    subgroups, left_out = [], 0
    for place, label in enumerate(labels):
        progress(place / len(labels))
        rows = np.flatnonzero(places == place)
        if (patients := int(counts[rows].sum())) < LEAST_ROWS:
            left_out += patients
            continue
        part = predictions.take(rows)
        estimates = measure(part, validation.threshold, progress.mute()).overall
        subgroups.append(Subgroup(label, patients, int(counts[rows] @ (part.y == part.positive)), estimates))
    return Breakdown(name, subgroups, left_out)


def sample_column(sample: Sample, name: str, **changes: str) -> Column:
    """A column of the sample's rows, as it may be shown: without gap codes, and with rare labels pooled."""
    settings = structs.replace(sample.schema.column(name), **changes)
    column = read_measured(sample.frame[name], settings)[0].take(np.asarray(sample.rows, np.intp))
    column = replace(column, weights=sample.weights)
    fewest = fewest_patients(sample.schema.min_patients, sample.patients)
    return pooled(with_private_labels(column, sample.patient_numbers, fewest))


def check_column(columns: list[str], name: str) -> None:
    if name not in columns:
        raise WorkbenchError(f"The table has no column '{name}'. Its columns are {named(columns, 12)}.")


def split_rows(sample: Sample, name: str) -> tuple[list[str], Integers]:
    """The subgroups' labels, with "not recorded" last, and each row's place among them."""
    check_column(list(sample.frame.columns), name)
    if is_date(sample.frame[name]):
        raise WorkbenchError(f"'{name}' holds dates. Choose a column of labels or numbers for subgroups.")
    column = sample_column(sample, name, **({"kind": "label"} if name == sample.group else {}))
    table = np.arange(column.distinct)
    if column.levels is None:
        labels = list(column.labels)
    elif column.distinct <= FEW_LEVELS:
        labels = [cell_text(level) for level in column.levels.tolist()]
    else:
        own = tuple(sorted(set(column.settings.cuts))) if column.settings.cut_method == "manual" else ()
        cuts = own or quantile_cuts(column, np.array([1 / 3, 2 / 3]))
        labels, table = (
            list(interval_labels(cuts, not (column.levels % 1).any())),
            np.searchsorted(cuts, column.levels, side="right"),
        )
    values = sample.frame[name].nunique() if labels == [POOLED] else len(labels)
    if values > MOST_SUBGROUPS:
        raise WorkbenchError(
            f"'{name}' has {values:,} values, and subgroups are shown for at most {MOST_SUBGROUPS}."
        )
    return [*labels, NOT_RECORDED], np.append(table, len(labels))[column.codes]
