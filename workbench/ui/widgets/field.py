"""A line of text that is applied when the user has finished typing it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.ui.widgets.text import restyle


def commit_typing(window: QWidget) -> None:
    """Commit what is half typed, which a shortcut would miss, as it leaves the focus where it is."""
    if isinstance(focused := window.focusWidget(), Field):
        focused.commit()


def forget_typing(window: QWidget) -> None:
    """Drop what is half typed, so that it is not applied to the next table."""
    for field in window.findChildren(Field):
        field.forget()


class Field(QLineEdit):
    committed = Signal(str)  # on Enter or on leaving, and only if something was typed

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self._typed = False
        self.textEdited.connect(self._note_typing)
        self.editingFinished.connect(self.commit)

    def show_text(self, text: str) -> None:
        """Show the stored value, unless the user is in the middle of typing another."""
        if not self._typed:
            self.setText(text)  # which also leaves Undo to the window
            self.setCursorPosition(len(text) if self.hasFocus() else 0)
            restyle(self, "status", "")

    def mark_wrong(self) -> None:
        restyle(self, "status", "error")

    def commit(self) -> None:
        if self._typed:
            self._typed = False
            restyle(self, "status", "")
            self.committed.emit(self.text())

    def forget(self) -> None:
        self._typed = False

    def _note_typing(self) -> None:
        self._typed = True
