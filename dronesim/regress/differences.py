"""How far apart two flights of a manoeuvre are, and how much of one repeats well enough to be compared."""

import numpy as np
from msgspec.structs import replace

from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.regress.flying import (
    AMPS,
    ATTITUDE,
    BODY_RATES,
    POSITION,
    ROTORS,
    TIME,
    VELOCITY,
    VOLTS,
    FlownManoeuvre,
    fly,
)
from dronesim.regress.manoeuvres import FixedManoeuvre
from dronesim.regress.tolerances import DEFAULTS

# Shares by which trial flights change the mass, and the inertia the other way: about 80 times float32's last bit.
_NUDGES = (1e-5, -1e-5)
_HEADROOM = 4  # A trial must stay within this fraction of a default tolerance.
_LEAST_ROTOR_SPEED, _LEAST_AMPS = 100.0, 1.0  # What shares are taken of when the motors are off.


def differences(recorded: Floats, flown: Floats) -> dict[str, Floats]:
    """Each quantity's difference at every sample, under its tolerance's name."""
    gap = np.abs(flown - recorded)
    # q and -q are one attitude.
    chord = np.minimum(*(np.linalg.norm(recorded[:, ATTITUDE] + s * flown[:, ATTITUDE], axis=1) for s in (-1, 1)))
    return {
        "position": np.linalg.norm(gap[:, POSITION], axis=1),
        "velocity": np.linalg.norm(gap[:, VELOCITY], axis=1),
        "attitude_deg": np.degrees(4 * np.arcsin(np.minimum(chord / 2, 1))),
        "body_rates_deg_s": np.degrees(gap[:, BODY_RATES].max(axis=1)),
        "rotor_speeds_percent": 100 * gap[:, ROTORS].max(axis=1) / _highest(recorded[:, ROTORS], _LEAST_ROTOR_SPEED),
        "volts": gap[:, VOLTS],
        "amps_percent": 100 * gap[:, AMPS] / _highest(recorded[:, AMPS], _LEAST_AMPS),
    }


def _highest(values: Floats, least: float) -> float:
    return float(np.abs(values).max(initial=least))


def repeatable_part(drone: Drone, manoeuvre: FixedManoeuvre, flown: FlownManoeuvre) -> tuple[float, dict[str, float]]:
    """The time up to which another processor will fly the same trace, and the figures of the hit that it will share.

    A trace ends at the first hit, since a tumble is chaotic. It ends sooner if a drone that differs by little more
    than rounding strays from it, as one does whose tune oscillates.
    """
    times = flown.trace[:, TIME]
    # A hit that comes early, but within its tolerance, must not fall on the last sample.
    free = int(np.sum(times < flown.impact.get("impact_time", np.inf) - DEFAULTS["impact_time"]))
    steady, impact = np.ones(free, bool), flown.impact
    for nudge in _NUDGES:
        trial = fly(_nudged(drone, nudge), manoeuvre)
        for key, gaps in differences(flown.trace[:free], trial.trace[:free]).items():
            steady &= gaps <= DEFAULTS[key] / _HEADROOM
        impact = {
            key: value
            for key, value in impact.items()
            if abs(trial.impact.get(key, np.inf) - value) <= DEFAULTS[key] / _HEADROOM
        }
    count = free if steady.all() else int(steady.argmin())
    return float(times[count - 1]) if count else 0.0, impact if count == free else {}


def _nudged(drone: Drone, share: float) -> Drone:
    x, y, z = (inertia * (1 - share) for inertia in drone.body.inertia)
    try:
        return replace(drone, body=replace(drone.body, mass=drone.mass * (1 + share), inertia=(x, y, z)))
    except ValueError:  # The drone is on one of the model's limits; the nudge the other way tries it.
        return drone
