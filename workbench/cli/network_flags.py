"""The flags that give a network's nodes their roles and bounds."""

from collections.abc import Sequence

import click

from workbench.cli.clinic_flags import split_pair
from workbench.cli.flags import Command, add_options, split_names
from workbench.core.diagnosis.findings import read_number
from workbench.core.model import editing
from workbench.core.model.bayesian_network import BayesianNetwork


def role_options(command: Command) -> Command:
    return add_options(
        command,
        click.option(
            "--targets",
            metavar="A,B",
            multiple=True,
            help="The nodes to rank, in place of the file's own. NODE=STATE names the diagnosis.",
        ),
        click.option("--hidden", metavar="A,B", multiple=True, help="Nodes that cannot be observed."),
        click.option(
            "--bounds",
            metavar="NODE=N,N,...",
            multiple=True,
            help="Let a node take numbers: where each of its states starts, in their order.",
        ),
    )


def with_roles(
    network: BayesianNetwork, targets: Sequence[str], hidden: Sequence[str], bounds: Sequence[str]
) -> BayesianNetwork:
    given = (split_names(texts, network.index) if texts else None for texts in (targets, hidden))
    network = editing.set_roles(network, *given)
    for node, starts in (split_pair(text, network.index, "NODE=N,N,...") for text in bounds):
        numbers = [read_number(word, f"A bound of {node}") for word in starts.split(",") if word]
        network = editing.set_bounds(network, node, numbers or None)
    return network
