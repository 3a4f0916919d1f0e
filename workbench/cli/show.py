"""`workbench show`: what a model holds, in words, as JSON or as a picture."""

import warnings
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from workbench.cli.flags import FILE
from workbench.cli.output import (
    json_option,
    print_facts,
    print_json,
    print_notices,
    print_table,
    print_text_table,
)
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.files import check_output
from workbench.core.formats.model_file import model_identity
from workbench.core.formats.opening import open_model
from workbench.core.model.graph import Graph, model_graph
from workbench.core.model.model import Model
from workbench.core.phrases import counted, listed
from workbench.core.report.model_card import model_card
from workbench.core.report.score.curves import curves_picture, sizes_picture
from workbench.core.report.score.tables import score_table
from workbench.core.report.soft_cuts import soft_cuts


@click.command("show")
@click.argument("path", metavar="MODEL", type=FILE)
@click.option(
    "--figure",
    type=FILE,
    metavar="OUT",
    help="Also draw a risk score's curves, or else the network, as .svg, .pdf or .png.",
)
@click.option(
    "--draw",
    "subject",
    type=click.Choice(["curves", "sizes", "network"]),
    help="What --figure draws: sizes is loss against size.",
)
@click.option("--whole", is_flag=True, help="Draw every linked node, not just a large graph's neighbourhood.")
@click.option("--target", metavar="NODE", help="The outcome node, where MODEL is a network file.")
@json_option
def command(
    path: Path, figure: Path | None, subject: str | None, whole: bool, target: str | None, as_json: bool
) -> None:
    """Describe MODEL: its training, settings, findings and arcs."""
    model = open_model(path, target, print_notices)
    if figure is not None:
        check_output(figure, path)
        _draw(
            model,
            figure,
            subject or ("curves" if model.score and model.score.curves and not whole else "network"),
            whole,
        )
    if as_json:
        print_json(describe(model))
        return
    print_facts(facts(model))
    if model.score:
        print_text_table(score_table(model))
        return
    _print_nodes(model, model_graph(model))
    if len(model.members) > 1:
        members = zip(model.members, model.pooling.weights, strict=True)
        rows = [
            (n + 1, member.name, f"{weight:.3f}", len(member.arcs))
            for n, (member, weight) in enumerate(members)
        ]
        print_table(("", "Member", "Weight", "Arcs"), rows, right=(0, 2, 3))


def _draw(model: Model, path: Path, subject: str, whole: bool) -> None:
    from workbench.core.report.document.pictures import save_picture  # matplotlib loads slowly
    from workbench.core.report.graph.figure import network_picture

    if subject != "network" and not (model.score and model.score.curves):
        raise WorkbenchError("Only a risk score that keeps some findings has curves and sizes.")
    with warnings.catch_warnings(record=True, action="always") as caught:
        if subject == "network":
            picture = network_picture(model, whole=whole, titled=True)
        else:
            picture = curves_picture(model) if subject == "curves" else sizes_picture(model)
            print_notices([picture.caption])
        save_picture(picture, path)
    if "nearest the outcome" in picture.caption:
        print_notices(["The figure shows the outcome's neighbourhood. Add --whole for every linked node."])
    if path.suffix.lower() != ".svg" and any("missing from font" in str(each.message) for each in caught):
        print_notices(["Some names have letters that the figure's font lacks. An .svg file will show them."])


def facts(model: Model) -> list[tuple[str, object]]:
    """The model card, then the settings and the network's size."""
    given = ((name, value) for name, value in model.card.settings.items() if value not in (None, [], ()))
    settings = ", ".join(f"{name}={value}" for name, value in given)
    size = counted(len(model.arcs), "arc")
    if len(model.members) > 1 or model.members[0].is_multinet:
        size += f" in the union of {sum(len(member.parts) for member in model.members)} networks"
    return [*model_card(model), ("Settings", settings), ("Structure", size)]


def describe(model: Model) -> dict[str, Any]:
    linked = set(model_graph(model).linked)
    return {
        "target": model.outcome.name,
        "classes": model.classes,
        "identity": model_identity(model),
        **structs.asdict(model.card),
        "calibrated": model.pooling.calibrated,
        "findings": [
            {
                "name": finding.name,
                "title": finding.title,
                "unit": finding.unit,
                "states": finding.states,
                "cuts": finding.cuts,
                "linked": finding.name in linked,
            }
            for finding in model.findings
            if not finding.auxiliary
        ],
        "arcs": model.arcs,
        "members": [
            {"name": member.name, "weight": weight, "networks": len(member.parts)}
            for member, weight in zip(model.members, model.pooling.weights, strict=True)
        ],
    }


def _print_nodes(model: Model, graph: Graph) -> None:
    parents, members = defaultdict(list), len(model.members)
    for (parent, child), count in Counter(
        arc for member in model.members for arc in member.arcs
    ).most_common():
        parents[child].append(parent if members == 1 else f"{parent} {count}/{members}")
    rows = [(name, _states(graph.variables[name]), listed(parents[name], 8)) for name in graph.linked]
    print_table(("Node", "States", "Parents" if members == 1 else "Parents (in how many members)"), rows)
    if members == 1 and (soft := soft_cuts(model.members[0])):
        print_table(("Number", "Soft cuts, near which it counts on both sides"), list(soft.items()))
    if graph.unlinked:
        print_facts([("Not linked to the outcome", listed(graph.unlinked, 40))])


def _states(variable: Variable) -> str:
    shown, more = variable.labels[:6], len(variable.labels) - 6
    unit = f" ({variable.unit})" if variable.unit else ""
    return "; ".join(shown) + (f"; {more} more" if more > 0 else "") + unit
