"""Tell a header, a title and a footer from a patient's row, by how each fits the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from workbench.core.data.cells import GAP_MARKS, GAP_WORDS
from workbench.core.data.reading.column_types.dates import is_date

Row = list[str]

_JUDGED = 200  # a wide table is judged by so many columns at its start, and as many spread over it
_NUMERIC = re.compile(r"[<>≤≥=~]*\s*[-+−]?[$€£]?\s?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£]?")
_PROSE = re.compile(r"\s.*\s|: |\brows\b|^[#*]|^[^\w?.]{3,}$|\x1a")
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|median|count|min|max|sd|std)"
    r"( patients| cases| rows| records)?\W*(n ?= ?)?[\d\W]*",
    re.IGNORECASE,
)


def is_gap(cell: str) -> bool:
    return cell in GAP_MARKS or cell.lower() in GAP_WORDS


def is_numeric(cell: str) -> bool:
    """Whether the cell is a number or a date, however it is written."""
    return bool(_NUMERIC.fullmatch(cell)) or (cell[-1:].isalnum() and len(cell) > 5 and is_date(cell))


def filled(row: Row) -> int:
    return len(row) - row.count("")


@dataclass(frozen=True)
class ColumnKinds:
    """What some rows of the table hold, column by column."""

    numeric: list[int]  # the columns of numbers or dates
    labels: dict[int, Counter[str]]  # the others, with their cells

    @classmethod
    def of(cls, rows: list[Row]) -> "ColumnKinds":
        numeric, labels = [], {}
        width = len(rows[0]) if rows else 0
        for at in sorted({*range(min(width, _JUDGED)), *range(width - 1, 0, -(width // _JUDGED + 1))}):
            counts = Counter(row[at] for row in rows)
            commonest = list(islice((pair for pair in counts.most_common() if not is_gap(pair[0])), 9))
            if sum(count if is_numeric(cell) else -count for cell, count in commonest) > 0:
                numeric.append(at)
            elif commonest:
                labels[at] = Counter({cell: count for cell, count in counts.items() if not is_gap(cell)})
        return cls(numeric, labels)

    def misfits(self, row: Row) -> int:
        """The number of cells that hold words where the column holds numbers or dates."""
        return sum(not is_gap(row[at]) and not is_numeric(row[at]) for at in self.numeric)

    def has_moved(self, row: Row) -> bool:
        """Whether a row has words under numbers, or a number under words."""
        return self.misfits(row) > 0 or any(
            is_numeric(row[at]) and not any(map(is_numeric, cells)) for at, cells in self.labels.items()
        )

    def fits(self, row: Row) -> int:
        """The number of cells that a patient's row might hold."""
        return sum(is_numeric(row[at]) for at in self.numeric) + sum(
            row[at] in cells for at, cells in self.labels.items()
        )


def is_header(row: Row, below: list[Row]) -> bool:
    # A copy of the row further down proves nothing: joined exports repeat their header.
    profile = ColumnKinds.of([other for other in below if other != row])
    if not profile.numeric and not profile.labels:
        return not any(map(is_numeric, row))
    misfits, fits = profile.misfits(row), profile.fits(row)
    if misfits >= fits:
        return True
    # Some names are numbers: years, doses, or the 0, 1, 2 that pandas writes.
    if row[-3:] == [str(at) for at in range(len(row))][-3:] and len(row) > 2 and row not in below:
        return True
    numbers = [int(row[at]) for at in profile.numeric if row[at].isdecimal() and len(row[at]) < 5]
    if len(numbers) == len(profile.numeric) > 1 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        recur = any(other[at] == row[at] for other in below for at in range(len(row)))
        if not recur and (numbers[0] > 1900 or len(numbers) > 3):
            return True
    repeating = [at for at, cells in profile.labels.items() if 2 * len(cells) <= cells.total()]
    strangers = sum(not is_gap(row[at]) and row[at] not in profile.labels[at] for at in repeating)
    known = sum(row[at] in cells for at, cells in profile.labels.items())
    distinct = len(set(row)) == len(row)
    return distinct and (misfits + strangers > known if profile.numeric else strangers > known)


def count_titles(rows: list[Row], after_blank: list[bool]) -> int:
    """How many of the first rows stand above the table."""
    profile = ColumnKinds.of(rows[len(rows) // 2 :])
    width = max(map(filled, rows))
    if width == 1:
        return 0
    best = 0
    for at, row in enumerate(rows[:-1]):
        if at and profile.fits(row) > profile.misfits(row) and 2 * filled(row) > width:
            # The patients begin. With no header above them, only lone lines of text are titles.
            if filled(rows[best]) == 1 and width > 2 and not profile.fits(rows[best]):
                return next(n for n, other in enumerate(rows) if filled(other) > 1 or profile.fits(other))
            break
        fuller = filled(row) > filled(rows[best])
        sparse = filled(rows[best]) == 1 or 2 * filled(rows[best]) <= width
        named = profile.misfits(row) > max(profile.fits(row), profile.misfits(rows[best]) - 1)
        if fuller and (named or ((sparse or after_blank[at]) and is_header(row, rows[at + 1 :]))):
            best = at
        elif at and after_blank[at] and named and filled(row) == filled(rows[best]) and width == 2:
            best = at  # "Exported,today" is as wide as a table of two columns
    return best


def is_units(row: Row, below: list[Row]) -> bool:
    """Whether the row under the header holds units: words above every column of numbers."""
    profile = ColumnKinds.of(below)
    words = profile.misfits(row)
    plain = not any(row[at][:1].isdigit() and "/" not in row[at] for at in profile.numeric)
    texts = [row[at] for at in profile.numeric if row[at]]
    if len(set(texts)) == 1 and len(texts[0]) > 5 and texts[0].isalpha():
        return False  # a patient who "refused" every test
    enough = words >= 2 or (words == 1 and filled(row) == 1 and len(row) > 2)
    # "-" stands for "no unit". A patient with so many gaps would still have some label.
    dashes = len(profile.numeric) > 1 and "-" in row and not any(row[at].strip("-") for at in profile.labels)
    enough = enough or (dashes and filled(row) < len(row))
    return len(below) > 2 and enough and plain and not profile.fits(row)


def count_footers(rows: list[Row], after_blank: list[bool]) -> int:
    """How many of the last rows are notes or totals. A patient of whom little is known is not one."""
    if len(rows) < 2 or len(rows[0]) == 1:
        return 0
    for start in range(max(1, len(rows) - 25), len(rows)):
        is_full = 2 * filled(rows[start]) > len(rows[start]) and filled(rows[start]) > 1
        if is_full and not after_blank[start] and not _is_total(rows[start], rows[:start]):
            continue
        body, rest = rows[:start], rows[start:]
        profile = ColumnKinds.of(body)
        if after_blank[start] and len(body) > 2 * len(rest) and _stand_apart(rest, body):
            return len(rest)
        totals = [_is_total(row, body) for row in rest]
        notes = [2 * filled(row) <= len(row) + 1 and not profile.fits(row) for row in rest]
        prose = any(_PROSE.search(cell) for row in rest for cell in row) or any(map(profile.misfits, rest))
        prose = prose or (after_blank[start] and any(" " in cell for row in rest for cell in row))
        if all(total or note for total, note in zip(totals, notes, strict=True)) and (any(totals) or prose):
            return len(rest)
    return 0


def _is_total(row: Row, body: list[Row]) -> bool:
    at = next(at for at, cell in enumerate(row) if cell)
    if not _SUMMARY.fullmatch(row[at]) or any(_SUMMARY.fullmatch(other[at]) for other in body):
        return False
    # A patient called Max has labels in the other columns too.
    strong = "total" in row[at].lower() or is_numeric(body[-1][at])
    return all(is_gap(cell) or is_numeric(cell) for cell in row[at + 1 :]) and (
        strong or not row[at].lower().startswith(("max", "min"))
    )


def _stand_apart(rest: list[Row], body: list[Row]) -> bool:
    """Whether rows below an empty one are far emptier than any patient's, and do not begin as theirs do."""
    begin_alike = is_numeric(body[-1][0]) and any(is_numeric(row[0]) for row in rest)
    return not begin_alike and 2 * max(map(filled, rest)) <= min(map(filled, body))
