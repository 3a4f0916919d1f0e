"""Keep linear algebra on the thread that asks for it.

Its own threads would fight ours for the cores, which doubles a risk score's time, and its sums would vary
with their number.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock, _limits, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it is lifted only when the last user leaves."""
    global _users
    with _lock:
        _limits.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


@cache
def _libraries(_with_scipys: bool) -> Any:
    """Those loaded so far. Finding them is slow, and SciPy brings one of its own."""
    return ThreadpoolController().select(user_api="blas")
