"""Start Qt, or say what the machine lacks. Left alone, Qt aborts and blames the wrong library."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.ui.shell.application import Application

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxcb-xkb1"
)
NO_DISPLAY = (
    "The window needs a display, and none could be reached. Run it on a desktop or through 'ssh -X'. "
    "The commands that 'workbench --help' lists need none."
)


def start_qt() -> Application:
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler

        from workbench.ui.shell.application import Application
    except ImportError as error:
        raise WorkbenchError(_missing_library(error)) from error

    def on_message(kind: QtMsgType, _: Any, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(_diagnosis(message), file=sys.stderr, flush=True)
            os._exit(1)

    if isinstance(running := Application.instance(), Application):
        return running
    qInstallMessageHandler(on_message)
    app = Application(["workbench"])
    qInstallMessageHandler(None)
    return app


def _diagnosis(message: str) -> str:
    from PySide6.QtCore import QLibraryInfo

    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") not in ("xcb", "wayland", ""):
        return message
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        try:
            plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
            ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
        except OSError as error:
            return _missing_library(error)
    return NO_DISPLAY


def _missing_library(error: Exception) -> str:
    message = f"The window needs a library that could not be loaded ({error})."
    if sys.platform != "linux":
        return f"{message} Install the workbench again."
    return f"{message}\nOn Debian or Ubuntu: sudo apt install {DEBIAN_PACKAGES}"
