"""From a table of text to a typed frame, and the column settings that the file implies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from msgspec.structs import replace

from workbench.core.data.notice import Notice
from workbench.core.data.reading.column_types.numbers import NumberStyle, ambiguous_number, shown_decimal
from workbench.core.data.reading.column_types.plain import plain_columns
from workbench.core.data.reading.column_types.type_column import PLAIN_GAPS, TypedColumn, type_column
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import Declared, RawTable, stacked
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

_UNDECLARED, _UNSET = Declared(), ColumnSettings()
_SAMPLE_CELLS = 100_000
_ELECTROLYTES = ["K", "CL", "Cl", "CA", "Ca", "MG", "Mg"]  # beside these, NA is sodium


@dataclass(frozen=True)
class TypedTable:
    frame: pd.DataFrame
    schema: Schema
    options: ReadOptions
    notices: list[Notice]


def type_table(table: RawTable, progress: Progress) -> TypedTable:
    """The table with typed columns. Empties `table.columns`, so that text and numbers are not both held."""
    options, cells = table.options, len(table.columns[0]) * len(table.columns)
    decimal = options.decimal or table.typed_decimal or _file_decimal(table)
    style = NumberStyle(decimal, bool(options.decimal), options.separator, table.stored_numbers)

    plain = plain_columns(table, style, progress.mute())

    def convert(position: int, options: ReadOptions = options) -> TypedColumn:
        declared = table.declared.get(position, _UNDECLARED)
        typed = plain.get(position) or type_column(
            table.names[position], table.columns[position], declared, style, options
        )
        if typed.unclear:
            row, text = typed.unclear
            raise ambiguous_number(f"in '{table.names[position]}',", text, table.place(row))
        if not typed.order_guessed:
            table.columns[position] = None
        return typed

    spread = len(table.columns[0]) > 20_000
    columns = parallel_map(convert, range(len(table.names)), progress, spread=spread)
    shown = {column.day_first for column in columns if not column.order_guessed} - {None}
    if len(shown) == 1:  # 25/03/2024 in one column settles 01/02/2024 in another
        settled = replace(options, day_first=shown.pop())
        columns = [convert(at, settled) if each.order_guessed else each for at, each in enumerate(columns)]
    gap_words = {word for column in columns for word in column.gap_words} & PLAIN_GAPS
    settings = {}
    for position, (name, column) in enumerate(zip(table.names, columns, strict=True)):
        declared = table.declared.get(position, _UNDECLARED)
        odd_dates = declared.kind == "date" and column.values.dtype.kind != "M"
        if odd_dates:
            message = f"'{name}' holds dates in an unusual form, and is excluded."
            column.notices.append(Notice("odd_dates", message, name))
        settings[name] = ColumnSettings(
            role="group" if declared.group else "excluded" if declared.excluded or odd_dates else "auto",
            kind=column.kind,
            title=declared.title if declared.title != name else "",
            unit=declared.unit or column.unit,
            gap_codes=declared.gap_codes + (() if declared.labels else _gap_labels(column, gap_words)),
        )
    values = {name: column.values for name, column in zip(table.names, columns, strict=True)}
    frame = _with_one_block(values) if cells < 5_000_000 else pd.DataFrame(values, copy=False)
    schema = Schema(columns={name: column for name, column in settings.items() if column != _UNSET})
    orders = {column.day_first for column in columns} - {None}
    day_first = orders.pop() if len(orders) == 1 else options.day_first
    options = replace(options, decimal=style.decimal, day_first=day_first)
    return TypedTable(frame, schema, options, [notice for column in columns for notice in column.notices])


def _with_one_block(values: dict[str, Any]) -> pd.DataFrame:
    """A frame with its numbers in one block, which makes a wide one quick to use but costs a copy."""
    floats = {name: cells for name, cells in values.items() if cells.dtype.kind == "f"}
    others = pd.DataFrame({name: cells for name, cells in values.items() if name not in floats}, copy=False)
    if not floats:
        return others
    block = pd.DataFrame(np.array(list(floats.values())).T, columns=list(floats), copy=False)
    return pd.concat([block, others], axis=1)[list(values)]


def _file_decimal(table: RawTable) -> str | None:
    rows = max(5, _SAMPLE_CELLS // len(table.columns))
    shown = shown_decimal(
        pc.utf8_trim_whitespace(stacked([column.slice(0, rows) for column in table.columns]))
    )
    return None if table.stored_numbers and shown == "." else shown


def _gap_labels(column: TypedColumn, gap_words: set[str]) -> tuple[str, ...]:
    """The labels that mean a gap: NA from R or NULL from a database, where the numbers show that use."""
    values = column.values
    if not gap_words or not isinstance(values, pd.Categorical):
        return ()
    labels = set(values.categories.to_numpy())
    if gap_words.isdisjoint(labels) or (values.codes < 0).any() or not labels.isdisjoint(_ELECTROLYTES):
        return ()
    return tuple(sorted(labels & gap_words))
