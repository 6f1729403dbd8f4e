import copy
import gc
import sys

import pytest

from dronesim import Contact, Sticks, Track
from dronesim.garage.files import load_drone
from dronesim.physics import pool
from dronesim.physics.bullet import pybullet
from dronesim.physics.simulation import LOAN_TICKS, Simulation
from tools.scenes import WALL


def test_closed_worlds_leave_no_corners_behind():
    drone = load_drone("racer-5")

    def blocks_after(worlds):
        for _ in range(worlds):
            Simulation(drone).close()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(3)
    assert blocks_after(10) - before < 500  # A hull's corners take 125 blocks.


@pytest.fixture
def spare(monkeypatch):
    """The spare connections of a pool that starts empty."""
    gc.collect()
    monkeypatch.setattr(pool, "_spare", connections := [])
    yield connections
    while connections:
        pybullet.disconnect(connections.pop().client)


def crash(simulation, ticks=500):
    simulation.place((-1, 0, 50), (20, 1, 0), (0.3, 0.1, 0.2, 1), resume=True)
    events = [event for _ in range(500 // ticks) for event in simulation.step(Sticks(), ticks)]
    assert isinstance(events[0], Contact)
    return events, simulation.save()


def test_a_crash_is_the_same_in_a_used_world_as_in_a_new_one(spare):
    first = Simulation("racer-5", Track(objects=(WALL,)))
    expected = crash(first)
    first.close()
    other = Simulation("whoop-65", "split-s")
    other.step(Sticks(1, 0, 0, 0.4), 1500)
    other.close()
    assert len(spare) == 1
    second = Simulation("racer-5", Track(objects=(WALL,)))
    assert spare == []
    assert crash(second) == expected


def test_a_drone_long_in_free_air_gives_its_world_back_and_borrows_one_to_crash(spare):
    ends = []
    for ticks in (20, LOAN_TICKS):
        simulation = Simulation("racer-5", Track(objects=(WALL,)))
        simulation.place((0, 0, 500))
        assert spare == []
        for _ in range(LOAN_TICKS // ticks):
            simulation.step(Sticks(throttle=0.3), ticks)
        twin = copy.deepcopy(simulation)
        assert len(spare) == 1
        ends.append(crash(simulation, min(ticks, 500)))
        assert spare == []
        simulation.close()
        ends.append(crash(twin))
        twin.close()
    assert ends == [ends[0]] * 4


def test_the_pool_keeps_only_so_many(spare, monkeypatch):
    monkeypatch.setattr(pool, "MAX_SPARE", 1)
    connections = [pool.borrow(), pool.borrow()]
    for connection in connections:
        pool.give_back(connection)
    assert [bool(pybullet.isConnected(connection.client)) for connection in connections] == [True, False]
