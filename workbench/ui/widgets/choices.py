"""Controls that pick one of several values. They signal only what the user does."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QListView,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from workbench.ui.widgets.layout import clear, row
from workbench.ui.widgets.text import button, restyle

Choices = Iterable[tuple[Any, str]]  # each value with its text


class Segmented(QFrame):
    """A few choices side by side. It is one tab stop: arrows or a first letter choose."""

    chosen = Signal(object)

    def __init__(self, name: str, choices: Choices = ()) -> None:
        super().__init__()
        self.setProperty("role", "segmented")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._row = row(gap=0, margin=1)
        self.setLayout(self._row)
        self.value: Any = None
        self.buttons: dict[Any, QPushButton] = {}
        self.set_choices(choices)

    def set_choices(self, choices: Choices) -> None:
        clear(self._row)
        self.buttons = {value: self._segment(value, text) for value, text in choices}
        self.set_value(next(iter(self.buttons), None))

    def set_value(self, value: Any) -> None:
        self.value = value
        for each, segment in self.buttons.items():
            segment.setChecked(each == value)

    def _segment(self, value: Any, text: str) -> QPushButton:
        segment = button(text, lambda: self._choose(value), "segment")
        segment.setCheckable(True)
        segment.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._row.addWidget(segment)
        return segment

    def _choose(self, value: Any) -> None:
        changed = value != self.value
        self.set_value(value)
        if changed:
            self.chosen.emit(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        values = [value for value, each in self.buttons.items() if each.isEnabled() and not each.isHidden()]
        at = values.index(self.value) if self.value in values else -1
        onward = values[at + 1 :] + values[: at + 1]
        typed = event.text().strip().casefold()
        if event.key() == Qt.Key.Key_Right:
            picks = values[at + 1 :]
        elif event.key() == Qt.Key.Key_Left:
            picks = values[: max(at, 0)][::-1]
        else:
            picks = [
                each for each in onward if typed and self.buttons[each].text().casefold().startswith(typed)
            ]
        if picks:
            self._choose(picks[0])
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        restyle(self, "focused", True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        restyle(self, "focused", False)


class Picker(QComboBox):
    """A drop-down list that a long choice cannot widen and a passing scroll cannot change."""

    chosen = Signal(object)

    def __init__(self, name: str, choices: Choices = (), letters: int = 10) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMaxVisibleItems(18)
        self.setItemDelegate(QStyledItemDelegate(self))
        if isinstance(view := self.view(), QListView):
            view.setUniformItemSizes(True)  # or it measures each of a wide table's columns
        self._texts = QStringListModel(self)  # the usual model makes an object of each choice
        self.setModel(self._texts)
        self.values: list[Any] = []
        self.set_choices(choices)
        self.activated.connect(lambda index: self.chosen.emit(self.values[index]))

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_choices(self, choices: Choices) -> None:
        listed = list(choices)
        self.values = [value for value, _ in listed]
        self._texts.setStringList([text for _, text in listed])
        self.setCurrentIndex(0 if listed and not self.placeholderText() else -1)

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self.values.index(value) if value in self.values else -1)

    def showPopup(self) -> None:
        longest = max(map(self.itemText, range(self.count())), key=len, default="")
        self.view().setMinimumWidth(min(int(self.fontMetrics().horizontalAdvance(longest) * 1.1) + 36, 520))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint a long choice with an ellipsis, where Qt would cut it off in mid-letter."""
        room = self.width() - 36
        if self.isEditable() or self.fontMetrics().horizontalAdvance(self.currentText()) <= room:
            super().paintEvent(event)
            return
        option: Any = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
