import errno
import os
import threading

import numba
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from tests.ui.driver import load_table, press, settle
from workbench.core.memory import OUT_OF_MEMORY
from workbench.core.report.colors import DARK
from workbench.ui.graph.network_pane import NetworkPane
from workbench.ui.runtime import compiler
from workbench.ui.shell.window import MainWindow
from workbench.ui.style.theme import theme
from workbench.ui.widgets.plot import Plot


def test_a_new_page_does_not_hand_the_keys_to_its_first_setting(window, data_page):
    data_page.find_text()
    for name in ("model", "validate", "tune"):
        page = window.show_page(name)
        assert window.focusWidget() is page
        QTest.keyClick(page, Qt.Key.Key_Tab)
        assert window.focusWidget() is not page


def test_on_a_small_screen_the_first_window_is_maximized(window, state):
    if window.screen().availableSize().width() > 1366:
        pytest.skip("this screen has room")
    fresh = MainWindow(state.preferences)
    assert fresh.isMaximized()
    assert fresh.close()
    fresh.deleteLater()


def test_closing_stops_a_compile_that_is_under_way(window, state):
    compiler.watch()
    kernel, began = numba.njit(lambda number: number + 1), threading.Event()

    def work(_):
        began.set()
        compiler._stopping.wait(10)
        kernel(1)

    state.jobs.start("owner", "", work)
    assert began.wait(10) and window.close()
    assert not kernel.signatures and not compiler.is_compiling()
    assert kernel(1) == 2


def test_a_thread_that_cannot_start_is_a_lack_of_memory(window, state, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        state.jobs.start("owner", "", lambda _: None)
    settle(window)
    assert window.banner.message == OUT_OF_MEMORY


SAVES = {
    "a.bnmodel": lambda window: window.saver.save_model(),
    "a.bnstudy": lambda window: window.saver.save_study(),
    "a.bif": lambda window: window.saver.export_network(),
    "network.svg": lambda window: first(window, "model", NetworkPane).save(),
    "plot.png": lambda window: first(window, "data", Plot).save(),
    "summary.pdf": lambda window: first(window, "diagnose", QWidget) and window.page.pdf_button.click(),
}


def first(window, page, kind):
    window.show_page(page)
    settle(window)
    return next(each for each in window.page.findChildren(kind) if each.isVisible())


def test_a_full_disk_is_reported_and_the_old_files_stay(window, clinic, answers, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    load_table(window, clinic, "ill")
    monkeypatch.setattr(os, "fsync", full)
    for name, save in SAVES.items():
        (path := tmp_path / name).write_text("old")
        answers.paths.append(path)
        save(window)
        settle(window)
        assert window.banner.message == f"Cannot save {path}: {os.strerror(errno.ENOSPC)}."
        assert path.read_text() == "old" and not list(tmp_path.glob(".*"))


def test_good_news_covers_nothing_and_moves_nothing(window, state):
    before = window.page.geometry()
    state.tell("Saved.")
    settle(window)
    assert window.status.news.isVisible() and "Saved." in window.status.news.text()
    assert not window.banner.isVisible() and window.page.geometry() == before


def test_a_text_field_lets_the_windows_shortcuts_through(window, data_page, answers, tmp_path):
    data_page.find_text()
    answers.paths.append(tmp_path / "clinic.bif")
    press(window, "Ctrl+E")
    assert (tmp_path / "clinic.bif").exists()


def test_a_hidden_page_follows_the_theme_by_the_time_it_shows(window, data_page):
    window.show_page("start")
    try:
        theme.apply("dark")
        assert DARK.surface in window.show_page("data").styleSheet()
    finally:
        theme.apply("light")
