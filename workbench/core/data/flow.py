"""The flow of patients: which rows a filter keeps, and how many each exclusion leaves out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from msgspec import Struct
from numpy.typing import NDArray

from workbench.core.data.cells import cell_text, spelling_key
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.formulas.dates import ISO_DATE
from workbench.core.data.formulas.derive import reader
from workbench.core.data.formulas.evaluate import condition
from workbench.core.data.formulas.names import sources
from workbench.core.data.formulas.syntax import Node, parse
from workbench.core.data.identifiers import looks_like_identifier
from workbench.core.data.schema import Schema
from workbench.core.data.screening.privacy import could_be_names, fewest_patients, with_private_labels
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named

if TYPE_CHECKING:
    from workbench.core.data.cohort import Cohort


class Exclusion(Struct, frozen=True):
    """One step of the flow. Each row counts at the first step that leaves it out."""

    reason: str  # such as "Did not meet age >= 18"
    excluded: int
    remaining: int


class Flow:
    """The rows that are still in, as one exclusion follows another."""

    def __init__(self, rows: int) -> None:
        self.kept = np.ones(rows, bool)
        self.conditions: list[str] = []  # those of the filter that name no patient
        self._left: list[tuple[str, NDArray[np.intp]]] = []
        self.counts: NDArray[np.int64] | None = None  # each row's patients, in a counted table

    @property
    def steps(self) -> list[Exclusion]:
        """Each exclusion with its rows or, in a counted table, its patients."""
        counts = np.ones(len(self.kept), np.int64) if self.counts is None else self.counts
        excluded = [int(counts[rows].sum()) for _, rows in self._left]
        remaining = (counts.sum() - np.cumsum(excluded)).tolist()
        return [*map(Exclusion, (reason for reason, _ in self._left), excluded, remaining)]

    def exclude(self, rows: NDArray[np.bool_], reason: str, *, always: bool = False) -> None:
        """Leave these rows out. Unless `always`, a step that leaves out no one is not listed."""
        left = np.flatnonzero(self.kept & rows)
        self.kept &= ~rows
        if len(left) or always:
            self._left.append((reason, left))


def filtered(frame: pd.DataFrame, schema: Schema) -> Flow:
    """The flow after the schema's filter and held-out rows, with steps for each condition and its gaps."""
    flow, text, names = Flow(len(frame)), schema.where, [str(name) for name in frame.columns]
    if not (text.strip() or schema.hold_out):
        return flow
    read = reader(frame, schema)

    def test(text: str, part: Node, wording: str) -> tuple[NDArray[np.float64], str]:
        holds, shown = (
            np.broadcast_to(condition(text, part, names, read), len(frame)),
            text[part.start : part.end],
        )
        if personal := personal_sources(shown, frame, schema):
            return holds, f"a condition on {named(personal)}"
        flow.conditions.append(wording.format(shown))
        return holds, shown

    for part in _conditions(parse(text)) if text.strip() else ():
        holds, shown = test(text, part, "{}")
        flow.exclude(holds == 0, f"Did not meet {shown}", always=True)
        flow.exclude(np.isnan(holds), f"Not known to meet {shown}")
    if schema.hold_out and flow.kept.any():
        holds, shown = test(schema.hold_out, parse(schema.hold_out), "not ({})")
        if not (flow.kept & (holds == 1)).any():
            raise WorkbenchError(f"No row meets {shown}, so there is nothing to hold out.")
        flow.exclude(holds == 1, f"Held out, for meeting {shown}")
        flow.exclude(np.isnan(holds), f"Not known whether it meets {shown}")
    if not flow.kept.any():
        last = next(step for step in flow.steps if not step.remaining)
        raise WorkbenchError(f"The filter leaves no rows. {last.reason}: the last {last.excluded:,}.")
    return flow


def _conditions(node: Node) -> Iterator[Node]:
    """The parts that `and` joins. A chain such as 18 <= age < 65, whose links overlap, stays one."""
    if node.op == "and" and node.args[0].end <= node.args[1].start:
        for arg in node.args:
            yield from _conditions(arg)
    else:
        yield node


def personal_sources(
    text: str, frame: pd.DataFrame, schema: Schema, cohort: "Cohort | None" = None
) -> list[str]:
    """The columns of which an expression quotes a private value: an identifier, a name or a rare label."""
    nodes = list(parse(text).walk())
    said = {spelling_key(str(node.value)) for node in nodes if node.op == "text"}
    said = {each for each in said if not ISO_DATE.fullmatch(each)}  # dates that were given as text
    numbers = [cell_text(node.value) for node in nodes if node.op == "number"]
    fewest = fewest_patients(schema.min_patients, len(frame))

    def names_a_patient(column: Column) -> bool:
        private, is_vouched = (
            with_private_labels(column, None, fewest).private,
            column.settings.role == "finding",
        )
        if not is_vouched and could_be_names(column.name, column.labels):
            private = frozenset(column.labels)
        if cohort and column.name in cohort.by_name:  # which counts patients, and not rows
            private |= cohort.by_name[column.name].private
        if looks_like_identifier(column):
            if column.levels is None:
                return bool(said or {*numbers} & {*column.labels})
            return bool(said or np.isin(list(map(float, numbers)), column.levels).any())
        return not said.isdisjoint(map(spelling_key, private))

    columns = [name for name in sources(text, list(map(str, frame.columns))) if not is_date(frame[name])]
    return [name for name in columns if names_a_patient(read_column(frame[name], schema.column(name)))]
