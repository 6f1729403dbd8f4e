"""The gyro noise that makes a twin's filtered gyro as noisy as its log's."""

import numpy as np
from msgspec.structs import replace

from dronesim.garage.drone import Drone
from dronesim.lab.fit.flight import LEAD, WINDOW, LoggedFlight
from dronesim.lab.fit.signals import NOISE_HZ, above_noise_hz
from dronesim.lab.fit.windows import Windows
from dronesim.maths import Reals

QUIETEST, NOISIEST = 0.1, 100.0  # deg/s; the second is the most that a drone file takes.
PROBE = 5.0


def gyro_noise(flight: LoggedFlight, windows: Windows, x: Reals) -> float | None:
    """`Body.gyro_noise_deg_s`, from roll and pitch in the fitted windows. None where the log is too slow to show it.

    The twin's noise is white and the real one has lines, so they are matched by their power above NOISE_HZ.
    """
    signals = flight.signals
    if signals.gyro_noise is None:
        return None
    ticks = np.arange(LEAD, LEAD + WINDOW)[:, None] + flight.fitted
    logged = np.square(signals.gyro_noise[ticks, :2]).mean()
    every = max(1, round(1000 / signals.frame_rate))  # So that as much is aliased as in the log.
    drone = windows.model.drone(x)
    quiet, noisy = windows.fly_noisily([_with_noise(drone, noise) for noise in (0.0, PROBE)])[:, :, :2]
    own, probed = (np.square(above_noise_hz(gyro[::every], 1000 / every)).mean() for gyro in (quiet, noisy))
    rounding = signals.gyro_step**2 / 12 * (1 - 2 * NOISE_HZ / signals.frame_rate)
    share = max(logged - own - rounding, 0.0) / max(probed - own, 1e-12)
    # Behind a steep filter that takes so much noise that the twin would shake more than all that it fails to explain.
    unexplained = np.square(signals.gyro[ticks, :2].swapaxes(1, 2) - quiet).mean()
    share = min(share, unexplained / max(np.square(noisy - quiet).mean(), 1e-12))
    return float(np.clip(PROBE * np.sqrt(share), QUIETEST, NOISIEST))


def _with_noise(drone: Drone, noise: float) -> Drone:
    return replace(drone, body=replace(drone.body, gyro_noise_deg_s=noise))
