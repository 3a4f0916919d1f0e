"""Take every safe reading of a cohort: its patients, its slips, and the findings to set aside."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.schema import Schema
from workbench.core.data.screening import privacy
from workbench.core.data.screening.leaks import SET_ASIDE, leak_notices
from workbench.core.data.screening.measurements import without_slips
from workbench.core.data.screening.patients import are_patients, find_patient, group_numbers, is_another_key
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

SAMPLE = 50_000  # rows enough to show a leak
_NO_NAMES = "If it names no one, use it"


def screen(cohort: Cohort, identifiers: Sequence[Column], schema: Schema, progress: Progress) -> Cohort:
    """The cohort as it is safe to learn from. `identifiers` are the columns that were set aside as such."""
    cohort = _with_patients(cohort, identifiers, schema)
    cohort = _with_privacy(cohort, schema)
    spread = len(cohort) > SAMPLE
    cleaned = parallel_map(
        lambda c: without_slips(c, cohort.y), cohort.findings, progress.mute(), spread=spread
    )
    notices = [notice for _, some in cleaned for notice in some]
    cohort = replace(cohort, findings=tuple(column for column, _ in cleaned))
    leaks = leak_notices(sample_of(cohort), progress)
    cohort = cohort.setting_aside([notice for notice in leaks if notice.kind in SET_ASIDE])
    notices += [notice for notice in leaks if notice.kind not in SET_ASIDE]
    return replace(cohort, notices=(*cohort.notices, *notices))


def sample_of(cohort: Cohort) -> Cohort:
    if len(cohort) <= SAMPLE:
        return cohort
    return cohort.take(np.sort(np.random.default_rng(0).choice(len(cohort), SAMPLE, replace=False)))


def identifier_notice(name: str) -> Notice:
    remedy = Remedy("Use it anyway", {name: {"role": "finding"}})
    return Notice("identifier", f"'{name}' looks like an identifier and is set aside.", name, remedy)


def _with_patients(cohort: Cohort, identifiers: Sequence[Column], schema: Schema) -> Cohort:
    """The cohort with each row's patient where they recur, who are its groups unless others were chosen."""
    if schema.independent_rows or cohort.patients > len(cohort):
        return cohort
    patient, groups = find_patient(identifiers, cohort.findings, cohort.y), cohort.groups
    if patient is None:
        chosen = groups is not None and are_patients(groups, str(cohort.group_name))
        return replace(cohort, patient_numbers=groups) if chosen else cohort
    numbers = group_numbers(patient)
    keys = [c for c in cohort.findings if c.settings.role == "auto" and is_another_key(c, patient)]
    cohort = replace(cohort, patient_numbers=numbers).setting_aside([identifier_notice(c.name) for c in keys])
    if groups is not None:
        return cohort
    name = patient.name
    message = (
        f"'{name}' seems to name {len(np.unique(numbers)):,} patients in {len(cohort):,} rows. "
        "Each patient's rows are kept together, so that a model is tested on patients that it has not seen."
    )
    remedy = Remedy("Take each row as a different patient", options={"independent_rows": True})
    notices = [each for each in cohort.notices if (each.kind, each.column) != ("identifier", name)]
    notices.append(Notice("group", message, name, remedy))
    return replace(cohort, groups=numbers, group_name=name, notices=tuple(notices))


def _with_privacy(cohort: Cohort, schema: Schema) -> Cohort:
    """The cohort with its rare labels marked, and without the columns whose labels may not leave."""
    patients = cohort.patient_numbers
    total = cohort.patients if patients is None else len(np.unique(patients))
    fewest = privacy.fewest_patients(schema.min_patients, total)
    findings = tuple(privacy.with_private_labels(column, patients, fewest) for column in cohort.findings)
    unasked = [column for column in findings if column.settings.role == "auto"]
    notices = [*_many_labels(unasked, cohort), *_many_choices(unasked)]
    aside = {name for notice in notices for name in notice.columns}
    # A choice is stored as a finding's name, which pooling would not hide.
    notices += [
        Notice("rare_choice", f"Few patients have '{column.name}', so it is set aside.", column.name)
        for column in findings
        if column.settings.part and column.name not in aside
        if "yes" in column.labels and _having(column, "yes", patients) < fewest
    ]
    return replace(cohort, findings=findings).setting_aside(notices)


def _many_labels(columns: Sequence[Column], cohort: Cohort) -> Iterator[Notice]:
    """A notice for each many-valued column that tells nothing, or that tells but could hold names."""
    for column in filter(privacy.is_many_valued, columns):
        name, target = column.name, cohort.outcome.name
        use = {name: {"role": "finding"}}
        start = f"'{name}' has many different labels, which could name people"
        if not privacy.earns_its_place(column, cohort.y, cohort.patient_numbers):
            message = f"{start} and show no link to '{target}'. It is set aside."
            yield Notice("many_labels", message, name, Remedy("Use it anyway", use))
        elif privacy.could_be_names(name, column.labels):
            message = f"{start}. They go with '{target}', but a model would store them, so it is set aside."
            yield Notice("many_labels", message, name, Remedy(_NO_NAMES, use), serious=True)


def _many_choices(columns: Sequence[Column]) -> Iterator[Notice]:
    """The same for lists, whose choices a model would store as the names of findings."""
    lists: dict[str, dict[str, str]] = {}
    for column in columns:
        if (part := column.settings.part) and part.choice:
            lists.setdefault(part.whole, {})[column.name] = part.choice
    for whole, choices in lists.items():
        if privacy.could_be_names(whole, choices.values()):
            message = f"'{whole}' lists many different choices, which could name people. It is set aside."
            use = Remedy(
                _NO_NAMES, {name: {"role": "finding"} for name in choices}, {"include": [f"{whole}: *"]}
            )
            yield Notice("many_labels", message, whole, use, serious=True)


def _having(column: Column, label: str, patients: np.ndarray | None) -> int:
    place = column.labels.index(label)
    return (
        int(column.counts()[place]) if patients is None else len(np.unique(patients[column.codes == place]))
    )
