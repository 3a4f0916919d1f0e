"""Open a table. The window, the command line and Python all come through here."""

import hashlib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from msgspec.structs import replace

from workbench.core.data.notice import Notice, Remedy, warn
from workbench.core.data.notices.brief import brief
from workbench.core.data.reading import formats, limits
from workbench.core.data.reading.column_types.type_table import type_table
from workbench.core.data.reading.compound import with_parts
from workbench.core.data.reading.formats.content import as_utf8, guess_format, unpack
from workbench.core.data.reading.formats.encoding import WESTERN
from workbench.core.data.reading.formats.redcap import tidy_export
from workbench.core.data.reading.formats.redcap_dictionary import find_dictionary, read_dictionary
from workbench.core.data.reading.layout.find_table import distinct_names
from workbench.core.data.reading.options import ReadOptions, make_options
from workbench.core.data.reading.plain_frame import plain_frame
from workbench.core.data.reading.raw import RawTable
from workbench.core.data.reading.source import Source
from workbench.core.errors import WorkbenchError, as_keyword
from workbench.core.files import PathLike, read_bytes
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

GUESS = ReadOptions()
PASTED = "Pasted table"
# Each format's module is loaded on first use, with its library.
_MODULES: dict[str | None, str] = {"text": "delimited", "arff": "arff", "spreadsheet": "workbook"}
_MODULES |= dict.fromkeys(("spss", "stata", "sas", "xport"), "spss_stata_sas")
_SCORES = re.compile(r"\npredicted(_\d+|)(\np_.+){2,}?\nflags\1(\nmodel_doubt\1)?(?=\n)")
_KEPT_BYTES = 20_000_000  # a larger file is read again when its original cells are wanted


def read_table(path: PathLike, **options: Any) -> pd.DataFrame:
    """A table as floats, categories and dates, with gaps as NA.

    `options` override the guesses: see `ReadOptions`. What the reader guessed, left out or changed is
    issued as a `WorkbenchWarning`.
    """
    frame, notices = plain_frame(_open(_Origin.of(path), make_options(**options), SILENT))
    warn(notices, lambda name, value: as_keyword(name, value) * (name in ReadOptions.__struct_fields__))
    return frame


def open_table(path: PathLike, options: ReadOptions = GUESS, progress: Progress = SILENT) -> Source:
    """A file as a `Source`: its cells as text, then typed columns, then compound cells split."""
    return with_parts(_open(_Origin.of(path), options, progress))


def read_pasted(text: str, options: ReadOptions = GUESS, progress: Progress = SILENT) -> Source:
    """Cells copied from a spreadsheet, or any other text that a file could hold."""
    content = text.encode(errors="replace")
    return with_parts(_open(_Origin(None, content), replace(options, encoding="utf-8"), progress))


@dataclass
class _Origin:
    """Where a table's bytes come from. Only a small file's are kept in memory."""

    path: Path | None
    kept: bytes = b""
    hash: str = ""

    @classmethod
    def of(cls, path: PathLike) -> "_Origin":
        return cls(Path(path).expanduser().absolute())

    @property
    def name(self) -> str:
        return self.path.name if self.path else PASTED

    @contextmanager
    def load(self) -> Iterator[bytes]:
        """The bytes, which another thread hashes while they are in use."""
        content = read_bytes(self.path, limits.MAX_BYTES) if self.path and not self.kept else self.kept
        with ThreadPoolExecutor(1, "workbench") as pool:
            hashing = pool.submit(hashlib.sha256, content)
            yield content
        digest = hashing.result().hexdigest()
        if self.hash not in ("", digest):
            raise WorkbenchError(f"{self.name} has changed since it was opened. Open it again.")
        self.hash = digest
        if len(content) <= _KEPT_BYTES:
            self.kept = content


def _open(origin: _Origin, options: ReadOptions, progress: Progress) -> Source:
    progress = progress.part(0, 1, f"Reading {origin.name}")
    progress(0)
    table, digest = _read_cells(origin, options, progress.part(0, 0.55))
    with _naming_file(origin):
        typed = type_table(table, progress.part(0.55, 1))
    pa.default_memory_pool().release_unused()

    def original() -> pd.DataFrame:
        again, _ = _read_cells(origin, options, SILENT)
        cells = zip(again.names, again.columns, strict=True)
        return pd.DataFrame({name: pd.array(column, dtype="str") for name, column in cells}, copy=False)

    notices = tuple(brief([*table.notices, *typed.notices]))
    path, name, sheets = origin.path, origin.name, table.sheets
    return Source(typed.frame, path, name, digest, typed.options, sheets, notices, typed.schema, original)


def _read_cells(origin: _Origin, options: ReadOptions, progress: Progress) -> tuple[RawTable, str]:
    """The table as text, and the hash of its file together with any dictionary."""
    notices = []
    with origin.load() as stored, _naming_file(origin):
        content, name = unpack(stored, origin.name, progress.part(0, 0.1))
        if not content:
            raise WorkbenchError("it is empty.")
        options = replace(options, format=options.format or guess_format(content, name))
        if options.format in ("text", "arff"):
            content, encoding = as_utf8(content, options.encoding, progress.part(0.1, 0.2))
            if not (options.encoding or encoding.startswith("utf") or encoding == WESTERN):
                remedy = Remedy("If its letters look wrong, name another", ask="encoding")
                notices.append(
                    Notice("encoding", f"Read the text in the encoding {encoding}.", remedy=remedy)
                )
            options = replace(options, encoding=encoding)
        module = import_module(f"{formats.__name__}.{_MODULES[options.format]}")
        table: RawTable = module.read(content, options, progress.part(0.2, 1))
    table.names, renamed = distinct_names(table.names)
    table.notices += notices + renamed
    _exclude_scores(table)
    with _naming_file(origin):
        dictionary = read_dictionary(Path(options.dictionary)) if options.dictionary else None
        if options.dictionary is None and origin.path and options.format == "text":
            dictionary = find_dictionary(origin.path, table.names)
        tidy_export(table, dictionary)
    if dictionary is None:
        return table, origin.hash
    table.options = replace(table.options, dictionary=str(dictionary.path.absolute()))
    return table, hashlib.sha256(origin.hash.encode() + dictionary.content).hexdigest()


def _exclude_scores(table: RawTable) -> None:
    """Exclude the columns that `predict` added, which would give a new model the old one's answers."""
    names = "\n".join(["", *table.names, ""])
    scores = [name for found in _SCORES.finditer(names) for name in found[0].split("\n")[1:]]
    for name in scores:
        table.declare(table.names.index(name), excluded=True)
    if scores:
        table.notices.append(Notice("scores", f"A model's predictions are excluded: {named(scores)}."))


@contextmanager
def _naming_file(origin: _Origin) -> Iterator[None]:
    """Add the file's name to the errors of the steps inside."""
    name = origin.name if origin.path else "the pasted text"
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {name}: {error.message}", *error.remedies) from error
    except (MemoryError, pa.ArrowCapacityError) as error:
        raise WorkbenchError(f"Cannot read {name}: it does not fit in this computer's memory.") from error
