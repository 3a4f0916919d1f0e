"""The study file: where a table is, how to read it, and the column and learner settings."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.document import STUDY, damaged, read_document, write_document
from workbench.core.learning.settings import AnySettings
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source


_Count = Annotated[int, Meta(ge=1, le=10**7)]


class TableMoved(WorkbenchError):
    """The study's table is not where the study says."""


class ValidationChoices(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a study is validated, unless a call says otherwise."""

    folds: _Count = 10
    repeats: _Count = 1
    split_groups: bool = False
    rivals: tuple[str, ...] | None = None  # with None, a score is shown beside CCBN
    threshold: float | None = None
    target: str | None = None  # the outcome that the threshold is for,
    positive: str | None = None  # and its label


class StudyFile(Struct, frozen=True, forbid_unknown_fields=True):
    table: str  # a path; in the file, relative to the study's folder
    table_hash: str
    reading: ReadOptions = ReadOptions()
    schema: Schema = field(default=Schema(), name="design")
    settings: AnySettings | None = None
    untuned: AnySettings | None = None  # the settings before any were picked by their results on this table
    validation: ValidationChoices | None = None


def save_study(study: StudyFile, path: PathLike) -> None:
    if not study.table:
        raise WorkbenchError("A study points to a table's file. Save this table as a file first.")
    if Path(path).resolve() == Path(study.table).resolve():
        raise WorkbenchError(f"Saving to {path} would replace the table. Choose another name.")
    folder = Path(path).resolve().parent
    reading = replace(
        study.reading, dictionary=study.reading.dictionary and _relative(study.reading.dictionary, folder)
    )
    write_document(path, STUDY, replace(study, table=_relative(study.table, folder), reading=reading))


def _relative(path: str, folder: Path) -> str:
    whole = Path(path).absolute()
    whole = whole.parent.resolve() / whole.name  # a link to the table stays a link
    try:
        return Path(os.path.relpath(whole, folder)).as_posix()
    except ValueError:  # on another drive
        return whole.as_posix()


def load_study(path: PathLike) -> StudyFile:
    """The study, with its paths made absolute."""
    study = read_document(path, STUDY, StudyFile)
    if not study.table or "\0" in study.table + (study.reading.dictionary or ""):
        raise damaged(path, "it does not name its table")
    folder = Path(path).resolve().parent
    dictionary = study.reading.dictionary and os.path.normpath(folder / study.reading.dictionary)
    table = os.path.normpath(folder / study.table)
    return replace(study, table=table, reading=replace(study.reading, dictionary=dictionary))


def open_study_table(
    study: StudyFile, progress: Progress = SILENT, table: PathLike | None = None
) -> "Source":
    """The study's table, or `table` in its place. It has changed if its hash is not the study's."""
    from workbench.core.data.reading.reader import open_table

    path, reading = Path(table or study.table), study.reading
    if table is None and not path.exists():
        message = f"The study's table, {path.name}, is no longer in {path.parent}."
        raise TableMoved(message, Remedy("Find the table", ask="table"))
    if reading.dictionary and not Path(reading.dictionary).exists():
        beside = path.with_name(Path(reading.dictionary).name)
        reading = replace(reading, dictionary=str(beside)) if beside.exists() else reading
    source = open_table(path, reading, progress)
    if source.hash != study.table_hash and reading.footer_rows:
        # A count of footer rows that suited the old table could cut patients off the new one.
        return open_table(path, replace(reading, footer_rows=None), progress)
    return source


def fit_schema(schema: Schema, source: "Source") -> tuple[Schema, list[Notice]]:
    """The schema without the columns that are gone, and with what the file says of new ones."""
    names = {*source.frame.columns, *schema.formulas}
    gone = [name for name in dict.fromkeys([schema.target, *schema.columns]) if name and name not in names]
    columns = source.schema.columns | {
        name: column for name, column in schema.columns.items() if name in names
    }
    fitted = replace(schema, columns=columns)
    if schema.target in gone:
        fitted = replace(fitted, target=None, positive=None)
    if schema.time in gone:
        fitted = replace(fitted, horizon=None)
    message = f"The study has settings for {named(gone)}, which the table no longer has."
    return fitted, [Notice("columns_gone", message, serious=True)] if gone else []
