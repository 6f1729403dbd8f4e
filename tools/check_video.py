"""The weakest video signal along an AI lap of each shipped course: by default, and with full signal loss.

    uv run python -m tools.check_video [TRACK ...]

Exits 1 if a lap is not finished, or if on default settings the signal falls to 0.5.
"""

import sys
from collections import Counter

from dronesim import Sticks, load_drone, load_track
from dronesim.camera.link import WEAK_SIGNAL
from dronesim.camera.manager import CameraManager
from dronesim.camera.view import View
from dronesim.client.shell.apply import apply_to_cameras
from dronesim.course.course import build_course
from dronesim.flight.block import TICK
from dronesim.game.flight import Flight
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.profile.settings import Effects, Settings
from dronesim.storage.folders import shipped_folder

FRAME_TICKS, LONGEST_LAP = 20, 300.0
SETTINGS = Settings(), Settings(effects=Effects(signal_loss=True))


def views_of_a_lap(name: str) -> list[list[View]]:
    """Each FPV frame of the club pilot's first lap on the course's own drone, under each of SETTINGS."""
    track = load_track(name)
    drone, course = load_drone(track.drone), build_course(track)
    with Flight(drone, track, laps=1, pilot=racer_of(plan_for(drone, course, "club"))) as flight:
        seen: dict[CameraManager, list[View]] = {CameraManager(course, flight): [] for _ in SETTINGS}
        for settings, cameras in zip(SETTINGS, seen, strict=True):
            apply_to_cameras(settings, cameras)
        while not flight.finished:
            if flight.state.time > LONGEST_LAP:
                sys.exit(f"{name}: the lap was not finished")
            flight.step(Sticks(), FRAME_TICKS)
            for cameras, views in seen.items():
                views.append(cameras.follow(FRAME_TICKS * TICK))
    return list(seen.values())


def main() -> int:
    missed = False
    print(f"{'Lowest signal':18} Default  Full loss  Share of the lap that is then weak, by cause")
    for name in sys.argv[1:] or sorted(path.stem for path in shipped_folder("tracks").glob("*.toml")):
        default, lossy = views_of_a_lap(name)
        lowest, lowest_lossy = (min(view.signal for view in views) for views in (default, lossy))
        causes = Counter(view.loss_cause for view in lossy if view.signal < WEAK_SIGNAL)
        shares = ", ".join(f"{cause} {frames / len(lossy):.0%}" for cause, frames in causes.most_common())
        print(f"{name:18} {lowest:7.2f}  {lowest_lossy:9.2f}  {shares}", flush=True)
        missed |= lowest <= WEAK_SIGNAL
    return missed


if __name__ == "__main__":
    sys.exit(main())
