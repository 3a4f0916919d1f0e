"""`workbench learn`: from a table or a study to a model file."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.flags import FILE
from workbench.cli.learner_flags import learner_option, setting_options, take_settings
from workbench.cli.output import json_option, print_facts, print_json, print_notices, progress_bar
from workbench.cli.reading import open_study, table_options
from workbench.cli.show import describe, facts
from workbench.core.errors import WorkbenchError
from workbench.core.files import check_output
from workbench.core.formats.document import MODEL, check_same_kind
from workbench.core.formats.model_file import save_model
from workbench.core.formats.suffixes import EXPORT_FORMATS
from workbench.core.learning.learn import learn


@click.command("learn")
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, metavar="MODEL", required=True, help="The model file to write.")
@learner_option
@setting_options()
@table_options
@json_option
def command(table: Path, output: Path, as_json: bool, **flags: Any) -> None:
    """Learn a model from TABLE, and save it.

    TABLE may be a study file, whose outcome and settings hold unless a flag says otherwise.
    """
    check_output(output, table)
    if output.suffix.lower() in EXPORT_FORMATS:
        raise WorkbenchError(
            f"learn writes a {MODEL.suffix} file. `workbench export` makes {output.name} from it."
        )
    given = take_settings(flags)
    with progress_bar("Reading") as progress:
        study = open_study(table, progress.part(0, 0.6), **flags, **given)
        check_output(output, *filter(None, [study.source.path]))  # a study's table is known only now
        check_same_kind(output, MODEL)
        training, settings = study.prepare(progress.part(0.6, 0.8)), study.settings
        notices = study.review(progress.part(0.8, 1, "Checking"))
    print_notices(notices)
    del study  # a large table's memory is wanted for learning
    with progress_bar("Learning") as progress:
        learned = learn(training, settings, progress)
    print_notices(learned.notices)
    save_model(learned.model, output)
    if as_json:
        messages = [notice.message for notice in (*notices, *learned.notices)]
        print_json(describe(learned.model) | {"notices": messages})
    else:
        print_facts([*facts(learned.model), ("Saved as", output)])
