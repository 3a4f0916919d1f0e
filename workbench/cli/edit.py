"""`workbench edit`: build or change a network, or add a test to any model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from workbench.cli.clinic_flags import read_share
from workbench.cli.flags import FILE
from workbench.cli.network_flags import role_options, with_roles
from workbench.cli.output import json_option, print_json, print_line, print_notices
from workbench.core.files import check_output
from workbench.core.formats.document import MODEL
from workbench.core.formats.model_file import save_model
from workbench.core.formats.opening import as_network, open_either, save_network
from workbench.core.model import editing
from workbench.core.model.added_tests import with_test
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.model import Model
from workbench.core.model.noisy_or import set_noisy_or


def _set_table(network: BayesianNetwork, node: str, text: str) -> BayesianNetwork:
    words = text.replace(",", " ").replace(";", " ").split()
    return editing.set_table(network, node, [read_share(word, f"The table of {node}") for word in words])


def _set_noisy_or(network: BayesianNetwork, node: str, text: str, leak: str) -> BayesianNetwork:
    causes = (cause.rpartition("=") for cause in text.split(","))
    strengths = {name.strip(): read_share(chance, f"The cause {name}") for name, _, chance in causes}
    return set_noisy_or(network, node, strengths, read_share(leak, "The leak"))


def _add_node(network: BayesianNetwork, name: str, states: str) -> BayesianNetwork:
    return editing.add_node(network, name, states.split(","))


# Each edit's values, its help and what it does. They are made in this order.
_EDITS: dict[str, tuple[str, str, Callable[..., BayesianNetwork]]] = {
    "remove-arc": ("PARENT CHILD", "Remove an arc.", editing.remove_arc),
    "remove-node": ("NODE", "Remove a node.", editing.remove_node),
    "rename": ("NODE NEW", "Rename a node.", editing.rename_node),
    "add-node": ("NODE STATES", "Add a node, with states such as present,absent.", _add_node),
    "rename-state": ("NODE STATE NEW", "Rename a state.", editing.rename_state),
    "add-state": ("NODE STATE", "Add a state.", editing.add_state),
    "remove-state": ("NODE STATE", "Remove a state.", editing.remove_state),
    "add-arc": ("PARENT CHILD", "Add an arc.", editing.add_arc),
    "table": ("NODE NUMBERS", "Set a table, row after row, the last parent changing fastest.", _set_table),
    "noisy-or": ("NODE CAUSES LEAK", "Set a table from causes such as flu=0.8,cold=0.3.", _set_noisy_or),
}


def _edit_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for flag, (values, text, _) in reversed(_EDITS.items()):
        option = click.option(
            f"--{flag}", metavar=values, nargs=len(values.split()), multiple=True, help=text
        )
        command = option(command)
    return command


@click.command("edit")
@click.argument("path", metavar="[MODEL]", type=FILE, required=False)
@click.option(
    "-o", "--output", required=True, type=FILE, help="A .bnmodel, .xdsl, .net, .bif or .bifxml file."
)
@_edit_options
@role_options
@click.option(
    "--add-test",
    "tests",
    metavar="NAME SENSITIVITY SPECIFICITY",
    nargs=3,
    multiple=True,
    help="Add a test from the literature, assumed independent of the other findings given the outcome.",
)
@click.option(
    "--outcome", metavar="LABEL", help="What the tests are for: an outcome, or one of several targets."
)
@json_option
def command(
    path: Path | None,
    output: Path,
    targets: tuple[str, ...],
    hidden: tuple[str, ...],
    bounds: tuple[str, ...],
    tests: tuple[tuple[str, str, str], ...],
    outcome: str | None,
    as_json: bool,
    **edits: Sequence[Any],
) -> None:
    """Change MODEL, or with none build a network from nothing.

    Edits are made in the order of the options below, and each option may be repeated. Any model takes
    --add-test; the other edits need a single network.
    """
    check_output(output, *filter(None, [path]))
    opened = open_either(path, print_notices) if path else editing.empty_network()
    before = opened.card.edits
    added = [
        (name, read_share(a, "The sensitivity"), read_share(b, "The specificity")) for name, a, b in tests
    ]
    only_tests = not any((targets, hidden, bounds, *edits.values())) and output.suffix.lower() == MODEL.suffix
    if isinstance(opened, Model) and only_tests and not opened.outcome.faults:
        for test in added:
            opened = with_test(opened, *test, outcome)
        save_model(opened, output)
    else:
        opened = as_network(opened, path.name if path else output.name)
        for flag, (_, _, edit) in _EDITS.items():
            for values in edits[flag.replace("-", "_")]:
                opened = edit(opened, *([values] if isinstance(values, str) else values))
        opened = with_roles(opened, targets, hidden, bounds)
        for test in added:
            opened = editing.add_test(opened, *test, outcome)
        print_notices(save_network(opened, output))
    done = [edit for edit in opened.card.edits if edit not in before]
    if as_json:
        print_json({"output": str(output), "edits": done})
    else:
        print_line("\n".join([f"Saved {output}.", *(f"  {edit}" for edit in done)]))
