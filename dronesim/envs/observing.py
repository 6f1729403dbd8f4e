"""What a policy sees. Everything is in the body frame, and scaled to about one."""

import numpy as np
from numpy.typing import NDArray

from dronesim.course.terrain import Terrain, ground_under
from dronesim.flight.jit import kernel
from dronesim.maths import Floats
from dronesim.physics.fleet.touch import rotated

GATES_SEEN = 2
OBSERVED = 14 + 7 * GATES_SEEN
REACH = 30.0  # No value is beyond this.
SPEED, SPIN, DISTANCE, HEIGHT = 10.0, 10.0, 5.0, 5.0


@kernel
def observe(
    states: NDArray[np.float32], passed: NDArray[np.int64], gates: Floats, terrain: Terrain, top_speed: float
) -> NDArray[np.float32]:
    """An observation for each drone. A row of `states` is position, velocity, attitude, body rates and rotor speeds."""
    rows = np.empty((len(states), OBSERVED), np.float32)
    for n in range(len(states)):
        s, row = states[n], rows[n]
        back = -np.float64(s[6]), -np.float64(s[7]), -np.float64(s[8]), np.float64(s[9])
        row[0], row[1], row[2] = rotated(back, s[3] / SPEED, s[4] / SPEED, s[5] / SPEED)
        row[3], row[4], row[5] = s[10] / SPIN, s[11] / SPIN, s[12] / SPIN
        row[6], row[7], row[8] = rotated(back, 0.0, 0.0, 1.0)
        for rotor in range(4):
            row[9 + rotor] = s[13 + rotor] / top_speed
        row[13] = (s[2] - ground_under(terrain, np.float64(s[0]), np.float64(s[1]))[0]) / HEIGHT
        for ahead in range(GATES_SEEN):
            g, at = gates[(passed[n] + ahead) % len(gates)], 14 + 7 * ahead
            x, y, z = rotated(back, g[0] - s[0], g[1] - s[1], g[2] - s[2])
            row[at], row[at + 1], row[at + 2] = x / DISTANCE, y / DISTANCE, z / DISTANCE
            row[at + 3], row[at + 4], row[at + 5] = rotated(back, g[3], g[4], g[5])
            row[at + 6] = g[6] / DISTANCE
        for column in range(OBSERVED):
            row[column] = min(max(row[column], -REACH), REACH)
    return rows
