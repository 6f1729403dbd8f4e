"""The shell: a window, the devices, a stack of screens and the loop that runs them."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Self

import pygame

from dronesim.client.canvas import Canvas
from dronesim.client.devices import Devices
from dronesim.client.overlay import Overlay
from dronesim.client.widgets import draw_notices
from dronesim.client.window import Size, Window
from dronesim.controls.commands import AnyCommand
from dronesim.controls.dispatcher import Context
from dronesim.controls.hub import Hub
from dronesim.controls.notices import Notices

Clock = Callable[[], float]


class Screen:
    """Only the top screen is updated and has a canvas; every screen in the stack may draw a scene behind it."""

    shortest_frame = 1 / 60  # s. Holds the loop back where the driver does not.
    shows_pointer = True

    def __init__(self, app: "App", passing: Collection[AnyCommand] = ()) -> None:
        self.app = app
        self.commands = Context(passing)

    def update(self, seconds: float) -> None:
        """The devices have just been read."""

    def draw_scene(self) -> None:
        """Draw in 3D."""

    def draw(self, canvas: Canvas) -> None:
        """Draw over the scene."""

    def close(self) -> None:
        """The screen has left the stack."""


class App:
    def __init__(self, size: Size | None = None, clock: Clock = time.perf_counter) -> None:
        self.clock = clock
        self.notices = Notices()
        self.hub = Hub(self.notices)
        self.screens: list[Screen] = []
        self.running = True
        with ExitStack() as opened:
            self.window = Window(size)
            opened.callback(self.window.close)
            self._overlay = Overlay(self.window.gl)
            opened.callback(self._overlay.release)
            self._devices = Devices(self.hub)
            opened.callback(self._devices.close)
            self._opened = opened.pop_all()
        self._updated_at, self._seconds = clock(), 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._opened:
            while self.screens:
                self.pop()

    def push(self, screen: Screen) -> None:
        self.screens.append(screen)
        self.hub.dispatcher.push(screen.commands)
        self.restart_clock()

    def pop(self) -> None:
        screen = self.screens.pop()
        self.hub.dispatcher.remove(screen.commands)
        screen.close()

    def restart_clock(self) -> float:
        """Time spent loading is not for the next update to catch up on. Returns the present time."""
        self._updated_at = self.clock()
        return self._updated_at

    def quit(self) -> None:
        self.running = False

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        while self.running and not until():
            began = time.perf_counter()
            self.update()
            self.draw()
            self.window.show()
            # Waiting comes last, so that nothing stands between reading the sticks and the picture.
            time.sleep(max(began + self.screens[-1].shortest_frame - time.perf_counter(), 0.0))

    def update(self) -> None:
        events = pygame.event.get()
        if any(event.type == pygame.QUIT for event in events):
            self.quit()
        self._devices.update(events)
        now = self.clock()
        self._seconds, self._updated_at = now - self._updated_at, now
        self.notices.advance(self._seconds)
        self.screens[-1].update(self._seconds)
        if pygame.mouse.get_visible() != self.screens[-1].shows_pointer:
            pygame.mouse.set_visible(self.screens[-1].shows_pointer)

    def draw(self) -> None:
        for screen in self.screens:
            screen.draw_scene()
        with self._overlay.frame(self.window.size, self._seconds) as canvas:
            self.screens[-1].draw(canvas)
            draw_notices(canvas, self.notices)
