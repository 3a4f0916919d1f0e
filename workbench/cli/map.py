"""`workbench map`: set a table's columns, labels and units beside a model's, and keep the mapping."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.flags import FILE
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.cli.reading import open_study, reading_options
from workbench.core.data.notice import Notice
from workbench.core.data.suggestions import Pairing, pair_columns, suggestion
from workbench.core.files import check_output
from workbench.core.formats.opening import open_model


@click.command("map")
@click.argument("model_path", metavar="MODEL", type=FILE)
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, help="Keep the mapping in a .bnstudy file, which --map takes.")
@click.option("--accept", is_flag=True, help="Take every suggestion.")
@click.option("--target", metavar="NODE", help="The outcome of an imported network.")
@reading_options
@json_option
def command(
    model_path: Path,
    table: Path,
    output: Path | None,
    accept: bool,
    target: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Match another hospital's table to a model, with suggestions."""
    if output:
        check_output(output, model_path)
    model = open_model(model_path, target, tell=print_notices)
    with progress_bar("Reading") as progress:
        study = open_study(table, progress, **flags)
    pairings = pair_columns(study.source.frame, study.schema, model.findings, model.outcome)
    notice = suggestion(pairings, study.schema)
    if accept and notice and notice.remedy:
        study = study.apply(notice.remedy)
    if output:
        study.save(output)
    if as_json:
        print_json({"columns": list(map(_as_data, pairings)), "accepted": accept})
        return
    print_table(
        ("Model", "Table", "Unit and labels"), [_row(each, "" if accept else "?") for each in pairings]
    )
    if notice and not accept:
        print_notices(
            [
                Notice(
                    notice.kind,
                    "What is marked ? is a suggestion, which --accept takes.",
                    None,
                    notice.remedy,
                )
            ]
        )
    if output:
        print_line(f"Saved {output}.")


def _as_data(pairing: Pairing) -> dict[str, Any]:
    return {
        "name": pairing.ours.name,
        "column": pairing.column,
        "suggested": pairing.is_suggested,
        "unit": pairing.unit,
        "suggested_unit": " to ".join(filter(None, pairing.suggested_unit or ())),
        "labels": pairing.strange_labels,
    }


def _row(pairing: Pairing, mark: str) -> tuple[str, str, str]:
    column = f"{pairing.column}{mark * pairing.is_suggested}" if pairing.column else "(none)"
    return pairing.ours.name, column, pairing.details(mark)
