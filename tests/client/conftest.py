import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from dronesim.client.flight.launch import open_flight
from dronesim.client.plan import FlightPlan
from dronesim.client.shell.app import App, Screen
from dronesim.course.track import load_track
from dronesim.garage.files import load_drone
from dronesim.render.quality import Quality
from tools.client_rig import Rig, WoundClock


def need(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("DRONESIM_FULL_TESTS") else pytest.skip)(f"{program} is not installed")


@pytest.fixture
def xdotool(display):
    need("xdotool")
    return lambda *words: subprocess.run(["xdotool", *words], timeout=30, capture_output=True, text=True).stdout


@pytest.fixture(scope="session")
def xvfb():
    """The name of an X display of our own."""
    need("Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@pytest.fixture
def display(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)


@pytest.fixture
def open_rig(display):
    with ExitStack() as opened:

        def open_(size=(480, 270), **choices):
            app = opened.enter_context(App(size, WoundClock()))
            drone = load_drone("racer-5")
            plan = FlightPlan(load_track("split-s"), drone, stock=("racer-5", drone), quality=Quality.LOW, **choices)
            return Rig(app, opened.enter_context(open_flight(app, plan)))

        yield open_


@pytest.fixture
def rig(open_rig):
    return open_rig()


@pytest.fixture
def open_menus(display):
    """A rig with no flight, over a blank screen: `rig.open(SomeScreen(rig.app))`."""
    with ExitStack() as opened:

        def open_(size=(480, 270)):
            app = opened.enter_context(App(size, WoundClock()))
            app.push(Screen(app))
            return Rig(app)

        yield open_


@pytest.fixture
def menus(open_menus):
    return open_menus()
