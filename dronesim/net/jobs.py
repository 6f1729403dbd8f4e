"""Work that is too slow for a loop which must keep answering."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

T = TypeVar("T")


def discard(future: Future[T], dispose: Callable[[T], None]) -> None:
    """Call a job off; if it is too late for that, dispose of what it makes."""

    def finish(done: Future[T]) -> None:
        if not done.exception():
            dispose(done.result())

    if not future.cancel():
        future.add_done_callback(finish)


class AtOnce(Executor):
    """Does each job as it is handed in, for a loop whose clock is not the wall's."""

    def submit(self, job: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future = Future[T]()
        try:
            future.set_result(job(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future
