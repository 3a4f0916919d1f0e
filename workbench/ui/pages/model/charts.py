"""What the learners saw, as plots. Each function returns one that fills a figure, and its hover text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.data.variable import Variable
from workbench.core.learning.trace import MultinetTrace, SearchTrace
from workbench.core.model.graph import Graph
from workbench.core.model.model import Member
from workbench.core.report.colors import mix
from workbench.core.report.graph.network import link_strength, link_title
from workbench.core.report.graph.tables import bits
from workbench.ui.pages.model.delta import plain
from workbench.ui.style.theme import theme
from workbench.ui.widgets.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS = 40


@dataclass(frozen=True)
class Chart:
    draw: Callable[[Figure], None]
    caption: str
    hover: Callable[[Axes, float, float], str] | None = None
    rows: Sequence[str | tuple[str, str]] = ()  # what a click on each row selects


def _short(text: str, most: int = 30) -> str:
    """Shorten a name to fit a plot's margin. Hovering gives it whole."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 11]}…{text[-10:]}"


def _name_rows(axes: Axes, labels: Sequence[str], room: int = 14) -> None:
    """Label the rows with texts, since making a tick for each would hold up the window."""
    style = {
        "ha": "right",
        "va": "center",
        "color": theme.colors.muted,
        "size": 7.5 if len(labels) > 28 else 8.5,
    }
    for place, label in enumerate(labels):
        axes.text(0, place, f"{label}  ", style, transform=axes.get_yaxis_transform())
    axes.set(yticks=[], ylim=(max(len(labels), room) - 0.5, -0.5))


def _bars(axes: Axes, values: Sequence[float], fills: Sequence[str]) -> None:
    """Draw the bars as one collection, since a patch for each would hold up the window."""
    from matplotlib.collections import PolyCollection

    boxes = [[(0, y - 0.35), (x, y - 0.35), (x, y + 0.35), (0, y + 0.35)] for y, x in enumerate(values)]
    axes.add_collection(PolyCollection(boxes, facecolors=fills))
    axes.set_xlim(0, 1.04 * max(values, default=0) or 1)


def contributions(trace: SearchTrace, variables: Sequence[Variable], target: int, rows: int) -> Chart:
    """Each candidate's SU, and its consistency contribution against the δ line."""
    uncertainty, contribution, kept = (
        trace.uncertainty[target],
        trace.contribution[target],
        trace.candidates[target],
    )
    ranked = [place for place in np.argsort(-uncertainty, kind="stable").tolist() if place != target]
    leading = set(sorted(ranked, key=lambda place: not kept[place])[:MOST_ROWS])
    shown = [place for place in ranked if place in leading]

    def draw(figure: Figure) -> None:
        from matplotlib.patches import Patch

        colors = theme.colors
        fills = [colors.accent if kept[place] else colors.outline for place in shown]
        left, right = figure.subplots(1, 2)
        _bars(left, uncertainty[shown].tolist(), fills)
        left.set_xlabel("Symmetrical uncertainty (SU)")
        left.locator_params(axis="x", nbins=4)
        _name_rows(left, [_short(variables[place].display_name) for place in shown])
        right.set(ylim=left.get_ylim(), yticks=[], xlabel="Consistency contribution (CC)")
        if trace.delta == 0:
            right.text(
                0.5,
                0.5,
                "Not worked out\nat δ = 0",
                ha="center",
                color=colors.muted,
                transform=right.transAxes,
            )
            right.set_xticks([])
        else:
            values = np.nan_to_num(contribution[shown])
            _bars(right, values.tolist(), fills)
            first = 10.0 ** np.floor(np.log10(1 / max(rows, 1)))
            top = 1.6 * max(values.max(initial=0), trace.delta, 10 * first)
            ticks = [0, *(first * 10**power for power in range(12) if first * 10**power <= top)]
            ticks = ticks[:1] + ticks[1:][:: -1 - (len(ticks) > 4)]
            right.set_xscale("symlog", linthresh=first, linscale=0.8)
            right.set_xticks(ticks, [plain(float(f"{tick:.1g}")) for tick in ticks])
            right.set_xlim(0, top)
            right.minorticks_off()
            right.axvline(trace.delta, color=colors.towards, linewidth=1.4, label=f"δ = {plain(trace.delta)}")
        keys = [
            Patch(color=colors.accent, label="Kept"),
            Patch(color=colors.outline, label="Dropped"),
            *right.lines,
        ]
        figure.legend(handles=keys, loc="outside upper right", ncols=3)

    def hover(axes: Axes, x: float, y: float) -> str:
        if not 0 <= round(y) < len(shown):
            return ""
        place = shown[round(y)]
        verdict, value = "kept" if kept[place] else "dropped", contribution[place]
        text = f"{variables[place].display_name}: {verdict}\nSU {bits(uncertainty[place])}"
        return (
            text if np.isnan(value) else f"{text}\nCC {bits(value)} ({counted(round(value * rows), 'row')})"
        )

    caption = f"{int(kept[ranked].sum()):,} of {len(ranked):,} kept. "
    caption += "They are visited from the bottom up, and each goes if its CC is under δ."
    caption += f" Only {len(shown)} are shown, kept ones by preference." if len(shown) < len(ranked) else ""
    return Chart(draw, caption, hover, [variables[place].name for place in shown])


def heat_maps(trace: MultinetTrace, member: Member, parts: Sequence[int]) -> Chart:
    """M over φ for each pair, a map for each part, in its influence order."""
    orders = [list(member.parts[part].order[:MOST_ROWS]) for part in parts]
    names = [variable.display_name for variable in member.variables]

    def comparison(*cell: int) -> str:
        information, threshold = trace.information[cell], trace.threshold[cell]
        return f"M {bits(information)} {'>' if information > threshold else '≤'} φ {bits(threshold)}"

    def draw(figure: Figure) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        colors = theme.colors
        below, above = (
            [(0, colors.surface), (0.5, colors.outline)],
            [(0.5, mix(colors.accent_soft, colors.accent, 0.3)), (1, colors.accent_strong)],
        )
        shades = LinearSegmentedColormap.from_list("ratio", [*below, *above])
        for axes, part, order in zip(
            figure.subplots(1, len(parts), squeeze=False)[0], parts, orders, strict=True
        ):
            cells = np.ix_(order, order)
            ratio = np.maximum(trace.information[part][cells], 1e-12) / np.maximum(
                trace.threshold[part][cells], 1e-12
            )
            shown = np.ma.masked_where(np.eye(len(order), dtype=bool), np.log10(ratio))
            image = axes.imshow(shown, cmap=shades, vmin=-1, vmax=1, interpolation="nearest", aspect="auto")
            if len(order) * len(parts) > 8:
                axes.scatter(*np.nonzero(shown.filled(0) > 0), s=9, color=colors.surface, linewidths=0)
            else:
                for y, x in np.argwhere(~shown.mask).tolist():
                    ink = colors.on_accent if shown[y, x] > 0.5 else colors.text
                    words = comparison(part, order[y], order[x]).replace(" φ", "\nφ")
                    axes.text(x, y, words, ha="center", va="center", color=ink, fontsize=8.5)
            axes.set_title(_short(f"{names[-1]}: {member.variables[-1].labels[part]}", 60 // len(parts)))
            numbered = [f"{_short(names[node], 26)}  {rank}" for rank, node in enumerate(order, 1)]
            _name_rows(axes, numbered, 0)
            ranks = range(len(order)) if len(order) <= 12 else [0, *range(4, len(order), 5)]
            axes.set_xticks(ranks, [str(rank + 1) for rank in ranks])
            axes.set_box_aspect(1 if len(parts) > 1 else None)
        bar = figure.colorbar(
            image, ax=figure.axes, location="bottom", shrink=0.5, aspect=30, pad=0.02, panchor=False
        )
        bar.set_ticks([-1, 0, 1], labels=["M = φ / 10", "M = φ", "M = 10 φ"])

    def hover(axes: Axes, x: float, y: float) -> str:
        at = axes.figure.axes.index(axes)
        if (
            at >= len(parts)
            or round(x) == round(y)
            or not all(0 <= round(v) < len(orders[at]) for v in (x, y))
        ):
            return ""
        first, second = orders[at][round(y)], orders[at][round(x)]
        return f"{names[first]} and {names[second]}\n{comparison(parts[at], first, second)} bits"

    caption = "Mutual information M against its threshold φ, in influence order. A blue pair passes."
    caption += f" The first {MOST_ROWS} of {len(names) - 1:,} findings are shown." * (
        len(names) - 1 > MOST_ROWS
    )
    return Chart(
        draw, caption, hover, [member.variables[node].name for node in orders[0]] if len(parts) == 1 else ()
    )


def strengths(graph: Graph) -> Chart:
    links = graph.links[:30]
    shares = graph.is_consensus

    def draw(figure: Figure) -> None:
        axes, colors = figure.subplots(), theme.colors
        fills = [colors.accent if graph.outcome in link.pair else colors.outline for link in links]
        _bars(axes, [link.share or link.strength for link in links], fills)
        titles = (
            " → ".join(_short(graph.variables[name].display_name, 24) for name in link.pair) for link in links
        )
        _name_rows(axes, list(titles))
        axes.set_xlabel("Share of the members" if shares else "Strength, in bits")

    def hover(axes: Axes, x: float, y: float) -> str:
        link = links[round(y)] if 0 <= round(y) < len(links) else None
        return f"{link_title(graph, link.pair)}\n{link_strength(graph, link)}" if link else ""

    caption = (
        f"The strongest {len(links)} of {counted(len(graph.links), 'arc')}, with the outcome's in colour."
    )
    return Chart(
        draw, caption if links else "This network has no arcs.", hover, [link.pair for link in links]
    )


def search_steps(trace: SearchTrace) -> Chart:
    runs = sorted(trace.steps[: -1 if trace.rescued else None], key=lambda steps: -steps[-1])
    if trace.rescued:  # the last search went on from the best of the others
        runs[0] += trace.steps[-1]
    best = runs[0]

    def draw(figure: Figure) -> None:
        axes, colors = figure.subplots(), theme.colors
        for number, steps in enumerate(runs[1:30]):
            axes.plot(steps, color=colors.faint, linewidth=1, label="_" if number else "Other searches")
        marker = "o" if len(best) < 80 else ""
        axes.plot(
            best, color=colors.accent, linewidth=2, marker=marker, markersize=3, label="The search kept"
        )
        axes.set(xlabel="Step", ylabel="Score")
        axes.locator_params(axis="x", integer=True)
        axes.yaxis.set_major_formatter(lambda score, _: f"{score:,.0f}".replace("-", "−"))
        axes.grid(axis="y")
        axes.legend(loc="lower right")

    def hover(axes: Axes, x: float, y: float) -> str:
        scores = [steps[round(x)] for steps in runs if 0 <= round(x) < len(steps)]
        return (
            f"Step {round(x)}\nScore {min(scores, key=lambda score: abs(score - y)):,.1f}" if scores else ""
        )

    score = f"{trace.score:,.1f}".replace("-", "−")
    return Chart(
        draw, f"The score after each step; higher fits better. The network kept scores {score}.", hover
    )
