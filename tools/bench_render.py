"""Times the renderer off screen, on a camera that goes round each track's route.

    uv run python -m tools.bench_render [TRACK ...]

CPU time is that of all threads together, so on a busy machine it says more than frames a second do. Python is the time
in `Renderer.draw` when no triangle reaches the driver.
"""

import argparse
import time
from unittest.mock import patch

import moderngl
import numpy as np
import psutil

from dronesim.camera.view import View, looking_along
from dronesim.course.course import Course, build_course
from dronesim.course.track import load_track
from dronesim.garage.files import load_drone
from dronesim.physics.state import Pose
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.offscreen import headless_context
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer

TRACKS = ("split-s", "forest-river", "port-canyons", "hall-neon", "factory-shift")  # One on each map.
TARGET_FPS = 30  # At 960 x 540 and low quality, on Mesa's software renderer with two cores.
RUN = 7  # Frames in a row: after a jump, the nearest shadows are drawn again.
STEP = 0.7  # Metres a frame: 21 m/s at that rate.


def tour(course: Course) -> list[Frame]:
    """One lap, through the lens of a drone that casts its shadow."""
    frames: list[Frame] = []
    route, drone = course.route, load_drone(course.track.drone)
    for leg in range(not course.track.circuit, len(route)):
        start, way = route[leg - 1].aim, route[leg].aim - route[leg - 1].aim
        for share in np.arange(0, 1, STEP / max(float(np.linalg.norm(way)), STEP)):
            eye = start + share * way
            own = DroneSighting(drone, Pose(eye, np.array([0, 0, 0, 1.0])), np.full(4, 1500.0), hidden=True)
            frames.append(Frame(View(eye, looking_along(way), 120), [own], route[leg], len(frames) / TARGET_FPS))
    return frames


def timed(renderer: Renderer, target: moderngl.Framebuffer, frames: list[Frame]) -> np.ndarray:
    """Milliseconds on the clock and of CPU, a row for each frame."""
    stamps = [(time.perf_counter(), time.process_time())]
    for frame in frames:
        renderer.draw(target, target.size, frame)
        renderer.context.finish()
        stamps.append((time.perf_counter(), time.process_time()))
    return 1000 * np.diff(stamps, axis=0)


def report(name: str, renderer: Renderer, target: moderngl.Framebuffer, most: int) -> None:
    began = time.perf_counter(), time.process_time()
    course = build_course(load_track(name))
    renderer.set_course(course)
    renderer.context.finish()
    load, load_cpu = time.perf_counter() - began[0], time.process_time() - began[1]
    frames = tour(course)
    runs = [frame for part in np.array_split(np.array(frames), max(most // RUN, 1)) for frame in part[:RUN]]
    wall, cpu = np.median(timed(renderer, target, runs), axis=0)
    with patch.object(moderngl.VertexArray, "render", lambda *_, **__: None):
        python = np.median(timed(renderer, renderer.context.simple_framebuffer((16, 9)), frames)[:, 1])
    print(
        f"{name}: {len(course.pieces)} pieces, loads in {load:.2f} s ({load_cpu:.2f} of CPU), "
        f"{1000 / wall:.1f} frames a second, {cpu:.1f} ms of CPU and {python:.2f} ms of Python a frame"
    )


def report_memory(renderer: Renderer, target: moderngl.Framebuffer, names: list[str], changes: int) -> None:
    courses, sizes = [build_course(load_track(name)) for name in names], []
    for n in range(changes):
        course = courses[n % len(courses)]
        renderer.set_course(course)
        timed(renderer, target, [Frame(View(course.route[0].aim, course.route[0].axes, 120))])
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    print("peak MiB in each fifth of the map changes:", *(round(max(part)) for part in np.array_split(sizes, 5)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", default=TRACKS)
    parser.add_argument("--quality", type=Quality, default=Quality.LOW)
    parser.add_argument("--size", type=int, nargs=2, default=(960, 540))
    parser.add_argument("--frames", type=int, default=140, help="at most this many are drawn, spread over the lap")
    parser.add_argument("--changes", type=int, default=0, help="of map, to watch memory over")
    options = parser.parse_args()

    context = headless_context()
    renderer, target = Renderer(context, options.quality), context.simple_framebuffer(tuple(options.size))
    print(f"{context.info['GL_RENDERER']}; medians; the target is {TARGET_FPS} frames a second")
    for name in options.tracks:
        report(name, renderer, target, options.frames)
    if options.changes >= 5:
        report_memory(renderer, target, options.tracks, options.changes)


if __name__ == "__main__":
    main()
