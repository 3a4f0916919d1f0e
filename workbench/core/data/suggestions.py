"""Set a table's columns, labels and units beside a model's, and suggest those that seem to be the same."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from msgspec import structs

from workbench.core.data.cells import GAP_WORDS, spelling_key
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.mapping import match_columns, outcome_column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.parts import wholes_of
from workbench.core.data.plausible import unit_shift
from workbench.core.data.schema import Schema
from workbench.core.data.synonyms import NO, YES, label_meant, likeness, terms
from workbench.core.data.units import Measure, split_unit
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import listed

# The units that hospitals differ in: for findings of these names, and for any other.
_BODY_UNITS = {"weight": ("kg", "lb", "g"), "height": ("cm", "in", "m"), "temperature": ("°C", "°F")}
_LABORATORY_UNITS = ("mg/dL", "mmol/L", "µmol/L")
_OTHER_UNITS = (
    *("kg", "lb", "cm", "in", "m", "°C", "°F", "mmHg", "kPa", "years", "months", "days", "%", "mmol/mol"),
    *(*_LABORATORY_UNITS, "g/L", "g/dL", "mg/L", "ng/mL", "ng/L", "nmol/L", "pmol/L", "10^9/L", "/µL"),
)
_MOST_COMPARISONS = 50_000  # of names
_MOST_LABELS = 30
_SAMPLE = 50_000  # rows


@dataclass(frozen=True)
class Pairing:
    """One of a model's columns, the table's column for it, and what seems to be needed to make them agree."""

    ours: Variable
    column: str | None = None
    is_suggested: bool = False  # the column is not in use until the suggestion is taken
    unit: str = ""  # the column's, where it is known
    suggested_unit: tuple[str, str] | None = None  # the column's, and the model's if that records none
    # Its labels that the model does not have, each with the model's label that is likely meant.
    strange_labels: dict[str, str | None] = field(default_factory=dict)

    @property
    def suggested_labels(self) -> dict[str, str]:
        return {theirs: ours for theirs, ours in self.strange_labels.items() if ours}

    def details(self, mark: str = "?") -> str:
        """The conversion and the labels in words, with `mark` after each that is only suggested."""
        unit, own = self.suggested_unit or (self.unit, "")
        own = own or self.ours.measure.own_unit
        notes = [f"{unit} to {own}{mark * bool(self.suggested_unit)}"] if unit and own and unit != own else []
        notes += [f"{theirs} as {ours}{mark}" for theirs, ours in self.suggested_labels.items()]
        if unknown := [label for label, ours in self.strange_labels.items() if not ours]:
            notes.append(f"the model has no {listed(unknown)}")
        return ", ".join(notes)


def pair_columns(
    frame: pd.DataFrame,
    schema: Schema,
    findings: Sequence[Variable],
    outcome: Variable,
    with_outcome: bool = True,
) -> list[Pairing]:
    """A pairing for the outcome, if it is wanted, and for each finding that takes a value."""
    series = {str(name): cells for name, cells in frame.iloc[:: len(frame) // _SAMPLE + 1].items()}
    own = {finding.name for finding in findings}
    target = schema.target or outcome_column([name for name in series if name not in own], outcome, schema)
    schema = structs.replace(schema, target=target)
    matched = match_columns(list(series), findings, schema) | (
        {outcome.name: target} if target in series else {}
    )
    whole_of = {name: whole for whole, parts in wholes_of(findings).items() for name in parts}
    variables = [outcome] * with_outcome + [each for each in findings if each.usable and not each.auxiliary]
    taken = {*matched.values(), schema.target}
    lacking = [
        each for each in variables if each.name not in matched and whole_of.get(each.name) not in matched
    ]
    free = [name for name in series if name not in taken and schema.column(name).known_as is None]
    free = [name for name in free if schema.column(name).role != "excluded"]
    free = free if 0 < len(free) * len(lacking) <= _MOST_COMPARISONS else []
    columns = {
        name: read_column(series[name], schema.column(name)) for name in free if not is_date(series[name])
    }
    suggested = _likeliest(list(columns.values()), lacking)
    pairings = []
    for ours in variables:
        if theirs := matched.get(ours.name) or suggested.get(ours.name):
            pairings.append(_compare(series[theirs], schema, Pairing(ours, theirs, ours.name in suggested)))
        else:
            pairings.append(Pairing(ours, matched.get(whole_of.get(ours.name, ""))))
    return pairings


def suggestion(pairings: Sequence[Pairing], schema: Schema) -> Notice | None:
    """A notice of all that these pairings suggest, with the remedy that takes it."""
    changes: dict[str, dict[str, Any]] = {}
    phrases = []
    for each in pairings:
        name, change = each.column or "", dict[str, Any]()
        theirs, ours = schema.column(name).part, each.ours.part
        if each.is_suggested and theirs and ours:
            if theirs.whole not in changes:
                changes[theirs.whole] = {"known_as": ours.whole}
                phrases.append(f"'{theirs.whole}' is '{ours.whole}'")
        elif each.is_suggested:
            change["known_as"] = each.ours.name
            phrases.append(f"'{name}' is '{each.ours.name}'")
        if each.suggested_unit:
            change["unit"], change["model_unit"] = each.suggested_unit
            phrases.append(f"'{name}' has the unit {change['unit']}")
        if labels := each.suggested_labels:
            change["merges"] = schema.column(name).merges | labels
            phrases += [f"'{old}' in '{name}' is '{new}'" for old, new in labels.items()]
        changes |= {name: change} if change else {}
    message = f"It seems that {listed(phrases, 8)}."
    return (
        Notice("suggested_map", message, None, Remedy("If so, map them", changes), True) if changes else None
    )


def suggestion_notices(
    frame: pd.DataFrame,
    schema: Schema,
    findings: Sequence[Variable],
    outcome: Variable,
    with_outcome: bool = True,
) -> list[Notice]:
    notice = suggestion(pair_columns(frame, schema, findings, outcome, with_outcome), schema)
    return [notice] if notice else []


@contextmanager
def suggesting(
    frame: pd.DataFrame,
    schema: Schema,
    findings: Sequence[Variable],
    outcome: Variable,
    with_outcome: bool = True,
) -> Iterator[None]:
    """Add any suggested mapping to the errors of the steps inside."""
    try:
        yield
    except WorkbenchError as error:
        notices = []
        with suppress(WorkbenchError):
            notices = suggestion_notices(frame, schema, findings, outcome, with_outcome)
        if not notices:
            raise
        message = f"{error.message} {notices[0].message}"
        raise WorkbenchError(message, *notices[0].remedies, *error.remedies) from error


def _likeliest(columns: Sequence[Column], lacking: Sequence[Variable]) -> dict[str, str]:
    """For each lacking finding that has one, the likeliest of these columns, by name or else by labels."""
    scores = []
    for column in columns:
        names = {split_unit(name)[0] for name in (column.name, column.settings.title) if name}
        for finding in lacking:
            ours = {split_unit(finding.name)[0], split_unit(finding.display_name)[0]}
            score = max(likeness(first, second) for first in names for second in ours)
            if finding.is_number:
                score *= score == 1 or column.is_number
            elif column.distinct > _MOST_LABELS + finding.size:
                score = 0
            else:
                score += 0.5 * _has_its_labels(column, finding)
            scores += [(-score, column.name, finding.name)] * (score > 0)
    suggested: dict[str, str] = {}
    for _, theirs, name in sorted(scores):
        if name not in suggested and theirs not in suggested.values():
            suggested[name] = theirs
    return suggested


def _has_its_labels(column: Column, finding: Variable) -> bool:
    """Whether the column holds the finding's labels, and those say more than yes and no."""
    words = [label for label in column.labels if label[0].isalpha() and spelling_key(label) not in YES | NO]
    return len(words) > 1 and all(finding.state_of(label) is not None for label in words)


def _compare(series: pd.Series, schema: Schema, pairing: Pairing) -> Pairing:
    settings, ours = schema.column(str(series.name)), pairing.ours
    if is_date(series):
        return pairing
    if ours.is_number:
        unit = Measure(str(series.name), settings.title, settings.unit).own_unit
        is_settled = unit and (ours.measure.own_unit or settings.model_unit)
        suggested = None if is_settled else _suggest_unit(read_column(series, settings), ours, unit)
        return replace(pairing, unit=unit, suggested_unit=suggested)
    labels = read_column(series, structs.replace(settings, kind="label")).labels
    gaps = GAP_WORDS | set(map(spelling_key, ours.gap_codes))
    strange = [label for label in labels if ours.state_of(label) is None and spelling_key(label) not in gaps]
    strange = [label for label in strange if not ours.is_rare(label)]
    meant = {label: _suggest_label(label, labels, ours) for label in strange[:_MOST_LABELS]}
    return replace(pairing, strange_labels=meant)


def _suggest_label(label: str, beside: Sequence[str], ours: Variable) -> str | None:
    if label == "1" and "2" in beside:  # then it could mean either
        return None
    begun = [
        own for own in ours.labels if label.isalpha() and spelling_key(own).startswith(spelling_key(label))
    ]
    alike = begun or [own for own in ours.labels if label[0].isalpha() and likeness(label, own) > 0.85]
    return label_meant(label, ours.labels) or (alike[0] if len(alike) == 1 else None)


def _suggest_unit(column: Column, ours: Variable, stated: str) -> tuple[str, str] | None:
    """The units that would bring the column's median to the training patients', if it looks to need any."""
    shift = unit_shift(ours, column.numbers) if column.is_number else None
    if shift is None or min(shift.median, shift.trained) <= 0:
        return None
    own = ours.measure.own_unit
    usual = next((_BODY_UNITS[term] for term in terms(ours.name) if term in _BODY_UNITS), _LABORATORY_UNITS)
    distances = {}
    for wanted in [own] if own else usual:
        for unit in [stated] if stated else _OTHER_UNITS if own else usual:
            with suppress(WorkbenchError):
                median = replace(ours.measure, unit=wanted).convert(shift.median, unit)
                distances[unit, "" if own else wanted] = abs(math.log(max(median, 1e-300) / shift.trained))
    best = min(distances, key=distances.__getitem__, default=None)
    return (
        best if best and distances[best] < min(0.7, abs(math.log(shift.median / shift.trained)) / 3) else None
    )
