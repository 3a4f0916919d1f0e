"""The key below a graph."""

from collections.abc import Sequence

from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.core.report.graph.drawing import Entry
from workbench.core.report.graph.key import LINE, key_shapes
from workbench.ui.graph.painter import paint, text_width
from workbench.ui.style.theme import theme


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.setFixedHeight(LINE)

    def set_entries(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.setAccessibleName("Key: " + ", ".join(text for _, text in entries))
        self.resizeEvent(None)
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.setFixedHeight(int(key_shapes(self.entries, self.width(), theme.colors, text_width)[1]))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter, key_shapes(self.entries, self.width(), theme.colors, text_width)[0])
