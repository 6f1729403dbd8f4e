"""Notes each kernel that the main thread compiles or loads from the cache. On a first start the two are the same."""

import threading
import traceback
from collections.abc import Callable
from pathlib import Path

from numba.core import event


class CompileWatch(event.Listener):
    """Tells `found` of each, with the calls of ours that led to it. Use it in a `with` block."""

    def __init__(self, found: Callable[[str], object]) -> None:
        self._found, self._depth = found, 0

    def __enter__(self) -> None:
        event.register("numba:compiler_lock", self)

    def __exit__(self, *error: object) -> None:
        event.unregister("numba:compiler_lock", self)

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._depth += 1
            if self._depth == 1:
                ours = [frame for frame in traceback.extract_stack() if "dronesim" in Path(frame.filename).parts[-5:]]
                self._found(" < ".join(f"{Path(frame.filename).stem}.{frame.name}" for frame in ours[:-7:-1]))

    def on_end(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._depth -= 1
