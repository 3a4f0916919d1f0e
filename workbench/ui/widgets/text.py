"""Labels, buttons and tooltips that show any text as typed."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from workbench.core.phrases import counted as counted


def literal(text: str) -> str:
    """Escape text for buttons, tabs and menus, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    """Escape text for a tooltip, which Qt reads as HTML whenever it looks like it."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on, such as a field's `status`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Label(QLabel):
    """A plain-text label. Its role is display, title, heading, muted, hint, warning or error."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("role", role)


class ElidedLabel(Label):
    """One line that gives way when space is short, with the whole text as its tooltip."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def button(
    text: str, clicked: Callable[[], object] | None = None, role: str = "", tip: str = ""
) -> QPushButton:
    """Return a button. Its role is primary (one to a page), link or quiet."""
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setToolTip(tooltip(tip))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if clicked is not None:
        made.clicked.connect(lambda: clicked())
    return made
