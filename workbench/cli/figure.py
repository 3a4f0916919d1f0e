"""A model's graph as SVG, PDF or PNG, drawn by matplotlib so that no display is needed."""

import math
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path as Curve
from matplotlib.textpath import text_to_path

from workbench.core.errors import WorkbenchError
from workbench.core.files import replacing
from workbench.core.formats.networks.naming import printable
from workbench.core.model.graph import Graph, legible_share, model_graph
from workbench.core.model.layout import Layout, Point, Route, lay_out, spread
from workbench.core.model.model import Model
from workbench.core.phrases import counted
from workbench.core.report.colors import LIGHT
from workbench.core.report.model_card import method
from workbench.core.report.wording import percent

# Lengths are in points.
_FONT, _LINE, _MARGIN, _LEAST_WIDTH = 10, 12.5, 14, 430
_LONGEST_SIDE = 8000  # of a PNG, in pixels
# Names are text, not formulas, and stay text in SVG and PDF. The same model gives the same file.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "workbench",
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}


def save_figure(model: Model, path: Path, *, whole: bool = False) -> list[str]:
    """Draw the nodes that are linked to the outcome. Returns notes on what is left out."""
    suffix = path.suffix.lower()
    if suffix not in _UNDATED:
        raise WorkbenchError(f"Cannot draw {path.name}: its name must end in .svg, .pdf or .png.")
    graph, caption, notes = model_graph(model), [method(model)], []
    if not whole and (share := legible_share(graph)):
        graph = graph.shared_by(share)
        caption.append(f"Arcs held by at least {percent(share)} of them")
    elif model.members[0].is_multinet and len(model.members) == 1:
        caption.append("The union of the outcomes' networks")
    names = graph.linked if whole else graph.opening()
    if len(names) < len(graph.linked):
        caption.append(f"The {len(names)} nodes nearest the outcome, of {len(graph.linked):,} linked")
        notes.append("The figure shows the outcome's neighbourhood. Add --whole for every linked node.")
    if graph.unlinked:
        caption.append(f"Not linked, and not shown: {counted(len(graph.unlinked), 'finding')}")
    caption.append("Tinted: the outcome's Markov blanket. Wider arcs are stronger.")

    with mpl.rc_context(), warnings.catch_warnings(record=True) as caught:
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.simplefilter("always")
        figure = _draw(graph, names, ". ".join(caption))
        dpi = min(200, _LONGEST_SIDE / max(figure.get_size_inches()))
        with replacing(path) as draft:
            figure.savefig(draft, format=suffix[1:], dpi=dpi, metadata=_UNDATED[suffix])
    if suffix != ".svg" and any("missing from font" in str(warning.message) for warning in caught):
        notes.append("Some names have letters that the figure's font lacks. An .svg file will show them.")
    return notes


def _draw(graph: Graph, names: list[str], caption: str) -> Figure:
    texts = [_wrapped(graph.variables[name].display_name) for name in names]
    sizes = [_box(lines, name == graph.outcome) for name, lines in zip(names, texts, strict=True)]
    links, place = graph.among(names), {name: node for node, name in enumerate(names)}
    arcs = [(place[link.parent], place[link.child]) for link in links]
    layout = None
    if graph.positions.keys() >= set(names):
        layout = spread([graph.positions[name] for name in names], sizes, arcs)
    layout = layout or lay_out(sizes, arcs)
    axes = _page(layout, sizes, caption)

    strongest = max((link.strength for link in links), default=0) or 1
    for link, route in zip(links, layout.routes, strict=True):
        _arrow(axes, route, 0.6 + 2.2 * math.sqrt(max(link.strength, 0) / strongest))
    blanket = set(graph.blanket)
    for name, lines, (x, y), (width, height) in zip(names, texts, layout.centres, sizes, strict=True):
        is_outcome = name == graph.outcome
        fill = LIGHT.accent if is_outcome else LIGHT.accent_soft if name in blanket else LIGHT.surface
        edge = LIGHT.accent if is_outcome or name in blanket else LIGHT.outline
        corner, rounded = (x - width / 2, y - height / 2), "round,pad=0,rounding_size=5"
        axes.add_artist(FancyBboxPatch(corner, width, height, rounded, fc=fill, ec=edge, lw=0.8, zorder=2))
        ink, weight = (LIGHT.on_accent, "bold") if is_outcome else (LIGHT.text, "normal")
        axes.text(x, y, "\n".join(lines), size=_FONT, color=ink, weight=weight, ha="center", va="center")
    assert isinstance(axes.figure, Figure)
    return axes.figure


def _wrapped(name: str) -> list[str]:
    """Only a very long word is broken. A long name gets longer lines as well as more."""
    longest = min(40, max(map(len, name.split()), default=0))
    return textwrap.wrap(printable(name), max(22, longest, math.isqrt(8 * len(name)))) or [" "]


def _box(lines: list[str], bold: bool) -> Point:
    font = FontProperties(size=_FONT, weight="bold" if bold else "normal")
    width = max(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] for line in lines)
    return round(max(width + 20, 36)), len(lines) * _LINE + 12


def _page(layout: Layout, sizes: list[Point], caption: str) -> Axes:
    """Axes in points, y downward, that hold the layout with the caption below it."""
    points = [point for route in layout.routes for point in route]
    for (x, y), (width, height) in zip(layout.centres, sizes, strict=True):
        points += [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
    xs, ys = zip(*points, strict=True)
    width = max(max(xs) - min(xs), _LEAST_WIDTH) + 2 * _MARGIN
    lines = textwrap.wrap(caption, int((width - 2 * _MARGIN) / 4.5))
    height = max(ys) - min(ys) + 3 * _MARGIN + 10 * len(lines)
    left, top = (min(xs) + max(xs) - width) / 2, min(ys) - _MARGIN
    axes = Figure((width / 72, height / 72), facecolor=LIGHT.surface).add_axes((0, 0, 1, 1))
    axes.set(xlim=(left, left + width), ylim=(top + height, top))
    axes.set_axis_off()
    axes.text(left + _MARGIN, max(ys) + _MARGIN, "\n".join(lines), size=8, color=LIGHT.muted, va="top")
    return axes


def _arrow(axes: Axes, route: Route, width: float) -> None:
    """The line stops under the head, so that a wide one does not blunt it."""
    *body, tip = (complex(*point) for point in route)
    before = next((point for point in reversed(body) if abs(tip - point) > 1), tip - 1j)
    head = (tip - before) / abs(tip - before) * (5 + 1.5 * width)
    line = [*body[:-1], body[-1] - head / 2, tip - 0.8 * head]
    codes = [Curve.MOVETO] + [Curve.CURVE4] * len(body)
    curve = Curve([(point.real, point.imag) for point in line], codes)
    axes.add_artist(PathPatch(curve, fill=False, ec=LIGHT.faint, lw=width))
    corners = (tip, tip - head * (1 + 0.4j), tip - head * (1 - 0.4j))
    axes.add_artist(Polygon([(point.real, point.imag) for point in corners], fc=LIGHT.faint, lw=0))
