"""Collect cyclic garbage on the window's thread only.

Python's own collector runs on whichever thread allocates, and a Qt object must die on the one that made it.
"""

import gc
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Collector(QTimer):
    def __init__(self, parent: QObject, idle: Callable[[], bool]) -> None:
        super().__init__(parent, interval=40)
        self._idle = idle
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
        if young > limits[0]:
            full = old > limits[2] * (1 if self._idle() else 10)
            gc.collect(2 if full else 1 if middle > limits[1] else 0)
