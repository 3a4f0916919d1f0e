"""Read the outcome's column: its values, each row's value, and which value is the positive one."""

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from workbench.core.data.coding import column_states
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.notice import Notice
from workbench.core.data.positive import positive_label, sounds_healthy
from workbench.core.data.schema import ColumnSettings
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named

MAX_OUTCOMES = 200


def read_outcome(series: pd.Series, settings: ColumnSettings) -> Column:
    """The outcome's column as labels. Dates and measurements are refused."""
    name = series.name
    if is_date(series):
        raise WorkbenchError(
            f"'{name}' holds dates. Choose an outcome that holds labels, such as yes and no."
        )
    levels = read_column(series, settings).levels
    if levels is not None and len(levels) > 2:
        class_numbers = not (levels % 1).any() and (len(levels) <= 12 or levels[-1] <= len(levels) <= 30)
        if not class_numbers and len(levels) > 5:
            raise WorkbenchError(
                f"'{name}' is a measurement with {len(levels):,} different values. Choose an outcome that "
                "holds labels, such as yes and no, not a continuous one; or set this column's type to labels."
            )
    return read_column(series, structs.replace(settings, kind="label", order=()))


def outcome_variable(target: Column) -> tuple[Variable, NDArray[np.uint8], list[Notice]]:
    """The outcome, its state in each row that has one, and notices on what is left out."""
    name, counts = target.name, target.counts()
    seen = [place for place in range(target.distinct) if counts[place]]
    if not seen:
        raise WorkbenchError(f"The outcome '{name}' is empty in every row.")
    if len(seen) == 1:
        raise WorkbenchError(
            f"The outcome '{name}' has only one value, '{target.labels[seen[0]]}', "
            "so there is nothing to tell apart. It takes more than one class."
        )
    if len(seen) > MAX_OUTCOMES or (len(seen) > 20 and len(seen) > 0.9 * counts[:-1].sum()):
        raise WorkbenchError(
            f"The outcome '{name}' has {len(seen):,} different values in {counts[:-1].sum():,} rows. "
            f"An outcome's values must recur, and the limit is {MAX_OUTCOMES}."
        )
    if not target.numbered:
        seen.sort(key=lambda place: target.labels[place])
    notices = []
    if counts[-1]:
        rows = "1 row has" if counts[-1] == 1 else f"{counts[-1]:,} rows have"
        notices.append(Notice("no_outcome", f"{rows} no '{name}' and will be left out.", name))
    if empty := [label for label, count in zip(target.labels, counts, strict=False) if not count]:
        notices.append(Notice("empty_outcome", f"No row has '{name}' {named(empty)}: left out.", name))
    settings, labels = target.settings, tuple(target.labels[place] for place in seen)
    outcome = Variable(
        name,
        labels,
        counts=tuple(counts[seen].tolist()),
        title=settings.title,
        formula=settings.formula,
        gap_codes=tuple(code for code in settings.gap_codes if code not in target.private),
        aliases={
            alias: label
            for alias, label in settings.merges.items()
            if label in labels and alias not in target.private
        },
    )
    y = np.empty(len(target.codes), np.uint8)
    column_states(target, outcome, 0, y)
    return outcome, y[~target.gaps] if counts[-1] else y, notices


def choose_positive(outcome: Variable, asked: str | None) -> tuple[str, bool]:
    """The value asked for or that reads as the disease, else the rarest; and whether that is known."""
    if asked is not None:
        state = outcome.state_of(asked)
        if state is None:
            raise WorkbenchError(
                f"'{outcome.name}' has no value '{asked}'. It has {named(outcome.labels, 12)}."
            )
        return outcome.labels[state], True
    if (positive := positive_label(outcome.labels)) is not None:
        return positive, True
    counts = dict(zip(outcome.labels, outcome.counts, strict=True))
    return min(reversed(outcome.labels), key=lambda label: (sounds_healthy(label), counts[label])), False
