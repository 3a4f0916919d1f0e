"""`workbench diagnose`: one patient."""

from pathlib import Path

import click

from workbench.cli.clinic_flags import model_options, read_costs, read_prevalence, split_pair
from workbench.cli.flags import FILE
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.errors import WorkbenchError
from workbench.core.formats.opening import open_model
from workbench.core.report.diagnosis.account import account
from workbench.core.report.diagnosis.cautions import WordedDiagnosis
from workbench.core.report.document.blocks import Paragraph, TextTable


@click.command("diagnose")
@click.argument("model_path", metavar="MODEL", type=FILE)
@click.argument("findings", metavar="[FINDING=VALUE]...", nargs=-1)
@click.option("--outcome", metavar="LABEL", help="The outcome to explain. By default, the likeliest.")
@model_options
@click.option("--cost", "costs", metavar="FINDING=COST", multiple=True, help="Rank next tests per cost.")
@click.option("--tests", type=click.IntRange(0), default=5, show_default=True, help="Next tests to list.")
@json_option
def command(
    model_path: Path,
    findings: tuple[str, ...],
    outcome: str | None,
    target: str | None,
    prevalence: tuple[str, ...],
    costs: tuple[str, ...],
    tests: int,
    as_json: bool,
) -> None:
    """Diagnose one patient, with the reasons and what to ask next.

    Findings that are left out are unknown.
    """
    model = open_model(model_path, target, tell=print_notices)
    values: dict[str, str] = {}
    for name, value in (split_pair(text, model.index, "FINDING=VALUE") for text in findings):
        if name in values:
            raise WorkbenchError(f"The finding {name} is given twice.")
        values[name] = value
    with progress_bar("Diagnosing") as progress:
        diagnosis = diagnose(
            model,
            values,
            outcome=outcome,
            prevalence=read_prevalence(model, prevalence),
            costs=read_costs(model, costs),
            progress=progress,
        )
    if as_json:
        worded = WordedDiagnosis.of(diagnosis)
        print_notices(worded.cautions)
        print_json(worded.to_dict())
        return
    for block in account(diagnosis, tests, results=True):
        if isinstance(block, TextTable):
            print_table(
                block.header, block.rows, title=block.title, right=range(block.labels, len(block.header))
            )
        elif isinstance(block, Paragraph) and block.warning:
            print_notices([block.text])
        elif isinstance(block, Paragraph):
            print_line(block.text)
