"""Add a schema's derived columns to its table."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from workbench.core.data.cells import name_key
from workbench.core.data.column import is_date
from workbench.core.data.formulas.evaluate import Values, evaluate
from workbench.core.data.formulas.names import in_order, sources
from workbench.core.data.notice import Remedy
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.data.screening.measurements import read_measured
from workbench.core.data.variable import DATE_UNIT, Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named


def read_values(frame: pd.DataFrame, schema: Schema, name: str) -> Values:
    """A column as expressions see it: with its type, gap codes and merges applied."""
    series = frame[name]
    if is_date(series):
        return Values.of_dates(series)
    return Values.of_column(read_measured(series, schema.column(name))[0])


def reader(frame: pd.DataFrame, schema: Schema) -> Callable[[str], Values]:
    return cache(partial(read_values, frame, schema))


def with_derived(source: Source, schema: Schema) -> Source:
    """The source with just the schema's derived columns. It is the same object if it has them already."""
    formulas = schema.formulas
    if any(notice.kind == "date_order" for notice in source.notices):
        texts, names = filter(None, [*formulas.values(), schema.where]), [*source.frame.columns, *formulas]
        refuse_unclear_dates(source, {name for text in texts for name in sources(text, set(names))})
    if not formulas and not source.derived:
        return source
    own = [name for name in source.frame.columns if name not in source.derived]
    if taken := [name for name in formulas if name in own]:
        raise WorkbenchError(f"The table has a column {named(taken)} already. Derive it under another name.")
    order = in_order(formulas, own)
    recipes = {name: _recipe(schema, name, reads) for name, reads in order.items()}
    if recipes == source.derived:
        return source
    frame, names = source.frame[own], [*own, *formulas]
    read = reader(frame, schema)
    for name in order:
        frame[name] = evaluate(formulas[name], names, read).array(len(frame))
    return replace(source, frame=frame[names], derived=recipes)


def refuse_unclear_dates(source: Source, used: Collection[str]) -> None:
    """Stop if a result would depend on a guess whether the day or the month comes first."""
    guessed = [name for each in source.notices if each.kind == "date_order" for name in each.columns]
    if unclear := [name for name in guessed if name in used]:
        raise WorkbenchError(
            f"The dates in {named(unclear)} could have the day or the month first. Say which.",
            Remedy("Read them day first", options={"day_first": True}),
            Remedy("Read them month first", options={"day_first": False}),
        )


def check_date_inputs(source: Source, schema: Schema, findings: Sequence[Variable]) -> None:
    """`refuse_unclear_dates` for the dates from which a model works out its findings."""
    dates = {name_key(finding.name) for finding in findings if finding.unit == DATE_UNIT}
    names = [str(name) for name in source.frame.columns] if dates else []
    refuse_unclear_dates(source, [n for n in names if name_key(schema.column(n).known_as or n) in dates])


def _recipe(schema: Schema, name: str, reads: list[str]) -> Hashable:
    """All that a derived column's values depend on."""
    settings = map(schema.column, reads)
    read_as = ((each.kind, each.gap_codes, each.as_written, *each.merges.items()) for each in settings)
    return schema.column(name).formula, *read_as
