"""Give the window's parts the style sheet one at a time. All at once would stall the window."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from workbench.ui.style.theme import theme


class Restyler(QObject):
    """After a change of theme, restyles what is in sight at once, and each hidden page in a later turn."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._parts: list[QWidget] = []
        self._sheet = theme.style_sheet()
        self._later = QTimer(self, singleShot=True, interval=30)
        self._later.timeout.connect(self._restyle_next)
        theme.restyled.connect(self._follow)

    def add(self, *parts: QWidget) -> None:
        self._parts += parts
        for part in parts:
            self.bring_up_to_date(part)

    def bring_up_to_date(self, part: QWidget) -> None:
        if part.styleSheet() != self._sheet:
            part.setStyleSheet("")  # Qt replaces one sheet by another far slower than it sets the first
            part.setStyleSheet(self._sheet)

    def _follow(self) -> None:
        self._sheet = theme.style_sheet()
        for part in self._parts:
            if part.isVisible():
                self.bring_up_to_date(part)
        self._later.start()

    def _restyle_next(self) -> None:
        if stale := [part for part in self._parts if part.styleSheet() != self._sheet]:
            self.bring_up_to_date(stale[0])
            self._later.start()
