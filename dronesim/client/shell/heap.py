"""Has glibc give freed memory back. Other allocators need no asking."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # From malloc.h.
LARGE = 4 << 20


def limit_hoarding() -> None:
    """Left alone, both thresholds rise with the largest block freed, and each thread's heap then keeps up to 64 MiB."""
    _ask("mallopt", M_MMAP_THRESHOLD, LARGE)
    _ask("mallopt", M_TRIM_THRESHOLD, 2 * LARGE)


def trim() -> None:
    """Building a course frees some 80 MiB of small blocks."""
    _ask("malloc_trim", 0)


def _ask(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
