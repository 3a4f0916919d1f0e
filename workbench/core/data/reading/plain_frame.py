"""A table as `read_table` returns it, with the file's column settings applied."""

import pandas as pd

from workbench.core.data.notice import Notice
from workbench.core.data.notices.brief import brief
from workbench.core.data.notices.gaps import gap_word_notices
from workbench.core.data.reading.source import Source


def plain_frame(source: Source) -> tuple[pd.DataFrame, list[Notice]]:
    """The frame with nothing but floats, categories and dates, and the notices from reading it."""
    frame, notices = source.frame, []
    for name, dtype in frame.dtypes.items():
        settings = source.schema.column(name)
        if isinstance(dtype, pd.CategoricalDtype):
            notices += gap_word_notices(frame[name], settings)
            if gaps := [code for code in settings.gap_codes if code in dtype.categories]:
                frame[name] = frame[name].cat.remove_categories(gaps)
        elif settings.kind == "label":
            frame[name] = frame[name].astype("category")
        elif isinstance(dtype, pd.StringDtype):
            # Imported here, since they load the compiler.
            from workbench.core.data.column import read_column
            from workbench.core.data.notices.columns import mixed_notices, stray_text_notices

            column = read_column(frame[name], settings)
            notices += stray_text_notices(column) + mixed_notices(column, dtype)
            if column.is_number:
                frame[name] = column.numbers
            else:
                frame[name] = pd.Categorical.from_codes(column.codes, column.labels)
                notices += gap_word_notices(frame[name], settings)
    # So that a model can convert 154 lb, although the cell is now 154.
    if units := {name: each.unit for name, each in source.schema.columns.items() if each.unit}:
        frame.attrs["units"] = units
    return frame, [*source.notices, *brief(notices)]
