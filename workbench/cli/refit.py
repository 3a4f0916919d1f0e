"""`workbench refit`: update a network's tables from patients with gaps."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.flags import FILE
from workbench.cli.network_flags import role_options, with_roles
from workbench.cli.output import json_option, print_json, print_line, print_notices, progress_bar
from workbench.cli.reading import open_study, reading_options
from workbench.core.files import check_output
from workbench.core.formats.opening import open_network, save_network
from workbench.core.learning.refit import PRIOR_PATIENTS, refit
from workbench.core.report.diagnosis.expert import refit_summary


@click.command("refit")
@click.argument("path", metavar="NETWORK", type=FILE)
@click.argument("table", type=FILE)
@click.option(
    "-o", "--output", required=True, type=FILE, help="A .bnmodel, .xdsl, .net, .bif or .bifxml file."
)
@click.option(
    "--prior-patients",
    type=float,
    default=PRIOR_PATIENTS,
    show_default=True,
    help="How many patients each row of the present tables is worth.",
)
@role_options
@reading_options
@json_option
def command(
    path: Path,
    table: Path,
    output: Path,
    prior_patients: float,
    targets: tuple[str, ...],
    hidden: tuple[str, ...],
    bounds: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Update NETWORK's probabilities from TABLE, by EM. The arcs stay.

    Columns are matched to nodes by name. Rows may have gaps, and a node may have no column.
    """
    check_output(output, path, table)
    network = with_roles(open_network(path, print_notices), targets, hidden, bounds)
    with progress_bar("Refitting") as progress:
        study = open_study(table, progress.part(0, 0.1, "Reading"), **flags)
        source = study.source
        result = refit(
            network,
            source.frame,
            prior_patients,
            progress.part(0.1, 1, "Refitting"),
            study.schema,
            source.original,
        )
    print_notices([*source.notices, *result.notices, *save_network(result.network, output)])
    if as_json:
        figures = {name: getattr(result, name) for name in ("patients", "passes", "log_likelihoods")}
        print_json({"output": str(output)} | figures)
    else:
        print_line(f"{refit_summary(result)} Saved {output}.")
