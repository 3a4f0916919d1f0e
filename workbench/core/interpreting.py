"""Let Python run a kernel's own source, where a small job would otherwise wait seconds for the compiler."""

import math
import time
from collections.abc import Callable
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numba.extending import is_jitted

from workbench.core.kernels import is_compiled

# Compiled code gives -inf for the logarithm of zero, where Python raises.
_MATH = SimpleNamespace(**vars(math) | {"log": lambda number: math.log(number) if number else -math.inf})


class Interpreter:
    """Runs a kernel uncompiled, until that has taken `patience` seconds and compiling is the better buy."""

    def __init__(self, kernel: Callable[..., Any], patience: float) -> None:
        self._kernel, self.patience = kernel, patience

    @property
    def is_quicker(self) -> bool:
        return self.patience > 0 and not is_compiled(self._kernel)

    def __call__(self, *arguments: Any) -> Any:
        started = time.thread_time()
        with np.errstate(all="ignore"):
            result = _plain(self._kernel)(*map(_with_fields, arguments))
        self.patience -= time.thread_time() - started
        return result


@cache
def _plain(compiled: Any) -> Callable[..., Any]:
    """The function as it was written, calling its callees as they were written."""
    function = compiled.py_func
    used = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    plain = {name: _plain(value) for name, value in used.items() if is_jitted(value)}
    return FunctionType(function.__code__, function.__globals__ | plain | {"math": _MATH})


def _with_fields(argument: Any) -> Any:
    """The same memory, with each record's fields as attributes, which is how kernels read them."""
    if isinstance(argument, tuple):
        return type(argument)(*map(_with_fields, argument))
    if isinstance(argument, np.ndarray) and argument.dtype.names:
        return argument.view((np.record, argument.dtype))
    return argument
