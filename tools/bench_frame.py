"""What a frame, a tick and a change of map cost, on every map.

    uv run python -m tools.bench_frame [MAP ...]

It needs a display (`xvfb-run` will do), and exits with 1 if a target is missed. docs/benchmarks.md has the method.
"""

import argparse
import gc
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

import moderngl
import numpy as np
import psutil
from msgspec.structs import replace

from dronesim import Simulation, Sticks, Track, load_drone, load_track
from dronesim.client.flight.launch import open_flight
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.plan import FlightPlan
from dronesim.client.shell.app import App, Screen
from dronesim.course import maps
from dronesim.course.course import _lay_out, build_course
from dronesim.flight.sticks import Mode
from dronesim.game.flight import Flight
from dronesim.pilot.autopilot import Autopilot
from dronesim.profile.settings import Readouts
from dronesim.render.quality import Quality
from dronesim.storage.folders import named_files

TARGET_MS, TARGET_FPS, TARGET_TICK, TARGET_LOAD = 3.0, 30, 1.5, 2.0
TARGET_GROWTH = 10.0  # MiB over the changes of map, which is the allocator's own wander.
SIZE, STEP = (960, 540), 1 / 240
FRAMES, WARM_FRAMES, DRAWN_FRAMES = 900, 20, 20
TICKS, TICK_ROUNDS = 4, 3
ROW = "{:8}{:22.21}{:10.2f}{:8.2f}{:7.2f}{:7.2f}{:7.2f}{:6.0f}{:6.2f}x{:8.2f}"


class Figures(NamedTuple):
    median_ms: float
    worst_ms: float  # The 99th percentile.
    scene_ms: float  # This and the next two are means.
    osd_ms: float
    sound_ms: float
    fps: float
    tick_ratio: float
    load_seconds: float

    @property
    def missed(self) -> bool:
        slow_frames = self.worst_ms > TARGET_MS or self.fps < TARGET_FPS
        return slow_frames or self.tick_ratio > TARGET_TICK or self.load_seconds >= TARGET_LOAD


class Clock:
    now = 0.0

    def __call__(self) -> float:
        return self.now


def track_on(map_id: str) -> Track:
    """The map's course with the most gates, or Split-S where it has none."""
    tracks = [track for track in map(load_track, named_files("tracks")) if track.map == map_id and track.route]
    return max(tracks, key=lambda track: len(track.route), default=replace(load_track("split-s"), map=map_id))


def plan_for(track: Track) -> FlightPlan:
    return FlightPlan(track, load_drone(track.drone), Mode.ACRO, quality=Quality.LOW)


def record_sticks(plan: FlightPlan) -> list[Sticks]:
    """One for each frame. The autopilot stands in for a person here, so that its thinking is not timed later."""
    with Flight(plan.drone, plan.track, Mode.ACRO) as flight:
        pilot, moves = Autopilot(plan.drone, flight.course, Mode.ACRO), []
        for frame in range(WARM_FRAMES + FRAMES):
            moves.append(moves[-1] if frame % 2 else pilot.sticks(flight.state, flight.timer.next_index))
            flight.advance(STEP, moves[-1])
        return moves


@contextmanager
def armed_flight(app: App, plan: FlightPlan, moves: Sequence[Sticks]) -> Iterator[FlightScreen]:
    """The device in use gives these sticks, one for each frame step of the flight's time."""
    with open_flight(app, plan) as screen:
        flight, keyboard = screen.flight, app.inputs.keyboard
        flight.arm(Sticks())
        keyboard.sticks = lambda _: moves[min(round(flight.state.time / STEP), len(moves) - 1)]
        yield screen
        del keyboard.sticks


@contextmanager
def timed(owner: object, method: str) -> Iterator[list[float]]:
    real, costs = getattr(owner, method), []

    def call(*arguments: object) -> None:
        began = time.thread_time()
        real(*arguments)
        costs.append(time.thread_time() - began)

    with patch.object(owner, method, call):
        yield costs


def frame_work(app: App, plan: FlightPlan, moves: Sequence[Sticks]) -> np.ndarray:
    """Milliseconds of this thread's CPU time in each frame. The rows: all of it, the scene, the OSD, the sound."""
    works = []
    with (
        armed_flight(app, plan, moves) as screen,
        without_rasteriser(),
        timed(screen, "draw_scene") as scene,
        timed(screen, "draw") as osd,
        timed(app.speaker, "update") as sound,
    ):
        due = time.perf_counter()
        for _ in moves:
            app.clock.now += STEP
            began = time.thread_time()
            app.update()
            app.draw()
            works.append(time.thread_time() - began)
            due += STEP
            time.sleep(max(due - time.perf_counter(), 0))  # The sound device drains in real time.
        assert screen.flight.timer.passed, "the recorded sticks reached no gate"
    return 1000 * np.array([works, scene, osd, sound])[:, WARM_FRAMES:]


@contextmanager
def without_rasteriser() -> Iterator[None]:
    """A software driver shades vertices, and more, on the thread that calls it."""

    def skip(*_: object, **__: object) -> None:
        pass

    with (
        patch.object(moderngl.VertexArray, "render", skip),
        patch.object(moderngl.Framebuffer, "clear", skip),
        patch.object(moderngl.Context, "copy_framebuffer", skip),
    ):
        yield


def frame_rate(app: App, plan: FlightPlan, moves: Sequence[Sticks]) -> float:
    """From the median wall time of whole frames, spread over the flight."""
    walls, every = [], len(moves) // DRAWN_FRAMES
    with armed_flight(app, plan, moves):
        for frame in range(len(moves)):
            app.clock.now += STEP
            began = time.perf_counter()
            app.update()
            if frame % every == 0:
                app.draw()
                app.window.show()
                walls.append(time.perf_counter() - began)
    return 1 / statistics.median(walls)


def tick_ratio(plan: FlightPlan, moves: Sequence[Sticks]) -> float:
    """The same course and sticks on its map and on `flat`, in turn; the least CPU time of each."""
    costs = []
    for track in TICK_ROUNDS * (plan.track, on_flat(plan.track)):
        simulation = Simulation(plan.drone, track)
        began = time.thread_time()
        for move in moves:
            simulation.step(move, TICKS)
        costs.append(time.thread_time() - began)
        simulation.close()
    return min(costs[::2]) / min(costs[1::2])


def on_flat(track: Track) -> Track:
    """Lifted or lowered, so that the pad is on the ground there too."""
    x, y, drop = build_course(track).pad
    lowered = tuple(replace(o, position=(*o.position[:2], o.position[2] - drop)) for o in track.objects)
    start = replace(track.start, position=(x, y, 0.0))
    return replace(track, map="flat", objects=lowered, start=start, wind=build_course(track).wind)


def change_map(app: App, plan: FlightPlan) -> float:
    """Wall seconds from the map's file to its first picture, with nothing of it left in memory beforehand."""
    build_course.cache_clear()
    _lay_out.cache_clear()
    maps.load_map.cache_clear()
    began = time.perf_counter()
    with open_flight(app, plan):
        app.draw()
        app.window.show()
        return time.perf_counter() - began


def memory_growth(app: App, plans: Sequence[FlightPlan], changes: int) -> tuple[float, float]:
    """Resident MiB over the first fifth of the changes and over the last. Drawing is cut; every allocation is real."""
    sizes = []
    with without_rasteriser():
        for change in range(changes):
            with open_flight(app, plans[change % len(plans)]):
                app.update()
                app.draw()
            sizes.append(psutil.Process().memory_info().rss / 2**20)
    return max(sizes[: changes // 5]), max(sizes[-changes // 5 :])


def measure(app: App, plan: FlightPlan) -> Figures:
    moves = record_sticks(plan)
    load = change_map(app, plan)
    fps = frame_rate(app, plan, moves)
    gc.collect()
    whole, *parts = frame_work(app, plan, moves)
    return Figures(*np.percentile(whole, (50, 99)), *np.mean(parts, axis=1), fps, tick_ratio(plan, moves), load)


def run(map_ids: Sequence[str], changes: int) -> bool:
    """Whether a target was missed."""
    plans, missed = [plan_for(track_on(map_id)) for map_id in map_ids], False
    with App(SIZE, Clock()) as app:
        app.push(Screen(app))
        app.window.set_vsync(False)
        app.settings.change(osd=Readouts(**dict.fromkeys(Readouts.__struct_fields__, True)))
        change_map(app, plans[0])  # Loads the kernels and shaders, which is start-up's cost.
        print(f"{app.window.graphics}; sound is {'on' if app.speaker.output.ready else 'off'}")
        print("map     course                 median ms  99% ms  scene    OSD  sound   fps   tick  load s")
        for plan in plans:
            row = measure(app, plan)
            missed |= row.missed
            print(ROW.format(plan.track.map, plan.track.name, *row))
        print(f"{'target':40}{TARGET_MS:8.2f}{TARGET_FPS:27}{TARGET_TICK:6.2f}x{TARGET_LOAD:8.2f}", flush=True)
        if changes >= 5:
            first, last = memory_growth(app, plans, changes)
            print(f"memory over {changes} changes of map: {first:.0f} to {last:.0f} MiB (target +{TARGET_GROWTH:g})")
            missed |= last - first > TARGET_GROWTH
        return missed or not app.speaker.output.ready


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("maps", nargs="*", default=list(maps.map_ids()), help="Default: all of them.")
    parser.add_argument("--changes", type=int, default=100, help="Of map, for the memory figure; 0 skips it.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"DRONESIM_HOME": home, "SDL_AUDIODRIVER": "dummy"}
        return int(run(options.maps, options.changes))


if __name__ == "__main__":
    sys.exit(main())
