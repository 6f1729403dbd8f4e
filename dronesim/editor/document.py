"""A track open in the editor: its content, what is selected, and the way back."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from dronesim.course.track import Track
from dronesim.editor.changes import Change, Content

MOST_STEPS = 2000


@dataclass(frozen=True, slots=True)
class HistoryStep:
    """A change, and how things stand once it is applied."""

    change: Change
    selection: tuple[int, ...]
    version: int
    gesture: object = None


class Document:
    def __init__(self, track: Track, path: Path | None = None, *, unsaved: bool = False) -> None:
        """Open a track. `path` is where it is saved; a new track, or a copy, has none yet."""
        self.content, self.path = Content(track), path
        self.selection: tuple[int, ...] = ()  # Keys. The gizmo and the figures are the last one's.
        self.version = 0  # The same again whenever undo or redo brings the content back.
        self.undos: deque[HistoryStep] = deque(maxlen=MOST_STEPS)
        self.redos: list[HistoryStep] = []
        self._saved = -1 if unsaved else 0
        self._versions, self._keys = count(1), count(len(track.objects))

    @property
    def unsaved(self) -> bool:
        return self.version != self._saved

    def mark_saved(self, path: Path) -> None:
        self.path, self._saved = path, self.version

    def new_key(self) -> int:
        return next(self._keys)

    def select(self, keys: Iterable[int], *, add: bool = False) -> None:
        self.selection = tuple(dict.fromkeys([*(self.selection if add else ()), *keys]))

    def toggle(self, key: int) -> None:
        self.select([k for k in self.selection if k != key] if key in self.selection else [*self.selection, key])

    def do(self, change: Change, gesture: object = None) -> None:
        """Apply a change. Successive ones with the same `gesture`, such as a drag, are undone as one."""
        if not change.alters(self.content):
            return
        step = HistoryStep(change.apply(self.content), self.selection, self.version, gesture)
        if self._continues(gesture):
            first = self.undos.pop()
            step = replace(first, change=step.change.then(first.change))
        self.undos.append(step)
        self.redos.clear()
        self.version = next(self._versions)
        self.selection = tuple(key for key in self.selection if key in self.content)

    def cancel(self, gesture: object) -> None:
        """Take back a gesture that is under way, leaving nothing to redo."""
        if self._continues(gesture):
            self._take(self.undos.pop())

    def undo(self) -> None:
        if self.undos:
            self.redos.append(self._take(self.undos.pop()))

    def redo(self) -> None:
        if self.redos:
            self.undos.append(self._take(self.redos.pop()))

    def _continues(self, gesture: object) -> bool:
        return gesture is not None and bool(self.undos) and self.undos[-1].gesture is gesture

    def _take(self, step: HistoryStep) -> HistoryStep:
        back = HistoryStep(step.change.apply(self.content), self.selection, self.version)
        self.selection, self.version = step.selection, step.version
        return back
