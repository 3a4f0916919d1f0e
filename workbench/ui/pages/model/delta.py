"""The δ control. δ acts in steps of 1/N, so its slider stops only at whole numbers of rows."""

import math
from decimal import ROUND_FLOOR, Decimal

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractSlider, QCheckBox, QLineEdit, QSlider, QWidget

from workbench.core.data.cells import parse_number
from workbench.core.learning.settings import Option
from workbench.ui.widgets.layout import STRETCH, column, row
from workbench.ui.widgets.text import Label, counted, restyle, tooltip

STEPS, FIRST = 1000, 70  # slider positions; those before the first row's are δ = 0
TOP_SHARE = 0.1  # a larger δ can be typed
STOPS = 40


def rows_needed(delta: float, rows: int) -> int:
    """How many rows a finding must settle to stay."""
    return math.ceil(Decimal(repr(delta)) * rows)


def delta_for(needed: int, rows: int) -> float:
    """The shortest decimal that asks for this many rows."""
    exact = Decimal(needed) / rows
    floors = (exact.quantize(Decimal(10) ** -digits, ROUND_FLOOR) for digits in range(18))
    return next(float(floor) for floor in floors if rows_needed(float(floor), rows) == needed)


def plain(number: float) -> str:
    return np.format_float_positional(number, trim="-")


class DeltaControl(QWidget):
    changed = Signal(object)  # a number, or "auto"
    released = Signal()

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._option = option
        self._value, self._rows, self._stops = float(option.default), 0, [0, 1]
        self.field = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.field.setFixedWidth(92)
        self.field.setAccessibleName("δ")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(STEPS)
        self.slider.setAccessibleName("δ, on a logarithmic scale")
        self.auto = QCheckBox("Choose δ for me")
        self.auto.setToolTip(tooltip("By cross-validation inside the training rows."))
        self.hint = Label(option.help, "hint", wrap=True)
        self.hint.setMinimumHeight(2 * self.fontMetrics().height())
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setToolTip(tooltip(option.help))
        self.setLayout(
            column(row(Label(option.title), STRETCH, self.field), self.slider, self.hint, self.auto, gap=2)
        )
        self.slider.actionTriggered.connect(self._slide)
        self.slider.sliderReleased.connect(self._release)
        self.field.editingFinished.connect(self._typed)
        self.auto.clicked.connect(lambda auto: self.changed.emit("auto" if auto else self._value))

    def set_value(self, delta: float | str, rows: int, chosen: float | None) -> None:
        """Show a δ. `chosen` is the one that "auto" came to, once that is known."""
        if rows != self._rows:
            top = min(max(rows * TOP_SHARE, 10), rows) or 1
            self._rows, self._stops = (
                rows,
                [0, *np.unique(np.geomspace(1, top, STOPS).round()).astype(int).tolist()],
            )
        auto = isinstance(delta, str)
        before, self._value = (
            self._value,
            (self._value if chosen is None else chosen) if auto else float(delta),
        )
        self.auto.setChecked(auto)
        self.slider.setEnabled(self._rows > 0)
        if self._value != before or not self.field.isModified():
            self.field.setText(plain(self._value))
            restyle(self.field, "status", "")
        needed = rows_needed(self._value, self._rows)
        if not self.slider.isSliderDown():
            self.slider.setValue(self._position(needed))
        restyle(self.hint, "role", "hint")
        if auto and chosen is None:
            self.hint.setText("To be chosen by cross-validation.")
        elif self._rows and needed:
            self.hint.setText(
                f"A finding stays if it settles {counted(needed, 'row')} or more of {self._rows:,}."
            )
        else:
            self.hint.setText("At 0, no finding is dropped." if self._rows else self._option.help)

    def _position(self, needed: int) -> int:
        if needed == 0:
            return 0
        return round(FIRST + (STEPS - FIRST) * min(math.log(needed) / math.log(max(self._stops[-1], 2)), 1))

    def _slide(self, action: int) -> None:
        """Move δ: stop by stop for keys and the wheel, and to the nearest stop for a drag."""
        step = QAbstractSlider.SliderAction
        position, needed = self.slider.sliderPosition(), rows_needed(self._value, self._rows)
        if self.slider.isSliderDown() or step(action) in (step.SliderToMinimum, step.SliderToMaximum):
            stop = min(self._stops, key=lambda stop: abs(self._position(stop) - position))
        elif position == self.slider.value():
            return
        else:
            up = position > self.slider.value()
            onward = (
                [s for s in self._stops if s > needed] if up else [s for s in self._stops[::-1] if s < needed]
            )
            page = step(action) in (step.SliderPageStepAdd, step.SliderPageStepSub)
            stop = [needed, *onward[: 4 if page else 1]][-1]
        if not self.slider.isSliderDown():
            self.slider.setSliderPosition(self._position(stop))
        if stop != needed:
            self.changed.emit(delta_for(stop, self._rows))

    def _release(self) -> None:
        self.slider.setValue(self._position(rows_needed(self._value, self._rows)))
        self.released.emit()

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        number = parse_number(self.field.text())
        if number is None or not 0 <= number <= 1:
            restyle(self.field, "status", "error")
            restyle(self.hint, "role", "error")
            self.hint.setText(f"δ must be a number from 0 to 1. It is still {plain(self._value)}.")
        else:
            self.field.setModified(False)
            self.changed.emit(float(number))
            self.released.emit()
