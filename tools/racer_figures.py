"""Flies the figures by which a pilot knows a quad.

uv run python -m tools.racer_figures [DRONE]
"""

import math
import sys

import numpy as np

from dronesim import Drone, Simulation, Sticks, load_drone
from dronesim.flight.sticks import Mode
from dronesim.game.trials import HIGH, finish, hover_stick, step_response
from dronesim.pilot.acceleration import AccelerationController


def top_speed(drone: Drone, seconds: float = 8) -> float:
    """Full throttle in level flight, with the pitch stick holding the height."""
    simulation = Simulation(drone)
    simulation.place(HIGH)
    thumbs = AccelerationController(drone, Mode.ACRO)
    trim = math.acos(1 / drone.thrust_to_weight)
    for _ in range(round(seconds * 100)):
        state = simulation.state
        trim += 0.0008 * state.velocity[2]
        tilt = min(trim + 0.03 * state.velocity[2], 1.55)
        rates = 10 * np.cross(state.axes[:, 2], (math.sin(tilt), 0, math.cos(tilt))) @ state.axes
        simulation.step(Sticks(thumbs.stick_for(0, rates[0]), thumbs.stick_for(1, rates[1]), 0, 1), 10)
    assert abs(simulation.state.velocity[2]) < 0.5
    return math.hypot(*simulation.state.velocity[:2])


def hover_throttle(drone: Drone) -> float:
    """The stick position at which the drone neither climbs nor sinks, on a full pack."""
    return finish(hover_stick(Simulation(drone), drone.tune))


def rate_step(drone: Drone, axis: int, stick: float, throttle: float = 0.25) -> tuple[float, float]:
    """Seconds until a turn first reaches 90% of the rate asked for, and its peak as a share of that rate."""
    response = finish(step_response(Simulation(drone), drone.tune, axis, stick, throttle))
    return response.rise, response.peak


def coasting_speed(drone: Drone, mode: str, throttle: float) -> float:
    """What is left of 25 m/s after 2 s level."""
    simulation = Simulation(drone, mode=mode)
    simulation.place(HIGH, velocity=(25, 0, 0))
    simulation.step(Sticks(throttle=throttle), 2000)
    return math.hypot(*simulation.state.velocity[:2])


def height_error(drone: Drone, seconds: int = 10) -> float:
    """The farthest that altitude hold strays while the pilot swings the drone about."""
    simulation, worst = Simulation(drone, mode="althold"), 0.0
    simulation.place(HIGH)
    for step in range(seconds * 50):
        simulation.step(Sticks(0.7 * math.sin(step / 20), 0.7 * math.sin(step / 33), 0.3, 0.5), 20)
        worst = max(worst, abs(simulation.state.position[2] - HIGH[2]))
    return worst


def main() -> None:
    drone = load_drone(sys.argv[1] if len(sys.argv) > 1 else "racer-5")
    hover = hover_throttle(drone)
    print(
        f"thrust/weight {drone.thrust_to_weight:.1f}, hover throttle {hover:.0%}, top speed {top_speed(drone):.1f} m/s"
    )
    for axis, name in enumerate(("roll", "pitch", "yaw")):
        steps = [(stick, *rate_step(drone, axis, stick, hover)) for stick in (0.3, 0.6, 1.0)]
        print(name, *(f"{stick:.0%} stick: {rise * 1000:.0f} ms, peak {peak:.2f};" for stick, rise, peak in steps))
    print(f"25 m/s, levelled for 2 s: {coasting_speed(drone, 'althold', 0.5):.1f} m/s")
    print(f"altitude hold while manoeuvring: within {height_error(drone):.3f} m")


if __name__ == "__main__":
    main()
