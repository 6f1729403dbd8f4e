"""Where the lab's candidates are flown: an ordered map of a pure function over plain-data jobs."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

from dronesim.lab.cluster import open_cluster

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers(Protocol):
    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """Each job's result, in the jobs' order.

        `function` is a module's own, and its result depends on its job alone: a job may run anywhere, or twice.
        """


class Threads:
    """This machine's cores. Kernels release the interpreter's lock, so they run side by side."""

    def __init__(self, count: int = 1) -> None:
        self.count = count

    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        if self.count == 1:
            yield from map(function, jobs)
            return
        with ThreadPoolExecutor(self.count, "lab") as pool:
            yield from pool.map(function, jobs)


@contextmanager
def open_workers(cluster: str | None = None, threads: int | None = None) -> Iterator[Workers]:
    """The Dask scheduler at an address; or else local threads, one for each core unless told."""
    if cluster is None:
        yield Threads(threads or os.cpu_count() or 1)
    else:
        with open_cluster(cluster) as workers:
            yield workers
