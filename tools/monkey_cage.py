"""Keeps a process that takes random input to its own folder and its own sockets."""

import os
import shutil
import socket
import sys
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from dronesim.storage.folders import cache_folder

LOOPBACK = "127.0.0.1"
_LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_CHANGES = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.truncate": 1, "os.rename": 2, "os.link": 2}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Cage:
    """An audit hook (PEP 578): it hears of a call before the system does, and an error from it stops the call."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.strays: list[str] = []  # Paths outside the folder that something tried to change.
        self._cache = cache_folder().resolve()
        self._sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()

    def shut(self) -> None:
        """For the rest of the process's life."""
        os.environ.update(DRONESIM_HOME=str(self.folder / "home"), DRONESIM_INTERFACES=LOOPBACK)
        with suppress(OSError):  # So that kernels and racing lines need not be made again.
            shutil.copytree(self._cache, self.folder / "cache")
        os.environ["NUMBA_CACHE_DIR"] = str(self.folder / "cache")
        os.environ["MPLCONFIGDIR"] = str(self.folder / "matplotlib")
        tempfile.tempdir, sys.dont_write_bytecode = str(self.folder), True
        os.chdir(self.folder)
        sys.addaudithook(self.hear)

    def hear(self, event: str, arguments: tuple) -> None:
        if event == "open":
            if arguments[2] & _WRITING:
                self._change(arguments[0])
        elif event in _CHANGES or event == "sqlite3.connect":
            for path in arguments[: _CHANGES.get(event, 1)]:
                self._change(path)
        elif event in _LOOK_UPS:
            raise socket.gaierror(socket.EAI_NONAME, "the cage looks up no names")
        elif event == "socket.bind":
            if arguments[1] != (LOOPBACK, 0):  # A port that is asked for by number may be another program's.
                raise ConnectionRefusedError("the cage listens only on a free port of the loopback")
            self._sockets.add(arguments[0])
        elif event in _SENDS and arguments[1] is not None and not self._ours(arguments[1]):
            raise ConnectionRefusedError("the cage reaches only its own sockets")

    def _ours(self, address: object) -> bool:
        for own in list(self._sockets):
            with suppress(OSError):  # Closed.
                if own.getsockname() == address:
                    return True
        return False

    def _change(self, path: object) -> None:
        if isinstance(path, int):
            return
        where = Path(os.fsdecode(path)).resolve()
        if not (where.is_relative_to(self.folder) or where == Path(os.devnull)):
            if not where.is_relative_to(self._cache):  # Kernels imported earlier cache there, and can do without.
                self.strays.append(str(where))
            raise PermissionError(f"the cage keeps {where} from being changed")
