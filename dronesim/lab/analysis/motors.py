"""How fast the motors turn at each throttle: from their logged speeds, or else from the ridge of their noise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dronesim.lab.analysis.spectra import decibels, folded
from dronesim.maths import Floats

HARMONICS = (1, 2, 3)
# A motor's speed is taken to be top x duty^power. The tops run from a 10-inch quad's to a whoop's, in Hz.
TOPS, POWERS = np.geomspace(120, 1400, 500), np.linspace(0.55, 1.0, 10)
# Guesses, on which no ridge is found in plain noise.
LOWEST_HZ, FEWEST_BANDS, LEAST_RISE, LEAST_RIDGE_DB = 60.0, 5, 1.3, 3.0


@dataclass(frozen=True, slots=True, eq=False)
class MotorSpeeds:
    hz: Floats  # Turns a second in each band of throttle; NaN where it was not flown.
    logged: bool  # Otherwise it is the strongest ridge in the noise, which could be a harmonic.

    def seen(self, rate: float) -> list[Floats]:
        """Where each harmonic shows in a log of this rate. Only the first is followed through half of the rate."""
        higher = (np.where(n * self.hz <= rate / 2, n * self.hz, np.nan) for n in HARMONICS[1:])
        return [folded(self.hz, rate), *higher]


def find_ridge(power: Floats, hz: Floats, duties: Floats, weights: Floats, rate: float) -> MotorSpeeds | None:
    """The line that climbs with the throttle through a (bands, hz) map of noise, if one stands out.

    `duties` is the motors' mean output in each band, and `weights` says how much flying each band holds.
    """
    known = (weights > 0) & (duties > 0.08)
    if known.sum() < FEWEST_BANDS or hz[-1] < 2 * LOWEST_HZ or duties[known].max() < LEAST_RISE * duties[known].min():
        return None
    levels = gaussian_filter1d(decibels(power[known]), 1.5, axis=1)
    for _ in range(2):  # Take out what belongs to a throttle, and what belongs to a frequency: filters and resonances.
        levels -= np.median(levels[:, hz > LOWEST_HZ], axis=1, keepdims=True)
        levels -= np.median(levels, axis=0)
    speeds = TOPS[:, None, None] * duties[known] ** POWERS[:, None]

    def height(harmonic: int) -> Floats:
        seen = folded(harmonic * speeds, rate)
        along = levels[np.arange(known.sum()), np.minimum(np.rint(seen / hz[1]).astype(int), len(hz) - 1)]
        return np.asarray(np.average(np.minimum(along, 12) * (seen > LOWEST_HZ), axis=-1, weights=weights[known]))

    first = height(1)
    best = np.unravel_index(np.argmax(first + 0.4 * (height(2) + height(3))), first.shape)
    if first[best] < LEAST_RIDGE_DB:
        return None
    return MotorSpeeds(TOPS[best[0]] * duties ** POWERS[best[1]], logged=False)
