"""A sweep as four panels, one for each measure: curves with bands, or a grid of cells."""

import math
from abc import ABC, abstractmethod

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from workbench.core.evaluation.tuning.ranges import Point
from workbench.core.evaluation.tuning.sweeps import MEASURES, Sweep
from workbench.core.model.model import Estimate
from workbench.core.report.sweep_table import REFERENCE, measure_text
from workbench.core.report.validation.tables import figure as figure_text
from workbench.ui.style.theme import theme

REACH = 24  # pixels from a point within which the pointer means it


class Panels(ABC):
    """A sweep's plots, one for each metric. `in_use` is the point that the present settings are at."""

    def __init__(self, sweep: Sweep, in_use: Point | None, as_ratio: bool) -> None:
        self.sweep, self.in_use, self.points = sweep, in_use, sweep.range.points
        self.as_ratio = as_ratio and sweep.range.reference is not None

    @abstractmethod
    def draw(self, figure: Figure) -> None: ...

    @abstractmethod
    def point_at(self, axes: Axes, x: float, y: float) -> Point | None: ...

    def hover(self, axes: Axes, x: float, y: float) -> str:
        if (point := self.point_at(axes, x, y)) is None:
            return ""
        lines = [point.label]
        for measure, title in MEASURES.items():
            found = self.value(point, measure)
            lines.append(
                f"{title} ratio: {figure_text(found)}"
                if self.as_ratio
                else f"{title}: {measure_text(measure, found)}"
            )
        return "\n".join([*lines, "In use" if point is self.in_use else "Click to use these settings"])

    def value(self, point: Point, measure: str) -> Estimate | None:
        return (self.sweep.ratio if self.as_ratio else self.sweep.estimate)(point.settings, measure)

    def values(self, measure: str) -> np.ndarray:
        """Each point's value and the two ends of its band; NaN where there is none yet."""
        found = [self.value(point, measure) for point in self.points]
        return np.array([(each.value, each.low, each.high) if each else (np.nan,) * 3 for each in found])


class Curves(Panels):
    """Metrics against δ or the threshold scale, on a logarithmic axis with a place for zero on its left."""

    def __init__(self, sweep: Sweep, in_use: Point | None, as_ratio: bool) -> None:
        super().__init__(sweep, in_use, as_ratio)
        self.is_delta = sweep.range.kind == "delta"
        self.settings = np.array([next(iter(point.changes.values())) for point in self.points])
        logs = np.log10(self.settings[self.settings > 0])
        self.zero = float(logs.min()) - (0.8 if self.is_delta else 0.4) if len(logs) else 0.0
        self.x = np.array([math.log10(value) if value else self.zero for value in self.settings])
        self.series = np.array([point.changes.get("strategy", "fbc").upper() for point in self.points])
        self._values = {measure: self.values(measure) for measure in MEASURES}

    def draw(self, figure: Figure) -> None:
        colors, reference = theme.colors, self.sweep.range.reference
        panels = figure.subplots(2, 2, sharex=True).ravel()
        for axes, (measure, title) in zip(panels, MEASURES.items(), strict=True):
            value, low, high = self._values[measure].T
            for number, name in enumerate(dict.fromkeys(self.series)):
                own, color = self.series == name, theme.series(number)
                axes.fill_between(self.x[own], low[own], high[own], color=color, alpha=0.16, linewidth=0)
                axes.plot(
                    self.x[own], value[own], color=color, marker="os"[number], markersize=4.5, label=name
                )
            if reference and (level := self.sweep.estimate(reference, measure)):
                style = {"color": colors.muted, "linestyle": "--", "linewidth": 1}
                axes.axhline(1 if self.as_ratio else level.value, label=REFERENCE, **style)
            if self.in_use:
                at, ring = self.points.index(self.in_use), {"color": colors.text, "fillstyle": "none"}
                axes.plot(self.x[at], value[at], "o", markersize=11, label="In use", **ring)
            axes.set_title(f"{title}, as a ratio" if self.as_ratio else title, loc="left")
            axes.grid(linewidth=0.6)
        ticks = self._ticks()
        panels[0].set_xticks(list(ticks), list(ticks.values()))
        for axes in panels[2:]:
            axes.set_xlabel("δ" if self.is_delta else "Threshold scale")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)

    def point_at(self, axes: Axes, x: float, y: float) -> Point | None:
        values = self._values[list(MEASURES)[axes.figure.axes.index(axes)]][:, 0]
        offsets = axes.transData.transform(np.column_stack([self.x, values])) - axes.transData.transform(
            (x, y)
        )
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        return (
            self.points[int(distances.argmin())] if distances.min() < REACH * axes.figure.dpi / 96 else None
        )

    def _ticks(self) -> dict[float, str]:
        if not self.is_delta:
            return {float(x): f"{value:g}" for x, value in zip(self.x, self.settings, strict=True)}
        powers = range(math.ceil(self.zero + 0.7), math.floor(self.x.max()) + 1)
        return {self.zero: "0"} | {float(power): f"{10.0**power:.{-power}f}" for power in powers}


class Grid(Panels):
    """Metrics by beam width (across) and look-ahead (up). Better cells are tinted more."""

    def __init__(self, sweep: Sweep, in_use: Point | None, as_ratio: bool) -> None:
        super().__init__(sweep, in_use, as_ratio)
        self.widths = sorted({point.changes["beam_width"] for point in self.points})
        self.depths = sorted({point.changes["lookahead"] for point in self.points})

    def draw(self, figure: Figure) -> None:
        colors = theme.colors
        tints = LinearSegmentedColormap.from_list("tints", [colors.surface, colors.accent])
        panels = figure.subplots(2, 2, sharex=True, sharey=True).ravel()
        for axes, (measure, title) in zip(panels, MEASURES.items(), strict=True):
            value, low, high = self.values(measure).T.reshape(3, len(self.depths), len(self.widths))
            if np.isfinite(value).any():
                # The scale is never finer than the uncertainty, or noise would look like a pattern.
                merit, reach = value if measure == "auc" else -value, float(np.nanmean(high - low)) / 2
                span = max(float(np.nanmax(merit) - np.nanmin(merit)), reach) or 1.0
                axes.imshow(
                    0.08 + 0.42 * (merit - np.nanmin(merit)) / span,
                    tints,
                    vmin=0,
                    vmax=1,
                    origin="lower",
                    aspect="auto",
                )
                title += f"  (95% intervals about ±{reach:.{1 if measure == 'arcs' else 3}f})"
            for (up, across), cell in np.ndenumerate(value):
                text = "–" if np.isnan(cell) else f"{cell:,.{1 if measure == 'arcs' else 3}f}"
                axes.text(across, up, text, ha="center", va="center")
            if self.in_use:
                up, across = divmod(self.points.index(self.in_use), len(self.widths))
                axes.add_patch(
                    Rectangle((across - 0.47, up - 0.46), 0.94, 0.92, fill=False, color=colors.text)
                )
            axes.hlines(np.arange(len(self.depths)) + 0.5, -1, len(self.widths), colors.surface)
            axes.vlines(np.arange(len(self.widths)) + 0.5, -1, len(self.depths), colors.surface)
            axes.set_title(title, loc="left")
            axes.tick_params(length=0)
        panels[0].set(xlim=(-0.5, len(self.widths) - 0.5), ylim=(-0.5, len(self.depths) - 0.5))
        panels[0].set_xticks(range(len(self.widths)), map(str, self.widths))
        panels[0].set_yticks(range(len(self.depths)), map(str, self.depths))
        for bottom, left in zip(panels[2:], panels[::2], strict=True):
            bottom.set_xlabel("Beam width")
            left.set_ylabel("Look-ahead")

    def point_at(self, axes: Axes, x: float, y: float) -> Point | None:
        across, up = round(x), round(y)
        inside = 0 <= across < len(self.widths) and 0 <= up < len(self.depths)
        return self.points[up * len(self.widths) + across] if inside else None


def panels_of(sweep: Sweep, in_use: Point | None, as_ratio: bool) -> Panels:
    return (Grid if sweep.range.kind == "search" else Curves)(sweep, in_use, as_ratio)
