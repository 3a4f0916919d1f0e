"""Dates, which must not be taken for labels."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:[t :]|, )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[+-]\d\d:?(?:\d\d)?)?)?"
)
_ANY_ORDER = r"(?P<day>\d\d?)[/-](?P<month>\d\d?)[/-]" + _YEAR
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    _ANY_ORDER,
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?{_MONTH}[- ]?{_YEAR}",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
)
_PATTERNS = {form: re.compile(f"^{form}{_TIME}$") for form in _FORMS}


@dataclass(frozen=True)
class Dates:
    values: NDArray[np.datetime64]  # NaT where the text is no date
    day_first: bool | None = None  # the order taken, where the form leaves it open
    doubt: bool = False  # no cell showed the order


def is_date(text: str) -> bool:
    return any(pattern.match(text.lower()) for pattern in _PATTERNS.values())


def read_dates(texts: pa.Array, day_first: bool | None) -> Dates:
    """Each text as a date, to the second and in its own time zone."""
    with suppress(pa.ArrowInvalid):  # raised unless all are ISO dates, as a database writes them
        texts[:100].cast(pa.timestamp("s"))  # failing is slow, so fail early
        return Dates(texts.cast(pa.timestamp("s")).to_numpy(zero_copy_only=False, writable=True))
    texts = pc.utf8_lower(texts)
    values = np.full(len(texts), np.datetime64("NaT"), "datetime64[s]")
    order, doubt = None, False
    for form, pattern in _PATTERNS.items():
        left = np.flatnonzero(np.isnat(values))
        found = pc.extract_regex(texts.take(left), pattern.pattern)
        rows, found = left[np.asarray(found.is_valid())], found.drop_null()
        if not len(rows):
            continue
        parts = {name: _part(found.field(name)) for name in pattern.groupindex if name != "half"}
        if form == _ANY_ORDER:
            days, months = (parts["day"] > 12).sum(), (parts["month"] > 12).sum()
            order = bool(days >= months) if day_first is None else day_first
            doubt = day_first is None and not (days or months) and (parts["day"] != parts["month"]).any()
            if not order:
                parts["day"], parts["month"] = parts["month"], parts["day"]
        year, hour = parts["year"], parts["hour"]
        parts["year"] = np.where(year > 99, year, year + np.where(year < 69, 2000, 1900))
        half = pc.index_in(found.field("half"), pa.array(["am", "pm"])).fill_null(-1).to_numpy()
        parts["hour"] = np.where(half < 0, hour, hour % 12 + 12 * half)
        values[rows] = assemble(**parts)
    return Dates(values, order, bool(doubt))


def _part(texts: pa.Array) -> NDArray[np.int64]:
    if texts[0].as_py() in _MONTHS:
        return pc.index_in(texts, pa.array(_MONTHS)).to_numpy().astype(np.int64) + 1
    return pc.cast(pc.utf8_lpad(texts, 1, "0"), pa.int64()).to_numpy()


def assemble(**parts: NDArray[np.int64]) -> NDArray[np.datetime64]:
    """The dates with these years, months, days, hours, minutes and seconds; NaT where there is none."""
    month = ((parts["year"] - 1970) * 12 + parts["month"] - 1).astype("datetime64[M]")
    day = month.astype("datetime64[D]") + (parts["day"] - 1).astype("timedelta64[D]")
    real = (day.astype("datetime64[M]") == month) & (parts["month"] >= 1) & (parts["month"] <= 12)
    seconds = (parts["hour"] * 3600 + parts["minute"] * 60 + parts["second"]).astype("timedelta64[s]")
    return np.where(real, day + seconds, np.datetime64("NaT"))
