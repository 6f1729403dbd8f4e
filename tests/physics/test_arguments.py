"""What a program may hand to a simulation or a fleet, and that a refusal changes nothing."""

import dataclasses
import gc
import math
import warnings

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import Fleet, InputError, Simulation, Sticks, Track, load_drone, load_track
from dronesim.course.maps import Wind
from dronesim.flight.tune import Gains, Tune
from dronesim.physics.fleet.models import SPARE_MODELS, LaneTemplate
from dronesim.storage.folders import find_file, named_files

RACER = load_drone("racer-5")
CLIMB = Sticks(0.1, 0.1, 0, 0.5)
BROKEN_TUNES = [None, "racer-5", RACER, Tune().rates, Tune(roll=None), Tune(yaw=Gains(math.nan, 0, 0, 0))]


@pytest.mark.parametrize("spell", [lambda kind, name: name, find_file, lambda *both: str(find_file(*both))])
def test_names_and_paths_are_loaded(spell):
    drone, track = spell("drones", "racer-5"), spell("tracks", "split-s")
    simulation, fleet = Simulation(drone, track), Fleet(drone, 4, track)
    assert simulation.drone.build == RACER.build
    assert simulation.course.track == fleet.course.track == load_track("split-s")
    assert (fleet.count, Fleet(drone).count, Fleet([drone, RACER]).count) == (4, 1, 2)


def test_equip_takes_names_too():
    fleet = Fleet("racer-5", 3)
    fleet.equip("whoop-65", [0])
    fleet.equip(["whoop-65", RACER], [1, 2])
    assert fleet.state.volts == approx([4.2, 4.2, RACER.full_volts])


@pytest.mark.parametrize("kind", [Simulation, Fleet])
def test_what_is_no_drone_or_track_is_named(kind):
    with pytest.raises(InputError, match="racer-5"):
        kind("racer5")
    with pytest.raises(InputError, match="split-s"):
        kind(RACER, track="splits")
    with pytest.raises(TypeError, match="drone must be"):
        kind(None)
    with pytest.raises(TypeError, match="track must be"):
        kind(RACER, track=RACER)


@pytest.mark.parametrize("whole", [int, float, np.uint8, np.int64, np.float32, np.array])
def test_a_whole_number_may_be_of_any_type(whole):
    simulation, fleet = Simulation(RACER), Fleet(RACER, whole(3), threads=whole(2))
    fleet.place(passed=whole(2))
    simulation.wait(whole(200))
    simulation.step(CLIMB, whole(200))
    fleet.step(CLIMB, whole(200))
    assert (simulation.tick, fleet.tick, fleet.state.passed.tolist()) == (400, 200, [2, 2, 2])


def spoilt(**changes):
    return lambda simulation: simulation.restore(dataclasses.replace(simulation.save(), **changes))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.restore(Simulation("whoop-65").save()), "another drone"),
        (lambda s: s.restore(Simulation(replace(RACER, body=replace(RACER.body, mass=0.7))).save()), "another drone"),
        (lambda s: s.restore(Simulation(RACER, Track(wind=Wind((3, 0, 0), 2))).save()), "another wind"),
        (lambda s: s.restore(None), "snapshot must be"),
        (spoilt(block=b""), "damaged"),
        (spoilt(motion=((math.nan,) * 3, (0, 0, 0, 1), (0, 0, 0), (0, 0, 0))), "damaged"),
        (spoilt(tick=-1), "tick"),
        *((lambda s, tune=tune: s.retune(tune), "tune") for tune in BROKEN_TUNES),
        (lambda s: s.step(Sticks(), 2.5), "ticks"),
        (lambda s: s.step(Sticks(), -1), "ticks"),
        (lambda s: s.step((0, 0, 0, 1)), "sticks"),
        (lambda s: s.drive([1] * 4, "20"), "ticks"),
        (lambda s: s.wait(2.5), "ticks"),
        (lambda s: s.wait(-1), "ticks"),
        (lambda s: s.push((1e30, 0, 0)), "impulse"),
    ],
)
def test_a_simulation_refuses_at_once_and_is_unchanged(call, cause):
    simulation = Simulation(RACER)
    simulation.step(CLIMB, 50)
    before = simulation.save()
    with pytest.raises((TypeError, ValueError), match=cause):
        call(simulation)
    assert simulation.save() == before
    assert simulation.drone is RACER


def test_a_snapshot_brings_its_tune_back():
    simulation = Simulation(RACER)
    snapshot = simulation.save()
    simulation.retune(Tune())
    simulation.restore(snapshot)
    assert (simulation.drone.tune, simulation.save()) == (RACER.tune, snapshot)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda f: f.equip([RACER, None]), "drone must be"),
        (lambda f: f.equip(["whoop-65", RACER.with_tune(BROKEN_TUNES[-1])]), "tune"),
        (lambda f: f.equip(["whoop-65"] * 3), "3 drones for 2 places"),
        (lambda f: f.place(passed=1.5), "passed"),
        (lambda f: f.place(passed=[1, 2, 3]), "passed"),
        (lambda f: f.place(passed=2**40), "passed"),
        (lambda f: f.place(which=[0.0, 1.0]), "which"),
        (lambda f: f.step(CLIMB, 2.5), "ticks"),
    ],
)
def test_a_fleet_refuses_at_once_and_is_unchanged(call, cause):
    fleet, untouched = Fleet(RACER, 2), Fleet(RACER, 2)
    for flier in (fleet, untouched):
        flier.step(CLIMB, 50)
    with pytest.raises((TypeError, ValueError), match=cause):
        call(fleet)
    for flier in (fleet, untouched):
        flier.place(which=[0])
        flier.step(CLIMB, 50)
    assert fleet.state.position.tolist() == untouched.state.position.tolist()


@pytest.mark.parametrize("start", [Fleet.place, lambda fleet, which: fleet.equip(RACER, which)])
@pytest.mark.parametrize(
    ("which", "started", "warned"),
    [
        (np.array([0, 0, 0, 1]), [0, 1], True),
        ([1, 1, 1, 1], [1], True),
        (np.zeros(4, np.uint8), [0], True),
        (np.array([False, False, False, True]), [3], False),
        ([0, 1], [0, 1], False),
        ([3, 2, 1, 0], [0, 1, 2, 3], False),
        (-1, [3], False),
        ([], [], False),
    ],
)
def test_whole_numbers_pick_by_index_and_an_evident_mask_is_warned_of(start, which, started, warned):
    fleet = Fleet(RACER, 4)
    fleet.step(CLIMB, 10)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        start(fleet, which=which)
    assert np.flatnonzero(fleet.state.time == 0).tolist() == started
    assert [("mask" in str(each.message), each.filename) for each in caught] == ([(True, __file__)] if warned else [])


def test_equipping_new_drones_without_end_keeps_few_models_and_spoils_no_neighbour():
    def models():
        gc.collect()
        return sum(isinstance(thing, LaneTemplate) for thing in gc.get_objects())

    fleet, untouched = (Fleet([RACER, "whoop-65", "longrange-7"]) for _ in range(2))
    before = models()
    for n in range(3 * SPARE_MODELS):
        fleet.equip(last := replace(RACER, body=replace(RACER.body, bottom=0.02 + n * 1e-4)), [0])
    assert models() - before < SPARE_MODELS + 10
    untouched.equip(last, [0])
    for flier in (fleet, untouched):
        flier.step(Sticks(), 1000)
    assert not fleet.state.alive.any()  # Each has landed on its own hull.
    assert fleet.state.position.tolist() == untouched.state.position.tolist()


@pytest.mark.parametrize("tune", [None, Tune(dyn_idle_min_rpm=30, motor_output_limit=90, thrust_linear=30)])
@pytest.mark.parametrize("name", named_files("drones"))
def test_the_hover_command_hovers(name, tune):
    drone = load_drone(name)
    fleet = Fleet(drone.with_tune(tune) if tune else drone)
    fleet.place((0, 0, 100))
    fleet.drive([drone.with_tune(tune or drone.tune).hover_command] * 4, 500)
    assert abs(fleet.state.velocity[0, 2]) < 0.1  # 2% of gravity: the pack is already running down.


def test_a_motor_command_of_zero_is_idle():
    simulation = Simulation(RACER)
    simulation.drive([0] * 4, 1000)
    assert simulation.state.rotor_speeds == approx(RACER.steady_speed(RACER.tune.motor_idle / 10_000), rel=0.02)
