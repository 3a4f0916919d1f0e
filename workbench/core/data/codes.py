"""Codes that look like numbers, and would merge as numbers: 345.1 and 345.10, or 008 and 8."""

import re
from collections import defaultdict
from collections.abc import Mapping

from workbench.core.data.cells import cell_text, parse_number
from workbench.core.phrases import name_words, quoted

MOST_CODES = 20_000
_CODED = re.compile(r"\b(icd|icpc|opcs|cpt|snomed|drg|dx|diag|diagnos[ie]s?|codes?)\b")
_MEASURED = re.compile(r"\b(n|number|count|age|days?|years?|time|score|costs?|weight)\b")


def twins(rows: Mapping[str, int]) -> list[list[str]]:
    """For each number that is written in several ways, those texts, the commonest first."""
    spellings = defaultdict(list)
    for text in sorted(rows, key=rows.__getitem__, reverse=True):
        spellings[parse_number(text)].append(text)
    return [texts for number, texts in spellings.items() if number is not None and len(texts) > 1]


def differ_as_codes(texts: list[str]) -> bool:
    """Whether a number's spellings differ as codes do. 1 and 1.0 are only two programs' ways to write it."""
    pointed = {text.lstrip("-") for text in texts if "." in text}  # rounding writes both 0.0 and -0.0
    return any(re.match(r"0\d", text) for text in texts) or len(pointed) > 1


def named_as_codes(name: str) -> bool:
    words = name_words(name)
    return bool(_CODED.search(words)) and not _MEASURED.search(words)


def why_distinct(name: str, rows: Mapping[str, int]) -> str:
    """Why texts that are numbers are codes, given the rows that hold each. For a measurement, "".

    A measurement that was typed as 5.1 and as 5.10 fills its scale. Codes recur, and lie far apart.
    """
    numbers = {text: number for text in rows if (number := parse_number(text)) is not None}
    wholes = {len(text.partition(".")[0]) for text in numbers}
    is_named = named_as_codes(name)
    for usual, other, *more in filter(differ_as_codes, twins(rows)):
        decimals = max(len(cell_text(number).partition(".")[2]) for number in numbers.values())
        steps = (max(numbers.values()) - min(numbers.values())) * 10**decimals
        are_few = len(numbers) < min(steps / 5, sum(rows.values()) / 4) and rows[other] > 2
        is_padded = any(re.match(r"0\d", text) for text in (usual, other, *more))
        if is_named or (are_few and (is_padded or wholes in ({2}, {3}))):
            return f"{quoted(usual)} and {quoted(other)} look like different codes"
    if is_named and wholes == {3} and any(number % 1 for number in numbers.values()):
        return f"cells such as {quoted(next(iter(numbers)))} look like diagnosis codes"
    return ""
