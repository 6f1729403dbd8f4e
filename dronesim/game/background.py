"""Lets Python work in a thread while frames are being drawn."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

# s. A frame gives up the interpreter at every OpenGL call, and by default waits 5 ms to get it back from a busy thread.
SWITCH_INTERVAL = 0.0002
_lock = Lock()
_found: list[float] = []  # The interval that each job under way met. The setting is the whole process's.


class CalledOffError(Exception):
    """Raised from a job's report of progress, to end a job that is no longer wanted."""


@contextmanager
def giving_way() -> Iterator[None]:
    """Around a thread's job. The last job to end puts the interval back."""
    with _lock:
        _found.append(sys.getswitchinterval())
        sys.setswitchinterval(min(_found[0], SWITCH_INTERVAL))
    try:
        yield
    finally:
        with _lock:
            interval = _found.pop()
            if not _found:
                sys.setswitchinterval(interval)
