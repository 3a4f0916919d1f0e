"""A graph view's picture as an SVG, PDF or PNG file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from workbench.core.errors import WorkbenchError
from workbench.core.files import write_bytes
from workbench.core.progress import Progress
from workbench.ui.graph.view import GraphView
from workbench.ui.style.theme import theme

PNG_SCALE, PNG_SIDE = 2.5, 5000  # pixels to a unit, and the most on a side


@dataclass(frozen=True)
class Picture:
    """Taken on the window's thread, and saved on any: an item's `draw` touches nothing of its scene."""

    bounds: QRectF
    strokes: list[tuple[QPointF, Callable[[QPainter], None]]]

    @classmethod
    def of(cls, view: GraphView) -> "Picture":
        items = sorted(view.drawn_items(), key=lambda item: item.zValue())
        return cls(view.bounds.adjusted(-8, -8, 8, 8), [(item.pos(), item.draw) for item in items])

    def save(self, path: Path, progress: Progress) -> None:
        size, suffix, buffer = self.bounds.size(), path.suffix.lower(), QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            scale = min(PNG_SCALE, PNG_SIDE / max(size.width(), size.height()))
            image = QImage((size * scale).toSize(), QImage.Format.Format_RGB32)
            self._paint(image, scale, progress)
            image.save(buffer, "PNG")  # type: ignore[call-overload]
        elif suffix == ".svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(buffer)
            svg.setResolution(96)
            svg.setSize(size.toSize())
            svg.setViewBox(QRectF(QPointF(), size))
            self._paint(svg, 1, progress)
        elif suffix == ".pdf":
            pdf, exactly = QPdfWriter(buffer), QPageSize.SizeMatchPolicy.ExactMatch
            pdf.setPageSize(QPageSize(size * 0.75, QPageSize.Unit.Point, "", exactly))
            pdf.setPageMargins(QMarginsF())
            self._paint(pdf, pdf.width() / size.width(), progress)
        else:
            raise WorkbenchError(f"Cannot save {path.name}: a picture's name ends in .svg, .pdf or .png.")
        write_bytes(path, bytes(buffer.data().data()))

    def _paint(self, device: QPaintDevice, scale: float, progress: Progress) -> None:
        with QPainter(device) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            painter.scale(scale, scale)
            painter.translate(-self.bounds.topLeft())
            painter.fillRect(self.bounds.adjusted(-2, -2, 2, 2), QColor(theme.colors.surface))
            for done, (origin, draw) in enumerate(self.strokes):
                progress(done / len(self.strokes))
                painter.save()
                painter.translate(origin)
                draw(painter)
                painter.restore()
