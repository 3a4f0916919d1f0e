"""Results go to standard output, notices and progress to standard error. Text is never read as markup."""

import json
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from workbench.cli.flags import as_flag
from workbench.core.data.notice import Notice
from workbench.core.formats.document import plain_data
from workbench.core.progress import SILENT, Progress

if TYPE_CHECKING:
    from rich.console import Console

    from workbench.core.report.document.blocks import TextTable

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

# A file's text could otherwise move the cursor or recolour the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_UNLIMITED_WIDTH = 10_000
_LONG_TABLE = 300  # rows


def printable(text: object) -> str:
    """The text, with control characters written as escapes."""
    text = str(text)
    return text if text.isprintable() else _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def print_line(text: str = "", *, bold: bool = False) -> None:
    click.secho(printable(text), bold=bold or None)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = "", right: Collection[int] = ()
) -> None:
    """A table, then a blank line. `right` lists the columns to align right; None is an empty cell."""
    cells = [["" if cell is None else printable(cell) for cell in row] for row in (headers, *rows)]
    if title:
        print_line(title, bold=True)
    lines = _padded(cells, right) if len(cells) > _LONG_TABLE else _wrapped(cells, right)
    click.echo("".join(line.rstrip() + "\n" for line in lines))


def print_text_table(table: "TextTable") -> None:
    """A report's table, with its note."""
    print_table(table.header, table.rows, title=table.title, right=range(table.labels, len(table.header)))
    if table.note:
        print_line(f"{table.note}\n")


def _padded(cells: list[list[str]], right: Collection[int]) -> list[str]:
    """A line for each row. Rich takes a millisecond a row to fit a table to the terminal."""
    from rich.cells import cell_len

    columns = []
    for place, texts in enumerate(zip(*cells, strict=True)):
        width = max(lengths := [len(text) if text.isascii() else cell_len(text) for text in texts])
        pads = zip(texts, (" " * (width - length) for length in lengths), strict=True)
        columns.append([pad + text if place in right else text + pad for text, pad in pads])
    head, *lines = map("   ".join, zip(*columns, strict=True))
    return [head, "─" * cell_len(head), *lines]


def _wrapped(cells: list[list[str]], right: Collection[int]) -> list[str]:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    console, (headers, *rows) = _console(), cells
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headers))
    for column, header in enumerate(headers):
        justify: Any = "right" if column in right else "left"
        table.add_column(Text(header), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    with console.capture() as drawn:
        console.print(table)
    return drawn.get().splitlines()


def print_facts(facts: Iterable[tuple[str, object]], *, title: str = "") -> None:
    """Names and values in two columns, leaving out the empty values."""
    print_table(("", ""), [fact for fact in facts if fact[1] not in (None, "")], title=title)


def print_json(result: object) -> None:
    """Print JSON in ASCII, which means the same under any console's encoding."""
    click.echo(json.dumps(plain_data(result), indent=2))


def print_notices(notices: Iterable[Notice | str]) -> None:
    """Print each notice on standard error, with its remedy as flags."""
    for notice in notices:
        serious = isinstance(notice, Notice) and notice.serious
        message = notice.spelled(_as_own_flag) if isinstance(notice, Notice) else notice
        label = click.style("Warning:", fg="yellow", bold=True) if serious else click.style("Note:", dim=True)
        click.echo(f"{label} {printable(message)}", err=True)


def _as_own_flag(option: str, value: Any) -> str:
    """The option as flags, or "" if the running command does not take it."""
    taken = {parameter.name for parameter in click.get_current_context().command.params}
    return as_flag(option, value) if option in taken else ""


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar that vanishes when the work ends. It is drawn only where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=_console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(title), total=1)

        def show(done: float | None, stage: str) -> None:
            bar.update(task, completed=done, description=printable(stage or title))

        yield Progress(show)


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # In a pipe or a file, a row stays on one line however long it is.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNLIMITED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)
