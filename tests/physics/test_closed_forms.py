"""The simulation against theory."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import Simulation, Sticks, Track, load_drone
from dronesim.course.maps import Wind
from dronesim.flight.airframe import GRAVITY
from dronesim.flight.gains import idle_duty
from tools.scenes import in_vacuum, trace

REAL = load_drone("neurobem")
VACUUM = in_vacuum(REAL)


def dropped(drone, **placing):
    """Disarmed, with the rotors stopped."""
    simulation = Simulation(drone)
    simulation.place((0, 0, 5000), **placing)
    simulation.disarm()
    simulation.step(Sticks(), 600)
    return simulation


def test_free_fall_in_vacuum_gains_g_each_second():
    simulation = dropped(VACUUM)
    before = simulation.state.velocity[2]
    simulation.step(Sticks(), 2000)
    # Euler is exact for a constant force; any damping left in the engine shows as metres per second.
    assert simulation.state.velocity[2] - before == approx(-2 * GRAVITY, abs=1e-6)


def test_a_throw_in_vacuum_keeps_its_energy_even_past_100_m_s():
    simulation = dropped(VACUUM, velocity=(150, 0, 30))
    before = simulation.state
    simulation.step(Sticks(), 3000)
    energies = [state.speed**2 / 2 + GRAVITY * state.position[2] for state in (before, simulation.state)]
    # Symplectic Euler loses exactly g^2 dt / 2 each second.
    assert energies[1] - energies[0] == approx(-3 * GRAVITY**2 * 0.001 / 2, abs=1e-3)


def test_a_tumble_in_vacuum_keeps_its_angular_momentum():
    simulation = dropped(VACUUM, body_rates=(6, 2, 3))
    before = simulation.state
    simulation.step(Sticks(), 1000)
    start, end = (state.axes @ (state.body_rates * REAL.body.inertia) for state in (before, simulation.state))
    assert np.linalg.norm(simulation.state.body_rates - before.body_rates) > 1  # It does precess.
    assert np.linalg.norm(end - start) < 0.01 * np.linalg.norm(start)  # The gyroscopic step is first order.


def test_terminal_speed_is_where_drag_meets_weight():
    drone = replace(VACUUM, body=replace(VACUUM.body, drag=(0.01, 0.01, 0.02)))
    simulation = dropped(drone)
    simulation.step(Sticks(), 12_000)
    assert -simulation.state.velocity[2] == approx(math.sqrt(drone.mass * GRAVITY / 0.02), 1e-3)


def test_rotor_drag_slows_a_level_drone_exponentially():
    drone = replace(VACUUM, propeller=replace(VACUUM.propeller, drag=4e-5))
    simulation = Simulation(drone, mode="althold")
    simulation.place((0, 0, 50), (10, 0, 0))
    simulation.step(Sticks(throttle=0.5), 2000)
    assert simulation.state.velocity[0] == approx(10 * math.exp(-2 * 4 * 4e-5 * drone.hover_speed / drone.mass), 3e-3)


def test_a_held_bank_accelerates_at_g_tan_tilt():
    simulation = Simulation(VACUUM, mode="althold")
    simulation.place((0, 0, 50))
    simulation.step(Sticks(pitch=0.7, throttle=0.5), 2500)
    before = simulation.state
    simulation.step(Sticks(pitch=0.7, throttle=0.5), 1000)
    assert before.tilt_degrees > 25
    gained = simulation.state.velocity[0] - before.velocity[0]
    assert gained == approx(GRAVITY * math.tan(math.radians(before.tilt_degrees)), 0.01)


@pytest.mark.parametrize("throttle", [0.0, 1.0])
def test_rotors_settle_where_the_sagging_pack_can_hold_them(throttle):
    drone = replace(VACUUM, battery=replace(VACUUM.battery, capacity_mah=None))
    simulation = Simulation(drone)
    simulation.place((0, 0, 500))
    simulation.step(Sticks(throttle=throttle), 700)
    state, duty = simulation.state, throttle or idle_duty(drone, drone.tune)
    assert state.rotor_speeds == approx(drone.steady_speed(duty), 1e-3)
    assert state.volts == approx(drone.full_volts - drone.battery.resistance * state.amps, 1e-4)


def test_the_charge_used_is_the_integral_of_the_current_and_an_empty_pack_cannot_hover():
    drone = replace(REAL, battery=replace(REAL.battery, capacity_mah=20))
    simulation, drawn = Simulation(drone, mode="althold"), 0.0
    simulation.place((0, 0, 500))
    for _ in range(500):
        simulation.step(Sticks(throttle=0.5), 10)
        drawn += simulation.state.amps * 0.01 / 3.6
    assert simulation.state.charge_used == approx(drawn / 20, 0.01)
    simulation.step(Sticks(throttle=0.5), 20_000)
    assert simulation.state.velocity[2] < -5


def test_a_level_drone_drifts_off_with_the_wind():
    simulation = Simulation(REAL, Track(wind=Wind((3, -4, 0))), "althold")
    simulation.place((0, 0, 50))
    simulation.step(Sticks(throttle=0.5), 30_000)
    assert simulation.state.velocity == approx([3, -4, 0], abs=0.05)


def test_ground_effect_follows_cheeseman_and_bennett():
    def hover_speed(height):
        simulation = Simulation(VACUUM, mode="althold")
        simulation.place((0, 0, height))
        simulation.step(Sticks(throttle=0.5), 3000)
        return simulation.state.rotor_speeds.mean()

    disc = 2 * REAL.propeller.radius  # One rotor with the area of all four.
    assert (hover_speed(0.1) / hover_speed(50)) ** 2 == approx(1 - (disc / (4 * 0.1)) ** 2, 0.005)


def test_sinking_into_its_own_wake_shakes_the_drone_and_flying_clear_of_it_does_not():
    def shake(velocity):
        simulation = Simulation(REAL)
        simulation.place((0, 0, 500), velocity)
        return np.degrees(trace(simulation, lambda t: Sticks(throttle=0.3), 1.0)[30:, 11:13]).std()

    assert shake((0, 0, -7)) > 5 * max(shake((0, 0, 7)), shake((20, 0, 0)))


@pytest.mark.parametrize(("stick", "axis", "sign"), [("roll", 0, 1), ("pitch", 1, 1), ("yaw", 2, -1)])
@pytest.mark.parametrize("mode", ["acro", "angle", "horizon", "althold", "direct"])
@pytest.mark.parametrize("props_out", [False, True])
def test_each_stick_turns_the_drone_the_documented_way(stick, axis, sign, mode, props_out):
    simulation = Simulation(REAL.with_tune(replace(REAL.tune, yaw_motors_reversed=props_out)), mode=mode)
    simulation.place((0, 0, 50))
    simulation.step(Sticks(throttle=0.5, **{stick: 0.5}), 120)
    turned = simulation.state.attitude[:3] * sign
    assert turned[axis] > 0.01
    assert turned[axis] > 10 * np.abs(np.delete(turned, axis)).max()
