"""The window's own notice."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.ui.widgets.layout import MARGIN, column
from workbench.ui.widgets.notices import NoticeBar

WIDEST = 720


class Banner(NoticeBar):
    """The notice above the page, which stays until dismissed.

    Good news goes by itself, so it floats instead: a page that moved back could take a click meant elsewhere.
    """

    def __init__(self, over: QWidget) -> None:
        super().__init__(closable=True)
        self.setParent(over)
        self._over = over
        self.slot = column()
        self._fade = QTimer(self, singleShot=True, interval=5000)
        self._fade.timeout.connect(self.dismiss)
        self.changed.connect(self.place)

    def place(self) -> None:
        floats = self.level == "success"
        margin = MARGIN if self.message and not floats else 0
        self.slot.setContentsMargins(margin, margin, margin, 0)
        self.slot.removeWidget(self)
        self._fade.stop()
        if not floats:
            self.slot.addWidget(self)
            return
        width = min(self.fontMetrics().horizontalAdvance(self.message) + 100, WIDEST)
        height = self.heightForWidth(width)
        self.setGeometry(
            (self._over.width() - width) // 2, self._over.height() - height - 2 * MARGIN, width, height
        )
        self.raise_()
        self._fade.start()
