"""A column's histogram or bar chart, split by outcome. Cut points can be dragged on it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Signal

from workbench.core.data.cells import cell_text
from workbench.core.phrases import shortened
from workbench.ui.pages.data.entries import MOST_CUTS
from workbench.ui.pages.data.profile import Profile
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import theme
from workbench.ui.widgets.plot import Marker, Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GRIP = 9  # pixels either side of a cut
MOST_BARS = 10
MOST_IN_LEGEND = 6


class ColumnChart(Plot):
    cuts_moving = Signal(object)
    cuts_set = Signal(object)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, "Distribution by outcome")
        self.profile: Profile | None = None
        self._cuts: list[float] = []
        self._grabbed: int | None = None
        self.hover = self._describe
        self.pressed.connect(self._grab)
        self.dragged.connect(self._drag)
        self.released.connect(self._release)
        self.double_clicked.connect(self._add_or_remove)

    def show_profile(self, profile: Profile | None) -> None:
        if profile is None or self.profile is None or profile.name != self.profile.name:
            self.plot(None)  # another column's axis must not place this one's cuts
        self.profile, self._grabbed = profile, None
        self._show_cuts(list(profile.cuts) if profile else [])
        if profile is not None and profile.counts is not None:
            self.plot(lambda figure: _draw(figure, profile))
        else:
            self.plot(None)

    def _show_cuts(self, cuts: list[float]) -> None:
        self._cuts = cuts
        self.set_markers([Marker(cut, grip=True) for cut in cuts])

    def _near(self, x: float) -> int | None:
        away = [abs(self.position(cut, 0).x() - self.position(x, 0).x()) for cut in self._cuts]
        return away.index(min(away)) if away and min(away) <= GRIP else None

    def _rounded(self, x: float) -> float:
        """Round to what a hand can place, so that a drag lands on 140 and not on 139.73."""
        assert self.profile is not None and self.profile.edges is not None
        digits = -math.floor(math.log10(np.ptp(self.profile.edges) / 40))
        return round(x, min(digits, 0) if self.profile.whole else digits) + 0.0

    def _grab(self, _: int, x: float) -> None:
        self._grabbed, self._from = self._near(x), x

    def _drag(self, _: int, x: float) -> None:
        if self._grabbed is not None and x != self._from:
            self._cuts[self._grabbed] = self._rounded(x)
            self._show_cuts(self._cuts)
            self.cuts_moving.emit(sorted(set(self._cuts)))

    def _release(self) -> None:
        self._grabbed = None
        if self.profile is not None and tuple(self._cuts) != self.profile.cuts:
            self.cuts_set.emit(sorted(set(self._cuts)))

    def _add_or_remove(self, _: int, x: float) -> None:
        if self.profile is None or self.profile.edges is None:
            return
        if (near := self._near(x)) is not None:
            self._show_cuts(self._cuts[:near] + self._cuts[near + 1 :])
        elif len(self._cuts) < MOST_CUTS:
            self._show_cuts([*self._cuts, self._rounded(x)])
        self._release()

    def _describe(self, _: Axes, x: float, y: float) -> str:
        profile = self.profile
        if profile is None or profile.counts is None:
            return ""
        if profile.edges is None or profile.bins is None:
            bars = _bars(profile)
            at = bars[min(max(round(y), 0), len(bars) - 1)]
            title, counts = profile.labels[at], profile.counts[at]
        elif (near := self._near(x)) is not None:
            return f"Cut at {cell_text(self._cuts[near])}. Drag to move it, or double-click to remove it."
        else:
            at = int(np.clip(np.searchsorted(profile.edges, x) - 1, 0, len(profile.bins) - 1))
            low, high = profile.edges[at : at + 2]
            low, high = (math.ceil(low), math.floor(high)) if profile.whole else (low, high)
            title, counts = f"{low:.5g}" + (f" to {high:.5g}" if high > low else ""), profile.bins[at]
        shares = zip(profile.classes or ("rows",), counts, strict=True)
        return "\n".join([title, *(f"{label}: {count:,}" for label, count in shares if count)])


def _bars(profile: Profile) -> list[int]:
    assert profile.counts is not None
    return sorted(np.argsort(-profile.counts.sum(axis=1), kind="stable")[:MOST_BARS].tolist())


def _draw(figure: Figure, profile: Profile) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator

    axes = figure.add_subplot()
    assert profile.counts is not None
    bars = _bars(profile)
    counts = profile.counts[bars] if profile.bins is None else profile.bins
    colors = [theme.series(outcome) for outcome in range(counts.shape[1])]
    edges = np.arange(len(bars) + 1) - 0.5 if profile.edges is None else profile.edges
    inset = (edges[1] - edges[0]) * (0.14 if profile.edges is None else 0.04)
    # The positive outcome sits on the axis, where its heights are easiest to compare.
    order = sorted(range(len(colors)), key=lambda outcome: outcome != profile.positive)
    tops = np.cumsum(counts[:, order], axis=1)
    for layer, outcome in enumerate(order):
        left, right, top = edges[:-1] + inset, edges[1:] - inset, tops[:, layer]
        bottom = top - counts[:, outcome]
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)]).transpose(2, 0, 1)
        boxes = corners[:, :, ::-1] if profile.edges is None else corners
        # Snapped to pixels, the gaps between narrow bars would come and go.
        axes.add_collection(PolyCollection(list(boxes), facecolors=colors[outcome], linewidths=0, snap=False))
    rows = (0, max(tops.max(), 1) * 1.08)
    if profile.edges is None:
        axes.set(xlim=rows, ylim=(edges[-1], edges[0]))
        axes.set_yticks(range(len(bars)), [shortened(profile.labels[at], 18) for at in bars])
        axes.tick_params(axis="y", length=0)
        if len(bars) < profile.distinct:
            axes.set_xlabel(f"The {len(bars)} commonest")
    else:
        axes.set(xlim=(edges[0] - 10 * inset, edges[-1] + 10 * inset), ylim=rows)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=profile.whole, steps=[1, 2, 5, 10]))
    counted = axes.xaxis if profile.edges is None else axes.yaxis
    counted.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    counted.set_major_formatter("{x:,.0f}")
    counted.grid(True)
    if 1 < len(profile.classes) <= MOST_IN_LEGEND and profile.positive is not None:
        figure.legend(
            [Patch(color=color) for color in colors],
            [shortened(label, 14) for label in profile.classes],
            loc="outside upper right",
            ncols=3,
            handlelength=0.8,
            handletextpad=0.4,
            columnspacing=1,
            borderpad=0,
        )
