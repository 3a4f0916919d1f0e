"""Hugin's NET language: discrete chance nodes that are labelled, Boolean, numbered or intervals."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from workbench.core.data.cells import cell_text
from workbench.core.data.variable import interval_labels
from workbench.core.formats.networks.naming import Spelling, one_line
from workbench.core.formats.networks.node import (
    NOTE,
    FileFault,
    Node,
    Nodes,
    parent_states,
    read_number,
    read_position,
    read_probabilities,
    row_texts,
    unsupported,
)
from workbench.core.formats.networks.scanner import Scanner
from workbench.core.phrases import quoted
from workbench.core.progress import Progress

NAMES = Spelling(r"(?!(net|node|potential|data|experience)$)[A-Za-z_]\w*")
STATES = Spelling(r"[ !#-\[\]-~]+")  # printable ASCII, but for quotes and backslashes

# Quantifiers are possessive (*+), so that no damaged file can make a pattern backtrack.
_TEXT = r'(?:[^"\\]++|\\(?s:.))*+'
_COMMENTS = re.compile(rf'("{_TEXT}"?)|%[^\n]*+')
_STRINGS = re.compile(rf'"({_TEXT})"')
_NET = re.compile(r"net\s*+\{")
_CLASS = re.compile(r"class\s++\w++\s*+\{")
_NODE = re.compile(
    r"((?:(?:discrete|continuous|temporal)\s++)?(?:node|decision|utility|function|instance))\s++(\w++)"
)
_POTENTIAL = re.compile(r"potential\s*+\(([\w\s]*+)(?:\|([\w\s]*+))?\)\s*+\{")
# pyAgrum quotes no state, and names an interval [45;60[.
_ATTRIBUTE = re.compile(rf'(\w++)\s*+=((?:[^";{{}}]++|"{_TEXT}"|;(?=-?(?:\d|inf)))*+);')
_OPEN, _CLOSE = re.compile(r"\{"), re.compile(r"\}")

_Attributes = dict[str, tuple[int, str]]  # name -> line and value, as written


def read(text: str, progress: Progress) -> Nodes:
    scanner, nodes, potentials = Scanner(text, _COMMENTS), Nodes(), []
    in_class = bool(scanner.take(_CLASS))
    while not (scanner.take(_CLOSE) if in_class else scanner.at_end):
        progress(scanner.place / len(text) / 2)
        line = scanner.line
        if found := scanner.take(_NODE):
            kind = " ".join(word for word in found[1].split() if word not in ("discrete", "node"))
            if kind:
                raise unsupported(found[2], kind, line)
            scanner.expect(_OPEN, "'{'")
            nodes.declare(_node(found[2], _read_attributes(scanner), line))
        elif found := scanner.take(_POTENTIAL):
            potentials.append((line, found[1].split(), (found[2] or "").split(), _read_attributes(scanner)))
        elif scanner.take(_NET):
            _read_attributes(scanner)
        elif not (in_class and scanner.take(_ATTRIBUTE)):
            raise scanner.unexpected("a node or a potential")
    if not scanner.at_end:
        raise FileFault(scanner.line, "the file goes on after its class; only one class is supported")
    for done, (line, heads, parents, attributes) in enumerate(potentials):
        progress((1 + done / len(potentials)) / 2)
        if len(heads) != 1:
            raise FileFault(line, "a potential must have one node before the '|'")
        _fill_table(*nodes.define(heads[0], parents, line), attributes, nodes)
    return nodes


def _read_attributes(scanner: Scanner) -> _Attributes:
    attributes = {}
    while not scanner.take(_CLOSE):
        line, found = scanner.line, scanner.expect(_ATTRIBUTE, "'name = value;' or '}'")
        attributes[found[1]] = line, found[2]
    return attributes


def _words(value: str) -> list[str]:
    return value.replace("(", " ").replace(")", " ").split()


def _strings(value: str) -> list[str]:
    def unescape(found: re.Match[str]) -> str:
        return {"n": "\n", "t": "\t"}.get(found[1], found[1])

    return [re.sub(r"\\(.)", unescape, text) for text in _STRINGS.findall(value)]


def _node(name: str, attributes: _Attributes, line: int) -> Node:
    def value(key: str) -> str:
        return attributes.get(key, (line, ""))[1].strip()

    states = _strings(value("states")) or value("states").removeprefix("(").removesuffix(")").split()
    node = Node(name, tuple(states), label="".join(_strings(value("label"))), line=line)
    node.note = "".join(_strings(value(NOTE)))
    if position := read_position(_words(value("position"))):
        node.position = position[0], -position[1]  # Hugin's y runs upward
    subtype, numbers = value("subtype"), [read_number(word) for word in _words(value("state_values"))]
    if subtype in ("number", "interval"):
        count = len(numbers) - (subtype == "interval")
        rising = all(low <= high for low, high in pairwise((-math.inf, *numbers)))
        if count < 1 or len(node.states) not in (0, count) or not rising:
            raise FileFault(line, f"the state_values of {quoted(name)} must rise, and fit its states")
    named = bool(node.states) and all(node.states)
    if subtype == "interval":
        _name_intervals(node, numbers, named)
    elif subtype == "number" and not named:
        node.states = tuple(map(cell_text, numbers))
    elif subtype == "boolean" and not named:
        node.states = ("false", "true")
    elif not named:
        node.states = tuple(state or f"state {place}" for place, state in enumerate(node.states))
    return node


def _name_intervals(node: Node, ends: list[float], named: bool) -> None:
    """Intervals take raw numbers, unless they have names such as "low" or some are single points."""
    if named and all(state[0].isalpha() for state in node.states):
        return
    if all(low < high for low, high in pairwise(ends)):
        node.states, node.bounds = interval_labels(tuple(ends[1:-1])), tuple(ends)
    elif not named:
        texts = map(cell_text, ends)
        node.states = tuple(low if low == high else f"{low} to {high}" for low, high in pairwise(texts))


def _fill_table(node: Node, rows: int, attributes: _Attributes, nodes: Nodes) -> None:
    size = len(node.states)
    if "data" in attributes:
        line, data = attributes["data"]
        table = read_probabilities(_words(data), rows * size, node, line).reshape(rows, size)
    elif "model_data" in attributes:
        fault = f"{quoted(node.name)} is given only by expressions; save the network with its tables"
        raise FileFault(attributes["model_data"][0], fault)
    else:
        table = np.ones((rows, size))
        nodes.remarks.append(f"{quoted(node.name)} has no probabilities, so its states are equally likely.")
    # Hugin normalises its tables, so they may hold counts.
    totals = table.sum(axis=1, keepdims=True)
    node.table = table / np.where(totals > 0, totals, 1)


def write(nodes: Sequence[Node], name: str, remark: str) -> Iterator[str]:
    yield f'% {remark}\nnet\n{{\n    name = "{name}";\n    node_size = (120 40);\n}}\n'
    bottom = max((node.position[1] for node in nodes if node.position), default=0) + 40
    for node in nodes:
        yield f'\nnode {node.name}\n{{\n    label = "{one_line(node.label)}";\n'
        if node.position:
            yield f"    position = ({node.position[0]:.0f} {bottom - node.position[1]:.0f});\n"
        states = " ".join(f'"{state}"' for state in node.states)
        yield f"    states = ({states});\n"
        if node.note:
            yield f'    {NOTE} = "{node.note}";\n'
        yield "}\n"
    by_name = {node.name: node for node in nodes}
    for node in nodes:
        lists = [f"({row})" for row in row_texts(node.table)]
        for size in map(len, reversed(parent_states(node, by_name))):
            lists = [
                "(" + "\n\t".join(lists[start : start + size]) + ")" for start in range(0, len(lists), size)
            ]
        family = " ".join((node.name, "|", *node.parents)) if node.parents else node.name
        yield f"\npotential ({family})\n{{\n    data = {lists[0]};\n}}\n"
