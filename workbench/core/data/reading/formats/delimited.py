"""CSV, TSV and other separated text."""

import re

from msgspec.structs import replace

from workbench.core.data.reading import limits
from workbench.core.data.reading.formats.content import PIECE, count_lines, pieces
from workbench.core.data.reading.formats.separators import (
    guess_separator,
    named_separator,
    spaces_to_tabs,
    split_rows,
    usual_width,
)
from workbench.core.data.reading.formats.splitting import parse
from workbench.core.data.reading.layout.find_table import SAMPLE, find_table
from workbench.core.data.reading.layout.row_kinds import is_header
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import RawTable
from workbench.core.errors import WorkbenchError
from workbench.core.progress import Progress

_SEP_LINE = re.compile(rb'"?sep=([^\n])"?[,;\t]*\r?\n', re.IGNORECASE)
_WRAPPED = re.compile(rb'^"((?:[^"\n]|"")*)"\r?$', re.MULTILINE)
_HEAD_LINES = 200
_NO_SEPARATOR = "\x1f"  # stands in as the separator of a single column


def read(text: bytes, options: ReadOptions, progress: Progress) -> RawTable:
    stated = _SEP_LINE.match(text)
    if stated:
        text = text[stated.end() - 1 :]  # its line feed stays, so that line numbers hold
    head = _head(text, options.skip_rows or 0)
    if head.lstrip().lower().startswith(("<html", "<!doctype", "<?xml", "<table", '{"', "[{", "{\n", "[\n")):
        raise WorkbenchError("it holds HTML, XML or JSON, not a table. Export it as CSV or as a workbook.")
    if options.separator not in ("", "none") and _is_wrapped(head):
        text = b"".join(
            _WRAPPED.sub(lambda row: row[1].replace(b'""', b'"'), piece) for piece in pieces(text)
        )
        head = _head(text, options.skip_rows or 0)
    if options.separator is not None:
        separator = named_separator(options.separator)
    else:
        separator = named_separator(stated[1].decode(errors="replace")) if stated else guess_separator(head)
    rows = split_rows(head, separator or _NO_SEPARATOR)
    width = usual_width(rows)
    # Some programs leave out a row's last cells when they are empty. The header still has them all.
    width = max([width, *(len(row) for row in rows[:1] if _names_every_cell(row, rows))])
    limits.check_size(0, width)
    # Where each line is a row, there is no need to parse them to refuse them.
    if len(text) > min(limits.MAX_ROWS * width, limits.MAX_CELLS) and b'"' not in text:
        limits.check_size(count_lines(text, 0, len(text)) - _HEAD_LINES, width)

    delimiter = {" ": "\t", "": _NO_SEPARATOR}.get(separator, separator)
    if separator == " ":
        text = b"".join(spaces_to_tabs(piece.decode()).encode() for piece in pieces(text))
    elif f'{delimiter} "' in head:
        padded = re.compile(re.escape(delimiter).encode() + rb' +"(?!")(?=[^"\n]*")')
        text = b"".join(padded.sub(f'{delimiter}"'.encode(), piece) for piece in pieces(text))
    grid = parse(text, delimiter, width, progress)
    return find_table(grid, replace(options, separator=separator))


def _head(text: bytes, skipped: int) -> str:
    """The first lines below the skipped ones."""
    start = 0
    for _ in range(skipped):
        start = text.find(b"\n", start) + 1
        if not start:
            raise WorkbenchError(f"it has no rows left once {skipped:,} are skipped.")
    head = text[start : start + PIECE // 2].replace(b"\r\n", b"\n").replace(b"\r", b"\n").lstrip(b"\n")
    lines = head.split(b"\n", _HEAD_LINES)
    if start + PIECE // 2 < len(text) or len(lines) > _HEAD_LINES:
        lines = lines[:-1] or lines
    return b"\n".join(lines).decode(errors="ignore")


def _is_wrapped(head: str) -> bool:
    """Whether each row is quoted whole, as when a spreadsheet took the file for one column and saved it."""
    found = [_WRAPPED.fullmatch(line) for line in head.encode().split(b"\n") if line]
    rows = [row[1].decode() for row in found if row]
    if len(rows) < max(2, len(found)):
        return False
    return any(all(separator in row for row in rows) for separator in ",;\t")


def _names_every_cell(first: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row is the header, and not a title with commas in it."""
    width = usual_width(rows)
    if len(first) <= width:
        return False
    whole = [[cell.strip() for cell in row] for row in rows[1:SAMPLE] if len(row) == width]
    return not (len(whole) > 1 and is_header(whole[0], whole[1:]))
