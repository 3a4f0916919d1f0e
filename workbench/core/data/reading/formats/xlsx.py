"""The formatting of an .xlsx sheet, and stray cells far from its table."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from workbench.core.data.reading.formats.content import PIECE
from workbench.core.data.reading.formats.formatting import Formatting, Place, is_percent
from workbench.core.progress import Progress

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3}\d{1,9})"')
_FILLED_CELL = re.compile(rb'<((?:\w+:)?c) [^<>]*?\br="([A-Z]{1,3}\d{1,9})"[^<>]*(?<!/)>.*?</\1>', re.DOTALL)
_HIDDEN_ROW = re.compile(rb'row (?=[^<>]*\bhidden="(?:1|true)")[^<>]*?\br="(\d{1,9})"')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,9}):([A-Z]{1,3}\d{1,9})"')
_FAR = 1000, 50  # empty rows, and empty columns, that part a stray cell from the table
_MOST_STRAYS = 20


def read_formatting(archive: ZipFile, sheet: str, progress: Progress) -> Formatting:
    found = Formatting()
    styles = found.by_style(_styles(archive))
    styled = re.compile(rf' r="([A-Z]+)(\d+)"[^<>]*? s="({"|".join(map(str, styles))})"'.encode())
    for piece in _pieces(archive, _sheet_parts(archive)[sheet]):
        for letters, row, style in styled.findall(piece) if styles else ():
            for cells in styles[int(style)]:
                cells[_column(letters)].add(int(row) - 1)
        if b'hidden="' in piece:
            found.hidden.update(int(row) - 1 for row in _HIDDEN_ROW.findall(piece))
        found.merged += [(_place(first), _place(last)) for first, last in _MERGED.findall(piece)]
        progress()
    return found


def without_strays(content: bytes, archive: ZipFile) -> tuple[bytes, dict[str, list[str]]]:
    """The workbook without a few cells that lie far from the rest, and their addresses in each sheet.

    A sheet is loaded as one rectangle, which a cell in its far corner would make too large for the memory.
    """
    strays, mended = {}, {}
    for sheet, part in _sheet_parts(archive).items():
        with archive.open(part) as stream:
            extent = _EXTENT.search(stream.read(4096))
        if not extent or np.prod(np.add(_place(extent[1]), 1)) < max(
            100_000, archive.getinfo(part).file_size
        ):
            continue
        text = archive.read(part)
        cells = list(_FILLED_CELL.finditer(text))
        is_far = np.zeros(len(cells), bool)
        for places, far in zip(np.array([_place(cell[2]) for cell in cells]).T, _FAR, strict=False):
            used = np.unique(places)
            is_far |= places > min(used[:-1][np.diff(used) > far], default=used[-1])
        if 0 < is_far.sum() <= _MOST_STRAYS:
            strays[sheet] = [cells[at][2].decode() for at in np.flatnonzero(is_far)]
            for at in np.flatnonzero(is_far):
                mended[part] = text = text.replace(cells[at][0], b"")
    if not mended:
        return content, {}
    with ZipFile(copy := io.BytesIO(), "w") as new:
        for part in dict.fromkeys(archive.namelist()):
            new.writestr(part, mended.get(part) or archive.read(part))
    return copy.getvalue(), strays


def linked_parts(archive: ZipFile, links: str) -> dict[str, str]:
    """The archive's member for each id in a part that lists links."""
    parts = {
        link.get("Id", ""): str(PurePosixPath("/xl", link.get("Target", ""))).lstrip("/")
        for link in _elements(archive, links, "*")
    }
    members = {member.lower(): member for member in archive.namelist()}
    return {link: members[part.lower()] for link, part in parts.items() if part.lower() in members}


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    parts = linked_parts(archive, "xl/_rels/workbook.xml.rels")
    return {
        sheet.get("name", ""): parts[link]
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*")
        for key, link in sheet.items()
        if key.endswith("}id") and link in parts
    }


def _styles(archive: ZipFile) -> Iterator[tuple[bool, bool]]:
    """Whether each cell style shows a per cent, and whether it is struck through."""
    for root in _elements(archive, "xl/styles.xml", "."):
        formats = root.iterfind("{*}numFmts/*")
        custom = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in formats}
        struck = {
            number
            for number, font in enumerate(root.iterfind("{*}fonts/*"))
            if any(strike.get("val") not in ("0", "false") for strike in font.iterfind("{*}strike"))
        }
        for style in root.iterfind("{*}cellXfs/*"):
            yield is_percent(int(style.get("numFmtId", 0)), custom), int(style.get("fontId", 0)) in struck


def _pieces(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The part in pieces that end between tags."""
    with archive.open(part) as stream:
        tail = b""
        while piece := stream.read(PIECE // 4):
            whole, _, tail = (tail + piece).rpartition(b">")
            yield whole


def _elements(archive: ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def _place(address: bytes) -> Place:
    letters = address.rstrip(b"0123456789")
    return int(address[len(letters) :]) - 1, _column(letters)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1
