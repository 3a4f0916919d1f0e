"""The flags that say how to read a table and how to use its columns, shared by the commands."""

import dataclasses
import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
from msgspec import structs

from workbench.cli.flags import Command, add_options, as_flag
from workbench.core.data.notice import Notice
from workbench.core.data.reading.options import SEPARATORS, Format, ReadOptions, make_options
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.document import STUDY
from workbench.core.formats.study_file import fit_schema, load_study, open_study_table
from workbench.core.learning.settings import Settings
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source

_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_READING = [
    click.option("--format", type=click.Choice(get_args(Format)), help="The table's format."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as utf-8 or cp1250."),
    click.option("--separator", "--sep", metavar="CHAR", help=f"A character, or {', '.join(SEPARATORS)}."),
    click.option(
        "--decimal", type=click.Choice(list(_DECIMALS)), metavar="point|comma", help="The decimal mark."
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--skip-rows", type=click.IntRange(0), metavar="N", help="Rows above the table."),
    click.option("--footer-rows", type=click.IntRange(0), metavar="N", help="Rows below the table."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number."),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    click.option("--dictionary", metavar="FILE", help='A REDCap data dictionary, or "" for none.'),
    click.option(
        "--skip-ragged", is_flag=True, default=None, help="Leave out rows with too few or many cells."
    ),
    click.option("--keep-case", is_flag=True, default=None, help="Keep Yes and yes apart."),
    click.option(
        "--value-labels/--no-value-labels", default=None, help="Show the file's labels, or its codes."
    ),
    click.option("--table", "moved_table", metavar="FILE", help="Where a study's table is now."),
    click.option("--accept-changed", is_flag=True, help="Go on although a study's table has changed."),
]
_COLUMNS = [
    click.option("--target", metavar="COLUMN", help="The outcome."),
    click.option("--positive", metavar="LABEL", help="The outcome value that counts as positive."),
    click.option("--group", metavar="COLUMN", help="The patient or site, whose rows stay in one fold."),
    click.option(
        "--exclude", metavar="COLUMNS", multiple=True, help="Columns to leave out: a,b or repeated."
    ),
    click.option(
        "--include", metavar="COLUMNS", multiple=True, help="Use these although they look like identifiers."
    ),
    click.option("--labels", "as_labels", metavar="COLUMNS", multiple=True, help="Read these as labels."),
    click.option("--numbers", "as_numbers", metavar="COLUMNS", multiple=True, help="Read these as numbers."),
    click.option("--gap-code", metavar="[COLUMN=]CODE", multiple=True, help="A value that stands for a gap."),
    click.option("--drop-duplicates", is_flag=True, help="Leave out rows that repeat an earlier row."),
]
_EDITS = {
    "exclude": {"role": "excluded"},
    "include": {"role": "finding"},
    "as_labels": {"kind": "label"},
    "as_numbers": {"kind": "number"},
}


def reading_options(command: Command) -> Command:
    """Add the flags that override the reader's guesses."""
    return add_options(command, *_READING)


def table_options(command: Command) -> Command:
    """Add the column flags and the reading flags."""
    return add_options(command, *_COLUMNS, *_READING)


def load_input(
    path: PathLike, target: str | None = None, progress: Progress = SILENT, **flags: Any
) -> tuple["Source", Schema, Settings | None]:
    """A table or a study's table, its schema, and the study's learner settings. Flags overrule a study."""
    from workbench.core.data.reading.reader import open_table

    given = {name: flags[name] for name in ReadOptions.__struct_fields__ if flags.get(name) is not None}
    if "decimal" in given:
        given["decimal"] = _DECIMALS[given["decimal"]]
    if Path(path).suffix.lower() == STUDY.suffix:
        source, schema, settings = _load_study(path, given, flags, progress)
    elif flags.get("moved_table"):
        raise WorkbenchError(
            f"--table goes with a study file ({STUDY.suffix}), which {Path(path).name} is not."
        )
    else:
        source = open_table(path, make_options(**given), progress)
        schema, settings = source.schema, None
    return source, _apply_flags(schema, list(source.frame.columns), target, flags), settings


def _load_study(
    path: PathLike, given: dict[str, Any], flags: dict[str, Any], progress: Progress
) -> tuple["Source", Schema, Settings | None]:
    study = load_study(path)
    study = structs.replace(study, reading=make_options(**structs.asdict(study.reading) | given))
    source = open_study_table(study, progress, flags.get("moved_table"))
    schema, notices = fit_schema(study.schema, source)
    if source.hash != study.table_hash:
        changed = f"{source.name} has changed since the study was saved, so the results may differ."
        if not flags.get("accept_changed"):
            raise WorkbenchError(f"{changed} Add --accept-changed to go on.")
        notices.insert(0, Notice("table_changed", changed, serious=True))
    return dataclasses.replace(source, notices=(*notices, *source.notices)), schema, study.settings


def _apply_flags(schema: Schema, names: list[str], target: str | None, flags: dict[str, Any]) -> Schema:
    if target is not None and (target := _column(target, names)) != schema.target:
        schema = structs.replace(schema, target=target, positive=None)
    if flags.get("positive") is not None:
        schema = structs.replace(schema, positive=flags["positive"])
    if flags.get("drop_duplicates"):
        schema = structs.replace(schema, drop_duplicates=True)
    for flag, changes in _EDITS.items():
        for name in _columns(flags.get(flag) or (), names):
            if flag == "exclude" and name == schema.target:
                raise WorkbenchError(f"'{name}' is the outcome, so it cannot be excluded.")
            schema = schema.edit(name, **changes)
    if flags.get("group") is not None:
        group = _column(flags["group"], names)
        if group == schema.target:
            raise WorkbenchError(f"'{group}' is the outcome, so it cannot be the group.")
        if schema.group is not None:
            schema = schema.edit(schema.group, role="excluded")
        schema = schema.edit(group, role="group")
    columns = dict(schema.columns)
    for entry in flags.get("gap_code") or ():
        name, _, code = entry.rpartition("=")
        for each in [_column(name, names)] if name else names:
            column = columns.get(each) or schema.column(each)
            columns[each] = structs.replace(column, gap_codes=(*column.gap_codes, code.strip()))
    return structs.replace(schema, columns=columns)


def _columns(entries: Iterable[str], names: list[str]) -> list[str]:
    """A comma parts names, unless the whole is a column's name."""
    parts = (part for entry in entries for part in ([entry] if entry in names else entry.split(",")))
    return [_column(part, names) for part in parts if part.strip()]


def _column(asked: str, names: list[str]) -> str:
    if asked in names:
        return asked
    alike = [name for name in names if name.casefold() == " ".join(asked.split()).casefold()]
    if len(alike) == 1:
        return alike[0]
    close = alike or difflib.get_close_matches(asked, names, 1)
    hint = f"Did you mean '{close[0]}'? " if close else ""
    raise WorkbenchError(f"The table has no column '{asked}'. {hint}Its columns are {named(names, 12)}.")


def with_flags(notice: Notice) -> Notice:
    """The notice, with its remedy spelled as flags where a few will do."""
    return structs.replace(notice, message=notice.spelled(as_flag))
