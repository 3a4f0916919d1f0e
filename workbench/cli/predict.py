"""`workbench predict`: score a whole table."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.clinic_flags import model_options, read_prevalence
from workbench.cli.flags import FILE, split_names
from workbench.cli.output import json_option, print_json, print_line, print_notices, progress_bar
from workbench.cli.reading import open_study, reading_options
from workbench.core.data.formulas.derive import check_date_inputs
from workbench.core.diagnosis.batch import save_scores, score_table
from workbench.core.files import check_output
from workbench.core.formats.opening import open_model
from workbench.core.formats.spreadsheet import check_destination, check_holds_predictions
from workbench.core.phrases import counted
from workbench.core.report.diagnosis.batch_notices import score_notices


@click.command("predict")
@click.argument("model_path", metavar="MODEL", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", required=True, type=FILE, help="A .csv or .xlsx file.")
@click.option(
    "--same-unit",
    metavar="A,B",
    multiple=True,
    help="These columns are in the model's unit, however far their numbers are from the training patients'.",
)
@model_options
@reading_options
@json_option
def command(
    model_path: Path,
    table: Path,
    output: Path,
    same_unit: tuple[str, ...],
    target: str | None,
    prevalence: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Score every row of a table.

    Columns are matched by name, whatever its case and spacing, or by --map. The output has the table's own
    columns, then predicted, p_<label> for each outcome, and flags.
    """
    check_output(output, model_path, table)
    check_destination(output)
    check_holds_predictions(output)
    model = open_model(model_path, target, tell=print_notices)
    local = read_prevalence(model, prevalence)
    vouched = split_names(same_unit, model.index)
    with progress_bar("Scoring") as progress:
        study = open_study(table, progress.part(0, 0.2, "Reading"), **flags)
        source, scoring = study.source, progress.part(0.2, 0.5, "Scoring")
        check_date_inputs(source, study.schema, model.findings)
        scores = score_table(model, source.frame, local, scoring, vouched, study.schema, source.original)
        renamed = save_scores(source, scores, output, progress.part(0.5, 1, "Saving"))
    read = [notice for notice in source.notices if notice.kind not in ("split", "codes")]  # the model decides
    print_notices([*read, *score_notices(scores), *renamed])
    rows, flagged = len(source.frame), int(scores.flags.notna().sum())
    if as_json:
        predicted = {label: int(count) for label, count in scores.predicted.value_counts().items()}
        print_json({"output": str(output), "rows": rows, "flagged": flagged, "predicted": predicted})
    else:
        print_line(f"Scored {counted(rows, 'row')} into {output}; {flagged:,} flagged.")
