"""How far one search may move the gains that a quad already flies with."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from dronesim.flight.tune import AXES, Gains, Tune
from dronesim.maths import Floats

# The sizes are guesses. A step is four notches of a Configurator's slider.
STEP = 0.2  # The share by which a gain may move.
D_RISE = 0.1  # D and D max rise by less, since the noise that they pass to the motors is in proportion to them.
NOISE_RISE = 0.15  # Of the D term's noise as flown, on which P bears too.
LEAST_F_STEP = 20  # So that feedforward can leave 0.
NEAR = 0.85  # A gain that has used this share of its allowed move is at its limit.


class GainRange(NamedTuple):
    lowest: int
    highest: int

    def clamp(self, gain: float) -> int:
        return min(max(round(gain), self.lowest), self.highest)


def terms_of(gains: Gains) -> dict[str, int]:
    return {"P": gains.p, "I": gains.i, "D": gains.d, "D max": max(gains.d, gains.d_max), "F": gains.f}


@dataclass(frozen=True, slots=True)
class GainLimits:
    """The gains that a search may reach from `own`."""

    own: Tune
    frozen_axes: tuple[str, ...] = ()  # These keep their gains.
    stepped: bool = True  # Otherwise the other axes may go anywhere.

    def ranges(self, axis: int) -> dict[str, GainRange]:
        """Each term's range in one step."""
        ranges = {}
        for term, gain in terms_of(self.own.gains[axis]).items():
            fall = rise = max(STEP * gain, LEAST_F_STEP if term == "F" else 0)
            if term in ("D", "D max"):
                fall, rise = (0, 0) if AXES[axis] == "yaw" else (fall, D_RISE * gain)
            ranges[term] = GainRange(max(gain - math.floor(fall), 0), gain + math.floor(rise))
        return ranges

    def allow(self, tune: Tune) -> bool:
        return all(self._allow_axis(axis, gains) for axis, gains in enumerate(tune.gains))

    def allow_noise(self, before: Floats, after: Floats) -> bool:
        return not self.stepped or bool((after <= (1 + NOISE_RISE) * before).all())

    def reached(self, tune: Tune, axis: int) -> list[str]:
        """The terms of an axis that went as far as a step allows. D max only follows D."""
        own, new, ranges = terms_of(self.own.gains[axis]), terms_of(tune.gains[axis]), self.ranges(axis)
        moved = [term for term in ("P", "I", "D", "F") if self.stepped and new[term] not in (own[term], 0)]
        ends = {term: ranges[term].highest if new[term] > own[term] else ranges[term].lowest for term in moved}
        return [term for term, end in ends.items() if abs(new[term] - own[term]) >= NEAR * abs(end - own[term])]

    def _allow_axis(self, axis: int, gains: Gains) -> bool:
        if AXES[axis] in self.frozen_axes:
            return terms_of(gains) == terms_of(self.own.gains[axis])
        ranges = self.ranges(axis)
        return not self.stepped or all(ranges[term].clamp(gain) == gain for term, gain in terms_of(gains).items())
