"""The picture that a map's open water mirrors."""

import moderngl
import numpy as np

from dronesim.camera.view import View
from dronesim.render.device import Device, Unit

SIZE = (640, 360)  # Whatever the window's size and shape: ripples blur it.


class Mirror:
    def __init__(self, device: Device, level: float) -> None:
        context, self.level = device.context, level
        self._picture = device.own(context.texture(SIZE, 4))
        self._picture.repeat_x = self._picture.repeat_y = False
        self._target: moderngl.Framebuffer = device.own(
            context.framebuffer([self._picture], device.own(context.depth_renderbuffer(SIZE)))
        )

    def begin(self, view: View, background: list[float]) -> View:
        """Start a picture, and return the view to draw it from. Its left and right are swapped."""
        self._target.use()
        red, green, blue = background
        self._target.clear(red, green, blue)
        flip = np.array([1.0, 1.0, -1.0])
        position = view.position * flip + (0, 0, 2 * self.level)
        return View(position, view.axes * flip[:, None] * (1, -1, 1), view.fov_degrees)

    def bind(self) -> None:
        self._picture.use(Unit.MIRROR)
