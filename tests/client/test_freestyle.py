"""Freestyle through the window: with a radio's four sticks and arm switch alone, with keys, and with a pad."""

import json

import numpy as np
import pytest

from dronesim import Sticks
from dronesim.client.screens.freestyle.hud import FreestyleHud
from dronesim.client.screens.freestyle.results import RunResultsScreen
from dronesim.client.screens.replays.player import PlayerScreen
from dronesim.client.screens.title import open_title
from dronesim.client.shell.routes import Route
from dronesim.game.modes import freestyle
from dronesim.game.verification import verify
from dronesim.render.replay_player import ReplayPlayer
from dronesim.replay import library
from dronesim.replay.reader import read_replay
from tools.client_rig import VirtualJoystick, VirtualRadio
from tools.player import Player


def hold(game, radio, sticks, seconds):
    radio.sticks(sticks)
    game.wait(seconds)
    radio.sticks(Sticks())
    game.wait(0.1)


def await_clip(game):
    game.await_thread(lambda: any(message.startswith("Saved the last") for message in game.messages))
    return next(one for one in library.listing() if one.card.name)


@pytest.fixture
def game(menus):
    return Player(menus.app)


def open_flat(game, button="Fly"):
    game.app.go(Route.FREESTYLE)
    game.click("flat")
    game.click(button)
    return game.top


def test_a_radio_alone_sets_a_spawn_rewinds_and_saves_a_clip(game):
    radio = VirtualRadio()
    open_title(game.app)
    game.wait(0.3)
    for label in ("Freestyle", "flat", "Fly"):
        game.pick(radio, label)
    screen = game.top
    flight, mode = screen.flight, screen.hud.mode
    assert isinstance(screen.hud, FreestyleHud)
    assert "Throttle low, hold roll left" in game.texts()
    game.arm(radio)
    hold(game, radio, Sticks(throttle=0.5), 3)
    radio.sticks(Sticks(roll=-1))  # In the air that is a roll, and no gesture.
    game.until(lambda: mode.score.combo.tricks)
    assert (mode.rewinds, "Left roll" in game.texts()) == (0, True)

    radio.sticks(Sticks())
    game.until(lambda: flight.crashes and flight.state.touching and flight.state.speed < 0.1)
    assert "Rewind" in game.texts()
    crashed_at = flight.time
    hold(game, radio, Sticks(roll=-1), 2.9)
    assert flight.time == pytest.approx(crashed_at + 0.4 - 5, abs=0.15)
    assert (flight.state.position[2] > 5, "Get ready" in game.texts()) == (True, True)

    game.until(lambda: flight.state.touching and flight.state.speed < 0.1)
    hold(game, radio, Sticks(pitch=-1), 1.1)
    assert flight.held
    hold(game, radio, Sticks(pitch=1), 1.1)
    spawn = flight.state.position
    assert "Spawn set" in game.messages
    hold(game, radio, Sticks(throttle=0.5), 8)
    game.pause(radio)
    game.pick(radio, "Restart")
    assert (game.top, flight.state.position.tolist()) == (screen, pytest.approx(spawn))

    game.wait(0.1)
    hold(game, radio, Sticks(roll=1), 1.1)  # The clip is of the run that has just ended.
    clip = await_clip(game)
    assert (clip.summary.seconds, clip.summary.rewinds) == (20, 1)
    game.pause(radio)
    game.pick(radio, "Change map")
    game.flick(radio, -1)
    game.pick(radio, "Replays")
    game.pick(radio, "Watch")
    assert isinstance(game.top, PlayerScreen)
    assert game.top.replay.card.name == clip.card.name
    game.until(lambda: game.top.player.time > game.top.player.watched.trace.rewinds[0].time - 1)
    assert "This part was rewound" in game.texts()
    (run,) = (one for one in library.listing() if not one.card.name)
    assert "rewound once" in verify(read_replay(run.path)).reason
    radio.unplug()


def test_keys_do_the_same_and_a_run_ends_on_its_result(game, monkeypatch):
    monkeypatch.setattr(freestyle, "RUN_SECONDS", 7.0)
    screen = open_flat(game, "Two-minute run")
    flight = screen.flight
    game.tap("b")
    assert "Fly first: there is nothing to save yet" in game.messages
    game.tap("space")
    game.hold("w")
    game.wait(1.5)
    game.tap("g")
    spawn = screen.hud.mode.spawn.position
    game.hold("a")
    game.until(lambda: not screen.on_top)
    game.hold()
    assert isinstance(game.top, RunResultsScreen)
    assert {"Yaw spin", "Your first score here"} <= set(game.texts())
    best = game.text_after("Open ground".upper())

    game.press("Run again")
    assert np.linalg.norm(flight.state.position - spawn) < 0.1
    game.hold("w")
    game.wait(2)
    game.hold("x")
    game.wait(0.5)
    assert flight.time == pytest.approx(1, abs=0.15)
    assert "REWOUND: NO RECORD" in game.texts()
    game.tap("v")
    assert await_clip(game).summary.seconds == pytest.approx(2, abs=0.15)
    game.tap("escape")
    game.press("Change map")
    assert f"Best {best}" in game.texts()


def test_a_pads_trigger_rewinds_and_its_back_button_returns_to_the_spawn(game):
    screen = open_flat(game)
    flight, pad = screen.flight, VirtualJoystick("Xbox 360 Controller", axes=6, buttons=11, hats=1)

    def press(change, *down):
        for value in down:
            change(value)
            game.wait(0.05)

    for trigger in (2, 5):
        pad.axis(trigger, -1)
    game.wait(0.1)
    press(lambda down: pad.button(0, down), True, False)
    pad.axis(1, -1)
    game.wait(2)
    press(lambda way: pad.hat(0, way), 2, 0)
    game.wait(1)
    pad.axis(1, 0)
    before = flight.time
    pad.axis(2, 1)
    game.wait(0.25)
    pad.axis(2, -1)
    assert flight.time == pytest.approx(before - 0.5, abs=0.05)
    press(lambda down: pad.button(6, down), True, False)
    assert flight.state.position == pytest.approx(screen.hud.mode.spawn.position, abs=0.05)
    assert (flight.state.position[2] > 2, screen.session.runs) == (True, 1)
    pad.unplug()


def test_a_vehicle_goes_back_with_a_rewind_and_is_there_again_in_the_replay(game):
    game.app.go(Route.FREESTYLE)
    game.click("field")
    game.click("Fly")
    screen = game.top
    game.tap("space")
    for key, seconds in (("w", 3), ("x", 0.5), ("w", 1)):
        game.hold(key)
        game.wait(seconds)
    game.hold()
    driven = screen.frame().vehicle_time
    assert driven == pytest.approx(3 - 1 + 1 - freestyle.READY_SECONDS, abs=0.15)
    player = ReplayPlayer(screen.session.recorder.replay())
    player.seek(player.length)
    assert player.length == pytest.approx(driven + 1, abs=0.05)
    assert player.frame().vehicle_time == pytest.approx(driven, abs=0.002)


def test_fly_takes_a_map(cli, display):
    result = cli("fly", "--map", "Flat", "--seconds=0.2", "--window=320x180", "--json")
    assert result.returncode == 0, result.stderr
    assert set(json.loads(result.stdout)) == {"frames", "fps", "laps", "crashes"}
    for words, cause in ((["--map", "prot"], "did you mean 'port'"), (["--map=port", "--autopilot"], "--autopilot")):
        refused = cli("fly", *words)
        assert (refused.returncode, cause in refused.stderr) == (2, True)
