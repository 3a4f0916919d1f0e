"""A flag for every learner setting, generated from the settings' own declarations."""

import csv
from collections.abc import Callable, Collection
from typing import Any

import click

from workbench.cli.flags import Command, add_options, as_flag
from workbench.core.data.cells import parse_number
from workbench.core.learning.settings import LEARNERS, MONOTONE, Option, Settings, options
from workbench.core.study.options import DEFAULT_LEARNER, learner_name, owners

_OPTIONS = {option.name: option for kind in LEARNERS.values() for option in options(kind)}
# Setting -> its flag, the flag's values, and help.
_CONSTRAINTS = {
    "required_arcs": ("--require", "PARENT CHILD", "An arc that the network must have."),
    "forbidden_arcs": ("--forbid", "PARENT CHILD", "An arc that the network must not have."),
    "kept": ("--keep", "COLUMN", "A finding to keep, however little it says."),
    "tiers": ("--tier", "A,B,...", "The columns of one tier, earliest tier first; arcs run only forward."),
    "increasing": ("--increasing", "A,B,...", "Findings with which a score's risk may only rise."),
    "decreasing": ("--decreasing", "A,B,...", "Findings with which a score's risk may only fall."),
}


class _LearnerName(click.Choice):
    def normalize_choice(self, choice: Any, ctx: click.Context | None) -> str:
        return learner_name(choice)


learner_option = click.option(
    "--learner", type=_LearnerName(list(LEARNERS)), help=f"The learner.  [default: {DEFAULT_LEARNER}]"
)
NETWORKS = ("ccbn", "fbc")  # which can be swept and resampled
network_option = click.option(
    "--learner", metavar="|".join(NETWORKS), help="The learner.  [default: ccbn, or a study's FBC]"
)


def setting_options(learners: Collection[str] = LEARNERS, **defaults: object) -> Callable[[Command], Command]:
    """Add the flags of these learners' settings. `take_settings` collects their values.

    `defaults` are for the help, where a command has its own.
    """
    wanted = {name for learner in learners for name in LEARNERS[learner].__struct_fields__}
    shared_last = sorted(_OPTIONS.values(), key=lambda option: option.name in Settings.__struct_fields__)
    flags = [
        _click_option(option, defaults.get(option.name, option.default))
        for option in shared_last
        if option.name in wanted
    ]
    for name, (flag, metavar, about) in _CONSTRAINTS.items():
        if name in wanted:
            shape: dict[str, Any] = {"nargs": len(metavar.split()), "multiple": True, "metavar": metavar}
            flags.append(click.option(flag, name, help=f"{about} May be repeated.", **shape))
    return lambda command: add_options(command, *flags)


def take_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """Remove the settings' flags from a command's arguments, and return the settings that were given."""
    given = {}
    for name in (*_OPTIONS, *_CONSTRAINTS):
        value = flags.pop(name, None)
        if value is None or value == ():
            continue
        if name == "tiers":
            value = [_columns(tier) for tier in value]
        elif name in MONOTONE:
            value = [column for listed in value for column in _columns(listed)]
        given[name] = _parse(_OPTIONS[name], value) if isinstance(value, str) else value
    return given


def _columns(listed: str) -> list[str]:
    return [column.strip() for column in next(csv.reader([listed]), [])]


def _click_option(option: Option, default: object) -> Callable[[Command], Command]:
    flag, learners = as_flag(option.name), owners(option.name)
    scope = "" if len(learners) == len(LEARNERS) else f"{', '.join(learners)}; "
    shown = ("on" if default else "off") if option.kind is bool else str(default).lower()
    about = f"{option.help}  [{scope}default: {shown}]"
    if option.kind is bool:
        return click.option(f"{flag}/--no-{flag[2:]}", option.name, default=None, help=about)
    numbers = {int: ["N"], float: ["X"]}.get(option.kind, [])
    metavar = "|".join([*numbers, *option.choices, *["none"] * option.optional])
    names = ["--seed", flag] if option.name == "random_state" else [flag]
    return click.option(*names, option.name, metavar=metavar, help=about)


def _parse(option: Option, text: str) -> object:
    """The setting's value. Text that is no value is returned as it is, for the core to refuse."""
    word = text.strip().casefold().replace("-", "_")
    if word in option.choices:
        return word
    if option.optional and word == "none":
        return None
    number = parse_number(text)
    if number is None or (option.kind is int and "," in text):  # "1,000" is not 1
        return text
    return int(number) if option.kind is int and number.is_integer() else number
