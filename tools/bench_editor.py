"""From an input event to the finished frame, with 5,000 objects: python -m tools.bench_editor [WxH]

It needs a display. CPU time is of every thread, so where OpenGL is software it includes the drawing. The shorter
of that and the clock's time is judged: a busy computer lengthens the one, and many cores the other.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import pygame

from dronesim.cli.windowed import window_size
from dronesim.client.screens.editor.screen import EditorScreen
from dronesim.client.shell.app import App, Screen
from dronesim.client.shell.canvas import units
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.editor.document import Document
from dronesim.render.quality import Quality

OBJECTS, GATES, REPEATS, TARGET_MS = 5000, 200, 15, 50.0
EVERYTHING = "turn all 5,000 at once"  # Shown, and not judged: its cost is that of 5,000 edits.
SCENERY = (Kind.BOX, Kind.CYLINDER, Kind.TREE, Kind.BALE, Kind.BUSH, Kind.PINE, Kind.CONE, Kind.BARRIER)


def crowded_track() -> Track:
    """A ring of gates, with scenery strewn over 400 m by 400 m."""
    places = np.random.default_rng(0).uniform(-200, 200, (OBJECTS - GATES, 2)).round(2).tolist()
    scenery = [Placed(kind=SCENERY[n % len(SCENERY)], position=(x, y, 0)) for n, (x, y) in enumerate(places)]
    gates = [
        Placed(
            id=f"gate-{n}",
            kind=Kind.GATE,
            position=(150 * np.cos(a).item(), 150 * np.sin(a).item(), 1.07),
            rotation=(0, 0, np.degrees(a).item() + 90),
        )
        for n, a in enumerate(np.linspace(0, 2 * np.pi, GATES, endpoint=False))
    ]
    return Track(route=tuple(gate.id for gate in gates), objects=(*gates, *scenery))


def key(name: str, mod: int = 0) -> None:
    for kind in (pygame.KEYDOWN, pygame.KEYUP):
        pygame.event.post(pygame.Event(kind, key=pygame.key.key_code(name), mod=mod))


def frame(app: App) -> tuple[float, float]:
    """Milliseconds of CPU, and on the clock."""
    began = time.process_time(), time.perf_counter()
    app.update()
    app.draw()
    app.window.show()
    return 1000 * (time.process_time() - began[0]), 1000 * (time.perf_counter() - began[1])


def measure(app: App, editor: EditorScreen) -> dict[str, tuple[float, float]]:
    state, document, scale = editor.state, editor.state.document, units(app.window.size)[0]
    figures = {}

    def mouse(kind: int, x: float, y: float) -> None:
        pygame.event.post(pygame.Event(kind, pos=(x * scale, y * scale), button=1))

    def timed(name: str, event: Callable[[int], object], *, edits: bool = True) -> None:
        times = []
        for n in range(REPEATS):
            version = document.version
            event(n)
            times.append(frame(app))
            if (document.version != version) != edits:
                raise RuntimeError(f"{name} did not do what it is timed for")
        figures[name] = statistics.median(cpu for cpu, _ in times), statistics.median(wall for _, wall in times)

    def place(n: int) -> None:
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            mouse(kind, 400 + 25 * n, 480)

    def delete(n: int) -> None:
        document.select([300 * n + 20])
        key("delete")

    document.select([0])
    state.frame()
    state.viewpoint.zoom(6)
    for _ in range(5):
        frame(app)
    timed("no edit", lambda _: None, edits=False)
    timed("turn a gate", lambda _: key("r"))
    mouse(pygame.MOUSEBUTTONDOWN, *state.viewpoint.project(state.content[0].position)[0][0])
    frame(app)
    timed("drag a gate", lambda n: mouse(pygame.MOUSEMOTION, 620 + 18 * n, 340))
    mouse(pygame.MOUSEBUTTONUP, 620, 340)
    frame(app)
    state.take_up(Kind.GATE)
    timed("place a gate", place)
    key("escape")
    frame(app)
    timed("delete", delete)
    timed("undo", lambda _: key("z", pygame.KMOD_LCTRL))
    timed("redo", lambda _: key("y", pygame.KMOD_LCTRL))
    document.select(range(30, 130))
    timed("turn 100 gates", lambda _: key("r"))
    state.select_all()
    timed(EVERYTHING, lambda _: key("r"))
    timed("duplicate 100", lambda _: (document.select(range(1030, 1130)), key("d", pygame.KMOD_LCTRL)))
    document.select([0])
    state.viewpoint.frame(state.layout.places()[1], 1)
    timed("turn a gate, all in view", lambda _: key("r"))
    key("t", pygame.KMOD_LCTRL)
    document.select([2500])
    key("right")
    frame(app)
    timed("table: next page", lambda _: key("pagedown"), edits=False)
    timed(
        "table: type a cell",
        lambda n: (pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=f"{n}ft")), key("return")),
    )
    return figures


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        os.environ["DRONESIM_HOME"] = home
        with App(window_size(sys.argv[1] if sys.argv[1:] else "960x540")) as app:
            app.stage.quality = Quality.LOW
            app.window.set_vsync(False)
            app.push(Screen(app))
            app.push(editor := EditorScreen(app, Document(crowded_track())))
            print(f"{OBJECTS} objects, {app.window.graphics}; medians of {REPEATS}")
            figures = measure(app, editor)
    for name, (cpu, wall) in figures.items():
        print(f"{name:<26}{cpu:6.1f} ms of CPU {wall:6.1f} ms on the clock{'  over 50' * (min(cpu, wall) > TARGET_MS)}")
    return int(any(min(times) > TARGET_MS for name, times in figures.items() if name != EVERYTHING))


if __name__ == "__main__":
    sys.exit(main())
