import gc
import threading
import time

from PySide6.QtCore import QObject

from tests.ui.driver import click, press, settle, wait_until
from workbench.core.errors import WorkbenchError
from workbench.core.memory import OUT_OF_MEMORY
from workbench.ui.runtime.jobs import UNEXPECTED


def endless(progress):
    while True:
        progress.part(0, 1, "Searching")(0.5)
        time.sleep(0.002)


def raising(error):
    def work(_):
        raise error

    return work


def test_only_the_newest_job_of_an_owner_reports_and_none_overlap(window, state):
    inside, most, results = [], [], []

    def work(number):
        inside.append(number)
        most.append(len(inside))
        time.sleep(0.02)
        inside.remove(number)
        return number

    for number in range(20):
        state.jobs.start("owner", "", lambda _, number=number: work(number), results.append)
    settle(window)
    assert results == [19]
    assert most == [1, 1]


def test_partial_results_arrive_in_order_on_the_main_thread(window, state):
    seen = []

    def note(value):
        seen.append((value, threading.current_thread() is threading.main_thread()))

    state.jobs.start("owner", "", lambda _, post: [post((1,)), post({2: 3}), "end"][-1], note, partial=note)
    settle(window)
    assert seen == [((1,), True), ({2: 3}, True), ("end", True)]


def test_the_status_bar_shows_progress_and_cancels_by_click_or_key(window, state):
    ends = []
    for cancel in (lambda: click(window.status.cancel), lambda: press(window, "Esc")):
        state.jobs.start("owner", "Work", endless, ends.append, cancelled=lambda: ends.append("cancelled"))
        wait_until(lambda: window.status.bar.isVisible() and window.status.bar.value() == 500)
        assert window.status.stage.text() == "Searching…"
        cancel()
        settle(window)
        assert not window.status.bar.isVisible()
    assert ends == ["cancelled", "cancelled"]


def test_failures_become_sentences(window, state, qtbot):
    said = []
    state.jobs.start("a", "", raising(WorkbenchError("No such column.")))
    state.jobs.start("b", "", raising(MemoryError()), failed=said.append)
    settle(window)
    with qtbot.capture_exceptions() as caught:
        state.jobs.start("c", "", raising(KeyError("a patient's value")), failed=said.append)
        settle(window)
    assert window.banner.message == "No such column."
    assert said == [OUT_OF_MEMORY, UNEXPECTED]
    assert [kind for kind, *_ in caught] == [KeyError]


def test_closing_during_work_joins_the_thread(window, state):
    state.jobs.start("owner", "Work", endless)
    assert window.close()
    assert "workbench-job" not in [thread.name for thread in threading.enumerate()]


def test_qt_garbage_is_collected_on_the_main_thread_only(window, state):
    died_on = []

    class Cycle(QObject):
        def __del__(self):
            died_on.append(threading.current_thread())

    garbage = Cycle()
    garbage.me = garbage
    del garbage
    kept = []
    state.jobs.start("owner", "", lambda _: [[] for _ in range(20 * gc.get_threshold()[0])], kept.append)
    wait_until(lambda: died_on, 20)
    assert died_on == [threading.main_thread()]
