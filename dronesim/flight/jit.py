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
from numba.core import caching, serialize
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

    def ensure_cache_path(self) -> None:
        """numba also makes a temporary file, and on Windows `tempfile` retries a refusal two billion times."""
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> bytes:
        return _source_stamp(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return "0"


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _SealedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Machine code is run only if it is whole, and was made from this source for this signature and processor.

    numba writes the index before the code, so on a full disk a new index points at the last release's code.
    """

    def save(self, key: object, data: object) -> None:
        content = serialize.dumps((key, data))
        super().save(key, (self._seal(content), content))

    def load(self, key: object) -> object:
        seal, content = super().load(key) or (b"", b"")
        if seal != self._seal(content):
            return None
        made_for, data = serialize.loads(content)
        return data if made_for == key else None

    def _load_index(self) -> object:
        try:
            return super()._load_index()
        except Exception:  # A damaged file can raise anything. Saving replaces it, where that is allowed.
            return {}

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self._source_stamp + numba.__version__.encode() + content).digest()


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def __init__(self, function: object) -> None:
        super().__init__(function)
        self._cache_file = _SealedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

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
        with suppress(Exception):  # A full disk, or an index so damaged that it cannot be added to.
            super().save_overload(sig, data)
