"""For tests that draw off screen. GitHub's Windows and macOS machines may have no OpenGL 3.3."""

import os

import pytest

from dronesim.render.offscreen import NoOpenGLError, headless_context, release_context


def context_or_skip():
    try:
        return headless_context()
    except NoOpenGLError as error:
        (pytest.fail if os.environ.get("DRONESIM_FULL_TESTS") else pytest.skip)(str(error))


def need_opengl():
    release_context(context_or_skip())
