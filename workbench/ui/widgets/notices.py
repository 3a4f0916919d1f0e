"""Notices, which appear in place as a sentence with its remedy."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from workbench.ui.style.theme import icon, theme
from workbench.ui.widgets.layout import add, clear, column, row
from workbench.ui.widgets.text import Label, button, restyle

Action = tuple[str, Callable[[], object]]
_LEVELS = {
    "info": ("i", "accent"),
    "success": ("✓", "success"),
    "warning": ("!", "warning"),
    "error": ("×", "danger"),
}


class _Badge(QWidget):
    """The sign that tells a notice's level, as well as its colour does."""

    level = "info"

    def paintEvent(self, event: QPaintEvent) -> None:
        sign, color = _LEVELS[self.level]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(getattr(theme.colors, color)))
            painter.drawEllipse(QRectF(self.rect()))
            font = painter.font()
            font.setPixelSize(11)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(theme.colors.surface))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, sign)


class NoticeBar(QFrame):
    """A sentence with buttons, hidden while empty. `stacked` puts them under it, for narrow panes."""

    changed = Signal()

    def __init__(self, *, closable: bool = False, stacked: bool = False) -> None:
        super().__init__()
        self.level = "info"
        self.buttons: list[QPushButton] = []
        self._badge = _Badge()
        self._badge.setFixedSize(16, 16)
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = row(gap=6)
        if stacked:
            layout = row(self._badge, (column(self._label, row(self._actions, None), gap=4), 1))
        else:
            layout = row(self._badge, (self._label, 1), self._actions)
        if closable:
            close = button("", self.dismiss, "quiet")
            close.setIcon(icon("close"))
            close.setAccessibleName("Dismiss")
            layout.addWidget(close)
        layout.setContentsMargins(10, 5, 6, 5)
        self.setLayout(layout)
        self.hide()

    @property
    def message(self) -> str:
        return self._label.text()

    def say(self, message: str, level: str = "info", *actions: Action) -> None:
        """Show a message as "info", "success", "warning" or "error". An empty one hides the bar."""
        self.level = self._badge.level = level
        restyle(self, "notice", level)
        self._label.setText(message)
        self.setAccessibleName(message)
        clear(self._actions)
        self.buttons = [button(text, clicked) for text, clicked in actions]
        add(self._actions, *self.buttons)
        self.update()
        # With no parent yet, showing it would open a window of its own.
        if not message or self.parentWidget() is not None:
            self.setVisible(bool(message))
        else:
            self.setAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide, False)
        self.changed.emit()

    def dismiss(self) -> None:
        self.say("")


class NoticeList(QWidget):
    """Several notices, one under another. It takes no room while it has none."""

    def __init__(self, *, stacked: bool = False) -> None:
        super().__init__()
        self.bars: list[NoticeBar] = []
        self._stacked = stacked
        self._column = column(gap=4)
        self.setLayout(self._column)
        self.hide()

    @property
    def messages(self) -> list[str]:
        return [bar.message for bar in self.bars]

    def add(self, message: str, level: str = "info", *actions: Action) -> NoticeBar:
        bar = NoticeBar(stacked=self._stacked or len(actions) > 2)
        self._column.addWidget(bar)
        bar.say(message, level, *actions)
        self.bars.append(bar)
        self.show()
        return bar

    def clear(self) -> None:
        clear(self._column)
        self.bars = []
        self.hide()
