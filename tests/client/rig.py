"""A real window on a clock that the test winds, with SDL virtual joysticks."""

import ctypes
from pathlib import Path

import pygame

FRAME = 1 / 60


class WoundClock:
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


class Rig:
    def __init__(self, app, screen):
        self.app, self.screen, self.flight = app, screen, screen.flight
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

    @property
    def messages(self):
        return [notice.text for notice in self.app.notices.shown]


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
