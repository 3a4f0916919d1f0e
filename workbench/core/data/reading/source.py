"""A table as it was read, with what is known of its file."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from workbench.core.data.notice import Notice
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Source:
    """A typed frame, before any of the user's choices, and what its file declares."""

    frame: pd.DataFrame
    path: Path | None  # None for a paste
    name: str
    hash: str  # SHA-256 of the file
    options: ReadOptions  # with the guesses filled in; those that do not apply to the format stay None
    sheets: tuple[str, ...]
    notices: tuple[Notice, ...]
    schema: Schema  # the titles, units, gap codes and identifiers that the file declares
    read_again: Callable[[], pd.DataFrame] = field(repr=False)
    derived: dict[str, Hashable] = field(default_factory=dict)  # the added columns, and what each depends on

    def original(self) -> pd.DataFrame:
        """The frame's rows and columns as text, just as they were typed. An empty cell is ""."""
        return self.read_again()
