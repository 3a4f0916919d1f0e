"""A risk score's curves and its loss against size, drawn for the window, figures and reports."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text
from workbench.core.data.variable import NOT_RECORDED, Variable
from workbench.core.diagnosis.adjusted import scored_class
from workbench.core.diagnosis.points import Band, bands
from workbench.core.model.model import Model
from workbench.core.phrases import counted, shortened
from workbench.core.report.colors import LIGHT, Colors, mix
from workbench.core.report.document.blocks import Picture
from workbench.core.report.score.points import POINTS_PER_NAT, SCALE, signed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_CURVES, MOST_OUTCOMES = 36, 6
_MOST_LABELS, _MOST_UPRIGHT = 24, 8
# Inches: the scale at the left, a number's panel, the gap between panels, and a row's parts.
_SCALE, _NUMBER, _GAP, _TITLE, _PLOT, _TICKS, _SLANTED, _KEY = 0.52, 1.75, 0.2, 0.3, 1.2, 0.14, 0.85, 0.3
_LETTER = 0.062  # the width of a label's letter
_STRIP = 0.17  # the share of a panel's height that holds the patients


@dataclass(frozen=True, eq=False)
class Panel:
    """One finding's place in the picture, with its points for each outcome on show."""

    variable: Variable
    bands: list[Band]
    narrow: bool = False  # its labels have no room to stand upright

    @property
    def knots(self) -> Floats:
        return np.array(self.bands[0].curve.knots)

    @cached_property
    def states(self) -> NDArray[np.intp]:
        """The states that are drawn: of very many labels, the commonest."""
        counts = np.array(self.variable.counts[: len(self.variable.labels)])
        most = len(counts) if self.variable.is_number else _MOST_LABELS
        return np.sort(np.argsort(-counts, kind="stable")[:most])

    @property
    def slanted(self) -> bool:
        return not self.variable.is_number and (self.narrow or len(self.states) > _MOST_UPRIGHT)

    @cached_property
    def labels(self) -> list[str]:
        labels = [""] if self.variable.is_number else [self.variable.labels[state] for state in self.states]
        if self.slanted:
            return [shortened(label, 14) for label in labels]
        return [
            "\n".join(
                shortened(line, 14)
                for line in textwrap.wrap(label, 11, max_lines=3, break_long_words=False, placeholder="…")
            )
            for label in labels
        ]

    @cached_property
    def title(self) -> str:
        return " ".join(self.variable.name_and_unit.split())

    @property
    def gaps(self) -> str:
        """The points for having no value, where they move the whole curve off 0."""
        counts, points = self.variable.counts, POINTS_PER_NAT * self.bands[0].unrecorded
        share = counts[-1] / sum(counts)
        shifts = len(self.bands) == 1 and abs(points) * share >= 1 - share
        return f"{NOT_RECORDED} ({share:.0%}): {signed(points)}" if shifts else ""

    @cached_property
    def width(self) -> float:
        """The least width, in inches."""
        letters = max(len(line) for label in self.labels for line in label.split("\n"))
        each = 0.17 if self.slanted else max(0.36, _LETTER * letters + 0.08)
        titled = min(0.082 * len(self.title), 1.5 * _NUMBER)
        return max(_NUMBER if self.variable.is_number else each * len(self.states), titled, 0.9)

    def describe(self, x: float) -> str:
        """The points at a place on the panel's axis, in words."""
        variable = self.variable
        if variable.is_number:
            x = round(x) if variable.whole else float(f"{x:.3g}")
            at, value = np.interp(x, self.knots, self.states), f"{cell_text(x)} {variable.unit}".strip()
        else:
            at = self.states[min(max(round(x), 0), len(self.states) - 1)]
            value = f"{variable.labels[at]} ({counted(variable.counts[at], 'patient')})"
        lines = []
        for band in self.bands:
            points, low, high = (
                signed(POINTS_PER_NAT * np.interp(at, np.arange(len(each)), each))
                for each in (band.points, band.low, band.high)
            )
            lines.append(f"{points} points (95% interval {low} to {high})")
        return "\n".join([f"{variable.display_name} = {value}", *lines])


class Curves:
    """A score's curves for some outcomes, in rows of panels that share one scale."""

    def __init__(self, model: Model, outcomes: Sequence[int] = (), most: int | None = MOST_CURVES) -> None:
        """By default the outcomes are the positive one of two, or the commonest few of more."""
        self.model = model
        commonest = np.argsort(model.outcome.counts)[-MOST_OUTCOMES:]
        usual = [scored_class(model)] if len(model.classes) == 2 else sorted(commonest.tolist())
        self.outcomes = list(outcomes) or usual
        by_finding = zip(*(bands(model, outcome)[:most] for outcome in self.outcomes), strict=True)
        self.panels = [
            Panel(model.findings[model.index[each[0].curve.finding]], list(each)) for each in by_finding
        ]

    @property
    def caption(self) -> str:
        model, score = self.model, self.model.score
        assert score is not None
        if not self.panels:
            return "No finding earned a place in the score, so every patient gets the prevalence."
        label = model.classes[self.outcomes[0]]
        what = model.outcome.phrase(label) if len(self.outcomes) == 1 else "each outcome"
        said = f"Points for {what}, with 95% bands. {SCALE} Grey shows where the patients are."
        if weaker := len(score.curves) - len(self.panels):
            said += f" Not drawn: {counted(weaker, 'weaker finding')}."
        titles = (
            [model.findings[model.index[name]].display_name for name in pair.findings] for pair in score.pairs
        )
        if pairs := [" with ".join(pair) for pair in titles]:
            said += f" Pairs add further points: {'; '.join(pairs)}."
        return said

    def height(self, width: float) -> float:
        """The picture's height at this width, in inches."""
        return max(_KEY * (len(self.outcomes) > 1) + sum(map(_row_height, self._rows(width))), 0.5)

    def top_of(self, finding: str, width: float) -> float | None:
        """How far down the picture a finding's row starts, in inches."""
        rows = self._rows(width)
        places = [
            place for place, row in enumerate(rows) if any(each.variable.name == finding for each in row)
        ]
        return sum(map(_row_height, rows[: places[0]])) if places else None

    def _rows(self, width: float) -> list[list[Panel]]:
        rows: list[list[Panel]] = []
        for panel in self.panels:
            if panel.width > 1.1 * (width - _SCALE - _GAP):
                panel = replace(panel, narrow=True)
            if rows and sum(each.width + _GAP for each in (*rows[-1], panel)) <= width - _SCALE:
                rows[-1].append(panel)
            else:
                rows.append([panel])
        return rows

    def draw(self, figure: "Figure", colors: Colors = LIGHT) -> None:
        """Give the figure an axes for each panel, in order."""
        figure.set_layout_engine("none")
        if not self.panels:
            return
        width, height = figure.get_size_inches()
        many, rows = len(self.outcomes) > 1, self._rows(width)
        inks = [colors.series[each % len(colors.series)] if many else colors.accent for each in self.outcomes]
        top, limits = height - _KEY * many, self._limits()
        for row in rows:
            room, wanted = width - _SCALE - _GAP * len(row), sum(panel.width for panel in row)
            left, stretch = _SCALE, min(room / wanted, 1.4 if row is rows[-1] else 2.0)
            for panel in row:
                box = (
                    left / width,
                    (top - _TITLE - _PLOT) / height,
                    panel.width * stretch / width,
                    _PLOT / height,
                )
                axes = figure.add_axes(box)
                _draw_scale(axes, limits, colors, labelled=panel is row[0])
                axes.set_title(
                    shortened(panel.title, round(panel.width * stretch / 0.075)),
                    loc="left",
                    size=9.2,
                    weight="bold",
                    pad=4,
                )
                (_draw_number if panel.variable.is_number else _draw_labels)(axes, panel, inks, colors)
                axes.text(0, 0.97, panel.gaps, transform=axes.transAxes, va="top", size=7.8, c=colors.muted)
                left += panel.width * stretch + _GAP
            top -= _row_height(row)
        if many:
            keys = [figure.axes[0].plot([], [], color=ink, linewidth=2.5)[0] for ink in inks]
            names = [shortened(self.model.classes[each], 16) for each in self.outcomes]
            figure.legend(
                keys,
                names,
                loc="upper left",
                ncols=len(names),
                fontsize=8.5,
                handlelength=1.2,
                columnspacing=1.2,
            )

    def _limits(self) -> tuple[float, float]:
        """The range of the points. A wide band may run off it, and so flattens no curve."""
        drawn = [(band, panel.states) for panel in self.panels for band in panel.bands]
        points = np.concatenate([band.points[states] for band, states in drawn])
        ends = np.concatenate([end[states] for band, states in drawn for end in (band.low, band.high)])
        spare = 0.3 * np.ptp(points)
        low, high = max(ends.min(), points.min() - spare), min(ends.max(), points.max() + spare)
        return min(low * POINTS_PER_NAT, -5), max(high * POINTS_PER_NAT, 5)


def _row_height(row: list[Panel]) -> float:
    lines = max(1 + label.count("\n") for panel in row for label in panel.labels)
    return _TITLE + _PLOT + (_SLANTED if any(panel.slanted for panel in row) else _TICKS * (lines + 1))


def _draw_scale(axes: "Axes", limits: tuple[float, float], colors: Colors, labelled: bool) -> None:
    low, high = limits
    step = next(
        each for power in count() for each in 10**power * np.array([5, 10, 20]) if (high - low) / each <= 7
    )
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    axes.set_ylim(low - (high - low) * (_STRIP + 0.02) / (1 - _STRIP), high + 0.03 * (high - low))
    axes.hlines(
        ticks,
        0,
        1,
        [colors.faint if tick == 0 else colors.border for tick in ticks],
        linewidth=0.7,
        transform=axes.get_yaxis_transform(),
        zorder=0,
    )
    axes.set_yticks(ticks if labelled else [], [signed(tick) for tick in ticks] if labelled else [])
    axes.set_ylabel("Points" * labelled, labelpad=1)
    axes.tick_params(length=0, labelsize=7.8)
    axes.spines["left"].set_visible(False)


def _draw_number(axes: "Axes", panel: Panel, inks: Sequence[str], colors: Colors) -> None:
    knots, variable = panel.knots, panel.variable
    middles = (knots[1:] + knots[:-1]) / 2  # each patient is counted at the nearest knot
    edges = np.array([2 * knots[0] - middles[0], *middles, 2 * knots[-1] - middles[-1]])
    density = np.array(variable.counts[: len(knots)]) / np.maximum(np.diff(edges), np.ptp(edges) / 200)
    axes.stairs(
        _STRIP * density / density.max(),
        edges,
        fill=True,
        color=_grey(colors),
        transform=axes.get_xaxis_transform(),
    )
    for band, ink in zip(panel.bands, inks, strict=True):
        axes.fill_between(
            knots, band.low * POINTS_PER_NAT, band.high * POINTS_PER_NAT, color=ink, alpha=0.17, linewidth=0
        )
        axes.plot(knots, band.points * POINTS_PER_NAT, color=ink, linewidth=2, solid_capstyle="round")
    margin = np.ptp(knots) * 0.04
    axes.set_xlim(knots[0] - margin, knots[-1] + margin)
    axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10], integer=variable.whole)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")


def _draw_labels(axes: "Axes", panel: Panel, inks: Sequence[str], colors: Colors) -> None:
    states, places = panel.states, np.arange(len(panel.states))
    counts = np.array(panel.variable.counts)[states]
    axes.bar(
        places, _STRIP * counts / counts.max(), 0.7, color=_grey(colors), transform=axes.get_xaxis_transform()
    )
    shifts = (np.arange(len(inks)) - (len(inks) - 1) / 2) * 0.6 / len(inks)
    for band, ink, shift in zip(panel.bands, inks, shifts, strict=True):
        low, high, points = (each[states] * POINTS_PER_NAT for each in (band.low, band.high, band.points))
        axes.vlines(places + shift, low, high, ink, linewidth=9 / len(inks) ** 0.7, alpha=0.22)
        axes.plot(places + shift, points, "o", color=ink, markersize=5.5 if len(inks) == 1 else 3.5)
    slant: dict[str, Any] = (
        {"rotation": 55, "ha": "right", "rotation_mode": "anchor"} if panel.slanted else {}
    )
    axes.set_xticks(places, panel.labels, **slant)
    axes.set_xlim(-0.5, len(states) - 0.5)


def _grey(colors: Colors) -> str:
    return mix(colors.border, colors.outline, 0.7)


def draw_sizes(figure: "Figure", model: Model, colors: Colors = LIGHT) -> None:
    """Held-out log loss against the number of findings, with the score's own size marked."""
    assert model.score is not None
    sizes, losses, errors = np.array([(each.findings, each.loss, each.error) for each in model.score.sizes]).T
    kept, axes = len(model.score.curves), figure.subplots()
    axes.fill_between(sizes, losses - errors, losses + errors, color=colors.accent, alpha=0.17, linewidth=0)
    axes.plot(sizes, losses, "o-", color=colors.accent, linewidth=1.6, markersize=3)
    here = kept, float(np.interp(kept, sizes, losses))
    axes.axvline(kept, color=colors.towards, linewidth=0.8, linestyle=":")
    axes.plot(*here, "o", color=colors.towards, markersize=8, markeredgecolor=colors.surface)
    side = "right" if kept > 0.6 * sizes[-1] else "left"
    top = axes.get_xaxis_transform()
    axes.text(
        kept, 0.97, f" {kept} kept ", transform=top, ha=side, va="top", color=colors.towards, weight="bold"
    )
    axes.set(xlabel="Findings in the score", ylabel="Held-out log loss")
    axes.locator_params("x", integer=True, nbins=6)
    axes.locator_params("y", nbins=4)


def curves_picture(model: Model, width: float = 7.0) -> Picture:
    curves = Curves(model)
    return Picture(curves.caption, curves.draw, (width, curves.height(width)))


def sizes_picture(model: Model) -> Picture:
    caption = "Log loss on held-out patients, by the number of findings. The band is one standard error."
    return Picture(caption, lambda figure: draw_sizes(figure, model), (4.5, 2.6))
