"""Match a table's columns to a model's findings, whatever their case and spacing."""

import re
from collections.abc import Iterable, Sequence

from workbench.core.data.cells import spelling_key
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named


def name_key(name: str) -> str:
    """The form that `Heart rate`, `HEART_RATE` and `heart.rate` share."""
    return re.sub(r"[\s_]+|(?<=\D)[.-](?=\w)", "", spelling_key(name))


def respelled_columns(columns: Iterable[object], findings: Sequence[Variable]) -> dict[object, str]:
    """For each column that is a finding's name or title in another spelling, the finding's name."""
    columns = list(columns)
    present, own = set(map(str, columns)), {finding.name for finding in findings}
    lacking: dict[str, set[str]] = {}
    for finding in findings:
        if finding.name not in present:
            for name in (finding.name, finding.display_name):
                lacking.setdefault(name_key(name), set()).add(finding.name)
    found: dict[str, list[object]] = {}
    for column in columns if lacking else ():
        if str(column) not in own and len(names := lacking.get(name_key(str(column)), ())) == 1:
            found.setdefault(*names, []).append(column)
    for name, fitting in found.items():
        if len(fitting) > 1:
            raise WorkbenchError(
                f"{named(list(map(str, fitting)))} could each be '{name}'. Rename all but one."
            )
    return {fitting[0]: name for name, fitting in found.items()}
