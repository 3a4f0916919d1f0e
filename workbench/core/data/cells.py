"""What one cell means: its text, its number, or a gap. Tables, forms and flags all read cells here."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral, Real
from typing import Literal

from msgspec import Struct

GAP_MARKS = frozenset({"", "?", "."})
# Gaps among numbers. Among labels they may be real values, so there the column's gap codes decide.
GAP_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "none", "missing", "unknown", "-", "--", "–", "—", "\\n"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!"}
)

PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
_WIDE = re.compile("[\uff01-\uffee]+")  # not all of NFKC, which would make 10² and 102 one label
_LOOKALIKES = str.maketrans("’‘", "''", "\u200b\ufeff")
_STRAY_STOP = re.compile(r"(?<=[^\W\d_])[.,;]$")


class Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The part of another column's cells that a finding holds: one side of `120/80`, or one of a list."""

    whole: str  # that column's name
    place: Literal[0, 1] = 0
    choice: str = ""


def cell_text(value: object) -> str:
    """A value as a label. A whole number has no decimals, so that 1, 1.0 and "1" are one label."""
    # The abstract types are slow to ask, so the usual ones come first.
    if isinstance(value, float) or (not isinstance(value, (str, Integral)) and isinstance(value, Real)):
        number = float(value)
        return str(int(number)) if number.is_integer() and abs(number) < 1e15 else f"{number:.12g}"
    return str(value).strip()


@lru_cache(1024)  # the columns of a wide table have the same few labels
def spelling_key(label: str) -> str:
    """The form that spellings share, such as `Yes`, `yes `, `yes.` and the full-width `ｙｅｓ`."""
    if not label.isascii():
        narrow = _WIDE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), label)
        label = unicodedata.normalize("NFC", narrow).translate(_LOOKALIKES)
    key = " ".join(label.casefold().replace("\0", "").split())
    return _STRAY_STOP.sub("", key) if key.endswith((".", ",", ";")) else key


def name_key(name: str) -> str:
    """The form that a name has in any case and spacing. Signs stay, since CD4+ is not CD4-."""
    return re.sub(r"[\s_]|[-.](?=[^\W\d])", "", name.casefold())


def respellings(labels: list[str], counts: Iterable[int]) -> dict[str, str]:
    """A map from each rarer spelling of a label to its commonest."""
    keys = {label: spelling_key(label) for label in labels}
    if len(set(keys.values())) == len(keys):
        return {}
    rows: Counter[str] = Counter()
    for label, count in zip(labels, counts, strict=False):
        rows[label] += count
    usual: dict[str, str] = {}
    for label, _ in rows.most_common():
        usual.setdefault(keys[label], label)
    return {label: usual[key] for label, key in keys.items() if usual[key] != label and not _is_genotype(key)}


def _is_genotype(key: str) -> bool:
    """Whether the labels are genotypes, such as AA, Aa and aa, which differ in case on purpose."""
    return len(key) == 2 and key[0] == key[1]


def parse_number(text: str) -> float | None:
    """A finite number written with a decimal point or comma, else None."""
    text = text.strip().replace("−", "-")
    if not PLAIN_NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None


def comma_is_unclear(text: str) -> bool:
    """Whether a number such as 1,200 could have either a decimal comma or a thousands separator."""
    return THOUSANDS.fullmatch(text.strip()) is not None
