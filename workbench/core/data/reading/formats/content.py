"""From a file's bytes to its format, and to UTF-8 text."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

import numpy as np
import pyarrow as pa

from workbench.core.data.reading.formats.encoding import WESTERN, guess_encoding
from workbench.core.data.reading.limits import check_unpacked
from workbench.core.data.reading.options import SUFFIXES, Format
from workbench.core.data.reading.raw import NAME_ENCODING
from workbench.core.errors import WorkbenchError
from workbench.core.progress import Progress

PIECE = 1 << 22  # bytes handled at a time, so that the window's thread gets its turn

_LONE_CR = re.compile(rb"\r[^\n]")
_SIGNATURES: dict[bytes, Format] = {
    b"PK\x03\x04": "spreadsheet",
    b"\xd0\xcf\x11\xe0": "spreadsheet",
    b"$FL2": "spss",
    b"$FL3": "spss",
    b"<stata_dta>": "stata",
    b"HEADER RECORD*******LIB": "xport",
}


def unpack(content: bytes, name: str, progress: Progress) -> tuple[bytes, str]:
    """The content and name of what a gzip file, or a zip of one file, holds. Other files pass through."""
    try:
        if content.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(content)) as stream:
                return _read_unpacked(stream, progress), name.lower().removesuffix(".gz")
        if content.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_unpacked(sum(member.file_size for member in archive.infolist()))
                files = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
                if len(files) == 1:
                    with archive.open(files[0]) as stream:
                        return _read_unpacked(stream, progress), files[0]
                if name.lower().endswith(".zip"):
                    raise WorkbenchError("it holds several files. Unpack it, and open the table.")
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise WorkbenchError(f"it is damaged or cut short, and cannot be unpacked ({error}).") from error
    return content, name


def _read_unpacked(stream: IO[bytes] | gzip.GzipFile, progress: Progress) -> bytes:
    # Measured before any of it is kept: a small file can unpack to more than the memory holds.
    size = 0
    while piece := stream.read(PIECE):
        size += len(piece)
        check_unpacked(size)
        progress()
    stream.seek(0)
    whole = io.BytesIO()
    while piece := stream.read(PIECE):
        whole.write(piece)
        progress(whole.tell() / size)
    return whole.getvalue()


def guess_format(content: bytes, name: str) -> Format:
    """The format, by content before name, since registries export text as .xls and the reverse."""
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            return kind
    by_name = SUFFIXES.get(PurePath(name).suffix.lower(), "text")
    if b"\n@attribute" in content[:65536].lower():
        return "arff"
    return "text" if by_name == "spreadsheet" and b"\0" not in content[:512:2] else by_name


def as_utf8(content: bytes, encoding: str | None, progress: Progress) -> tuple[bytes, str]:
    """The text as UTF-8 whose lines end in LF or CRLF, and the encoding that it had."""
    foreign = b"" if content.isascii() else next(piece for piece in pieces(content) if not piece.isascii())
    found = encoding or guess_encoding(content[:65536], foreign)
    try:
        "".encode(found)  # refuses codecs that are not for text
        name = codecs.lookup(found).name
    except (LookupError, ValueError) as error:
        raise WorkbenchError(f"there is no encoding '{found}'. Try utf-8, utf-16 or cp1252.") from error
    if not _LONE_CR.search(content, 0, PIECE):  # most files need no converting
        if not foreign and name in ("utf-8", "utf-8-sig", WESTERN):
            return content, encoding or "utf-8"
        if name.startswith("utf-8") and _is_utf8(content):
            return content.removeprefix(codecs.BOM_UTF8), name
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(name)(), translate=True)
    text = io.BytesIO()
    try:
        for start in range(0, len(content), PIECE):
            piece = decoder.decode(content[start : start + PIECE], final=start + PIECE >= len(content))
            text.write((piece if start else piece.lstrip("\ufeff")).encode())
            progress(start / len(content))
    except UnicodeError as error:
        raise WorkbenchError(f"it is not {found} text throughout.", NAME_ENCODING) from error
    return text.getvalue(), name


def _is_utf8(content: bytes) -> bool:
    """Whether the bytes are valid UTF-8. Arrow checks them in place, and lets other threads run."""
    ends = pa.py_buffer(np.array([0, len(content)], np.int64))
    try:
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(content)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def piece_bounds(text: bytes, times: int = 1) -> Iterator[tuple[int, int]]:
    """Where to cut the text into runs of whole lines."""
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + times * PIECE) + 1 or len(text)
        yield start, stop
        start = stop


def pieces(text: bytes) -> Iterator[bytes]:
    return (text[start:stop] for start, stop in piece_bounds(text))


def count_lines(text: bytes, start: int, stop: int) -> int:
    """The line feeds in a stretch of text. Unlike `bytes.count`, this lets other threads run."""
    codes = np.frombuffer(text, np.uint8)[start:stop]
    return sum(int(np.count_nonzero(codes[at : at + PIECE] == 10)) for at in range(0, len(codes), PIECE))
