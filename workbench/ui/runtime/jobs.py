"""Background work. Each owner has one job at a time, and a newer one replaces the older."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.memory import OUT_OF_MEMORY, ran_out
from workbench.core.progress import Progress
from workbench.ui.runtime.garbage import Collector

UNEXPECTED = "This stopped on an unexpected error."
_PULSE, _LATE, _GIVEN_UP = 0.01, 0.02, 0.15  # seconds


@dataclass(eq=False)
class Job:
    owner: Hashable
    title: str  # empty for work that the status bar does not show and Cancel does not stop
    work: Callable[..., Any]
    done: Callable[[Any], object] | None
    failed: Callable[[str], object] | None
    partial: Callable[[Any], object] | None
    cancelled: Callable[[], object] | None
    refused: Callable[[WorkbenchError], object] | None
    share: float | None = None
    stage: str = ""
    dropped: bool = False
    succeeded: bool = False
    result: Any = None
    error: BaseException | None = None

    def listen(self, share: float | None, stage: str) -> None:
        if self.dropped:
            raise Cancelled
        self.stage = stage
        if share is not None:
            self.share = share


@dataclass
class _Box:
    """Carries a value through a signal, which would convert a bare list or dict."""

    value: Any


class Jobs(QObject):
    """Runs each job on a thread, where it must touch no widget, and its callbacks on the window's thread.

    An owner's jobs never overlap: the newer starts once the older has noticed that it was dropped.
    """

    changed = Signal()  # a job started or ended
    failed = Signal(str)  # a sentence, from a job with no handler of its own
    _ended = Signal(object)
    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._wanted: dict[Hashable, Job] = {}
        self._threads: dict[Hashable, tuple[Job, threading.Thread]] = {}
        self._closed = False
        # The Dask scheduler for folds and resamples. Never saved, so no table is sent unasked.
        self.cluster: str | None = None
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._collector = Collector(self, lambda: self.idle)
        self._beat = 0.0  # when the window's thread last had a turn
        self._pulse = QTimer(self, interval=round(1000 * _PULSE))
        self._pulse.timeout.connect(self._feel_pulse)

    def start(
        self,
        owner: Hashable,
        title: str,
        work: Callable[..., Any],
        done: Callable[[Any], object] | None = None,
        *,
        failed: Callable[[str], object] | None = None,
        partial: Callable[[Any], object] | None = None,
        cancelled: Callable[[], object] | None = None,
        refused: Callable[[WorkbenchError], object] | None = None,
    ) -> None:
        """Run `work(progress)`, or `work(progress, post)` where `partial` takes what is posted.

        A job that is replaced calls nothing more; one that is cancelled calls `cancelled`. `failed` takes
        the message of any error, but `refused`, if given, takes bad input's whole error with its remedies.
        """
        if self._closed:
            return
        if older := self._wanted.get(owner):
            older.dropped = True
        self._wanted[owner] = Job(owner, title, work, done, failed, partial, cancelled, refused)
        self._launch(owner)
        self.changed.emit()

    def cancel(self, owner: Hashable) -> None:
        if job := self._wanted.pop(owner, None):
            job.dropped = True
            if job.cancelled:
                job.cancelled()
            self.changed.emit()

    def drop(self, owner: Hashable) -> None:
        """Cancel, and call nothing."""
        if job := self._wanted.get(owner):
            job.cancelled = None
            self.cancel(owner)

    def cancel_shown(self) -> None:
        for job in self.shown:
            self.cancel(job.owner)

    def wait(self, owner: Hashable) -> bool:
        """Block until the owner's job has ended and reported. False if it failed."""
        job = self._wanted.get(owner)
        while owner in self._threads:
            self._finish(self._threads[owner][0])
        return job is None or job.succeeded

    def running(self, owner: Hashable) -> bool:
        return owner in self._wanted

    @property
    def shown(self) -> list[Job]:
        return [job for job in self._wanted.values() if job.title]

    @property
    def idle(self) -> bool:
        return not self._wanted and not self._threads

    def close(self) -> None:
        """Drop every job and wait for its thread."""
        self._closed = True
        for job in self._wanted.values():
            job.dropped = True
        self._wanted.clear()
        for _, thread in self._threads.values():
            _join(thread)
        self._threads.clear()
        self._pulse.stop()
        self._collector.close()

    def _launch(self, owner: Hashable) -> None:
        if owner in self._wanted and owner not in self._threads:
            job = self._wanted[owner]
            thread = threading.Thread(target=self._run, args=(job,), name="workbench-job")
            self._threads[owner] = job, thread
            if not self._pulse.isActive():
                self._beat = time.monotonic()
                self._pulse.start()
            try:
                thread.start()
            except (RuntimeError, MemoryError) as error:  # there is no room for its stack
                job.error = error
                self._ended.emit(job)

    def _feel_pulse(self) -> None:
        self._beat = time.monotonic()
        if not self._threads:
            self._pulse.stop()

    def _run(self, job: Job) -> None:
        def listen(share: float | None, stage: str) -> None:
            job.listen(share, stage)
            # Work that drops and retakes the GIL for each of many short columns starves the window of it.
            while _LATE < time.monotonic() - self._beat < _GIVEN_UP:
                time.sleep(0.002)

        post = [lambda value: self._posted.emit(job, _Box(value))] if job.partial else []
        try:
            job.result = job.work(Progress(listen), *post)
        except BaseException as error:
            job.error = error
            traceback.clear_frames(error.__traceback__)  # free what the work held, which may be all there is
        self._ended.emit(job)

    def _deliver(self, job: Job, box: _Box) -> None:
        if not job.dropped and job.partial:
            job.partial(box.value)

    def _finish(self, job: Job) -> None:
        if self._threads.get(job.owner, (None,))[0] is not job:  # already waited for
            return
        # Joining first leaves the last reference to the job, and to any widget that it names, on this thread.
        _join(self._threads.pop(job.owner)[1])
        if job.dropped:
            self._launch(job.owner)
            return
        del self._wanted[job.owner]
        try:
            self._report(job)
        finally:
            self.changed.emit()

    def _report(self, job: Job) -> None:
        error, job.error = job.error, None
        failed = job.failed or self.failed.emit
        if error is None:
            job.succeeded = True
            if job.done:
                job.done(job.result)
        elif isinstance(error, Cancelled):
            if job.cancelled:
                job.cancelled()
        elif isinstance(error, WorkbenchError) and job.refused:
            job.refused(error)
        elif isinstance(error, WorkbenchError):
            failed(error.message)
        elif ran_out(error):
            failed(OUT_OF_MEMORY)
        else:
            failed(UNEXPECTED)
            sys.excepthook(type(error), error, error.__traceback__)


def _join(thread: threading.Thread) -> None:
    if thread.ident is not None:  # it may never have started
        thread.join()
