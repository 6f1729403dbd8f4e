"""Compiles kernels with numba, behind a disk cache that cannot go stale or stop a start.

numba's own cache watches only the file a function is in, fails where no folder is writable, and trusts what it reads.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.runtime import rtsys

from dronesim.storage.folders import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).resolve().parent.parent
_OWN_IMPORT = re.compile(rb"^from dronesim\.([\w.]+) import", re.MULTILINE)
# No reassociation: sums keep their order, so a lane's result does not depend on its neighbours.
_OPTIONS = {"error_model": "numpy", "fastmath": {"nnan", "ninf", "nsz", "contract"}, "nogil": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and keep the result on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    if hasattr(dispatcher, "_cache"):  # Absent under NUMBA_DISABLE_JIT.
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def stage(function: F) -> F:
    """Compile a function that only other kernels call. It is cached as part of them."""
    return cast(F, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function))


def interpreted(function: F) -> F:
    """The plain Python behind a compiled function."""
    return cast(F, getattr(function, "py_func", function))


@cache
def _source_stamp(path: Path) -> bytes:
    """A digest of a module and of every module of ours that it imports, however indirectly."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for name in _OWN_IMPORT.findall(source):
        imported = _PACKAGE.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.is_file():
            digest.update(_source_stamp(imported))
    return digest.digest()


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        self._py_file = path

    @classmethod
    def from_function(cls, py_func: object, py_file: str) -> "_Locator":
        return cls(py_file)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / self.get_suitable_cache_subpath(self._py_file))

    def get_source_stamp(self) -> bytes:
        return _source_stamp(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return "0"


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            # numba's own method first loads its whole compiler, which costs a second and which cached code never uses.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # A damaged file can raise anything; the cure is always to compile again.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
