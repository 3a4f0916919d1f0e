"""Read each kind of file. These run in the background, and import what they need there."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.ui.runtime import work

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source
    from workbench.core.formats.networks.exchange import ImportedNetwork
    from workbench.core.learning.settings import Settings
    from workbench.core.model.model import Model
    from workbench.core.progress import Progress

Origin = Path | str  # a file, or pasted text


@dataclass(frozen=True)
class Opened:
    """A table, ready to be put in the state."""

    source: Source
    schema: Schema
    asked: ReadOptions
    settings: Settings | None = None
    remarks: list[str] = field(default_factory=list)
    untuned: Settings | None = None  # as they were before any was picked by eye
    changed: bool = False  # since its study was saved


def without_flags(message: str) -> str:
    """The reader names the command line's flag for a remedy, where the window has a control."""
    message = re.sub(r" \(--[a-z-]+\)", " under Reading options", message)
    return re.sub(
        r"(?<=[Uu]se )--[a-z-]+", "Reading options", message.replace("Use --sheet", "Use the Sheet list")
    )


def table(origin: Origin, asked: ReadOptions, schema: Schema | None, progress: Progress) -> Opened:
    """`schema` holds the edits to carry over, for the columns that the table still has."""
    work.load(*work.FOR_TABLES, "workbench.core.data.reading.reader", work.page_module("data"))
    from workbench.core.data.reading.reader import open_table, read_pasted
    from workbench.core.formats.study_file import fit_schema

    source = (
        read_pasted(origin, asked, progress)
        if isinstance(origin, str)
        else open_table(origin, asked, progress)
    )
    if schema is None:
        return Opened(source, source.schema, asked)
    kept, notices = fit_schema(schema, source)
    return Opened(source, kept, asked, remarks=[notice.message for notice in notices])


def study(path: Path, moved_to: Path | None, progress: Progress) -> Opened | str:
    """The study's table; or a sentence, where the table is no longer there."""
    work.load(*work.FOR_TABLES, "workbench.core.data.reading.reader", work.page_module("data"))
    from workbench.core.formats.study_file import TableMoved, fit_schema, load_study, open_study_table

    saved = load_study(path)
    try:
        source = open_study_table(saved, progress, moved_to)
    except TableMoved as moved:
        return moved.message
    schema, notices = fit_schema(saved.schema, source)
    remarks = [notice.message for notice in notices]
    changed = source.hash != saved.table_hash
    return Opened(source, schema, saved.reading, saved.settings, remarks, saved.untuned, changed)


def model(path: Path) -> Model:
    work.load(*work.FOR_MODELS, work.page_module("diagnose"))
    from workbench.core.formats.model_file import read_model

    return read_model(path)


def network(path: Path, progress: Progress) -> ImportedNetwork:
    work.load(*work.FOR_MODELS, work.page_module("diagnose"))
    from workbench.core.formats.networks.exchange import read_network

    return read_network(path, progress)
