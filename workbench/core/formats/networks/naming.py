"""Names that a format can hold, and the note that lets our own import undo the renaming."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

import msgspec

from workbench.core.data.interval_names import read_intervals
from workbench.core.data.variable import Variable
from workbench.core.formats.model_checks import Flaw, check_variable

_SIGNS = {
    "<=": "le",
    ">=": "ge",
    "≤": "le",
    "≥": "ge",
    "<": "lt",
    ">": "gt",
    "+": "plus",
    "%": "pct",
    "&": "and",
}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)) + r"|(?<!\w)-(?=\d|$)")


@dataclass(frozen=True)
class Spelling:
    """What a format takes as a name."""

    plain: str  # a pattern, in which \w and \d are ASCII

    def allows(self, name: str) -> bool:
        return name.isprintable() and re.fullmatch(self.plain, name, re.ASCII) is not None

    def rename(self, names: Sequence[str], prefix: str) -> tuple[str, ...]:
        """Plain names stay. The others become identifiers that differ from all the rest, even in case."""
        taken = {name.lower() for name in names if self.allows(name)}
        kept, renamed = set(), []
        for name in names:
            if self.allows(name) and name not in kept:
                kept.add(name)
            else:
                stem = _identifier(name)
                stem = name = (
                    stem if stem[:1].isalpha() and self.allows(stem) else f"{prefix}_{stem}".rstrip("_")
                )
                number = 1
                while name.lower() in taken:
                    number += 1
                    name = f"{stem}_{number}"
                taken.add(name.lower())
            renamed.append(name)
        return tuple(renamed)


WORDS = Spelling(r"\S+( \S+)*")  # XML readers trim and collapse spaces


def _identifier(name: str) -> str:
    """Close enough to recognise: "fièvre" becomes fievre, and "<5" becomes lt_5."""
    spelled = _SIGN.sub(lambda sign: f" {_SIGNS.get(sign[0], 'minus')} ", name)
    letters = "".join(
        part for part in unicodedata.normalize("NFKD", spelled) if not unicodedata.combining(part)
    )
    return "_".join(re.findall(r"[A-Za-z0-9]+", letters))


def printable(text: str) -> str:
    """With spaces for line breaks and control characters, some of which XML cannot hold at all."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def one_line(text: str) -> str:
    """A label to stand between double quotes. Readers differ on escapes, so none is used."""
    return printable(text).translate(str.maketrans('"\\;', "'/,"))


def unquoted(names: tuple[str, ...]) -> tuple[str, ...]:
    """Names without the single quotes that Weka wraps them in, once or twice, if they stay distinct."""
    bare = tuple(re.sub(r"\\(.)", r"\1", n[1:-1]) if re.fullmatch("'.+'", n) else n for n in names)
    return names if bare == names or len(set(bare)) < len(names) else unquoted(bare)


class _Note(msgspec.Struct):
    """The variable behind a node. The node's name and states show whether it was edited since."""

    node: str
    states: tuple[str, ...]
    variable: Variable


def write_note(variable: Variable, name: str, states: tuple[str, ...]) -> str:
    """JSON that fits in any format's string: single quotes, and %XX for what could end one. May be empty."""
    blank = msgspec.to_builtins(Variable("", ()))
    fields = msgspec.to_builtins(
        replace(variable, counts=(), weighted=msgspec.UNSET), enc_hook=lambda value: value.tolist()
    )
    said = {key: value for key, value in fields.items() if value != blank.get(key) or key == "name"}
    as_named = unquoted((name,)) + unquoted(states) == (name, *states) and not read_intervals(states)
    if said == {"name": name, "labels": states} and as_named:
        return ""
    text = msgspec.json.encode({"node": name, "states": states, "variable": said}).decode()
    escaped = (quote(c) if c in "%'\\;" or not c.isprintable() else c for c in text)
    return "".join(escaped).replace('"', "'").replace("  ", " %20")


def read_note(note: str, name: str, states: tuple[str, ...]) -> Variable | None:
    """The variable that a note describes, unless the note no longer fits its node."""
    try:
        said = msgspec.json.decode(unquote(note.replace("'", '"')), type=_Note)
        check_variable(said.variable)
    except (msgspec.DecodeError, RecursionError, Flaw):
        return None
    if said.variable.positive_rates:  # an added test is exported as a plain node
        return None
    return (
        said.variable if (said.node, said.states, said.variable.size) == (name, states, len(states)) else None
    )
