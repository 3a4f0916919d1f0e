"""Dates as numbers of days, which is how expressions work with them."""

import re

import numpy as np

DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01", "s")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


def days_since_1970(text: str) -> float:
    """The day of a date such as 2024-03-25, or NaN for any other text."""
    try:
        return float((np.datetime64(text, "s") - EPOCH) / DAY) if ISO_DATE.fullmatch(text) else np.nan
    except ValueError:  # the 31st of February
        return np.nan
