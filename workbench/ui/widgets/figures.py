"""The matplotlib side of a plot: build, render, save, and read values back."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from workbench.core.files import write_bytes
from workbench.core.report.colors import Colors
from workbench.core.report.figures import dress

DPI = 96
REACH = 14  # how near, in points on the screen, the pointer must be to a line's point


def build(draw: Callable[[Figure], object], width: int, height: int, scale: float, colors: Colors) -> Figure:
    figure = Figure((width / DPI, height / DPI), DPI * scale, facecolor=colors.surface, layout="constrained")
    FigureCanvasAgg(figure)
    draw(figure)
    return figure


def render(figure: Figure, colors: Colors) -> tuple[bytes, int, int]:
    """RGBA pixels, with their width and height."""
    dress(figure, colors)
    canvas: Any = figure.canvas
    canvas.draw()
    pixels = canvas.buffer_rgba()
    return bytes(pixels), pixels.shape[1], pixels.shape[0]


def save(figure: Figure, colors: Colors, path: Path) -> None:
    dress(figure, colors)
    content = io.BytesIO()
    figure.savefig(content, format=path.suffix[1:].lower(), dpi=200)
    write_bytes(path, content.getvalue())


def describe(axes: Axes, x: float, y: float) -> str:
    """The value of the image cell, bar or line point under the pointer."""
    for image in axes.images:
        cells: Any = image.get_array()
        at = round(y), round(x)
        if cells.ndim == 2 and 0 <= at[0] < cells.shape[0] and 0 <= at[1] < cells.shape[1]:
            return "" if cells[at] is np.ma.masked else f"{cells[at]:.4g}"
    for bars in axes.containers:
        for bar, value in zip(bars, getattr(bars, "datavalues", ()), strict=False):
            if bar.get_bbox().contains(x, y):
                return _named(str(bars.get_label()), f"{value:.4g}")
    pointer = axes.transData.transform((x, y))
    nearest, text = REACH * axes.figure.dpi / DPI, ""
    for line in axes.lines:
        points = np.asarray(line.get_xydata(), dtype=float)
        if line.get_transform() is not axes.transData or not len(points):
            continue
        distances = np.nan_to_num(np.hypot(*(axes.transData.transform(points) - pointer).T), nan=np.inf)
        if distances.min() < nearest:
            nearest, (across, up) = distances.min(), points[distances.argmin()]
            values = f"{axes.get_xlabel() or 'x'}: {across:.4g}\n{axes.get_ylabel() or 'y'}: {up:.4g}"
            text = _named(str(line.get_label()), values)
    return text


def _named(label: str, values: str) -> str:
    return values if label.startswith("_") else f"{label}\n{values}"
