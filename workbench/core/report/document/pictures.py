"""A picture as the content of a file."""

import io
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from workbench.core.errors import WorkbenchError
from workbench.core.files import write_bytes
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Picture
from workbench.core.report.figures import dress

DPI, LONGEST_SIDE = 300, 8000  # pixels
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def render(picture: Picture, kind: str) -> bytes:
    """The picture as "svg", "pdf" or "png", in the light colours whatever the window's are."""
    figure = Figure(picture.size, facecolor=LIGHT.surface, layout="constrained")
    picture.draw(figure)
    dress(figure, LIGHT)
    content = io.BytesIO()
    figure.savefig(
        content, format=kind, dpi=min(DPI, LONGEST_SIDE / max(picture.size)), metadata=_UNDATED[kind]
    )
    return content.getvalue()


def save_picture(picture: Picture, path: Path) -> None:
    """Save a picture alone. Its text stays text, and the same picture gives the same file."""
    if (kind := path.suffix.lower()[1:]) not in _UNDATED:
        raise WorkbenchError(f"Cannot draw {path.name}: its name must end in .svg, .pdf or .png.")
    with matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "workbench"}):
        write_bytes(path, render(picture, kind))
