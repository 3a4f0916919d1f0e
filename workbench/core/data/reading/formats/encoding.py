"""Which encoding a text file has."""

import re
from itertools import islice

import chardet

from workbench.core.data.reading.options import ENCODINGS
from workbench.core.data.reading.raw import NAME_ENCODING
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import quoted

WESTERN = "cp1252"
_OTHERS = ("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r", "cp866")
_ASIAN = ("gb18030", "big5hkscs", "cp932", "cp949")
# A table has few words, so how common an encoding is counts too.
_WESTERN_ODDS, _LEAST_LEAD = 2.5, 1.3
_MOST_WORDS = 2000

_CONTROL = re.compile(rb"[\x00-\x08]")  # as in UTF-16, and in what is not text
_WORD = re.compile(rb"[^\x00-\x2f;]+")
# Signs, and the dots of 'naïve', say nothing of the language.
_NO_LANGUAGE = re.compile(r"(10³|[cm]m³|[\x00-\x7fëï°µ²±×½·§®£€–—‘’“”…\xa0])*+")


def guess_encoding(start: bytes, foreign: bytes) -> str:
    """The encoding that chardet finds clearly the likeliest, from a file's start and a part beyond ASCII."""
    candidates: tuple[str, ...]
    sample, candidates = start, ENCODINGS
    if not _CONTROL.search(start):
        if not foreign:
            return "utf-8"
        # Among digits and repeats chardet finds no language, so it is given each foreign word once.
        lines = islice((line for line in foreign.splitlines() if not line.isascii()), _MOST_WORDS)
        words = [word for word in dict.fromkeys(_WORD.findall(b" ".join(lines))) if not word.isascii()]
        telling = [word for word in words[:_MOST_WORDS] if not _NO_LANGUAGE.fullmatch(_text(word, WESTERN))]
        sample, candidates = b" ".join(telling or words), ENCODINGS + (_OTHERS + _ASIAN) * bool(telling)
    readings: dict[str, tuple[float, str]] = {}  # encodings that give the same text are not rivals
    for guess in chardet.detect_all(sample, True, include_encodings=candidates, compat_names=False):
        if name := guess["encoding"]:
            text = _text(sample, name)
            name = WESTERN if text == _text(sample, WESTERN) else name
            readings.setdefault(text, (guess["confidence"] * (_WESTERN_ODDS if name == WESTERN else 1), name))
    if not readings:
        raise WorkbenchError("it is not a table in a known format or encoding.", NAME_ENCODING)
    (best, name), (second, rival), *_ = [*sorted(readings.values(), reverse=True), (0.0, "")]
    if best < _LEAST_LEAD * second:
        both = " or ".join(f"{quoted(_text(sample, each), 20)} in {each}" for each in (name, rival))
        raise WorkbenchError(f"its encoding cannot be told from so little text: {both}.", NAME_ENCODING)
    return name


def _text(content: bytes, encoding: str) -> str:
    return content.decode(encoding, "replace")
