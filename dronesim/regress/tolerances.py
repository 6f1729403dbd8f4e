"""The quantities that a check compares, and how far each may move."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import asdict

Tolerance = Annotated[float, Meta(ge=0, le=1e9)] | None


class Tolerances(Struct, frozen=True):
    """Tolerances as a baseline gives them: SI, unless the name says otherwise. None leaves the choice to a default."""

    position: Tolerance = None
    velocity: Tolerance = None
    attitude_deg: Tolerance = None
    body_rates_deg_s: Tolerance = None
    rotor_speeds_percent: Tolerance = None
    volts: Tolerance = None
    amps_percent: Tolerance = None
    impact_time: Tolerance = None
    impact_speed: Tolerance = None
    rebound_speed: Tolerance = None
    slide_speed: Tolerance = None
    clearance: Tolerance = None

    @property
    def given(self) -> dict[str, float]:
        return {key: value for key, value in asdict(self).items() if value is not None}


class ComparedQuantity(NamedTuple):
    label: str
    unit: str
    default: float
    meaning: str

    def amount(self, value: float) -> str:
        figure = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{figure}{'' if self.unit[0] in '%°' else ' '}{self.unit}"


# The defaults are judgement: far above what another processor's rounding does, and below what a pilot would feel.
# What grows with the size of a drone is a share, so that one table suits them all.
QUANTITIES = {
    "position": ComparedQuantity("position", "m", 0.02, "at any sample"),
    "velocity": ComparedQuantity("velocity", "m/s", 0.05, "at any sample"),
    "attitude_deg": ComparedQuantity("attitude", "°", 0.1, "at any sample"),
    "body_rates_deg_s": ComparedQuantity("body rate", "°/s", 2.0, "on any axis"),
    "rotor_speeds_percent": ComparedQuantity("rotor speed", "%", 1.0, "of the manoeuvre's highest, on any rotor"),
    "volts": ComparedQuantity("voltage", "V", 0.02, "of the pack"),
    "amps_percent": ComparedQuantity("current", "%", 3.0, "of the manoeuvre's highest"),
    "impact_time": ComparedQuantity("impact time", "s", 0.01, "of the first hit"),
    "impact_speed": ComparedQuantity("impact speed", "m/s", 0.1, "into the surface"),
    "rebound_speed": ComparedQuantity("rebound speed", "m/s", 0.3, "away from the surface, 50 ms after the hit"),
    "slide_speed": ComparedQuantity("slide speed", "m/s", 0.3, "along the surface, 50 ms after the hit"),
    "clearance": ComparedQuantity("clearance", "m", 0.02, "the nearest that the centre comes to the surface"),
}
DEFAULTS = {key: quantity.default for key, quantity in QUANTITIES.items()}
