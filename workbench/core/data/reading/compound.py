"""Columns whose cells hold more than one plain value: `120/80`, `cough; fever`, or numbers in mixed units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from workbench.core.data.cells import GAP_MARKS, GAP_WORDS, Part, cell_text, spelling_key
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.parts import SEPARATORS, find_parts, split_cell
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import ColumnSettings
from workbench.core.data.units import is_unit, split_unit, unit_key
from workbench.core.data.values import FEW_DOSES, parse_value
from workbench.core.phrases import named

_SAMPLE = 20_000  # rows that show what a column holds
_MARKS = frozenset(SEPARATORS + "\\／")


def with_parts(source: Source) -> Source:
    """The table with a column for each part of a cell, after the column that holds the whole cells."""
    frame, columns, notices = source.frame, dict(source.schema.columns), []
    added: dict[str, dict[str, pd.Categorical]] = {}
    names, dtypes = frame.columns.tolist(), frame.dtypes.tolist()
    # Many columns of a wide table share one type.
    telling = {key: _may_hold_more(dtype) for key, dtype in {id(each): each for each in dtypes}.items()}
    for name in compress(names, (frame.columns.is_unique and telling[id(dtype)] for dtype in dtypes)):
        settings = source.schema.column(name)
        if settings.role != "auto" or not (rows := _telling_cells(frame[name], settings)):
            continue
        if unit := _usual_unit(rows, settings.unit):
            columns[name] = structs.replace(settings, kind="number", unit=unit)
        elif (parts := find_parts(name, rows)) and not any(part in frame.columns for part in parts):
            added[name], own = _part_columns(frame[name], settings, parts)
            columns |= {name: structs.replace(settings, role="split"), **own}
            message = f"'{name}' holds several findings in a cell. Each gets a column: {named(list(parts))}."
            notices.append(Notice("split", message, name, Remedy("Keep it whole", {name: {"kind": "label"}})))
    if added:
        order = [own for name in names for own in (name, *added.get(name, ()))]
        new = pd.DataFrame(
            {name: own[name] for own in added.values() for name in own}, frame.index, copy=False
        )
        frame = pd.concat([frame, new], axis=1)[order]
    kept = [n for n in source.notices if not (n.kind == "codes" and set(n.columns) <= added.keys())]
    schema = structs.replace(source.schema, columns=columns)
    return replace(source, frame=frame, schema=schema, notices=(*kept, *notices))


def _part_columns(
    whole: pd.Series, settings: ColumnSettings, parts: dict[str, Part]
) -> tuple[dict[str, pd.Categorical], dict[str, ColumnSettings]]:
    cells = dict(zip(parts, split_column(whole, list(parts.values()), settings.gap_codes), strict=True))
    columns = {}
    for name, part in parts.items():
        title = settings.title and settings.title + name.removeprefix(part.whole)
        columns[name] = ColumnSettings(title=title, part=part)
        if not part.choice:
            stated = settings.unit or split_unit(part.whole)[1]
            unit = _usual_unit(_telling_cells(pd.Series(cells[name]), settings), stated) or stated
            columns[name] = structs.replace(columns[name], kind="number", unit=unit)
    return cells, columns


def split_column(
    series: pd.Series, parts: Sequence[Part], gap_codes: tuple[str, ...], keep_strange: bool = False
) -> list[pd.Categorical]:
    """The text of each part in each row. With `keep_strange`, a part in doubt gets the whole cell."""
    codes, cells = pd.factorize(series)
    rows = []
    for text in map(cell_text, cells.tolist()):
        is_gap = text in GAP_MARKS or text in gap_codes or text.lower() in GAP_WORDS - {"none"}
        values, strange = ([""] * len(parts), []) if is_gap else split_cell(text, parts)
        rows.append(_flagged(text, parts, values, strange) if strange and keep_strange else values)
    columns = [pd.Categorical([row[at] or None for row in rows]) for at in range(len(parts))]
    return [column.take(codes, allow_fill=True) for column in columns]


def _flagged(text: str, parts: Sequence[Part], values: list[str], strange: list[str]) -> list[str]:
    """The parts' values, with the cell itself for each that a piece may be a misspelling of."""
    if not any(value not in ("", "no") for value in values):
        return [text] * len(parts)
    keys = list(map(spelling_key, strange))
    near = [get_close_matches(spelling_key(part.choice), keys, 1, 0.7) for part in parts]
    return [text if value == "no" and close else value for value, close in zip(values, near, strict=True)]


def _may_hold_more(dtype: Any) -> bool:
    """Whether a column of this type may hold more than numbers, dates or a few plain labels."""
    if isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) <= FEW_DOSES:
        return not _MARKS.isdisjoint("".join(map(str, dtype.categories.tolist())))
    return bool(dtype.kind == "O")


def _telling_cells(series: pd.Series, settings: ColumnSettings) -> dict[str, int]:
    """The rows for each text that is no gap, in a sample of a long column."""
    cells = series.array[:: len(series) // _SAMPLE + 1]
    try:
        codes, texts = (
            (cells.codes, cells.categories) if isinstance(cells, pd.Categorical) else cells.factorize()
        )
    except TypeError:  # lists and the like
        return {}
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    rows: Counter[str] = Counter()
    for cell, count in zip(texts.to_numpy().tolist(), counts.tolist(), strict=True):
        rows[cell_text(cell)] += count
    gaps = {*GAP_MARKS, *settings.gap_codes}
    return {
        text: count
        for text, count in rows.items()
        if count and text not in gaps and text.lower() not in GAP_WORDS
    }


def _usual_unit(rows: Mapping[str, int], stated: str) -> str:
    """The commonest unit, if the cells are measurements and most of them, or only the bounds, carry one."""
    if len(rows) <= FEW_DOSES or not any(map(parse_value, list(rows)[:20])):
        return ""
    units, exact = Counter[str](), set[str]()
    for text, count in rows.items():
        if (value := parse_value(text)) and (not value.unit or is_unit(value.unit)):
            units[value.unit] += count
            if not value.bound:
                exact.add(value.unit)
    total = sum(rows.values())
    on_bounds = exact == {""} and len(units) > 1  # a laboratory's "<10 ng/L" among bare numbers
    if units.total() < 0.9 * total or (2 * units[""] > total and not on_bounds):
        return ""
    del units[""]
    keys = Counter(unit_key(unit) for unit in units.elements())
    return stated or max(units, key=lambda unit: (keys[unit_key(unit)], units[unit]))
