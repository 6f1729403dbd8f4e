"""What a pilot would watch in each manoeuvre, and the few figures that sum it up. They explain, and never judge."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from dronesim.maths import Floats
from dronesim.regress.flying import AMPS, BODY_RATES, CLIMB, HEIGHT, POSITION, TIME, VELOCITY
from dronesim.regress.manoeuvres import STEP_SECONDS, FixedManoeuvre
from dronesim.regress.tolerances import QUANTITIES

_STEP_AXES = {"roll-step": 0, "pitch-step": 1, "yaw-step": 2}


class WatchedSignal(NamedTuple):
    title: str
    of: Callable[[Floats], Floats]  # From a trace.


def watched_signal(manoeuvre: FixedManoeuvre) -> WatchedSignal:
    if (axis := _STEP_AXES.get(manoeuvre.id)) is not None:
        sign = -1 if axis == 2 else 1  # The yaw stick turns the nose right, which is negative about z.
        return WatchedSignal("Rate, °/s", lambda trace: sign * np.degrees(trace[:, BODY_RATES][:, axis]))
    match manoeuvre.id:
        case "punch":
            return WatchedSignal("Climb, m/s", lambda trace: trace[:, CLIMB])
        case "coast" | "wall-hit":
            return WatchedSignal("Forward speed, m/s", lambda trace: trace[:, VELOCITY][:, 0])
        case "hover":
            start = manoeuvre.position[2] if manoeuvre.position else 0
            return WatchedSignal("Height gained, m", lambda trace: trace[:, HEIGHT] - start)
    return WatchedSignal("Height, m", lambda trace: trace[:, HEIGHT])


def headline_figures(manoeuvre: FixedManoeuvre, trace: Floats, impact: Mapping[str, float]) -> dict[str, str]:
    """Each figure's name, and its value with a unit."""
    times, signal = trace[:, TIME], watched_signal(manoeuvre).of(trace)
    if impact:
        shown = (key for key in ("impact_speed", "rebound_speed") if key in impact)
        return {QUANTITIES[key].label: f"{impact[key]:z.2f} m/s" for key in shown}
    if manoeuvre.id in _STEP_AXES:
        return _step_figures(times[times <= STEP_SECONDS], signal[times <= STEP_SECONDS])
    match manoeuvre.id:
        case "hover":
            return {"height gained": f"{signal[-1]:z.2f} m", "current": f"{trace[:, AMPS].mean():.2f} A"}
        case "punch":
            return {"top climb": f"{signal.max():z.1f} m/s", "top current": f"{trace[:, AMPS].max():.1f} A"}
        case "coast":
            return {"speed left": f"{signal[-1]:z.2f} m/s", "distance": f"{trace[-1, POSITION][0]:z.1f} m"}
    return {
        "top speed": f"{np.linalg.norm(trace[:, VELOCITY], axis=1).max():.1f} m/s",
        "last height": f"{trace[-1, HEIGHT]:z.2f} m",
    }


def _step_figures(times: Floats, rates: Floats) -> dict[str, str]:
    """The rise and the overshoot, both against the rate at which the stick is let go."""
    if not len(rates) or rates[-1] < 1:
        return {}
    shares, times = np.r_[0, rates / rates[-1]], np.r_[0, times]
    reached = int(np.argmax(shares >= 0.9))
    rise = np.interp(0.9, shares[reached - 1 : reached + 1], times[reached - 1 : reached + 1])
    return {"rise to 90%": f"{1000 * rise:.0f} ms", "overshoot": f"{shares.max() - 1:.1%}"}
