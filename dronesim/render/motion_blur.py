"""Blur from the camera's own movement, worked out from the depth of each pixel."""

import math

import moderngl

from dronesim.camera.view import Sweep, span_of
from dronesim.render.blocks import NEAR
from dronesim.render.device import Device, Unit, write_uniform
from dronesim.render.frame import Frame

SHUTTER_SECONDS = 1 / 120  # The same streaks at any frame rate.
DEPTH_UNIT = max(Unit) + 1
_NOBODY = (0.0, 0.0, 1e4, 1e-3)


class MotionBlur:
    def __init__(self, device: Device) -> None:
        self._pass = device.screen_pass("motion_blur", {"NEAR": NEAR})
        self._pass.program["scene_depth"] = DEPTH_UNIT

    def draw(self, picture: moderngl.Texture, depth: moderngl.Texture, frame: Frame, sweep: Sweep) -> None:
        program, view = self._pass.program, frame.view
        picture.use(Unit.PICTURE)
        depth.use(DEPTH_UNIT)
        write_uniform(program, "turned", sweep.earlier.axes @ view.axes.T)
        write_uniform(program, "moved", view.position - sweep.earlier.position)
        write_uniform(program, "subject", _subject(frame))
        program["shutter"] = SHUTTER_SECONDS / sweep.seconds
        self._pass.render()


def _subject(frame: Frame) -> tuple[float, ...]:
    """The nearest drone that is drawn."""
    eye = frame.view.position
    seen = min((s for s in frame.drones if not s.hidden), key=lambda s: math.dist(s.pose.position, eye), default=None)
    return (*(seen.pose.position - eye), span_of(seen.drone) / 2) if seen else _NOBODY
