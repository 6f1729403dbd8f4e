"""CPU time a frame of each camera, with dust, over the autopilot's flight: python -m tools.bench_cameras [TRACK...]"""

import sys
import time
from dataclasses import dataclass

import numpy as np

from dronesim.camera.manager import BLEND_SECONDS, PILOT_MODES, CameraManager, CameraMode
from dronesim.course.course import Course
from dronesim.course.track import load_track
from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.physics.state import Pose, State
from dronesim.render.dust import Dust

RATE, SECONDS, TARGET_MS = 240, 8, 0.4


@dataclass(frozen=True)
class Moment:
    drone: Drone
    pose: Pose
    state: State


def milliseconds(course: Course, moments: list[Moment], mode: CameraMode | None) -> list[float]:
    """With no mode, one blend follows another."""
    cameras, dust, times = CameraManager(course), Dust(course), []
    cameras.cut(mode or CameraMode.FPV)
    for frame, moment in enumerate(moments):
        if mode is None and frame % round(BLEND_SECONDS * RATE) == 0:
            cameras.next_mode(PILOT_MODES)
        cameras.target, began = moment, time.thread_time()
        dust.advance(1 / RATE)
        dust.stir(moment.drone, moment.state)
        cameras.follow(1 / RATE)
        times.append(1000 * (time.thread_time() - began))
    return times[1:]  # The first loads the kernels.


def main() -> int:
    worst = 0.0
    for name in sys.argv[1:] or ["split-s", "forest-thicket", "hall-lounge"]:
        track, moments = load_track(name), []
        with Flight(load_drone(track.drone), track, autopilot=True) as flight:
            for _ in range(RATE * SECONDS):
                flight.advance(1 / RATE, Sticks())
                moments.append(Moment(flight.drone, flight.pose, flight.state))
        for mode in (*CameraMode, None):
            times = milliseconds(flight.course, moments, mode)
            worst = max(worst, mean := float(np.mean(times)))
            print(f"{name:16}{mode or 'blending':15}mean {mean:.2f} ms, 99th percentile {np.percentile(times, 99):.2f}")
    return int(worst > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
