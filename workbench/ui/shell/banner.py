"""The window's own notice."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.ui.widgets.layout import MARGIN, column
from workbench.ui.widgets.notices import NoticeBar


class Banner(NoticeBar):
    """The notice above the page, which stays until dismissed.

    Good news goes by itself, so it is passed on as `news` instead: a page that moved back could take a click
    meant elsewhere.
    """

    news = Signal(str)  # "" once it is over

    def __init__(self, parent: QWidget) -> None:
        super().__init__(closable=True)
        self.setParent(parent)
        self.slot = column(self)
        self._fade = QTimer(self, singleShot=True, interval=6000)
        self._fade.timeout.connect(self.dismiss)
        self.changed.connect(self._place)

    def _place(self) -> None:
        passing = self.level == "success"
        margin = MARGIN if self.message and not passing else 0
        self.slot.setContentsMargins(margin, margin, margin, 0)
        self.news.emit(self.message if passing else "")
        self._fade.stop()
        if passing:
            self.hide()
            self._fade.start()
