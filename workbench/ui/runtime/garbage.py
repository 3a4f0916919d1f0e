"""Collect cyclic garbage on the window's thread only.

Python's own collector runs on whichever thread allocates, and a Qt object must die on the one that made it.
"""

import gc
import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_MANY_BLOCKS = 2_200_000  # of memory, with which a full collection would be seen; the libraries take most
_LONG_LULL = 10.0  # seconds


class Collector(QTimer):
    def __init__(self, parent: QObject, idle: Callable[[], bool]) -> None:
        super().__init__(parent, interval=40)
        self._idle, self._busy_at = idle, time.monotonic()
        self._blocks, self._counted_at = 0, 0.0
        gc.disable()
        gc.set_threshold(700)  # a command collects rarely; the window, in steps too short to see
        self.timeout.connect(self._collect)
        self.start()

    def close(self) -> None:
        self.stop()
        gc.enable()

    def _collect(self) -> None:
        """Collect the oldest generation that is due. The slow, full collection waits for a lull."""
        (young, middle, old), limits = gc.get_count(), gc.get_threshold()
        if not (idle := self._idle()):
            self._busy_at = time.monotonic()
        if young > limits[0]:
            if old > limits[2] and self._may_pause(idle, old / limits[2]):
                gc.collect()
                self._counted_at = 0.0
            else:
                gc.collect(1 if middle > limits[1] else 0)

    def _may_pause(self, idle: bool, overdue: float) -> bool:
        """With a very wide table open, the pause is half a second, so it waits for a longer lull."""
        if self._counted_at != overdue:  # counting takes milliseconds too
            self._counted_at, self._blocks = overdue, sys.getallocatedblocks()
        if self._blocks < _MANY_BLOCKS:
            return idle or overdue > 10
        return time.monotonic() - self._busy_at > _LONG_LULL or overdue > 100
