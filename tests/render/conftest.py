import pytest

from dronesim.render.offscreen import release_context
from tests.opengl import context_or_skip


@pytest.fixture(scope="module")
def context():
    context = context_or_skip()
    yield context
    release_context(context)
