"""Read probabilities as they are typed, or pasted from a spreadsheet."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cells import parse_number, spelling_key
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.editing import find_state
from workbench.core.phrases import quoted

Cells = Mapping[tuple[int, int], float]  # by row and state


def read_chance(text: str) -> float:
    """0.85 or 85%. A bare number over 1 can only be a percentage."""
    number = _number(text)
    if (
        number is None
        or not 0 <= (number := number / 100 if 1 < number <= 100 and "%" not in text else number) <= 1
    ):
        raise WorkbenchError(f"{quoted(text)} is not a probability. Type one such as 0.85 or 85%.")
    return number


def pasted_cells(text: str, network: BayesianNetwork, node: int, row: int, state: int) -> Cells:
    """The cells that a pasted block sets, from this cell on.

    Headings and the parents' states may come with it, and are then followed. A block that is as large as the
    table fills it, also if it has a column for each row, as GeNIe lays it out.
    """
    variable, table = network.variables[node], network.tables[node]
    parents, (rows, size) = [network.variables[parent] for parent in table.parents], table.probabilities.shape
    lines = [line.split("\t") if "\t" in text else line.split() for line in text.splitlines() if line.strip()]
    states: list[int] = []
    keys, first = list(map(spelling_key, variable.states)), lines[0] if len(lines) > 1 else ["0"]
    # States may be named 0 and 1, which is also a row.
    if all(_number(cell) is None for cell in first) or (len(lines) > rows and set(keys) <= set(first)):
        states = [keys.index(key) for key in map(spelling_key, lines.pop(0)[-size:]) if key in keys]
    places: list[int] = []
    labelled = parents and all(len(line) == len(parents) + size for line in lines)
    if labelled and not (len(lines) == size and len(lines[0]) == rows and _number(lines[0][0]) is not None):
        for line in lines:
            given = [
                p.size - 1 if cell == p.states[-1] else find_state(p, cell)
                for p, cell in zip(parents, line, strict=False)
            ]
            places.append(int(np.ravel_multi_index(given, [parent.size for parent in parents])))
        lines = [line[len(parents) :] for line in lines]
    block = _block(lines)
    if block.shape == (size, rows) != (rows, size) and not places:
        block = block.T
    height, width = block.shape
    row, state = 0 if height == rows else row, 0 if width == size else state
    if (not places and row + height > rows) or state + width > size:
        raise WorkbenchError(
            f"The pasted block of {height:,} × {width:,} does not fit here, in a table of {rows:,} × {size}."
        )
    states = states if len(states) == width else list(range(state, state + width))
    return {
        (at, column): float(value)
        for at, values in zip(places or range(row, row + height), block, strict=True)
        for column, value in zip(states, values, strict=True)
    }


def _block(lines: list[list[str]]) -> Floats:
    if not lines or len({len(line) for line in lines}) > 1:
        raise WorkbenchError(
            "The clipboard holds no block of numbers. Copy some cells in a spreadsheet first."
        )
    block = np.array([[math.nan if (n := _number(cell)) is None else n for cell in line] for line in lines])
    for wrong in np.argwhere(~((block >= 0) & (block <= 100)))[:1]:
        raise WorkbenchError(
            f"{quoted(lines[wrong[0]][wrong[1]])} is not a probability, so nothing was pasted."
        )
    return block / 100 if block.max() > 1 else block


def _number(text: str) -> float | None:
    number = parse_number(text.strip().removesuffix("%"))
    return number / 100 if number is not None and "%" in text else number
