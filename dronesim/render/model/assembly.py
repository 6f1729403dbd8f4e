"""Puts each part's surfaces where the layout has its mass."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dronesim.course.convex import MATERIAL_CODES, Material
from dronesim.garage.build import BuiltDrone, Colors
from dronesim.garage.catalogue import parts_of, shipped_parts
from dronesim.garage.drone import Drone
from dronesim.garage.layout import Layout, Role, lay_out
from dronesim.garage.parts import INCH, FramePart, Kit, Part, PartKind, PartSide
from dronesim.maths import Floats, Vector, unit
from dronesim.render.drone_model import ACCENT, LED, camera_mount, drone_pieces
from dronesim.render.meshes import shape_mesh
from dronesim.render.model import electronics
from dronesim.render.model.battery import battery
from dronesim.render.model.frame import frame
from dronesim.render.model.mesh import GLOW, METAL, SATIN, WOVEN, Mesh, Surface, join
from dronesim.render.model.rotors import motor, propeller
from dronesim.render.model.shapes import placed

PROPS_IN = (-1.0, 1.0, 1.0, -1.0)  # In the motors' order; 1 is anticlockwise seen from above.
RESTING_ANGLES = (0.3, 1.1, 1.8, 0.7)
_FINISHES = {Material.METAL: METAL, Material.GLOW: GLOW, Material.CARBON: WOVEN}


class Blades(NamedTuple):
    """A drone's four propellers."""

    radius: float
    pitch: float
    chord: float
    number: int
    senses: tuple[float, ...]
    colors: tuple[str, ...]


def blades_of(drone: Drone) -> Blades:
    if isinstance(drone, BuiltDrone):
        blades = _kit_blades(drone.kit, drone.build.colors)
    else:
        radius = drone.propeller.radius
        blades = Blades(radius, 1.7 * radius, 0.22 * radius, 3, PROPS_IN, (LED, ACCENT) * 2)
    return blades._replace(senses=rotor_senses(drone))


def rotor_senses(drone: Drone) -> tuple[float, ...]:
    return tuple(-sense for sense in PROPS_IN) if drone.tune.yaw_motors_reversed else PROPS_IN


def drone_mesh(drone: Drone) -> Mesh:
    """A drone's mesh, in the body frame. The propellers come last, in the motors' order."""
    if isinstance(drone, BuiltDrone):
        groups = _fixed_parts(drone.kit, drone.layout, drone.build.colors, drone.camera_tilt)
    else:
        groups = {PartKind.FRAME: _generic_body(drone)}
    return join(groups | {PartKind.PROPELLER: _propellers(blades_of(drone), drone.body.rotor_positions)})


def lens_front(drone: Drone) -> Floats:
    """The point just ahead of the lens in a drone's mesh, from which no part of its camera can be seen."""
    if isinstance(drone, BuiltDrone):
        camera = drone.layout.of(Role.CAMERA)[0]
        (x, y, z), reach = camera.centre, camera.size[0] * electronics.barrel_reach(drone.kit.camera)
    else:
        (x, y, z), reach = camera_mount(drone)
    tilt = math.radians(drone.camera_tilt)
    return np.array([x + 1.1 * reach * math.cos(tilt), y, z + 1.1 * reach * math.sin(tilt)])


def part_mesh(part: Part) -> Mesh:
    """The mesh of one part, as it would be on a drone that it fits."""
    kit = _host(part)
    layout = lay_out(kit)
    if part.kind is PartKind.PROPELLER:
        return join({part.kind: _propellers(_kit_blades(kit, Colors()), [(0, 0, 0)])})
    if part.kind is PartKind.MOTOR:
        hub = 0.2 * layout.of(Role.MOTOR)[0].size[2]
        return join({part.kind: motor(kit.motor, layout.of(Role.MOTOR)[0].size, hub)})
    return join({part.kind: _fixed_parts(kit, layout, Colors(trim=part.look), 15)[part.kind]})


def _host(part: Part) -> Kit:
    """Shipped parts around this one, chosen only so that the layout gives it a likely size."""
    shelves = {kind: [part] if kind is part.kind else parts_of(shipped_parts(), kind) for kind in PartKind}
    kit = Kit(*(shelf[len(shelf) // 2] for shelf in shelves.values()))  # type: ignore[arg-type]
    if isinstance(part, FramePart):
        motors = (each for each in shelves[PartKind.MOTOR] if getattr(each, "mount", None) in part.motor_mounts)
        return kit._replace(motor=next(motors, kit.motor))  # type: ignore[arg-type]
    return kit


def _kit_blades(kit: Kit, colors: Colors) -> Blades:
    part = kit.propeller
    pair = colors.rear_propellers or part.look, colors.front_propellers or part.look
    return Blades(part.diameter / 2, part.pitch_in * INCH, part.chord_mm / 1000, part.blades, PROPS_IN, pair * 2)


def _propellers(blades: Blades, hubs: Iterable[Vector]) -> Iterator[Surface]:
    for hub, sense, color, angle in zip(hubs, blades.senses, blades.colors, RESTING_ANGLES, strict=False):
        for surface in propeller(blades.radius, blades.pitch, blades.chord, blades.number, sense, color):
            yield surface._replace(grid=placed(surface.grid, hub, yaw=angle))


def _fixed_parts(kit: Kit, layout: Layout, colors: Colors, camera_tilt: float) -> dict[PartKind, Iterable[Surface]]:
    size = {lump.role: lump.size for lump in layout.lumps}
    trim, hanging = colors.trim or kit.frame.look, 1 if kit.frame.battery_side is PartSide.BOTTOM else -1
    tail = size[Role.BODY][0] / 2 + layout.of(Role.VIDEO_TRANSMITTER)[0].centre[0] - layout.of(Role.BODY)[0].centre[0]
    loose = {
        Role.BATTERY: battery(kit.battery, size[Role.BATTERY], hanging, trim),
        Role.MOTOR: motor(kit.motor, size[Role.MOTOR], size[Role.PROPELLER][2]),
        Role.CAMERA: electronics.camera(kit.camera, size[Role.CAMERA], math.radians(camera_tilt)),
        Role.ESC: electronics.esc(kit.esc, size[Role.ESC]),
        Role.FLIGHT_CONTROLLER: electronics.flight_controller(kit.flight_controller, size[Role.FLIGHT_CONTROLLER]),
        Role.VIDEO_TRANSMITTER: electronics.video_transmitter(
            kit.video_transmitter, size[Role.VIDEO_TRANSMITTER], tail, trim
        ),
    }
    mounted = {PartKind(role): _at_each(surfaces, layout, role) for role, surfaces in loose.items()}
    return {PartKind.FRAME: frame(kit.frame, layout, trim, colors.lights or LED), **mounted}


def _at_each(surfaces: Iterable[Surface], layout: Layout, role: Role) -> Iterator[Surface]:
    centres = [lump.centre for lump in layout.of(role)]
    for surface in surfaces:
        for centre in centres:
            yield surface._replace(grid=placed(surface.grid, centre))


def _generic_body(drone: Drone) -> Iterator[Surface]:
    """A body for a drone that is given by coefficients."""
    finishes = {MATERIAL_CODES[material]: finish for material, finish in _FINISHES.items()}
    for piece in drone_pieces(drone):
        rows = shape_mesh(int(piece["shape"]), 0)
        points = piece["position"] + (rows[:, :3] * piece["half"]) @ piece["axes"].T
        corners = np.hstack([points, unit((rows[:, 3:6] / piece["half"]) @ piece["axes"].T)]).reshape(-1, 3, 6)
        color = "#" + bytes(np.round(255 * piece["color"]).astype(np.uint8)).hex()
        # Each triangle is a pair of rows. Their ends are repeated, so that what joins two triangles has no area.
        grid = corners[:, [[0, 0], [0, 1], [2, 2]]].reshape(-1, 2, 6)
        yield Surface(grid, color, finishes.get(int(piece["material"]), SATIN))
