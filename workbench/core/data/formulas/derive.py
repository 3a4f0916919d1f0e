"""Add a schema's derived columns to its table."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from workbench.core.data.column import is_date
from workbench.core.data.formulas.evaluate import Values, evaluate
from workbench.core.data.formulas.names import in_order
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.data.screening.measurements import read_measured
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


def _recipe(schema: Schema, name: str, reads: list[str]) -> Hashable:
    """All that a derived column's values depend on."""
    settings = map(schema.column, reads)
    read_as = ((each.kind, each.gap_codes, each.as_written, *each.merges.items()) for each in settings)
    return schema.column(name).formula, *read_as
