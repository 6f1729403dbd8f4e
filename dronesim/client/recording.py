"""Keeps every run that is flown on screen, and the clips that the pilot starts and stops by hand."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dronesim.client.shell.canvas import CENTRE, Canvas
from dronesim.client.shell.theme import BAD, PANEL, WHITE
from dronesim.controls.notices import Notices
from dronesim.game.background import giving_way
from dronesim.game.flight import Flight
from dronesim.game.recording import Recorder
from dronesim.replay import library
from dronesim.replay.header import FREE_FLIGHT, Placing
from dronesim.replay.notes import MAX_SECONDS
from dronesim.rules.ruling import Ruling
from dronesim.storage.errors import InputError

LONGEST = MAX_SECONDS - 5  # Then the run goes on in another file.


class Recording:
    def __init__(self, notices: Notices, flights: Callable[[], Mapping[str, Flight]], kind: Callable[[], str]) -> None:
        self.recorder: Recorder | None = None  # Of the run under way.
        self.clip: Recorder | None = None
        self._notices, self._flights, self._kind = notices, flights, kind
        self._due = True
        self._saved: Path | None = None
        self._told: InputError | None = None

    @property
    def has_run(self) -> bool:
        return bool(self._saved or (self.recorder and self.recorder.flown))

    @property
    def last(self) -> Path | None:
        """The run under way, if the drone has taken off; else the one before."""
        if self.recorder and self.recorder.flown:
            self.recorder.flush()
            return self.recorder.path
        return self._saved

    def update(self) -> None:
        """Before the drones move. A run begins here, when all that takes part in it has been set up."""
        if self.recorder and self.recorder.seconds > LONGEST:
            self.restart()
        if self._due:
            self.recorder, self._due = self._begin(), False
        if self.recorder:
            self._report(self.recorder.error)
        if self.clip and (self.clip.error or self.clip.seconds > LONGEST):
            self.toggle_clip()

    def finish(self, results: Sequence[Placing] = (), ruling: Ruling | None = None) -> Path | None:
        """End the run's file, and record no more until `restart`. A run that never took off is not kept."""
        recorder, self.recorder, self._due = self.recorder, None, False
        if recorder is None or recorder.path is None:
            return None
        recorder.results, recorder.ruling = results or recorder.results, ruling or recorder.ruling
        recorder.close()
        if not recorder.flown:
            with suppress(InputError):
                library.delete(recorder.path)
            return None
        self._report(recorder.error)
        self._saved = recorder.path
        return recorder.path

    def restart(self) -> None:
        self.finish()
        self._due = True

    def toggle_clip(self) -> None:
        """A clip has a name, so the disk budget spares it."""
        clip, self.clip = self.clip, None
        if clip:
            clip.close()
            self._report(clip.error)
            if not clip.error:
                self._notices.post("Clip saved in Replays", topic="clip")
        elif not self._flights():
            self._notices.post("This flight cannot be recorded", topic="clip")
        else:
            self.clip = self._begin(time.strftime("Clip at %H:%M:%S"))

    def draw(self, canvas: Canvas) -> None:
        if self.clip:
            minutes, seconds = divmod(int(self.clip.seconds), 60)
            x, y = canvas.width / 2 - 250, 36
            canvas.box((x - 58, y - 16), (116, 32), PANEL, 16)
            canvas.disc((x - 40, y), 6, BAD)
            canvas.text((x + 10, y), f"REC {minutes}:{seconds:02}", 16, WHITE, align=CENTRE)

    def close(self) -> None:
        self.finish()
        if self.clip:
            self.toggle_clip()
        if self._saved and library.overfull(library.BUDGET_BYTES):  # Reading a full library takes about a second.
            threading.Thread(target=giving_way()(library.prune), args=(library.BUDGET_BYTES,), name="pruning").start()

    def _begin(self, name: str = "") -> Recorder | None:
        if not (flights := self._flights()):
            return None
        kind = self._kind()
        try:
            return Recorder(flights, library.new_path(), kind=kind, name=name, staggered=kind == FREE_FLIGHT)
        except InputError as error:
            self._report(error)
            return None

    def _report(self, error: InputError | None) -> None:
        if error and error is not self._told:
            self._told = error
            self._notices.post(f"Not recording: the replay {error.cause}", topic="recording")
