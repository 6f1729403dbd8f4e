"""`dronesim fly` in a process of its own."""

import csv
import json
import subprocess
import sys
import time

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.cli import fly, windowed
from dronesim.flight.tune import AxisRates, Rates, Tune
from dronesim.garage.files import load_drone
from dronesim.profile.tunes import save_tune
from dronesim.storage.errors import InputError

SMALL = ("--window", "320x180", "--quality", "low")


def read_rows(path):
    with path.open() as stream:
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(stream)]


def test_an_ai_pilot_cannot_be_watched_outside_acro(cli):
    result = cli("fly", "--skill", "club", "--mode", "angle")
    assert (result.returncode, "flies in acro" in result.stderr) == (2, True)


def test_the_autopilot_flies_and_the_output_is_json_alone(display, cli, tmp_path):
    done = cli(
        "fly", *SMALL, "--autopilot", "--seconds", 1.5, "--json", "--screenshot", "a.png", "--telemetry", "a.csv"
    )

    assert (done.returncode, done.stderr) == (0, "")
    outcome = json.loads(done.stdout)
    assert outcome["frames"] > 1
    assert 0 < outcome["fps"] <= outcome["frames"] / 1.5
    assert (outcome["laps"], outcome["crashes"]) == ([], 0)
    picture = pygame.image.load(tmp_path / "a.png")
    assert picture.get_size() == (320, 180)
    assert pygame.surfarray.array3d(picture).std() > 10
    assert read_rows(tmp_path / "a.csv")[-1]["z"] > 0.2


def flying_window(xdotool, game):
    """The title names the track from the first frame on."""
    deadline = time.monotonic() + 200
    while game.poll() is None and time.monotonic() < deadline:
        for window in xdotool("search", "--pid", str(game.pid)).split():
            if "Split-S" in xdotool("getwindowname", window):
                return window
        time.sleep(0.2)
    pytest.fail("the game never reached a frame")


def test_real_key_presses_fly_the_real_process(xdotool, tmp_path):
    command = [sys.executable, "-m", "dronesim", "fly", *SMALL, "--telemetry", "a.csv", "--seconds", "30"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as game:
        try:
            xdotool("windowfocus", "--sync", flying_window(xdotool, game))
            xdotool("key", "space", "sleep", "0.5", "keydown", "w", "sleep", "1.2", "keyup", "w")
            xdotool("keydown", "Up", "sleep", "0.8", "keyup", "Up", "key", "Escape")
            time.sleep(0.2)
            xdotool("key", "q")
            assert game.wait(timeout=30) == 0
        finally:
            game.kill()

    rows = read_rows(tmp_path / "a.csv")
    assert rows[0]["t"] == 0
    assert rows[-1]["z"] > 1
    assert rows[-1]["vx"] > 0.3
    assert rows[-1]["vy"] < -0.3  # The pad faces -55 degrees.


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"SDL_VIDEODRIVER": "dummy"}])
def test_with_no_display_the_game_says_so(cli, monkeypatch, tmp_path, environment):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    done = cli(env=environment | {"XDG_RUNTIME_DIR": str(tmp_path)})
    assert done.returncode == 2
    assert done.stderr.startswith("dronesim: no display")


def test_with_an_old_opengl_the_game_says_so(display, cli):
    done = cli("fly", "--seconds", 0, env={"MESA_GL_VERSION_OVERRIDE": "2.1"})
    assert done.returncode == 2
    assert done.stderr.startswith("dronesim: no OpenGL 3.3")


@pytest.fixture
def plans(monkeypatch):
    """What `fly` would have flown."""
    made = []
    monkeypatch.setattr(fly, "_fly", lambda plan, *_, **__: made.append(plan))
    return made


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"window": "big"}, "--window"),
        ({"window": "0x0"}, "--window"),
        ({"quality": "ultra"}, "--quality"),
        ({"seconds": float("nan")}, "--seconds"),
        ({"seconds": -1}, "--seconds"),
        ({"mode": "arco"}, "did you mean 'acro'"),
        ({"track": "split-z"}, "did you mean 'split-s'"),
    ],
)
def test_bad_options_are_named_before_a_window_opens(plans, options, named):
    with pytest.raises(InputError, match=named):
        fly.fly(**options)


def test_a_screenshot_that_cannot_be_written_is_refused_before_the_flight(plans, tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "a.png"):
        with pytest.raises(InputError, match="cannot be written"):
            fly.fly(screenshot=path)


def test_the_pilots_rates_go_on_the_drones_own_gains_unless_a_tune_is_named(plans):
    saved = Tune(rates=Rates(roll=AxisRates(rc_rate=20, srate=90)), tpa_rate=11)
    save_tune("mine", saved)
    fly.fly()
    fly.fly(tune="mine")
    assert [plan.drone.tune for plan in plans] == [replace(load_drone("racer-5").tune, rates=saved.rates), saved]


@given(st.text() | st.from_regex(r"\d{1,5}[xX]\d{1,5}", fullmatch=True))
def test_any_window_text_is_a_usable_size_or_an_input_error(text):
    try:
        size = windowed.window_size(text)
    except InputError:
        return
    assert all(windowed.LEAST_PIXELS <= side <= windowed.MOST_PIXELS for side in size)
