"""The tremble that rotors and impacts give a camera. Every figure is a guess at what reads as slight."""

import math

import numpy as np

from dronesim.maths import Floats

HOVER_DEGREES = 0.015  # It grows in step with the rotors' speed.
DAMAGE_GAIN = 25.0  # A propeller that has lost a fifth of its thrust shakes six times as much.
MOST_HUM_DEGREES = 0.3
DEGREES_PER_IMPACT_SPEED, MOST_JOLT_DEGREES, JOLT_LAG = 0.12, 1.5, 0.13
# Two waves for each of roll, pitch and yaw. A rotor's own frequency is far above any frame rate.
_HERTZ = ((17.3, 26.9), (19.1, 28.3), (14.9, 23.3))


class Shake:
    def __init__(self) -> None:
        self.hum = self.jolt = 0.0  # Degrees.
        self._clock = 0.0

    def snap(self) -> None:
        self.jolt = self._clock = 0.0

    def hit(self, speed: float) -> None:
        self.jolt = max(self.jolt, min(DEGREES_PER_IMPACT_SPEED * speed, MOST_JOLT_DEGREES))

    def advance(self, hover_speeds: list[float], prop_damage: list[float], seconds: float) -> None:
        """Move the shake on in time. Each rotor's speed is a multiple of what a hover takes."""
        worst = max(
            abs(speed) * (1 + DAMAGE_GAIN * lost) for speed, lost in zip(hover_speeds, prop_damage, strict=True)
        )
        self.hum = min(HOVER_DEGREES * worst, MOST_HUM_DEGREES)
        self.jolt *= math.exp(-seconds / JOLT_LAG)
        self._clock += seconds

    def turn(self, degrees: float) -> Floats:
        """A rotation of up to so much about each axis."""
        phase, size = math.tau * self._clock, math.radians(degrees) / 2
        roll, pitch, yaw = (size * (math.sin(a * phase) + math.sin(b * phase)) for a, b in _HERTZ)
        cr, sr, cp, sp, cy, sy = (f(angle) for angle in (roll, pitch, yaw) for f in (math.cos, math.sin))
        return np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
                [-sp, cp * sr, cp * cr],
            ]
        )
