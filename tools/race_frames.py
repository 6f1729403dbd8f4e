"""One side of bench_race.py: a race in the real window, for whichever checkout is on the path.

The pilot races seven AI opponents and three AI ghosts on Split-S, with every readout on, at 240 frames a second in real
time. The plain autopilot moves the pilot's sticks, and its thinking is not timed.
"""

import dataclasses
import importlib.util
import json
import os
import tempfile
import time
from functools import partial

import numpy as np
import psutil

from dronesim import Sticks, load_track
from dronesim.course.course import build_course
from dronesim.game.race_pilots import opponents_of
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.plans import plan_for
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.settings import Readouts
from dronesim.rules.formats import Format
from tools import bench_frame
from tools.bench_frame import SIZE, STEP, App, Clock, Screen, without_rasteriser

RELEASE = importlib.util.find_spec("dronesim.game.session") is None  # Its client has other names.
GHOSTS, OPPONENTS = (Skill.ROOKIE, Skill.CLUB, Skill.PRO), [Skill.CLUB] * 7
GRID_SECONDS, RACE_SECONDS, RESTARTS = 2.0, 8.0, 5


def choose_ghosts() -> None:
    from dronesim.game import ghosts

    (ghosts.Choices if RELEASE else ghosts.GhostChoices)(skills=GHOSTS).save()


def open_race(app, plan, opponents):
    """The screen of a race, opened as the set-up menu does."""
    if RELEASE:
        from dronesim.client.free_flight import start_flight
        from dronesim.client.screens.race.racing import RaceScreen

        return start_flight(app, plan, partial(RaceScreen, rules=Format(), opponents=opponents))
    from dronesim.client.flight.launch import start_flight
    from dronesim.client.flight.solo_race import SoloRaceHud
    from dronesim.game.modes.race import RaceMode

    mode = RaceMode(Format())
    return start_flight(app, dataclasses.replace(plan, opponents=opponents), mode, partial(SoloRaceHud, mode=mode))


class RaceRig:
    def __init__(self, app, plan, opponents) -> None:
        self.app, self.screen = app, open_race(app, plan, opponents)
        self.flight, self.sticks, self.most_mib = self.screen.flight, Sticks(), 0.0
        (app.hub if RELEASE else app.inputs).keyboard.sticks = lambda _: self.sticks
        layers = self.screen.companions if RELEASE else self.screen.overlays
        self._ghosts = next(layer for layer in layers if hasattr(layer, "ghosts"))
        while not all(ghost.lap for ghost in self._ghosts.ghosts):
            self.frame()
            time.sleep(0.05)

    @property
    def go(self) -> float:
        return self.screen.race.go if RELEASE else self.screen.session.board.go

    def frame(self) -> float:
        """The milliseconds of this thread's CPU time that a frame takes."""
        self.app.clock.now += STEP
        began = time.thread_time()
        self.app.update()
        self.app.draw()
        return 1000 * (time.thread_time() - began)

    def race(self, seconds: float) -> list[float]:
        """Arm, and fly from the start. Returns the frames from the pilot's first gate on, when the ghosts fly too."""
        flight, frames = self.flight, []
        pilot, self.sticks = Autopilot(flight.drone, flight.course, flight.mode), Sticks()
        flight.arm(self.sticks)
        while flight.state.time < self.go:
            self.app.clock.now += 9 * STEP
            self.frame()
        due = time.perf_counter()
        while len(frames) < seconds / STEP:
            assert flight.state.time < self.go + seconds + 10, "the pilot reached no gate"
            self.sticks = pilot.sticks(flight.state, flight.timer.next_index)
            cost = self.frame()
            frames += [cost] if flight.timer.passed else []
            self.most_mib = max(self.most_mib, psutil.Process().memory_info().rss / 2**20)
            due += STEP
            time.sleep(max(due - time.perf_counter(), 0))  # The sound device drains in real time.
        return frames

    def restart(self) -> float:
        """The milliseconds of a restart and of the frame that shows it."""
        self.sticks, began = Sticks(), time.thread_time()
        self.screen.restart()
        return 1000 * (time.thread_time() - began) + self.frame()


def measure() -> dict[str, float]:
    plan = bench_frame.plan_for(load_track("split-s"))
    plans = {skill: plan_for(plan.drone, build_course(plan.track), skill) for skill in GHOSTS}
    choose_ghosts()
    with App(SIZE, Clock()) as app, without_rasteriser():
        app.push(Screen(app))
        app.settings.change(osd=Readouts(**dict.fromkeys(Readouts.__struct_fields__, True)))
        alone = RaceRig(app, plan, [])
        alone.race(GRID_SECONDS)
        alone.screen.leave()
        rig = RaceRig(app, plan, opponents_of(plan.drone, OPPONENTS, plans))
        frames, restarts = rig.race(RACE_SECONDS), []
        assert app.speaker.output.ready, "there was no sound"
        for _ in range(RESTARTS):
            restarts.append(rig.restart())
            rig.race(0.1)
    return {
        "mean frame": float(np.mean(frames)),
        "99th percentile": float(np.percentile(frames, 99)),
        "restart": float(np.median(restarts)),
        "seven opponents": rig.most_mib - alone.most_mib,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"DRONESIM_HOME": home, "SDL_AUDIODRIVER": "dummy"}
        print(json.dumps(measure()))
