"""Which character parts a text file's cells, and how many cells its rows have."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from workbench.core.data.cells import parse_number
from workbench.core.data.reading.options import SEPARATORS
from workbench.core.errors import WorkbenchError

# On a tie the earlier wins: commas also stand in numbers and in prose.
_USUAL = ("\t", ";", "|", ",")
_BLANKS = re.compile(r'("[^"\n]*")|[ \t]+')

csv.field_size_limit(2**31 - 1)


def named_separator(name: str) -> str:
    separator = SEPARATORS.get(name.lower(), "\t" if name == r"\t" else name)
    if len(separator) > 1 or not separator.isascii() or separator in ('"', "\n", "\r", "\0"):
        raise WorkbenchError(
            f"the separator must be one plain character or one of {', '.join(SEPARATORS)}, not {name!r}."
        )
    return separator


def spaces_to_tabs(text: str) -> str:
    return "\n".join(_BLANKS.sub(lambda found: found[1] or "\t", line.strip()) for line in text.split("\n"))


def split_rows(text: str, separator: str, most: int = 200) -> list[list[str]]:
    """The first rows that are not empty lines."""
    if separator == " ":
        text, separator = spaces_to_tabs(text), "\t"
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return list(islice((row for row in rows if len(row) > 1 or "".join(row).strip()), most))


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells in a row, not counting rows of one cell, which may be notes."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def guess_separator(head: str) -> str:
    """The separator that gives most rows the same number of cells, or "" for a single column."""
    shares = {separator: _even_rows(head, separator) for separator in _USUAL}
    best = max(_USUAL, key=lambda separator: shares[separator])
    first, *rest = head.strip().split("\n")
    if best == "," and rest and "," not in first and all(parse_number(x) is not None for x in rest if x):
        return ""  # one column of decimal commas
    if shares[best] >= 0.5 or (shares[best] and (best in first or shares[best] >= 0.25) and len(rest) > 1):
        return best
    rows = split_rows(head, " ")
    # Words in a column of labels are parted by spaces too, so ask for more proof.
    if _even_rows(head, " ") >= 0.9 and (
        usual_width(rows) > 2 or (len(rows) > 1 and any(parse_number(cell) is not None for cell in rows[-1]))
    ):
        return " "
    return best if best in first else ""


def _even_rows(head: str, separator: str) -> float:
    rows = split_rows(head, separator) if separator in head else []
    width = usual_width(rows)
    if width == 1:
        return 0.0
    # A ragged row counts nearly in full, or a separator that stands in numbers could win by one bad row.
    fits = [1.0 if len(row) == width else 0.9 if len(row) > 1 else 0.0 for row in rows]
    share = sum(fits) / len(rows)
    rivals = _USUAL[: _USUAL.index(separator)] if separator in _USUAL else ()
    beaten = any(
        all(rival in "".join(row) for row in rows if len(row) > 1) and rival in rows[0][0] for rival in rivals
    )
    return share / 2 if beaten else share
