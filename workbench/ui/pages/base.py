"""What every page is."""

from collections.abc import Callable

from PySide6.QtCore import QObject, SignalInstance
from PySide6.QtGui import QShowEvent, QUndoStack
from PySide6.QtWidgets import QWidget

from workbench.ui.state.state import State


class _Watch(QObject):
    """Calls `refresh` while its page shows. It is the page's child, so its connections end with the page."""

    def __init__(self, page: QWidget, refresh: Callable[[], object]) -> None:
        super().__init__(page)
        self._page, self._refresh = page, refresh
        self.due = True

    def changed(self) -> None:
        self.due = not self._page.isVisible()
        if not self.due:
            self._refresh()


class Page(QWidget):
    """A page of the window. It may be built late, and find a table or a model already open."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.undo_stack: QUndoStack = state.study.undo  # what Undo acts on while this page shows
        self._watches: dict[Callable[[], object], _Watch] = {}

    def watch(self, refresh: Callable[[], object], *signals: SignalInstance) -> None:
        """Call `refresh` when first shown and after each signal. While hidden, the call waits."""
        if refresh not in self._watches:
            self._watches[refresh] = _Watch(self, refresh)
        for signal in signals:
            signal.connect(self._watches[refresh].changed)

    def find_text(self) -> None:
        """Put the cursor in the page's search field, if it has one, for Edit > Find."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for watch in list(self._watches.values()):
            if watch.due:
                watch.changed()
