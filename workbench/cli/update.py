"""`workbench update`: recalibrate a finished model on local patients."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.evaluation_output import check_outputs, print_evaluation, save_outputs
from workbench.cli.flags import FILE, cluster_option
from workbench.cli.output import json_option, print_notices, progress_bar
from workbench.cli.reading import open_study, table_options
from workbench.core.api import DiagnosticModel
from workbench.core.formats.opening import is_network_file, open_model


@click.command("update")
@click.argument("model", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="Where to save the updated model.")
@click.option("--folds", default=10, show_default=True, metavar="N", help="Folds for the figures after.")
@click.option(
    "--threshold", type=float, metavar="P", help="Predict the positive outcome from this probability up."
)
@click.option("--report", type=FILE, help="Write a report, as .html, .pdf or .docx.")
@cluster_option
@json_option
@table_options
def command(model: Path, table: Path, as_json: bool, **flags: Any) -> None:
    """Recalibrate MODEL on the patients in TABLE, and give its figures before and after.

    The findings keep their relative weights. The figures after the update are cross-validated.
    """
    outputs = {name: flags.pop(name) for name in ("report", "output")}
    given = {name: flags.pop(name) for name in ("folds", "threshold", "cluster")}
    check_outputs(outputs, table, model)
    with progress_bar("Reading") as progress:
        study = open_study(table, progress, **flags)
    check_outputs(outputs, study.source.path)
    frozen = open_model(model, study.schema.target if is_network_file(model) else None, print_notices)
    with progress_bar("Recalibrating") as progress:
        evaluation = study.update(DiagnosticModel(frozen), progress=progress, **given)
    print_evaluation(evaluation, as_json)
    save_outputs(evaluation, **outputs)
