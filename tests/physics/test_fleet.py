import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import Contact, Fleet, GateCrossing, Mode, Simulation, Sticks, Track, load_drone, load_track
from dronesim.course.maps import Wind
from dronesim.course.objects import Kind, Placed
from dronesim.flight.airframe import GRAVITY
from dronesim.flight.tune import FilterType, Gains, Lowpass
from dronesim.pilot.autopilot import Autopilot
from dronesim.rules.laps import LapTimer
from tools.scenes import POLE, WALL, hard_sticks, in_vacuum

RACER = load_drone("racer-5")
GUSTY = Track(wind=Wind((3, 0, 0), 2))


def degrees_between(first, second):
    return math.degrees(4 * math.asin(min(np.linalg.norm(first - s * second) for s in (1, -1)) / 2))


@pytest.mark.parametrize(
    ("name", "mode"),
    [*(("racer-5", mode) for mode in Mode if mode != "direct"), ("whoop-65", "acro"), ("uzh-split-s", "acro")],
)
def test_two_seconds_of_hard_sticks_end_where_the_simulation_does(name, mode):
    drone = load_drone(name)
    simulation, fleet = Simulation(drone, GUSTY, mode, seed=3), Fleet(drone, 1, GUSTY, mode, seed=3)
    for flier in (simulation, fleet):
        flier.place((0, 0, 300), (5, 0, 0))
        for sticks in hard_sticks(100):
            flier.step(Sticks(*sticks), 20)
    assert np.linalg.norm(fleet.state.position[0] - simulation.state.position) < 0.2
    assert degrees_between(fleet.state.attitude[0], simulation.state.attitude) < 1
    assert fleet.state.volts[0] == approx(simulation.state.volts, 0.01)


def test_motor_commands_act_alike_in_both():
    simulation, fleet = Simulation(RACER), Fleet(RACER, 1)
    for flier in (simulation, fleet):
        flier.place((0, 0, 50))
        flier.drive((0.2, 0.2, 0.21, 0.21), 200)
    assert simulation.state.body_rates[0] > 1  # The left motors lift it, which is a roll to the right.
    assert fleet.state.body_rates[0] == approx(simulation.state.body_rates, abs=0.02)


def flown(drones, count, threads=1):
    fleet = Fleet(drones, count, GUSTY, threads=threads)
    fleet.place((0, 0, 1))
    for sticks in hard_sticks(40):
        fleet.step(sticks * np.cos(np.arange(count))[:, None] ** 2, 20)
    return fleet.state


def test_a_drone_flies_the_same_whatever_the_threads_and_its_neighbours():
    alone, crowd, threaded = flown(RACER, 5), flown(RACER, 100), flown(RACER, 100, threads=3)
    assert 0 < crowd.alive.sum() < 100
    assert (crowd.position == threaded.position).all()
    assert (crowd.position[:5] == alone.position).all()


def test_each_drone_has_its_own_build_and_tune():
    steep = replace(RACER.tune, gyro_lpf1=Lowpass(90, type=FilterType.PT3), yaw=Gains(40, 80, 20, 0))
    drones = [load_drone("whoop-65"), RACER, RACER.with_tune(steep), load_drone("longrange-7")]
    mixed = flown(drones, 4).position
    for n, drone in enumerate(drones):
        assert mixed[n] == approx(flown(drone, 4).position[n], abs=1e-3)
    assert len({tuple(row) for row in mixed}) == 4


def test_a_slow_drift_far_from_the_origin_is_not_rounded_away():
    fleet = Fleet(in_vacuum(RACER), 1, mode="althold")
    fleet.place((5000, 0, 10), (0.1, 0, 0))
    fleet.step(Sticks(throttle=0.5), 5000)
    assert fleet.state.position[0, 0] == approx(5000.5, abs=0.002)


def test_the_ground_ends_a_run_when_a_falling_drone_reaches_it():
    fleet = Fleet(in_vacuum(RACER), 2)
    fleet.place([(0, 0, 5), (0, 0, 500)])
    fleet.step(Sticks(), 2000)
    state = fleet.state
    assert list(state.alive) == [False, True]
    assert state.time == approx([math.sqrt(2 * 5 / GRAVITY), 2], 0.1)
    assert state.position[0, 2] == approx(RACER.body.bottom, abs=0.012)
    fleet.place((0, 0, 9), which=~state.alive)
    assert fleet.state.alive.all()
    assert (fleet.state.position[1] == state.position[1]).all()


@pytest.mark.parametrize("obstacle", [WALL, POLE], ids=lambda obstacle: obstacle.id)
@pytest.mark.parametrize("name", ["racer-5", "whoop-65"])
def test_nothing_gets_through_a_thin_obstacle(obstacle, name):
    random, fleet = np.random.default_rng(0), Fleet(load_drone(name), 1000, Track(objects=(obstacle,)))
    fleet.place((-0.5, 0, 50) - random.random((1000, 1)) * (0.06, 0, 0), (60, 0, 0), random.normal(size=(1000, 4)))
    fleet.step(Sticks(), 30)
    assert not fleet.state.alive.any()


def test_a_near_miss_is_a_miss_and_a_graze_is_a_touch_as_in_the_simulation():
    random, track = np.random.default_rng(1), Track(objects=(POLE,))
    starts, attitudes = (-0.4, 0, 50) + random.random((150, 1)) * (0, 0.22, 0), random.normal(size=(150, 4))
    simulation, fleet = Simulation(RACER, track), Fleet(RACER, 150, track)
    fleet.place(starts, (15, 0, 0), attitudes)
    fleet.step(Sticks(), 55)
    hits = [
        any(isinstance(e, Contact) for e in simulation.place(start, (15, 0, 0), turn) or simulation.step(Sticks(), 55))
        for start, turn in zip(starts, attitudes, strict=True)
    ]
    assert 30 < sum(hits) < 120
    assert (fleet.state.alive == hits).sum() <= 3


def test_gates_and_laps_are_the_game_s():
    track = load_track("split-s")
    simulation, fleet, timer = Simulation(RACER, track), Fleet(RACER, 1, track), LapTimer(track.passes)
    simulation.place(fleet.state.position[0], attitude=fleet.state.attitude[0])
    pilot, course = Autopilot(RACER, simulation.course), simulation.course
    while not timer.laps:
        before, now = fleet.state, simulation.state
        seen = type(now)(
            *(getattr(before, name)[0].astype(float) for name in now.__match_args__[:6]),
            0,
            0,
            0,
            True,
            False,
            fleet.tick,
        )
        fleet.step(pilot.sticks(seen, timer.next_index), 10)
        for opening in course.route:
            if crossing := opening.crossing(before.position[0], fleet.state.position[0]):
                timer.observe(GateCrossing(opening.id, before.time[0] + 0.01 * crossing[0], crossing[1]))
        assert fleet.state.alive[0]
        assert fleet.state.passed[0] == timer.passed
    assert (fleet.state.laps[0], fleet.state.best_lap[0]) == (1, approx(timer.best, abs=2e-4))


def test_backing_out_of_the_only_gate_and_coming_in_again_is_no_lap():
    hoop = Placed(id="a", kind=Kind.HOOP, position=(0, 0, 50), size=(40,), legs=False)
    fleet, sides = Fleet(RACER, 1, Track(route=("a",), objects=(hoop,)), "althold"), []
    fleet.place((-1, 0, 50))
    for _ in range(300):
        sides.append(fleet.state.position[0, 0] > 0)
        fleet.step(Sticks(pitch=-0.6 if sides[-1] else 0.6, throttle=0.5), 20)
    assert np.diff(sides).sum() >= 3
    assert fleet.state.passed[0] == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda fleet: fleet.step(np.zeros((3, 4))),
        lambda fleet: fleet.step(np.full((2, 4), np.nan)),
        lambda fleet: fleet.step(np.zeros((2, 4)), -1),
        lambda fleet: fleet.place(np.zeros((3, 3))),
        lambda fleet: fleet.place(which=[2]),
        lambda fleet: fleet.equip([RACER]),
        lambda fleet: Fleet(RACER, 0),
    ],
)
def test_misshapen_arguments_are_refused(call):
    with pytest.raises(ValueError, match=r"must|there are"):
        call(Fleet(RACER, 2))
