"""`workbench evaluate`: cross-validate and compare learners, or test a frozen model on a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from workbench.cli.flags import FILE, Command, add_options
from workbench.cli.learner_flags import setting_options, take_settings
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.cli.reading import open_study, table_options
from workbench.core.api import DiagnosticModel
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import CANDIDATES
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.files import check_output
from workbench.core.formats.model_file import save_model
from workbench.core.formats.opening import is_network_file, open_model
from workbench.core.formats.spreadsheet import check_destination
from workbench.core.report.validation import tables
from workbench.core.study.options import check_savable
from workbench.core.study.results import Evaluation

_FOR_FOLDS = ("learners", "folds", "repeats", "cluster", "split_groups", "tuned")


def plan_options(command: Command) -> Command:
    """Add --folds, --repeats and --cluster."""
    about_cluster = "Run the folds on this Dask scheduler. The table is sent to its workers."
    return add_options(
        command,
        click.option("--folds", default=10, show_default=True, metavar="N", help="Folds in each split."),
        click.option("--repeats", default=1, show_default=True, metavar="N", help="Times to split afresh."),
        click.option("--cluster", metavar="ADDRESS", help=about_cluster),
    )


@click.command("evaluate")
@click.argument("table", type=FILE)
@click.option(
    "--learner",
    "learners",
    multiple=True,
    metavar="NAME",
    help=f"May be repeated; the first is compared with the rest. One of {', '.join(CANDIDATES)}; or all.",
)
@plan_options
@click.option("--split-groups", is_flag=True, help="Let a group's rows fall in different folds.")
@click.option(
    "--tuned", is_flag=True, help="The settings were picked on this table: mark the figures optimistic."
)
@click.option("--model", type=FILE, help="Test this model or network on the table, with no refitting.")
@click.option(
    "--threshold", type=float, metavar="P", help="Predict the positive outcome from this probability up."
)
@click.option("--subgroup", multiple=True, metavar="COLUMN", help="Also measure by this column.")
@click.option("--report", type=FILE, help="Write a report, as .html or .pdf.")
@click.option(
    "--risk-factors/--no-risk-factors",
    default=True,
    help="Put them in the report, at the cost of many refits.",
)
@click.option("--predictions", type=FILE, help="Write the out-of-fold predictions, as .csv or .xlsx.")
@click.option("-o", "--output", type=FILE, help="Save the model, with these figures and this threshold.")
@json_option
@table_options
@setting_options()
def command(table: Path, model: Path | None, risk_factors: bool, as_json: bool, **flags: Any) -> None:
    """Cross-validate and compare learners on TABLE, or test a frozen model on it.

    Everything is refitted in each fold. Each figure has a 95% interval, resampled by patient.
    """
    outputs, shown, plan = (
        {name: flags.pop(name) for name in names}
        for names in (("report", "predictions", "output"), ("threshold", "subgroup"), _FOR_FOLDS)
    )
    _check_outputs(outputs, table, model)
    given = take_settings(flags)
    if model and (given or any(map(_was_given, _FOR_FOLDS))):
        raise WorkbenchError(
            "--model tests a frozen model, so it takes no learner, settings, folds or cluster."
        )
    if outputs["output"] and plan["learners"]:
        check_savable(plan["learners"][0])
    with progress_bar("Reading") as progress:
        study = open_study(table, progress, **flags)
    _check_outputs(outputs, study.source.path)  # a study's table is known only now
    with progress_bar("Validating") as progress:
        if model:
            # A model file names its outcome, so there --target is only the table's column for it.
            frozen = open_model(model, study.schema.target if is_network_file(model) else None, print_notices)
            evaluation = study.evaluate_model(DiagnosticModel(frozen), progress=progress, **shown)
        else:
            evaluation = study.evaluate(progress=progress, **plan, **shown, **given)
    print_notices(evaluation.notices)
    if as_json:
        print_json(evaluation.to_dict())
    else:
        _print(evaluation.validation, evaluation.breakdowns)
    _save(evaluation, risk_factors, **outputs)


def _check_outputs(outputs: dict[str, Path | None], *inputs: Path | None) -> None:
    paths = [path for path in outputs.values() if path]
    for path in paths:
        check_output(path, *filter(None, inputs))
    if len({path.resolve() for path in paths}) < len(paths):
        raise WorkbenchError("The report, the predictions and the model each need a file of their own.")
    if outputs["predictions"]:
        check_destination(outputs["predictions"])
    if outputs["report"]:
        from workbench.core.report.document.saving import check_document_name

        check_document_name(outputs["report"])


def _was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def _print(validation: Validation, breakdowns: Sequence[Breakdown]) -> None:
    sample, key = validation.sample, validation.subject.key
    print_line(f"{sample.outcome.name}: {validation.method}, {len(sample.rows):,} rows")
    if validation.optimistic and not validation.is_apparent:
        print_line(f"{tables.OPTIMISTIC} Nested validation is --delta auto on untuned settings.")
    print_line()
    shown = [tables.metrics_table(validation, key)]
    if sample.outcome.size > 2:
        shown.append(tables.outcomes_table(validation, key, ("sensitivity", "specificity", "ppv", "auc")))
    if sample.outcome.size <= 8:
        shown.append(tables.confusion_table(validation, key))
    if len(validation.candidates) > 1:
        shown += [tables.comparison_table(validation), tables.tests_table(validation)]
    shown += [
        tables.subgroups_table(validation, each, tables.main_metrics(validation)) for each in breakdowns
    ]
    for table in shown:
        print_table(table.header, table.rows, title=table.title, right=range(table.labels, len(table.header)))
        if table.note:
            print_line(f"{table.note}\n")


def _save(
    evaluation: Evaluation,
    risk_factors: bool,
    report: Path | None,
    predictions: Path | None,
    output: Path | None,
) -> None:
    model = None
    with progress_bar("Saving") as progress:
        if predictions:
            evaluation.save_predictions(predictions, progress.mute())
        if output:
            model = evaluation.model(progress.part(0, 0.1, "Learning from all rows")).core
            save_model(model, output)
        if report:
            evaluation.save_report(report, progress, risk_factors=risk_factors, model=model)
    print_notices(f"Saved {path}." for path in (predictions, output, report) if path)
