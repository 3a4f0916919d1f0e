"""Work out one patient's derived findings from those that were entered."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from workbench.core.data.cells import cell_text
from workbench.core.data.formulas.cases import worked_out
from workbench.core.data.formulas.names import inputs_of
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Model
from workbench.core.phrases import listed

if TYPE_CHECKING:
    from workbench.core.diagnosis.findings import Entry


def derived_entries(
    model: Model, entries: Mapping[str, "Entry"], read: Callable[[Variable, object], "Entry | None"]
) -> dict[str, "Entry"]:
    """The entries, by name, that follow from these and were not given outright."""
    given = {
        name: pd.Series([entry.number if entry.variable.is_number else entry.value])
        for name, entry in entries.items()
        if entry.state >= 0
    }
    inputs, found = inputs_of(model.findings), dict[str, "Entry"]()
    for name, cells in worked_out(model.findings, given):
        variable, value = model.findings[model.index[name]], cells.iloc[0]
        if name in entries:
            continue
        if variable.usable and not variable.is_number and variable.state_of(cell_text(value)) is None:
            value = variable.pool
        known = {**entries, **found}
        try:
            entry = read(variable, value)
        except WorkbenchError as error:
            names = listed([known[each].phrase for each in inputs[name] if each in known])
            problem = f"{variable.display_name} cannot be believed, as it is worked out from {names}."
            raise WorkbenchError(f"{problem} Check the values and their units.") from error
        if entry:
            origin = ", ".join(
                f"{known[each].variable.display_name} {known[each].value}"
                for each in inputs[name]
                if each in known
            )
            shown = cell_text(float(f"{entry.number:.4g}")) if variable.is_number else entry.value
            found[name] = replace(entry, value=shown, origin=origin)
    return found
