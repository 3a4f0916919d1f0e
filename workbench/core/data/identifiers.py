"""Tell the columns that name a patient or number the rows from those that describe a patient."""

import re

import numpy as np
import pandas as pd

from workbench.core.data.cells import cell_text, parse_number
from workbench.core.data.column import Column
from workbench.core.phrases import name_words

_NUMBER = r"(id|ids|nbr|nr|no|num|number|key|code|name)"
_PERSON = (
    r"(patient|pat|pt|subject|subj|person|participant|record|case|encounter|study|sample|first|last|full)"
)
_CONTACT = r"((patient|home|street|contact|e ?mail) )?(e ?mail|(tele)?phone|address|initials)( (no|number))?"
_NAMES_A_PERSON = re.compile(
    r"id|mrn|ssn|seqn|(sur|fore|given|family|file|vor|nach)? ?name|(nhs|hosp|hospital) ?(no|number)"
    rf"|{_PERSON} ?{_NUMBER}|{_CONTACT}"
)
_NAMES_A_NUMBER = re.compile(r"(.* )?(id|nbr|nr|key|patient|subject)|row|row number|index|unnamed.*")
_MAY_NAME_A_NUMBER = re.compile(r"(.* )?no")  # or nitric oxide, as in FeNO
_LONG = 20_000
_ENOUGH_ROWS = 20  # in fewer, honest measurements are often all different


def all_different(series: pd.Series) -> bool:
    """Whether a long column holds texts that hardly recur, seen without reading each as a label."""
    if len(series) < _LONG or series.dtype.kind != "O":
        return False
    cells = series.array[:_LONG]
    return len(cells.unique()) > 0.9 * _LONG and all(
        parse_number(cell_text(cell)) is None for cell in cells[:20]
    )


def looks_like_identifier(column: Column) -> bool:
    """Whether a column names patients or numbers the rows, which a model must not store."""
    words = name_words(column.name)
    person, number = _NAMES_A_PERSON.fullmatch(words), _NAMES_A_NUMBER.fullmatch(words)
    named = person or number or _MAY_NAME_A_NUMBER.fullmatch(words)
    distinct = column.distinct
    if distinct < (3 if named else 8) or (column.levels is not None and (column.levels % 1).any()):
        return False
    rows = int(np.count_nonzero(~column.gaps))
    if (person and distinct > 10) or (number and distinct > max(30, rows / 20)):
        return True
    if (named or column.levels is None) and distinct > 0.9 * rows:
        return True
    if column.levels is None:
        # Patients who recur have a few rows each. Among diagnoses or drugs, some are common.
        none_common = distinct > rows / 10 and column.counts()[:-1].max() < max(
            rows / 30, 2 * rows / distinct
        )
        return distinct > 50 and bool(distinct > 0.5 * rows or none_common)
    if rows < _ENOUGH_ROWS or distinct < rows:
        return False
    # A running number, in order or shuffled.
    steps = np.diff(column.codes[~column.gaps])
    return bool((steps > 0).all() or (steps < 0).all() or np.ptp(column.levels) < 2 * rows)
