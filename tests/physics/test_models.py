"""What looks solid in an imported model is solid, and its holes are open."""

import copy
import math

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from dronesim import Fleet, Simulation, Sticks, load_drone
from dronesim.course.convex import Material
from dronesim.course.maps import Start
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.flight.airframe import GRAVITY
from dronesim.physics.events import Contact
from dronesim.physics.hull import hull_points, resting_height
from dronesim.physics.surfaces import STONE
from tools.model_rig import holed_wall, scanned_hall, sheet, write_model

RACER = load_drone("racer-5")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")

    def make(name, triangles, start=(0, 0, 0), **keys):
        return Track(objects=(replace(write_model(folder / f"{name}.glb", triangles), **keys),), start=Start(start))

    return make


@pytest.fixture(scope="module", params=[1, 100], ids=["coarse", "fine"])
def wall(made, request):
    return made("wall", holed_wall(20, cells=request.param))


def throws(count, seed=0):
    """Starts 1 m before the wall, at 20 to 60 m/s in any attitude: the first half at its hole, the rest beside it."""
    random, half = np.random.default_rng(seed), count // 2
    aims = np.vstack(
        [random.uniform((-0.25, 2.3), (0.25, 2.7), (half, 2)), random.uniform((0.55, 2), (2, 3), (half, 2))]
    )
    speeds = np.where(np.arange(count) % 2, 60, random.uniform(20, 60, count))
    positions = np.column_stack([random.uniform(18.9, 19, count), aims])
    return positions, np.outer(speeds, (1, 0, 0)), Rotation.random(count, random).as_quat()


def obstacles(events):
    return {event.obstacle for event in events if isinstance(event, Contact)}


@pytest.mark.parametrize("drone", ["racer-5", "whoop-65"])
def test_a_drone_flies_through_the_hole_and_never_through_the_wall(wall, drone):
    sim = Simulation(drone, wall)
    for n, throw in enumerate(zip(*throws(40), strict=True)):
        sim.place(*throw)
        met = obstacles(sim.step(Sticks(), 90))
        assert (met, sim.state.position[0] > 20) == ((set(), True) if n < 20 else ({"wall"}, False))


@pytest.mark.parametrize("drone", ["racer-5", "whoop-65"])
def test_so_does_a_fleet(wall, drone):
    fleet = Fleet(drone, 400, wall)
    fleet.place(*throws(400))
    fleet.step(np.zeros((400, 4)), 90)
    assert fleet.state.alive.tolist() == [True] * 200 + [False] * 200
    assert (fleet.state.position[200:, 0] < 20.03).all()


def test_a_fleet_touches_a_model_exactly_where_its_hull_does(wall):
    random = np.random.default_rng(1)
    turns, x = Rotation.random(300, random), random.uniform(19.8, 19.99, 300)
    fleet = Fleet(RACER, 300, wall)
    fleet.place(np.column_stack([x, np.full(300, 3), np.full(300, 4)]), attitude=turns.as_quat())
    fleet.step(np.zeros((300, 4)), 1)
    gaps = 20 - x - (turns.as_matrix()[:, 0] @ hull_points(RACER).T).max(axis=1)
    plain = np.abs(gaps - 0.001) < 1e-4
    assert (fleet.state.alive == (gaps > 0.001))[~plain].all()


def test_a_blow_on_a_model_is_like_one_on_a_box(wall):
    box = Track(objects=(Placed(id="wall", kind=Kind.BOX, position=(20.5, 3, 4), size=(1, 4, 8)),))
    ends = []
    for track in (box, wall):
        sim = Simulation(RACER, track)
        sim.place((19, 3, 4), (15, 0, 0))
        first = sim.step(Sticks(), 100)[0]
        ends.append((first.time, first.speed, first.position[0], sim.state.velocity[0]))
    assert ends[1][:3] == pytest.approx(ends[0][:3], rel=0.02)
    assert -STONE.bounce * 15 < ends[1][3] < 0


def test_a_blade_that_clips_the_edge_of_a_hole_is_braked_and_the_drone_goes_on(wall):
    sim = Simulation(RACER, wall)
    sim.place((19.5, 0.5 - hull_points(RACER)[:, 1].max() + 0.015, 2.5), (10, 0, 0))
    hover, slowest, events = sim.state.rotor_speeds.min(), math.inf, []
    for _ in range(100):
        events += sim.step(Sticks(throttle=0.3))
        slowest = min(slowest, sim.state.rotor_speeds.min())
    assert obstacles(events) == {"wall"}
    assert slowest < 0.5 * hover
    assert sim.state.velocity[0] > 8


@pytest.mark.parametrize("floor", ["coarse", "fine", "bumpy"])
def test_a_drone_stands_still_on_a_models_floor_and_takes_off(made, floor):
    flat = sheet((-1, -1, 0), (2, 0, 0), (0, 2, 0), (1, 1) if floor == "coarse" else (200, 200))
    track = made(
        "floor", scanned_hall(40_000, (4, 4, 2)) if floor == "bumpy" else flat, (0.1, 0.2, 2.9), position=(0, 0, 3)
    )
    sim = Simulation(RACER, track)
    assert sim.course.pad[2] == pytest.approx(3, abs=0.04 if floor == "bumpy" else 1e-6)
    assert sim.step(Sticks(), 1000) == []
    before = sim.state
    sim.step(Sticks(), 1000)
    assert math.dist(before.position, sim.state.position) < 1e-4
    assert before.position[2] == pytest.approx(sim.course.pad[2] + resting_height(RACER), abs=0.01)
    assert before.touching
    assert obstacles(sim.step(Sticks(throttle=0.6), 300)) == set()
    assert sim.state.position[2] > 3.3


def test_a_slide_over_fine_triangles_is_braked_by_friction_alone(made):
    sim = Simulation(RACER, made("slide", sheet((-1, -1, 3), (4, 0, 0), (0, 2, 0), (200, 100)), (0, 0, 3)))
    sim.disarm()
    sim.push((3 * RACER.mass, 0, 0))
    sim.step(Sticks(), 400)
    # The air takes a few hundredths of a metre a second more.
    assert sim.state.velocity[0] == pytest.approx(3 - 0.4 * STONE.friction * GRAVITY, abs=0.15)
    assert abs(sim.state.velocity[2]) < 0.01


def test_a_drone_beyond_an_edge_tips_off_it(made):
    track = made("ledge", sheet((-1, -1, 3), (1, 0, 0), (0, 2, 0)))
    heights = []
    for x in (-0.02, 0.02):
        sim = Simulation(RACER, replace(track, start=Start((x, 0, 3))))
        sim.disarm()
        sim.step(Sticks(), 2000)
        heights.append(sim.state.position[2])
    assert heights[0] > 3 > 1 > heights[1]


def test_a_drone_put_half_into_a_floor_is_eased_out(made):
    sim = Simulation(RACER, made("ledge", sheet((-1, -1, 3), (2, 0, 0), (0, 2, 0), (30, 30)), material=Material.GRASS))
    sim.place((0, 0, 3.005))
    sim.disarm()
    assert max(sim.step(Sticks(), 10) is None or sim.state.speed for _ in range(60)) < 0.4
    assert sim.state.position[2] == pytest.approx(3 + resting_height(RACER), abs=0.001)


def test_a_scaled_and_turned_model_is_solid_where_it_is_put_and_a_copy_flies_alike(made):
    track = made("small", holed_wall(20) / 50, scale=50, rotation=(0, 0, 90), position=(5, 0, 0))
    sim = Simulation(RACER, track)
    sim.place((7, 19, 3), (0, 20, 0))
    twin = copy.deepcopy(sim)
    assert sim.step(Sticks(), 200)[0].position[1] == pytest.approx(20, abs=0.02)
    twin.step(Sticks(), 200)
    assert twin.state.position.tolist() == sim.state.position.tolist()

    ghost = Simulation(RACER, replace(track, objects=(replace(track.objects[0], solid=False),)))
    ghost.place((7, 19, 3), (0, 20, 0))
    assert ghost.step(Sticks(), 200) == []
