"""What blows do to a drone when damage is on: chipped propellers, and wrecks. The figures are judgements."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from dronesim.flight.airframe import Airframe
from dronesim.flight.block import Block

HARMLESS_SPEED = 2.0  # m/s into concrete, as are the other speeds here.
DAMAGE_PER_SPEED = 0.012  # Share of thrust lost per m/s beyond that: a 20 m/s hit costs a fifth.
MAX_DAMAGE = 0.6
NOISE_PER_DAMAGE = 25.0  # A chipped blade is out of balance, and the gyro hears it.
SAME_STRIKE_TICKS = 100
WRECK_SPEED, WRECK_MASS = 13.0, 0.5  # A blow to the frame that breaks a drone of this many kg.
DAMAGE_FIELDS = ("prop_damage", "imbalance", "struck", "wrecked")


def damage(lane: Mapping[str, NDArray[Any]], airframe: Airframe, rotor: int | None, speed: float) -> None:
    """Take a blow on a rotor, or else on the frame. `lane` has the drone's `DAMAGE_FIELDS` and `armed`."""
    if rotor is not None:
        if speed > HARMLESS_SPEED and not lane["struck"][rotor, 0]:
            chip(lane, rotor, speed)
            lane["struck"][rotor, 0] = SAME_STRIKE_TICKS
    elif speed >= wreck_speed(airframe):
        lane["wrecked"][0], lane["armed"][0] = 1, 0


def wreck_speed(airframe: Airframe) -> float:
    """The lighter a drone, the more it survives: a whoop takes two thirds more than a 5-inch racer."""
    return float(WRECK_SPEED * (WRECK_MASS / airframe.body.mass) ** (1 / 6))


def chip(block: Block, rotor: int, speed: float) -> None:
    lost = block["prop_damage"][:, 0]
    lost[rotor] = min(MAX_DAMAGE, lost[rotor] + DAMAGE_PER_SPEED * max(0.0, speed - HARMLESS_SPEED))
    block["imbalance"][0] = NOISE_PER_DAMAGE * lost.sum()
