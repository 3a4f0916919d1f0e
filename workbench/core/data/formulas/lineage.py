"""What follows for a cohort from the columns that its outcome and its findings are made of."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import is_date
from workbench.core.data.flow import personal_sources
from workbench.core.data.formulas.names import ancestors
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.schema import Schema
from workbench.core.data.screening.leaks import SET_ASIDE
from workbench.core.data.screening.measurements import read_measured
from workbench.core.data.screening.privacy import fewest_patients, with_private_labels
from workbench.core.data.variable import DATE_UNIT, Variable, interval_labels
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named


def without_outcome_sources(cohort: Cohort, schema: Schema, names: Collection[str]) -> Cohort:
    """The cohort without the findings that its outcome is made from, or that are made from those."""
    target, made_of = cohort.outcome.name, ancestors(schema.formulas, names)
    own = made_of.get(target, [])
    notices = [_notice("outcome_source", n, f"'{n}' goes into the outcome '{target}'") for n in own]
    notices += _inherited("outcome_source", made_of, [target, *own], f"gives '{target}' away")
    return _setting_aside(cohort, notices)


def with_inputs(cohort: Cohort, schema: Schema, frame: pd.DataFrame) -> Cohort:
    """The cohort without what is made from later or private records, and with the other findings' inputs."""
    made_of = ancestors(schema.formulas, [str(name) for name in frame.columns])
    later = [name for name, kind in cohort.set_aside.items() if kind in SET_ASIDE]
    cohort = _setting_aside(cohort, _inherited("after_outcome", made_of, later, "is known only afterwards"))
    personal = [
        name for name, text in schema.formulas.items() if personal_sources(text, frame, schema, cohort)
    ]
    why = "has an expression that could name a patient"
    notices = [_notice("personal_formula", name, f"'{name}' {why}") for name in personal]
    cohort = _setting_aside(cohort, notices + _inherited("personal_formula", made_of, personal, why))
    if cohort.outcome.name in personal:  # a model needs it only to find the outcome in another table
        cohort = replace(cohort, outcome=replace(cohort.outcome, formula=""))
    needed = dict.fromkeys(each for name in made_of if name in cohort.by_name for each in made_of[name])
    if cohort.outcome.name in needed:
        made = [name for name in made_of if name in cohort.by_name and cohort.outcome.name in made_of[name]]
        raise WorkbenchError(f"{named(made)} cannot be a finding, as it is made from the outcome itself.")
    inputs = (_input(frame[name], schema, cohort) for name in needed if name not in cohort.by_name)
    return replace(cohort, inputs=tuple(inputs))


def _inherited(kind: str, made_of: dict[str, list[str]], unsafe: list[str], why: str) -> list[Notice]:
    reads = {
        name: [each for each in made_of[name] if each in unsafe] for name in made_of if name not in unsafe
    }
    return [
        _notice(kind, name, f"'{name}' is made from {named(found[:1])}, which {why}")
        for name, found in reads.items()
        if found
    ]


def _notice(kind: str, name: str, why: str) -> Notice:
    return Notice(
        kind, f"{why}, so it is set aside.", name, Remedy("Use it anyway", {name: {"role": "finding"}})
    )


def _setting_aside(cohort: Cohort, notices: list[Notice]) -> Cohort:
    unasked = {column.name for column in cohort.findings if column.settings.role == "auto"}
    return cohort.setting_aside([notice for notice in notices if notice.column in unasked])


def _input(series: pd.Series, schema: Schema, cohort: Cohort) -> Variable:
    """A column that a model takes only to work out another. It keeps no more than a finding would."""
    name = str(series.name)
    settings = schema.column(name)
    if is_date(series) and series.dtype.kind == "M":
        return Variable(
            name, interval_labels(()), title=settings.title, unit=DATE_UNIT, formula=settings.formula
        )
    column = read_measured(series.dt.days if is_date(series) else series, settings)[0].take(cohort.rows)
    column = replace(column, weights=cohort.weights)
    fewest = fewest_patients(schema.min_patients, cohort.patients)
    if cohort.set_aside.get(name) in ("identifier", "many_labels"):
        fewest = cohort.patients + 1
    return fit_variable(with_private_labels(column, cohort.patient_numbers, fewest))
