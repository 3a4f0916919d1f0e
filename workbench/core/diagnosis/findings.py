"""From what was typed about one patient to evidence. A typo is an error, never a gap or another value."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real

import numpy as np

from workbench.core.data.cells import GAP_WORDS, cell_text, name_key, parse_number, spelling_key
from workbench.core.data.evidence import Evidence
from workbench.core.data.formulas.dates import days_since_1970
from workbench.core.data.formulas.names import inputs_of
from workbench.core.data.parts import split_cell, wholes_of
from workbench.core.data.plausible import limits
from workbench.core.data.units import Measure
from workbench.core.data.values import Value, parse_pair, typed_value
from workbench.core.data.variable import DATE_UNIT, NOT_RECORDED, UNCERTAIN, UNKNOWN, Variable
from workbench.core.diagnosis.uncertain import Options, likelihoods_of, options_of, options_text, range_of
from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Model
from workbench.core.phrases import listed, named, quoted

# A lone "-" or "." is more likely the start of a number than a way of saying "unknown".
UNKNOWN_NUMBER = (GAP_WORDS - {"-"}) | {"?"}
UNKNOWN_LABEL = {"?", "unknown"}
TOO_FAR = (
    "{finding} is too far outside the training range, {range}. "
    "Check the value and its unit. If it is right, enter {instead}."
)


@dataclass(frozen=True)
class Entry:
    """One finding's value, as the model reads it."""

    variable: Variable
    state: int
    value: str  # the label, or the number with a decimal point
    out_of_range: bool = False
    number: float = math.nan
    likelihoods: tuple[float, ...] = ()  # of each state, where `state` is UNCERTAIN
    given: str = ""  # what was typed, if that was in another unit, or a label that the model pools
    origin: str = ""  # the entries that it was worked out from, if it was

    @property
    def conversion(self) -> str:
        """Such as "7.8 mmol/L = 140.5 mg/dL", or "" if nothing was converted."""
        return self.given and f"{self.given} = {self._in_own_unit}"

    @property
    def _in_own_unit(self) -> str:
        return f"{self.value} {self.variable.measure.own_unit}" if self.variable.is_number else self.value

    @property
    def shown(self) -> str:
        if self.origin:
            return f"{self.value} {self.variable.unit}".strip() + f" (from {self.origin})"
        if self.given:
            return f"{self._in_own_unit} ({self.given})" if self.variable.is_number else self.given
        return f"{self.value} {self.variable.unit}".strip() if self.variable.is_number else self.value

    @property
    def phrase(self) -> str:
        return f"{self.variable.display_name} = {self.shown}"


def read_findings(model: Model, findings: Mapping[str, object]) -> dict[int, Entry]:
    """The known findings, by their column in the evidence and in that order."""
    if not hasattr(findings, "items"):
        raise WorkbenchError("Give the findings as a dictionary of names and values.")
    named = by_column(model, split_findings(model.findings, findings.items()))
    entries = {column: read_value(model.findings[column], named[column]) for column in sorted(named)}
    known = {entry.variable.name: entry for entry in entries.values() if entry is not None}
    if derived := worked_out(model, known):
        # An input that the networks do not hold has done its work, and is named in its finding's origin.
        held = {variable.name for member in model.members for variable in member.variables}
        inputs = inputs_of(model.findings)
        spent = {each for name in derived for each in inputs[name]} - held - set(derived)
        known = {name: entry for name, entry in (known | derived).items() if name not in spent}
    return {model.index[name]: known[name] for name in sorted(known, key=model.index.__getitem__)}


def worked_out(model: Model, entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """The derived findings that follow from these entries, by name."""
    if not any(finding.formula for finding in model.findings):
        return {}
    from workbench.core.diagnosis.derived import derived_entries  # which loads pandas

    return derived_entries(model, entries, read_value)


def split_findings(
    findings: Sequence[Variable], given: Iterable[tuple[str, object]]
) -> Iterator[tuple[str, object]]:
    """Names and values, with `bp=120/80` or `symptoms=cough; fever` as one value for each of its findings.

    A pair may also be given under the name of either of its numbers.
    """
    wholes, own = wholes_of(findings), {finding.name for finding in findings}
    by_name = {name_key(whole): parts for whole, parts in wholes.items()}
    by_side = {name_key(name): parts for parts in wholes.values() for name in parts if not parts[name].choice}
    for name, value in given:
        is_list = isinstance(value, list | tuple | set | frozenset)
        text = ";".join(sorted(map(cell_text, value))) or "none" if is_list else cell_text(value)  # type: ignore[call-overload]
        key = name_key(str(name))
        parts = by_side.get(key) if parse_pair(text) else None
        parts = parts or (None if name in own else by_name.get(key))
        if not parts:
            yield name, value
        elif value is not None and spelling_key(text) not in {"", "<na>", *UNKNOWN_NUMBER} - {"none"}:
            values, strange = split_cell(text, list(parts.values()))
            if strange:
                choices = [part.choice for part in parts.values() if part.choice]
                takes = (
                    f"Its choices are {named(choices, 70)}."
                    if choices
                    else "It takes two numbers, as in 120/80."
                )
                raise WorkbenchError(f"{name} cannot be {quoted(strange[0])}. {takes}")
            yield from zip(parts, values, strict=True)


def evidence_of(model: Model, entries: Mapping[int, Entry]) -> Evidence:
    likelihoods = {column: np.array(e.likelihoods) for column, e in entries.items() if e.likelihoods}
    case = Evidence(
        np.full(len(model.findings), UNKNOWN, np.int16), np.full(len(model.findings), np.nan), likelihoods
    )
    for column, entry in entries.items():
        if entry.variable.usable:
            case.states[column], case.numbers[column] = entry.state, entry.number
    return case


def by_column(model: Model, pairs: Iterable[tuple[str, object]]) -> dict[int, object]:
    """Values given by finding name, keyed by column."""
    values: dict[int, object] = {}
    for name, value in pairs:
        column = column_of(model, str(name))
        if column in values:
            raise WorkbenchError(f"The finding {model.findings[column].name} is given twice.")
        values[column] = value
    return values


def column_of(model: Model, name: str) -> int:
    """A finding by its name or, where only one fits, by another spelling or its title."""
    if name in model.index and not model.findings[model.index[name]].auxiliary:
        return model.index[name]
    if name == model.outcome.name:
        raise WorkbenchError(f"{name} is the outcome that the model estimates, not a finding.")
    if name in model.index:
        raise WorkbenchError(f"{name} is a hidden node, which takes no finding.")
    key = spelling_key(name)
    findings = [finding for finding in model.findings if not finding.auxiliary]
    fits = [f.name for f in findings if key in (spelling_key(f.name), spelling_key(f.display_name))]
    if len(fits) == 1:
        return model.index[fits[0]]
    names = [finding.name for finding in findings]
    hint = "".join(f" Did you mean '{near}'?" for near in get_close_matches(name[:100], names, n=1))
    raise WorkbenchError(f"The model has no finding '{name}'.{hint} Its findings are {listed(names, 80)}.")


def read_value(variable: Variable, value: object) -> Entry | None:
    """A typed value as an entry, or None if it means "unknown"."""
    if variable.usable and (options := options_of(variable, value)):
        return _uncertain_entry(variable, options)
    if not isinstance(value, str):
        import pandas as pd  # a form sends only text, and opens sooner without pandas

        if not pd.api.types.is_scalar(value):
            raise WorkbenchError(f"{variable.display_name} takes one value, not {value!r}.")
        if pd.isna(value):
            return None
    if not (text := cell_text(value)):
        return None
    if spelling_key(text) in map(spelling_key, variable.gap_codes):
        return None
    if not variable.is_number:
        return _read_label(variable, text)
    if spelling_key(text) in UNKNOWN_NUMBER:
        return None
    if (state := variable.interval_named(text)) is not None:
        return Entry(variable, state, variable.labels[state])
    if not variable.usable and options_of(variable, text):
        return Entry(variable, 0, text)  # its one state holds any range
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        typed = Value(float(value))  # its text may be rounded, which matters at a cut point
    else:
        typed = typed_value(text, variable.measure)
    if not typed.bound and typed.limit in map(parse_number, variable.gap_codes):
        return None
    return _number_entry(variable, typed)


def read_number(text: str, name: str, unit: str = "") -> float:
    """An exact number that is no finding, such as a cost, perhaps followed by its own unit."""
    value = typed_value(text, Measure(name, unit=unit))
    if value.bound or value.unit:
        raise WorkbenchError(
            f"{name} takes a number{f' in {unit}' * bool(unit)}, and {quoted(text)} is not one."
        )
    return value.limit


def _number_entry(variable: Variable, typed: Value) -> Entry:
    value = typed.in_unit_of(variable.measure)
    given = "" if value.limit == typed.limit else f"{typed.text} {typed.unit}"
    text = value._replace(limit=float(f"{value.limit:.4g}")).text if given else value.text
    if (likelihoods := variable.beyond(value)) is not None:
        return Entry(variable, UNCERTAIN, text, likelihoods=tuple(likelihoods.tolist()), given=given)
    low, high = variable.span or (-math.inf, math.inf)
    floor, ceiling = limits(variable)
    if not (value.bound or floor <= value.limit <= ceiling):
        trained = f"{cell_text(low)} to {cell_text(high)} {variable.unit}".strip()
        bound = f"<{cell_text(low)}" if value.limit < low else f">{cell_text(high)}"
        raise WorkbenchError(
            TOO_FAR.format(finding=f"{variable.display_name} = {text}", range=trained, instead=bound)
        )
    state = int(variable.intervals(np.array([value.number]))[0])
    return Entry(variable, state, text, not low <= value.limit <= high, value.number, given=given)


def _uncertain_entry(variable: Variable, options: Options) -> Entry:
    def plain(text: str) -> Entry:
        if (entry := read_value(variable, text)) is None or entry.state < 0:
            raise WorkbenchError(f"{variable.display_name}: {quoted(text)} cannot be one of several values.")
        return entry

    if len(options) == 1 and not range_of(variable, options[0][0]):
        return plain(options[0][0])
    likelihoods, text = (
        likelihoods_of(variable, options, lambda text: plain(text).state),
        options_text(options),
    )
    if np.count_nonzero(likelihoods) == 1:
        return Entry(variable, int(likelihoods.argmax()), text)
    return Entry(variable, UNCERTAIN, text, likelihoods=tuple(likelihoods.tolist()))


def _read_label(variable: Variable, text: str) -> Entry | None:
    state = variable.state_of(text)
    if state is not None:
        return Entry(variable, state, variable.labels[state])
    if spelling_key(text) in UNKNOWN_LABEL:
        return None
    if variable.unit == DATE_UNIT and math.isnan(days_since_1970(text)):
        raise WorkbenchError(f"{variable.display_name} takes a date such as 2024-03-25, not {quoted(text)}.")
    if not variable.usable and spelling_key(text) != NOT_RECORDED:
        return Entry(variable, 0, text)  # the model kept none of this column's labels to check it against
    if variable.is_rare(text):
        return Entry(variable, len(variable.labels) - 1, variable.labels[-1], given=text)
    allowed = named(variable.labels, 70)
    advice = " Leave it out if it is unknown." if spelling_key(text) == NOT_RECORDED else ""
    if variable.pool and not advice:
        advice = f" Give '{variable.pool}' for one that few training patients had."
    raise WorkbenchError(
        f"{variable.display_name} cannot be {quoted(text)}. Its values are {allowed}.{advice}"
    )
