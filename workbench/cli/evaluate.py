"""`workbench evaluate`: cross-validate and compare learners, or test a frozen model on a table."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from workbench.cli.flags import FILE, Command, add_options
from workbench.cli.learner_flags import choose_settings, setting_options, take_settings
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.cli.reading import load_input, table_options, with_flags
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import CANDIDATES, Candidate, candidate
from workbench.core.files import check_output
from workbench.core.learning.settings import LEARNERS, Settings

if TYPE_CHECKING:
    from workbench.core.evaluation.validation.subgroups import Breakdown
    from workbench.core.evaluation.validation.validation import Validation

_FOR_FOLDS = ("learners", "folds", "repeats", "cluster", "split_groups", "tuned")


def plan_options(command: Command) -> Command:
    """--folds, --repeats and --cluster."""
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
@click.option("--subgroup", "subgroups", multiple=True, metavar="COLUMN", help="Also measure by this column.")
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
def command(table: Path, target: str | None, subgroups: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Cross-validate and compare learners on TABLE, or test a frozen model on it.

    Everything is refitted in each fold. Each figure has a 95% interval, resampled by patient.
    """
    from workbench.core.evaluation.validation.subgroups import break_down
    from workbench.core.report.validation import as_data as export

    outputs = {name: flags.pop(name) for name in ("report", "predictions", "output")}
    _check_outputs(outputs, table, flags["model"])
    risk_factors = flags.pop("risk_factors")
    validation = _validate(table, target, subgroups, outputs, flags)
    breakdowns = [break_down(validation, name) for name in dict.fromkeys(subgroups)]
    if as_json:
        print_json(export.figures(validation, breakdowns))
    else:
        _print(validation, breakdowns)
    _save(validation, breakdowns, risk_factors, **outputs)


def _check_outputs(outputs: dict[str, Path | None], *inputs: Path | None) -> None:
    from workbench.core.formats.spreadsheet import check_destination

    paths = [path for path in outputs.values() if path]
    for path in paths:
        check_output(path, *filter(None, inputs))
    if len({path.resolve() for path in paths}) < len(paths):
        raise WorkbenchError("The report, the predictions and the model each need a file of their own.")
    if outputs["predictions"]:
        check_destination(outputs["predictions"])
    if outputs["report"]:
        from workbench.core.report.validation.report import check_report_name

        check_report_name(outputs["report"])


def _validate(
    table: Path,
    target: str | None,
    subgroups: Sequence[str],
    outputs: dict[str, Path | None],
    flags: dict[str, Any],
) -> Validation:
    from workbench.core.data.cohort import prepare
    from workbench.core.evaluation.fitting.runner import Plan
    from workbench.core.evaluation.validation.external import validate_model
    from workbench.core.evaluation.validation.subgroups import check_column
    from workbench.core.evaluation.validation.validation import cross_validate, data_notices
    from workbench.core.formats.opening import is_network_file, open_model
    from workbench.core.formats.study_file import load_study

    given, model_path, threshold = take_settings(flags), flags.pop("model"), flags.pop("threshold")
    names, folds, repeats, cluster, split_groups, tuned = (flags.pop(name) for name in _FOR_FOLDS)
    if model_path and (given or any(map(_was_given, _FOR_FOLDS))):
        raise WorkbenchError(
            "--model tests a frozen model, so it takes no learner, settings, folds or cluster."
        )
    with progress_bar("Reading") as progress:
        source, schema, study_settings = load_input(table, target, progress, **flags)
    _check_outputs(outputs, source.path)  # a study's table is known only now
    tuned = tuned or (study_settings is not None and load_study(table).untuned is not None)
    for name in subgroups:
        check_column(list(source.frame.columns), name)

    with progress_bar("Validating") as progress:
        if model_path:
            # A model file names its outcome, so there --target is only the table's column for it.
            model = open_model(
                model_path, schema.target if is_network_file(model_path) else None, print_notices
            )
            validation = validate_model(
                model,
                source.frame,
                schema,
                source.hash,
                progress,
                threshold=threshold,
                notices=source.notices,
            )
        else:
            if schema.target is None:
                raise WorkbenchError("Name the outcome column with --target.")
            candidates, seed = _candidates(names, given, study_settings)
            if outputs["output"] and candidates[0].settings is None:
                raise WorkbenchError(f"{candidates[0].title} cannot be saved. Name a network learner first.")
            cohort = prepare(source.frame, schema, source.hash, progress.mute())
            known = data_notices(source, schema, cohort, progress.mute())
            plan = Plan(folds, repeats, seed, grouped=not split_groups)
            rest = {"threshold": threshold, "notices": known, "optimistic": tuned, "cluster": cluster}
            validation = cross_validate(source.frame, schema, cohort, candidates, plan, progress, **rest)
    print_notices(map(with_flags, validation.notices))
    return validation


def _was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def _candidates(
    names: Sequence[str], given: dict[str, Any], study: Settings | None
) -> tuple[list[Candidate], int]:
    """Each with the flags that are its own, and the seed."""
    names = [name.casefold().replace("-", "_") for name in names]
    names = list(dict.fromkeys(each for name in names for each in (CANDIDATES if name == "all" else [name])))
    for name in names:
        candidate(name)  # refuses an unknown one
    own = [name for name in names if name in LEARNERS]
    if names and not own and (unused := sorted(set(given) - set(Settings.__struct_fields__))):
        raise WorkbenchError(f"--{unused[0].replace('_', '-')} is not a setting of {' or '.join(names)}.")
    chosen = {settings.learner: settings for settings in choose_settings(own, given, study)}
    first = next(iter(chosen.values()))
    return [candidate(name, chosen.get(name, first)) for name in names or chosen], first.random_state


def _print(validation: Validation, breakdowns: Sequence[Breakdown]) -> None:
    from workbench.core.report.validation import tables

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
    validation: Validation,
    breakdowns: Sequence[Breakdown],
    risk_factors: bool,
    report: Path | None,
    predictions: Path | None,
    output: Path | None,
) -> None:
    from workbench.core.formats.model_file import save_model
    from workbench.core.report.validation.as_data import save_predictions

    model = None
    with progress_bar("Saving") as progress:
        if predictions:
            save_predictions(validation, predictions, progress.mute())
        if output and (model := validation.model(progress.part(0, 0.1, "Learning from all rows"))):
            save_model(validation.certify(model), output)
        if report:
            from workbench.core.report.validation.report import save_report

            save_report(
                validation, report, progress, model=model, breakdowns=breakdowns, risk_factors=risk_factors
            )
    print_notices(f"Saved {path}." for path in (predictions, output, report) if path)
