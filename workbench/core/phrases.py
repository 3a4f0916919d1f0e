"""Small pieces of the sentences that notices and errors are made of."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, longest: int = 30) -> str:
    """The text on one line, cut with an ellipsis if it is too long."""
    text = " ".join(text.splitlines())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quoted(text: str, longest: int = 40) -> str:
    return f"'{shortened(text, longest)}'"


def listed(items: Sequence[object], most: int = 5) -> str:
    """ "a, b and c", or "a, b and 7 more"."""
    texts = [str(item) for item in items[:most]]
    if len(items) > most:
        texts.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def named(names: Sequence[str], most: int = 5) -> str:
    return listed([*map(quoted, names[:most]), *names[most:]], most)


@lru_cache(50_000)  # many checks ask it of each column
def name_words(name: str) -> str:
    """`admissionType_id2` as "admission type id 2"."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def plain_words(text: str) -> str:
    """`name_words` without accents, for looking words up."""
    if not text.isascii():
        text = unicodedata.normalize(
            "NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        )
    return name_words(text)
