"""A real window on a clock that the test winds, with SDL virtual joysticks."""

import copy
import ctypes
import math
from pathlib import Path
from unittest import mock

import numpy as np
import pygame

from dronesim.client.shell.canvas import Canvas, units
from dronesim.client.ui.focus import neighbour
from dronesim.controls.commands import MenuCommand
from dronesim.flight.sticks import Sticks
from tools.simulated_pilot import Hands

ARROWS = {"up": MenuCommand.UP, "down": MenuCommand.DOWN, "left": MenuCommand.LEFT, "right": MenuCommand.RIGHT}
FRAME = 1 / 60
AETR, TAER = (0, 1, 2, 3), (1, 2, 0, 3)  # Two radios' orders of channels: the axes of roll, pitch, throttle and yaw.


class WoundClock:
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


class Rig:
    def __init__(self, app, screen=None):
        self.app, self.screen, self.flight = app, screen, getattr(screen, "flight", None)
        self._down = set()

    def frame(self, *, drawn=True, seconds=FRAME):
        self.app.clock.now += seconds
        self.app.update()
        if drawn:
            self.app.draw()
            self.app.window.show()

    def wait(self, seconds):
        """Only the last frame is drawn: a software renderer is slow."""
        for _ in range(round(seconds / FRAME) - 1):
            self.frame(drawn=False)
        self.frame()

    def hold(self, *names):
        """Have these keys down, and no others."""
        for kind, keys in ((pygame.KEYUP, self._down - set(names)), (pygame.KEYDOWN, set(names) - self._down)):
            for name in sorted(keys):
                pygame.event.post(pygame.Event(kind, key=pygame.key.key_code(name)))
        self._down = set(names)

    def tap(self, name):
        self.hold(name)
        self.hold()
        self.frame()

    def picture(self):
        """Indexed by x, then y."""
        self.app.draw()
        return pygame.surfarray.array3d(self.app.window.picture()).astype(int)

    def texts(self):
        """Every text on the canvas, in the order of drawing."""
        with (
            mock.patch.object(Canvas, "keep", lambda canvas, draw, *arguments: draw(canvas, *arguments)),
            mock.patch.object(Canvas, "text", autospec=True, side_effect=Canvas.text) as text,
        ):
            self.app.draw()
        return [call.args[2] for call in text.call_args_list]

    def look(self):
        """The texts and the picture of one frame."""
        return self.texts(), pygame.surfarray.array3d(self.app.window.picture()).astype(np.int16)

    def text_after(self, title):
        """The figure that goes with a title."""
        texts = self.texts()
        return texts[texts.index(title) + 1]

    def save(self, path):
        self.wait(0.3)
        self.app.draw()
        self.app.window.save_picture(Path(path))

    @property
    def top(self):
        return self.app.screens[-1]

    def open(self, screen):
        self.app.push(screen)
        self.wait(0.25)
        return screen

    @property
    def labels(self):
        """Of the top screen's widgets and tabs."""
        return [label for widget in self.top.ui.widgets for label in (widget.label, *widget.parts) if label]

    def widget(self, label):
        """By its label or its key."""
        if self.top.arriving or not self.top.ui.widgets:
            self.wait(0.25)
        found = [w for w in self.top.ui.widgets if label in (w.label, w.id[0], *w.parts)]
        assert found, f"no {label!r} among {self.labels}"
        return found[0]

    def place(self, label, across=0.5):
        """A point on a widget, in the canvas's units."""
        widget = self.widget(label)
        assert widget.shown, f"{label!r} is scrolled out of sight"
        rect = widget.parts.get(label, widget.seen)
        return rect.x + across * rect.width, rect.centre[1]

    def mouse(self, kind, at):
        scale = units(self.app.window.size)[0]
        pygame.event.post(pygame.Event(kind, pos=(round(at[0] * scale), round(at[1] * scale)), button=1))

    def click(self, label, across=0.5):
        """With the mouse, turning its wheel first if need be."""
        while not (widget := self.widget(label)).shown:
            self.wheel(widget.scroll.view.centre, 1 if widget.rect.y < widget.scroll.view.y else -1)
        at = self.place(label, across)
        for kind in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.mouse(kind, at)
        self.frame()
        self.frame()

    def wheel(self, at, notches):
        self.mouse(pygame.MOUSEMOTION, at)
        pygame.event.post(pygame.Event(pygame.MOUSEWHEEL, x=0, y=notches))
        self.frame()

    def go_to(self, label):
        """With the arrow keys alone."""
        for _ in range(100):
            goal, ui = self.widget(label), self.top.ui
            if ui.focus == goal.id:
                return
            self.tap(_first_arrow(ui.widgets, ui.focused, goal))
        raise AssertionError(f"the arrow keys never reached {label!r}")

    def press(self, label):
        """With the keyboard alone."""
        self.go_to(label)
        if parts := list(self.widget(label).parts):
            raise AssertionError(f"{parts} are tabs: `go_to` one, then tap left or right")
        self.tap("return")
        self.frame()

    def type(self, text):
        pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=text))
        self.frame()

    def drop(self, path):
        pygame.event.post(pygame.Event(pygame.DROPFILE, file=str(path)))
        self.frame()

    def point(self, radio, label, across=0.5, yaw=0.0):
        """Steer the pointer with a radio's roll and pitch, scrolling with them first if need be."""
        for _ in range(300):
            if (widget := self.widget(label)).shown:
                break
            gestures = self.top.gestures
            aside = widget.rect.centre[0] - (gestures.pointer if gestures.by_stick else gestures.origin)[0]
            radio.sticks(Sticks(aside / 200, 0.8 if widget.rect.y < widget.scroll.view.y else -0.8))
            self.frame()
        goal, gestures = self.place(label, across), self.top.gestures
        radio.sticks(Sticks(yaw=yaw))
        self.frame(drawn=False)
        for _ in range(600):
            x, y = gestures.pointer if gestures.by_stick else gestures.origin
            if (gap := math.dist(goal, (x, y))) < 2 and gestures.by_stick:
                break
            reach = min(0.2 + gap / 80, 1.0) / max(gap, 1e-9)
            radio.sticks(Sticks((goal[0] - x) * reach if gap > 1e-6 else 0.3, (y - goal[1]) * reach, yaw))
            self.frame(drawn=False)
        else:
            raise AssertionError(f"the sticks never brought the pointer to {label!r}")
        radio.sticks(Sticks(yaw=yaw))
        self.frame()

    def flick(self, radio, yaw):
        """Right selects, left goes back."""
        for sticks in (Sticks(), Sticks(yaw=yaw), Sticks()):
            radio.sticks(sticks)
            self.frame()

    def pick(self, radio, label, across=0.5):
        """With a radio alone."""
        self.point(radio, label, across)
        self.flick(radio, 1.0)

    @property
    def messages(self):
        return [notice.text for notice in self.app.notices.shown]


def _first_arrow(widgets, start, goal):
    """The first key on a shortest way to the goal."""
    ways = {start.id: None}
    reached = [start]
    for widget in reached:
        for key, way in ARROWS.items():
            if not (widget.adjusts and key in ("left", "right")):
                beside = neighbour(widgets, widget, way, wrap=True)
                if beside.id not in ways:
                    ways[beside.id] = ways[widget.id] or key
                    reached.append(beside)
    assert goal.id in ways, f"the arrow keys cannot reach {goal.label!r}"
    return ways[goal.id]


class _Description(ctypes.Structure):
    """SDL_VirtualJoystickDesc."""

    _fields_ = (
        *(
            (name, ctypes.c_uint16)
            for name in ("version", "type", "axes", "buttons", "hats", "vendor", "product", "pad")
        ),
        ("button_mask", ctypes.c_uint32),
        ("axis_mask", ctypes.c_uint32),
        ("name", ctypes.c_char_p),
        ("callbacks", ctypes.c_void_p * 7),
    )


def _sdl():
    """The copy of SDL that pygame has loaded."""
    package = Path(pygame.__file__).parent
    places = (
        package.parent.glob("pygame*.libs/libSDL2-2*"),
        package.glob("SDL2.dll"),
        package.glob(".dylibs/libSDL2-2*"),
    )
    sdl = ctypes.CDLL(str(next(path for found in places for path in found)))
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    return sdl


class VirtualJoystick:
    def __init__(self, name, axes=8, buttons=24, hats=0, vendor=0, product=0, *, as_pad=False):
        self._sdl = _sdl()
        description = _Description(1, as_pad, axes, buttons, hats, vendor, product, name=name.encode())
        self._handle = ctypes.c_void_p(
            self._sdl.SDL_JoystickOpen(self._sdl.SDL_JoystickAttachVirtualEx(ctypes.byref(description)))
        )
        assert self._handle
        self.instance = self._sdl.SDL_JoystickInstanceID(self._handle)

    def axis(self, index, value):
        self._sdl.SDL_JoystickSetVirtualAxis(self._handle, index, ctypes.c_int16(min(round(value * 32768), 32767)))

    def button(self, index, pressed):
        self._sdl.SDL_JoystickSetVirtualButton(self._handle, index, pressed)

    def hat(self, index, directions):
        self._sdl.SDL_JoystickSetVirtualHat(self._handle, index, directions)

    def unplug(self):
        instances = [self._sdl.SDL_JoystickGetDeviceInstanceID(n) for n in range(self._sdl.SDL_NumJoysticks())]
        self._sdl.SDL_JoystickDetachVirtual(instances.index(self.instance))
        self._sdl.SDL_JoystickClose(self._handle)


class VirtualRadio(VirtualJoystick):
    """An EdgeTX radio with an AETR model. SDL is told that it is a pad, as it believes on Linux."""

    def __init__(self, throttle=-1.0, arm=-1.0):
        super().__init__("EdgeTX Radiomaster Pocket Joystick", vendor=0x1209, product=0x4F54, as_pad=True)
        for index, value in enumerate((0, 0, throttle, 0, arm, 0, 0, 0)):
            self.axis(index, value)

    def sticks(self, sticks):
        for index, value in enumerate((sticks.roll, sticks.pitch, 2 * sticks.throttle - 1, sticks.yaw)):
            self.axis(index, value)

    def arm_switch(self, on):
        self.axis(4, 1 if on else -1)


def plug(rig, name, wiring):
    """Plug in a virtual joystick, and return simulated hands on it."""
    device = VirtualJoystick(name, axes=wiring.axes)

    def frame(readings):
        for index, reading in enumerate(readings):
            device.axis(index, reading)
        rig.frame(drawn=False)

    hands = Hands(None, copy.deepcopy(wiring), frame)
    hands.device = device
    hands.hold(0.1)
    return hands
