"""Dates that were written as numbers: a spreadsheet's count of days, or 19890330."""

import re

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.reading.column_types.dates import assemble
from workbench.core.phrases import name_words

Dates = NDArray[np.datetime64]

DAY_ZERO = np.datetime64("1899-12-30", "s")
_DATE_WORD = re.compile(
    r"(?<!to )(?<!on )(?<!at )(?<!up)(dat(e|um|o)\b|\bdat(e|um))|\b(dob|dod|dt|data|fecha|tarihi?|ymd)\b"
    r"|^(birth ?day|birth|born|geb|geboren|geburtstag|naissance|nacimiento|nascita)$"
    r"|дата|日期|生日|年月日|날짜"
)
_RECENT = 36_526, 51_136  # the years 2000 to 2039
_ENOUGH = 12  # different values, to tell dates without the help of a name


def day_counts(name: str, values: Floats) -> Dates | None:
    """The values as dates, if the name says so and they fit, or if all are days of recent years."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not (low > 1000 and 7300 < high < 60_000):
        return None
    known = np.unique(values[~np.isnan(values)])
    is_recent = _RECENT[0] <= low and high < _RECENT[1] and len(known) >= _ENOUGH and not (known % 1).any()
    is_rounded = len(known) > 3 and not (known % 10).any()  # as costs and cell counts are
    if is_rounded or not (is_recent or _is_named(name)):
        return None
    return DAY_ZERO + np.rint(values * 86_400).astype("timedelta64[s]")


def compact_dates(name: str, values: Floats) -> Dates | None:
    """The values as dates, if each is a real one in the same order of year, month and day."""
    low = np.fmin.reduce(values)
    if not (low >= 10_101 and np.fmax.reduce(values) < 1e14):
        return None
    is_known = ~np.isnan(values)
    # A time of day may follow, as hhmm or hhmmss.
    digits = values[is_known].astype(np.int64) // (10**6 if low > 1e13 else 10**4 if low > 1e11 else 1)
    if (values[is_known] % 1).any() or not (_is_named(name) or (low > 1e6 and len(set(digits[:1000])) > 5)):
        return None
    size, century = (100, 1900) if digits.max() < 1e6 else (10_000, 0)
    first, second, last = digits // (100 * size), digits // size % 100, digits % size
    year_first = digits // 10_000, digits // 100 % 100, digits % 100
    for year, month, day in (year_first, (last, second, first), (last, first, second)):
        year = year + century + 100 * (century and year < 40)
        dates = assemble(year=year, month=month, day=day, hour=0 * day, minute=0 * day, second=0 * day)
        if year.min() > 1880 and year.max() < 2100 and not np.isnat(dates).any():
            found = np.full(len(values), np.datetime64("NaT"), "datetime64[s]")
            found[is_known] = dates
            return found
    return None


def _is_named(name: str) -> bool:
    return _DATE_WORD.search(name_words(name)) is not None
