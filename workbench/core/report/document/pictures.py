"""A report's picture as a file's content."""

import io

from matplotlib.figure import Figure

from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Picture
from workbench.core.report.figures import dress

DPI = 300


def render(picture: Picture, kind: str) -> bytes:
    """As "svg" or "png", in the light colours whatever the window's are."""
    figure = Figure(picture.size, facecolor=LIGHT.surface, layout="constrained")
    picture.draw(figure)
    dress(figure, LIGHT)
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=DPI)
    return content.getvalue()
