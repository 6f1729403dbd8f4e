"""Has a scripted newcomer start the game in a clean user folder, and fly a first lap with the keyboard, by sight.

    python -m tools.check_first_lap [--pilots N] [--delay S] [--fps F] [--frames FOLDER] [--xdotool]

The pilot is given two things, ten times a second and 250 ms late: the window's pixels, and the words on it in the order
of drawing, which stand in for reading. It has no access to the game. It knows beforehand the colour of the guides, and
which words it is looking for; each key it learns from the caps beside those words. It steers only by where the guides'
pixels are, with keys that are down or up. Its presses go into SDL's event queue, or with --xdotool to the X server, and
the game's clock is wound a frame at a time. The first pilot is exact; the others misjudge the middle, and look away for
up to a second at times. The lap is read from the game's timer. It exits 1 unless every pilot finishes.
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pygame
from scipy.ndimage import maximum_filter

from dronesim.client.screens.title import start_game
from dronesim.client.shell.app import App
from dronesim.client.shell.theme import ARROWS, GUIDE
from tools.client_rig import Rig, WoundClock

DELAY, LOOK = 0.25, 0.1  # s.
KEY_NAMES = {icon: name.lower() for name, icon in ARROWS.items()} | {"Enter": "return", "Space": "space"}
PROMPTS = ("Select", "Arm the motors", "You missed the gate")  # Each is obeyed with one press.


class XRig(Rig):
    """A rig whose keys are pressed on the X server's keyboard."""

    def hold(self, *names: str) -> None:
        words = []
        for verb, keys in (("keyup", self._down - set(names)), ("keydown", set(names) - self._down)):
            for name in sorted(keys):
                words += [verb, name if len(name) == 1 or name == "space" else name.title()]
        if words:
            window = str(pygame.display.get_wm_info()["window"])
            subprocess.run(["xdotool", "windowfocus", "--sync", window, *words], check=True)
        self._down = set(names)


class Glance(NamedTuple):
    words: list[str]
    pixels: np.ndarray  # Indexed by x, then y.


def keys_beside(words: list[str], action: str) -> list[str]:
    """The keys whose caps are drawn just before the words that start so."""
    keys: list[str] = []
    if (at := next((n for n, word in enumerate(words) if word.startswith(action)), None)) is not None:
        for cap in reversed(words[:at]):
            if cap not in KEY_NAMES and not (len(cap) == 1 and cap.isalpha()):
                break
            keys.insert(0, KEY_NAMES.get(cap, cap.lower()))
    return keys


def guide_place(pixels: np.ndarray) -> tuple[float, float] | None:
    """The middle of the guides' yellow with black beside it: right and up from the picture's middle, in half-widths."""
    cased = maximum_filter(pixels.max(axis=2) < 50, 5)
    xs, ys = np.nonzero((np.abs(pixels - GUIDE[:3]) < 30).all(axis=2) & cased)
    if len(xs) < 3:
        return None
    width, height = pixels.shape[:2]
    return (xs.min() + xs.max() - width) / width, (height - ys.min() - ys.max()) / width


class Newcomer:
    """Turns a glance into the keys to hold. A `seed` other than 0 makes it sloppy."""

    def __init__(self, seed: int = 0) -> None:
        self._dice, self._sloppy = random.Random(seed), bool(seed)
        self._bias = [self._dice.uniform(-0.04, 0.04) * self._sloppy for _ in range(2)]
        self._learnt: dict[str, list[str]] = {}
        self._held: set[str] = set()
        self._busy = 0.0  # s until it acts on what it sees again.

    def keys(self, glance: Glance, seconds: float) -> set[str]:
        self._busy -= seconds
        prompts = ("Respawn",) if "Turtle mode" in glance.words else PROMPTS  # Upside down, it is offered both.
        for action in ("Climb", "Yaw", "Hold to fly forward"):
            self._learnt[action] = self._learnt.get(action) or keys_beside(glance.words, action)
        if self._busy > 0:
            self._held &= {key for keys in self._learnt.values() for key in keys}
        elif press := next(filter(None, (keys_beside(glance.words, prompt) for prompt in prompts)), None):
            self._held, self._busy = {press[-1]}, 1.0
        elif lift := keys_beside(glance.words, "Take off"):
            self._held = set(lift)
        else:
            self._held = self._steer(guide_place(glance.pixels))
            if self._sloppy and self._dice.random() < seconds / 8:
                self._busy = self._dice.uniform(0.3, 1.0)
        return self._held

    def _steer(self, place: tuple[float, float] | None) -> set[str]:
        climb, yaw, forward = self._learnt.values()
        if place is None or not (climb and yaw):
            return self._held & set(forward)
        right, up = np.add(place, self._bias)
        keys = set(forward) if abs(right) < 0.4 else set()
        if abs(right) > 0.1:
            keys.add(yaw[int(right > 0)])
        if abs(up) > 0.1 and abs(right) < 0.4:
            keys.add(climb[int(up < 0)])
        return keys


@dataclass
class Attempt:
    seconds: float = 0.0  # From the first screen.
    gates: int = 0
    lap: float | None = None
    crashes: int = 0


def attempt(
    rig: Rig,
    pilot: Newcomer,
    delay: float = DELAY,
    fps: float = 60,
    *,
    limit: float = 150,
    gates: float = math.inf,
    frames: Path | None = None,
) -> Attempt:
    """Let the pilot play until a lap is done, or so many `gates`, or for `limit` seconds."""
    done, looks, due = Attempt(), 0, deque[tuple[float, set[str]]]()
    while done.lap is None and done.gates < gates and done.seconds < limit:
        if done.seconds >= looks * LOOK:
            words, pixels = rig.look()
            due.append((done.seconds + delay, set(pilot.keys(Glance(words, pixels), LOOK))))
            if frames and looks % 10 == 0:
                rig.app.window.save_picture(frames / f"{looks // 10:03}.png")
            looks += 1
        while due and due[0][0] <= done.seconds + 1e-9:
            rig.hold(*due.popleft()[1])
        rig.frame(drawn=False, seconds=1 / fps)
        done.seconds += 1 / fps
        if flight := getattr(rig.top, "flight", None):
            done.gates, done.lap, done.crashes = flight.timer.passed, flight.timer.best, flight.crashes
    return done


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pilots", type=int, default=5)
    parser.add_argument("--delay", type=float, default=DELAY)
    parser.add_argument("--fps", type=float, default=60)
    parser.add_argument("--size", type=int, nargs=2, default=(480, 270))
    parser.add_argument("--frames", type=Path, help="a folder for a picture of each second of the first pilot's")
    parser.add_argument("--xdotool", action="store_true", help="press the keys through the X server")
    options, finished = parser.parse_args(), 0
    if options.frames:
        options.frames.mkdir(parents=True, exist_ok=True)
    for seed in range(options.pilots):
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(DRONESIM_HOME=home, SDL_AUDIODRIVER="dummy")
            with App(tuple(options.size), WoundClock()) as app:
                start_game(app)
                frames = None if seed else options.frames
                rig = XRig(app) if options.xdotool else Rig(app)
                done = attempt(rig, Newcomer(seed), options.delay, options.fps, frames=frames)
                rig.hold()
        finished += done.lap is not None
        outcome = f"a lap of {done.lap:.1f} s" if done.lap else f"no lap, {done.gates} gates"
        print(
            f"Pilot {seed}: {outcome}, {done.seconds:.0f} s after the first screen; crashes: {done.crashes}", flush=True
        )
    return int(finished < options.pilots)


if __name__ == "__main__":
    sys.exit(main())
