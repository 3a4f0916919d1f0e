"""Collect cyclic garbage on the window's thread only.

Python's own collector runs on whichever thread allocates, and a Qt object must die on the one that made it.
"""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

if TYPE_CHECKING:
    from workbench.ui.runtime.jobs import Jobs


class Collector(QTimer):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, interval=40)
        self._jobs = jobs
        gc.disable()
        self.timeout.connect(self._collect)
        self.start()

    def close(self) -> None:
        self.stop()
        gc.enable()

    def _collect(self) -> None:
        """Collect the oldest generation that is due. The slow, full collection waits for a lull."""
        (young, middle, old), limits = gc.get_count(), gc.get_threshold()
        if young > limits[0]:
            full = old > limits[2] * (1 if self._jobs.idle else 10)
            gc.collect(2 if full else 1 if middle > limits[1] else 0)
