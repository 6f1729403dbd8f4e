"""The fault that no one figure shows, and for which a drone file or a build is refused: motors that cannot turn.

`Airframe` itself lets it pass, since a stored replay may hold such a drone and must still open.
"""

from dronesim.flight.airframe import Airframe

SLOWEST_ROTOR = 1.0  # rad/s at full throttle.


def flight_fault(airframe: Airframe) -> str | None:
    """Why it cannot be flown. Being too weak to lift off is no fault."""
    motor = airframe.motor
    if airframe.steady_speed(1.0) >= SLOWEST_ROTOR:
        return None
    if motor.idle_amps >= motor.max_amps:
        return f"a motor needs {motor.idle_amps:g} A to turn at all, and is limited to {motor.max_amps:g} A"
    return f"a pack of {airframe.full_volts:g} V cannot turn a motor that needs {motor.idle_amps:g} A unloaded"
