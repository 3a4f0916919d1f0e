"""Run tasks on a Dask cluster that the user names, through joblib."""

import importlib.metadata
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from workbench.core.errors import WorkbenchError
from workbench.core.progress import SILENT, Progress

Result = TypeVar("Result")

DISTRIBUTION = "diagnostic-workbench"
PATIENCE = 10  # seconds to wait for the scheduler, and then for a worker


def cluster_map(
    address: str,
    work: Callable[..., Result],
    shared: object,
    tasks: Sequence[tuple[Any, ...]],
    progress: Progress = SILENT,
) -> Iterator[Result]:
    """`work(shared, *task)` for each task, as they end. `shared` is sent to each worker once."""
    client = _connect(address)
    arrived: SimpleQueue[Result | Exception] = SimpleQueue()
    try:
        _check_workers(client, address)
        # joblib waits for ever on a cluster that has gone, so it waits on a thread of its own.
        threading.Thread(target=_submit, args=(client, work, shared, tasks, arrived), daemon=True).start()
        for _ in tasks:
            result = _next(arrived, client, progress)
            if isinstance(result, WorkbenchError):
                raise result
            if isinstance(result, Exception):
                why = str(result) or type(result).__name__
                raise WorkbenchError(f"The cluster at {address} could not finish the work: {why}") from result
            yield result
    finally:
        with suppress(OSError):
            client.close(timeout=PATIENCE)


def _submit(
    client: Any,
    work: Callable[..., Result],
    shared: object,
    tasks: Sequence[tuple[Any, ...]],
    arrived: SimpleQueue[Result | Exception],
) -> None:
    import joblib

    try:
        with joblib.parallel_config(backend="dask", client=client, scatter=[shared]):
            run = joblib.Parallel(-1, batch_size=1, pre_dispatch="all", return_as="generator_unordered")
            for result in run(joblib.delayed(work)(shared, *task) for task in tasks):
                arrived.put(result)
    except Exception as error:
        arrived.put(error)


def _next(arrived: SimpleQueue[Result | Exception], client: Any, progress: Progress) -> Result | Exception:
    while True:
        for _ in range(20):
            progress()
            with suppress(Empty):
                return arrived.get(timeout=0.1)
        try:
            if client.status != "running" or not client.nthreads():
                return ConnectionError("its scheduler or its workers have gone.")
        except OSError:
            return ConnectionError("its scheduler has gone.")


def _connect(address: str) -> Any:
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
    """Before the table leaves, make sure that every worker would compute what this machine does."""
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
