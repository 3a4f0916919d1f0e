"""One step on an undo stack."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtGui import QUndoCommand


class Edit(QUndoCommand):
    """Swaps one immutable value for another. Edits in a row with the same `merge` key undo as one."""

    def __init__(
        self, text: str, put: Callable[[Any], object], before: Any, after: Any, merge: Hashable = None
    ) -> None:
        super().__init__(" ".join(text.replace("&", "&&").split()))
        self._put, self._before, self._after, self._merge = put, before, after, merge

    def redo(self) -> None:
        self._put(self._after)

    def undo(self) -> None:
        self._put(self._before)

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Edit) or other._merge != self._merge:
            return False
        self._after = other._after
        self.setObsolete(self._after == self._before)
        return True
