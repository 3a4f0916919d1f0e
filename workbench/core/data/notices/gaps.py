"""Notices on labels that may stand for a gap, such as NA."""

from collections.abc import Iterable

import pandas as pd

from workbench.core.data.cells import spelling_key
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.order import natural_order
from workbench.core.data.schema import ColumnSettings
from workbench.core.phrases import counted, named

# What programs write for a gap. "Unknown" and "missing" say what they are, and need no notice.
_GAP_LOOKS = ("na", "n/a", "#n/a", "nan", "null", "none", "#null!", "\\n")


def may_hold_gap_words(labels: Iterable[str], settings: ColumnSettings) -> bool:
    """Whether the cells of a column that was cleaned to these labels may include such a word."""
    return bool(settings.gap_codes or settings.merges) or any(spelling_key(n) in _GAP_LOOKS for n in labels)


def gap_word_notices(series: pd.Series, settings: ColumnSettings) -> list[Notice]:
    """Notices that say whether NA or None, among labels, counts as a gap or as a label."""
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return []
    name, labels = str(series.name), series.cat.categories
    words = [label for label in labels.tolist() if isinstance(label, str) and label.lower() in _GAP_LOOKS]
    if words and (scale := natural_order(tuple(map(str, labels)))):  # "none" below "mild" is plainly a grade
        words = [word for word in words if word != scale[0] or word in settings.gap_codes]
    gaps = {spelling_key(code) for code in settings.gap_codes}
    notices = []
    for as_gap in (True, False):
        found = [word for word in words if (spelling_key(word) in gaps) == as_gap]
        rows = int(series.isin(found).sum()) if found else 0
        if not rows:
            continue
        start = f"In '{name}', {named(found)} ({counted(rows, 'row')})"
        if as_gap:
            rest = tuple(
                code for code in settings.gap_codes if spelling_key(code) not in map(spelling_key, found)
            )
            remedy = Remedy("Keep as a label", {name: {"gap_codes": rest}})
            notices.append(Notice("gap_label_as_gap", f"{start} counts as a gap.", name, remedy))
        else:
            remedy = Remedy("Treat as a gap", {name: {"gap_codes": (*settings.gap_codes, *found)}})
            notices.append(Notice("gap_label", f"{start} is kept as a label, not a gap.", name, remedy))
    return notices
