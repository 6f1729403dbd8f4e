"""Turns scenes into stereo samples.

`render` is a forecast: it holds the scene for as long as it is asked to, then fades out. `advance` says how much of
the forecast was played, and the next one starts from exactly there. Every pitch and gain glides exponentially to its
goal, so the state at any sample has a closed form, and a late frame is a held note or a fade but never a click.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from dronesim.client.sound.acoustics import CENTRED, Listener, SoundScene, Source, doppler, ears
from dronesim.client.sound.cues import Cue, samples_of
from dronesim.client.sound.timbres import AIR_LOOP, LONGEST_RENDER, RATE, TURN, Samples, air, rotor_turn
from dronesim.maths import Floats

GLIDE = 0.008 * RATE  # Samples: the time constant of every change.
FADE = RATE // 100  # Samples at the end of a forecast.
MOST_DRONES, MOST_CUES = 8, 16  # The loudest, and the latest.
INAUDIBLE = 1e-4
# Guesses: one rotor's peak at a five-inch racer's top tip speed, and the wind's RMS at the airspeed that is loudest.
ROTOR_LEVEL, LOUD_TIP_SPEED = 0.33, 200.0
RUMBLE_LEVEL, HISS_LEVEL, LOUD_AIRSPEED = 0.09, 0.04, 40.0
BLADE_HISS = 0.05  # Of the rotors' level.
ONBOARD_PAN = np.array([[0.55, 0.55, 0.83, 0.83], [0.83, 0.83, 0.55, 0.55]])
# No two real rotors are alike, and four equal tones in fixed phase could cancel.
ROTOR_SHARES = np.array([1.0, 0.8, 0.9, 0.7])
FIRST_PHASES = (0.0, 0.03, 0.41, 0.72)

_STEPS = np.arange(LONGEST_RENDER)
_DECAY = np.exp(-_STEPS / GLIDE).clip(1e-12).astype(np.float32)  # Denormal numbers are slow.
_PHASE_TERMS = (TURN * np.array([np.ones(LONGEST_RENDER), _STEPS, GLIDE * (1 - _DECAY)])).astype(np.float32)
_FADE_OUT = (np.cos(np.linspace(0, math.pi / 2, FADE)) ** 2).astype(np.float32)


class _Glide:
    def __init__(self, start: Floats) -> None:
        self.now = self.goal = start

    def advance(self, decay: float) -> None:
        self.now = self.goal + decay * (self.now - self.goal)

    @property
    def terms(self) -> Samples:
        """The goal's rows, then those of what decays."""
        return np.concatenate([self.goal, self.now - self.goal], dtype=np.float32)

    @property
    def audible(self) -> bool:
        return bool(self.goal.any() or self.now.max() > INAUDIBLE)


@dataclass(slots=True)
class _Drone:
    table: Samples
    pitch: _Glide  # Turns a sample, for each rotor.
    gain: _Glide = field(default_factory=lambda: _Glide(np.zeros((2, 4))))  # By ear, then rotor.
    phase: Floats = field(default_factory=lambda: np.array(FIRST_PHASES))  # Turns.

    def render(self, count: int) -> Samples:
        terms = np.array([self.phase, self.pitch.goal, self.pitch.now - self.pitch.goal], np.float32)
        places = (terms.T @ _PHASE_TERMS[:, :count]).astype(np.intp)
        places &= TURN - 1
        return self.gain.terms @ self.table.take(places)

    def advance(self, count: int, decay: float) -> None:
        self.phase = (
            self.phase + count * self.pitch.goal + GLIDE * (1 - decay) * (self.pitch.now - self.pitch.goal)
        ) % 1
        self.pitch.advance(decay)
        self.gain.advance(decay)


class Synth:
    def __init__(self) -> None:
        self._drones: dict[Hashable, _Drone] = {}
        self._air, self._air_at = _Glide(np.zeros((2, 4))), 0
        self._cues: list[tuple[Samples, Samples]] = []  # What is left of each, and its gain by ear.
        self._level, self._envelope = 0.0, np.zeros(0, np.float32)

    @property
    def sounding(self) -> bool:
        return bool(self._drones or self._cues or self._air.audible)

    def play(self, cue: Cue, gains: tuple[float, float] = CENTRED) -> None:
        """Start a cue. Call it between `advance` and `render`."""
        self._cues = [*self._cues[1 - MOST_CUES :], (samples_of(cue), np.array(gains, np.float32)[:, None])]

    def render(self, scene: SoundScene | None, count: int, volume: float = 1.0) -> Samples:
        """Render `count` stereo rows, from `FADE` to `LONGEST_RENDER`, within ±volume. No scene is silence."""
        if not self.sounding:
            self._level = volume  # Whatever comes first has its own attack.
        self._aim(scene)
        terms = self._air.terms @ air()[:, self._air_at : self._air_at + count]
        for drone in self._drones.values():
            terms += drone.render(count)
        mix = terms[:2] + terms[2:] * _DECAY[:count]
        for wave, gains in self._cues:
            mix[:, : len(wave)] += gains * wave[:count]
        self._envelope = np.float32(volume) + np.float32(self._level - volume) * _DECAY[:count]
        self._envelope[-FADE:] *= _FADE_OUT
        return np.ascontiguousarray((np.tanh(mix) * self._envelope).T)

    def advance(self, count: int) -> None:
        """Move on by the number of samples of the last forecast that were played."""
        decay = math.exp(-count / GLIDE)
        self._level = float(self._envelope[count]) if count < len(self._envelope) else 0.0
        for drone in self._drones.values():
            drone.advance(count, decay)
        self._drones = {key: drone for key, drone in self._drones.items() if drone.gain.audible}
        self._air.advance(decay)
        self._air_at = (self._air_at + count) % AIR_LOOP
        self._cues = [(wave[count:], gains) for wave, gains in self._cues if len(wave) > count]

    def _aim(self, scene: SoundScene | None) -> None:
        for drone in self._drones.values():
            drone.gain.goal = np.zeros((2, 4))
        rumble = left = right = 0.0
        if scene:
            heard = [(source, _gains(scene.listener, source)) for source in scene.sources]
            if len(heard) > MOST_DRONES:
                heard = sorted(heard, key=lambda pair: -pair[1].sum())[:MOST_DRONES]
            wind = min(scene.listener.airspeed / LOUD_AIRSPEED, 1.0)
            rumble, hiss = RUMBLE_LEVEL * wind**1.5, np.full(2, HISS_LEVEL * wind**2.5)
            for source, gains in heard:
                self._aim_drone(scene.listener, source, gains)
                hiss += BLADE_HISS * gains.sum(axis=1)
            left, right = hiss.tolist()
        self._air.goal = np.array([[rumble, 0, left, 0], [0, rumble, 0, right]])

    def _aim_drone(self, listener: Listener, source: Source, gains: Floats) -> None:
        pitch = np.abs(source.rotor_speeds) * (doppler(listener, source) / math.tau / RATE)
        if source.key not in self._drones:
            self._drones[source.key] = _Drone(rotor_turn(source.rotors), _Glide(pitch))
        drone = self._drones[source.key]
        drone.pitch.goal, drone.gain.goal = pitch, gains


def _gains(listener: Listener, source: Source) -> Floats:
    """The gains by ear, then rotor. They rise far slower with tip speed than real ones, so that idle is audible."""
    tips = np.minimum(np.abs(source.rotor_speeds) * (source.rotors.radius / LOUD_TIP_SPEED), 1.0)
    pan = ONBOARD_PAN if source.carries_listener else np.array(ears(listener, source.position))[:, None]
    return np.asarray(pan * (ROTOR_LEVEL * ROTOR_SHARES * tips))
