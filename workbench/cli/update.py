"""`workbench update`: recalibrate a finished model on local patients."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.evaluation_output import (
    check_outputs,
    open_frozen,
    print_evaluation,
    report_option,
    save_outputs,
    threshold_option,
)
from workbench.cli.flags import FILE, cluster_option
from workbench.cli.output import json_option, progress_bar
from workbench.cli.reading import open_study, table_options


@click.command("update")
@click.argument("model", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="Where to save the updated model.")
@click.option("--folds", default=10, show_default=True, metavar="N", help="Folds for the figures after.")
@threshold_option
@report_option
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
    frozen = open_frozen(model, study)
    with progress_bar("Recalibrating") as progress:
        evaluation = study.update(frozen, progress=progress, **given)
    print_evaluation(evaluation, as_json)
    save_outputs(evaluation, **outputs)
