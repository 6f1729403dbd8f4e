"""A camera's automatic exposure: it opens up in shade, and stops down for a picture full of sky."""

import math

import moderngl
import numpy as np

from dronesim.render.device import Device

# All guessed from FPV footage. A sunny picture that is half field and half sky has the brightness `TARGET`.
TARGET, STRENGTH = 0.55, 0.6  # At a strength of 1, every picture would end at that brightness.
DARKEST, BRIGHTEST = 0.86, 1.4
LAG = 0.45  # Seconds.
METER_PERIOD, CUT = 0.1, 0.5  # Seconds between readings; and a step in time beyond which a picture is a new scene.
COLUMNS = (0.25, 0.5, 0.75)  # Of the picture, that are metered.
TALLEST = 16384
_LUMA = np.array([0.3, 0.59, 0.11, 0]) / 255


class Exposure:
    """Meters a few columns of the picture. A reading is fetched some frames later, so nothing waits for the card."""

    def __init__(self, device: Device) -> None:
        self._pixels = device.own(device.context.buffer(reserve=4 * len(COLUMNS) * TALLEST, dynamic=True))
        self.reset()

    def reset(self) -> None:
        self.gain = self._wanted = self._metered_gain = 1.0
        self._time = self._metered_at = -math.inf
        self._waiting = 0  # Bytes.

    def advance(self, time: float) -> None:
        """Move `gain` on to a frame's time. A still picture, and the first after a cut, have a gain of 1."""
        if not 0 <= time - self._time <= CUT:
            self.reset()
        if self._waiting and time - self._metered_at >= METER_PERIOD:
            pixels = np.frombuffer(self._pixels.read(self._waiting), np.uint8).reshape(-1, 4)
            brightness = float(pixels.mean(axis=0) @ _LUMA) / self._metered_gain
            self._wanted, self._waiting = min(max((TARGET / (brightness + 1e-3)) ** STRENGTH, DARKEST), BRIGHTEST), 0
        self.gain += (self._wanted - self.gain) * (1 - math.exp((self._time - time) / LAG))
        self._time = time

    def meter(self, picture: moderngl.Framebuffer) -> None:
        """Start a reading of the frame just drawn, unless one is under way."""
        if self._waiting:
            return
        width, height = picture.width, min(picture.height, TALLEST)
        for share in COLUMNS:
            picture.read_into(self._pixels, (int(share * width), 0, 1, height), 4, write_offset=self._waiting)
            self._waiting += 4 * height
        self._metered_at, self._metered_gain = self._time, self.gain
