import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import GateCrossing, InputError, Simulation, Sticks, Track, load_drone, load_track
from dronesim.course.maps import Wind
from dronesim.course.objects import Kind, Placed
from dronesim.flight.arming import Refusal
from dronesim.flight.tune import AxisRates
from tools.scenes import in_vacuum, trace

RACER = load_drone("racer-5")
GUSTY = Track(wind=Wind((2, 0, 0), 2))
GATE = Track(objects=(Placed(id="a", kind=Kind.GATE, position=(10, 0, 50), size=(2, 2), legs=False),))


def weave(t):
    return Sticks(math.sin(5 * t), 0.5 * math.cos(3 * t), 0.2, 0.4)


def test_the_same_seed_gives_the_same_flight_crashes_included():
    def fly(seed):
        return trace(Simulation(RACER, replace(load_track("split-s"), wind=GUSTY.wind), seed=seed), weave, 4)

    assert (fly(1) == fly(1)).all()
    assert (fly(1) != fly(2)).any()


def test_how_ticks_are_grouped_makes_no_difference():
    ends = []
    for ticks in (1, 20, 1000):
        simulation = Simulation(RACER, GUSTY)
        for _ in range(1000 // ticks):
            simulation.step(Sticks(0.3, 0.2, 0.1, 0.5), ticks)
        ends.append(tuple(simulation.state.position))
    assert len(set(ends)) == 1


def test_a_snapshot_repeats_the_flight_in_another_simulation():
    first, second = Simulation(RACER, GUSTY), Simulation(RACER, GUSTY, mode="angle", seed=5)
    first.place((0, 0, 200))
    trace(first, weave, 1)
    second.restore(first.save())
    assert (trace(second, weave, 1) == trace(first, weave, 1)).all()


def test_placing_again_forgets_the_flight_before():
    simulation = Simulation(RACER, GUSTY)
    flights = [simulation.place((0, 0, 200)) or trace(simulation, weave, 1) for _ in range(2)]
    assert (flights[0] == flights[1]).all()


@pytest.mark.parametrize("speed", [7, 60, -33])
def test_a_crossing_is_timed_within_the_tick(speed):
    simulation = Simulation(in_vacuum(RACER), GATE, "althold")
    simulation.place((10 - math.copysign(5.01, speed), 0.3, 50), (speed, 0, 0))
    (crossing,) = simulation.step(Sticks(throttle=0.5), 1000)
    assert crossing == GateCrossing("a", approx(5.01 / abs(speed), abs=1e-6), speed > 0)


def test_passing_beside_a_gate_is_no_crossing():
    simulation = Simulation(RACER, GATE, "althold")
    simulation.place((5, 1.6, 50), (20, 0, 0))
    assert simulation.step(Sticks(throttle=0.5), 1000) == []
    assert simulation.state.position[0] > 11


def test_arming_needs_the_throttle_low():
    simulation = Simulation(RACER)
    simulation.disarm()
    assert simulation.arm(Sticks(throttle=0.5)) is Refusal.THROTTLE
    simulation.step(Sticks(throttle=1), 500)
    assert not simulation.state.rotor_speeds.any()
    assert simulation.arm(Sticks()) is None
    simulation.step(Sticks(throttle=0.5), 500)
    assert simulation.state.position[2] > 1


def test_new_rates_act_in_mid_flight():
    simulation, sticks = Simulation(RACER), Sticks(roll=1, throttle=0.3)
    simulation.place((0, 0, 200))
    simulation.step(sticks, 300)
    simulation.retune(RACER.with_rates(replace(RACER.tune.rates, roll=AxisRates(7, 30))).tune)
    simulation.step(sticks, 400)
    assert np.degrees(simulation.state.body_rates[0]) == approx(300, 0.03)


@pytest.mark.parametrize(
    "placing",
    [{"position": (0, 0)}, {"velocity": (math.nan, 0, 0)}, {"attitude": (0, 0, 0, 0)}, {"position": (1e30, 0, 0)}],
)
def test_a_bad_placing_is_refused_by_name(placing):
    with pytest.raises(ValueError, match=next(iter(placing))):
        Simulation(RACER).place(**placing)


def test_an_unknown_mode_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="did you mean 'angle'"):
        Simulation(RACER, mode="angel")


def test_a_closed_simulation_cannot_reach_the_world_that_took_its_number():
    closed = Simulation(RACER)
    closed.close()
    with pytest.raises(RuntimeError, match="closed"):
        closed.step(Sticks())
