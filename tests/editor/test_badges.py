"""Where the editor puts the route's numbers, and how a route is counted."""

import math
import random
from itertools import combinations

import numpy as np
import pytest

from dronesim.course.objects import Kind
from dronesim.course.survey import route_text
from dronesim.editor.badges import BADGE_HEIGHT, Badge, place_badges


def gate(x, y, turn, width=24.0):
    return Badge((x, y), (10 * math.cos(turn), 10 * math.sin(turn)), width, turn)


def scattered(seed):
    dice, gates = random.Random(seed), []
    while len(gates) < 20:
        new = gate(dice.uniform(0, 500), dice.uniform(0, 400), dice.uniform(0, math.tau), dice.choice([24, 32, 56]))
        gates += [new] * all(math.dist(new.at, other.at) > 25 for other in gates)
    return gates


LAYOUTS = {
    "column": [gate(0, 28 * n, 0) for n in range(10)],
    "row, end to end": [gate(30 * n, 0, 0) for n in range(10)],
    **{f"scattered {seed}": scattered(seed) for seed in range(6)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_number_is_nearest_its_own_gate_and_covers_nothing(layout):
    gates = LAYOUTS[layout]
    spots = place_badges(tuple(gates))
    bars = np.array([each.at + np.outer(np.linspace(-1, 1, 21), each.half) for each in gates])
    for n, (own, spot) in enumerate(zip(gates, spots, strict=True)):
        assert np.linalg.norm(bars - spot, axis=2).min(axis=1).argmin() == n
        assert not (np.abs(bars - spot) < (own.width / 2, BADGE_HEIGHT / 2)).all(axis=2).any()
    for (one, here), (other, there) in combinations(zip(gates, spots, strict=True), 2):
        assert (np.abs(np.subtract(here, there)) >= ((one.width + other.width) / 2, BADGE_HEIGHT)).any()


def test_flags_hurdles_and_waypoints_are_not_counted_as_gates():
    kinds = [Kind.GATE, Kind.FLAG, Kind.LADDER, Kind.WAYPOINT, Kind.FLAG, Kind.HURDLE, Kind.HOOP]
    assert route_text(kinds) == "3 gates, 2 flags, 1 hurdle"
    assert [route_text(few) for few in ([], [Kind.FLAG], [Kind.WAYPOINT] * 2)] == ["0 gates", "1 flag", "2 waypoints"]
