"""The positions of the Configurator's sliders that come nearest to a search's result and keep to its limits."""

from collections.abc import Iterator

from msgspec.structs import astuple, replace

from dronesim.flight.betaflight.releases import SLIDERS_FROM
from dronesim.flight.betaflight.sliders import (
    HIGHEST,
    PID_SLIDERS,
    STEP,
    gains_from,
    has_sliders,
    nearest_sliders,
    sliders_in_force,
)
from dronesim.flight.tune import Firmware, Gains, SliderMode, Sliders, Tune
from dronesim.lab.tune.limits import GainLimits, terms_of

SHARES = (1.0, 0.75, 0.5)  # Of the way to the result. The positions nearest to all of it are often past a limit.
STIFFNESS = 0.003  # A guess. Without it, sliders that cancel each other go far apart to win one point of a gain.


def slider_tune(found: Tune, limits: GainLimits) -> Tune | None:
    """A tune whose `sliders` give its gains, or None. Yaw stays as found, unless the sliders give just that."""
    release = max(found.firmware, SLIDERS_FROM)
    if found.gains[:2] == limits.own.gains[:2]:  # Then there is no reason to move them at all.
        limits = GainLimits(limits.own, (*limits.frozen_axes, "roll", "pitch"), limits.stepped)
    tunes = []
    for sliders in _candidates(limits.own, found, release):
        roll, pitch, yaw = gains_from(sliders, release, found.gains)
        if terms_of(yaw) == terms_of(found.yaw):
            tunes.append(replace(found, roll=roll, pitch=pitch, sliders=sliders))
    return min(filter(limits.allow, tunes), key=lambda tune: _gap(tune, found), default=None)


def uses_sliders(tune: Tune) -> bool:
    return has_sliders(tune.firmware) and sliders_in_force(tune).pids_mode is not SliderMode.OFF


def _candidates(own: Tune, found: Tune, release: Firmware) -> Iterator[Sliders]:
    goals = [(_between(own.roll, found.roll, share), _between(own.pitch, found.pitch, share)) for share in SHARES]
    for roll, pitch in dict.fromkeys(goals):
        yield (nearest := nearest_sliders([roll, pitch, found.yaw], release, own.sliders, stiffness=STIFFNESS))
        for name in PID_SLIDERS:
            for position in (getattr(nearest, name) - STEP, getattr(nearest, name) + STEP):
                if 0 <= position <= HIGHEST:
                    yield replace(nearest, **{name: position})


def _between(old: Gains, new: Gains, share: float) -> Gains:
    return Gains(*(round(a + share * (b - a)) for a, b in zip(astuple(old), astuple(new), strict=True)))


def _gap(tune: Tune, found: Tune) -> float:
    got, wanted = ([gain for gains in each.gains for gain in terms_of(gains).values()] for each in (tune, found))
    return sum(((a - b) / (b + 10)) ** 2 for a, b in zip(got, wanted, strict=True))
