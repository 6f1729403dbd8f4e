import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Contact, Simulation, Sticks, Track, load_drone, load_track
from dronesim.course.convex import Material
from dronesim.course.objects import Kind, Placed
from dronesim.flight.arming import Refusal
from dronesim.flight.tune import Tune
from dronesim.game.flight import Flight
from dronesim.physics.strikes import RESTART_TICKS
from tools import crashes
from tools.crashes import SOFT_THINGS, UPSIDE_DOWN, attitude
from tools.scenes import APRON, WALL, in_vacuum

RACER, WHOOP = load_drone("racer-5"), load_drone("whoop-65")
GROUNDS = pytest.mark.parametrize("track", [None, APRON], ids=["grass", "concrete"])


def test_grass_stops_and_tumbles_what_skids_on_concrete():
    grass = crashes.landings(RACER, None, 6, armed=False, seconds=4)
    assert max(crash.distance for crash in grass) < 25
    assert sum(crash.tilt_degrees > 90 for crash in grass) >= 5
    (concrete,) = crashes.landings(RACER, APRON, 1, armed=False, seconds=4)
    assert concrete.distance > 35
    assert concrete.tilt_degrees < 90


def test_an_armed_drone_with_its_throttle_closed_comes_to_rest_and_stays():
    landed = crashes.landings(RACER, None, 3, armed=True, seconds=7)
    assert [crash.moving_seconds < 5 and crash.distance < 25 for crash in landed] == [True] * 3


def test_two_free_rotors_do_not_drive_a_drone_round_on_its_stalled_side():
    simulation = Simulation(RACER, APRON)
    simulation.place((0, 0, 1.056), attitude=attitude(33, 0), body_rates=(0, 3, 4.5))
    simulation.step(Sticks(), 2500)
    assert simulation.state.speed < 0.01


@pytest.mark.parametrize("mode", ["acro", "angle", "horizon"])
def test_the_controller_does_not_wind_up_against_a_slope(mode):
    roof = Placed(kind=Kind.BOX, position=(0, 0, 5), size=(9, 9, 0.2), rotation=(12, 0, 0))
    simulation = Simulation(RACER, Track(objects=(roof,)), mode)
    simulation.place((0, 0, 5.2))
    simulation.step(Sticks(), 1000)
    assert crashes.follow(simulation, Sticks(), 0) is None
    assert simulation.state.speed < 0.01
    simulation.step(Sticks(throttle=0.5), 500)
    assert simulation.state.velocity[2] > 2


@GROUNDS
def test_rotors_stall_against_the_ground_and_start_again_when_free(track):
    assert crashes.blocked_share(RACER, track) < 0.05
    simulation, sticks = Simulation(RACER, track), Sticks(throttle=0.6)
    simulation.place((0, 0, simulation.course.pad[2] + 0.1), attitude=UPSIDE_DOWN)
    simulation.step(sticks, 500)
    assert simulation.state.amps < 1
    simulation.push((0, 0, 10 * RACER.mass))
    simulation.step(sticks, RESTART_TICKS - 10)
    assert not simulation.state.rotor_speeds.any()
    simulation.step(sticks, 100)
    assert simulation.state.rotor_speeds.min() > RACER.hover_speed


def test_a_gate_grazed_with_the_throttle_closed_throws_nobody_skyward():
    grazes = crashes.grazes(RACER, 20)
    assert len(grazes) >= 18
    assert max(crash.lift for crash in grazes) < 5


def test_a_nicked_gate_is_a_knock_like_those_in_real_logs():
    """A logged 5-inch quad was knocked to 1,030 deg/s, and was steady again 60 ms later."""
    tip, deep = crashes.nick(RACER, 0.1), crashes.nick(RACER, 0.6)
    assert 100 < tip.spin_deg_s < deep.spin_deg_s < 1500
    assert deep.spinning_seconds < 0.12
    assert deep.speed > 20


@pytest.mark.parametrize(("drone", "braked"), [(RACER, [3]), (WHOOP, [])], ids=["open", "ducted"])
def test_a_strike_brakes_only_the_rotor_that_struck(drone, braked):
    simulation = Simulation(drone, Track(objects=(WALL,)))
    simulation.place((-0.25, 0, 50), (3, 0, 0), attitude(0, 0, -45))  # Front left corner first.
    duties = [drone.steady_duty(drone.hover_speed)] * 4
    while not simulation.drive(duties):
        before = simulation.state.rotor_speeds
    simulation.drive(duties, 8)
    assert list(np.flatnonzero(simulation.state.rotor_speeds < 0.7 * before)) == braked


@pytest.mark.parametrize("name", SOFT_THINGS)
def test_soft_things_drag_and_give_way(name):
    crash = crashes.fly_through(RACER, *SOFT_THINGS[name])
    assert (6 if name == "bush" else 12) < crash.speed < (12 if name == "bush" else 18.5)
    assert crash.slowest_rotor < 0.8 * RACER.hover_speed


@pytest.mark.parametrize(
    ("changes", "gives_way"), [({}, True), ({"size": (2, 3)}, False), ({"material": Material.CONCRETE}, False)]
)
def test_a_plain_cone_is_a_traffic_cone_unless_it_is_large_or_heavy(changes, gives_way):
    cone = Placed(kind=Kind.CONE, position=(0, 0, 50), **changes)
    assert (crashes.fly_through(RACER, cone, (-1.5, 0, 49.9)).speed > 12) == gives_way


def test_a_trunk_stops_what_its_leaves_only_slow():
    tree = Placed(kind=Kind.TREE, position=(0, 0, 0))
    assert crashes.fly_through(RACER, tree, (-1, 0, 2)).distance < 0.5
    assert crashes.fly_through(RACER, tree, (-4, 0.8, 7.5)).distance > 0.6


@pytest.mark.parametrize("name", ["racer-5", "whoop-65", "crazyflie", "longrange-7"])
def test_no_contact_gives_energy(name):
    drone, random = in_vacuum(load_drone(name)), np.random.default_rng(0)
    things = (
        Placed(kind=Kind.BUSH, position=(1.5, 0, 0)),
        Placed(kind=Kind.WALL, position=(2.7, 0, 0), size=(40, 5, 1)),
    )
    simulation = Simulation(drone, Track(objects=things))

    def energy():
        state = simulation.state
        return (
            drone.mass * (state.speed**2 / 2 + 9.81 * state.position[2]) + drone.body.inertia @ state.body_rates**2 / 2
        )

    for _ in range(4):
        simulation.place((0, 0, 30), attitude=random.normal(size=4))
        simulation.disarm()
        simulation.step(Sticks(), 600)  # For the rotors to stop.
        saved = simulation.save()
        start = saved.motion._replace(position=(0.0, random.uniform(-2, 2), 0.5), velocity=(12.0, 0.0, -2.0))
        simulation.restore(dataclasses.replace(saved, motion=start))
        energies = []
        for _ in range(40):
            energies.append(energy())
            simulation.step(Sticks(), 15)
        assert np.diff(energies).max() < 0.01 * energies[0]
        assert energies[-1] < 0.5 * energies[0]


@pytest.mark.parametrize(
    ("drone", "speed", "prop_damage", "wrecked"),
    [(RACER, 20, True, True), (RACER, 8, True, False), (RACER, 40, False, False), (WHOOP, 15, True, False)],
)
def test_with_damage_on_a_hard_hit_wrecks_until_the_drone_is_placed_again(drone, speed, prop_damage, wrecked):
    simulation = Simulation(drone, Track(objects=(WALL,)), prop_damage=prop_damage)
    simulation.place((-0.5, 0, 50), (speed, 0, 0))
    simulation.step(Sticks(throttle=0.3), 100)
    assert (simulation.wrecked, simulation.state.armed) == (wrecked, not wrecked)
    assert (simulation.arm(Sticks(), turtle=True) is Refusal.WRECKED) == wrecked
    simulation.park(resume=True)
    assert (simulation.wrecked, simulation.state.armed, simulation.state.prop_damage.any()) == (False, True, False)


def test_grass_forgives_a_fall_that_concrete_does_not():
    for track in (None, APRON):
        simulation = Simulation(RACER, track, prop_damage=True)
        simulation.place((0, 0, 1.5), (0, 0, -18))
        assert isinstance(simulation.step(Sticks(), 100)[0], Contact)
        assert simulation.wrecked == (track is APRON)


def test_an_ai_pilot_respawns_its_wreck_and_finishes():
    with Flight(RACER, load_track("split-s"), autopilot=True, laps=1, prop_damage=True) as flight:
        flight.step(Sticks(), 1500)
        flight.push((0, 0, -40 * RACER.mass))
        flight.step(Sticks(), 500)
        assert flight.simulation.wrecked
        while not flight.finished and flight.time < 40:
            flight.step(Sticks(), 100)
        assert (flight.finished, flight.respawns) == (True, 1)


@GROUNDS
@pytest.mark.parametrize("drone", [RACER, WHOOP], ids=["racer", "whoop"])
def test_turtle_mode_is_gentle_even_with_the_stick_held_over(drone, track):
    height, spin, tilt = crashes.turtle(drone, track, 1, 1)
    assert height < 0.6
    assert spin < 2500
    assert tilt < 30


@pytest.mark.parametrize(
    ("firmware", "sticks", "powers"),
    [
        ((4, 5), {"roll": 0.5}, [0, 0, 0.3, 0.3]),
        ((2025, 12), {"roll": 0.5}, [0, 0, 0.5, 0.5]),
        ((2025, 12), {"roll": 0.14}, [0, 0, 0, 0]),
        ((2025, 12), {"roll": 0.2, "pitch": 0.2}, [0, 0, 0, 2 * 0.2 * 2**0.5]),
    ],
)
def test_turtle_power_follows_each_releases_law(firmware, sticks, powers):
    heavy = replace(RACER.body, inertia=(50, 50, 50))  # So that it does not turn.
    simulation = Simulation(replace(RACER, body=heavy).with_tune(Tune(firmware, motor_idle=0)))
    simulation.place((0, 0, 100))
    simulation.arm(turtle=True)
    simulation.step(Sticks(**sticks), 20)
    assert sorted(-simulation._block["duty"][:, 0]) == pytest.approx(powers, abs=0.01)


def test_prop_wash_changed_in_flight_is_the_drones_own_from_the_start():
    def shake(drone, wash=None):
        simulation = Simulation(drone)
        if wash is not None:
            simulation.set_prop_wash(wash)
        simulation.place((0, 0, 500), (0, 0, -7))
        rates = []
        for _ in range(100):
            simulation.step(Sticks(throttle=0.22), 5)
            rates.append(simulation.state.body_rates[:2])
        return np.std(rates)

    doubled = shake(RACER, 0.32)
    assert doubled == shake(replace(RACER, propeller=replace(RACER.propeller, wash=0.32)))
    assert doubled == pytest.approx(2 * shake(RACER), rel=0.15)
    assert shake(RACER, 0) < 0.1 * doubled
