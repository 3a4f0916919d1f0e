"""Run GIL-free work on all cores, with results that do not depend on how many there are."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from workbench.core.blas import one_blas_thread
from workbench.core.errors import WorkbenchError
from workbench.core.memory import check_room
from workbench.core.progress import SILENT, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def worker_count() -> int:
    """Threads for work started here: `WORKBENCH_THREADS` or every core, but one inside a worker."""
    if getattr(_thread, "is_worker", False):
        return 1
    if asked := os.environ.get("WORKBENCH_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise WorkbenchError(f"WORKBENCH_THREADS must be a whole number from 1 up, not '{asked}'.")
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], progress: Progress = SILENT, *, spread: bool = True
) -> list[Result]:
    """`work` for each item, in order. Pass `spread=False` where it is too small to pay for threads."""

    def checked(item: Item) -> Result:
        check_room()
        return work(item)

    check_room()
    items = list(items)
    workers = min(worker_count(), len(items)) if spread else 1
    pool = ThreadPoolExecutor(workers, "workbench", _mark_worker) if workers > 1 else None
    results: list[Result] = []
    every = 1 if spread else 1 + len(items) // 1000  # for a short column, a report costs as much as the work
    with ExitStack() as stack:
        if pool:
            stack.enter_context(one_blas_thread())
            stack.callback(pool.shutdown, cancel_futures=True)
        for result in pool.map(checked, items) if pool else map(work, items):
            results.append(result)
            if len(results) % every == 0 or len(results) == len(items):
                progress(len(results) / len(items))
    return results


def _mark_worker() -> None:
    _thread.is_worker = True
