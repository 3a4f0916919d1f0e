"""A header of one row or of several: names, headings above them, and units, questions or types below."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from workbench.core.data.reading.layout.row_kinds import ColumnKinds, Row, filled, is_units
from workbench.core.data.reading.raw import Declared

_MOST_ROWS = 4  # of names
_NO_NAME = ("Response", "Open-Ended Response")  # SurveyMonkey writes these under a question
_SENTENCE = re.compile(r".*[?？؟]|\S+ \S+ \S+.*", re.DOTALL)
_ORANGE_KINDS: dict[str, Declared] = {
    **dict.fromkeys(("continuous", "numeric", "c"), Declared("number")),
    **dict.fromkeys(("discrete", "categorical", "d"), Declared("label")),
    **dict.fromkeys(("string", "text", "s"), Declared("label", excluded=True)),
    **dict.fromkeys(("time", "t"), Declared("date")),
}
_ORANGE_ROLES = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=(\\ |\S)*)( +|$))*")
_ORANGE_NAME = re.compile(r"(?=\w)([cmi]?)([CDST]?)([cmi]?)#(.+)")


@dataclass(frozen=True)
class Header:
    names: Row
    declared: list[Declared]
    extra: list[tuple[str, str]]  # for each row after the first: a notice's kind, and what the row holds


def read_header(rows: list[Row], after_blank: list[bool]) -> Header:
    """The header that begins at the first of these rows."""
    height = 1
    while height < min(_MOST_ROWS, len(rows)) and not after_blank[height]:
        if not goes_on(_joined(rows[:height]), rows[height], rows[height + 1 :]):
            break
        height += 1
    names, below = _joined(rows[:height]), rows[height:]
    extra = [("header_rows", "more of the header")] * (height - 1)
    declared = [Declared()] * len(names)
    if orange := _orange_rows(below):
        declared, count = orange
        extra += [("header_rows", "the columns' types and roles")] * count
    elif count := _question_rows(below):
        declared = [Declared(title=" ".join(cell.split()) * ("ImportId" not in cell)) for cell in below[0]]
        extra += [("header_rows", "a survey's questions")] * count
    elif below and is_units(below[0], below[1:]):
        units = zip(names, below[0], strict=True)
        declared = [Declared(unit=unit.strip("()[]-") * (unit != name)) for name, unit in units]
        extra.append(("units_row", "the columns' units"))
    elif any((found := _ORANGE_NAME.fullmatch(name)) and len(found[4]) > 1 and found[2] for name in names):
        for at, found in enumerate(map(_ORANGE_NAME.fullmatch, names)):
            if found:
                names[at], declared[at] = found[4], _orange_column(found[2].lower(), found[1] or found[3])
    return Header(names, declared, extra)


def goes_on(upper: Row, lower: Row, below: list[Row]) -> bool:
    """Whether `lower` is more of the header: no patient's row, and it tells apart what `upper` does not."""
    pairs = [(above, name) for above, name in zip(upper, lower, strict=True) if above or name]
    tells_more = len({above for above, _ in pairs if above}) < len(set(pairs) - {("", "")})
    if not tells_more or len(below) < 2 or _orange_rows([lower, *below]) or _question_rows([lower, *below]):
        return False
    kinds = ColumnKinds.of(below[min(_MOST_ROWS, len(below) // 2) :])
    repeating = sum(lower[at] != "" and 2 * len(cells) <= cells.total() for at, cells in kinds.labels.items())
    return not kinds.fits(lower) and kinds.misfits(lower) + repeating > 1


def count_headings(rows: list[Row], after_blank: list[bool], first: int) -> int:
    """How many rows just above the names in `rows[first]` are needed to give each column its own name."""
    for top in range(first - 1, max(-1, first - _MOST_ROWS), -1):
        names = _joined(rows[top + 1 : first + 1])
        is_title = filled(rows[top]) == 1 and rows[top][0] != ""
        if after_blank[top + 1] or is_title or not goes_on(rows[top], rows[top + 1], rows[top + 2 :]):
            break
        if len(set(_joined(rows[top : first + 1])) - {""}) > len(set(names) - {""}):
            return first - top
    return 0


def _joined(rows: list[Row]) -> Row:
    """Each column's lowest name, with the headings above it while others have the same."""
    names = [""] * len(rows[0])
    for row in reversed(rows):
        row = ["" if cell in _NO_NAME and len(rows) > 1 else cell for cell in row]
        counts, heading = Counter(names), ""
        for at, cell in enumerate(row):
            heading = cell or heading  # one over several columns stands in the first of them
            if not names[at]:
                names[at] = cell
            elif counts[names[at]] > 1 and heading != names[at]:
                names[at] = f"{heading} {names[at]}".strip()
    return names


def _question_rows(rows: list[Row]) -> int:
    """How many of the first rows hold a survey's questions, and the ids that Qualtrics writes below them."""
    for at, row in enumerate(rows[:2]):
        if any(cell.startswith("{") and "ImportId" in cell for cell in row):
            return at + 1
    if len(rows) < 4 or 2 * sum(bool(_SENTENCE.fullmatch(cell)) for cell in rows[0]) < max(
        3, filled(rows[0])
    ):
        return 0
    kinds = ColumnKinds.of(rows[1:])
    repeating = sum(2 * len(cells) <= cells.total() for cells in kinds.labels.values())
    return int(not kinds.fits(rows[0]) and kinds.misfits(rows[0]) + repeating > 1)


def _orange_rows(rows: list[Row]) -> tuple[list[Declared], int] | None:
    """What Orange's row of types and row of roles say, and how many of the two are there."""
    if len(rows) < 2:
        return None
    types, roles = rows[:2]
    has_roles = all(map(_ORANGE_ROLES.fullmatch, roles))  # an empty row of roles is gone already
    known = [cell for cell in types if cell in _ORANGE_KINDS]
    if not all(cell in _ORANGE_KINDS or not cell or " " in cell for cell in types):  # or a list of labels
        return None
    if not (known or has_roles) or ColumnKinds.of(rows[1 + has_roles :]).fits(types):
        return None
    if not has_roles and not any(len(cell) > 1 for cell in known) and len(known) < max(2, len(types)):
        return None
    pairs = zip(types, roles if has_roles else [""] * len(types), strict=True)
    return [_orange_column(*pair) for pair in pairs], 1 + has_roles


def _orange_column(kind: str, roles: str) -> Declared:
    declared = _ORANGE_KINDS.get(kind, Declared("label" if kind else None))
    is_aside = not {"meta", "m", "ignore", "i", "weight", "w"}.isdisjoint(roles.split())
    return replace(declared, excluded=declared.excluded or is_aside)
