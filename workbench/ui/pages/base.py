"""What every page is."""

from collections.abc import Callable

from PySide6.QtCore import QObject, SignalInstance
from PySide6.QtGui import QShowEvent, QUndoStack
from PySide6.QtWidgets import QWidget

from workbench.ui.state.state import State


class _Watch(QObject):
    """A child of its page, so that its connections end with the page."""

    def __init__(self, page: QWidget, refresh: Callable[[], object]) -> None:
        super().__init__(page)
        self._page, self._refresh = page, refresh
        self.due = True

    def changed(self) -> None:
        self.due = not self._page.isVisible()
        if not self.due:
            self._refresh()


class Page(QWidget):
    """A page is built when first shown, so it may find a table or a model already there."""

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
        """Edit > Find: a page with a search field puts the cursor there."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for watch in list(self._watches.values()):
            if watch.due:
                watch.changed()
