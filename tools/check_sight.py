"""How much of an AI pilot's lap has the next gate in sight, in the real game on default settings. It needs a display.

    python -m tools.check_sight [TRACK ...] [--skills rookie club pro ace] [--race] [--sheets FOLDER]

It looks ten times a second, from the first gate to the end of the lap, whenever the next gate is 3 m away or more.

In frame    The place to fly through is inside the FPV picture, through the bending lens, which shows the least.
            At a flag it is the point beside the pole that a pilot aims for. The target is held to this figure.
Ahead       The same, leaving out the first half of each hairpin: the time in which the drone flies away from the gate.
Covered     Of the time in frame: the OSD and the HUD hide a quarter or more of a small square around that place.
            Their opacity is read from the window, drawn over black and over white. The gate's own marker is left out.
Flyable     The video signal is good enough to fly by; and the same with the setting for full signal loss.

FOLDER gets a contact sheet of each lap. It exits 1 if a lap is not finished, or a figure misses its target.
"""

import argparse
import math
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pygame
from PIL import Image, ImageDraw

from dronesim import load_drone, load_track
from dronesim.camera.link import FLYABLE_SIGNAL, VideoLink
from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.race_hud import RaceHud
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.plan import FlightPlan
from dronesim.client.shell.app import App
from dronesim.client.shell.stage import Stage
from dronesim.course.course import build_course
from dronesim.game.modes.race import RaceMode
from dronesim.game.race_pilots import opponents_of, starting_at
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.pilot.racing.skills import Skill
from dronesim.render.quality import Quality
from dronesim.rules.formats import Format, RaceKind
from dronesim.rules.start import go_time
from dronesim.storage.folders import shipped_folder
from tools.client_rig import WoundClock

SIZE, SHEET = (640, 360), (3, 4)
LOOK_SECONDS, FRAMES_A_LOOK = 0.1, 2
NEAREST = 3.0  # m.
PATCH, HIDDEN = 6, 0.25  # The square's half-width in pixels, which is 1% of the picture's width, and the opacity.
LEAST_IN_FRAME = {Skill.ROOKIE: 0.85, Skill.CLUB: 0.85, Skill.PRO: 0.70, Skill.ACE: 0.0}
MOST_COVERED, LEAST_FLYABLE = 0.02, 0.99
LONGEST_LAP = 300.0


class Look(NamedTuple):
    """What the pilot had of the next gate at one moment."""

    ahead: bool
    in_frame: bool
    covered: bool
    flyable: bool
    flyable_with_full_loss: bool


class Sight(NamedTuple):
    """A lap's looks, as shares of the time."""

    in_frame: float
    in_frame_ahead: float
    covered: float
    flyable: float
    flyable_with_full_loss: float

    @classmethod
    def of(cls, looks: list[Look]) -> "Sight":
        ahead, in_frame, covered, flyable, lossy = np.array(looks, bool).reshape(-1, len(Look._fields)).T
        return cls(*map(_share, (in_frame, in_frame[ahead], covered[in_frame], flyable, lossy)))

    def meets_targets(self, skill: Skill) -> bool:
        in_frame = self.in_frame >= LEAST_IN_FRAME[skill]
        return in_frame and self.covered <= MOST_COVERED and self.flyable >= LEAST_FLYABLE


def _share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else math.nan


@contextmanager
def watching(app: App, name: str, skill: Skill, *, race: bool = False) -> Iterator[FlightScreen]:
    """The flight screen, with an AI pilot at the sticks of the course's own drone. In a race it has one opponent."""
    track = load_track(name)
    drone = load_drone(track.drone)
    line = plan_for(drone, build_course(track), skill)
    plan = FlightPlan(track, drone, autopilot=True, pilot=racer_of(line), stock=(track.drone, drone))
    if race:
        opponents = opponents_of(drone, [skill], {skill: line})
        plan = replace(plan, pilot=starting_at(go_time(0), plan.pilot), opponents=opponents)
        with mock.patch("secrets.randbits", return_value=0):
            screen = start_flight(app, plan, RaceMode(Format(RaceKind.FIRST_TO, laps=2)), RaceHud)
    else:
        screen = start_flight(app, plan)
    try:
        yield screen
    finally:
        screen.leave()


def moments_of_a_lap(screen: FlightScreen) -> Iterator[float]:
    """Fly the first lap, and stop at each look within it. It gives the seconds since the first gate."""
    app, flight, began = screen.app, screen.flight, None
    while not flight.timer.laps and flight.time < LONGEST_LAP and not flight.spent:
        if flight.timer.passed:
            began = began or flight.time
            yield flight.time - began
        for _ in range(FRAMES_A_LOOK):
            app.clock.now += LOOK_SECONDS / FRAMES_A_LOOK
            app.update()


def opacity_around(app: App, x: float, y: float) -> float:
    """How much everything flat hides of a square around a pixel, 0..1. The scene is not drawn."""
    window, (width, height) = app.window.gl.screen, app.window.size
    left, right = max(round(x) - PATCH, 0), min(round(x) + PATCH, width)
    low, high = max(height - round(y) - PATCH, 0), min(height - round(y) + PATCH, height)

    def brightness_over(level: float) -> float:
        with mock.patch.object(Stage, "draw", side_effect=lambda *_: window.clear(level, level, level)):
            app.draw()
        return float(np.frombuffer(window.read((left, low, right - left, high - low)), np.uint8).mean()) / 255

    dark = brightness_over(0.0)
    return 1 - (brightness_over(1.0) - dark)


def look(screen: FlightScreen, lossy: VideoLink) -> Look | None:
    """The next gate as the screen shows it now. None if it is too near to count."""
    app, flight, view = screen.app, screen.flight, screen.view
    aim, (width, height) = flight.next_opening.aim, app.window.size
    signal = lossy.update(view.position, flight.drone.video.range_m, LOOK_SECONDS)
    if math.dist(aim, view.position) < NEAREST:
        return None
    x, y, in_front = app.stage.renderer(flight.course).project(view, (width, height), aim)
    in_frame = in_front and 0 <= x <= width and 0 <= y <= height
    covered = in_frame and opacity_around(app, x, y) >= HIDDEN
    ahead = flight.state.velocity @ (aim - view.position) > 0
    return Look(ahead, in_frame, covered, view.signal >= FLYABLE_SIGNAL, signal >= FLYABLE_SIGNAL)


def measure(screen: FlightScreen) -> Sight:
    settings, lossy = screen.app.settings, VideoLink(screen.flight.course)
    lossy.full_loss, shown = True, settings.current.osd
    settings.edit("osd", save=False, marker=False)
    try:
        return Sight.of([seen for _ in moments_of_a_lap(screen) if (seen := look(screen, lossy))])
    finally:
        settings.change(save=False, osd=shown)


def contact_sheet(screen: FlightScreen, lap: float) -> Image.Image:
    """Frames of the first lap at even steps of time, as the goggles show them."""
    app, (columns, rows), (width, height) = screen.app, SHEET, screen.app.window.size
    sheet, taken = Image.new("RGB", (columns * (width + 4), rows * (height + 18)), "white"), 0
    for seconds in moments_of_a_lap(screen):
        if seconds >= (taken + 0.5) * lap / (columns * rows):
            app.draw()
            x, y, flight = taken % columns * (width + 4), taken // columns * (height + 18), screen.flight
            frame = Image.frombytes("RGB", (width, height), pygame.image.tobytes(app.window.picture(), "RGB"))
            sheet.paste(frame, (x, y + 18))
            distance = math.dist(flight.next_opening.aim, flight.state.position)
            caption = f"{seconds:.1f} s: {distance:.0f} m to gate {flight.timer.next_index + 1}"
            ImageDraw.Draw(sheet).text((x + 4, y + 1), caption, "black", font_size=14)
            taken += 1
    return sheet


def check(app: App, name: str, skill: Skill, *, race: bool, sheets: Path | None) -> bool:
    """Print a lap's row, and say whether it meets the targets."""
    with watching(app, name, skill, race=race) as screen:
        sight, laps, tilt = measure(screen), screen.flight.timer.laps, screen.flight.drone.camera_tilt
    met = bool(laps) and sight.meets_targets(skill)
    shares = "".join(f"{share:10.1%}" for share in sight)
    lap = f"{laps[0]:7.2f}" if laps else "    DNF"
    print(f"{name:16} {skill:7}{lap}{tilt:6.0f}{shares}{'' if met else '  missed'}", flush=True)
    if sheets and laps:
        with watching(app, name, skill, race=race) as screen:
            contact_sheet(screen, laps[0]).save(sheets / f"{name}-{skill}.png")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tracks", nargs="*", metavar="TRACK")
    parser.add_argument("--skills", nargs="+", type=Skill, choices=list(Skill), default=list(Skill))
    parser.add_argument("--race", action="store_true", help="under a race's HUD, in place of free flight's")
    parser.add_argument("--sheets", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    names = given.tracks or sorted(path.stem for path in shipped_folder("tracks").glob("*.toml"))
    if given.sheets:
        given.sheets.mkdir(parents=True, exist_ok=True)
    titles = "".join(f"{title:>10}" for title in ("In frame", "Ahead", "Covered", "Flyable", "Full loss"))
    print(f"{'Course':16} {'Skill':7}{'Lap, s':>7}{'Tilt':>6}{titles}")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(DRONESIM_HOME=home, SDL_AUDIODRIVER="dummy")
        with App(SIZE, WoundClock()) as app:
            app.stage.quality = Quality.MEDIUM  # The default with a graphics card.
            met = [
                check(app, name, skill, race=given.race, sheets=given.sheets)
                for name in names
                for skill in given.skills
            ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
