"""Read and replace files, with failures put in words."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.core.errors import WorkbenchError

PathLike = str | os.PathLike[str]

_PATIENCE = 10  # seconds
_RETRIES = 50 if os.name == "nt" else 0
_SHARED = 0o666  # a lock is empty, and colleagues under other accounts must be able to take it


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The file's content, unless it holds more than `limit` bytes."""
    path = Path(path)
    try:
        if path.stat().st_size > limit:
            raise WorkbenchError(f"{path.name} is larger than the limit of {limit / 1e6:,.0f} MB.")
        return path.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once it is whole and on disk.

    The path is in a folder of its own, which a writer may use for scratch files.
    """
    target = Path(os.path.realpath(path))  # write through a link, and keep the link
    with _saving(path), _drafts_folder(target.parent) as folder:
        draft = folder / f"draft{target.suffix}"
        draft.touch()
        if target.is_file():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _rename(draft, target)


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while any program has the target open, as a virus scanner does for a moment."""
    for _ in range(_RETRIES):
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.02)
    draft.replace(target)


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Keep other programs that use this lock from changing the file. It ends with its process."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    with _saving(path):
        try:
            with FileLock(target.with_name(f".{target.name}.lock"), _PATIENCE, _SHARED, poll_interval=0.01):
                yield
        except Timeout as error:
            raise WorkbenchError(f"Cannot save {path}: another window is saving it. Try again.") from error


@contextmanager
def _saving(path: PathLike) -> Iterator[None]:
    """Put the failures of a save in words."""
    try:
        _check_replaceable(path)
        yield
    except OSError as error:
        # Windows refuses to replace a file that a program such as Excel has open.
        in_use = os.name == "nt" and isinstance(error, PermissionError)
        hint = " If another program has it open, close it there first." if in_use else ""
        raise WorkbenchError(f"Cannot save {path}: {error.strerror or error}.{hint}") from error


@contextmanager
def _drafts_folder(parent: Path) -> Iterator[Path]:
    """A new hidden folder, after clearing away those that killed programs left: they can hold patients."""
    for left in parent.glob(".workbench-*.part"):
        with suppress(OSError), _owning(left):
            pass
    folder = parent / f".workbench-{secrets.token_hex(6)}.part"
    with _owning(folder):
        folder.mkdir()
        yield folder


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Hold a drafts folder's lock, then remove the folder. `TimeoutError` means that it is in use."""
    from filelock import FileLock

    lock = folder.with_suffix(".lock")
    held = FileLock(lock, 0, _SHARED).acquire()
    try:
        yield
    finally:
        with held:
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            lock.unlink()


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def check_output(path: PathLike, *inputs: PathLike) -> None:
    """Before any long work, refuse an output that cannot be written or would replace an input."""
    target = Path(path)
    with suppress(OSError):  # saving puts any other failure in words
        if target.exists() and any(target.samefile(source) for source in inputs if Path(source).exists()):
            raise WorkbenchError(f"Saving to {path} would replace the input. Choose another name.")
        _check_replaceable(path)


def _check_replaceable(path: PathLike) -> None:
    """Renaming over a file asks nothing of the file itself, and would take a device's place as well."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        reason = "it is a folder"
    elif not target.parent.is_dir():
        reason = "its folder does not exist"
    elif target.exists() and not target.is_file():
        reason = "it is not an ordinary file"
    elif target.exists() and not os.access(target, os.W_OK):
        reason = "it is read-only"
    elif not os.access(target.parent, os.W_OK):
        reason = "its folder is read-only"
    else:
        return
    raise WorkbenchError(f"Cannot save {path}: {reason}.")
