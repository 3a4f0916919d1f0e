"""One row for each REDCap record, from its rows for events and repeating instruments."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading import limits
from workbench.core.data.reading.raw import Declared, RawTable, Rows, Texts, mask
from workbench.core.phrases import counted, named

_EVENT = ("redcap_event_name", "Event Name")
_INSTRUMENT = ("redcap_repeat_instrument", "Repeat Instrument")
_ARM = re.compile(r"_arm_\d+\w?$| \(Arm \d+: .*\)$")


def merge_records(table: RawTable, bookkeeping: set[int]) -> None:
    """Give each record one row, in which a field has its value at the first event that collects it.

    A later event's value gets a column of its own, which is excluded: it may follow the outcome. Of a
    repeating instrument, the first instance is read. Rows that are whole visits stay, grouped by record.
    """
    records, ids = pd.factorize(np.asarray(table.columns[0]))
    if len(ids) == len(records) or "" in ids:
        return
    events, event_names = _events(table, records)
    filled = [mask(pc.not_equal(column, "")) for column in table.columns]
    collected = {
        at: np.unique(events[rows]) for at, rows in enumerate(filled) if at and at not in bookkeeping
    }
    repeating = _column(table, _INSTRUMENT) != ""
    are_visits = not repeating.any() and all(len(at) in (0, len(event_names)) for at in collected.values())
    if are_visits or not table.options.merge_records:
        table.declare(0, group=True)
        message = f"The rows are those of {counted(len(ids), 'record')}, so '{table.names[0]}' is the group."
        table.notices.append(Notice("records", message, table.names[0]))
        return

    def first_values(column: Texts, rows: Rows) -> Texts:
        """Each record's cell in the first of these rows that is its own."""
        chosen = np.full(len(ids), -1)
        chosen[records[rows[::-1]]] = rows[::-1]
        return column.take(np.ma.masked_less(chosen, 0)).fill_null("")

    limits.check_size(len(ids), len(table.names) + sum(len(at[1:]) for at in collected.values()))
    later, repeats = [], []
    for at, (name, column) in enumerate(zip(list(table.names), list(table.columns), strict=True)):
        if not len(collected.get(at, ())):
            table.columns[at] = first_values(column, np.flatnonzero(filled[at]))
        for turn, event in enumerate(collected.get(at, ())):
            rows = np.flatnonzero(filled[at] & (events == event))
            repeats += [name] * (len(np.unique(records[rows])) < len(rows))
            if not turn:
                table.columns[at] = first_values(column, rows)
                continue
            declared, suffix = table.declared.get(at, Declared()), f" ({event_names[event]})"
            title = declared.title and declared.title + suffix
            table.declared[len(table.names)] = replace(declared, title=title, excluded=True)
            table.names.append(name + suffix)
            table.columns.append(first_values(column, rows))
            later.append(name + suffix)
    table.rows = None if table.rows is None else table.rows[np.unique(records, return_index=True)[1]]
    message = f"Merged {len(records):,} rows into one for each of {counted(len(ids), 'record')}."
    if repeats:
        message += f" Of {named(list(dict.fromkeys(repeats)))}, which repeat, the first instance is read."
    if later:
        message += f" Later events' values are in columns of their own, which are excluded: {named(later)}."
    remedy = Remedy("Keep the rows as exported", options={"merge_records": False})
    table.notices.append(Notice("records", message, remedy=remedy))


def _column(table: RawTable, names: tuple[str, ...]) -> np.ndarray:
    found = [column for name, column in zip(table.names, table.columns, strict=True) if name in names]
    return np.asarray(found[0]) if found else np.full(len(table.columns[0]), "", object)


def _events(table: RawTable, records: Rows) -> tuple[Rows, list[str]]:
    """Each row's event, numbered in the order that events have within records; and their names.

    The same event in different arms is one event.
    """
    rows = pd.DataFrame({"record": records, "event": _column(table, _EVENT)})
    rows["event"] = rows["event"].str.replace(_ARM, "", regex=True)
    visits = rows.drop_duplicates()
    turns = visits.groupby("record").cumcount().groupby(visits["event"], sort=False).max()
    order = turns.sort_values(kind="stable").index
    return order.get_indexer(rows["event"]), order.tolist()
