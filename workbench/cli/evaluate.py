"""`workbench evaluate`: cross-validate and compare learners, or test a frozen model on a table."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from workbench.cli.evaluation_output import (
    check_outputs,
    open_frozen,
    print_evaluation,
    report_option,
    save_outputs,
    threshold_option,
)
from workbench.cli.flags import FILE, Command, add_options, cluster_option
from workbench.cli.learner_flags import setting_options, take_settings
from workbench.cli.output import json_option, progress_bar
from workbench.cli.reading import open_study, table_options
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import CANDIDATES
from workbench.core.study.options import check_savable

_FOR_FOLDS = ("learners", "folds", "repeats", "cluster", "split_groups", "tuned", "external")


def plan_options(command: Command) -> Command:
    """Add --folds, --repeats and --cluster."""
    return add_options(
        command,
        click.option("--folds", default=10, show_default=True, metavar="N", help="Folds in each split."),
        click.option("--repeats", default=1, show_default=True, metavar="N", help="Times to split afresh."),
        cluster_option,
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
@click.option("--external", type=FILE, multiple=True, help="Then test the model on this table or study too.")
@click.option("--model", type=FILE, help="Test this model or network on the table, with no refitting.")
@threshold_option
@click.option("--subgroup", multiple=True, metavar="COLUMN", help="Also measure by this column.")
@report_option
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
    check_outputs(outputs, table, model, *plan["external"])
    given = take_settings(flags)
    if model and (given or any(map(_was_given, _FOR_FOLDS))):
        raise WorkbenchError(
            "--model tests a frozen model, so it takes no learner, settings, folds, cluster or other table."
        )
    if outputs["output"] and plan["learners"]:
        check_savable(plan["learners"][0])
    with progress_bar("Reading") as progress:
        study = open_study(table, progress, **flags)
    check_outputs(outputs, study.source.path)  # a study's table is known only now
    with progress_bar("Validating") as progress:
        if model:
            evaluation = study.evaluate_model(open_frozen(model, study), progress=progress, **shown)
        else:
            asked = {name: plan[name] for name in filter(_was_given, plan)}  # the rest is the study's
            evaluation = study.evaluate(progress=progress, **asked, **shown, **given)
    print_evaluation(evaluation, as_json)
    save_outputs(evaluation, risk_factors=risk_factors, cluster=plan["cluster"], **outputs)


def _was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT
