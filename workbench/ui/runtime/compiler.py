"""Follow numba's compiler, which is busy early in the first run after installing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event

_under_way: list[bool] = []  # an entry for each kernel: one may compile another
_stopping = Event()


class _Stopped(BaseException):
    """Ends compiling. It is no Exception, which numba would take for a fault in the kernel, and remember."""


@cache
def watch() -> None:
    from numba.core import event

    class Kernels(event.Listener):
        def on_start(self, _: object) -> None:
            _under_way.append(True)

        def on_end(self, _: object) -> None:
            del _under_way[-1:]

    class Passes(event.Listener):
        def on_start(self, _: object) -> None:
            if _stopping.is_set():
                raise _Stopped

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Kernels())
    event.register("numba:run_pass", Passes())


def is_compiling() -> bool:
    return bool(_under_way)


@contextmanager
def stopped() -> Iterator[None]:
    """End any compiling at its next pass. It reports no progress, so nothing else can cancel it."""
    _stopping.set()
    try:
        yield
    finally:
        _stopping.clear()
