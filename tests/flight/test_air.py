import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Simulation
from dronesim.flight.airframe import Propeller
from dronesim.flight.gains import AIR_DENSITY
from dronesim.flight.tune import Tune
from dronesim.garage.files import load_drone
from tests.flight.rig import Rig
from tools.fit_real_flights import STARTS, fit, left_out, scores
from tools.real_flights import read_flights

NEUROBEM = load_drone("neurobem")
STILL = [0, 0, 0]


@pytest.fixture(scope="module")
def directions():
    points = np.vstack([np.eye(3), -np.eye(3), np.random.default_rng(0).normal(size=(2000, 3))])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.fixture(params=["neurobem", "racer-5"])
def drone(request):
    return load_drone(request.param)


@pytest.mark.parametrize(("name", "count", "newtons"), [("neurobem", 4, 0.535), ("crazyflie", 3, 0.017)])
def test_real_flights_are_predicted_when_left_out_of_the_fit(shared_data, name, count, newtons):
    flights = list(read_flights(shared_data / name).values())
    force, turning = scores(left_out(load_drone(name), STARTS[name], flights))
    assert len(flights) == count
    assert force <= newtons
    assert (turning[:2] <= 0.75).all()


@pytest.mark.parametrize("name", STARTS)
def test_the_shipped_coefficients_are_the_fit(shared_data, name):
    shipped = load_drone(name)
    fitted = fit(shipped, STARTS[name], list(read_flights(shared_data / name).values()))
    for figure in (*STARTS[name].propeller, "moment"):
        assert getattr(shipped.propeller, figure) == pytest.approx(getattr(fitted.propeller, figure), rel=0.01)
    assert shipped.body.inertia == pytest.approx(fitted.body.inertia, rel=0.01)


def test_a_propellers_defaults_are_neurobems():
    shipped = NEUROBEM.propeller
    assert Propeller(shipped.radius, shipped.thrust, shipped.torque, shipped.drag, 0.127) == shipped


@pytest.mark.parametrize("name", ["neurobem", "racer-5", "whoop-65", "longrange-7"])
@pytest.mark.parametrize("axis", [0, 1])
def test_edgewise_flow_lifts_the_upwind_side_by_the_measured_moment(name, axis):
    drone = load_drone(name)
    rotors, radius, wind = [drone.hover_speed] * 4, drone.propeller.radius, 8 * np.eye(3)[1 - axis]
    downwash = np.sqrt(drone.mass * 9.81 / (8 * AIR_DENSITY * np.pi * radius**2))
    # The mean of the two directions takes away what an off-centre battery gives.
    moment = (
        np.diff(drone.angular_acceleration(rotors, [-wind, wind], STILL)[:, axis])[0] / 2 * drone.body.inertia[axis]
    )
    thrust = drone.body_force(rotors, wind, STILL)[0, 2]
    assert moment == pytest.approx((0.26, -0.35)[axis] * radius * thrust * 8 / np.hypot(8, downwash), rel=0.001)


def test_angular_acceleration_is_what_a_simulation_flies(drone):
    drone = replace(drone, propeller=replace(drone.propeller, wash=0))
    simulation = Simulation(drone)
    simulation.place((0, 0, 500), (9, -5, 0), body_rates=(2, -1, 3))
    simulation.drive([0.33, 0.3, 0.31, 0.29], 400)  # Long enough for the rotors to be steady.
    before = simulation.state
    simulation.drive([0.33, 0.3, 0.31, 0.29])
    predicted = drone.angular_acceleration(before.rotor_speeds, before.velocity @ before.axes, before.body_rates)[0]
    flown = 1000 * (simulation.state.body_rates - before.body_rates)
    assert np.linalg.norm(flown - predicted) < 0.03 * np.linalg.norm(flown)


def test_reversed_motors_reverse_the_yaw(drone):
    usual, rotors = drone.with_tune(Tune()), [1200, 1000, 1000, 1200]
    reversed_ = drone.with_tune(Tune(yaw_motors_reversed=True))
    yaws = [each.angular_acceleration(rotors, STILL, STILL)[0, 2] for each in (usual, reversed_)]
    torque = 2 * drone.propeller.torque * (1200**2 - 1000**2)
    assert np.multiply(yaws, drone.body.inertia[2]) == pytest.approx([torque, -torque], rel=1e-4)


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
def test_misshapen_input_is_refused(arguments):
    for probe in (NEUROBEM.body_force, NEUROBEM.angular_acceleration):
        with pytest.raises(ValueError, match=r"shape|rows"):
            probe(*arguments)


@pytest.mark.parametrize(
    ("fitted", "airspeed", "levers"),
    [
        ({"twist": (0.04, 0, 0, 0.04)}, (0, 0, 0), (0, 0, 0.02)),
        ({"weathervane": 0.1}, (0, 1, 0), (0, 0, 0.1 / 2**0.5)),
        ({"wake": (0.3, 0.6, 0.9)}, (1, 1, 0), (0.1, -0.2, -0.3)),
        ({"wake": (0.3, 0.6, 0.9)}, (1, 0, 0), (0, 0, 0)),
        ({"moment_fade": 0.3}, (1, 0, 1), (0, 0.3 / 6**0.5, 0)),
    ],
)
def test_a_twins_own_moments_are_its_thrust_on_their_levers(fitted, airspeed, levers):
    """Airspeeds are in downwashes, and levers in radii."""
    plain, radius = NEUROBEM, NEUROBEM.propeller.radius
    twin, weight = replace(plain, propeller=replace(plain.propeller, **fitted)), plain.mass * 9.81
    downwash = np.sqrt(weight / (8 * AIR_DENSITY * np.pi * radius**2))
    ours, theirs = (
        drone.angular_acceleration([plain.hover_speed] * 4, downwash * np.array(airspeed), STILL)[0]
        for drone in (twin, plain)
    )
    assert (ours - theirs) * plain.body.inertia / (weight * radius) == pytest.approx(levers, abs=1e-4)


def test_a_motor_with_a_fifth_more_lag_starts_a_fifth_slower():
    airframe = replace(NEUROBEM, motor=replace(NEUROBEM.motor, lag_factors=(1.2, 1, 1, 1)))
    speeds = Rig(airframe=airframe).run(1, throttle=0.3)["rotor_speed"]
    assert speeds[1:] / speeds[0] == pytest.approx([1.2] * 3, rel=1e-3)
