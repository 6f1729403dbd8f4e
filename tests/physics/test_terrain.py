import numpy as np
import pytest
from pytest import approx

from dronesim import Simulation, Sticks, Track, load_drone
from dronesim.course import course
from dronesim.course.maps import Map
from dronesim.course.terrain import Relief

RACER = load_drone("racer-5")
X, Y = np.meshgrid(*[np.linspace(-100, 100, 51)] * 2, indexing="ij")
HILLS = 6 * np.sin(X / 15) * np.cos(Y / 11) + 0.1 * X


@pytest.fixture
def on(monkeypatch):
    def simulation(heights, mode="acro"):
        monkeypatch.setattr(course, "load_map", lambda name: Map("Hills", relief=Relief.of(heights, 4)))
        return Simulation(RACER, Track(name=str(heights.std())), mode)

    return simulation


def test_the_kernel_and_the_arrays_agree_on_the_ground_inside_and_beyond_the_grid(on):
    built = on(HILLS).course
    x, y = np.random.default_rng(0).uniform(-130, 130, (2, 300))
    assert built.solids.clearance(np.stack([x, y, built.terrain.height(x, y)], axis=1)) == approx(0, abs=1e-9)
    assert built.terrain.height(X, Y) == approx(HILLS, abs=0.005)


def test_no_throw_goes_into_a_hill_or_meets_one_in_mid_air(on):
    simulation, random = on(HILLS), np.random.default_rng(1)
    terrain = simulation.course.terrain
    for _ in range(25):
        x, y = random.uniform(-60, 60, 2)
        simulation.place((x, y, terrain.height(x, y) + 2), (*random.uniform(-40, 40, 2), -30), random.normal(size=4))
        contacts = []
        for _ in range(60):
            contacts += simulation.step(Sticks(), 10)
            assert simulation.state.position[2] > terrain.height(*simulation.state.position[:2])
        assert contacts
        assert [hit.position[2] - terrain.height(*hit.position[:2]) for hit in contacts] == approx(
            [0] * len(contacts), abs=0.06
        )


def test_leaving_a_slope_leaves_its_plane_behind(on):
    simulation = on(-0.5 * np.abs(X), "althold")
    simulation.place((-1, 0, -0.45))
    simulation.step(Sticks(), 200)
    simulation.place((5, 0, 1), (10, 0, 0))
    assert simulation.step(Sticks(throttle=0.5), 1000) == []
    assert simulation.state.position[2] == approx(1, abs=0.05)


@pytest.mark.parametrize(("slope", "slides"), [(0.3, False), (0.8, True)])
def test_a_drone_rests_on_a_gentle_slope_and_slides_down_a_steep_one(on, slope, slides):
    simulation = on(slope * Y + 5)
    simulation.disarm()
    simulation.step(Sticks(), 2000)
    assert (simulation.state.velocity[1] < -0.5) == slides
    assert slides or simulation.state.tilt_degrees == approx(np.degrees(np.arctan(slope)), abs=0.5)


def test_a_snapshot_repeats_the_flight_low_over_a_slope(on):
    simulation = on(0.1 * X)
    simulation.place((0, 0, 2), (4, 0, 0.4))
    for _ in range(5):
        simulation.step(Sticks(throttle=0.22), 37)
        snapshot, ends = simulation.save(), []
        for _ in range(2):
            assert not simulation.step(Sticks(throttle=0.22), 100)
            ends.append(simulation.state.position.tolist())
            simulation.restore(snapshot)
        assert ends[0] == ends[1]
