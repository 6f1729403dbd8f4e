"""PyBullet, imported without the banner that it prints from C."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2


@contextmanager
def _silenced() -> Iterator[None]:
    try:
        saved = os.dup(_STDERR)
    except OSError:  # A windowed program has no error stream.
        yield
        return
    sink = os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(sink, _STDERR)
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
        os.close(sink)


with _silenced():
    import pybullet

__all__ = ["pybullet"]
