"""Drive the window from tests and from scripts."""

import time
from dataclasses import replace

from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.core.learning.settings import CCBNSettings
from workbench.ui.shell.window import MainWindow


def make_window(folder):
    """A window of 1366 x 768 whose preferences are kept in `folder`."""
    QApplication.instance() or QApplication([])
    window = MainWindow(QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat))
    window.showNormal()
    window.resize(1366, 768)
    window.activateWindow()
    QApplication.processEvents()
    return window


def wait_until(condition, seconds=180):
    """The limit allows for kernels that are compiled on first use."""
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < deadline, "the window did not get there in time"
        time.sleep(0.003)


def settle(window):
    """Wait until no job runs, nor follows from one that has ended."""
    for _ in range(3):
        wait_until(lambda: window.state.jobs.idle)


def load_table(window, path, target=None, settings=None):
    """Put a table in the state without the Data page, and wait for its model, by default CCBN."""
    from workbench.core.study.study import Study

    study = Study.open(path, target=target)
    window.state.study.open(replace(study, settings=settings or CCBNSettings(restarts=1)))
    settle(window)


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def type_into(field, text):
    """Replace a field's text by keys, and press Enter."""
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def pick(picker, value):
    """Choose from a `Picker` through its list."""
    picker.showPopup()
    view = picker.view()
    view.setCurrentIndex(view.model().index(picker.values.index(value), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    QApplication.processEvents()


def press(window, keys):
    """A shortcut, such as "Ctrl+S", and whatever work it starts."""
    window.activateWindow()  # with no window manager, a closed popup does not hand it back
    wait_until(lambda: QApplication.activeWindow() is window, 10)
    QTest.keySequence(window, QKeySequence(keys))
    settle(window)


def click_row(view, row, modifier=Qt.KeyboardModifier.NoModifier):
    index = view.model().index(row, 0)
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, view.visualRect(index).center())
