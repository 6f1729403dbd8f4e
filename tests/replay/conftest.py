import pytest

from tests.replay.runs import record_laps


@pytest.fixture(scope="session")
def three_laps(tmp_path_factory):
    """The file, and the flight that made it."""
    path = tmp_path_factory.mktemp("replay") / "three.dsreplay"
    return path, record_laps(path)
