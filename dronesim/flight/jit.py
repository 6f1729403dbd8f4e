"""The decorators that compile flight code with numba."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from dronesim.flight.kernel_cache import KernelFolder

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: each operation rounds as IEEE 754 says, so every processor gives the same bits.
_OPTIONS = {"error_model": "numpy", "nogil": True}
_FIRST_CALL = threading.Lock()


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and keep the result on disk. It takes no keywords."""
    folder = KernelFolder(function)
    compiled: Any = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            with _FIRST_CALL:
                if compiled is None:
                    compiled = vars(call)["dispatcher"] = folder.njit(_OPTIONS)
        try:
            return compiled(*arguments)
        except OSError:  # The code is compiled, and has not run; only saving it failed.
            return compiled(*arguments)
        finally:
            if folder.writer:
                folder.finish_saving()

    overload(call, jit_options=_OPTIONS, strict=False)(lambda *_: function)  # For kernels that call this one.
    return cast(F, call)


def stage(function: F) -> F:
    """Compile a function that only other kernels call. It is cached as part of them."""
    return cast(F, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function))


def interpreted(function: F) -> F:
    """The plain Python behind a compiled function."""
    return cast(F, getattr(function, "__wrapped__", function))
