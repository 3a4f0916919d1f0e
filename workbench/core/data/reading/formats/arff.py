"""Weka's ARFF: dense and sparse rows, and whole-number row weights."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.data.cells import parse_number
from workbench.core.data.notice import Notice
from workbench.core.data.reading import limits
from workbench.core.data.reading.formats.content import count_lines, pieces
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import SKIP_RAGGED, Declared, RawTable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import listed, quoted
from workbench.core.progress import Progress

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s,'\"}}])%)*")
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*?)\s*,")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_WEIGHT = re.compile(r"[,\s]\s*\{([^{}\s,]*)\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_QUOTED_MARKS = {"?": "'?'", ".": "'.'"}  # bare, these are gaps, so as labels they keep their quotes
_BATCH_CELLS = 100_000

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    declared: Declared
    omitted: str  # what a sparse row means by leaving it out


def read(text: bytes, options: ReadOptions, progress: Progress) -> RawTable:
    total = count_lines(text, 0, len(text)) + 1
    lines = _lines(text)
    attributes = _read_header(lines)
    width = len(attributes)
    limits.check_size(total - width - 10_000, width)  # comments and the header are not rows
    chunks: list[list[pa.Array]] = [[] for _ in attributes]
    rows: list[list[str]] = []
    ragged: list[int] = []
    written = height = 0
    weighted = False

    def store() -> None:
        for chunk, cells in zip(chunks, zip(*rows, strict=True), strict=False):
            chunk.append(pa.array(cells, pa.string()))
        rows.clear()

    for number, line in lines:
        weight = 1
        if line[-1] == "}" and (found := _WEIGHT.search(line)):
            line, weight = line[: found.start()].rstrip(), _weight(found[1], number)
            weighted |= weight != 1
        cells = _sparse(line, attributes, number) if line[0] == "{" else _dense(line, width)
        if len(cells) != width:
            if not options.skip_ragged:
                message = f"line {number} has {len(cells)} values, but {width} attributes are declared."
                raise WorkbenchError(message, SKIP_RAGGED)
            ragged.append(number)
            continue
        written, height = written + 1, height + weight
        if weight > 1:
            limits.check_size(height, width)
        rows += [cells] * weight
        if len(rows) * width > _BATCH_CELLS:
            store()
            limits.check_size(height, width)
            progress(number / total)
    store()
    if not height:
        raise WorkbenchError("it declares its attributes, but has no rows after @data.")
    table = RawTable(
        [attribute.name for attribute in attributes],
        [_column(*each) for each in zip(attributes, chunks, strict=True)],
        options,
        {position: attribute.declared for position, attribute in enumerate(attributes)},
        stored_numbers=True,
    )
    if weighted:
        message = f"Each row was repeated as often as its weight says, so {written:,} rows became {height:,}."
        table.notices.append(Notice("weights", message))
    if ragged:
        message = f"Left out for not having {width} values: line {listed(ragged)}."
        table.notices.append(Notice("ragged", message))
    return table


def _column(attribute: _Attribute, chunks: list[pa.Array]) -> pa.ChunkedArray:
    """The attribute's cells. A quoted '?' is a label where that is declared, and else a gap."""
    cells, labels = pa.chunked_array(chunks), attribute.declared.labels
    gaps = pc.is_in(
        cells, pa.array([mark for mark in _QUOTED_MARKS.values() if mark not in labels], pa.string())
    )
    is_text = attribute.declared.kind == "label" and not labels
    return cells if is_text or not pc.any(gaps).as_py() else pc.if_else(gaps, "", cells)


def _lines(text: bytes) -> Lines:
    """The numbered lines, less comments and empty ones."""
    every = (line for piece in pieces(text) for line in piece.decode().removesuffix("\n").split("\n"))
    for number, line in enumerate(every, 1):
        if "%" in line and (code := _BEFORE_COMMENT.match(line)):
            line = code[0]
        if line := line.strip():
            yield number, line


def _read_header(lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        found = _ATTRIBUTE.fullmatch(line)
        if not found:
            raise WorkbenchError(
                f"line {number} should be @relation, @attribute or @data, not {quoted(line)}."
            )
        name, kind = _unquote(found[1]), found[2]
        while kind.startswith("{") and not kind.endswith("}"):  # a long list runs on
            more = next(lines, (0, "@"))[1]
            if more.startswith("@"):
                raise WorkbenchError(f"the values of {quoted(name)} on line {number} do not end with }}.")
            kind += " " + more
        attributes.append(_attribute(name, kind, number))
        limits.check_size(0, len(attributes))
    raise WorkbenchError("it has no @data line, so it is not a whole ARFF file.")


def _attribute(name: str, kind: str, number: int) -> _Attribute:
    if kind.startswith("{"):
        inner = kind[1:-1].strip()
        cells = _split(inner) if "," in inner else _WORD.findall(inner)
        labels = [label for cell in cells if (label := _unquote(cell).strip())]
        return _Attribute(name, Declared("label", {label: label for label in labels}), "".join(labels[:1]))
    if kind.lower().startswith(("numeric", "real", "integer")):
        return _Attribute(name, Declared("number"), "0")
    if kind.lower().startswith("string"):
        return _Attribute(name, Declared("label"), "")
    if kind.lower().startswith("date"):
        return _Attribute(name, Declared("date"), "")
    raise WorkbenchError(
        f"{quoted(name)} on line {number} has the type {quoted(kind)}. "
        "Only numeric, nominal, string and date attributes can be read."
    )


def _split(line: str) -> list[str]:
    return _CELL.findall(line + ",") if "'" in line or '"' in line else line.split(",")


def _unquote(cell: str) -> str:
    bare = cell.strip()
    if len(bare) > 1 and bare[0] in "'\"" and bare[-1] == bare[0]:
        text = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), bare[1:-1])
        return _QUOTED_MARKS.get(text, text)
    return bare


def _dense(line: str, width: int) -> list[str]:
    cells = _split(line) if "," in line or width == 1 else _WORD.findall(line)
    if len(cells) > width:  # Weka reads a run of commas as one
        cells = [cell for cell in cells if cell.strip()]
    return [_unquote(cell) for cell in cells] if "'" in line or '"' in line else cells


def _sparse(line: str, attributes: list[_Attribute], number: int) -> list[str]:
    cells = [attribute.omitted for attribute in attributes]
    for entry in filter(str.strip, _split(line[1:-1])):
        index, value = [*entry.split(maxsplit=1), ""][:2]
        if not (line[-1] == "}" and value and index.isdecimal() and int(index[:9]) < len(cells)):
            raise WorkbenchError(
                f"line {number} has {quoted(entry.strip())}. A sparse row holds, between braces, "
                f"pairs of an attribute's number (0 to {len(cells) - 1}) and its value."
            )
        cells[int(index)] = _unquote(value)
    return cells


def _weight(text: str, number: int) -> int:
    weight = parse_number(text)
    if weight is None or weight < 0 or not weight.is_integer():
        raise WorkbenchError(
            f"line {number} has the row weight {quoted(text)}. Only whole-number weights can be honoured."
        )
    return int(weight)
