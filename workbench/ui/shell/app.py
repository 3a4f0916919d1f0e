"""Open the window."""

import signal
import sys
from pathlib import Path

from workbench.core.termination import on_termination
from workbench.ui.shell.display import start_qt


def run(path: Path | None = None) -> int:
    """Show the window, on a table, study, model or network if one is given, until it is closed."""
    app = start_qt()
    from PySide6.QtCore import QSettings, QTimer

    from workbench.ui.shell.crashes import CrashReporter
    from workbench.ui.shell.window import MainWindow

    app.setApplicationName("workbench")
    # Painting goes in and out of Python, and each return waits this long for a busy background thread.
    sys.setswitchinterval(0.0005)
    scope = QSettings.Format.IniFormat, QSettings.Scope.UserScope
    window = MainWindow(QSettings(*scope, "diagnostic-workbench", "window"))
    reporter = CrashReporter(window.banner)
    sys.excepthook = reporter.hook
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, window.close))
    # Leaving the loop stops every job, and an unfinished save then removes its draft.
    on_termination(lambda number: app.exit(128 + number))
    window.closed.connect(lambda: app.exit(0))
    app.file_opened.connect(window.opener.open)
    window.show()
    QTimer.singleShot(0, window, lambda: window.begin(path))
    try:
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.state.jobs.close()
