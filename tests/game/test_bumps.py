import numpy as np
import pytest
from pytest import approx

from dronesim import Sticks, load_drone
from dronesim.game.collisions import BEAT_TICKS, BOUNCE, DroneCollisions
from dronesim.game.flight import Flight


def head_on(speed, miss=0.0, lag=0):
    """A racer and a whoop, 3 m apart. Returns the bumps, and the momentum that each gained from them."""
    flights = {0: Flight(load_drone("racer-5"), None), 1: Flight(load_drone("whoop-65"), None)}
    flights[0].place((-1.5, 0, 50), (speed, 0, 0))
    flights[1].place((1.5, miss, 50), (-speed, 0, 0))
    bumps, met, gained = DroneCollisions(flights), [], np.zeros((2, 3))
    for beat in range(25 + lag):
        for key in (0, 1) if beat >= lag else (0,):
            flights[key].step(Sticks(throttle=0.3), BEAT_TICKS)
            before = [flight.state.velocity for flight in flights.values()]
            met += bumps.note(key)
            gained += [(f.state.velocity - old) * f.drone.mass for f, old in zip(flights.values(), before, strict=True)]
    return met, gained, [flight.drone.mass for flight in flights.values()]


@pytest.mark.parametrize(("speed", "lag"), [(10, 0), (40, 0), (10, 15)])
def test_a_collision_keeps_momentum_at_any_speed_and_lag(speed, lag):
    (bump,), gained, (heavy, light) = head_on(speed, lag=lag)
    assert gained.sum(axis=0) == approx(0, abs=1e-6)  # Each body has its mass rounded to float32.
    assert gained[1, 0] > 0
    assert np.linalg.norm(gained[1]) == approx((1 + BOUNCE) * bump.speed * heavy * light / (heavy + light))
    assert speed < bump.speed < 2 * speed


def test_a_near_miss_is_a_miss():
    assert head_on(10, miss=0.3)[0] == []
