"""Match a table's columns, labels and units to a model's findings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.core.data.cells import cell_text, name_key, parse_number
from workbench.core.data.column import distinct_cells, read_labels, read_numbers
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.parts import wholes_of
from workbench.core.data.reading.compound import split_column
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.data.units import Measure, split_unit
from workbench.core.data.values import parse_value
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import listed, named, quoted


@dataclass(frozen=True, eq=False)
class Cases:
    """A table in a model's terms."""

    frame: pd.DataFrame  # a column for each finding that the table has, in the model's unit and labels
    columns: dict[str, str]  # for each of those findings, the table's column
    notices: list[Notice]


def as_cases(
    frame: pd.DataFrame,
    findings: Sequence[Variable],
    schema: Schema | None = None,
    typed: Callable[[], pd.DataFrame] | None = None,
) -> Cases:
    """The table's columns under the findings' names, with cells split, relabelled and converted.

    `schema` holds the user's mapping. `typed` gives the cells as text, for codes that were read as numbers.
    """
    schema, series = schema or frame_schema(frame), {str(name): column for name, column in frame.items()}
    repeated = [name for name, count in Counter(map(str, frame.columns)).items() if count > 1]
    wholes = wholes_of(findings)
    matched = match_columns(list(series), findings, schema)
    if twice := [name for name in matched.values() if name in repeated]:
        raise WorkbenchError(f"The table has more than one column named '{twice[0]}'.")
    if not matched:
        examples = ", ".join(f"'{finding.name}'" for finding in findings[:5])
        raise WorkbenchError(f"The table has none of the model's columns, such as {examples}.")
    texts: list[pd.DataFrame] = []

    def as_typed(theirs: str) -> pd.Series:
        if typed is None or series[theirs].dtype.kind != "f":
            return series[theirs]
        texts.extend([] if texts else [typed()])
        return texts[0][theirs].set_axis(frame.index) if theirs in texts[0] else series[theirs]

    found = {f.name: (matched[f.name], series[matched[f.name]]) for f in findings if f.name in matched}
    for finding in findings:
        if finding.name in found and _has_codes(finding):
            found[finding.name] = matched[finding.name], as_typed(matched[finding.name])
    for whole, parts in wholes.items():
        if (theirs := matched.get(whole)) and whole not in found:
            cells = split_column(
                as_typed(theirs), list(parts.values()), schema.column(theirs).gap_codes, True
            )
            for name, part in zip(parts, cells, strict=True):
                if name not in found or schema.column(found[name][0]).part:
                    found[name] = theirs, pd.Series(part, frame.index)
    columns, converted = {}, []
    for finding in findings:
        if finding.name in found:
            theirs, cells = found[finding.name]
            settings = schema.column(theirs)
            if settings.model_unit and not finding.measure.own_unit:
                finding = replace(finding, unit=settings.model_unit)
            unit = _other_unit(Measure(theirs, settings.title, settings.unit), finding)
            columns[finding.name] = _translated(cells, settings, finding, unit)
            converted += [f"'{theirs}' from {unit} to {finding.measure.own_unit}"] * bool(unit)
    renamed = [f"'{theirs}' as '{ours}'" for ours, theirs in matched.items() if ours != theirs]
    notices = [Notice("matched", f"Took {listed(renamed, 10)}.")] * bool(renamed)
    notices += [Notice("converted", f"Converted {listed(converted, 10)}.")] * bool(converted)
    sources = {name: theirs for name, (theirs, _) in found.items()}
    return Cases(pd.DataFrame(columns, frame.index, copy=False), sources, notices)


def frame_schema(frame: pd.DataFrame) -> Schema:
    """The units that `read_table` took from a frame's cells."""
    units = frame.attrs.get("units")
    units = units if isinstance(units, dict) else {}
    return Schema(
        columns={name: ColumnSettings(unit=str(unit)) for name, unit in units.items() if name in frame}
    )


def match_columns(names: Sequence[str], findings: Sequence[Variable], schema: Schema) -> dict[str, str]:
    """The table's column for each finding, and for each column that was split in learning, if that is sure.

    The user's mapping comes first, then the name, the name in another case or spacing, the display name, and
    the name with another unit.
    """
    wanted = {whole: Measure(whole) for whole in wholes_of(findings)}
    wanted |= {finding.name: finding.measure for finding in findings if not finding.auxiliary}
    free = {name: schema.column(name) for name in names}
    matched: dict[str, str] = {}
    spellings = {name_key(name): name for name in wanted}
    for theirs, settings in list(free.items()):
        if settings.known_as is None:
            continue
        del free[theirs]
        if not settings.known_as or theirs == schema.target:
            continue
        ours = (
            settings.known_as if settings.known_as in wanted else spellings.get(name_key(settings.known_as))
        )
        if ours is None:
            raise WorkbenchError(
                f"'{theirs}' is mapped to {quoted(settings.known_as)}, which the model does not have. "
                f"Its findings are {named(list(wanted), 20)}."
            )
        if matched.setdefault(ours, theirs) != theirs:
            raise WorkbenchError(f"Both '{matched[ours]}' and '{theirs}' are mapped to '{ours}'.")
    free = {name: each for name, each in free.items() if name != schema.target}
    for name in [name for name in wanted if name in free and name not in matched]:
        matched[name] = name
        del free[name]
    for keys in (_names, _titles, _stems):
        left = [measure for name, measure in wanted.items() if name not in matched]
        theirs_by_key = _by_key((Measure(name, each.title) for name, each in free.items() if left), keys)
        for key, own in _by_key(left, keys).items():
            fitting = [name for name in theirs_by_key[key] if name in free]
            if len(own) > 1 or own[0] in matched or not fitting:
                continue
            if len(fitting) > 1:
                remedy = Remedy("Say which", {fitting[0]: {"known_as": own[0]}})
                raise WorkbenchError(f"{named(fitting)} could each be '{own[0]}'.", remedy)
            matched[own[0]] = fitting[0]
            del free[fitting[0]]
    return matched


def outcome_column(names: Sequence[str], outcome: Variable, schema: Schema) -> str:
    """The table's column for a model's outcome. If it has none, the outcome's own name."""
    key = name_key(outcome.name)
    mapped = [name for name in names if name_key(schema.column(name).known_as or "") == key]
    spelled = [name for name in names if name_key(str(name)) == key and outcome.name not in names]
    return next(iter(mapped + spelled), outcome.name)


def _by_key(measures: Iterable[Measure], keys: Callable[[Measure], set[str]]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for measure in measures:
        for key in keys(measure):
            found[key].append(measure.name)
    return found


def _names(measure: Measure) -> set[str]:
    return {name_key(measure.name)}


def _titles(measure: Measure) -> set[str]:
    return {name_key(measure.name), name_key(measure.title)}


def _stems(measure: Measure) -> set[str]:
    """The name without its unit. With no unit known, `weight` could be in any."""
    return {name_key(split_unit(measure.name)[0])} if measure.own_unit else set()


def _has_codes(finding: Variable) -> bool:
    """Whether some label would be lost as a number, as `008`, `345.10` and `1,2` would."""
    labels = () if finding.is_number else (*finding.labels, *finding.aliases)
    return any((number := parse_number(label)) is not None and cell_text(number) != label for label in labels)


def _other_unit(theirs: Measure, finding: Variable) -> str:
    """The column's unit, if both it and the finding have one and they differ."""
    own, unit = finding.measure.own_unit, theirs.own_unit
    if not finding.is_number or not (own and unit) or (theirs.name == finding.name and not theirs.unit):
        return ""
    try:
        return "" if finding.measure.convert(np.arange(2), unit).tolist() == [0, 1] else unit
    except WorkbenchError as error:
        remedy = Remedy("If it is in that unit, say so", {theirs.name: {"unit": own}})
        raise WorkbenchError(f"'{theirs.name}' is in {unit}. {error.message}", remedy) from error


def _in_own_unit(text: str, measure: Measure) -> str:
    with suppress(WorkbenchError):
        if (value := parse_value(text)) and not value.unclear:
            return value.in_unit_of(measure).text
    return text


def _translated(series: pd.Series, settings: ColumnSettings, finding: Variable, unit: str) -> pd.Series:
    """The cells without the table's own gap codes, under the model's labels and in its unit."""
    if not (unit or settings.merges or settings.gap_codes):
        return series
    codes, cells = distinct_cells(series)
    if finding.is_number and cells.dtype.kind in "iuf":
        numbers, _ = read_numbers(cells, settings.gap_codes + finding.gap_codes, finding.measure)
        numbers = finding.measure.convert(numbers, unit) if unit else numbers
        return pd.Series(np.append(numbers, np.nan)[codes], series.index)
    texts = [settings.merges.get(text, text) for text in read_labels(cells, settings.gap_codes)]
    if unit:  # each cell is converted as if it had been typed with its unit
        gaps = finding.gap_codes
        bare = {text for text in texts if (value := parse_value(text)) and not value.unit}
        texts = [f"{text} {unit}" if text in bare and text not in gaps else text for text in texts]
        texts = [_in_own_unit(text, finding.measure) for text in texts]
    return pd.Series(np.array([*texts, ""], object)[codes], series.index)
