"""Draws a course and the drones on it."""

import moderngl
from numpy.typing import ArrayLike

from dronesim.camera.view import View
from dronesim.course.course import Course
from dronesim.render.frame import Frame
from dronesim.render.lens import Size, project
from dronesim.render.quality import Quality


class Renderer:
    def __init__(self, context: moderngl.Context, quality: Quality) -> None:
        self.context, self.quality = context, quality
        self._sky = [0.0, 0.0, 0.0]

    def set_course(self, course: Course) -> None:
        self._sky = [byte / 255 for byte in bytes.fromhex(course.map.light.zenith[1:])]

    def draw(self, target: moderngl.Framebuffer, size: Size, frame: Frame) -> None:
        target.use()
        target.viewport = (0, 0, *size)
        target.clear(self._sky[0], self._sky[1], self._sky[2], 1.0)

    def project(self, view: View, size: Size, point: ArrayLike) -> tuple[float, float, bool]:
        return project(view, size, point)

    def release(self) -> None:
        """Free what was made on the graphics card."""
