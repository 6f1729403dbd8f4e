import os

import pytest

from dronesim.render.offscreen import NoOpenGLError, headless_context, release_context


@pytest.fixture(scope="module")
def context():
    try:
        context = headless_context()
    except NoOpenGLError as error:
        (pytest.fail if os.environ.get("DRONESIM_FULL_TESTS") else pytest.skip)(str(error))
    yield context
    release_context(context)
