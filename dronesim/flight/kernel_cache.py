"""The folders in which numba caches our kernels: `kernels/<hash of the sources>/<kernel>`.

Left to itself, numba watches only the file that a function is in, fails where it cannot write, and runs what it reads.
"""

import hashlib
import inspect
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numba
import numpy as np

from dronesim.storage.folders import cache_folder, files_in

# Every module that has a kernel, and all that those import. A test holds this list against the import graph.
SOURCES = (
    "maths.py",
    "storage/*.py",
    "flight/**/*.py",
    "course/**/*.py",
    "garage/*.py",
    "physics/**/*.py",
    "pilot/legs.py",
    "pilot/line.py",
    "pilot/racing/*.py",
    "camera/ground.py",
    "envs/observing.py",
    "lab/analysis/receiver.py",
    "lab/analysis/traces.py",
    "lab/blackbox/*.py",
    "lab/fit/kernels.py",
)
KEPT_VERSIONS = 8  # Installs and checkouts share the cache, so another hash may well be in use.
_HASH_LENGTH = 16
_PACKAGE = Path(__file__).resolve().parent.parent
_NUMBA_LOCATORS = "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator,IPythonCacheLocator,ZipCacheLocator"


def source_files() -> list[Path]:
    return [path for pattern in SOURCES for path in files_in(_PACKAGE, pattern) if not path.name.startswith(".")]


def _digest(files: Iterable[Path], salt: str) -> str:
    digest = hashlib.sha256(salt.encode())
    for path in files:
        digest.update(os.fsencode(path.name) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:_HASH_LENGTH]


def _hash_sources() -> str:
    return _digest(source_files(), f"{sys.version} {numba.__version__} {np.__version__}")


_SOURCES_HASH = _hash_sources()  # Now, because the files may be edited once they are imported.


def version_folder() -> Path:
    """Where the kernels of these very sources are cached."""
    return cache_folder().absolute() / "kernels" / _SOURCES_HASH


class KernelFolder:
    """One kernel's cache folder, and the cache locator that leads numba to it.

    Its `seal` file holds a digest of the others, and a folder that does not match its seal is never read. Removing the
    seal is the right to write, so two processes cannot mix one's index with the other's code.
    """

    _opened: ClassVar[dict[object, "KernelFolder"]] = {}

    def __init__(self, function: Callable[..., Any]) -> None:
        self.writer: int | None = None  # The thread that has removed the seal.
        self._function = function
        self._name = f"{function.__module__}.{function.__name__}".removeprefix("dronesim.")
        self._path, self._stamp = Path(), ""

    def njit(self, options: Mapping[str, object]) -> Any:
        """numba's dispatcher for the kernel: cached here if the folder is sound or can be made afresh, else not."""
        version = version_folder()
        self._path = version / self._name
        try:
            self._stamp = _digest([Path(inspect.getfile(self._function))], "")  # For a kernel outside the package.
            if not self._is_sound():
                shutil.rmtree(self._path, ignore_errors=True)
                self._path.mkdir(parents=True)
                self._seal()
                _remove_old_versions(version)
        except OSError:
            return numba.njit(**options)(self._function)
        with suppress(OSError):
            os.utime(version)
        # The setting behind NUMBA_CACHE_LOCATOR_CLASSES. numba reads it only as it decorates a function, and a
        # function of the host program that another thread decorates meanwhile passes on to the usual locators.
        self._opened[self._function] = self
        usual = numba.config.CACHE_LOCATOR_CLASSES
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{type(self).__name__},{usual or _NUMBA_LOCATORS}"
        try:
            return numba.njit(cache=True, **options)(self._function)
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = usual

    def finish_saving(self) -> None:
        if self.writer == threading.get_ident():
            self.writer = None
            with suppress(OSError):
                self._seal()

    def _contents(self) -> bytes:
        return _digest(sorted(path for path in self._path.iterdir() if path.name != "seal"), _SOURCES_HASH).encode()

    def _seal(self) -> None:
        (self._path / "seal").write_bytes(self._contents())

    def _is_sound(self) -> bool:
        try:
            return (self._path / "seal").read_bytes() == self._contents()
        except OSError:
            return False

    # The rest is what numba asks of a locator.

    @classmethod
    def from_function(cls, function: object, file: str) -> "KernelFolder | None":
        return cls._opened.get(function)

    def get_cache_path(self) -> str:
        return str(self._path)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return "0"

    def ensure_cache_path(self) -> None:
        """Remove the seal, as numba is about to save. An `OSError` stops it."""
        if _hash_sources() != _SOURCES_HASH or not self._is_sound():
            raise OSError(f"the sources or {self._path} changed while the program ran")
        (self._path / "seal").unlink()
        self.writer = threading.get_ident()


def _remove_old_versions(current: Path) -> None:
    """Keep the most recently used. A process whose folder goes finds no seal, and runs on without saving."""
    others = [path for path in files_in(current.parent, "[0-9a-f]" * _HASH_LENGTH) if path != current]
    with suppress(OSError):
        for path in sorted(others, key=lambda path: path.stat().st_mtime, reverse=True)[KEPT_VERSIONS - 1 :]:
            shutil.rmtree(path, ignore_errors=True)
