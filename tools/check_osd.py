"""Proofreads every kind of flight throughout, with each OSD preset and in common windows. It needs a display.

    python -m tools.check_osd [--only WALK ...]

It plays the gallery's walks that fly, and every lesson's demonstration as an attempt. Four times in each second of
flight it draws the OSD with two pairs of a look and a window's size, taken in turn. It exits 1 if text lay over other
text, was cut short or left the picture, or if a preset had no room for a panel.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pytest

from dronesim.client.flight.launch import load_kernels
from dronesim.client.screens.title import open_title
from dronesim.client.shell.app import App
from dronesim.client.shell.stage import Stage
from dronesim.client.ui.page import Page
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.render.quality import Quality
from tools.client_rig import FRAME, VirtualRadio, WoundClock
from tools.gallery_camera import WALKING_SIZE, Photographer
from tools.gallery_walks import WALKS
from tools.osd_proofreading import FlightProofreader, shows_a_flight

PERIOD = 0.25  # s.


class ProofreadingPlayer(Photographer):
    def __init__(self, app: App, patch: pytest.MonkeyPatch) -> None:
        super().__init__(app, Path(), [], patch)  # With no sizes, it takes no pictures.
        self.proofreader, self._due = FlightProofreader(app), 0.0

    def frame(self, *, drawn=True, seconds=FRAME):
        super().frame(drawn=drawn, seconds=seconds)
        self._reader.take_faults()  # The gallery's own notes would pile up.
        if shows_a_flight(self.app) and self.app.clock() >= self._due:
            self._due = self.app.clock() + PERIOD
            self.proofreader.read(2)
            if isinstance(self.top, Page):  # Its widgets go back to where the walk will click.
                self.app.draw()

    def shoot(self, name: str, settle: float = 0.3) -> None:
        super().shoot(name, settle)
        if shows_a_flight(self.app):
            self.proofreader.read()
        self.app.draw()


def lessons(rig: ProofreadingPlayer) -> None:
    rig.click("Licence school")
    school, radio = rig.top, VirtualRadio()
    school.closing.callback(radio.unplug)
    for lesson in school.school.lessons.values():
        rig.click(lesson.title)
        briefing = rig.top
        briefing.watch()
        rig.wait(3)
        rig.click("Your turn")
        attempt = rig.top
        rig.arm(radio)
        instructor = Instructor(lesson.demonstration, attempt.flight.drone, attempt.flight.mode)
        rig.fly(radio, lambda attempt=attempt: not attempt.on_top, instructor, lesson.seconds + 30)
        briefing.leave()
        rig.wait(0.3)


def main() -> int:
    flying = ("school", "race", "free_flight", "editor", "arena", "career", "multiplayer", "crowds")
    walks = {name: WALKS[name] for name in flying} | {"lessons": lessons}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=walks, default=list(walks))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Stage, "draw", lambda *_: None)
        os.environ.update(DRONESIM_HOME=home, DRONESIM_INTERFACES="127.0.0.1", SDL_AUDIODRIVER="dummy")
        with App(WALKING_SIZE, WoundClock()) as app:
            app.stage.quality = Quality.LOW
            rig = ProofreadingPlayer(app, patch)
            rig.host_on_the_wound_clock(patch)
            load_kernels(app)
            for name in given.only:
                open_title(app)
                rig.take_up_the_keyboard()
                walks[name](rig)
                print(
                    f"{name}: {rig.proofreader.frames} frames and {len(rig.proofreader.faults)} faults so far",
                    flush=True,
                )
    print(*sorted(rig.proofreader.faults), sep="\n")
    return bool(rig.proofreader.faults)


if __name__ == "__main__":
    sys.exit(main())
