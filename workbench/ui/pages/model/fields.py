"""A control for each kind of setting, with its one-line explanation."""

import math
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QWidget

from workbench.core.learning.settings import Option
from workbench.ui.widgets.choices import Picker, Segmented
from workbench.ui.widgets.layout import STRETCH, add, column, row
from workbench.ui.widgets.text import Label

WORDS = {"or": "OR", "and": "AND", "naive_bayes": "Naive Bayes", "k2": "K2", "bdeu": "BDeu", "bic": "BIC"}
NOTCHES = 10  # on a scale's slider, to each doubling


class _Number(QDoubleSpinBox):
    """A spin box for any number, whole ones too, since a seed is past the range of Qt's integers."""

    def textFromValue(self, value: float) -> str:
        return f"{value:.{self.decimals()}f}".rstrip("0").rstrip(".") if self.decimals() else f"{value:.0f}"

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(self._localised(text))

    def validate(self, text: str, position: int) -> Any:
        return super().validate(self._localised(text), position)[0], text, position

    def _localised(self, text: str) -> str:
        """Return the text with the locale's decimal mark, so that a point and a comma are both taken."""
        return text.replace(",", ".").replace(".", self.locale().decimalPoint())

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # a passing scroll must not change a setting


class Field(QWidget):
    """The control for one setting. It signals only what the user does."""

    changed = Signal(object)
    released = Signal()

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.option = option
        self.slider: QSlider | None = None
        self.control: QCheckBox | Segmented | Picker | _Number
        layout = column(gap=2)
        if option.kind is bool:
            self.control = QCheckBox(option.title)
            self.control.clicked.connect(self._commit)
        elif option.kind is str:
            choices = [(choice, WORDS.get(choice, choice.capitalize())) for choice in option.choices]
            self.control = (
                Segmented(option.title, choices) if len(choices) == 2 else Picker(option.title, choices, 9)
            )
            self.control.chosen.connect(self._commit)
        else:
            self.control = self._number()
        self.control.setAccessibleDescription(option.help)
        add(layout, self.control if option.kind is bool else row(Label(option.title), STRETCH, self.control))
        if option.kind is float:
            self.slider = QSlider(Qt.Orientation.Horizontal)
            self.slider.setRange(-4 * NOTCHES, 4 * NOTCHES)
            self.slider.setAccessibleName(f"{option.title}, on a logarithmic scale")
            self.slider.valueChanged.connect(
                lambda notch: self.changed.emit(float(f"{2 ** (notch / NOTCHES):.3g}"))
            )
            self.slider.sliderReleased.connect(self.released)
            add(layout, self.slider)
        add(layout, Label(option.help, "hint", wrap=True))
        self.setLayout(layout)

    def _number(self) -> _Number:
        option = self.option
        box = _Number(decimals=3 if option.kind is float else 0)
        box.setKeyboardTracking(False)
        box.setRange((option.low or 0) - option.optional, option.high or 0)
        box.setSingleStep(0.1 if option.kind is float else 1)
        box.setSpecialValueText("any" if option.optional else "")
        box.setFixedWidth(72 if (option.high or 0) <= 1000 else 112)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.setAccessibleName(option.title)
        box.valueChanged.connect(
            lambda value: self._commit(None if value < (option.low or 0) else option.kind(value))
        )
        return box

    def _commit(self, value: Any) -> None:
        self.changed.emit(value)
        self.released.emit()

    def set_value(self, value: Any) -> None:
        self.control.blockSignals(True)
        if isinstance(self.control, QCheckBox):
            self.control.setChecked(value)
        elif isinstance(self.control, _Number):
            number = self.control.minimum() if value is None else value
            if number != self.control.value():  # or what is being typed would be lost
                self.control.setValue(number)
        else:
            self.control.set_value(value)
        self.control.blockSignals(False)
        if self.slider is not None and not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(round(NOTCHES * math.log2(max(value, 1e-3))))
            self.slider.blockSignals(False)
