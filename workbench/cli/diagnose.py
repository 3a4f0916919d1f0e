"""`workbench diagnose`: one patient."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli.clinic_flags import model_options, read_costs, read_prevalence, split_pair
from workbench.cli.flags import FILE
from workbench.cli.output import json_option, print_json, print_line, print_notices, print_table, progress_bar
from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.core.diagnosis.result import Diagnosis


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
    from workbench.core.diagnosis.diagnose import diagnose
    from workbench.core.formats.opening import open_model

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
    print_notices(diagnosis.cautions)
    if as_json:
        print_json(diagnosis.to_dict())
    else:
        _print(diagnosis, tests, bool(costs))


def _print(diagnosis: "Diagnosis", tests: int, priced: bool) -> None:
    from workbench.core.report.diagnosis import sentences
    from workbench.core.report.wording import DISCLAIMER, bits, odds_factor, percent

    print_table(
        (diagnosis.model.outcome.display_name, "Probability", "Before findings"),
        [
            (k, percent(diagnosis.probabilities[k]), percent(diagnosis.prevalence[k]))
            for k in diagnosis.ranked
        ],
        right=(1, 2),
    )
    for sentence in (*sentences.remarks(diagnosis), sentences.why(diagnosis), ""):
        print_line(sentence)
    reasons = [
        (part.phrase, f"{part.weight:+.2f}", odds_factor(part.weight), percent(part.without))
        for influence in diagnosis.influences
        for part in influence.parts
    ]
    if reasons:
        title = f"Evidence for {sentences.outcome_phrase(diagnosis)}"
        print_table(("Finding", "Weight", "Odds", "Without it"), reasons, title=title, right=(1, 2, 3))
    results = []
    for test in [test for test in diagnosis.next_tests if test.information][:tests]:
        lead = (f"{test.title} (cost {test.cost:g})" if priced else test.title, bits(test.information))
        for result in test.results:
            results.append(
                (
                    *lead,
                    result.label,
                    percent(result.chance),
                    percent(result.probabilities[diagnosis.outcome]),
                )
            )
            lead = ("", "")
    if results:
        headers = ("Finding", "Bits", "Result", "Chance", f"Then {diagnosis.outcome}")
        print_table(headers, results, title="What to ask next", right=(1, 3, 4))
    print_line(DISCLAIMER)
