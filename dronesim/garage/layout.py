"""Where each part sits. Mass, inertia, drag and the drawn model all come from this one arrangement."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from dronesim.garage.parts import Guard, Kit, PartSide
from dronesim.maths import Vector

SUNDRIES = 0.08  # Wire, solder, screws, strap and receiver, as a share of the parts' mass.
BATTERY_TRAVEL = 0.25  # Share of the body's length by which the pack can slide to balance the drone.
HALF_DENSITY = 0.6
# Of the summed outlines along x, y and z. Blunt parts have about 1.1, but they shelter one another.
DRAG_COEFFICIENTS = (1.0, 0.95, 0.85)
_CORNERS = ((-1, -1), (1, -1), (-1, 1), (1, 1))


class Role(StrEnum):
    BODY = "body"
    ARM = "arm"
    DUCT = "duct"
    MOTOR = "motor"
    PROPELLER = "propeller"
    BATTERY = "battery"
    ESC = "esc"
    FLIGHT_CONTROLLER = "flight_controller"
    CAMERA = "camera"
    VIDEO_TRANSMITTER = "video_transmitter"


_IN_THE_WIND = (Role.BODY, Role.ARM, Role.DUCT, Role.MOTOR, Role.BATTERY)


@dataclass(frozen=True, slots=True)
class Lump:
    """A box of even density, turned by `yaw` radians."""

    role: Role
    centre: Vector
    size: Vector
    mass: float
    yaw: float = 0.0

    @property
    def spread(self) -> NDArray[np.float64]:
        """The mean square of its mass's distance from its centre, along each body axis."""
        x, y, z = np.square(self.size) / 12
        turned = math.sin(self.yaw) ** 2
        return np.array([x + (y - x) * turned, y + (x - y) * turned, z])

    @property
    def outline(self) -> Vector:
        """Its area seen along each body axis. The air goes straight through a duct."""
        x, y, z = self.size
        cos, sin = abs(math.cos(self.yaw)), abs(math.sin(self.yaw))
        return (x * sin + y * cos) * z, (x * cos + y * sin) * z, x * y * (0.1 if self.role is Role.DUCT else 1)


@dataclass(frozen=True, slots=True)
class Layout:
    """The place of every part of a drone.

    The origin is the centre of gravity. Arms, ducts, motors and propellers are each in the motors' order.
    """

    lumps: tuple[Lump, ...]

    def of(self, role: Role) -> list[Lump]:
        return [lump for lump in self.lumps if lump.role is role]

    @property
    def mass(self) -> float:
        return sum(lump.mass for lump in self.lumps)

    @property
    def inertia(self) -> Vector:
        moments = np.sum([lump.mass * (np.square(lump.centre) + lump.spread) for lump in self.lumps], axis=0)
        x, y, z = moments.tolist()
        return y + z, x + z, x + y

    @property
    def drag(self) -> Vector:
        areas = np.sum([lump.outline for lump in self.lumps if lump.role in _IN_THE_WIND], axis=0)
        x, y, z = (HALF_DENSITY * areas * DRAG_COEFFICIENTS).tolist()
        return x, y, z

    @property
    def extent(self) -> tuple[float, float]:
        """How far the drone reaches below and above its centre of gravity."""
        bottom = max(lump.size[2] / 2 - lump.centre[2] for lump in self.lumps)
        return bottom, max(lump.size[2] / 2 + lump.centre[2] for lump in self.lumps)


def lay_out(kit: Kit) -> Layout:
    """A drone's layout, built up from the deck, which is the top of the arms."""
    lumps = [*_corners(kit), *_fuselage(kit)]
    lumps.append(_battery(kit, sum(lump.mass * lump.centre[0] for lump in lumps)))
    masses, centres = np.array([lump.mass for lump in lumps]), np.array([lump.centre for lump in lumps])
    centres -= masses @ centres / masses.sum()
    placed = zip(lumps, centres.tolist(), strict=True)
    return Layout(tuple(replace(lump, centre=tuple(at), mass=lump.mass * (1 + SUNDRIES)) for lump, at in placed))


def _plate(kit: Kit) -> float:
    """The thickness of the arms."""
    return 0.4 * kit.frame.arm_width_mm / 1000


def _corners(kit: Kit) -> list[Lump]:
    frame, motor, propeller = kit[:3]
    reach, angle = frame.wheelbase_mm / 2000, math.atan2(1, frame.stretch)
    wide, tall = (
        1.25 * motor.stator_diameter_mm / 1000,
        (motor.stator_height_mm + 0.5 * motor.stator_diameter_mm) / 1000,
    )
    ducted, hub = frame.guard is Guard.DUCTED, 0.05 * propeller.diameter
    arm = (reach, frame.arm_width_mm / 1000, _plate(kit))
    lumps = []
    for ahead, left in _CORNERS:
        x, y = ahead * reach * math.cos(angle), left * reach * math.sin(angle)
        arm_mass = frame.mass * (0.05 if ducted else 0.12)
        lumps.append(Lump(Role.ARM, (x / 2, y / 2, -arm[2] / 2), arm, arm_mass, math.atan2(y, x)))
        lumps.append(Lump(Role.MOTOR, (x, y, tall / 2), (wide, wide, tall), motor.mass))
        blades = (propeller.diameter, propeller.diameter, hub)
        lumps.append(Lump(Role.PROPELLER, (x, y, tall + hub / 2), blades, propeller.mass))
        if ducted:
            across = frame.max_prop_in * 0.0254 * 1.06
            lumps.append(Lump(Role.DUCT, (x, y, tall + hub / 2), (across, across, 0.2 * across), frame.mass * 0.12))
    return lumps


def _fuselage(kit: Kit) -> list[Lump]:
    frame = kit.frame
    long, wide, tall = frame.body_length_mm / 1000, frame.body_width_mm / 1000, frame.body_height_mm / 1000
    board, eye = (0.85 * wide, 0.85 * wide, 0.2 * tall), min(0.75 * tall, 0.6 * wide)
    return [
        Lump(
            Role.BODY,
            (0, 0, tall / 2),
            (long, wide, tall),
            frame.mass * (0.32 if frame.guard is Guard.DUCTED else 0.52),
        ),
        Lump(Role.ESC, (0, 0, 0.25 * tall), board, kit.esc.mass),
        Lump(Role.FLIGHT_CONTROLLER, (0, 0, 0.6 * tall), board, kit.flight_controller.mass),
        Lump(Role.CAMERA, ((long - eye) / 2, 0, 0.55 * tall), (eye, eye, eye), kit.camera.mass),
        Lump(
            Role.VIDEO_TRANSMITTER,
            (-0.33 * long, 0, 0.55 * tall),
            (0.25 * long, *board[1:]),
            kit.video_transmitter.mass,
        ),
    ]


def _battery(kit: Kit, moment: float) -> Lump:
    """The battery, slid along the body, as a pilot does, to bring the centre of gravity to the middle."""
    frame, battery = kit.frame, kit.battery
    size = battery.length_mm / 1000, battery.width_mm / 1000, battery.height_mm / 1000
    travel = BATTERY_TRAVEL * frame.body_length_mm / 1000
    z = frame.body_height_mm / 1000 + size[2] / 2 if frame.battery_side is PartSide.TOP else -_plate(kit) - size[2] / 2
    return Lump(Role.BATTERY, (min(max(-moment / battery.mass, -travel), travel), 0, z), size, battery.mass)
