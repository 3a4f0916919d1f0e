"""Run tasks on a Dask cluster that the user names."""

import importlib.metadata
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.parallel import parallel_map
from workbench.core.progress import SILENT, Progress

Result = TypeVar("Result")

DISTRIBUTION = "diagnostic-workbench"
PATIENCE = 10  # seconds to wait for the scheduler, and then for a worker


def refit_each(
    work: Callable[[Any, int, Progress], Result],
    shared: object,
    count: int,
    progress: Progress,
    cluster: str | None,
) -> list[Result]:
    """`work(shared, number, progress)` for each fold or resample, in order: on threads, or on the cluster."""
    if cluster is None:
        return parallel_map(lambda number: work(shared, number, progress.mute()), range(count), progress)
    results, tasks = {}, [(number,) for number in range(count)]
    for number, result in cluster_map(cluster, partial(_numbered, work), shared, tasks, progress):
        results[number] = result
        progress(len(results) / count)
    return [results[number] for number in range(count)]


def _numbered(
    work: Callable[[Any, int, Progress], Result], shared: object, number: int
) -> tuple[int, Result]:
    return number, work(shared, number, SILENT)


def cluster_map(
    address: str,
    work: Callable[..., Result],
    shared: object,
    tasks: Sequence[tuple[Any, ...]],
    progress: Progress = SILENT,
) -> Iterator[Result]:
    """Yield `work(shared, *task)` for each task, as they end. `shared` is sent to each worker once."""
    client = _connect(address)
    try:
        _check_workers(client, address)
        sent = client.scatter([shared], broadcast=True, hash=False)[0]
        waiting = [client.submit(work, sent, *task, pure=False) for task in tasks]
        while waiting:
            progress()
            # Dask would wait for ever for workers that have gone.
            if client.status != "running" or not client.nthreads():
                raise ConnectionError("its scheduler or its workers have gone.")
            for future in [future for future in waiting if future.done()]:
                waiting.remove(future)
                yield future.result()
            time.sleep(0.05)
    except (WorkbenchError, Cancelled, MemoryError):
        raise
    except Exception as error:
        why = str(error) or type(error).__name__
        raise WorkbenchError(f"The cluster at {address} could not finish the work: {why}") from error
    finally:
        with suppress(OSError):
            client.close(timeout=PATIENCE)


def _connect(address: str) -> Any:
    """A Dask client. Dask is optional, and slow to import."""
    try:
        from distributed import Client
    except ImportError as error:
        raise WorkbenchError(
            "Running on a cluster needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from error
    # Given no address, Dask would start a cluster of its own, with open ports.
    host, _, port = address.strip().split("://")[-1].rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise WorkbenchError(f"'{address}' is not a cluster's address, such as tcp://scheduler:8786.")
    for name in ("distributed", "tornado.application"):  # their failures come back as exceptions
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address.strip(), timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address}. Nothing was sent.") from error


def _check_workers(client: Any, address: str) -> None:
    """Raise unless every worker has this version of the program. Call it before the table leaves."""
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError as error:
        raise WorkbenchError(f"The cluster at {address} has no workers. Nothing was sent.") from error
    ours = importlib.metadata.version(DISTRIBUTION)
    for worker, theirs in client.run(importlib.metadata.version, DISTRIBUTION, on_error="return").items():
        if theirs != ours:
            has = f"version {theirs}" if isinstance(theirs, str) else "none"
            raise WorkbenchError(
                f"Every worker needs {DISTRIBUTION} {ours}, and {worker} has {has}. Nothing was sent."
            )
