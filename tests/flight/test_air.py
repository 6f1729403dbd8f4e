import numpy as np
import pytest
from msgspec.structs import replace

from dronesim.flight.airframe import Propeller
from dronesim.flight.gains import AIR_DENSITY
from dronesim.garage.files import load_drone
from tests.flight.rig import Rig
from tools.fit_neurobem import errors, fit, read_flights, rms

NEUROBEM = load_drone("neurobem")
STILL = [0, 0, 0]


@pytest.fixture(scope="module")
def flights(shared_data):
    return list(read_flights(shared_data / "neurobem").values())


@pytest.fixture(scope="module")
def directions():
    points = np.vstack([np.eye(3), -np.eye(3), np.random.default_rng(0).normal(size=(2000, 3))])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.fixture(params=["neurobem", "racer-5"])
def drone(request):
    return load_drone(request.param)


def test_neurobem_predicts_the_force_of_real_flights(flights):
    assert len(flights) == 4
    assert rms(errors(NEUROBEM, flights)) <= 0.51


def test_the_shipped_coefficients_are_the_fit(flights):
    fitted, shipped = fit(NEUROBEM, flights).propeller, NEUROBEM.propeller
    defaults = Propeller(shipped.radius, shipped.thrust, shipped.torque, shipped.drag)
    assert (shipped.thrust, shipped.drag) == pytest.approx((fitted.thrust, fitted.drag), rel=0.01)
    for propeller in (shipped, defaults):
        assert replace(propeller, zero_thrust_advance=0.127) == shipped
    assert (shipped.lift, shipped.heave, shipped.ram) == pytest.approx((fitted.lift, fitted.heave, fitted.ram), 0.02)


def test_neurobem_has_its_published_motors():
    assert NEUROBEM.steady_speed(1.0) == pytest.approx(2800, rel=0.02)
    assert NEUROBEM.motor_lag(NEUROBEM.hover_speed) == pytest.approx(0.033, rel=0.02)


def test_thrust_ends_where_the_propeller_screws_through_the_air_at_its_pitch():
    climb = 2000 / (2 * np.pi) * 0.127
    force = NEUROBEM.body_force([2000] * 4, [0, 0, climb], STILL)[0]
    assert force == pytest.approx([0, 0, -NEUROBEM.body.drag[2] * climb**2], abs=1e-3)


@pytest.mark.parametrize("speed", [0.1, 10, 60])
def test_stopped_rotors_only_take_energy(drone, directions, speed):
    force = drone.body_force([0] * 4, speed * directions, STILL)
    assert (force * directions <= 0).all()
    assert (np.sum(force * directions, axis=1) < 0).all()


@pytest.mark.parametrize("rotors", [0, 300, 1100, 2800])
def test_at_60_m_s_the_air_resists_with_a_bounded_force(drone, directions, rotors):
    at_rest = drone.body_force([rotors] * 4, STILL, STILL)
    from_motion = drone.body_force([rotors] * 4, 60 * directions, STILL) - at_rest
    assert (np.sum(from_motion * directions, axis=1) < 0).all()
    assert (from_motion[:, :2] * directions[:, :2] <= 0).all()
    # No more than four solid discs and the frame would feel, at a drag coefficient of 1.5.
    solid = 0.5 * AIR_DENSITY * 1.5 * 4 * np.pi * drone.propeller.radius**2 + max(drone.body.drag)
    assert np.linalg.norm(from_motion, axis=1).max() < solid * 60**2


def test_edgewise_flight_adds_a_bounded_share_of_thrust(drone):
    thrust = drone.body_force([1100] * 4, [[speed, 0, 0] for speed in (0, 10, 30, 60)], STILL)[:, 2]
    assert (np.diff(thrust) > 0).all()
    assert thrust[-1] < 1.4 * thrust[0]


def test_the_air_never_gives_more_power_than_the_shafts_put_in(drone, directions):
    rig = Rig(airframe=drone)
    for velocity in directions[:300] * np.random.default_rng(1).uniform(1, 60, (300, 1)):
        rig.block["velocity"], rig.block["rotor_speed"], rig.block["mean_speed"] = velocity[:, None], 2500, 2500
        rig.block["tick"] = 1  # Between the updates of prop wash.
        rig.run()
        assert rig["force"] @ velocity < rig["air_torque"].sum() * 2500


def test_rolling_and_pitching_are_damped(drone):
    rig = Rig(airframe=drone).run(300)
    assert (np.sign(rig.run(gyro=(300, -300, 300))["torque"]) == [-1, 1, -1]).all()


@pytest.mark.parametrize(
    "arguments", [([1, 2, 3], STILL, STILL), ([np.nan] * 4, STILL, STILL), (np.ones((2, 4)), np.ones((3, 3)), STILL)]
)
def test_body_force_refuses_misshapen_input(arguments):
    with pytest.raises(ValueError, match=r"shape|rows"):
        NEUROBEM.body_force(*arguments)
