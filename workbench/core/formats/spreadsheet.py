"""Write tables for spreadsheets, so that text stays text and numbers stay numbers.

A spreadsheet runs a CSV cell such as `=1+1` as a formula. In CSV and on the clipboard such a cell gets an
apostrophe in front; in a workbook it is stored as text, unchanged.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, replacing
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

SUFFIXES = (".csv", ".xlsx")
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_575, 16_384
_CELLS_PER_STEP = 500_000
_STEPS_AT_ONCE = 8
_PREDICTIONS = re.compile(r"\npredicted(_\d+)?(\nweight)?\np_.+\np_.+")  # among the names, one to a line

# Both Python and Arrow read these patterns.
_FORMULA = r"^\s*[=+\-@]"
# Signed numbers, and test results such as "-", "++" and "+/-", which cannot be run.
_HARMLESS = r"^\s*([+\-]([0-9][0-9.,]*|[.,][0-9]+)([eE][+\-]?[0-9]+)?%?|[+\-/]+)\s*$"


def safe_text(text: str) -> str:
    """One cell, in a form that no spreadsheet takes for a formula."""
    return f"'{text}" if re.match(_FORMULA, text) and not re.match(_HARMLESS, text) else text


def delimited_text(rows: Iterable[Sequence[object]], delimiter: str = "\t") -> str:
    """A small table as text. With tabs it pastes into a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([safe_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def check_destination(path: PathLike, rows: int = 0, columns: int = 0) -> None:
    """Refuse, before any long work, a file that cannot hold the table."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise WorkbenchError(f"Cannot tell which format {path.name} should have. End it in .csv or .xlsx.")
    if path.suffix.lower() == ".xlsx" and (rows > EXCEL_ROWS or columns > EXCEL_COLUMNS):
        raise WorkbenchError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this table has "
            f"{rows:,} and {columns:,}. Save it as .csv."
        )


def check_holds_predictions(path: PathLike) -> None:
    """Refuse to save predictions over a table that holds none, whose name may have been typed by mistake."""
    path = Path(path)
    if path.is_file() and path.stat().st_size and not _PREDICTIONS.search("\n".join(["", *_header(path)])):
        raise WorkbenchError(
            f"{path.name} is not a table of predictions, and saving would destroy it. "
            "Choose another name, or delete it first."
        )


def _header(path: Path) -> list[str]:
    """The first row of a file as `write_spreadsheet` writes them, or nothing if it is another kind."""
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(OSError, csv.Error, CalamineError):
        if path.suffix.lower() == ".csv":
            with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                return next(csv.reader(file), [])
        with CalamineWorkbook.from_path(path) as book:
            if len(book.sheet_names) == 1:  # further sheets are someone's work
                sheet = book.get_sheet_by_index(0, load_merged_cells=False)
                return [str(cell) for row in sheet.to_python(nrows=1) for cell in row]
    return []


def write_spreadsheet(frame: "pd.DataFrame", path: PathLike, progress: Progress = SILENT) -> None:
    """Save as CSV or Excel, by the extension. Gaps are empty cells, and the index is left out."""
    from workbench.core.formats.workbook_file import write_workbook  # it loads pandas and Arrow

    check_destination(path, *frame.shape)
    write = _write_csv if Path(path).suffix.lower() == ".csv" else write_workbook
    with replacing(path) as draft:
        write(frame, draft, progress)


def _write_csv(frame: "pd.DataFrame", path: Path, progress: Progress) -> None:
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    header = delimited_text([[str(name) for name in frame.columns]], ",")
    spread = frame.size > _CELLS_PER_STEP
    columns = parallel_map(
        _csv_column, (cells for _, cells in frame.items()), progress.part(0, 0.3), spread=spread
    )
    table = pa.table([column.cells for column in columns], names=list(map(str, range(len(columns)))))
    # Arrow quotes all text or none.
    quoting = "needed" if any(column.needs_quotes for column in columns) else "none"
    options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
    step = max(1, _CELLS_PER_STEP // max(1, len(columns)))

    def lines(start: int) -> "pa.Buffer":
        text = pa.BufferOutputStream()
        arrow_csv.write_csv(table.slice(start, step), text, options)
        return text.getvalue()

    with path.open("wb") as file:
        if not (header.isascii() and all(column.is_ascii for column in columns)):
            file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
        file.write(header.encode())
        starts = range(0, len(frame), step)
        for at in range(0, len(starts), _STEPS_AT_ONCE):
            progress(0.3 + 0.7 * at / len(starts))
            file.writelines(parallel_map(lines, starts[at : at + _STEPS_AT_ONCE], progress.mute()))


class _CsvColumn(NamedTuple):
    cells: "pa.Array"
    needs_quotes: bool = False
    is_ascii: bool = True


def _csv_column(series: "pd.Series") -> _CsvColumn:
    """The column with numbers as they are, and all else as text that cannot be run."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if series.dtype.kind in "iuf":
        return _CsvColumn(pa.array(series.to_numpy() if series.dtype == float else series, from_pandas=True))
    texts = pa.array(series.astype("str"), pa.large_string())
    # One look at all the characters together spares most columns a look at each cell.
    characters = b"".join(map(_characters, getattr(texts, "chunks", [texts])))
    if any(sign in characters for sign in b"=+-@"):
        risky = pc.and_not(*(pc.match_substring_regex(texts, form) for form in (_FORMULA, _HARMLESS)))
        texts = pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
    return _CsvColumn(texts, any(mark in characters for mark in b'",\r\n'), characters.isascii())


def _characters(texts: "pa.Array") -> "pa.Buffer | bytes":
    if not len(texts):
        return b""
    _, offsets, characters = texts.buffers()
    bounds = memoryview(offsets).cast("q")[texts.offset :]
    return characters[bounds[0] : bounds[len(texts)]]
