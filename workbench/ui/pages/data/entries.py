"""Lists as people type them: cut points and gap codes."""

import re
from collections.abc import Iterable

from workbench.core.data.cells import cell_text, parse_number
from workbench.core.errors import WorkbenchError

MOST_CUTS = 49


def parse_cuts(text: str, decimal_comma: bool) -> tuple[float, ...]:
    """Return the typed cut points, ascending. A lone comma is a decimal mark only if the table's is."""
    cuts = set()
    for word in filter(None, re.split(r";|,?\s+|,$", text.strip())):
        pieces = [word]
        if word.count(",") > 1 or ("," in word and "." in word):
            pieces = word.split(",")
        elif "," in word and not decimal_comma and parse_number(word) is not None:
            one, two = word.replace(",", "."), word.replace(",", "; ")
            raise WorkbenchError(f"'{word}' could be one cut or two. Write {one} or {two}.")
        for piece in pieces:
            if (number := parse_number(piece)) is None:
                raise WorkbenchError(f"'{piece}' is not a number.")
            cuts.add(number)
    if len(cuts) > MOST_CUTS:
        raise WorkbenchError(f"A column can have at most {MOST_CUTS} cuts.")
    return tuple(sorted(cuts))


def cuts_text(cuts: Iterable[float]) -> str:
    return "; ".join(map(cell_text, cuts))


def parse_codes(text: str, decimal_comma: bool) -> tuple[str, ...]:
    """Return the codes typed between commas or semicolons. One that holds either goes in quotes."""
    plain = r"(?:[^,;]|(?<=\d),(?=\d))+" if decimal_comma else r"[^,;]+"
    found = re.findall(rf'\s*"((?:[^"]|"")*)"\s*(?=[,;]|$)|({plain})', text)
    codes = (quoted.replace('""', '"') or bare.strip() for quoted, bare in found)
    return tuple(dict.fromkeys(filter(None, codes)))


def codes_text(codes: Iterable[str]) -> str:
    quoted = ('"{}"'.format(code.replace('"', '""')) if re.search('[,;"]', code) else code for code in codes)
    return "; ".join(quoted)
