"""Unexpected errors: a short message in place, with details that are safe to pass on."""

import os
import platform
import sys
import traceback
from importlib.metadata import version
from pathlib import PurePath
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QGuiApplication

from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.memory import OUT_OF_MEMORY, ran_out
from workbench.ui.widgets.notices import NoticeBar


def details(error: BaseException) -> str:
    """Return a crash's traceback, without its message, which may quote a cell, or the user's folders."""
    lines = [
        f"Diagnostic Workbench {version('diagnostic-workbench')}, Python {platform.python_version()}, "
        f"Qt {qVersion()}, {platform.system()} {platform.machine()}"
    ]
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        lines.append(f"{'Caused by ' if seen else ''}{type(cause).__name__}")
        for frame, line in traceback.walk_tb(cause.__traceback__):
            module = frame.f_globals.get("__name__") or PurePath(frame.f_code.co_filename).name
            lines.append(f"  {module}, line {line}, in {frame.f_code.co_name}")
        seen.append(cause)
        cause = cause.__cause__ or cause.__context__
    return "\n".join(lines)


class CrashReporter(QObject):
    """Shows uncaught errors in the banner. `hook` stands in for `sys.excepthook`, on any thread."""

    _caught = Signal(str, str)

    def __init__(self, banner: NoticeBar) -> None:
        super().__init__(banner)
        self._banner = banner
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def hook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, WorkbenchError):
            self._caught.emit(error.message, "")
        elif ran_out(error):
            self._caught.emit(OUT_OF_MEMORY, "")
        elif not isinstance(error, Cancelled):
            report = details(error)
            if os.environ.get("WORKBENCH_DEBUG"):
                sys.__excepthook__(kind, error, trace)
            elif sys.stderr:
                print(report, file=sys.stderr)
            message = "Something unexpected went wrong. Your work is still open, and can be saved."
            self._caught.emit(f"{message} The details hold no patient values.", report)

    def _show(self, message: str, report: str) -> None:
        copy = [("Copy details", lambda: QGuiApplication.clipboard().setText(report))] if report else []
        if message != self._banner.message:  # an error in painting would otherwise repaint for ever
            self._banner.say(message, "error", *copy)
