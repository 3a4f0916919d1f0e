"""`workbench sweep`: cross-validate a range of settings."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.evaluate import plan_options
from workbench.cli.learner_flags import choose_settings, learner_option, setting_options, take_settings
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.cli.reading import load_input, table_options
from workbench.core.data.cells import parse_number
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.tuning.ranges import Kind, make_range

_SWEPT = {
    "delta": ("delta", "strategy"),
    "search": ("beam_width", "lookahead"),
    "scale": ("threshold_scale",),
}


@click.command("sweep")
@click.argument("table", type=click.Path(path_type=Path))
@learner_option
@click.option("--grid", is_flag=True, help="Try beam widths against look-ahead depths, in place of δ.")
@click.option("--values", metavar="X,Y,...", help="The values of δ, or of FBC's threshold scale, to try.")
@plan_options
@json_option
@table_options
@setting_options()
def command(
    table: Path,
    target: str | None,
    learner: str | None,
    grid: bool,
    values: str | None,
    folds: int,
    repeats: int,
    cluster: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Cross-validate CCBN on TABLE over a range of δ, for AND and OR; or FBC over its threshold scale.

    Every point is fitted on the same folds. The best point's own figures are optimistic: for figures to
    publish, use `evaluate --delta auto`, which chooses inside each fold.
    """
    from workbench.core.data.cohort import prepare
    from workbench.core.evaluation.fitting.runner import Plan
    from workbench.core.evaluation.tuning.sweeps import MEASURES, run_sweep
    from workbench.core.evaluation.validation.validation import data_notices
    from workbench.core.report.sweep_table import sweep_data, sweep_table

    if grid and values is not None:
        raise WorkbenchError("--values lists values of δ or of the scale, so it does not go with --grid.")
    given, numbers = take_settings(flags), _numbers(values)
    with progress_bar("Reading") as progress:
        source, schema, study_settings = load_input(table, target, progress, **flags)
        if schema.target is None:
            raise WorkbenchError("Name the outcome column with --target.")
        cohort = prepare(source.frame, schema, source.hash, progress.mute())
        notices = data_notices(source, schema, cohort, progress.mute())
    (settings,) = choose_settings([learner] if learner else [], given, study_settings)
    kind: Kind = "search" if grid else "scale" if settings.learner == "fbc" else "delta"
    plan = Plan(folds, repeats, settings.random_state)
    swept = make_range(kind, settings, len(cohort), folds, numbers)
    notices_of_flags = [
        f"The sweep varies --{name.replace('_', '-')} itself." for name in _SWEPT[kind] if name in given
    ]
    print_notices([*notices, *notices_of_flags])
    with progress_bar("Sweeping") as progress:
        sweep = run_sweep(cohort, swept, plan, progress, cluster=cluster)

    if as_json:
        print_json({"learner": settings.learner, "rows": len(cohort), **sweep_data(sweep)})
        return
    shown = sweep_table(sweep)
    title = (
        f"{cohort.outcome.name}: {settings.title}, {plan.describe(cohort.group_name)}, {len(cohort):,} rows"
    )
    print_table(shown.header, shown.rows, title=title, right=range(1, len(shown.header)))
    print_line(shown.note)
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
