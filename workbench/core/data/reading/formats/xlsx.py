"""What calamine does not tell of an .xlsx workbook: its sheets' extents, and which cells show a per cent."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from workbench.core.data.reading import limits
from workbench.core.data.reading.formats.content import PIECE
from workbench.core.progress import Progress

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format, where % does not multiply
_BUILT_IN_PERCENTS = {"9", "10"}


def check_extents(archive: ZipFile) -> None:
    """Refuse a sheet past the limits before it is loaded, as one rectangle, into memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                found = _EXTENT.search(sheet.read(4096))
            if found:
                limits.check_size(int(found[2]), _column_number(found[1]))


def percent_cells(archive: ZipFile, sheet: str, progress: Progress) -> dict[int, set[int]]:
    """For each column, the rows that store 0.12 and show 12%. Both count from 0."""
    styles = _percent_styles(archive)
    part = _sheet_part(archive, sheet) if styles else None
    cells: dict[int, set[int]] = defaultdict(set)
    if part is not None:
        styled = re.compile(rf' r="([A-Z]+)(\d+)"[^<>]*? s="(?:{"|".join(styles)})"'.encode())
        with archive.open(part) as stream:
            tail = b""  # a tag may span two pieces
            while piece := stream.read(PIECE // 4):
                for letters, row in styled.findall(tail + piece):
                    cells[_column_number(letters) - 1].add(int(row) - 1)
                tail = piece[-200:]
                progress()
    return cells


def is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _percent_styles(archive: ZipFile) -> list[str]:
    custom = {
        each.get("numFmtId")
        for each in _elements(archive, "xl/styles.xml", "{*}numFmts/*")
        if is_percent(each.get("formatCode", ""))
    }
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/*"))
    return [str(number) for number, style in styles if style.get("numFmtId") in custom | _BUILT_IN_PERCENTS]


def _sheet_part(archive: ZipFile, sheet: str) -> str | None:
    links = {
        value
        for each in _elements(archive, "xl/workbook.xml", "{*}sheets/*")
        for key, value in each.items()
        if each.get("name") == sheet and key.endswith("}id")
    }
    for link in _elements(archive, "xl/_rels/workbook.xml.rels", "*"):
        part = str(PurePosixPath("/xl", link.get("Target", ""))).lstrip("/")
        if link.get("Id") in links and part in archive.namelist():
            return part
    return None


def _elements(archive: ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
