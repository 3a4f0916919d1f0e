"""A model's network as a picture for a document or a file. matplotlib paints it, so it needs no display."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform

from workbench.core.formats.networks.naming import printable
from workbench.core.model.graph import legible_share, model_graph
from workbench.core.model.layout import lay_out, spread
from workbench.core.model.model import Model
from workbench.core.phrases import counted
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Picture
from workbench.core.report.graph.arcs import arc_shapes
from workbench.core.report.graph.key import key_shapes
from workbench.core.report.graph.network import Marks, is_tangled, network_drawing, network_key
from workbench.core.report.graph.nodes import node_box, node_contents, node_size
from workbench.core.report.graph.ring import ring_layout
from workbench.core.report.graph.shapes import Arrow, Box, Shape
from workbench.core.report.model_card import method
from workbench.core.report.wording import percent

INCH, POINT = 96, 0.75  # pixels to an inch, and points to a pixel
MARGIN, LEAST_WIDTH = 16, 520


def network_picture(model: Model, *, whole: bool = False, titled: bool = False) -> Picture:
    """The nodes linked to the outcome or, of a large graph that is not wanted `whole`, the nearest.

    The caption says what is left out. A `titled` picture also holds it, after the key.
    """
    graph, caption = model_graph(model), [method(model)]
    if not whole and (share := legible_share(graph)):
        graph = graph.shared_by(share)
        caption.append(f"Arcs held by at least {percent(share)} of them")
    elif model.members[0].is_multinet and len(model.members) == 1:
        caption.append("The union of the outcomes' networks")
    names = graph.linked if whole else graph.opening()
    drawing = network_drawing(graph, names, Marks())
    if len(names) < len(graph.linked):
        caption.append(f"The {len(names)} nodes nearest the outcome, of {len(graph.linked):,} linked")
    if len(drawing.arcs) < (count := len(graph.among(names))):
        caption.append(f"The strongest {len(drawing.arcs):,} of {count:,} arcs")
    if graph.unlinked:
        caption.append(f"Not linked, and not shown: {counted(len(graph.unlinked), 'finding')}")

    sizes, arcs = [node_size(node, _measure) for node in drawing.nodes], drawing.numbered_arcs()
    layout = ring_layout(sizes, arcs) if is_tangled(graph, drawing) else None
    if layout is None and graph.positions.keys() >= set(names):
        layout = spread([graph.positions[node.name] for node in drawing.nodes], sizes, arcs)
    layout = layout or lay_out(sizes, arcs)
    centres, halves = np.array(layout.centres), np.array(sizes) / 2
    points = np.vstack([centres - halves, centres + halves, *layout.routes])
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    width = max(right - left, LEAST_WIDTH)
    left = (left + right - width) / 2
    entries = network_key(graph, drawing, Marks()) + [("", f"{part}.") for part in caption] * titled
    key, key_height = key_shapes(entries, width, LIGHT, _measure)
    end = bottom + 2 * MARGIN + key_height

    def draw(figure: Figure) -> None:
        def at(x: float, y: float) -> Transform:
            inches = Affine2D().translate(x - left + MARGIN, y - end).scale(1 / INCH, -1 / INCH)
            return inches + figure.dpi_scale_trans

        figure.set_layout_engine("none")
        for arc, route in sorted(
            zip(drawing.arcs, layout.routes, strict=True), key=lambda pair: pair[0].layer
        ):
            paint(figure, at(0, 0), arc_shapes(arc, route, LIGHT))
        for node, size, centre in zip(drawing.nodes, sizes, layout.centres, strict=True):
            paint(
                figure,
                at(*centre),
                [node_box(node, size, LIGHT), *node_contents(node, size, LIGHT, _measure)],
            )
        paint(figure, at(left, bottom + MARGIN), key)

    return Picture(". ".join(caption) + ".", draw, ((width + 2 * MARGIN) / INCH, (end - top + MARGIN) / INCH))


def paint(figure: Figure, transform: Transform, shapes: Iterable[Shape]) -> None:
    looks: dict[str, Any]
    for shape in shapes:
        if isinstance(shape, Box):
            style = BoxStyle("round", pad=0, rounding_size=shape.radius)
            looks = {"fc": shape.fill or "none", "ec": shape.edge or "none", "lw": shape.edge_width * POINT}
            figure.add_artist(FancyBboxPatch(shape[:2], *shape[2:4], style, transform=transform, **looks))
        elif isinstance(shape, Arrow):
            curve = Path(shape.line, [Path.MOVETO] + [Path.CURVE4] * (len(shape.line) - 1))
            looks = {"ec": shape.color, "lw": shape.width * POINT, "ls": "--" if shape.dashed else "-"}
            figure.add_artist(PathPatch(curve, fill=False, transform=transform, **looks))
            if shape.head:
                figure.add_artist(Polygon(shape.head, fc=shape.color, lw=0, transform=transform))
        else:
            looks = {"color": shape.color, "font": _font(shape.size, shape.bold), "ha": shape.align}
            figure.text(
                shape.x, shape.y + 0.35 * shape.size, printable(shape.text), transform=transform, **looks
            )


def _font(size: int, bold: bool) -> FontProperties:
    return FontProperties(size=size * POINT, weight="bold" if bold else "normal")


@lru_cache(maxsize=5000)
def _measure(text: str, size: int, bold: bool) -> float:
    return text_to_path.get_text_width_height_descent(printable(text), _font(size, bold), False)[0] / POINT
