"""`workbench diagnose`: one patient."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import click

from workbench.cli.clinic_flags import model_options, read_costs, read_prevalence, split_pair
from workbench.cli.flags import FILE, split_names
from workbench.cli.network_flags import role_options, with_roles
from workbench.cli.output import (
    json_option,
    print_json,
    print_line,
    print_notices,
    print_text_table,
    progress_bar,
)
from workbench.core.data.notice import Notice, Remedy
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.diagnosis.differential import differential, has_differential
from workbench.core.diagnosis.findings import read_findings
from workbench.core.diagnosis.pasted import LONGEST, read_pasted_case
from workbench.core.diagnosis.sensitivity import sensitivity
from workbench.core.errors import WorkbenchError
from workbench.core.files import check_output
from workbench.core.formats.opening import as_model, as_network, open_either
from workbench.core.model.editing import set_roles
from workbench.core.model.model import Model
from workbench.core.phrases import quoted
from workbench.core.report.diagnosis import expert
from workbench.core.report.diagnosis.account import account
from workbench.core.report.diagnosis.cautions import WordedDiagnosis
from workbench.core.report.document.blocks import Block, Paragraph, TextTable
from workbench.core.report.score.tables import range_table


@click.command("diagnose")
@click.argument("model_path", metavar="MODEL", type=FILE)
@click.argument("findings", metavar="[FINDING=VALUE]...", nargs=-1)
@click.option(
    "--outcome", metavar="LABEL", help="The outcome or target to explain. By default, the likeliest."
)
@click.option(
    "--paste",
    type=click.File(encoding="utf-8", errors="replace"),
    metavar="FILE",
    help="Take findings from a laboratory report or a spreadsheet's row; - for standard input.",
)
@model_options
@click.option("--cost", "costs", metavar="FINDING=COST", multiple=True, help="Rank next tests per cost.")
@click.option("--tests", type=click.IntRange(0), default=5, show_default=True, help="Next tests to list.")
@click.option("--across", metavar="FINDING", multiple=True, help="List the risk across this number's range.")
@role_options
@click.option(
    "--between", metavar="A,B", multiple=True, help="Rank next tests by how they tell two targets apart."
)
@click.option(
    "--sensitivity", "sensitive", is_flag=True, help="List the probabilities that the answer leans on."
)
@click.option("--tornado", type=FILE, metavar="OUT", help="Also draw them, as .svg, .pdf or .png.")
@json_option
def command(
    model_path: Path,
    findings: tuple[str, ...],
    outcome: str | None,
    paste: TextIO | None,
    target: str | None,
    prevalence: tuple[str, ...],
    costs: tuple[str, ...],
    tests: int,
    across: tuple[str, ...],
    between: tuple[str, ...],
    sensitive: bool,
    tornado: Path | None,
    as_json: bool,
    **roles: tuple[str, ...],
) -> None:
    """Diagnose one patient, with the reasons and what to ask next.

    Findings that are left out are unknown. An uncertain one is "xray=shadow or clear", or with likelihoods
    "xray=shadow:4 or clear:1". Several targets give a differential, unless --target picks one.
    """
    opened, name = open_either(model_path, print_notices), model_path.name
    if any(roles.values()):
        opened = with_roles(as_network(opened, name), **roles)
    ranks = bool(between) or (target is None and has_differential(opened))
    model = as_network(opened, name).as_findings if ranks else as_model(opened, name, target)
    values: dict[str, str] = {}
    for finding, value in (split_pair(text, model.index, "FINDING=VALUE") for text in findings):
        if finding in values:
            raise WorkbenchError(f"The finding {finding} is given twice.")
        values[finding] = value
    if paste:
        values = _pasted(model, paste.read(LONGEST + 1), values) | values
    cost_of = read_costs(model, costs)
    answer: WordedDiagnosis | expert.WordedDifferential
    with progress_bar("Diagnosing") as progress:
        if ranks:
            if prevalence:
                raise WorkbenchError("A prevalence is for one outcome.", Remedy("Choose it", ask="target"))
            network = as_network(opened, name)
            rivals = split_names(between, network.index)
            answer = expert.WordedDifferential.of(
                differential(network, values, between=rivals, costs=cost_of, progress=progress)
            )
            diagnosis = answer.explain(outcome or target)
            blocks = [
                expert.differential_table(answer),
                expert.tests_table(answer, tests),
                *account(diagnosis, tests=0),
            ]
        else:
            local = read_prevalence(model, prevalence)
            answer = diagnosis = WordedDiagnosis.of(
                diagnose(model, values, outcome=outcome, prevalence=local, costs=cost_of, progress=progress)
            )
            blocks = list(account(diagnosis, tests, results=True))
    data: dict[str, object] = {}
    if across:
        blocks[-2:-2] = [range_table(diagnosis, finding) for finding in across]
        kept = ("values", "probabilities", "intervals", "patient")
        curves = {finding: diagnosis.risk_curve(finding) for finding in across}
        data["across"] = {name: {key: getattr(curve, key) for key in kept} for name, curve in curves.items()}
    if sensitive or tornado:
        network = as_network(opened if ranks else model, name)
        if not ranks:
            network = set_roles(network, [model.outcome.name])
        asked = f"{diagnosis.model.outcome.name}={diagnosis.outcome}"
        result = expert.WordedSensitivity.of(sensitivity(network, values, asked))
        print_notices([expert.UNADJUSTED] * (model.pooling.calibrated or bool(prevalence)))
        blocks[-2:-2] = expert.sensitivity_blocks(result)
        data["sensitivity"] = result.to_dict()
        if tornado:
            check_output(tornado, model_path)
            result.save_figure(tornado)
    if as_json:
        print_notices(answer.cautions)
        print_json(answer.to_dict() | ({"explained": diagnosis.to_dict()} if ranks else {}) | data)
    else:
        _print(blocks)


def _pasted(model: Model, text: str, given: dict[str, str]) -> dict[str, str]:
    """The sure matches that the arguments do not overrule. Every match is listed on standard error."""
    pasted = read_pasted_case(model.findings, text)
    if not pasted.matches:
        raise WorkbenchError("The pasted text has none of the model's findings, each as a name and a value.")
    overruled = {model.findings[column].name for column in read_findings(model, given)}
    for match in (match for match in pasted.matches if match.finding not in overruled):
        found = f"{quoted(match.source, 70)} as {match.finding}: {match.shown or match.value}."
        print_notices(
            [
                Notice("paste", f"Did not take {found} {match.doubt}", serious=True)
                if match.doubt
                else f"Took {found}"
            ]
        )
    return {name: value for name, value in pasted.findings.items() if name not in overruled}


def _print(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, TextTable):
            print_text_table(block)
        elif isinstance(block, Paragraph) and block.warning:
            print_notices([block.text])
        elif isinstance(block, Paragraph):
            print_line(block.text)
