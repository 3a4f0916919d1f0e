"""Get ready for the next clicks while the user picks a file."""

from __future__ import annotations

import gc
import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from workbench.ui.runtime import work
from workbench.ui.shell.rail import PAGES

if TYPE_CHECKING:
    from workbench.ui.shell.window import MainWindow


class Ahead(QObject):
    """Imports the libraries, builds the pages one to a turn of the event loop, and compiles the kernels."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._jobs = window, window.state.jobs

    def start(self) -> None:
        if self._jobs.idle:
            self._jobs.start(self, "", lambda progress: work.load_ahead(tuple(PAGES), progress), self._build)
        else:  # what the user asked for goes first
            QTimer.singleShot(300, self, self.start)

    def _build(self, _: object) -> None:
        unbuilt = [name for name in PAGES if name not in self._window.pages]
        if unbuilt and self._window.page_name == "start":
            self._window.build_page(unbuilt[0])
            self._jobs.start(self, "", lambda _: time.sleep(0.02), self._build)
        else:
            # What exists by now stays for good, and walking it in each collection would stall the window.
            gc.freeze()
            self._jobs.start(self, "", work.warm_up, lambda _: gc.freeze())
