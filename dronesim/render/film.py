"""The buffers that a picture is drawn into, and the pass that takes it through the lens to its target."""

from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

from dronesim.render.device import Device, Unit
from dronesim.render.landscape import WHOLE_SCREEN
from dronesim.render.lens import Lens, Size
from dronesim.render.quality import Preset


class Film:
    def __init__(self, device: Device, preset: Preset) -> None:
        self._context, self._preset = device.context, preset
        self._program = device.program("lens")
        self._screen = device.mesh(self._program, (device.buffer(WHOLE_SCREEN), "2f", "corner"))
        self._buffers = device.own(Device(device.context))
        self._largest = int(device.context.info["GL_MAX_TEXTURE_SIZE"])
        self._size = (0, 0)

    def begin(self, size: Size, lens: Lens) -> None:
        # In eighths, so that a view which zooms does not need new buffers at every frame.
        scale = round(8 + 8 * self._preset.oversampling * (lens.magnification - 1)) / 8
        wanted = min(round(size[0] * scale), self._largest), min(round(size[1] * scale), self._largest)
        if wanted != self._size:
            self._allocate(wanted)
        self._scene.use()
        self._scene.clear()

    @contextmanager
    def keeping_depth(self) -> Iterator[None]:
        """What is drawn meanwhile hides nothing that is drawn later."""
        self._scene.depth_mask = False
        try:
            yield
        finally:
            self._scene.depth_mask = True

    def develop(self, target: moderngl.Framebuffer, size: Size, lens: Lens) -> None:
        if self._scene is not self._resolved:
            self._context.copy_framebuffer(self._resolved, self._scene)
        target.use()
        target.viewport = (0, 0, *size)
        self._picture.use(Unit.PICTURE)
        self._program["lens"] = lens.bend, lens.aspect, 0.5 / lens.magnification
        self._screen.render()

    def _allocate(self, size: Size) -> None:
        self._buffers.release()
        context, own = self._context, self._buffers.own
        samples = min(self._preset.samples, context.max_samples)
        self._size, self._picture = size, own(context.texture(size, 4))
        self._picture.repeat_x = self._picture.repeat_y = False
        depth = own(context.depth_renderbuffer(size, samples=samples))
        if samples:
            self._scene = own(context.framebuffer([own(context.renderbuffer(size, samples=samples))], depth))
            self._resolved = own(context.framebuffer([self._picture]))
        else:
            self._scene = self._resolved = own(context.framebuffer([self._picture], depth))
