"""The warning about input that was read, but perhaps not as its writer meant."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

from dronesim.storage.errors import printable


class InputWarning(UserWarning):
    """A file was read on an assumption. The message names the source, the place and what was assumed."""

    def __init__(self, source: str | PathLike[str], cause: str, place: str = "") -> None:
        super().__init__(source, cause, place)
        self.source, self.cause, self.place = str(source), cause, place

    def __str__(self) -> str:
        return printable(": ".join(part for part in (self.source, self.place, self.cause) if part))


@contextmanager
def showing_warnings(show: Callable[[str], object]) -> Iterator[None]:
    """A block whose `InputWarning`s go to `show`, each text once, on the thread that gave it."""
    shown: set[str] = set()
    with warnings.catch_warnings():
        usual = warnings.showwarning

        def route(message: Warning | str, *rest: Any, **named: Any) -> None:
            if not isinstance(message, InputWarning):
                usual(message, *rest, **named)
            elif (text := str(message)) not in shown:
                shown.add(text)
                show(text)

        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = route
        yield
