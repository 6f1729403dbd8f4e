"""The twin as a few numbers: how it differs from a known drone that supplies size and mass, which no log can."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from dronesim.flight.airframe import FULL_CELL_VOLTS, GRAVITY, Airframe
from dronesim.flight.tune import Tune
from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.lab.fit.flight import LoggedFlight
from dronesim.maths import Reals

# Each is the logarithm of a factor, but for the lengths. Beside it is how far from 0 it is likely to be: a guess.
SPREADS = {
    "thrust": 0.4,
    "lag": 0.7,
    "roll": 0.8,
    "pitch": 0.8,
    "yaw": 0.8,  # The propellers' torque.
    "yaw_inertia": 0.1,  # Over the sum of the other two, which for a flat body it nearly equals.
    "stretch": 0.04,  # The frame's length, and the inverse of its width. It shows in how yaw couples the other two.
    "speed": 0.5,
    "load": 0.5,  # How much the propeller slows its motor, which bends the throttle curve.
    "friction": 0.03,  # Left free, it mimics the air in the thrust curve, and stalls the rotors at idle.
    "spare_amps": 0.7,
    "sag": 0.8,
    "rotor_drag": 0.6,
    "body_drag": 0.6,
    "advance": 0.1,
    "rotor_height": 0.03,  # In arms, as are the next two.
    "ahead": 0.05,  # The centre of gravity's place, which makes throttle tip the drone.
    "left": 0.03,
    # The sensors' own, which are no part of the twin.
    "accelerometer_delay": 1.5,
    "volts_delay": 1.5,
    "rotor_delay": 0.7,
    "accelerometer_height": 0.15,
}
# Past these a number no longer describes a quad, but stands in for something that the model lacks.
LIMITS = {"stretch": 0.18, "friction": 1.0, "rotor_height": 0.5}
NAMES = tuple(SPREADS)
USUAL_CELL_VOLTS, HIGHEST_CELL_VOLTS = 3.85, 4.42
FRICTION = 0.4  # Of the known drone's. Real quads hold their attitude at idle better than the parts' figures allow.
KNOWN_DRONES = ("whoop-65", "toothpick-3", "freestyle-5", "longrange-7")


@dataclass(frozen=True, slots=True, eq=False)
class FitModel:
    like: Drone
    tune: Tune
    cells: int
    speed: float  # The first guess: rotor speed at a given duty, and
    thrust: float  # thrust at a given duty, over the known drone's.
    kept: tuple[str, ...]  # Numbers that stay the known drone's, for want of the sensor that shows them.

    def drone(self, x: Reals) -> Drone:
        """The drone that the numbers describe. Raises ValueError where the simulation could not fly it."""
        like, f = self.like, dict(zip(NAMES, np.exp(x).tolist(), strict=True))
        f |= dict.fromkeys(self.kept, 1.0)
        speed, thrust, volts = self.speed * f["speed"], self.thrust * f["thrust"], self.cells / like.battery.cells
        torque = thrust * f["yaw"]
        amps = torque * speed / volts
        resistance = like.motor.resistance * f["load"] * volts / amps
        motor = replace(
            like.motor,
            kv_rpm=like.motor.kv_rpm * speed / volts,
            resistance=resistance,
            rotor_inertia=like.motor.rotor_inertia * f["lag"] * torque / (speed * f["load"]),
            idle_amps=like.motor.idle_amps * FRICTION * f["friction"] * amps / f["load"],
            max_amps=1e6,
        )
        propeller = replace(
            like.propeller,
            thrust=like.propeller.thrust * thrust / speed**2,
            torque=like.propeller.torque * torque / speed**2,
            drag=like.propeller.drag * f["rotor_drag"] / speed,
            zero_thrust_advance=(like.propeller.zero_thrust_advance or 2 * like.propeller.radius)
            * f["advance"]
            / speed,
        )
        roll, pitch = like.body.inertia[0] * thrust / f["roll"], like.body.inertia[1] * thrust / f["pitch"]
        stretch = f["stretch"]
        roll, pitch = roll / stretch, pitch * stretch
        flatness = like.body.inertia[2] / sum(like.body.inertia[:2]) * f["yaw_inertia"]
        ahead, left, height = (math.log(f[name]) * like.arm for name in ("ahead", "left", "rotor_height"))
        body = replace(
            like.body,
            inertia=(roll, pitch, flatness * (roll + pitch)),
            rotor_positions=tuple(
                (px * stretch - ahead, py / stretch - left, pz + height) for px, py, pz in like.body.rotor_positions
            ),
            drag=tuple(drag * f["body_drag"] for drag in like.body.drag),
            top=like.body.top + max(height, 0.0),
            bottom=like.body.bottom + max(-height, 0.0),
        )
        sag = max(like.battery.resistance / like.motor.resistance, 0.02) * f["sag"]
        battery = replace(like.battery, cells=self.cells, resistance=resistance * sag)

        free = Airframe(body, propeller, motor, battery)
        # The current limit shapes sudden changes only: it is never below what full throttle draws.
        motor = replace(motor, max_amps=free.motor_amps(free.steady_speed(1.0)) * (1 + f["spare_amps"]))
        if battery.capacity_mah:  # It hovers for as long as the known drone does.
            battery = replace(battery, capacity_mah=battery.capacity_mah * _hover_amps(free) / _hover_amps(like))
        return Drone(body, propeller, motor, battery, camera_tilt=like.camera_tilt, tune=self.tune, video=like.video)


def first_model(flight: LoggedFlight, tune: Tune, like: Drone | None) -> FitModel:
    signals = flight.signals
    cells = None if signals.volts is None else _cells(float(np.percentile(signals.volts, 98)))
    hover_speed = None
    if signals.rotor_speed is not None:
        flown = np.concatenate([signals.rotor_speed[start : start + 1000] for start in flight.fitted]).mean()
        duty = flight.hover_duty
        if signals.duty is not None:
            duty = np.concatenate([signals.duty[start : start + 1000] for start in flight.fitted]).mean()
        hover_speed = float(np.clip(flown * flight.hover_duty / max(duty, 0.01), 100, 10_000))
    like = like or _nearest(cells, hover_speed)
    cells = cells or like.battery.cells
    cell_volts = USUAL_CELL_VOLTS if signals.volts is None else float(np.median(signals.volts)) / cells
    theirs = max(like.steady_speed(min(1.0, flight.hover_duty * cell_volts / FULL_CELL_VOLTS)), 0.2 * like.hover_speed)
    thrust = like.mass * GRAVITY / (4 * like.propeller.thrust * theirs**2)
    kept = ("rotor_drag", "body_drag") * (signals.acceleration is None) + ("sag",) * (signals.volts is None)
    return FitModel(like, tune, cells, hover_speed / theirs if hover_speed else math.sqrt(thrust), thrust, kept)


def _cells(volts: float) -> int:
    cells = math.ceil(volts / HIGHEST_CELL_VOLTS)
    return min(cells + (cells in (5, 7) and volts / (cells + 1) > 3.5), 14)  # Few fly five or seven.


def _nearest(cells: int | None, hover_speed: float | None) -> Drone:
    if hover_speed:
        return min(map(load_drone, KNOWN_DRONES), key=lambda drone: abs(math.log(drone.hover_speed / hover_speed)))
    return load_drone({1: "whoop-65", 2: "toothpick-3", 3: "toothpick-3"}.get(cells or 0, "freestyle-5"))


def _hover_amps(airframe: Airframe) -> float:
    return airframe.motor_amps(airframe.hover_speed) * airframe.motor_volts(airframe.hover_speed) / airframe.full_volts
