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

STEERING_KEYS = (
    pygame.K_UP,
    pygame.K_DOWN,
    pygame.K_LEFT,
    pygame.K_RIGHT,
    pygame.K_RETURN,
    pygame.K_KP_ENTER,
    pygame.K_ESCAPE,
)


class Screen:
    """Only the top screen is updated and has a canvas; every screen in the stack may draw a scene behind it."""

    shortest_frame = 1 / 60  # s. Holds the loop back where the driver does not.
    shows_pointer = True
    failed = False  # It raised an error while drawing, and is drawn no more.
    takes_text = False  # Keys then type, and only those in `STEERING_KEYS` give commands.

    def __init__(self, app: "App", passing: Collection[AnyCommand] = ()) -> None:
        self.app = app
        self.commands = Context(passing)

    @property
    def on_top(self) -> bool:
        return self.app.screens[-1:] == [self]

    def leave(self) -> None:
        """Close this screen, and any above it."""
        while self in self.app.screens:
            self.app.pop()

    def shown(self) -> None:
        """The screen has come to the top: it was opened, or the one above it has closed."""

    def listen(self, seconds: float) -> None:
        """Take in `app.events`. It runs before `update`, and leaves that free for a menu's own work."""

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
        self.events: list[pygame.Event] = []  # This frame's.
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
        self.running = False
        with self._opened:
            while self.screens:
                self.pop()

    def push(self, screen: Screen) -> None:
        self.screens.append(screen)
        self.hub.dispatcher.push(screen.commands)
        self.events = []
        screen.shown()
        self.restart_clock()

    def pop(self) -> None:
        screen = self.screens.pop()
        self.hub.dispatcher.remove(screen.commands)
        self.events = []
        screen.close()
        if self.screens and self.running:
            self.screens[-1].shown()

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
        self.events, typing = events, self.screens[-1].takes_text
        self._devices.update(
            [e for e in events if not (typing and e.type == pygame.KEYDOWN and e.key not in STEERING_KEYS)]
        )
        now = self.clock()
        self._seconds, self._updated_at = now - self._updated_at, now
        self.notices.advance(self._seconds)
        self.screens[-1].listen(self._seconds)
        self.screens[-1].update(self._seconds)
        if pygame.mouse.get_visible() != self.screens[-1].shows_pointer:
            pygame.mouse.set_visible(self.screens[-1].shows_pointer)

    def draw(self) -> None:
        for screen in self.screens:
            screen.draw_scene()
        with self._overlay.frame(self.window.size, self._seconds) as canvas:
            self.screens[-1].draw(canvas)
            draw_notices(canvas, self.notices)
