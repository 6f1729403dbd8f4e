"""What touching something does to the propellers. The figures are guesses."""

import numpy as np

from dronesim.flight.airframe import Airframe
from dronesim.flight.block import Block
from dronesim.maths import Floats

RUB = 0.03  # Share of its speed that a rubbing rotor loses in a tick.
HARMLESS_SPEED = 2.0  # m/s.
DAMAGE_PER_SPEED = 0.012  # Share of thrust lost per m/s beyond that: a 20 m/s hit costs a fifth.
MAX_DAMAGE = 0.6
NOISE_PER_DAMAGE = 25.0  # A chipped blade is out of balance, and the gyro hears it.


def struck_rotor(airframe: Airframe, point: Floats) -> int | None:
    """The rotor whose disc a point on the hull, in the body frame, belongs to."""
    offsets = np.array(airframe.body.rotor_positions) - point
    across = np.hypot(offsets[:, 0], offsets[:, 1])
    rotor = int(across.argmin())
    radius = airframe.propeller.radius
    return rotor if across[rotor] < 1.15 * radius and abs(offsets[rotor, 2]) < 0.2 * radius else None


def rub(block: Block, rotor: int) -> None:
    block["rotor_speed"][rotor, 0] *= 1 - RUB


def chip(block: Block, rotor: int, speed: float) -> None:
    damage = block["prop_damage"][:, 0]
    damage[rotor] = min(MAX_DAMAGE, damage[rotor] + DAMAGE_PER_SPEED * max(0.0, speed - HARMLESS_SPEED))
    block["imbalance"][0] = NOISE_PER_DAMAGE * damage.sum()
