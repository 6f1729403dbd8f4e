import pytest

from tools.network_rig import Rig


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    monkeypatch.setenv("DRONESIM_INTERFACES", "127.0.0.1")


@pytest.fixture
def rig():
    with Rig(frame=0.025) as made:
        yield made
