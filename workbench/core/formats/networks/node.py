"""A node as network files describe it, and the checks and numbers that all the formats share."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.formats.model_checks import MOST_PARENTS, MOST_STATES, repeated
from workbench.core.model.roles import Role
from workbench.core.phrases import quoted

MOST_NODES = 20_000
MOST_CELLS = 20_000_000  # in all the tables of a network, read or written
NOTE = "workbench"  # the property that holds what a format has no place for


class FileFault(Exception):
    """What is wrong at one line of a file, as a clause."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(fault)
        self.line = line


@dataclass(eq=False)
class Node:
    name: str
    states: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    table: Floats = field(default_factory=lambda: np.empty((0, 0)))  # rows as in `model.network.Table`
    label: str = ""
    original: str = ""  # for writing: the name and the states before any renaming
    original_states: tuple[str, ...] = ()
    position: tuple[float, float] | None = None  # y downward
    bounds: tuple[float, ...] = ()  # where the states are intervals, their ends
    role: Role | None = None  # None where the file gives none
    faults: tuple[str, ...] = ()  # of a target: the states that are diagnoses
    note: str = ""
    line: int = 0
    table_line: int = 0


class Nodes:
    """The nodes of a file that is being read. Sizes are checked here, before any table is allocated."""

    def __init__(self) -> None:
        self.by_name: dict[str, Node] = {}
        self.remarks: list[str] = []
        self._cells = 0

    def declare(self, node: Node) -> None:
        name, line = quoted(node.name), node.line
        if not node.name:
            raise FileFault(line, "a node has no name")
        if node.name in self.by_name:
            raise FileFault(line, f"there are two nodes named {name}")
        if len(self.by_name) == MOST_NODES:
            raise FileFault(line, f"the network has more than the limit of {MOST_NODES:,} nodes")
        if not node.states or not all(node.states):
            raise FileFault(line, f"the states of {name} are not all named")
        if len(node.states) > MOST_STATES:
            raise FileFault(line, f"{name} has more than the limit of {MOST_STATES:,} states")
        if twice := repeated(node.states):
            raise FileFault(line, f"{name} has the state {quoted(twice)} twice")
        self.by_name[node.name] = node

    def define(self, child: str, parents: Sequence[str], line: int) -> tuple[Node, int]:
        """Give a node its parents. Returns the node, and the number of rows that its table needs."""
        for name in (child, *parents):
            if name not in self.by_name:
                raise FileFault(line, f"there is no node {quoted(name)}")
        node = self.by_name[child]
        if node.table_line:
            raise FileFault(line, f"{quoted(child)} already has a table, at line {node.table_line}")
        if len(parents) > MOST_PARENTS:
            raise FileFault(line, f"{quoted(child)} has more than the limit of {MOST_PARENTS} parents")
        if twice := repeated((child, *parents)):
            raise FileFault(line, f"the table of {quoted(child)} names {quoted(twice)} twice")
        rows = math.prod(len(self.by_name[name].states) for name in parents)
        self._cells += rows * len(node.states)
        if self._cells > MOST_CELLS:
            raise FileFault(
                line,
                f"the table of {quoted(child)} has {rows * len(node.states):,} cells, "
                f"which takes the network past the limit of {MOST_CELLS:,}",
            )
        node.parents, node.table_line = tuple(parents), line
        return node, rows


def unsupported(name: str, kind: str, line: int) -> FileFault:
    article = "an" if kind[:1] in "aeio" else "a"
    return FileFault(
        line, f"{quoted(name)} is {article} {kind} node; only discrete chance nodes are supported"
    )


def read_probabilities(words: Sequence[str], count: int, node: Node, line: int) -> Floats:
    if len(words) != count:
        raise FileFault(line, f"{quoted(node.name)} needs {count:,} probabilities here, not {len(words):,}")
    try:
        values = np.array(words, np.float64)
    except ValueError:
        values = np.array([read_number(word) for word in words], np.float64)
    if len(bad := np.flatnonzero(~((values >= 0) & (values < 1e300)))):
        raise FileFault(
            line, f"{quoted(words[bad[0]])} in the table of {quoted(node.name)} is not a probability"
        )
    return values


def read_number(word: str) -> float:
    """NaN if the word is not a number."""
    try:
        return float(word)
    except ValueError:
        return math.nan


def read_position(words: Sequence[str]) -> tuple[float, float] | None:
    """A layout is a nicety, so a position that makes no sense is dropped."""
    numbers = [read_number(word) for word in words]
    return (numbers[0], numbers[1]) if len(numbers) == 2 and all(abs(n) < 1e9 for n in numbers) else None


def read_property(node: Node, text: str) -> None:
    """BIF's and XMLBIF's properties are free text, by custom `name = value`."""
    key, _, value = (unquote(part) for part in unquote(text).partition("="))
    if key == "position":
        node.position = read_position(re.findall(r"[^\s(),]+", value))
    elif key == "label":
        node.label = value
    elif key == NOTE:
        node.note = value


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def row_texts(table: Floats, separator: str = " ") -> list[str]:
    """Each row, with the fewest digits that give every number back."""
    text = msgspec.json.encode(table.tolist()).decode()
    return text[2:-2].replace("],[", "\n").replace(",", separator).split("\n")


def parent_states(node: Node, by_name: Mapping[str, Node]) -> list[tuple[str, ...]]:
    return [by_name[parent].states for parent in node.parents]
