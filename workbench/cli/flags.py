"""What the commands' flags have in common."""

import shlex
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path)
cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Run the folds and resamples on this Dask scheduler. The table is sent to its workers.",
)

_FLAGS = {"columns": "--map", "units": "--unit"}
# The options whose "off" has a flag of another name than --no-….
_OFF = {"day_first": "--month-first"}


def as_flag(option: str, value: Any = ...) -> str:
    """An option of `Study.open` as flags that can be pasted into a shell, or "" where there is none."""
    flag = _FLAGS.get(option, "--" + option.replace("_", "-"))
    if isinstance(value, dict):
        return " ".join(
            f"{flag} {shlex.quote(entry)}" for each in value.items() for entry in _assigned(*each)
        )
    if value is ... or value is True:
        return flag
    if value is False or value is None:
        return "" if value is None or option == "drop_duplicates" else _OFF.get(option, f"--no-{flag[2:]}")
    entries = [str(each) for each in value] if isinstance(value, list) else [str(value)]
    if option != "gap_code" and not any("," in entry for entry in entries):
        entries = [",".join(entries)]
    return " ".join(f"{flag} {shlex.quote(entry)}" for entry in entries)


def _assigned(name: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}:{theirs}={ours}" for theirs, ours in value.items()]
    return [f"{name}={value if isinstance(value, str) else ','.join(value)}"]


def split_names(texts: Iterable[str], known: Container[str]) -> list[str]:
    """The names in lists with commas. A known name that holds a comma stays whole."""
    lists = ([text] if text in known else map(str.strip, text.split(",")) for text in texts)
    return [name for names in lists for name in names if name]


def add_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    """The command with these options, which its help lists in this order."""
    for option in reversed(options):
        command = option(command)
    return command
