"""The notices that go with a scored table."""

import numpy as np

from workbench.core.data.notice import Notice
from workbench.core.data.variable import POOLED
from workbench.core.diagnosis.batch import Scores
from workbench.core.phrases import counted, listed
from workbench.core.report.wording import LOCAL_PREVALENCE, percent

_FAULTS = {
    "unusable": "a value that the model cannot read, which counts as unknown",
    "rare label": f"a label that few training patients had, which counts as '{POOLED}'",
    "out of range": "a number outside the training range",
    "far out of range": "a number too far outside the training range to believe, which counts as unknown",
    "impossible": "findings that the network holds impossible, and no answer",
    "approximate": "an approximate answer, as exact arithmetic would take too long",
}


def score_notices(scores: Scores) -> list[Notice]:
    """The absent columns, each kind of fault in the rows, and any threshold or local prevalence."""
    notices, card = [*scores.model.card.warnings, *scores.notices], scores.model.card
    if absent := scores.absent:
        lacking = f"{counted(len(absent), 'finding')}, taken as unknown: {listed(absent, 100)}"
        notices.append(Notice("absent", f"The table lacks {lacking}."))
    for fault, marks in scores.faults.items():
        if fault not in _FAULTS:  # absent columns are named above, and an empty row speaks for itself
            continue
        rows = np.flatnonzero(np.any(list(marks.values()), axis=0))
        where = f", in {listed(list(marks), 8)}" if any(marks) else ""
        message = (
            f"{counted(len(rows), 'row')} had {_FAULTS[fault]}{where}. The first is row {rows[0] + 1:,}."
        )
        notices.append(Notice(fault.replace(" ", "_"), message))
    if card.threshold is not None:
        message = f"The model predicts '{card.positive}' from {percent(card.threshold)} up."
        notices.append(Notice("threshold", message))
    return notices + [Notice("prevalence", LOCAL_PREVALENCE)] * scores.local_prevalence
