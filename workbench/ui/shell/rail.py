"""The strip of page buttons down the window's left side."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QToolButton

from workbench.ui.style.theme import fading_icon, theme
from workbench.ui.widgets.layout import STRETCH, column

PAGES = {
    "start": "Open a table, a model or a sample",
    "data": "Check the table and choose the outcome",
    "model": "See the model",
    "tune": "See what each setting does",
    "validate": "Measure how well the model works",
    "diagnose": "Enter a patient's findings",
    "edit": "Change the network by hand, or add a test from the literature",
}


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self.buttons = {name: self._button(name, tip) for name, tip in PAGES.items()}
        for name, button in self.buttons.items():
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, name=name: self.chosen.emit(name))
        self.share = self._button("share", "Give the model to a clinician, as one file that needs no install")
        self.save = self._button("save", "Save the model or the study, or export the network")
        self.save.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(column(*self.buttons.values(), STRETCH, self.share, self.save, gap=4, margin=4))
        theme.changed.connect(self._tint)

    def _button(self, name: str, tip: str) -> QToolButton:
        button = QToolButton()
        button.setProperty("role", "page")
        button.setText(name.title())
        button.setToolTip(tip)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setIconSize(QSize(22, 22))
        button.setFixedWidth(72)
        return button

    def mark(self, current: str) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name == current)
        self._tint()

    def _tint(self) -> None:
        for name, button in (self.buttons | {"share": self.share, "save": self.save}).items():
            button.setIcon(
                fading_icon(name, theme.colors.accent if button.isChecked() else theme.colors.muted)
            )
