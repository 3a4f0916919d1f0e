"""`workbench export`: a model as a calculator, or in another program's format."""

from pathlib import Path

import click

from workbench.cli.flags import FILE
from workbench.cli.output import json_option, print_json, print_notices, progress_bar
from workbench.core.files import check_output
from workbench.core.formats.document import MODEL
from workbench.core.formats.model_file import save_model
from workbench.core.formats.opening import open_model
from workbench.core.report.exporting import export


@click.command("export")
@click.argument("path", metavar="MODEL", type=FILE)
@click.argument("output", metavar="OUT", type=FILE)
@click.option("--target", metavar="NODE", help="The outcome node, where MODEL is a network file.")
@json_option
def command(path: Path, output: Path, target: str | None, as_json: bool) -> None:
    """Write MODEL in the format that OUT's extension names.

    \b
    .html                   a calculator, which works offline in any browser
    .pdf                    for a risk score, a points chart to use by hand
    .bif                    BIF
    .bifxml .xmlbif .xml    XMLBIF, for Weka
    .net                    Hugin
    .xdsl                   GeNIe
    .dot .gv .graphml       the structure only
    .bnmodel                a model file, from an imported network

    A network file has no calibration, and a committee writes one for each member.
    """
    check_output(output, path)
    model, notices = open_model(path, target, print_notices), []
    if output.suffix.lower() == MODEL.suffix:
        save_model(model, output)
    else:
        with progress_bar("Exporting") as progress:
            notices = export(model, output, progress)
    print_notices(notices)
    if as_json:
        print_json({"notices": [notice.message for notice in notices]})
