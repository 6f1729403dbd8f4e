import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Contact, Mode, Sticks, Track, load_drone, load_track
from dronesim.course.maps import Wind
from dronesim.course.objects import Kind, Placed
from dronesim.flight.tune import AxisRates, Rates, RatesType
from dronesim.game.flight import Flight
from dronesim.game.headless import fly_autopilot

RACER = load_drone("racer-5")


def gate(name, position, yaw=0, pitch=0, size=1.524):
    return Placed(id=name, kind=Kind.GATE, position=position, rotation=(0, pitch, yaw), size=(size, size))


def box(position, size):
    return Placed(kind=Kind.BOX, position=position, size=size)


def track_of(*objects):
    return Track(route=tuple(placed.id for placed in objects if placed.id), objects=objects)


def assert_clean_lap(drone, track, mode="acro"):
    with Flight(drone, track, mode, autopilot=True, laps=1) as flight:
        while not flight.finished:
            assert not any(isinstance(event, Contact) for event in flight.step(Sticks(), 100))
            assert not flight.respawns


@pytest.mark.parametrize(
    ("drone", "mode"), [*(("racer-5", mode) for mode in Mode), ("neurobem", "acro"), ("uzh-split-s", "acro")]
)
def test_it_laps_split_s_without_a_touch(drone, mode):
    assert_clean_lap(load_drone(drone), load_track("split-s"), mode)


def test_it_flies_any_pilot_s_rates_in_a_wind():
    axis = AxisRates(120, 75, 40)
    drone = RACER.with_rates(Rates(RatesType.BETAFLIGHT, axis, axis, axis, deadband=5, thr_mid=30, thr_expo=60))
    assert_clean_lap(drone, replace(load_track("split-s"), wind=Wind((5, 2, 0), 1)))


TRACKS = {
    "one gate": track_of(gate("a", (5, 0, 1))),
    "facing away": track_of(gate("a", (5, 0, 1), 180), gate("b", (15, 0, 1), 180)),
    "in a row": track_of(gate("a", (5, 0, 1)), gate("b", (10, 0, 1)), gate("c", (15, 0, 1))),
    "dive and launch": track_of(gate("a", (8, 0, 5), pitch=90), gate("b", (8, 8, 3), pitch=-90)),
    "tight": track_of(gate("a", (4, 0, 1), size=0.6), gate("b", (4, 4, 0.5), 180, size=0.6)),
    "half buried": track_of(gate("a", (6, 0, 0.2), size=2), gate("b", (6, 9, 1), 180)),
    "wall between": track_of(gate("a", (6, 0, 1)), gate("b", (6, 12, 1), 180), box((6, 6, 5), (30, 0.1, 10))),
    "far apart": track_of(gate("a", (10, 0, 2)), gate("b", (150, 30, 20), 90)),
}
TRACKS["every kind"] = Track(
    route=("hoop", "tower", "flag", "ladder.1", "-ladder.2", "ladder.3", "dive", "hurdle", "launch", "far", "-hoop"),
    circuit=False,
    objects=(
        Placed(id="hoop", kind=Kind.HOOP, position=(6, 0, 2)),
        Placed(id="tower", kind=Kind.TOWER, position=(16, 0, 2.6)),
        Placed(id="flag", kind=Kind.FLAG, position=(26, 6, 0), rotation=(0, 0, 90)),
        Placed(id="ladder", kind=Kind.LADDER, position=(18, 14, 1.1), rotation=(0, 0, 180)),
        Placed(id="dive", kind=Kind.DIVE_GATE, position=(4, 14, 4.6), rotation=(0, 0, 180)),
        Placed(id="hurdle", kind=Kind.HURDLE, position=(-6, 14, 0), rotation=(0, 0, 180)),
        Placed(id="launch", kind=Kind.LAUNCH_GATE, position=(-14, 8, 3)),
        Placed(id="far", kind=Kind.WAYPOINT, position=(5, -12, 6)),
    ),
)


@pytest.mark.parametrize("name", TRACKS)
def test_it_finds_a_way_round(name):
    assert_clean_lap(RACER, TRACKS[name])


def test_it_carries_on_after_being_thrown_onto_its_back():
    with Flight(RACER, load_track("split-s"), autopilot=True, laps=1) as flight:
        flight.step(Sticks(), 5000)
        flight.simulation.place((0, 15, 0.1), (0, 0, -8), attitude=(1, 0, 0, 0), resume=True)
        fly_autopilot(flight)
    assert (flight.finished, flight.crashes) == (True, 1)


def test_it_gives_up_on_a_gate_that_is_walled_in():
    with Flight(RACER, track_of(gate("a", (6, 0, 1)), box((6, 0, 1), (3, 3, 3))), autopilot=True, laps=1) as flight:
        fly_autopilot(flight)
    assert (flight.finished, flight.timer.passed) == (False, 0)


def test_with_no_route_it_hovers():
    with Flight(RACER, None, autopilot=True) as flight:
        flight.step(Sticks(), 6000)
    assert np.linalg.norm(flight.state.position - (0, 0, 1.5)) < 0.05
