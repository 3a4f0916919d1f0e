"""Keep a copy of an unsaved study, and offer it back after a crash. A study holds settings, never rows."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from workbench.core.formats.document import STUDY
from workbench.ui.documents.opening import Opener
from workbench.ui.documents.saving import Saver
from workbench.ui.state.state import State
from workbench.ui.widgets.notices import NoticeBar


class Recovery(QObject):
    """Keeps the spare copy under a lock. A copy whose lock can be taken was left by a crash."""

    def __init__(self, state: State, saver: Saver) -> None:
        super().__init__(state)
        self._state, self._saver = state, saver
        self._folder = Path(state.preferences.fileName()).parent / "recovery"
        self._path = self._folder / f"{secrets.token_hex(8)}{STUDY.suffix}"
        self._lock = _lock_of(self._path)
        self._timer = QTimer(self, singleShot=True, interval=500)
        self._timer.timeout.connect(self._keep)
        saver.changed.connect(self._timer.start)

    def offer(self, banner: NoticeBar, opener: Opener) -> None:
        with suppress(OSError):
            for path in sorted(
                self._folder.glob(f"[!.]*{STUDY.suffix}"), key=lambda each: -each.stat().st_mtime
            ):
                lock = _lock_of(path)
                if lock.tryLock(0):
                    lock.unlock()
                    self._offer(path, banner, opener)
                    return

    def _offer(self, path: Path, banner: NoticeBar, opener: Opener) -> None:
        def discard() -> None:
            _remove(path)
            banner.dismiss()
            self.offer(banner, opener)

        banner.say(
            "The workbench stopped last time before a study was saved. Its settings were kept.",
            "warning",
            ("Recover the study", lambda: opener.open_study(path, recovered=lambda: self._keep(path))),
            ("Discard", discard),
        )

    def close(self) -> None:
        self._timer.stop()
        _remove(self._path)
        self._lock.unlock()

    def _keep(self, replaced: Path | None = None) -> None:
        study = self._saver.study() if self._saver.study_unsaved() else None
        if study is None:
            self._state.jobs.start(self, "", lambda _: _remove(self._path))
            return
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)

        def write(_: object) -> None:
            study.save(self._path)
            if replaced:
                _remove(replaced)

        # A folder that cannot be written costs only the spare copy, which is no reason to interrupt.
        self._state.jobs.start(self, "", write, failed=lambda _: None)


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone, however old
    return lock


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
