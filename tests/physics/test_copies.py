"""Copies of simulations and fleets, and of their states, are whole and share nothing with the originals."""

import copy
import multiprocessing
import pickle
import tracemalloc
from dataclasses import fields

import numpy as np
import pytest

from dronesim import Contact, Fleet, Simulation, Sticks, Track, load_drone
from dronesim.course.maps import Wind
from tools.scenes import hard_sticks

RACER = load_drone("racer-5")
GUSTY = Track(wind=Wind((3, 0, 0), 2))
COPIERS = pytest.mark.parametrize(
    "copier",
    [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))],
    ids=["copy", "deep", "pickle"],
)


def columns(state):
    return {field.name: np.array(getattr(state, field.name)).tolist() for field in fields(state)}


def flown_on(flier):
    events = [flier.step(Sticks(*sticks), 20) for sticks in hard_sticks(25)]
    return events, columns(flier.state)


def in_the_air():
    simulation = Simulation(RACER, GUSTY, "angle", seed=3)
    simulation.place((0, 0, 50), (5, 0, 0))
    simulation.step(Sticks(0.3, 0.2, -0.1, 0.4), 200)
    return simulation


def on_the_pad():
    simulation = Simulation(RACER, "split-s")
    simulation.step(Sticks(), 50)
    return simulation


def in_a_crash():
    simulation = Simulation(RACER, prop_damage=True)
    simulation.place((0, 0, 0.5), (8, 0, -8), (0.3, 0.1, 0, 1))
    assert any(isinstance(event, Contact) for event in simulation.step(Sticks(), 70))
    return simulation


@COPIERS
@pytest.mark.parametrize("make", [lambda: Simulation(RACER, "split-s"), in_the_air, on_the_pad, in_a_crash])
def test_a_copied_simulation_flies_on_identically_and_outlives_the_original(make, copier):
    original = make()
    twin = copier(copier(original))
    expected = flown_on(original)
    original.close()
    assert flown_on(twin) == expected


def test_being_copied_in_free_air_does_not_move_the_original():
    copied, untouched = in_the_air(), in_the_air()
    copy.deepcopy(copied)
    assert flown_on(copied)[1]["position"] == pytest.approx(flown_on(untouched)[1]["position"], abs=1e-9)


def test_the_copy_of_a_closed_simulation_is_closed():
    simulation = in_the_air()
    simulation.close()
    twin = copy.deepcopy(simulation)
    assert columns(twin.state) == columns(simulation.state)
    with pytest.raises(RuntimeError, match="closed"):
        twin.step(Sticks())


@COPIERS
def test_a_copied_fleet_flies_on_identically(copier):
    fleet = Fleet(["racer-5", "whoop-65"] * 35, track="split-s", threads=2, seed=5)
    fleet.step(Sticks(0, 0.1, 0, 0.3), 100)
    twin, results = copier(fleet), []
    for flier in (fleet, twin):
        flier.equip("trainer", [3])
        flier.place(which=[4])
        results.append(flown_on(flier))
    assert results[0] == results[1]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_fleet_that_has_used_its_threads_flies_on_in_a_forked_child():
    fleet, context = Fleet(RACER, 64, threads=2), multiprocessing.get_context("fork")
    fleet.place((0, 0, 100))
    fleet.step(Sticks(throttle=0.3), 20)
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(flown_on(fleet)), daemon=True)
    child.start()
    try:
        assert ours.poll(60), "the child hangs"
        assert ours.recv() == flown_on(fleet)
    finally:
        child.kill()
        child.join()


@pytest.mark.parametrize("make", [in_the_air, lambda: Fleet(RACER, 3)])
def test_changing_a_state_in_place_changes_no_later_one(make):
    flier = make()
    state = flier.state
    before = columns(state)
    for name in before:
        if isinstance(array := getattr(state, name), np.ndarray):
            array[...] = array == 0
    assert columns(state) != before
    assert columns(flier.state) == before


def test_changing_a_reading_in_place_changes_no_later_one():
    simulation = in_the_air()
    simulation.reading.rotor_speeds[0] = -1
    assert min(*simulation.reading.rotor_speeds, *simulation.state.rotor_speeds) > 0


@COPIERS
def test_a_fleet_s_state_stays_as_it_was_when_taken(copier):
    fleet = Fleet(RACER, 3)
    expected, unread = columns(fleet.state), fleet.state
    fleet.step(Sticks(throttle=1), 100)
    assert columns(copier(unread)) == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda fleet: fleet.step(Sticks(throttle=1), 100),
        lambda fleet: fleet.drive((1, 1, 1, 1), 100),
        lambda fleet: fleet.place((1, 2, 3), passed=2),
        lambda fleet: fleet.place((1, 2, 3), which=[33], passed=2),
        lambda fleet: fleet.equip("whoop-65", which=[0]),
    ],
)
def test_every_kept_state_outlasts_a_change_however_little_of_it_was_read(change):
    fleet = Fleet(RACER, 40, "split-s")
    fleet.step(Sticks(throttle=0.5), 50)
    expected, unread, partly_read = columns(fleet.state), fleet.state, fleet.state
    assert partly_read.alive.all()
    change(fleet)
    assert columns(fleet.state) != expected
    fleet.step(Sticks(), 10)
    assert columns(unread) == columns(partly_read) == expected


def test_a_kept_state_does_not_keep_its_fleet_s_memory():
    Fleet(RACER, 1)  # Loads what every fleet shares.
    tracemalloc.start()
    state = Fleet(RACER, 4096).state
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 4096 * 300  # A drone's lane alone is over 2,000 bytes.
    assert state.alive.all()
