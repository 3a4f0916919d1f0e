"""What `evaluate` and `update` share: their flags, and what they open, print and save."""

from pathlib import Path

import click

from workbench.cli.flags import FILE
from workbench.cli.output import (
    print_json,
    print_line,
    print_notices,
    print_text_table,
    progress_bar,
)
from workbench.core.api import DiagnosticModel
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.files import check_output
from workbench.core.formats.model_file import save_model
from workbench.core.formats.opening import is_network_file, open_model
from workbench.core.formats.spreadsheet import check_destination, check_holds_predictions
from workbench.core.report import model_card
from workbench.core.report.document.blocks import TextTable
from workbench.core.report.validation import tables
from workbench.core.study.results import Evaluation
from workbench.core.study.study import Study

threshold_option = click.option(
    "--threshold", type=float, metavar="P", help="Predict the positive outcome from this probability up."
)
report_option = click.option("--report", type=FILE, help="Write a report, as .html, .pdf or .docx.")


def open_frozen(path: Path, study: Study) -> DiagnosticModel:
    """The model to test. A model file names its outcome, so there --target is only the table's column."""
    target = study.schema.target if is_network_file(path) else None
    return DiagnosticModel(open_model(path, target, print_notices))


def check_outputs(outputs: dict[str, Path | None], *inputs: Path | None) -> None:
    paths = [path for path in outputs.values() if path]
    for path in paths:
        check_output(path, *filter(None, inputs))
    if len({path.resolve() for path in paths}) < len(paths):
        raise WorkbenchError("The report, the predictions and the model each need a file of their own.")
    if predictions := outputs.get("predictions"):
        check_destination(predictions)
        check_holds_predictions(predictions)
    if outputs["report"]:
        from workbench.core.report.document.saving import check_document_name

        check_document_name(outputs["report"])


def print_evaluation(evaluation: Evaluation, as_json: bool) -> None:
    print_notices(evaluation.notices)
    if as_json:
        print_json(evaluation.to_dict())
        return
    validation = evaluation.validation
    outcome, patients = validation.sample.outcome.display_name, validation.sample.patients
    print_line(f"{outcome}: {validation.method}, {patients:,} rows")
    if validation.optimistic and not validation.is_apparent:
        print_line(f"{tables.OPTIMISTIC} Nested validation is --delta auto on untuned settings.")
    if validation.is_update and validation.frozen:
        print_line(model_card.updates(validation.frozen))
    print_line()
    for table in _tables(validation, evaluation):
        print_text_table(table)


def _tables(validation: Validation, evaluation: Evaluation) -> list[TextTable]:
    key, outcomes = validation.subject.key, validation.sample.outcome.size
    if validation.is_update:
        return [
            tables.update_table(validation),
            *tables.rival_tables(validation)[len(validation.compared.candidates) == 2 :],
        ]
    together = [validation, *evaluation.external]
    shown = [
        tables.together_table(together) if evaluation.external else tables.metrics_table(validation, key)
    ]
    if outcomes > 2:
        shown.append(tables.outcomes_table(validation, key, ("sensitivity", "specificity", "ppv", "auc")))
    if outcomes <= 8:
        shown.append(tables.confusion_table(validation, key))
    shown += [table for each in together for table in tables.rival_tables(each, len(together) > 1)]
    names = tables.main_metrics(validation)
    return shown + [tables.subgroups_table(validation, each, names) for each in evaluation.breakdowns]


def save_outputs(
    evaluation: Evaluation,
    report: Path | None,
    output: Path | None,
    predictions: Path | None = None,
    risk_factors: bool = True,
    cluster: str | None = None,
) -> None:
    model = None
    with progress_bar("Saving") as progress:
        if predictions:
            evaluation.save_predictions(predictions, progress.mute())
        if output:
            model = evaluation.model(progress.part(0, 0.1, "Learning from all rows")).core
            save_model(model, output)
        if report:
            evaluation.save_report(report, progress, risk_factors=risk_factors, model=model, cluster=cluster)
    print_notices(f"Saved {path}." for path in (predictions, output, report) if path)
