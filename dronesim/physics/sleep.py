"""When a drone that lies still falls asleep, and what wakes it. The figures are judgements.

Only the body sleeps. The flight controller, the motors, the battery and the air run on.
"""

import math
from typing import Any

from numpy.typing import NDArray

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import TICK
from dronesim.flight.jit import stage
from dronesim.physics.rigid_body import RigidBody
from dronesim.physics.world import Motion

SLEEP_TICKS = 200  # Of lying still. A drone that balances on an edge starts to fall sooner.
STILL_SPEED, STILL_SPIN = 0.001, 0.02  # m/s and rad/s.
WAKING_LOAD = 0.02  # A change of force as a share of the weight, or of torque as that force at the hull's radius.


def lies_still(motion: Motion) -> bool:
    return math.hypot(*motion.velocity) < STILL_SPEED and math.hypot(*motion.spin) < STILL_SPIN


def fall_asleep(bodies: NDArray[Any]) -> None:
    bodies["asleep"], bodies["velocity"], bodies["spin"] = 1, 0, 0
    bodies["resting_force"], bodies["resting_torque"] = bodies["force"], bodies["torque"]


@stage
def stays_asleep(body: RigidBody) -> bool:
    """Whether the body is asleep, after waking it if the rotors or the air now load it differently."""
    if not body.asleep[0]:
        return False
    force = torque = 0.0
    for axis in range(3):
        force += (body.force[axis, 0] - body.resting_force[axis, 0]) ** 2
        torque += (body.torque[axis, 0] - body.resting_torque[axis, 0]) ** 2
    most = WAKING_LOAD * GRAVITY * TICK / body.speed_gain[0]
    body.asleep[0] = force < most**2 and torque < (most * body.radius[0]) ** 2
    return bool(body.asleep[0])
