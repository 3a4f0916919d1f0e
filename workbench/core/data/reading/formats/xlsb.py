"""The formatting of an .xlsb sheet. Records and their fields are those of Microsoft's [MS-XLSB]."""

from collections.abc import Container, Iterator
from struct import unpack_from
from zipfile import ZipFile

from workbench.core.data.reading.formats.formatting import Formatting, is_percent
from workbench.core.data.reading.formats.xlsx import linked_parts
from workbench.core.progress import Progress

_ROW, _FONT, _FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, 43, 44, 47, 156, 617
_CELLS = range(2, 12)  # one kind for each type of value and of formula


def read_formatting(archive: ZipFile, sheet: str, progress: Progress) -> Formatting:
    found, row = Formatting(), 0
    styles = found.by_style(_styles(archive))
    for kind, record in _records(archive, _sheet_parts(archive)[sheet], {_ROW, *(_CELLS if styles else ())}):
        if kind == _ROW:
            row, flags = unpack_from("<I7xB", record)
            found.hidden.update([row] * bool(flags & 0x10))
            progress()
        else:
            column, style = unpack_from("<IH", record)
            for cells in styles.get(style, ()):
                cells[column].add(row)
    return found


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    parts, sheets = linked_parts(archive, "xl/_rels/workbook.bin.rels"), {}
    for _, record in _records(archive, "xl/workbook.bin", {_SHEET}):
        link = _text(record, 8)
        sheets[_text(record, 12 + 2 * len(link))] = parts.get(link, "")
    return sheets


def _styles(archive: ZipFile) -> list[tuple[bool, bool]]:
    """Whether each cell style shows a per cent, and whether it is struck through."""
    custom: dict[int, str] = {}
    struck: dict[int, bool] = {}
    styles: list[tuple[int, ...]] = []
    for kind, record in _records(archive, "xl/styles.bin", {_FONT, _FORMAT, _STYLE, _CELL_STYLES}):
        if kind == _FORMAT:
            custom[unpack_from("<H", record)[0]] = _text(record, 2)
        elif kind == _FONT:
            struck[len(struck)] = bool(unpack_from("<2xH", record)[0] & 0x08)
        elif kind == _STYLE:
            styles.append(unpack_from("<2xHH", record))
        else:
            styles.clear()  # those so far were named styles
    return [(is_percent(number, custom), struck.get(font, False)) for number, font in styles]


def _records(archive: ZipFile, part: str, wanted: Container[int]) -> Iterator[tuple[int, bytes]]:
    """The kind and content of each wanted record. Kinds and sizes are written seven bits to a byte."""
    data, at = archive.read(part) if part in archive.namelist() else b"", 0
    while at < len(data) - 1:
        kind, size = data[at], data[at + 1]
        at += 2
        if kind > 127:
            kind, size, at = kind - 128 + (size << 7), data[at], at + 1
        bits = 7
        while size >> bits:
            size, at, bits = size - (1 << bits) + (data[at] << bits), at + 1, bits + 7
        if kind in wanted:
            yield kind, data[at : at + size]
        at += size


def _text(record: bytes, at: int) -> str:
    return record[at + 4 : at + 4 + 2 * unpack_from("<I", record, at)[0]].decode("utf-16-le")
