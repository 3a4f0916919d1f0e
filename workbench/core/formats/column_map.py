"""The options that say, column by column, what a table's names, units and labels stand for."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

from workbench.core.data.cells import cell_text, name_key
from workbench.core.data.notice import MAPPING_OPTIONS
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.errors import MisplacedOption, WorkbenchError
from workbench.core.formats.document import STUDY
from workbench.core.formats.study_file import load_study
from workbench.core.phrases import named

_SHAPES = {
    "columns": "THEIRS=OURS, or a study file",
    "units": "COLUMN=UNIT",
    "relabel": "COLUMN:THEIRS=OURS",
    "order": "COLUMN=A,B,C",
    "define": "COLUMN=TEXT",
}
_KEPT = ("known_as", "unit", "model_unit", "merges", "gap_codes")


def with_mapping(schema: Schema, names: Sequence[str], given: Mapping[str, Any]) -> Schema:
    """The schema with those of `MAPPING_OPTIONS` that are given.

    Each is a mapping by column, or texts as the command line takes them. `columns` may name a study file.
    """
    for option in MAPPING_OPTIONS:
        value = given.get(option) or ()
        for entry in [value] if isinstance(value, str | PathLike | Mapping) else value:
            if option == "columns" and str(entry).lower().endswith(STUDY.suffix):
                schema = with_kept_mapping(schema, names, load_study(str(entry)).schema)
                continue
            for name, each in _by_column(option, entry, names):
                schema = schema.edit(name, **_changes(option, each, schema.column(name)))
    return schema


def with_kept_mapping(schema: Schema, names: Sequence[str], kept: Schema) -> Schema:
    """The schema with another table's mapping, as far as this table has its columns."""
    spelled = {name_key(name): name for name in names}
    for name, settings in kept.columns.items():
        if own := name if name in names else spelled.get(name_key(name)):
            values = {field: getattr(settings, field) for field in _KEPT}
            # What this table says of its own unit is the better witness.
            values["unit"] = schema.column(own).unit or settings.unit
            schema = schema.edit(own, **{field: v for field, v in values.items() if v or field == "known_as"})
    return schema


def _by_column(option: str, entry: Any, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    if isinstance(entry, Mapping):
        yield from ((_column(str(name), names), value) for name, value in entry.items())
        return
    text, sign = str(entry), ":" if option == "relabel" else "="
    pairs = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == sign]
    if not pairs or "=" not in text:
        raise MisplacedOption(f"{{}} takes {_SHAPES[option]}.", option)
    name, value = next((pair for pair in reversed(pairs) if pair[0] in names), pairs[0])
    yield _column(name, names), dict([value.rpartition("=")[::2]]) if option == "relabel" else value


def _column(asked: str, names: Sequence[str]) -> str:
    alike = [asked] if asked in names else [name for name in names if name_key(name) == name_key(asked)]
    if len(alike) != 1:
        raise WorkbenchError(f"The table has no column '{asked}'. Its columns are {named(list(names), 12)}.")
    return alike[0]


def _changes(option: str, value: Any, settings: ColumnSettings) -> dict[str, Any]:
    """A column's new settings, from what an option says of it."""
    if option == "order":
        return {"order": tuple(map(cell_text, value.split(",") if isinstance(value, str) else value))}
    if option == "relabel":
        if not isinstance(value, Mapping):
            raise MisplacedOption("{} takes, for each column, a mapping from its labels to new ones.", option)
        return {"merges": settings.merges | {cell_text(old): cell_text(new) for old, new in value.items()}}
    text = "" if value is None else str(value).strip()
    unit, _, model_unit = text.partition(" to ")
    return {"unit": unit, "model_unit": model_unit} if option == "units" else {MAPPING_OPTIONS[option]: text}
