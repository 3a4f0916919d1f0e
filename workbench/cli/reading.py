"""The flags that say how to read a table and how to use its columns, and the study that they open."""

from typing import Any, get_args

import click

from workbench.cli.flags import Command, add_options
from workbench.cli.output import print_notices, progress_bar
from workbench.core.data.notice import Notice
from workbench.core.data.reading.options import SEPARATORS, Format
from workbench.core.files import PathLike
from workbench.core.progress import SILENT, Progress
from workbench.core.study.study import Study

_READING = [
    click.option("--format", type=click.Choice(get_args(Format)), help="The table's format."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as utf-8 or cp1250."),
    click.option("--separator", "--sep", metavar="CHAR", help=f"A character, or {', '.join(SEPARATORS)}."),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma", ".", ","]),
        metavar="point|comma",
        help="The decimal mark.",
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
    click.option("--skip-hidden", is_flag=True, default=None, help="Leave out a sheet's hidden rows."),
    click.option("--skip-struck", is_flag=True, default=None, help="Leave out rows that are struck through."),
    click.option(
        "--merge-records/--no-merge-records", default=None, help="Make one row of each REDCap record."
    ),
    click.option("--table", "moved_table", metavar="FILE", help="Where a study's table is now."),
    click.option("--accept-changed", is_flag=True, help="Go on although a study's table has changed."),
]
_MAPPING = [
    click.option(
        "--map", "columns", metavar="THEIRS=OURS", multiple=True, help="A column's name in a finished model."
    ),
    click.option(
        "--unit", "units", metavar="COLUMN=UNIT", multiple=True, help="The unit of a column's numbers."
    ),
    click.option("--relabel", metavar="COLUMN:THEIRS=OURS", multiple=True, help="Read a label as another."),
]
_COLUMNS = [
    click.option("--where", metavar="EXPRESSION", multiple=True, help="Keep the rows that meet this."),
    click.option(
        "--hold-out", metavar="EXPRESSION", help="Test on the rows that meet this, and learn from the rest."
    ),
    click.option("--derive", metavar="NAME=EXPRESSION", multiple=True, help="Add a column."),
    click.option("--target", metavar="COLUMN", help="The outcome, or a cut such as 'hba1c >= 6.5'."),
    click.option("--positive", metavar="LABEL", help="The outcome value that counts as positive."),
    click.option("--group", metavar="COLUMN", help="The patient or site, whose rows stay in one fold."),
    click.option("--count", metavar="COLUMN", help="How many patients each row stands for."),
    click.option("--weight", metavar="COLUMN", help="Sampling weights: they change shares, not evidence."),
    click.option("--time", metavar="COLUMN", help="The follow-up time, until the event or censoring."),
    click.option("--horizon", type=float, metavar="N", help="Learn the risk of the event by this time."),
    click.option("--exclude", metavar="COLUMNS", multiple=True, help="Columns to leave out: a,b or lab_*."),
    click.option(
        "--include", metavar="COLUMNS", multiple=True, help="Use these although they were set aside."
    ),
    click.option(
        "--compare", metavar="COLUMN", multiple=True, help="An existing score: a rival, and no finding."
    ),
    click.option("--population", metavar="TEXT", help="Who the model is for, for its card."),
    click.option(
        "--define",
        metavar="COLUMN=TEXT",
        multiple=True,
        help="What a column means, for the card and the form.",
    ),
    click.option("--labels", metavar="COLUMNS", multiple=True, help="Read these as labels."),
    click.option("--numbers", metavar="COLUMNS", multiple=True, help="Read these as numbers."),
    click.option("--order", metavar="COLUMN=A,B,C", multiple=True, help="The order of a column's labels."),
    click.option("--gap-code", metavar="[COLUMN=]CODE", multiple=True, help="A value that stands for a gap."),
    click.option(
        "--drop-duplicates", is_flag=True, default=None, help="Leave out rows that repeat an earlier row."
    ),
    click.option(
        "--known-before", metavar="COLUMNS", multiple=True, help="These are known before the outcome."
    ),
    click.option(
        "--as-written", metavar="COLUMNS", multiple=True, help="Keep suspected gap codes and slips."
    ),
    click.option("--independent-rows", is_flag=True, default=None, help="Each row is a different patient."),
    click.option(
        "--min-patients",
        type=click.IntRange(1),
        metavar="N",
        help="Store no label that fewer patients have (5).",
    ),
]


def reading_options(command: Command) -> Command:
    """Add the flags that override the reader's guesses, and those that map a table to a model."""
    return add_options(command, *_MAPPING, *_READING)


def table_options(command: Command) -> Command:
    """Add the column flags and the reading flags."""
    return add_options(command, *_COLUMNS, *_MAPPING, *_READING)


def open_study(
    path: PathLike, progress: Progress = SILENT, *, moved_table: str | None, **flags: Any
) -> Study:
    """The study of a table or a study file, with the flags as its options."""
    flags["where"] = flags.get("where") or None  # with no flag, a study keeps its own filter
    return Study.open(path, table=moved_table, progress=progress, **flags)


def open_reviewed(path: PathLike, **flags: Any) -> tuple[Study, list[Notice]]:
    """The study and its notices, which are printed before a long wait that a leak would make pointless."""
    with progress_bar("Reading") as progress:
        study = open_study(path, progress, **flags)
        study.prepare(progress.mute())
        notices = study.review(progress.mute())
    print_notices(notices)
    return study, notices
