"""Background jobs: work in another thread, with its progress, its error and a way to cancel it."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Progress = Callable[[float], object]  # Is told the share done, 0..1. It may raise, to end the work.

# s. A frame gives up the interpreter at every OpenGL call, and by default waits 5 ms to get it back from a busy thread.
SWITCH_INTERVAL = 0.0002

_lock = threading.Lock()
_intervals: list[float] = []  # The one that each job under way met. The setting is the whole process's.


def no_progress(share: float) -> None:
    """The `Progress` of work that nobody watches."""


class Job(Generic[T]):
    """One piece of background work. It starts at once, or in its turn on a `queue`, and is handed its own job.

    Python waits for a job before it exits, since leaving while LLVM is at work in a thread crashes it. A `service` is
    a loop or a wait that spends its life asleep: nothing waits for that.
    """

    def __init__(
        self, name: str, work: Callable[["Job[T]"], T], queue: Executor | None = None, *, service: bool = False
    ) -> None:
        self.share, self.doing = 0.0, ""
        self.cancelled = threading.Event()
        self._future, self._ended, self._service = Future[T](), threading.Event(), service
        if queue:
            queue.submit(self._run, work)
        else:
            threading.Thread(target=self._run, args=(work,), name=name, daemon=service).start()

    def report(self, share: float, doing: str | None = None) -> None:
        """Called by the work, which ends here once the job is cancelled."""
        if self.cancelled.is_set():
            raise CancelledError
        self.share, self.doing = share, self.doing if doing is None else doing

    @property
    def done(self) -> bool:
        return self._future.done()

    @property
    def error(self) -> BaseException | None:
        """What the work raised, once it has ended. Being cancelled is no error."""
        return self._future.exception() if self.done and not self._future.cancelled() else None

    def result(self) -> T:
        """What the work returned. This waits for it, and raises what it raised."""
        return self._future.result()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work ended in that time."""
        return self._ended.wait(seconds)

    def cancel(self, dispose: Callable[[T], object] | None = None) -> None:
        """End the work at its next report. If it is too late for that, what it makes goes to `dispose`."""
        self.cancelled.set()
        if dispose:
            self._future.add_done_callback(lambda end: end.cancelled() or end.exception() or dispose(end.result()))

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            if not self._service:  # A service runs even so, since it may have something to close.
                self.report(0.0)
            with nullcontext() if self._service else giving_way():
                made = work(self)
        except CancelledError:
            self._future.cancel()
        except Exception as error:
            self._future.set_exception(error)
            if self._service:  # Nobody asks for a service's result, so the program's own hook reports it.
                raise
        else:
            self._future.set_result(made)
        finally:
            self._ended.set()


def job_queue(name: str) -> Executor:
    """A thread that does its jobs one at a time, in order."""
    return ThreadPoolExecutor(1, name)


class AtOnce(Executor):
    """A queue that does each job as it is handed in, for a loop whose clock is not the wall's."""

    def submit(self, job: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future = Future[T]()
        try:
            future.set_result(job(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def giving_way() -> Iterator[None]:
    """A block in which threads take short turns. The last to end puts the interval back."""
    with _lock:
        _intervals.append(sys.getswitchinterval())
        sys.setswitchinterval(min(_intervals[0], SWITCH_INTERVAL))
    try:
        yield
    finally:
        with _lock:
            interval = _intervals.pop()
            if not _intervals:
                sys.setswitchinterval(interval)
