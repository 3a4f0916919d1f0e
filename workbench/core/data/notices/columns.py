"""Notices on one column by itself: empty, constant, coded, or naming the patient."""

import re

import numpy as np
import pandas as pd

from workbench.core.data.cells import parse_number
from workbench.core.data.column import Column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.phrases import name_words, named

_CODED = re.compile(
    r"\b(id|code|type|kind|class|category|cat|group|race|ethnicity|region|site|source|status|shape|colou?r)\b"
)
_COUNTED = re.compile(
    r"\b(n|no|num|number|count|size|days?|weeks?|years?|hours?|times|per|score|grade|stage)\b"
)
_PATIENT = re.compile(
    r"\b(patient|pat|pt|subject|subj|person|participant|record|mrn|speaker|file ?name)\b|^(id|name)$"
)
_PLACE = re.compile(
    r"((study|trial) )?(cent(re|er)|hospital|clinic|practice)( (id|no|code|name))?|(study )?site( id)?"
)


def emptiness_notices(column: Column) -> list[Notice]:
    name, counts = column.name, column.counts()
    values, share = np.count_nonzero(counts[:-1]), counts[-1] / counts.sum()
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


def mixed_notices(column: Column, series: pd.Series) -> list[Notice]:
    """A notice if numbers and words share the column, which the reader then leaves as text."""
    if column.is_number or column.settings.kind != "auto" or not isinstance(series.dtype, pd.StringDtype):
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
    if not 3 <= len(levels) <= min(60, len(column.codes) / 5) or (levels % 1).any():
        return []
    words = name_words(f"{column.name} {settings.title}")
    short_run = len(levels) <= 6 and levels[0] == 1 and levels[-1] == len(levels)
    if not (_CODED.search(words) or short_run) or _COUNTED.search(words):
        return []
    name = column.name
    message = f"'{name}' holds {len(levels)} different whole numbers, which may be codes for labels."
    return [Notice("integer_codes", message, name, Remedy("Read as labels", {name: {"kind": "label"}}))]


def group_notices(column: Column, is_identifier: bool) -> list[Notice]:
    """An offer to make the column the group, if it names patients who recur or a study's sites."""
    words = name_words(column.name)
    patient = _PATIENT.search(words) and (is_identifier or (not column.is_number and column.distinct >= 10))
    if not (patient or is_identifier or _PLACE.fullmatch(words)):
        return []
    counts = column.counts()[:-1]
    rows, values = int(counts.sum()), np.count_nonzero(counts)
    if values < 3 or rows - values < max(2, rows / 50):
        return []
    name = column.name
    message = (
        f"'{name}' has {values:,} different values in {rows:,} rows. If it names the patient or site, "
        "make it the group: validation flatters when one patient's rows are on both sides of a fold."
    )
    remedy = Remedy("Make it the group", {name: {"role": "group"}})
    return [Notice("group", message, name, remedy, serious=bool(patient and is_identifier))]
