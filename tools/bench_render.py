"""Times the renderer off screen, on a camera that goes round a track's route."""

import argparse
import time

import numpy as np

from dronesim.camera.view import View, looking_along
from dronesim.course.course import Course, build_course
from dronesim.course.track import load_track
from dronesim.render.frame import Frame
from dronesim.render.offscreen import headless_context
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer

TARGET_FPS = 30  # At 960 x 540 and low quality, on Mesa's software renderer with two cores.


def tour(course: Course, count: int) -> list[Frame]:
    frames, route = [], course.route
    for n in range(count):
        leg, share = divmod(n * len(route) / count, 1)
        start, end = route[int(leg) - 1], route[int(leg)]
        way = end.centre - start.centre
        frames.append(Frame(View(start.centre + share * way, looking_along(way), 120), (), end, n / 60))
    return frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", nargs="?", default="split-s")
    parser.add_argument("--quality", type=Quality, default=Quality.LOW)
    parser.add_argument("--size", type=int, nargs=2, default=(960, 540))
    parser.add_argument("--frames", type=int, default=140)
    options = parser.parse_args()

    context, size = headless_context(), tuple(options.size)
    target = context.simple_framebuffer(size)
    began = time.perf_counter()
    course, renderer = build_course(load_track(options.track)), Renderer(context, options.quality)
    renderer.set_course(course)
    context.finish()
    print(f"{context.info['GL_RENDERER']}\nmap and renderer ready in {time.perf_counter() - began:.2f} s")

    walls, works = [], []
    for frame in tour(course, options.frames):
        wall, work = time.perf_counter(), time.process_time()
        renderer.draw(target, size, frame)
        context.finish()
        walls.append(time.perf_counter() - wall)
        works.append(time.process_time() - work)
    print(f"median {1 / np.median(walls):.1f} frames a second (target {TARGET_FPS})")
    print(f"median {1000 * np.median(works):.1f} ms of CPU a frame, all threads together")


if __name__ == "__main__":
    main()
