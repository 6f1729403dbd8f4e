"""The waveforms that loop: one turn of a rotor, and moving air. Their levels are guesses."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from dronesim.client.sound.acoustics import Rotors

Samples = NDArray[np.float32]

RATE = 48_000  # Samples a second.
LONGEST_RENDER = RATE // 2
TURN = 1 << 14  # Samples in a rotor's table.
AIR_LOOP = 1 << 17
BLADE_HARMONICS = 10
DOPPLER_ROOM = 1.3  # Overtones stop this far short of aliasing at full throttle.
MOTOR_POLES = 14


@lru_cache(maxsize=64)
def rotor_turn(rotors: Rotors) -> Samples:
    """One turn of a rotor: blade-pass harmonics, over the shaft's own hum and the whine of the motor's poles."""
    levels = np.zeros(TURN // 2 + 1)
    levels[1 : 6 * rotors.blades] = 0.2 / np.arange(1, 6 * rotors.blades) ** 0.8
    levels[MOTOR_POLES] += 0.05
    harmonics = np.arange(1, BLADE_HARMONICS + 1)
    levels[rotors.blades * harmonics] = harmonics**-1.3
    highest = int(RATE / 2 / (DOPPLER_ROOM * rotors.top_speed / math.tau))
    levels[max(highest, rotors.blades) + 1 :] = 0
    wave = np.fft.irfft(levels * np.exp(0.7j * np.arange(len(levels)) ** 2))  # Scattered phases keep the peak low.
    return np.asarray(wave / np.abs(wave).max(), np.float32)


@cache
def air() -> Samples:
    """Loops of air noise at unit RMS: rumble left and right, then hiss. Each has its start repeated after its end."""
    rows = [noise(AIR_LOOP, *band, seed) for seed, band in enumerate(2 * [(50, 380)] + 2 * [(700, 3200)])]
    return np.array([np.concatenate([row, row[:LONGEST_RENDER]]) for row in rows], np.float32)


def noise(count: int, low: float, high: float, seed: int) -> NDArray[np.float64]:
    """Looping noise of unit RMS, falling by 12 dB an octave outside a band in Hz."""
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    levels = hertz**2 / (hertz**2 + low**2) / (1 + (hertz / high) ** 2)
    wave = np.fft.irfft(levels * np.exp(1j * np.random.default_rng(seed).uniform(0, math.tau, len(hertz))), count)
    return np.asarray(wave / wave.std())
