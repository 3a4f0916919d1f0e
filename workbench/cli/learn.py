"""`workbench learn`: from a table or a study to a model file."""

from pathlib import Path
from typing import Any

import click

from workbench.cli.flags import FILE
from workbench.cli.learner_flags import choose_settings, learner_option, setting_options, take_settings
from workbench.cli.output import json_option, print_facts, print_json, print_notices, progress_bar
from workbench.cli.reading import load_input, table_options, with_flags
from workbench.core.errors import WorkbenchError
from workbench.core.files import check_output
from workbench.core.formats.document import MODEL, STUDY
from workbench.core.formats.suffixes import EXPORT_FORMATS


@click.command("learn")
@click.argument("table", type=FILE)
@click.option("-o", "--output", type=FILE, metavar="MODEL", required=True, help="The model file to write.")
@learner_option
@setting_options()
@table_options
@json_option
def command(
    table: Path, output: Path, learner: str | None, target: str | None, as_json: bool, **flags: Any
) -> None:
    """Learn a model from TABLE, and save it.

    TABLE may be a study file, whose outcome and settings hold unless a flag says otherwise.
    """
    check_output(output, table)
    if output.suffix.lower() in EXPORT_FORMATS:
        raise WorkbenchError(
            f"learn writes a {MODEL.suffix} file. `workbench export` makes {output.name} from it."
        )
    given, learners = take_settings(flags), [learner] if learner else []
    if table.suffix.lower() != STUDY.suffix:
        choose_settings(learners, given)  # a bad flag should not wait for a large table

    from workbench.cli.show import describe, facts
    from workbench.core.data.cohort import prepare
    from workbench.core.data.notices.review import review
    from workbench.core.formats.model_file import save_model
    from workbench.core.learning.learn import learn
    from workbench.core.learning.training import Training
    from workbench.core.phrases import named

    with progress_bar("Reading") as progress:
        source, schema, study = load_input(table, target, progress.part(0, 0.6), **flags)
        check_output(output, *filter(None, [source.path]))  # a study's table is known only now
        (settings,) = choose_settings(learners, given, study)
        if schema.target is None:
            columns = named(list(source.frame.columns), 12)
            raise WorkbenchError(f"Name the outcome with --target. The columns are {columns}.")
        cohort = prepare(source.frame, schema, source.hash, progress.part(0.6, 0.8))
        notices = review(source, schema, progress.part(0.8, 1, "Checking"), cohort)
    if settings.learner == "committee":  # some of its members cut every number
        notices = [notice for notice in notices if notice.kind != "no_cut"]
    print_notices(map(with_flags, notices))
    del source  # a large table's memory is wanted for learning
    with progress_bar("Learning") as progress:
        learned = learn(Training(cohort), settings, progress)
    print_notices(learned.notices)
    save_model(learned.model, output)
    if as_json:
        messages = [notice.message for notice in (*notices, *learned.notices)]
        print_json(describe(learned.model) | {"notices": messages})
    else:
        print_facts([*facts(learned.model), ("Saved as", output)])
