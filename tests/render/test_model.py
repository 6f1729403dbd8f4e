from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Simulation, Sticks
from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.files import load_drone
from dronesim.garage.layout import Role
from dronesim.garage.parts import PartKind
from dronesim.render.model import shapes
from dronesim.render.model.assembly import drone_mesh, part_mesh, rotor_senses
from dronesim.render.model.mesh import Surface, join
from dronesim.render.model.rotors import propeller
from tools.part_checks import random_builds


def one(*surfaces):
    return join({PartKind.FRAME: surfaces})


@pytest.mark.parametrize(
    ("grid", "volume"),
    [
        (shapes.drum(2, -1, 2, sides=200), 12 * np.pi),
        (shapes.placed(shapes.block((1, 2, 3), 0.01), (4, 5, 6), yaw=1, pitch=2, roll=3), 6),
        (shapes.plate([(0, 0), (4, 0), (0, 3)], 1, 0, 2, steps=40), 2 * (6 + 12 + np.pi)),
    ],
)
def test_shapes_are_closed_and_face_outward(grid, volume):
    mesh = one(Surface(grid, "#ffffff"))

    assert np.linalg.det(mesh.vertices[mesh.triangles, :3]).sum() / 6 == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize("drone", list(islice(random_builds(1), 6)), ids=lambda drone: drone.kit.frame.id)
def test_parts_are_drawn_where_their_mass_is(drone):
    mesh, pack = drone_mesh(drone), drone.layout.of(Role.BATTERY)[0]

    assert set(mesh.spans) == set(PartKind)
    assert np.isfinite(mesh.vertices).all()
    assert mesh.points(PartKind.BATTERY)[:, 0].max() == pytest.approx(pack.centre[0] + pack.size[0] / 2, abs=1e-5)
    assert mesh.vertices[:, 2].min() == pytest.approx(-drone.body.bottom, abs=0.003)
    quarters = mesh.vertices[mesh.triangles[mesh.spans[PartKind.PROPELLER]], :2].reshape(4, -1, 2)
    for blades, hub in zip(quarters, drone.body.rotor_positions, strict=True):
        assert np.linalg.norm(blades - hub[:2], axis=1).max() == pytest.approx(drone.propeller.radius, rel=0.01)
        assert np.linalg.norm(mesh.points(PartKind.MOTOR) - hub, axis=1).min() < 0.005


@pytest.mark.parametrize("sense", [1, -1])
def test_a_blade_lies_on_the_helix_of_its_pitch_and_leads_with_its_high_edge(sense):
    _, blade, *others = propeller(radius=0.06, pitch=0.11, chord=0.012, blades=4, sense=sense, color="#ffffff")

    section = blade.grid[5, :, :3]
    leading, trailing = section[(sense * section[:, 1]).argmax()], section[(sense * section[:, 1]).argmin()]
    x, (_, across, rise) = leading[0], leading - trailing
    assert len(others) == 3
    assert 2 * np.pi * x * rise / (sense * across) == pytest.approx(0.11)


@pytest.mark.parametrize("props_out", [False, True])
def test_the_propellers_that_speed_up_to_yaw_right_are_drawn_turning_left(props_out):
    drone = load_drone("racer-5")
    drone = drone.with_tune(replace(drone.tune, yaw_motors_reversed=props_out))
    simulation = Simulation(drone)
    simulation.place(position=(0, 0, 10))

    simulation.step(Sticks(yaw=0.6, throttle=0.3), ticks=30)

    speeds = simulation.state.rotor_speeds
    assert simulation.state.body_rates[2] < 0
    assert tuple(np.sign(speeds - speeds.mean())) == rotor_senses(drone)


def test_every_shipped_part_has_a_model_of_its_own():
    for part in shipped_parts().values():
        mesh = part_mesh(part)
        assert np.isfinite(mesh.vertices).all(), part.id
        assert 0.005 < np.ptp(mesh.points(part.kind), axis=0).max() < 0.35, part.id
