"""`workbench inspect`: how a table was read, its columns, and the notices."""

from typing import Any

import click
import pandas as pd
from msgspec import structs

from workbench.cli.output import (
    json_option,
    print_facts,
    print_json,
    print_notices,
    print_table,
    progress_bar,
)
from workbench.cli.reading import open_study, table_options
from workbench.core.data.cells import cell_text
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.identifiers import all_different, looks_like_identifier
from workbench.core.data.notices.review import review, without_outcome
from workbench.core.data.reading.options import SEPARATORS
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import counted, listed
from workbench.core.report.flow import FLOW_HEADER, flow_rows

_SHOWN_LABELS = 20


@click.command("inspect")
@click.argument("table")
@table_options
@json_option
def command(table: str, as_json: bool, **flags: Any) -> None:
    """List a table's columns, types, gaps and notices.

    With --target, also look for leaks, rare outcomes and numbers that get no cut.
    """
    with progress_bar("Reading") as progress:
        study = open_study(table, progress.part(0, 0.6), **flags)
        source, schema, checking = study.source, study.schema, progress.part(0.6, 0.9)
        cohort = None if schema.target else without_outcome(source.frame, schema, checking)
        notices = review(source, schema, progress.mute(), cohort) if cohort else study.review(checking)
        if unfit := [notice for notice in notices if notice.kind == "outcome"]:
            raise WorkbenchError(unfit[0].message)
        cohort = study.cohort if schema.target else cohort
        columns = [_describe(source.frame, name, schema, cohort) for name in source.frame.columns.tolist()]
    if as_json:
        reading = {name: value for name, value in structs.asdict(source.options).items() if value is not None}
        about = {
            "table": source.name,
            "hash": source.hash,
            "rows": len(source.frame),
            "target": schema.target,
        }
        about |= {"flow": cohort.flow} if cohort else {}
        print_json(
            about | {"reading": reading, "sheets": source.sheets, "columns": columns, "notices": notices}
        )
    else:
        print_facts(_facts(source))
        rows = [
            (
                each["name"],
                each["type"],
                each["role"],
                f"{each['gaps']:,}",
                f"{each['distinct']:,}",
                _values(each),
            )
            for each in columns
        ]
        print_table(("Column", "Type", "Role", "Gaps", "Distinct", "Values"), rows, right=(3, 4))
        if cohort and cohort.flow:
            print_table(
                FLOW_HEADER, flow_rows(cohort.flow, cohort.patients), title="Flow of patients", right=(1, 2)
            )
    print_notices(notices)


def _describe(frame: pd.DataFrame, name: str, schema: Schema, cohort: Cohort | None) -> dict[str, Any]:
    """A column's type, role, gaps and values."""
    settings = schema.column(name)
    role: str = "outcome" if name == schema.target else settings.role
    about: dict[str, Any] = {"name": name, "title": settings.title, "unit": settings.unit}
    about |= {"formula": settings.formula} if settings.formula else {}
    if cohort is not None and name in cohort.by_name and name != cohort.group_name:
        return about | _summary(cohort.by_name[name], "finding" if role == "auto" else role)
    cohort = cohort if schema.target else None  # with no outcome, it cannot say what else is set aside
    if is_date(series := frame[name]):
        role = "excluded" if role in ("auto", "finding") else role
        about |= {"type": "date", "gaps": int(series.isna().sum()), "distinct": series.nunique()}
        about |= (
            {"min": str(series.min().date()), "max": str(series.max().date())} if about["distinct"] else {}
        )
        return about | {"role": role}
    if role in ("auto", "excluded") and all_different(series):
        about |= {"type": "label", "gaps": int(series.isna().sum()), "distinct": series.nunique()}
        return about | {"role": "identifier" if role == "auto" else role, "gap_codes": settings.gap_codes}
    column = read_column(series, structs.replace(settings, kind="label") if role == "outcome" else settings)
    if cohort is not None and name == cohort.group_name:
        role = "group"
    elif cohort is not None and name in cohort.set_aside:
        role = "identifier" if cohort.set_aside[name] == "identifier" else "set aside"
    elif role == "auto":
        role = "identifier" if looks_like_identifier(column) else "finding"
    return about | _summary(column, role)


def _summary(column: Column, role: str) -> dict[str, Any]:
    *counts, gaps = column.counts().tolist()
    about: dict[str, Any] = {"type": "number" if column.is_number else "label", "role": role}
    about |= {"gaps": gaps, "distinct": len(counts) - counts.count(0), "gap_codes": column.settings.gap_codes}
    if role not in ("finding", "outcome"):  # its values may identify patients
        return about
    if column.levels is None:
        commonest = sorted(range(len(counts)), key=counts.__getitem__, reverse=True)[:_SHOWN_LABELS]
        shown = [at for at in commonest if counts[at] and column.labels[at] not in column.private]
        return about | {"labels": {column.labels[at]: counts[at] for at in shown}}
    return about | ({"min": column.levels[0], "max": column.levels[-1]} if column.distinct else {})


def _values(about: dict[str, Any]) -> str:
    if "min" in about and about["role"] != "excluded":
        return f"{cell_text(about['min'])} to {cell_text(about['max'])} {about['unit']}".strip()
    labels = [f"{label} ({rows:,})" for label, rows in about.get("labels", {}).items()]
    more = about["distinct"] - len(labels[:4])
    return ", ".join(labels[:4]) + (f" and {more:,} more" if labels and more > 0 else "")


def _facts(source: Source) -> list[tuple[str, object]]:
    options, (rows, columns) = source.options, source.frame.shape
    separators = {character: name for name, character in SEPARATORS.items()}
    return [
        ("Table", f"{source.name}: {counted(rows, 'row')}, {counted(columns, 'column')}"),
        ("Format", options.format),
        ("Sheet", options.sheet and f"{options.sheet} (of {listed(source.sheets, 10)})"),
        ("Encoding", options.encoding),
        (
            "Separator",
            None if options.separator is None else separators.get(options.separator, options.separator),
        ),
        ("Decimal mark", options.decimal and {".": "point", ",": "comma"}[options.decimal]),
        ("Header", None if options.header is None else "yes" if options.header else "no"),
        ("Rows above", options.skip_rows or None),
        ("Rows below", options.footer_rows or None),
        ("Dictionary", options.dictionary),
    ]
