"""Let Undo reach the window from a text field that has no typing of its own to undo."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget


class UndoKeys(QObject):
    """Passes Undo and Redo on from a field with nothing to undo, which Qt's fields would swallow."""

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
        return event.matches(QKeySequence.StandardKey.Redo) and not field.isRedoAvailable()
