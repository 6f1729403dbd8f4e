"""Vehicles against closed forms, and every one that ships against its map."""

import math
from itertools import product

import numpy as np
import pytest

from dronesim.course.course import build_course
from dronesim.course.maps import load_map, map_ids
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.course.vehicles import Vehicle

CRATE = (Placed(kind=Kind.BOX, position=(0, 0, 0.5), size=(4, 2, 1)),)
RADIUS, GRIP = 20.0, 5.0
CIRCLE = tuple((RADIUS * math.cos(a), RADIUS * math.sin(a), 0.0) for a in np.linspace(0, math.tau, 120, endpoint=False))
SHIPPED = [(map_id, vehicle) for map_id in map_ids() for vehicle in load_map(map_id).vehicles]
every_vehicle = pytest.mark.parametrize(("map_id", "vehicle"), SHIPPED, ids=[vehicle.name for _, vehicle in SHIPPED])


def circling(**more):
    return Vehicle("Crate", CIRCLE, CRATE, top_speed=50, grip=GRIP, **more)


def lap(vehicle, step=0.05):
    return [vehicle.pose(seconds) for seconds in np.arange(0, vehicle.lap_seconds + 1, step)]


def test_several_maps_have_a_vehicle():
    assert {map_id for map_id, _ in SHIPPED} == {"factory", "field", "port"}


def test_on_a_circle_it_drives_as_fast_as_its_grip_allows():
    vehicle, speed = circling(), math.sqrt(GRIP * RADIUS)
    pose = vehicle.pose(vehicle.lap_seconds / 4)

    assert vehicle.lap_seconds == pytest.approx(math.tau * RADIUS / speed, rel=0.01)
    assert pose.position == pytest.approx((0, RADIUS, 0), abs=0.1)
    assert pose.velocity == pytest.approx((-speed, 0, 0), abs=0.15)
    assert pose.axes[:, 0] == pytest.approx((-1, 0, 0), abs=0.01)
    assert pose.yaw_rate == pytest.approx(speed / RADIUS, rel=0.03)


def test_it_drifts_and_banks_into_a_corner():
    axes = circling(drift=30, bank=10).pose(0).axes  # It is at +x, going towards +y.

    assert math.degrees(math.atan2(axes[1, 0], axes[0, 0])) == pytest.approx(120, abs=0.6)
    assert math.degrees(math.asin(axes[2, 1])) == pytest.approx(-10, abs=0.3)  # Its left is down.


def test_its_pose_depends_on_the_time_alone():
    vehicle = circling()
    later = vehicle.pose(3 + 1000 * vehicle.lap_seconds).position

    assert later == pytest.approx(circling().pose(3).position, abs=1e-6)
    assert vehicle.pose(-1e-20).position == pytest.approx(vehicle.pose(0).position, abs=1e-6)


@pytest.mark.parametrize(
    ("centre", "normal", "depth"),
    [((2.1, 0, 0.5), (1, 0, 0), 0.1), ((1, -1.15, 0.5), (0, -1, 0), 0.05), ((-1, 0, 0.9), (0, 0, 1), 0.3)],
)
def test_a_sphere_touches_its_nearest_face_which_moves_with_it(centre, normal, depth):
    vehicle = circling()
    pose = vehicle.pose(2)
    contact = vehicle.contact(2, pose.position + pose.axes @ centre, 0.2)

    assert contact.normal == pytest.approx(pose.axes @ normal, abs=1e-6)
    assert contact.depth == pytest.approx(depth)
    # On a circle, all of it turns about the circle's middle.
    assert contact.velocity == pytest.approx(np.cross((0, 0, math.sqrt(GRIP / RADIUS)), contact.point), abs=0.15)
    assert vehicle.contact(2, pose.position + pose.axes @ (2.21, 0, 0.5), 0.2) is None
    assert vehicle.contact(5, pose.position + pose.axes @ centre, 0.2) is None


@every_vehicle
def test_a_vehicle_stays_on_the_ground_or_the_water(map_id, vehicle):
    course = build_course(Track(map=map_id))
    places, water = np.array([pose.position for pose in lap(vehicle)]), course.map.ground.water_level
    surface = np.maximum(course.terrain.height(places[:, 0], places[:, 1]), -np.inf if water is None else water)

    assert np.abs(places[:, 2] - surface).max() < 0.03


@every_vehicle
def test_a_vehicle_clears_the_scenery_and_the_spawn(map_id, vehicle):
    course, pieces, spacing = build_course(Track(map=map_id)), vehicle.parked, 0.3
    reach = np.einsum("nij,nj->ni", np.abs(pieces["axes"]), pieces["half"])
    low, high = (pieces["position"] - reach).min(axis=0), (pieces["position"] + reach).max(axis=0)
    low[2] = 0.9  # Balls on this grid overlap, and those of its lowest layer are just clear of the ground.
    grid = np.array(
        list(product(*(np.linspace(a, b, math.ceil((b - a) / spacing) + 1) for a, b in zip(low, high, strict=True))))
    )
    poses = lap(vehicle, 0.1)
    rooms = [course.solids.clearance(pose.position + grid @ pose.axes.T, 1.0).min() for pose in poses]

    assert min(rooms) > spacing, poses[np.argmin(rooms)].position
    assert min(math.dist(pose.position, course.map.spawn.position) for pose in poses) > vehicle.reach + 2


@every_vehicle
def test_a_vehicle_slows_for_corners_and_never_jumps(map_id, vehicle):
    step = 0.05
    poses = lap(vehicle, step)
    places, velocities = np.array([pose.position for pose in poses]), np.array([pose.velocity for pose in poses])
    speeds = np.linalg.norm(velocities, axis=1)

    assert speeds.min() < 0.7 * speeds.max() <= 0.7 * vehicle.top_speed + 1e-6
    assert np.diff(places, axis=0) / step == pytest.approx((velocities[1:] + velocities[:-1]) / 2, abs=0.3)
    assert np.linalg.norm(velocities[10:] - velocities[:-10], axis=1).max() / (10 * step) < 1.5 * vehicle.grip
    assert max(abs(pose.yaw_rate) for pose in poses) < 2.5
