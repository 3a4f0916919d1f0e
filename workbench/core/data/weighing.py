"""Read a table's counts, sampling weights and follow-up times into a weight for each row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text
from workbench.core.data.censoring import censoring_weights
from workbench.core.data.column import GAP, Column, is_date, read_column
from workbench.core.data.flow import Flow
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.positive import positive_label
from workbench.core.data.schema import Schema
from workbench.core.data.screening.counts import find_count
from workbench.core.data.variable import Horizon, Variable
from workbench.core.data.weights import MAX_PATIENTS, Weights
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import counted, named, quoted

_MEANINGS = {"count": "count of patients", "weight": "sampling weight", "time": "follow-up time"}
_FEW_FOLLOWED = 0.1  # the chance of being followed to the horizon, below which a few patients decide much


@dataclass(frozen=True, eq=False)
class Weighed:
    """The rows that stand for somebody, and their weights."""

    flow: Flow
    rows: NDArray[np.intp]  # positions in the table
    weights: Weights | None
    count: str | None  # the column of counts, chosen or found
    notices: tuple[Notice, ...]

    def keeping(self, kept: NDArray[np.bool_], reason: str, notice: Notice) -> "Weighed":
        """These rows alone. The notice on the others has a {} for their number."""
        if kept.all():
            return self
        self.flow.exclude(np.isin(np.arange(len(self.flow.kept)), self.rows[~kept]), reason)
        places = np.flatnonzero(kept)
        message = notice.message.replace("{}", counted(len(kept) - len(places), "row"), 1)
        notices = (*self.notices, structs.replace(notice, message=message))
        weights = self.weights and self.weights.take(places)
        return replace(self, rows=self.rows[places], weights=weights, notices=notices)


def weigh_rows(frame: pd.DataFrame, schema: Schema, flow: Flow) -> Weighed:
    """Weigh the flow's rows. Those with a count or a sampling weight of 0, or with none, leave it."""
    rows = np.flatnonzero(flow.kept)
    count, weight, notices = schema.count or find_count(frame, schema), schema.weight, []
    if (count is None and weight is None) or not len(rows):
        return Weighed(flow, rows, None, None, ())
    every = np.ones(len(frame)) if count is None else np.nan_to_num(_numbers(frame, schema, count, "count"))
    counts = every[rows]
    if (fractions := counts[counts % 1 > 0]).size:
        message = f"A count must be a whole number, and '{count}' holds {cell_text(fractions[0].item())}."
        raise WorkbenchError(
            message, Remedy("Take it as a sampling weight", {str(count): {"role": "weight"}})
        )
    if (total := counts.sum()) > MAX_PATIENTS:
        raise WorkbenchError(
            f"'{count}' adds up to {total:,.0f} patients, and the limit is {MAX_PATIENTS:,}."
        )
    flow.counts = np.minimum(every, MAX_PATIENTS).astype(np.int64)
    if count != schema.count:
        message = f"'{count}' says how many patients each row stands for: {total:,.0f} in {len(rows):,} rows."
        remedy = Remedy("Use it as a finding instead", {str(count): {"role": "finding"}})
        notices.append(Notice("count", message, count, remedy))
    sampling = None if weight is None else _numbers(frame, schema, weight, "weight")[rows]
    weighed = Weighed(flow, rows, Weights(flow.counts[rows], sampling), count, tuple(notices))
    for name in filter(None, (count, weight)):
        assert weighed.weights is not None
        values = weighed.weights.counts if name == count else weighed.weights.sampling
        assert values is not None
        if not (values > 0).any():
            raise WorkbenchError(
                f"'{name}' is 0 or empty in every row that has an outcome: all have zero weight."
            )
        message = f"Left out: {{}} in which '{name}' is 0 or empty."
        weighed = weighed.keeping(values > 0, f"'{name}' is 0 or empty", Notice("no_weight", message, name))
    return weighed if weight is None else _with_effective_size(weighed, weight)


def _with_effective_size(weighed: Weighed, name: str) -> Weighed:
    weights = weighed.weights
    assert weights is not None and weights.sampling is not None
    # Any scale will do. The floor keeps squares from vanishing.
    weights = replace(weights, sampling=np.maximum(weights.sampling / weights.sampling.max(), 1e-100))
    size = weights.patients**2 / (weights.mass**2 / weights.counts).sum()
    message = (
        f"Shares and figures are weighted by '{name}'. For an overall share, the {weights.patients:,} "
        f"patients are worth {size:,.0f} unweighted ones."
    )
    return replace(weighed, weights=weights, notices=(*weighed.notices, Notice("weighted", message, name)))


def chosen_horizon(schema: Schema, event: str) -> Horizon | None:
    """The schema's follow-up time and horizon, of which it must have both or neither."""
    if schema.time is None:
        if schema.horizon is not None:
            raise WorkbenchError("A horizon needs a follow-up time.", Remedy("Name its column", ask="time"))
        return None
    if schema.horizon is None:
        message = f"'{schema.time}' is the follow-up time. By what time is the risk wanted, in its units?"
        raise WorkbenchError(message, Remedy("Give the horizon", ask="horizon"))
    return Horizon(schema.time, schema.horizon, event, schema.column(schema.time).unit)


def follow_up(
    frame: pd.DataFrame, schema: Schema, weighed: Weighed, events: NDArray[np.bool_], horizon: Horizon
) -> tuple[Weighed, NDArray[np.bool_]]:
    """The rows whose outcome at the horizon is known, weighted for the rest; and which had the event by then.

    `events` says for each of the table's rows whether its follow-up ended in the event.
    """
    name, end, by = horizon.column, horizon.time, horizon.words
    every = _numbers(frame, schema, name, "time")
    weighed = weighed.keeping(
        ~np.isnan(every[weighed.rows]),
        f"No '{name}' recorded",
        Notice("no_time", f"Left out: {{}} with no '{name}'.", name),
    )
    times, ended = every[weighed.rows], events[weighed.rows]
    reached = ended & (times <= end)
    if not reached.any():
        first = f" The first is at {cell_text(times[ended].min().item())}." if ended.any() else ""
        raise WorkbenchError(f"No row has the outcome {quoted(horizon.event)} {by}.{first}")
    if not ((times >= end) & ~reached).any():
        raise WorkbenchError(
            f"Nobody was followed to the horizon of {cell_text(end)} without the event: the longest '{name}' "
            f"is {cell_text(times.max().item())}. Choose an earlier horizon, in that column's units."
        )
    weights = weighed.weights or Weights(np.ones(len(times), np.int64))
    inverse = censoring_weights(times, ended, end, weights.mass)
    if not inverse.all():
        sampling = inverse if weights.sampling is None else inverse * weights.sampling
        weighed = replace(weighed, weights=replace(weights, sampling=sampling))
    message = (
        f"Follow-up ended before {cell_text(end)} without the event in {{}}. Patients who were followed "
        "longer stand in for those, by weights for censoring."
    )
    few = bool(1 / inverse.max() < _FEW_FOLLOWED)
    if few:
        message += (
            f" Only {1 / inverse.max():.1%} would be followed that long, so an earlier horizon is surer."
        )
    known, notice = inverse > 0, Notice("censored", message, name, serious=few)
    return weighed.keeping(known, f"Censored before {cell_text(end)}, and weighted for", notice), reached[
        known
    ]


def _numbers(frame: pd.DataFrame, schema: Schema, name: str, role: str) -> Floats:
    """A column's numbers, none of them negative, with NaN for a gap."""
    must = f"A {_MEANINGS[role]} must be a number from 0 up, and '{name}' holds"
    if is_date(frame[name]):
        raise WorkbenchError(f"{must} dates.")
    column = read_column(frame[name], structs.replace(schema.column(name), kind="number"))
    assert column.levels is not None
    if column.stray:
        raise WorkbenchError(f"{must} {quoted(column.stray[0])}.")
    if not column.distinct or column.levels[0] < 0:
        raise WorkbenchError(
            f"{must} {cell_text(column.levels[0].item()) if column.distinct else 'nothing'}."
        )
    return column.numbers


def weigh_outcome(
    frame: pd.DataFrame, schema: Schema, target: Column, flow: Flow
) -> tuple[Weighed, Column, Horizon | None]:
    """The rows to learn from; the outcome, by the horizon if there is one; and that horizon."""
    weighed = weigh_rows(frame, schema, flow)
    if (schema.time is None and schema.horizon is None) or not len(weighed.rows):
        return weighed, target, None
    seen = [target.labels[code] for code in np.unique(target.codes[weighed.rows])]
    event = _event(target.name, seen, schema.positive)
    horizon = chosen_horizon(schema, event)
    assert horizon is not None
    weighed, reached = follow_up(frame, schema, weighed, target.codes == target.labels.index(event), horizon)
    others = [label for label in seen if label != event]
    # Whoever is free of the event at the horizon is not censored there.
    other = others[0] if len(others) == 1 and not others[0].lower().startswith("cens") else f"not {event}"
    labels = tuple(sorted((event, other), key=lambda label: (*target.labels, other).index(label)))
    codes = np.where(target.gaps, GAP, 0).astype(np.int8)
    codes[weighed.rows] = np.where(reached, labels.index(event), labels.index(other))
    settings = structs.replace(
        target.settings, title=f"{target.settings.title or target.name} {horizon.words}"
    )
    return weighed, replace(target, settings=settings, codes=codes, labels=labels), horizon


def _event(name: str, labels: list[str], asked: str | None) -> str:
    """The label that stands for the event. It is never guessed, since the others mean censored."""
    if asked is not None:
        if (state := Variable(name, tuple(labels)).state_of(asked)) is None:
            raise WorkbenchError(f"'{name}' has no value '{asked}'. It has {named(labels, 12)}.")
        return labels[state]
    if event := positive_label(labels if len(labels) > 1 else [*labels, "no"]):
        return event
    remedies = (Remedy(f"{quoted(label)} is the event", options={"positive": label}) for label in labels[:4])
    raise WorkbenchError(f"Which value of '{name}' is the event? The others will mean censored.", *remedies)
