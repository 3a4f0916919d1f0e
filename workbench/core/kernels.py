"""The one way that this package compiles a function."""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# numba compiles a callee again for each width of integer, and for each literal, that it is given.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL.

    Where the package's folder is read-only, numba keeps the cache in the user's cache folder.
    """
    # Options left unset would be inherited from a step that calls it.
    compiled: Any = _compile(function, nogil=True, _nrt=True, forceinline=False)
    with suppress(RuntimeError):  # no folder can be written, so each run compiles for itself
        compiled._cache = _Cache(function)  # as `cache=True` does with numba's own class
    return cast(Function, compiled)


def is_compiled(kernel: Any) -> bool:
    """Whether a kernel has been compiled, in this process or in one that left it in the cache."""
    return bool(kernel.overloads) or (isinstance(kernel._cache, _Cache) and kernel._cache.has_code)


class _Cache(FunctionCache):
    """A full disk costs the cache, and not the work that was waiting for the kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    @property
    def has_code(self) -> bool:
        return bool(self._cache_file._load_index())

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """Each file of code says what it was compiled for.

    numba writes its index first and takes no lock. So after a failed write, or when two processes compile
    at once, the index can name the code of an older source or of other argument types.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._source_stamp, key, data))

    def load(self, key: Any) -> Any:
        saved = super().load(key)
        return saved[2] if saved and saved[:2] == (self._source_stamp, key) else None


def step(function: Function) -> Function:
    """A part of a kernel, which Python cannot call and which cannot allocate.

    So it need not count references to its arrays, which can cost more than a small job itself. It is
    inlined, since a call would pass every field of every array.
    """
    return _compile(
        function, _nrt=False, forceinline=True, no_cpython_wrapper=True, pipeline_class=_StepCompiler
    )


class _StepCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _StepLibrary(JITCodeLibrary):
    """A step's code, which is optimised and made machine code once, inside the kernel that uses it.

    numba would do both for the step alone as well, and again for each step that calls it.
    """

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # what callers link to
        for own, shared in zip(self._final_module.functions, self._shared_module.functions, strict=True):
            if not own.is_declaration and own.linkage.name in ("external", "linkonce_odr"):
                own.linkage, shared.linkage = "available_externally", "linkonce_odr"


def _compile(function: Function, **options: Any) -> Function:
    # numba's cache misses edits to a callee in another file, but files its entries under the caller's name.
    imported = [
        f"{callee.py_func.__qualname__}{_checksum(inspect.getfile(callee.py_func))}"
        for callee in function.__globals__.values()
        if is_jitted(callee) and callee.__module__ != function.__module__
    ]
    if imported:
        function.__qualname__ += f"_{zlib.crc32(''.join(imported).encode()):08x}"
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


@cache
def _checksum(source: str) -> int:
    return zlib.crc32(Path(source).read_bytes())
