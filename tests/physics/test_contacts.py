import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import Contact, Simulation, Sticks, Track, load_drone
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Start
from dronesim.flight.airframe import GRAVITY
from dronesim.flight.arming import Refusal
from dronesim.physics.surfaces import STONE
from dronesim.physics.world import KEPT_SOLIDS
from tools.scenes import APRON, POLE, WALL, count_tunnelling, in_vacuum

RACER = load_drone("racer-5")
UPSIDE_DOWN = (1, 0, 0, 0)


@pytest.mark.parametrize("obstacle", [WALL, POLE], ids=lambda obstacle: obstacle.id)
def test_nothing_tunnels(obstacle):
    assert count_tunnelling(RACER, obstacle, runs=1000) == 0


def test_the_tunnelling_count_notices_a_wall_that_is_not_there():
    assert count_tunnelling(RACER, replace(WALL, solid=False), runs=10) == 10


@pytest.mark.parametrize("attitude", [(0, 0, 0, 1), (0, 0.7071, 0, 0.7071)], ids=["edge first", "belly first"])
def test_a_wall_stops_the_drone_from_every_start(attitude):
    simulation = Simulation(RACER, Track(objects=(WALL,)))
    for offset in np.linspace(0, 0.04, 100):
        simulation.place((-0.5 - offset, 0, 50), (40, 0, 0), attitude)
        hit = simulation.step(Sticks(), 40)[0]
        assert (hit.obstacle, hit.crash) == ("wall", True)
        assert hit.speed == approx(40, 0.03)
        assert simulation.state.position[0] < 0
        assert simulation.state.speed < 0.6 * 40  # A blow takes energy and never gives it.


@pytest.mark.parametrize("kind", [Kind.BOX, Kind.CYLINDER, Kind.SPHERE, Kind.CONE])
def test_bullet_meets_each_shape_where_the_course_has_it(kind):
    size = {Kind.BOX: (3, 2, 4), Kind.SPHERE: (3,)}.get(kind, (3, 4))
    track = Track(objects=(Placed(kind=kind, position=(0, 0, 50), rotation=(160, 40, 100), size=size),))
    simulation = Simulation(RACER, track)
    for direction in np.vstack([np.eye(3), -np.eye(3)]):
        simulation.place((0, 0, 50) - 4 * direction, 20 * direction)
        hit = simulation.step(Sticks(), 300)[0]
        assert hit.obstacle == kind
        assert simulation.course.solids.clearance(hit.position)[0] == approx(0, abs=0.02)


@pytest.mark.parametrize("armed", [False, True])
@pytest.mark.parametrize("pad", [0, 3])
def test_a_parked_drone_lies_still(armed, pad):
    roof = Placed(kind=Kind.BOX, position=(0, 0, pad - 1), size=(4, 4, 2))
    simulation = Simulation(RACER, Track(start=Start((0, 0, pad)), objects=(roof,) if pad else ()), prop_damage=True)
    if not armed:
        simulation.disarm()
    start = simulation.state.position
    assert simulation.step(Sticks(), 5000 if armed or pad else 30_000) == []
    assert np.linalg.norm(simulation.state.position - start) < 0.001
    assert not simulation.state.prop_damage.any()


def test_a_skid_on_concrete_stops_where_friction_says():
    simulation = Simulation(in_vacuum(RACER), APRON)
    simulation.disarm()
    simulation.step(Sticks(), 100)
    snapshot = simulation.save()
    simulation.restore(
        type(snapshot)(0, snapshot.motion._replace(velocity=(3, 0, 0)), snapshot.mode, snapshot.block, ())
    )
    simulation.step(Sticks(), 2000)
    assert simulation.state.position[0] == approx(3**2 / (2 * STONE.friction * GRAVITY), 0.06)  # It rocks as it goes.


@pytest.mark.parametrize(("height", "crash"), [(0.3, False), (3, True)])
def test_a_drop_bounces_a_little_and_comes_to_rest(height, crash):
    simulation = Simulation(RACER)
    simulation.place((0, 0, height))
    simulation.disarm()
    while not (events := simulation.step(Sticks())):
        pass
    assert (events[0].obstacle, events[0].crash) == ("ground", crash)
    rebound = max(simulation.state.position[2] for _ in range(300) if simulation.step(Sticks(), 10) is not None)
    assert rebound < RACER.body.bottom + 0.1 * height
    assert simulation.state.speed < 0.01


@pytest.mark.parametrize("prop_damage", [False, True])
def test_a_hit_chips_the_propellers_that_met_the_wall_only_if_asked(prop_damage):
    simulation = Simulation(RACER, Track(objects=(WALL,)), prop_damage=prop_damage)
    simulation.place((-0.5, 0, 50), (15, 0, 0), attitude=(0, 0, 0.3827, 0.9239))  # Front right corner first.
    simulation.step(Sticks(throttle=0.2), 30)
    assert list(simulation.state.prop_damage > 0) == [False, prop_damage, False, False]


@pytest.mark.parametrize("stick", ["roll", "pitch"])
def test_turtle_mode_rights_a_drone_that_will_not_arm(stick):
    simulation = Simulation(RACER)
    simulation.place((0, 0, 0.1), attitude=UPSIDE_DOWN)
    simulation.disarm()
    simulation.step(Sticks(), 1000)
    assert simulation.arm() is Refusal.TILTED
    assert simulation.arm(turtle=True) is None
    while simulation.state.tilt_degrees > 120 and simulation.tick < 3000:
        simulation.step(Sticks(**{stick: 0.55}), 5)
    simulation.disarm()
    simulation.step(Sticks(), 2000)
    assert simulation.arm() is None


def test_solids_are_met_however_many_came_before():
    count = 4 * KEPT_SOLIDS
    poles = tuple(replace(POLE, id=f"pole {n}", position=(0, 2 * n, 50)) for n in range(count))
    simulation = Simulation(RACER, Track(objects=poles))
    for n in [*range(count), 0]:
        simulation.place((-1, 2 * n, 50), (20, 0, 0))
        hit = simulation.step(Sticks(), 60)[0]
        assert isinstance(hit, Contact)
        assert hit.obstacle == f"pole {n}"
