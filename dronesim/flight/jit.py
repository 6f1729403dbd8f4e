"""The decorators that compile flight code with numba."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from dronesim.flight.kernel_cache import KernelFolder

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: each operation rounds as IEEE 754 says, so every processor gives the same bits.
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_FIRST_CALL, _SELDOM = threading.Lock(), threading.Lock()
_SELDOM_OBJECTS = 100_000  # Made between two runs of the garbage collector, which are usually 700 to 2,000 apart.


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
            with _collecting_seldom():
                return call(*arguments)
        try:
            return compiled(*arguments)
        except OSError:  # The code is compiled, and has not run; only saving it failed.
            return compiled(*arguments)
        finally:
            if folder.writer:
                folder.finish_saving()

    overload(call, jit_options=_OPTIONS, strict=False)(lambda *_: function)  # For kernels that call this one.
    return cast(F, call)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A block for the compiler, which makes so many objects that collecting them is a fifteenth of its time."""
    if not _SELDOM.acquire(blocking=False):  # Another thread has changed the setting, and will put it back.
        yield
        return
    usual = gc.get_threshold()
    try:
        gc.set_threshold(usual[0] and max(usual[0], _SELDOM_OBJECTS))
        yield
    finally:
        gc.set_threshold(*usual)
        _SELDOM.release()


def stage(function: F) -> F:
    """Compile a function that only other kernels call. It is cached as part of them."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def interpreted(function: F) -> F:
    """The plain Python behind a compiled function."""
    return cast(F, getattr(function, "__wrapped__", function))
