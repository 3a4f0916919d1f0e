"""One column's counts by outcome, as the editor shows them. This runs in the background."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from workbench.core.data.coding import named_labels
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column, is_date, read_column
from workbench.core.data.cuts import cut_points
from workbench.core.data.schema import ColumnSettings
from workbench.core.data.variable import interval_labels

BINS = 40
MOST_LABELS = 200

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Profile:
    """A column's summary. Its counts have a column for each outcome, or one while there is no outcome."""

    name: str
    kind: str  # "number", "label" or "date"
    rows: int
    gaps: int
    distinct: int = 0
    classes: tuple[str, ...] = ()
    positive: int | None = None
    labels: tuple[str, ...] = ()  # the commonest labels in their order, or a number's intervals
    counts: Counts | None = None  # for each of `labels`
    pooled: frozenset[str] = frozenset()
    cuts: tuple[float, ...] = ()
    edges: NDArray[np.float64] | None = None  # of the histogram
    bins: Counts | None = None
    beyond: int = 0  # rows too far out for the histogram
    whole: bool = False  # all values are whole numbers


def profile(series: pd.Series, settings: ColumnSettings, cohort: Cohort | None) -> Profile:
    name = str(series.name)
    if is_date(series):
        return Profile(name, "date", len(series), int(series.isna().sum()))
    if cohort is None:
        column = read_column(series, settings)
        return _describe(column, np.zeros(len(series), np.uint8), (), None)
    outcome = cohort.outcome
    if name == outcome.name:
        column = Column(
            name, settings, cohort.y.astype(np.int32), labels=outcome.labels, weights=cohort.weights
        )
        gaps = int(read_column(series, structs.replace(settings, kind="label")).gaps.sum())
        found = _describe(column, cohort.y, outcome.labels, None)
        return replace(found, rows=len(series), gaps=gaps)
    column = cohort.by_name.get(name) or replace(
        read_column(series, settings).take(cohort.rows), weights=cohort.weights
    )
    return _describe(column, cohort.y, outcome.labels, outcome.labels.index(cohort.positive))


def _describe(
    column: Column, y: NDArray[np.uint8], classes: tuple[str, ...], positive: int | None
) -> Profile:
    totals, width = column.counts(), len(classes) or 1
    totals, gaps = totals[:-1], int(totals[-1])

    def by_outcome(places: NDArray[np.intp], size: int) -> Counts:
        """Counts for groups of values. Place `size` takes the gaps, and values that are left out."""
        cells = np.append(places, size)[column.codes] * width + y
        counts = np.bincount(cells, column.weights.counts if column.weights else None, (size + 1) * width)
        return counts.astype(np.int64).reshape(-1, width)[:-1]

    kind = "number" if column.is_number else "label"
    found = Profile(
        column.name, kind, int(totals.sum()) + gaps, gaps, int(np.count_nonzero(totals)), classes, positive
    )
    if not found.distinct:
        return found
    if column.levels is None:
        shown = np.sort(np.argsort(-totals, kind="stable")[:MOST_LABELS])
        places = np.full(len(totals), len(shown))
        places[shown] = np.arange(len(shown))
        rare = ~named_labels(column) & (totals > 0)
        return replace(
            found,
            labels=tuple(column.labels[at] for at in shown),
            counts=by_outcome(places, len(shown)),
            pooled=frozenset(column.labels[at] for at in shown if rare[at]),
        )
    levels = column.levels
    cuts = cut_points(column, y, width) if classes or column.settings.cut_method != "mdl" else ()
    whole = not (levels % 1).any()
    edges = _edges(levels[totals > 0], totals[totals > 0], whole)
    size = len(edges) - 1
    places = np.minimum(np.searchsorted(edges, levels, side="right") - 1, size - 1)
    places[(levels < edges[0]) | (levels > edges[-1])] = size
    return replace(
        found,
        labels=interval_labels(cuts, whole),
        counts=by_outcome(np.searchsorted(cuts, levels, side="right"), len(cuts) + 1),
        cuts=cuts,
        edges=edges,
        bins=by_outcome(places, size),
        beyond=int(totals[places == size].sum()),
        whole=whole,
    )


def _edges(levels: NDArray[np.float64], totals: Counts, whole: bool) -> NDArray[np.float64]:
    """Bins over all values but far outliers, each holding equally many of the values that can occur."""
    low, high = levels[0], levels[-1]
    near, far = levels[np.searchsorted(np.cumsum(totals), np.array([0.005, 0.995]) * totals.sum())]
    if 0 < 2 * (far - near) < high - low:
        low, high = max(low, near - (far - near) / 10), min(high, far + (far - near) / 10)
        inside = levels[(levels >= low) & (levels <= high)]
        low, high = inside[0], inside[-1]
    grain = 1.0 if whole else float(np.diff(levels).min(initial=1.0))
    width = max(1.0, np.ceil((high - low) / grain / BINS)) * grain
    return low - grain / 2 + width * np.arange(int((high - low + grain / 2) / width) + 2)
