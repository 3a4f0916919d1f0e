"""The `workbench` command. A subcommand's module is imported only when it runs."""

import codecs
import errno
import gc
import io
import os
import sys
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import click

from workbench.cli.flags import as_flag
from workbench.core import memory
from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.termination import on_termination

# Each is the module `workbench.cli.<name>`, which exposes `command`.
COMMANDS = {
    "inspect": "List a table's columns, types, gaps and notices.",
    "learn": "Learn a model from a table, and save it.",
    "show": "Describe a model, or draw it.",
    "diagnose": "Give the probabilities for one patient, with the reasons.",
    "predict": "Score every row of a table.",
    "map": "Match another table's columns, labels and units to a model's.",
    "evaluate": "Cross-validate and compare learners.",
    "update": "Recalibrate a model on local patients.",
    "sweep": "Try a range of settings.",
    "stability": "Find which arcs come back when the patients are resampled.",
    "edit": "Build or change a network, or add a test from the literature to a model.",
    "refit": "Update a network's tables from patients with gaps.",
    "export": "Write a model as a calculator, or as a network for another program.",
}
FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


class _Workbench(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"workbench.cli.{name}").command if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word = args[0]
        if word in COMMANDS:
            return super().resolve_command(ctx, args)
        if len(args) == 1 and os.path.isfile(word):  # noqa: PTH113  Path.is_file raises on a long name
            return "", _open_file, args
        if os.path.isfile(word):  # noqa: PTH113
            ctx.fail(f"The window opens one file. A command comes before its file, as in: inspect {word}")
        close = get_close_matches(word, COMMANDS, n=1)
        ctx.fail(f"There is no command or file '{word}'." + (f" Did you mean '{close[0]}'?" if close else ""))


@click.group(
    "workbench",
    cls=_Workbench,
    invoke_without_command=True,
    subcommand_metavar="[FILE | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="diagnostic-workbench", prog_name="workbench")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Learn, validate and question Bayesian network classifiers for medical diagnosis.

    With no command, the window opens, on FILE if one is given: a table, study, model or network.
    No command needs a display. See `workbench COMMAND --help` for each one's options.
    """
    if ctx.invoked_subcommand is None:
        _open_window(None)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def _open_file(file: Path) -> None:
    _open_window(file)


def _open_window(path: Path | None) -> None:
    # Without a display Qt aborts the process, with a message about plugins.
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise WorkbenchError("There is no display to open the window on. `workbench --help` lists commands.")
    from workbench.ui.shell.app import run

    raise click.exceptions.Exit(run(path) or 0)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its status. Every failure becomes a sentence on standard error."""
    try:
        status = cli.main(arguments, "workbench", standalone_mode=False)
        if sys.stdout:
            sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt, Cancelled):
        return _fail("Stopped.", INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except WorkbenchError as error:
        return _fail(f"Error: {error.spelled(as_flag)}")
    except Exception as error:
        if memory.ran_out(error):
            return _fail(f"Error: {memory.OUT_OF_MEMORY}")
        if isinstance(error, OSError):
            _discard_output()
            if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
                return PIPE_CLOSED  # as Windows reports it
            where = f": {error.filename}" if error.filename else ""
            return _fail(f"Error: {error.strerror or error}{where}.")
        if os.environ.get("WORKBENCH_DEBUG"):
            raise
        return _fail(
            f"Error: The workbench met a fault of its own ({type(error).__name__}: {error}). "
            "Set WORKBENCH_DEBUG=1 and run it again for the details to report."
        )


def main() -> NoReturn:
    memory.reserve_less()
    gc.set_threshold(100_000)  # imports and compiling make many objects that are worth no collecting
    codecs.register_error("spell_out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell_out")
    on_termination(lambda number: sys.exit(128 + number))  # an unfinished save then removes its draft
    status = run()
    if "PySide6" not in sys.modules:  # Qt's objects have work to do as they go
        gc.freeze()  # Python's last collections take up to half a second
    sys.exit(status)


def _fail(message: str, status: int = FAILED) -> int:
    from workbench.cli.output import printable

    click.echo(printable(message), err=True)
    return status


def _discard_output() -> None:
    """Drop what standard output cannot take, or Python would fail again when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Stand-ins for what a console's encoding lacks: δ becomes "delta", and the rest escapes."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    signs = {"→": "->", "←": "<-", "↓": "v", "≥": ">=", "≤": "<=", "−": "-", "×": "x", "≈": "~", "…": "..."}
    name = unicodedata.name(character, "")
    if name.startswith("GREEK SMALL LETTER "):
        return name.split()[3].lower(), error.start + 1
    return signs.get(character) or character.encode("ascii", "backslashreplace").decode(), error.start + 1
