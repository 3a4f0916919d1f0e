"""The reasons to trust an answer less, as data. `report.diagnosis` puts them in words."""

from dataclasses import dataclass
from typing import Literal

from workbench.core.diagnosis.findings import Entry


@dataclass(frozen=True)
class Caveat:
    """A reason for care, and the entered findings that it concerns."""

    kind: Literal["out_of_range", "approximate", "unusual", "few_patients"]
    entries: tuple[Entry, ...] = ()
    patients: int = 0  # for few_patients: the training patients who had values like `entries`,
    outcome: str | None = None  # and this outcome, if one is named
