"""Notices on one column by itself: empty, constant, coded, or naming a site."""

import re

import numpy as np
import pandas as pd

from workbench.core.data.cells import parse_number
from workbench.core.data.column import Column
from workbench.core.data.identifiers import names_a_site
from workbench.core.data.notice import Notice, Remedy
from workbench.core.phrases import name_words, named

_CODED = re.compile(
    r"\b(id|code|type|kind|class|category|cat|group|race|ethnicity|region|site|source|status|shape|colou?r)\b"
)
_COUNTED = re.compile(
    r"\b(n|no|num|number|count|size|days?|weeks?|years?|hours?|times|per|score|grade|stage)\b"
)


def emptiness_notices(column: Column) -> list[Notice]:
    name, counts = column.name, column.counts()
    values, gaps = np.count_nonzero(counts[:-1]), int(counts[-1])
    share = gaps and gaps / counts.sum()
    remedy = Remedy("Exclude it", {name: {"role": "excluded"}})
    if not values:
        return [Notice("empty", f"'{name}' is empty.", name, remedy)]
    if values == 1:
        return [Notice("constant", f"'{name}' holds one value, and can tell nothing.", name, remedy)]
    if share > 0.5:
        return [
            Notice("mostly_empty", f"'{name}' is empty in {min(share, 0.99):.0%} of the rows.", name, remedy)
        ]
    return []


def stray_text_notices(column: Column) -> list[Notice]:
    name = column.name
    message = f"'{name}' holds numbers, so {named(column.stray)} will count as not recorded."
    remedy = Remedy("Read as labels", {name: {"kind": "label"}})
    return [Notice("stray_text", message, name, remedy)] if column.stray else []


def mixed_notices(column: Column, dtype: object) -> list[Notice]:
    """A notice if numbers and words share the column, which the reader then leaves as text."""
    if column.is_number or column.settings.kind != "auto" or not isinstance(dtype, pd.StringDtype):
        return []
    if len({parse_number(label) is None for label in column.labels}) < 2:  # a DataFrame's labels are text too
        return []
    name = column.name
    message = f"'{name}' mixes numbers and words, and was read as labels."
    return [Notice("mixed", message, name, Remedy("Read as numbers", {name: {"kind": "number"}}))]


def integer_code_notices(column: Column) -> list[Notice]:
    """A notice if whole numbers may be codes, such as 1 = emergency, which intervals would join."""
    levels, settings = column.levels, column.settings
    if levels is None or settings.kind != "auto" or settings.cut_method != "mdl" or settings.unit:
        return []
    if not 3 <= len(levels) <= min(60, len(column.codes) / 5):
        return []
    words = name_words(f"{column.name} {settings.title}")
    short_run = len(levels) <= 6 and levels[0] == 1 and levels[-1] == len(levels)
    if not (_CODED.search(words) or short_run) or _COUNTED.search(words) or (levels % 1).any():
        return []
    name = column.name
    message = f"'{name}' holds {len(levels)} different whole numbers, which may be codes for labels."
    return [Notice("integer_codes", message, name, Remedy("Read as labels", {name: {"kind": "label"}}))]


def site_notices(column: Column) -> list[Notice]:
    """An offer to make the column the group, if it names a study's sites."""
    if not names_a_site(name := column.name):
        return []
    counts = column.counts()[:-1]
    if not 3 <= (sites := np.count_nonzero(counts)) < counts.sum() / 2:
        return []
    message = (
        f"'{name}' seems to name {sites:,} sites. To see how the model does at a site that it has not seen, "
        "make it the group."
    )
    return [Notice("group", message, name, Remedy("Make it the group", {name: {"role": "group"}}))]
