"""`workbench sweep`: cross-validate a range of settings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from workbench.cli.evaluate import plan_options
from workbench.cli.flags import FILE
from workbench.cli.learner_flags import NETWORKS, network_option, setting_options, take_settings
from workbench.cli.output import (
    json_option,
    print_json,
    print_line,
    print_notices,
    print_text_table,
    progress_bar,
)
from workbench.cli.reading import open_reviewed, table_options
from workbench.core.data.cells import parse_number
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.tuning.sweeps import MEASURES
from workbench.core.report.sweep_table import sweep_table


@click.command("sweep")
@click.argument("table", type=FILE)
@network_option
@click.option("--grid", is_flag=True, help="Try beam widths against look-ahead depths, in place of δ.")
@click.option("--values", metavar="X,Y,...", help="The values of δ, or of FBC's threshold scale, to try.")
@plan_options
@json_option
@table_options
@setting_options(NETWORKS)
def command(table: Path, values: str | None, as_json: bool, **flags: Any) -> None:
    """Cross-validate CCBN on TABLE over a range of δ, for AND and OR; or FBC over its threshold scale.

    Every point is fitted on the same folds. The best point's own figures are optimistic: for figures to
    publish, use `evaluate --delta auto`, which chooses inside each fold.
    """
    given, numbers = take_settings(flags), _numbers(values)
    given |= {name: flags.pop(name) for name in ("learner", "grid", "folds", "repeats", "cluster")}
    study, told = open_reviewed(table, **flags)
    with progress_bar("Sweeping") as progress:
        result = study.sweep(values=numbers, progress=progress, **given)
    print_notices(notice for notice in result.notices if notice not in told)
    if as_json:
        print_json(result.to_dict())
        return
    sweep, cohort = result.sweep, result.cohort
    shown, method = sweep_table(sweep), sweep.plan.describe(cohort.group_name)
    title = f"{cohort.outcome.display_name}: {result.settings.title}, {method}, {cohort.patients:,} rows"
    print_text_table(replace(shown, title=title))
    for measure in ("error", "log_loss"):
        if best := sweep.best(measure):
            print_line(f"Lowest {MEASURES[measure].lower()}: {best.label}.")
    print_line("The figures of a point picked from this table are optimistic.")


def _numbers(values: str | None) -> list[float]:
    numbers = []
    for text in [] if values is None else values.split(","):
        if (number := parse_number(text)) is None:
            raise WorkbenchError(f"--values takes numbers such as 0,0.001,0.01, and '{text}' is not one.")
        numbers.append(number)
    return numbers
