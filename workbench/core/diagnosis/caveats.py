"""The reasons to trust an answer less, as data. `report.diagnosis` puts them in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from workbench.core.data.cells import cell_text, parse_number
from workbench.core.data.variable import UNKNOWN
from workbench.core.diagnosis.findings import Entry, by_column, split_findings
from workbench.core.model.model import Model


@dataclass(frozen=True)
class Caveat:
    """A reason for care, and the entered findings that it concerns."""

    kind: Literal["out_of_range", "gap_code", "rare_label", "approximate", "unusual", "few_patients"]
    entries: tuple[Entry, ...] = ()
    patients: int = 0  # for few_patients: the training patients who had values like `entries`,
    outcome: str | None = None  # and this outcome, if one is named


def gap_codes_among(model: Model, findings: Mapping[str, object]) -> Iterator[Caveat]:
    """A caveat for each number that counts as unknown, since for this patient 999 may be a measurement."""
    for column, value in by_column(model, split_findings(model.findings, findings.items())).items():
        variable, text = model.findings[column], cell_text(value)
        if (number := parse_number(text)) is not None and number in map(parse_number, variable.gap_codes):
            yield Caveat("gap_code", (Entry(variable, UNKNOWN, text),))
