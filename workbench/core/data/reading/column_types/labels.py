"""Columns of labels: one spelling for each, and the labels that a file gives to its codes."""

import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.data.cells import cell_text, parse_number, respellings, spelling_key

Codes = NDArray[np.int32]
_MOST_CODES = 30
_TRUTHS = {"true": "1", "false": "0"}


def plain_labels(
    texts: pa.Array, codes: Codes, keep_case: bool
) -> tuple[pd.Categorical, list[tuple[str, str]]]:
    """The cells `texts[codes]` as sorted categories, and each spelling that gave way to a commoner one."""
    respelled: dict[str, str] = {}
    if pc.string_is_ascii(texts).false_count:  # some systems write è as e and an accent
        composed = [text and unicodedata.normalize("NFC", text) for text in texts.to_pylist()]
        texts = pa.array(composed, pa.string())
    if not keep_case:
        labels = texts.fill_null("").to_pylist()
        respelled = respellings(labels, _counts(codes, len(labels)))
        if respelled:
            texts = pa.array([respelled.get(label, label) or None for label in labels], pa.string())
    order = pc.unique(texts).drop_null().sort()
    return _from_places(pc.index_in(texts, order), codes, order), list(respelled.items())


def _counts(codes: Codes, size: int) -> Iterator[int]:
    """How often each code occurs. Lazy, since most columns have no spellings to choose between."""
    yield from np.bincount(codes, minlength=size).tolist()


def declared_labels(
    texts: pa.Array, codes: Codes, labels: dict[str, str]
) -> tuple[pd.Categorical, list[str]]:
    """The cells under the file's labels and in its order, and the cells that it has no label for."""
    shared = Counter(labels.values())
    labels = {code: label if shared[label] == 1 else f"{label} ({code})" for code, label in labels.items()}
    loose: dict[str, str | None] = {}
    for code, label in [*labels.items(), *((label, label) for label in labels.values())]:
        key = _code_key(code)
        loose[key] = label if loose.get(key, label) == label else None
    shown: list[str | None] = []
    unknown: dict[str, None] = {}
    taken = set(labels.values())
    for text in texts.to_pylist():
        found = text if text is None else labels.get(text) or loose.get(_code_key(text))
        if text is not None and found is None:
            found = f"{text} (code)" if text in taken else text
            unknown[found] = None
        shown.append(found)
    order = pa.array([*labels.values(), *sorted(unknown)], pa.string())
    return _from_places(pc.index_in(pa.array(shown, pa.string()), order), codes, order), list(unknown)


def scale_ends(texts: pa.Array, labels: dict[str, str]) -> tuple[str, ...]:
    """The labelled ends, and any middle, of a scale whose other steps have no label."""
    values = pc.unique(texts).drop_null()[:1000].to_pylist()
    steps = [parse_number(text) for text in values if text not in labels]
    inner = [step for step in steps if step is not None]
    if not inner or len(inner) < len(steps):
        return ()
    codes = {number: code for code in labels if (number := parse_number(code)) is not None}
    low = max((code for code in codes if code < min(inner)), default=None)
    high = min((code for code in codes if code > max(inner)), default=None)
    if (
        low is None
        or high is None
        or low not in (0, 1, -high)
        or high in (99, 999)
        or high > 2 * max(inner) + 1
    ):
        return ()
    anchors = [code for code in codes if low <= code <= high]
    return tuple(codes[code] for code in anchors) if set(anchors) <= {low, (low + high) / 2, high} else ()


def nominal_codes(texts: pa.Array, rows: int) -> list[str]:
    """The codes of a column that is said to be nominal, or none if it is plainly a measurement."""
    codes = pc.unique(texts).drop_null()
    is_few = len(codes) <= min(_MOST_CODES, rows / 3)
    return (
        codes.to_pylist()
        if is_few and all(code.lstrip("-").isdecimal() for code in codes.to_pylist())
        else []
    )


def _code_key(code: str) -> str:
    """A key under which 1, 1.0 and TRUE are one code, as are `Yes` and `yes`."""
    number, key = parse_number(code), spelling_key(code)
    return _TRUTHS.get(key, key) if number is None else cell_text(number)


def _from_places(places: pa.Array, codes: Codes, categories: pa.Array) -> pd.Categorical:
    narrow = places.fill_null(-1).to_numpy().astype(np.int8 if len(categories) < 127 else np.int32)
    labels = pd.Index(pd.array(categories, dtype="str"))
    return pd.Categorical.from_codes(narrow[codes], labels, validate=False)
