import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QGuiApplication

from tests.ui.driver import click, settle
from workbench.ui.shell.crashes import CrashReporter

LAUNCH = """
import sys
from workbench.ui.shell import app
qt = app.start_qt()
from PySide6.QtCore import QTimer
from workbench.ui.shell.window import MainWindow
def begin(window, path):
    heavy = {"numpy", "pandas", "numba", "matplotlib", "scipy", "sklearn"}
    print(window.page_name, *sorted(heavy & set(sys.modules)))
    window.close()
MainWindow.begin = begin
sys.exit(app.run())
"""

FROM_THE_FINDER = """
import sys
from workbench.ui.shell import app
qt = app.start_qt()
from PySide6.QtGui import QFileOpenEvent
from workbench.ui.documents.opening import Opener
Opener.open = lambda opener, path: (print(path.name), qt.exit(0))
qt.postEvent(qt, QFileOpenEvent(sys.argv[1]))
sys.exit(app.run())
"""


def run(arguments, tmp_path, **changes):
    settings = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path), **changes}
    settings = {name: value for name, value in settings.items() if value is not None}
    return subprocess.run(
        [sys.executable, *arguments], env=settings, capture_output=True, text=True, timeout=120
    )


def test_the_start_page_needs_no_heavy_library_and_closing_ends_the_program(tmp_path):
    ran = run(["-c", LAUNCH], tmp_path, QT_QPA_PLATFORM="offscreen")
    assert (ran.returncode, ran.stdout) == (0, "start\n"), ran.stderr


def test_a_file_from_the_finder_is_opened_even_while_the_window_starts(tmp_path):
    ran = run(["-c", FROM_THE_FINDER, str(tmp_path / "my heart.bnmodel")], tmp_path)
    assert (ran.returncode, ran.stdout) == (0, "my heart.bnmodel\n"), ran.stderr


def test_the_form_of_a_model_needs_no_library_for_tables(tmp_path):
    script = (
        "import sys, workbench.ui.pages.diagnose.page, workbench.core.formats.model_file; print(*sys.modules)"
    )
    loaded = set(run(["-c", script], tmp_path).stdout.split())
    assert "numpy" in loaded and not loaded & {"pandas", "matplotlib", "sklearn", "scipy.stats"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_and_does_not_abort(tmp_path):
    ran = run(["-m", "workbench"], tmp_path, QT_QPA_PLATFORM="xcb", DISPLAY=None, WAYLAND_DISPLAY=None)
    assert ran.returncode == 1 and "needs a display" in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the package names are Debian's")
def test_a_missing_library_gets_the_command_that_installs_it(tmp_path):
    (tmp_path / "libEGL.so.1").write_text("not a library")
    ran = run(["-m", "workbench"], tmp_path, LD_LIBRARY_PATH=str(tmp_path))
    assert ran.returncode and "libEGL" in ran.stderr and "apt install libegl1" in ran.stderr
    assert "Traceback" not in ran.stderr


def test_the_details_of_an_unexpected_error_hold_no_patient_value(window, capsys):
    reporter, name = CrashReporter(window.banner), "Jane " + "Doe"
    try:
        try:
            float(name)
        except ValueError as error:
            raise KeyError(name) from error
    except KeyError:
        reporter.hook(*sys.exc_info())
    settle(window)
    click(window.banner.buttons[0])
    details = QGuiApplication.clipboard().text()
    assert "KeyError" in details and "Caused by ValueError" in details and "test_app" in details
    assert name not in details + window.banner.message + capsys.readouterr().err
    assert os.sep not in details
