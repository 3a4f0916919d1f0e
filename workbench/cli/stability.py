"""`workbench stability`: bootstrap arc strength and the averaged network."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.flags import FILE, cluster_option
from workbench.cli.learner_flags import NETWORKS, network_option, setting_options, take_settings
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.cli.reading import open_reviewed, table_options
from workbench.core.evaluation.stability import RESAMPLES, THRESHOLD
from workbench.core.report.stability import HEADER, MEANINGS, stability_rows, stability_summary


@click.command("stability")
@click.argument("table", type=FILE)
@network_option
@click.option("--resamples", default=RESAMPLES, show_default=True, metavar="N", help="Bootstrap resamples.")
@click.option(
    "--threshold",
    default=THRESHOLD,
    show_default=True,
    metavar="SHARE",
    help="The least strength of an arc in the averaged network.",
)
@cluster_option
@json_option
@table_options
@setting_options(NETWORKS, restarts=1)
def command(table: Path, as_json: bool, **flags: Any) -> None:
    """Learn a network on many resamples of TABLE's patients, and count how often each arc comes back.

    With a group column, whole groups are resampled. Cut points are fitted afresh each time.
    """
    given = take_settings(flags)
    given |= {name: flags.pop(name) for name in ("learner", "resamples", "threshold", "cluster")}
    study, told = open_reviewed(table, **flags)
    with progress_bar("Resampling") as progress:
        result = study.stability(progress=progress, **given)
    print_notices(notice for notice in result.notices if notice not in told)
    if as_json:
        print_json(result.to_dict())
        return
    stability, threshold = result.stability, result.threshold
    title = f"{stability.model.outcome.display_name}: the averaged network, then the model's weaker arcs"
    print_table(HEADER, stability_rows(stability, threshold), title=title, right=(2, 3))
    print_line(stability_summary(stability, threshold))
    print_line(MEANINGS)
