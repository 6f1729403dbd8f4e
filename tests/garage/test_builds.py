from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import InputError, Simulation, Sticks, load_drone
from dronesim.garage.build import assemble
from dronesim.garage.figures import USABLE_CHARGE, figures_of
from dronesim.garage.layout import SUNDRIES, Layout, Lump, Role
from tools import racer_figures as flown
from tools.part_checks import flying_faults, maker_errors, random_builds

RACER = load_drone("racer-5")
# Mass in grams, thrust to weight, top speed and hover throttle of real drones of each class.
RANGES = {
    "whoop-65": ((24, 32), (3, 5.5), (12, 18), (0.30, 0.40)),
    "toothpick-3": ((180, 280), (5, 8), (28, 38), (0.25, 0.32)),
    "racer-5": ((480, 600), (9, 13), (42, 55), (0.15, 0.25)),
    "longrange-7": ((900, 1400), (5, 8), (35, 45), (0.25, 0.35)),
}


def swapped(drone=RACER, **parts):
    return assemble(replace(drone.build, parts=replace(drone.build.parts, **parts)))


def test_one_model_matches_the_makers_tables(shared_data):
    for what, errors in maker_errors(shared_data / "parts" / "maker_tables.csv").items():
        assert len(errors) >= 10
        assert np.median(np.abs(errors)) <= 0.1, what


@pytest.mark.parametrize("name", RANGES)
def test_stock_drones_fly_like_their_class_and_like_the_workbench_says(name):
    drone = load_drone(name)
    said, simulation = figures_of(drone), Simulation(drone)
    simulation.place((0, 0, 100))
    simulation.step(Sticks(throttle=1), 200)
    thrust = drone.body_force(simulation.state.rotor_speeds, (0, 0, 0), (0, 0, 0))[0, 2]
    measured = (drone.mass * 1000, thrust / drone.mass / 9.81, flown.top_speed(drone), flown.hover_throttle(drone))
    predicted = (said.mass * 1000, said.thrust_to_weight, said.top_speed, said.hover_throttle)
    assert predicted == approx(measured, 0.1)
    for values in (measured, predicted):
        assert [low <= value <= high for value, (low, high) in zip(values, RANGES[name], strict=True)] == [True] * 4


@pytest.mark.parametrize("name", RANGES)
def test_the_flight_time_is_how_long_it_hovers(name):
    drone = load_drone(name)
    small = replace(drone, battery=replace(drone.battery, capacity_mah=max(10, drone.battery.capacity_mah / 80)))
    simulation = Simulation(small, mode="althold")
    simulation.place((0, 0, 100))
    while simulation.state.charge_used < USABLE_CHARGE:
        simulation.step(Sticks(throttle=0.5), 50)
    assert figures_of(small).hover_seconds == approx(simulation.state.time, 0.02)
    assert simulation.state.position[2] == approx(100, abs=0.1)


def test_random_legal_builds_fly_on_their_starting_tunes():
    drones = islice((drone for drone in random_builds(1) if drone.thrust_to_weight > 1.05), 60)
    assert [(drone.build.parts, faults) for drone in drones if (faults := flying_faults(drone))] == []


def test_the_flying_check_notices_a_tune_that_oscillates():
    assert flying_faults(RACER.with_tune(replace(RACER.tune, roll=replace(RACER.tune.roll, p=250, d=1, d_max=0))))


def test_inertia_is_that_of_boxes_about_the_centre_of_gravity():
    rod = Lump(Role.ARM, (0, 0, 2), (3, 0, 0), 4, yaw=np.pi / 2)
    assert Layout((rod,)).inertia == approx((4 * 9 / 12 + 4 * 4, 4 * 4, 4 * 9 / 12))
    assert sum(lump.mass * np.array(lump.centre) for lump in RACER.layout.lumps) == approx([0, 0, 0], abs=1e-12)
    assert RACER.mass == approx((1 + SUNDRIES) * sum(part.mass * part.kind.per_drone for part in RACER.kit))


def test_every_kind_of_part_matters():
    assert swapped(frame="lark-5-stretch").body.inertia[1] > swapped(frame="lark-5-stretch").body.inertia[0] * 1.2
    assert swapped(frame="tumbler-5").body.rotor_positions[0][2] < 0 < RACER.body.rotor_positions[0][2]
    assert swapped(motor="primer-2205-1750kv").thrust_to_weight < 0.85 * RACER.thrust_to_weight
    assert figures_of(swapped(propeller="wisp-5.1x3.1x3")).top_speed < 0.9 * figures_of(RACER).top_speed
    assert figures_of(swapped(battery="surge-6s-550")).hover_seconds < 0.7 * figures_of(RACER).hover_seconds
    assert "limit of 30 A" in figures_of(swapped(esc="primer-30a-20")).warnings[0]
    assert swapped(flight_controller="slate-basic").body.gyro_noise_deg_s > 2 * RACER.body.gyro_noise_deg_s
    video = swapped(camera="prism-micro-wide", video_transmitter="beam-mini").video
    assert (video.fov_degrees, video.delay_ms, video.range_m, video.digital) == (150, 26, 1500, True)


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"propeller": "samara-7x4x3"}, "7-inch propeller is too big for this frame"),
        ({"propeller": "samara-4x3x3"}, "1.5 mm hole, and the motor a 5 mm shaft"),
        ({"motor": "torsion-2207-2550kv"}, "6S battery would burn this motor"),
        ({"motor": "drover-2807-1300kv"}, "motor has a 19mm mount; this frame takes 12mm or 16mm"),
        ({"battery": "sprite-2s-450"}, "ESC runs on 3–6S, not 2S"),
        ({"battery": "sprite-6s-3300"}, "battery is too big"),
        ({"camera": "prism-micro"}, "camera is digital and the video transmitter analogue"),
        ({"camera": "lark-5"}, "parts, camera: no camera has the id 'lark-5'"),
    ],
)
def test_parts_that_do_not_fit_are_refused_with_the_reason(parts, reason):
    with pytest.raises(InputError, match=reason):
        swapped(**parts)


def test_a_build_that_can_barely_lift_itself_is_flagged():
    feeble = swapped(load_drone("toothpick-3"), propeller="samara-1.6x1.5x3")
    assert "barely lift" in figures_of(feeble).warnings[0]
    assert "cannot lift" in figures_of(swapped(feeble, battery="sprite-2s-450")).warnings[0]
    assert not any(figures_of(load_drone(name)).warnings for name in (*RANGES, "freestyle-5", "trainer"))
