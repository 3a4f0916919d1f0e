"""Cells that hold several findings: two numbers as in `120/80`, or choices as in `cough; fever`."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np

from workbench.core.data.cells import GAP_WORDS, Part, parse_number, spelling_key
from workbench.core.data.synonyms import terms
from workbench.core.data.units import split_unit
from workbench.core.data.values import parse_pair, parse_value
from workbench.core.data.variable import Variable

TICKS = ("no", "yes")
SEPARATORS = ";|,\n、，；+/"
NO_CHOICE = (
    *("none", "nil", "none of the above", "none of these", "keine", "aucun", "aucune", "ninguno", "ninguna"),
    *("nenhum", "nessuno", "geen", "brak", "нет", "无", "なし"),
)
_PLACES: tuple[Literal[0, 1], ...] = 0, 1
_PRESSURES = ("systolic", "diastolic")
_MAY_BE_PRESSURE = re.compile("(?i)s[yi]s|dia|[sd]bp|стол")  # spares most names a closer look
_TWICE = re.compile(r"([^/|]+)[/|]\1")
_MOST_CHOICES = 60
_FEWEST_ROWS = 5  # a rarer choice could name a patient


def find_parts(name: str, rows: Mapping[str, int]) -> dict[str, Part]:
    """The findings that a column's cells hold, by name, given the rows for each text. Most hold none."""
    rows = {text: count for text, count in rows.items() if count and text.lower() not in GAP_WORDS}
    if sides := _sides(rows):
        return {f"{name} {side}": Part(name, place) for place, side in zip(_PLACES, sides, strict=True)}
    return {f"{name}: {choice}": Part(name, choice=choice) for choice in find_choices(rows)}


def split_cell(text: str, parts: Sequence[Part]) -> tuple[list[str], list[str]]:
    """The text of each of one column's parts in a cell, and the pieces of the cell that fit no part."""
    if not parts[0].choice:
        pair = parse_pair(text)
        return ([pair[part.place] for part in parts], []) if pair else ([""] * len(parts), [text])
    keys = [spelling_key(part.choice) for part in parts]
    separators = "".join(mark for mark in SEPARATORS if not any(mark in key for key in keys))
    ticked = _pieces(text, separators)
    strange = [piece for key, piece in ticked.items() if key not in keys]
    return [TICKS[key in ticked] for key in keys], strange


def wholes_of(findings: Sequence[Variable]) -> dict[str, dict[str, Part]]:
    """For each column that holds several of these findings, each one's name and its part of a cell.

    A systolic and a diastolic pressure that were learned from two columns can be given as one too.
    """
    wholes: dict[str, dict[str, Part]] = {}
    for finding in findings:
        if finding.part:
            wholes.setdefault(finding.part.whole, {})[finding.name] = finding.part
        elif finding.is_number and _MAY_BE_PRESSURE.search(f"{finding.name} {finding.title}"):
            words = terms(split_unit(finding.display_name)[0])
            for place, side in zip(_PLACES, _PRESSURES, strict=True):
                if side in words:
                    whole = " ".join([*(word for word in words if word != side), "bp"])
                    wholes.setdefault(whole, {})[finding.name] = Part(whole, place)
    return wholes


def _sides(rows: Mapping[str, int]) -> tuple[str, ...]:
    """Names for the two sides, if the cells are pairs of measurements and not dates, grades or ids."""
    pairs = {text: pair for text in rows if (pair := parse_pair(text))}
    if len(pairs) < 3 or sum(map(rows.__getitem__, pairs)) < 0.9 * sum(rows.values()):
        return ()
    values = [[parse_value(side) for side in pair] for pair in pairs.values()]
    numbers = np.array([[value.limit if value else np.nan for value in pair] for pair in values])
    first, second = np.median(numbers, axis=0)
    if 60 < first < 250 and 30 < second < 150 and np.mean(numbers[:, 0] > numbers[:, 1]) > 0.9:
        return _PRESSURES
    both_vary = min(len(np.unique(side)) for side in numbers.T) > 3
    is_padded = any(re.match(r"0\d", side) for pair in pairs.values() for side in pair)
    recur = 12 < len(pairs) <= sum(rows.values()) / 2
    return ("1", "2") if both_vary and recur and numbers.max() < 1000 and not is_padded else ()


def find_choices(rows: Mapping[str, int]) -> list[str]:
    """The choices that the cells list, or none if each cell is one label such as `Yes, daily`."""
    # No list ticks a box twice, as the genotype A/A would.
    if sum(rows[text] for text in rows if _TWICE.fullmatch(text)) >= _FEWEST_ROWS + sum(rows.values()) / 20:
        return []
    joined = "".join(rows)
    marks = [mark for mark in SEPARATORS if mark in joined]
    tried = (_choices(rows, separators) for separators in dict.fromkeys([*marks, "".join(marks)]) if marks)
    return min(filter(None, tried), key=len, default=[])


def _choices(rows: Mapping[str, int], separators: str) -> list[str]:
    cells = {text: _pieces(text, separators) for text in rows}
    counts: Counter[str] = Counter()
    spellings: Counter[tuple[str, str]] = Counter()
    for text, pieces in cells.items():
        counts.update(dict.fromkeys(pieces, rows[text]))
        spellings.update(dict.fromkeys(pieces.items(), rows[text]))
    common = {key for key, count in counts.items() if count >= _FEWEST_ROWS}
    lists = {tuple(pieces) for pieces in cells.values() if pieces and common.issuperset(pieces)}
    covered = sum(counts[key] for key in common) >= 0.9 * counts.total()
    if not (covered and 1 < len(common) <= _MOST_CHOICES and len(set(map(frozenset, lists))) > len(common)):
        return []
    # A choice can stand alone or anywhere in a list. The words of "Smith, Ann" keep their places.
    alone = {each[0] for each in lists if len(each) == 1}
    moving = {each[0] for each in lists} & {key for each in lists for key in each[1:]}
    longest = max(map(len, lists))
    if 2 * len(alone | (moving if longest > 2 else set())) < len(common):
        return []
    if longest == 2 and _are_fractions(cells, common - alone):
        return []
    usual = dict(reversed([pair for pair, _ in spellings.most_common()]))
    return [usual[key] for key in sorted(common, key=lambda key: (parse_number(key) or 0, key))]


def _are_fractions(texts: Collection[str], never_alone: set[str]) -> bool:
    """Whether cells such as `1,5` or `3/4` are numbers. Ticked boxes always ascend."""
    pairs = [found for text in texts if (found := re.fullmatch(r"(\d+)[,/](\d+)", text))]
    return bool(pairs) and (len(never_alone) > 1 or any(int(pair[1]) >= int(pair[2]) for pair in pairs))


def _pieces(text: str, separators: str) -> dict[str, str]:
    """A cell's choices, under the form that their spellings share."""
    pieces = re.split(f"[{re.escape(separators)}]", text) if separators else [text]
    keyed = {spelling_key(piece): piece.strip() for piece in pieces}
    return {key: piece for key, piece in keyed.items() if key and key not in NO_CHOICE}
