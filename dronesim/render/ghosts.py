"""Draws ghosts: drones of one tint that can be seen through."""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from dronesim.camera.view import smoothstep, span_of
from dronesim.maths import Floats
from dronesim.render.device import Device, write_uniform
from dronesim.render.drones import SMALLEST_SEEN, SQUARE, placement_of
from dronesim.render.frame import DroneSighting
from dronesim.render.model_cache import ModelCache

OPACITY = 0.85
GONE_WITHIN, WHOLE_BEYOND = 1.5, 4.5  # From the eye, in the drone's own spans.
GLOW_RADIUS = 0.012  # In half-widths of the picture. A ghost that would be smaller is marked by a glow of this size.


def presence(distance: float, span: float) -> float:
    """How strongly a ghost shows, 0..1. One on the pilot's own line would otherwise fill the picture."""
    return _ramp(distance / span, GONE_WITHIN, WHOLE_BEYOND)


class GhostPainter:
    def __init__(self, device: Device, detail: float) -> None:
        self._context, self._detail = device.context, detail
        self._body, discs, glow = (device.program("ghost", {"PART": part}) for part in range(3))
        self._models = device.own(ModelCache(device.context, self._body))
        square = device.buffer(SQUARE), "2f", "corner"
        self._discs, self._glow = device.mesh(discs, square), device.mesh(glow, square)

    def draw(self, ghosts: Sequence[DroneSighting], eye: Floats, slope: float) -> None:
        """Draw the ghosts. It needs blending, and comes last: it writes depth."""
        for ghost in sorted(ghosts, key=lambda each: -math.dist(eye, each.pose.position)):
            distance, span = math.dist(eye, ghost.pose.position), span_of(ghost.drone)
            if ghost.ghost is None or ghost.hidden or not (opacity := OPACITY * presence(distance, span)):
                continue
            placement, radius = placement_of(ghost).T, GLOW_RADIUS * slope * distance
            smallest = SMALLEST_SEEN * min(slope, 1.0) / self._detail * distance
            self._draw_body(ghost, placement, (*ghost.ghost, opacity), smallest)
            rotors = [(*position, ghost.drone.propeller.radius) for position in ghost.drone.body.rotor_positions]
            _write(self._discs.program, placement=placement, tint=(*ghost.ghost, opacity), rotors=rotors)
            self._discs.render(instances=4)
            if strength := _ramp(radius / span, 0.1, 0.4):
                # In front of the body, which would hide its middle.
                placement[3, :3] += span * (eye - ghost.pose.position) / distance
                _write(self._glow.program, placement=placement, tint=(*ghost.ghost, opacity * strength), radius=radius)
                self._glow.render()

    def _draw_body(self, ghost: DroneSighting, placement: Floats, tint: tuple[float, ...], smallest: float) -> None:
        """Draw one ghost's body.

        Its depth first, so that only the nearest surface is blended, and not every part behind it too.
        """
        model = self._models.model(ghost.drone)
        self._context.enable(moderngl.CULL_FACE)
        for colour in (np.zeros(4), tint):
            _write(self._body, placement=placement, tint=colour)
            model.draw_body(smallest)
        self._context.disable(moderngl.CULL_FACE)


def _write(program: moderngl.Program, **uniforms: object) -> None:
    for name, values in uniforms.items():
        write_uniform(program, name, np.asarray(values))


def _ramp(value: float, low: float, high: float) -> float:
    return smoothstep(min(max((value - low) / (high - low), 0.0), 1.0))
