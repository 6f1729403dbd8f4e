"""Faults that no one figure shows, and for which a drone file or a build is refused.

`Airframe` itself lets them pass, since a stored replay may hold such a drone and must still open.
"""

import math

from dronesim.flight.airframe import Airframe
from dronesim.flight.block import TICK
from dronesim.flight.kernels.air import LINEAR_INFLOW


def flight_fault(airframe: Airframe) -> str | None:
    """Why it cannot be flown. Being too weak to lift off is no fault."""
    motor, top = airframe.motor, airframe.steady_speed(1.0)
    if top < 1:
        if motor.idle_amps >= motor.max_amps:
            return f"a motor needs {motor.idle_amps:g} A to turn at all, and is limited to {motor.max_amps:g} A"
        return f"a pack of {airframe.full_volts:g} V cannot turn a motor that needs {motor.idle_amps:g} A unloaded"
    # A tick's step overshoots a damping this quick by more than it corrects, so even a hover shakes itself apart.
    if airframe.hover_speed < top and _quickest_damping(airframe) * TICK > 2:
        return "the propellers damp its motion within a millisecond; its mass or inertia is too small for them"
    return None


def _quickest_damping(airframe: Airframe) -> float:
    """1/s, in a hover: of a climb, a roll and a pitch by the rotors' inflow, and of a yaw by their drag."""
    body, propeller, speed = airframe.body, airframe.propeller, airframe.hover_speed
    inflow = math.tau / propeller.zero_thrust_advance if propeller.zero_thrust_advance else 0.0
    each = float(LINEAR_INFLOW) * propeller.thrust * speed * inflow  # N per m/s.
    roll, pitch = (each * sum(at[1 - axis] ** 2 for at in body.rotor_positions) / body.inertia[axis] for axis in (0, 1))
    return max(4 * each / body.mass, roll, pitch, 4 * propeller.drag * speed * airframe.arm**2 / body.inertia[2])
