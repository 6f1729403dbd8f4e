"""Pictures with no window."""

import sys
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from dronesim.render.frame import Frame
from dronesim.render.lens import Size
from dronesim.render.renderer import Renderer


class NoOpenGLError(RuntimeError):
    """This computer cannot draw off screen."""


def headless_context() -> moderngl.Context:
    # On Linux the default back end needs an X display, and EGL does not.
    choices: list[dict[str, Any]] = [{"backend": "egl"}, {}] if sys.platform == "linux" else [{}]
    causes = []
    for choice in choices:
        try:
            context = moderngl.create_context(require=330, standalone=True, **choice)
        except Exception as error:  # glcontext raises the base class.
            causes.append(str(error))
        else:
            # Stands in for a window's: moderngl goes back to the last framebuffer used, even one that is gone.
            context.simple_framebuffer((1, 1)).use()
            return context
    raise NoOpenGLError(f"OpenGL 3.3 is not available: {'; '.join(causes)}")


def set_aside(context: moderngl.Context) -> None:
    """Make it current only within `with context`. An EGL one left current stops this thread from opening a window."""
    context.__exit__(None, None, None)  # type: ignore[no-untyped-call]


def release_context(context: moderngl.Context) -> None:
    set_aside(context)
    context.release()


def photograph(renderer: Renderer, size: Size, frame: Frame) -> NDArray[np.uint8]:
    """The frame as (height, width, 3) sRGB, top row first."""
    before, color = renderer.context.fbo, renderer.context.renderbuffer(size)
    target = renderer.context.framebuffer([color])
    try:
        renderer.draw(target, size, frame)
        return np.frombuffer(target.read(components=3), np.uint8).reshape(size[1], size[0], 3)[::-1].copy()
    finally:
        before.use()
        target.release()
        color.release()
