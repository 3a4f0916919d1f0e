"""Let the window's shortcuts through from a text field, which would swallow some of them."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

_EDITING = (Qt.Key.Key_A, Qt.Key.Key_C, Qt.Key.Key_V, Qt.Key.Key_X)


class FieldKeys(QObject):
    """Passes on Undo and Redo from a field with nothing to undo, and Ctrl with any letter but A, C, V and X.

    On Linux a field takes Ctrl+E for "end of line" and Ctrl+D for "delete".
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow)

    def _follow(self, left: QWidget | None, entered: QWidget | None) -> None:
        if isinstance(left, QLineEdit | QAbstractSpinBox):
            left.removeEventFilter(self)
        if isinstance(entered, QLineEdit | QAbstractSpinBox):
            entered.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        field = watched if isinstance(watched, QLineEdit) else watched.findChild(QLineEdit)
        if field is None:
            return False
        if event.matches(QKeySequence.StandardKey.Undo):
            return not field.isUndoAvailable()
        if event.matches(QKeySequence.StandardKey.Redo):
            return not field.isRedoAvailable()
        is_letter = Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z and event.key() not in _EDITING
        return is_letter and event.modifiers() == Qt.KeyboardModifier.ControlModifier
