"""BIF 0.15, Cozman's Interchange Format for Bayesian Networks, with the looser names that real files use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, groupby, product
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.formats.networks.naming import Spelling, one_line
from workbench.core.formats.networks.node import (
    NOTE,
    FileFault,
    Node,
    Nodes,
    parent_states,
    read_probabilities,
    read_property,
    row_texts,
    unquote,
    unsupported,
)
from workbench.core.formats.networks.scanner import Scanner
from workbench.core.phrases import quoted
from workbench.core.progress import Progress

_KEYWORDS = "network|variable|probability|property|type|discrete|default|table"
NAMES = Spelling(rf"(?!({_KEYWORDS})$)[A-Za-z_][\w.-]*")
STATES = Spelling(rf"{NAMES.plain}|-?\d+")

# Quantifiers are possessive (*+), so that no damaged file can make a pattern backtrack.
_STRING = r'"[^"\n]*+"'
_NAME = rf'{_STRING}|[^\s,|;(){{}}"]++'
_COMMENTS = re.compile(rf"({_STRING}|property\s(?:{_STRING}|[^;\n])*+)|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)")
_NAMES = re.compile(_NAME)
_BLOCK = re.compile(  # tried at every word between blocks, so it looks only so far ahead
    r"network\b[^{}\n]{0,999}+\s*+\{"
    rf'|variable\b\s*+({_STRING}|[^\s{{}}"]{{1,999}}+)\s*+\{{'
    r"|(probability)\s*+\("
)
_OTHER = re.compile(r"\w++|\S")
_CLOSE = re.compile(r"\}")
_PROPERTY = re.compile(rf"property\b((?:{_STRING}|[^;])*+);")
_TYPE = re.compile(r"type\s++(\w++)")
_STATES = re.compile(rf"\[\s*+(\d{{1,9}})\s*+\]\s*+\{{((?:{_STRING}|[^{{}}])*+)\}}\s*+;?")
_FAMILY = re.compile(rf"((?:{_STRING}|[^(){{}}])*+)\)\s*+\{{")
_ENTRY = re.compile(rf'(?:\(((?:{_STRING}|[^();"]++)*+)\)|(table|default)\b)([^;{{}}()]*+);')


class _Entry(NamedTuple):
    line: int
    given: str  # the parents' states, unless there is a keyword
    keyword: str | None
    numbers: str


@dataclass
class _Block:
    """A probability block, which may come before the variables that it names."""

    line: int
    family: list[str]
    entries: list[_Entry] = field(default_factory=list)


def read(text: str, progress: Progress) -> Nodes:
    scanner, nodes, blocks = Scanner(text, _COMMENTS), Nodes(), []
    while not scanner.at_end:
        progress(scanner.place / len(text) / 2)
        line, block = scanner.line, scanner.take(_BLOCK)
        if block is None:
            scanner.take(_OTHER)  # the format allows any text between blocks
        elif block[1]:
            nodes.declare(_read_variable(scanner, Node(unquote(block[1]), line=line)))
        elif block[2]:
            blocks.append(_read_block(scanner, line, progress))
        else:
            while not scanner.take(_CLOSE):
                scanner.expect(_PROPERTY, "a property or '}'")
    for done, found in enumerate(blocks):
        progress((1 + done / len(blocks)) / 2)
        _fill_table(found, nodes)
    return nodes


def _read_variable(scanner: Scanner, node: Node) -> Node:
    while not scanner.take(_CLOSE):
        if found := scanner.take(_PROPERTY):
            read_property(node, found[1])
            continue
        line, kind = scanner.line, scanner.expect(_TYPE, "a type, a property or '}'")[1]
        if kind != "discrete":
            raise unsupported(node.name, kind, line)
        count, listed = scanner.expect(_STATES, "states, as in [ 2 ] { yes, no }").groups()
        node.states = tuple(_names(listed, int(count)))
        if len(node.states) != int(count):
            raise FileFault(line, f"{quoted(node.name)} declares {count} states but lists {len(node.states)}")
    return node


def _names(text: str, count: int | None = None) -> list[str]:
    """Commas are optional, but some programs rely on them and leave names with spaces unquoted."""
    names = _NAMES.findall(text)
    if '"' in text:
        return [unquote(name) for name in names]
    return names if count in (None, len(names)) else [name.strip() for name in text.split(",")]


def _read_block(scanner: Scanner, line: int, progress: Progress) -> _Block:
    block = _Block(line, _names(scanner.expect(_FAMILY, "node names and then ') {'")[1]))
    if not block.family:
        raise FileFault(line, "a probability block names no node")
    while True:
        line = scanner.line
        if entry := scanner.take(_ENTRY):
            block.entries.append(_Entry(line, entry[1], entry[2], entry[3]))
        elif scanner.take(_CLOSE):
            return block
        else:
            scanner.expect(_PROPERTY, "probabilities that end in ';', or '}'")
        if len(block.entries) % 4096 == 0:
            progress()


def _fill_table(block: _Block, nodes: Nodes) -> None:
    """Later entries replace earlier ones, and `default` fills the rows that no entry gives."""
    node, rows = nodes.define(block.family[0], block.family[1:], block.line)
    size, states = len(node.states), parent_states(node, nodes.by_name)
    places = [{state: place for place, state in enumerate(names)} for names in states]
    table, default = np.full((rows, size), np.nan), None
    for keyword, run in groupby(block.entries, lambda entry: entry.keyword):
        entries = list(run)
        if keyword == "table":  # unlike in every other format, the node's own state changes slowest
            table[:] = _read_entries(entries, rows * size, node)[-1].reshape(size, rows).T
        elif keyword == "default":
            default = _read_entries(entries, size, node)[-1]
        else:
            latest = {_row(entry, places, node): place for place, entry in enumerate(entries)}
            table[list(latest)] = _read_entries(entries, size, node)[list(latest.values())]
    missing = np.isnan(table[:, 0])
    if default is not None:
        table[missing] = default
    elif missing.any():
        gap = np.unravel_index(missing.argmax(), [len(names) for names in states]) if states else ()
        where = ", ".join(names[place] for names, place in zip(states, gap, strict=True))
        raise FileFault(
            block.line, f"{quoted(node.name)} has no probabilities" + (where and f" for ({where})")
        )
    node.table = table


def _read_entries(entries: list[_Entry], count: int, node: Node) -> Floats:
    """All at once, as a table can have a million entries; one by one only to find the line at fault."""
    rows = [entry.numbers.replace(",", " ").split() for entry in entries]
    if all(len(row) == count for row in rows):
        with suppress(FileFault):
            return read_probabilities(list(chain(*rows)), len(rows) * count, node, 0).reshape(-1, count)
    return np.array(
        [read_probabilities(row, count, node, e.line) for row, e in zip(rows, entries, strict=True)]
    )


def _row(entry: _Entry, places: list[dict[str, int]], node: Node) -> int:
    line, given = entry.line, _names(entry.given, len(places))
    if len(given) != len(places):
        raise FileFault(line, f"an entry of {quoted(node.name)} must name a state of each of its parents")
    row = 0
    for state, place, parent in zip(given, places, node.parents, strict=True):
        if state not in place:
            raise FileFault(line, f"{quoted(parent)} has no state {quoted(state)}")
        row = row * len(place) + place[state]
    return row


def write(nodes: Sequence[Node], name: str, remark: str) -> Iterator[str]:
    yield f"// {remark}\nnetwork {name} {{\n}}\n"
    for node in nodes:
        yield f"variable {node.name} {{\n"
        yield f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};\n"
        if node.label != node.name:
            yield f'  property label = "{one_line(node.label)}";\n'
        if node.position:
            yield "  property position = ({:.0f}, {:.0f});\n".format(*node.position)
        if node.note:
            yield f'  property {NOTE} = "{node.note}";\n'
        yield "}\n"
    by_name = {node.name: node for node in nodes}
    for node in nodes:
        rows = row_texts(node.table, ", ")
        if node.parents:
            yield f"probability ( {node.name} | {', '.join(node.parents)} ) {{\n"
            given = map(", ".join, product(*parent_states(node, by_name)))
            yield "".join(f"  ({states}) {row};\n" for states, row in zip(given, rows, strict=True))
        else:
            yield f"probability ( {node.name} ) {{\n  table {rows[0]};\n"
        yield "}\n"
