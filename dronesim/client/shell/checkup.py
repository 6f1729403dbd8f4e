"""Checks this computer's OpenGL, sound and controllers. Nothing here changes a stored file."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

import pygame
from msgspec import Struct

from dronesim.client.shell.devices import OpenJoysticks
from dronesim.client.shell.window import Window
from dronesim.controls.layouts import known_profile
from dronesim.controls.profile import DeviceInfo, DeviceProfile
from dronesim.controls.store import profile_path, read_profile
from dronesim.storage.errors import InputError

_SILENT_DRIVERS = ("dummy", "disk")


class Diagnosis(Struct):
    ok: bool
    detail: str
    advice: str = ""


class DeviceReport(Struct):
    name: str
    usb_id: str
    kind: str
    profile: str  # calibrated, known or guessed.
    problem: str | None
    sticks: dict[str, int]  # The index in `axes` of each stick.
    axes: list[float]
    buttons: int
    hats: int
    pressed: list[int]


def versions() -> dict[str, str]:
    return {
        "dronesim": version("dronesim"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "sdl": ".".join(map(str, pygame.get_sdl_version())),
    }


@contextmanager
def _hushed() -> Iterator[None]:
    """Silence standard error, where ALSA and Wayland write pages about what a finding says in a line."""
    sys.stderr.flush()
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


@_hushed()
def check_opengl() -> Diagnosis:
    """Check OpenGL by opening the game's own window for a moment."""
    try:
        window = Window((64, 64))
    except InputError as error:
        return Diagnosis(False, error.source, error.cause)
    except Exception as error:  # A broken driver fails in ways of its own, and saying so is this function's job.
        return Diagnosis(False, f"OpenGL did not start: {error}", "Update the graphics driver")
    try:
        detail = f"{window.gl.info['GL_VERSION']} on {window.gl.info['GL_RENDERER']}"
        slow = "This is a software renderer, so frames will be slow: install the graphics card's driver"
        return Diagnosis(True, detail, slow if window.software_rendered else "")
    finally:
        window.close()


@_hushed()
def check_sound() -> Diagnosis:
    cure = "The game works without it. Connect speakers or headphones, and check the system's output device"
    try:
        pygame.mixer.init()
        driver, (rate, _, channels) = pygame.mixer.get_driver(), pygame.mixer.get_init() or (0, 0, 0)
        pygame.mixer.quit()
    except (pygame.error, NotImplementedError) as error:
        return Diagnosis(False, f"no output: {error}", cure)
    if driver in _SILENT_DRIVERS:
        return Diagnosis(False, f"no output: SDL has only its {driver} driver", cure)
    return Diagnosis(True, f"{driver}, {rate} Hz, {channels} channels")


class DeviceWatch:
    def __init__(self) -> None:
        self._joysticks = OpenJoysticks()
        self._profiles: dict[int, tuple[DeviceInfo, DeviceProfile, str | None]] = {}

    def read(self) -> list[DeviceReport]:
        for event in pygame.event.get(pygame.JOYDEVICEREMOVED):
            self._joysticks.remove(event.instance_id)
        pygame.event.clear(pump=False)
        self._profiles |= {device: (info, *_profile(info)) for device, info in self._joysticks.add_new()}
        return [_report(joystick, *self._profiles[device]) for device, joystick in self._joysticks.by_id.items()]

    def close(self) -> None:
        self._joysticks.close()


@contextmanager
def watching_devices() -> Iterator[DeviceWatch]:
    """Watch the joysticks. SDL reports them as video events, for which a driver that shows nothing will do."""
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # Else SDL turns a request to stop into an event.
    try:
        _start_events()
        watch = DeviceWatch()
    except pygame.error as error:
        raise InputError("controllers", f"SDL cannot look for any: {error}") from None
    try:
        yield watch
    finally:
        watch.close()
        pygame.display.quit()


@_hushed()
def _start_events() -> None:
    try:
        pygame.display.init()
    except pygame.error:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
        pygame.display.init()


def _profile(info: DeviceInfo) -> tuple[DeviceProfile, str | None]:
    path = profile_path(info)
    try:
        profile = read_profile(path, info) if path.exists() else known_profile(info)
    except (InputError, OSError) as error:
        return known_profile(info), str(error)
    return profile, profile.fault(info)


def _report(
    joystick: pygame.joystick.JoystickType, info: DeviceInfo, profile: DeviceProfile, problem: str | None
) -> DeviceReport:
    return DeviceReport(
        info.name,
        info.usb_id,
        profile.kind,
        "calibrated" if profile.calibrated else "guessed" if profile.guessed else "known",
        problem,
        dict(zip(("roll", "pitch", "throttle", "yaw"), profile.stick_axes, strict=True)),
        [round(joystick.get_axis(axis), 3) for axis in range(joystick.get_numaxes())],
        info.buttons,
        info.hats,
        [button for button in range(joystick.get_numbuttons()) if joystick.get_button(button)],
    )
