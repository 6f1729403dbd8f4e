"""What a pilot would ask of a twin, and how well the log pinned each answer down."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dronesim.flight.airframe import Airframe
from dronesim.garage.drone import Drone
from dronesim.garage.figures import hover_throttle
from dronesim.lab.fit.model import NAMES, FitModel
from dronesim.lab.fit.search import FitResult
from dronesim.lab.fit.signals import Signals
from dronesim.maths import Reals

MOST_DOUBT = 0.2  # Of the figure itself, at two standard errors.
HOVER_ERROR = 0.015  # Of a hover that was measured and not fitted. A guess.
DRAG_SPEED = 15.0  # m/s


def motor_lag(drone: Airframe) -> float:
    return drone.motor_lag(drone.hover_speed)


def authority(drone: Airframe, axis: int) -> float:
    """Steady angular acceleration, in deg/s^2, for 1% of the motor range on that axis, around hover."""
    speed, propeller, motor = drone.hover_speed, drone.propeller, drone.motor
    gained = 0.01 * drone.full_volts / (1 / motor.kv + 2 * motor.resistance * propeller.torque * motor.kv * speed)
    lever = 4 * propeller.torque
    if axis < 2:
        lever = propeller.thrust * sum(abs(at[1 - axis]) for at in drone.body.rotor_positions)
    return math.degrees(2 * speed * gained * lever / drone.body.inertia[axis])


def sag(drone: Airframe) -> float:
    """Volts that each cell loses at full throttle."""
    return 4 * drone.motor_amps(drone.steady_speed(1.0)) * drone.battery.resistance / drone.battery.cells


def drag(drone: Airframe) -> float:
    """The deceleration in m/s^2 when level at DRAG_SPEED, with the rotors at hover speed."""
    return (
        (4 * drone.propeller.drag * drone.hover_speed + drone.body.drag[0] * DRAG_SPEED) * DRAG_SPEED / drone.body.mass
    )


@dataclass(frozen=True, slots=True)
class Figure:
    key: str
    label: str
    value: float  # In `unit`.
    unit: str
    doubt: float  # Two standard errors, as a share of the value. The model's own errors come on top.
    why_not: str  # Empty where the log determined it.

    @property
    def text(self) -> str:
        digits = 0 if self.value >= 20 else 1 if self.value >= 2 else 2
        return f"{self.value:,.{digits}f} {self.unit}".strip()

    @property
    def verdict(self) -> str:
        return f"not determined: {self.why_not}" if self.why_not else f"± {max(self.doubt, 0.01):.0%}"


@dataclass(frozen=True, slots=True)
class _Question:
    key: str
    label: str
    unit: str
    answer: Callable[[Drone], float]
    wants: str  # What more of would settle it.
    sensor: str = ""  # The signal without which nothing can.


_QUESTIONS = (
    _Question("motor_lag_ms", "Motor lag", "ms", lambda d: 1000 * motor_lag(d), "sharp stick moves"),
    _Question("thrust_to_weight", "Thrust to weight", "", lambda d: d.thrust_to_weight, "punches", "acceleration"),
    _Question("roll_authority", "Roll authority", "°/s² per %", lambda d: authority(d, 0), "sharp rolls"),
    _Question("pitch_authority", "Pitch authority", "°/s² per %", lambda d: authority(d, 1), "sharp flips"),
    _Question("yaw_authority", "Yaw authority", "°/s² per %", lambda d: authority(d, 2), "quick yaw turns"),
    _Question("sag_volts_per_cell", "Sag at full throttle", "V a cell", sag, "punches", "volts"),
    _Question("drag", f"Drag at {DRAG_SPEED:.0f} m/s", "m/s²", drag, "fast turns", "acceleration"),
    _Question(
        "hover_throttle", "Hover throttle", "%", lambda d: 100 * hover_throttle(d), "slow flying", "acceleration"
    ),
    _Question("hover_rpm", "Rotors at hover", "rpm", lambda d: d.hover_speed * 60 / math.tau, "flying", "rotor_speed"),
)
_SENSORS = {
    "acceleration": "no usable accelerometer",
    "volts": "no usable voltage",
    "rotor_speed": "no usable rotor speeds",
}


def figures_of(model: FitModel, found: FitResult, signals: Signals) -> tuple[Figure, ...]:
    def answers(x: Reals) -> Reals:
        drone = model.drone(x)
        return np.log([max(question.answer(drone), 1e-12) for question in _QUESTIONS])

    values, slopes = answers(found.x), []
    for move in 1e-4 * np.eye(len(NAMES)):
        try:
            slopes.append((answers(found.x + move) - values) / 1e-4)
        except ValueError:  # At the edge of what can be flown.
            slopes.append((values - answers(found.x - move)) / 1e-4)
    kept = np.isin(NAMES, model.kept)
    covariance = (
        found.covariance * np.outer(~kept, ~kept) + np.diag(kept & (np.array(NAMES) == "hover")) * HOVER_ERROR**2
    )
    doubts = 2 * np.sqrt(np.einsum("if,ij,jf->f", slopes, covariance, slopes))
    figures = []
    for question, value, doubt in zip(_QUESTIONS, np.exp(values).tolist(), doubts.tolist(), strict=True):
        why_not = f"needs more {question.wants}" if doubt > MOST_DOUBT else ""
        if question.sensor and getattr(signals, question.sensor) is None:
            why_not = f"{_SENSORS[question.sensor]} logged"
        figures.append(Figure(question.key, question.label, value, question.unit, doubt, why_not))
    return tuple(figures)
