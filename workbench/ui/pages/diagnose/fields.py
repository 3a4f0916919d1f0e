"""One finding's field. It holds no value: it shows the session's text and reports what is typed."""

import re
import time

from PySide6.QtCore import QEvent, QMetaMethod, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from workbench.core.data.values import parse_value
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.completion import complete_label, labels_begun
from workbench.core.diagnosis.uncertain import range_of
from workbench.core.report.model_card import population
from workbench.ui.widgets.choices import Picker, Segmented
from workbench.ui.widgets.text import ElidedLabel, Label, button, restyle, tooltip

Key = Qt.Key
EDITOR_WIDTH = 176
ROW_HEIGHT = 34
_TITLE_LINE = 14
_MOST_TICKS = 100
_WORD_SECONDS = 1.5  # keys closer together than this spell one label
_REPORT = re.compile(r"[\t\n]|[^\W\d]{2}[:=]\s*\S|\d.*[,;] \D+\d")
_FOR_THE_FORM = (Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown, Key.Key_Return, Key.Key_Enter)


class PatientEdit(QLineEdit):
    """A text field that leaves Undo to the page, whose history covers all of one patient's fields."""

    report_pasted = Signal()  # in place of pasting what holds more than one value

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_heard = self.isSignalConnected(QMetaMethod.fromSignal(self.report_pasted))
        is_paste = is_heard and event.matches(QKeySequence.StandardKey.Paste)
        if is_paste and _REPORT.search(QApplication.clipboard().text().strip()[:1000]):
            self.report_pasted.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        keys = QKeySequence.StandardKey
        if isinstance(event, QKeyEvent) and (event.matches(keys.Undo) or event.matches(keys.Redo)):
            event.ignore()
            return False
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.setText(self.text())  # empties the field's own history, which its menu would offer
        super().contextMenuEvent(event)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)


class _Title(ElidedLabel):
    """A finding's name. One that is too long for a line takes two, in smaller type."""

    def paintEvent(self, event: QPaintEvent) -> None:
        text, width = self.text(), self.width()
        if self.fontMetrics().horizontalAdvance(text) <= width:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.9)
            painter.setFont(font)
            metrics = painter.fontMetrics()
            room = len(metrics.elidedText(text, Qt.TextElideMode.ElideRight, width))
            cut = room if room == len(text) else max(text.rfind(mark, 0, room - 1) for mark in " _-/") + 1
            cut = cut if cut > room // 3 else room - 1
            lines = [text[:cut], metrics.elidedText(text[cut:], Qt.TextElideMode.ElideRight, width)]
            lines = lines if lines[1] else lines[:1]
            top = (self.height() - _TITLE_LINE * len(lines)) / 2
            for place, line in enumerate(lines):
                area = QRectF(0, top + place * _TITLE_LINE, width, _TITLE_LINE)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, line)


class FieldRow(QWidget):
    """A name, an editor, a unit, and under them a note if there is one."""

    edited = Signal(str)

    def __init__(self, variable: Variable, parent: QWidget) -> None:
        super().__init__(parent)
        self.variable = variable
        self.title = _Title(variable.display_name)
        self.unit = ElidedLabel(variable.unit, "muted")
        self.note = Label(role="hint", wrap=True)
        self.editor = self._editor()
        self._label: str | None = ""  # the label on show; "" for unknown, None for a typo
        self._word, self._word_time = "", 0.0
        self.unsure = button("≈", role="quiet", tip="Not certain? Give several values (Ctrl+U)")
        self.unsure.setAccessibleName(f"{variable.display_name} is uncertain")
        self.unsure.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for child in (self.title, self.unit, self.note, self.editor, self.unsure):
            child.setParent(self)
        self.unsure.hide()
        self.unit.setVisible(isinstance(self.editor, PatientEdit))
        self.editor.setAccessibleName(f"{variable.display_name} {variable.unit}".strip())
        self.editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editor.installEventFilter(self)
        self.setFocusProxy(self.editor)
        trained = population(variable)
        names = dict.fromkeys([variable.display_name, variable.name])
        lines = [f"In training: {trained}"] * bool(trained)
        lines += ["If it is not certain, type a range such as 40 to 60."] * variable.is_number
        self.title.setToolTip(tooltip("\n".join([*names, *lines])))

    @property
    def _can_be_unsure(self) -> bool:
        """Whether its states are few, and known by name. A learned number takes a typed range instead."""
        variable = self.variable
        return 1 < len(variable.labels) <= _MOST_TICKS and not (variable.is_number and variable.counts)

    def enterEvent(self, event: QEvent) -> None:
        self.unsure.setVisible(self._can_be_unsure)

    def leaveEvent(self, event: QEvent) -> None:
        self.unsure.hide()

    def _editor(self) -> PatientEdit | Segmented | Picker:
        variable = self.variable
        if variable.is_number or not variable.usable:
            edit = PatientEdit(placeholderText="unknown", maxLength=200)
            edit.textEdited.connect(self.edited)
            return edit
        choices = [(label, " ".join(label.split())) for label in variable.labels]
        measure = self.fontMetrics().horizontalAdvance
        editor: Segmented | Picker
        if (
            len(choices) < 6
            and sum(measure(text) + 20 for text in ("?", *variable.labels)) < EDITOR_WIDTH - 4
        ):
            editor = Segmented(variable.display_name, [("", "?"), *choices])
            editor.buttons[""].setToolTip("Unknown")
            editor.buttons[""].setAccessibleName("Unknown")
        else:
            editor = Picker(variable.display_name, [("", "?  unknown"), *choices])
        editor.chosen.connect(self._chosen)
        return editor

    def show_value(self, text: str, label: str | None, status: str) -> None:
        """Show a value. `status` is "" for unknown, else "set", "warning" or "error"."""
        if label and label not in self.variable.labels:  # uncertain, which the note spells out
            label = None
        self._label = label
        if isinstance(self.editor, PatientEdit):
            self.editor.show_text(text)
            value = None if range_of(self.variable, text) else parse_value(text)
            self.unit.setVisible(not (value and value.unit))
        else:
            self.editor.set_value(label)
        if isinstance(self.editor, Picker):
            self.editor.setPlaceholderText("uncertain" if status == "set" else "")
        if isinstance(self.editor, Segmented):
            for value, segment in self.editor.buttons.items():
                restyle(segment, "status", status if value == label else "")
        restyle(self.editor, "status", status or "unknown")

    def show_note(self, text: str, role: str) -> None:
        self.note.setText(text)
        restyle(self.note, "role", role)
        self.editor.setAccessibleDescription(text)

    def place(self, top: int, width: int, height: int) -> None:
        self.setGeometry(0, top, width, height)
        left, tall = width - EDITOR_WIDTH - 2, ROW_HEIGHT - 6
        wide = 92 if isinstance(self.editor, PatientEdit) else EDITOR_WIDTH
        self.title.setGeometry(0, 0, left - 8, ROW_HEIGHT)
        self.editor.setGeometry(left, 3, wide, tall)
        self.unsure.setGeometry(left - 32, 3, 30, tall)
        self.unit.setGeometry(left + 98, 0, EDITOR_WIDTH - 98, ROW_HEIGHT)
        self.note.setGeometry(0, ROW_HEIGHT - 2, width, height - ROW_HEIGHT)
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._word = ""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if (
            event.key() == Key.Key_U
            and event.modifiers() & Qt.KeyboardModifier.ControlModifier
            and self._can_be_unsure
        ):
            self.unsure.click()
            return True
        if event.key() in _FOR_THE_FORM and not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            QApplication.sendEvent(self, event)
            return True
        return not isinstance(self.editor, PatientEdit) and self._choose_by_key(event)

    def _chosen(self, label: str) -> None:
        self._word = ""
        self.editor.setFocus()
        self.edited.emit(label)

    def _choose_by_key(self, event: QKeyEvent) -> bool:
        """Choose the label that the keys spell. Taken one at a time, "female" would end on "male"."""
        labels, key, typed = ("", *self.variable.labels), event.key(), event.text()
        # After a pause a key starts afresh, unless it goes on spelling a label.
        paused = time.monotonic() - self._word_time > _WORD_SECONDS
        if paused and not labels_begun(self.variable, self._word + typed):
            self._word = ""
        if key in (Key.Key_Left, Key.Key_Right):
            place = labels.index(self._label or "") + (1 if key == Key.Key_Right else -1)
            self._chosen(labels[min(max(place, 0), len(labels) - 1)])
        elif key in (Key.Key_Backspace, Key.Key_Delete) or (typed == "?" and not self._word):
            self._chosen("")
        elif typed.isprintable() and (self._word + typed).strip() and typed:
            self._word, self._word_time = self._word + typed, time.monotonic()
            self.edited.emit(complete_label(self.variable, self._word))
        else:
            return False
        return True
