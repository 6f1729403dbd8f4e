"""Sound from the game's own events, and on its way out through SDL."""

import math
import time

import numpy as np
import pytest
from pytest import approx

from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.sdl_video import library
from dronesim.client.sound import output
from dronesim.client.sound.acoustics import SoundScene
from dronesim.client.sound.cues import Cue
from dronesim.client.sound.speaker import Speaker
from dronesim.client.sound.timbres import RATE
from tests.client.test_sound import drone, listener, rms


class Tape:
    """An output that plays a frame of each forecast."""

    ready = True

    def __init__(self):
        self.frames = [np.zeros((0, 2))]

    def refill(self, forecast):
        samples = forecast(len(self.frames[-1]))
        self.frames.append(np.zeros((RATE // 60, 2)) if samples is None else samples[: RATE // 60])

    def last(self, frames=6):
        return np.vstack(self.frames[-frames:])

    def close(self):
        pass


def taped(rig):
    rig.app.speaker.output.close()
    rig.app.speaker.output = Tape()
    return rig.app.speaker.output


def cues_of(rig, monkeypatch):
    heard = []
    monkeypatch.setattr(rig.app.speaker, "play", lambda cue, gains=None: heard.append(cue))
    return heard


def wait_until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.005)
    raise AssertionError("it never happened")


def test_motors_follow_the_flight_the_volume_and_the_pause(rig):
    tape = taped(rig)
    rig.wait(0.2)
    assert rms(tape.last())[0] < 0.002  # A breeze.
    rig.tap("space")
    rig.flight.simulation.place((0, 0, 20))
    rig.wait(2)
    loud = tape.last(30)
    hertz = 2 * np.abs(np.fft.rfft(loud[:, 0])).argmax()
    assert hertz == approx(3 * rig.flight.state.rotor_speeds.mean() / math.tau, rel=0.05)

    rig.app.settings.edit("sound", volume=40)
    rig.wait(0.6)
    assert rms(tape.last(30)) == approx(rms(loud) / 4, rel=0.4)
    rig.tap("escape")
    rig.wait(0.5)
    assert not tape.last().any()


def test_arming_gates_and_a_crash_each_have_their_sound(rig, monkeypatch):
    heard, gate = cues_of(rig, monkeypatch), rig.flight.course.route[0]
    rig.tap("space")
    for way in (-1, 1):
        rig.flight.simulation.place(gate.centre - 0.2 * way * gate.normal, 10 * way * gate.normal)
        rig.wait(0.05)
    rig.flight.simulation.place((40, 40, 0.3), (0, 0, -12))
    rig.wait(0.05)
    rig.tap("space")
    assert heard == [Cue.ARMED, Cue.WRONG_WAY, Cue.GATE, Cue.CRASH, Cue.DISARMED]


def test_a_menu_ticks_when_its_focus_moves_and_not_otherwise(menus, monkeypatch):
    heard = cues_of(menus, monkeypatch)
    menus.open(SettingsScreen(menus.app))
    menus.wait(0.2)
    assert heard == []
    menus.tap("down")
    menus.wait(0.2)
    assert heard == [Cue.TICK]


def test_sdl_plays_one_unbroken_tone_through_uneven_and_late_frames(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tmp_path / "out.raw"))
    speaker = Speaker()
    wait_until(lambda: speaker.output.ready)
    for pause in 4 * (0.002, 0.017, 0.03, 0.004) + (0.15, 0.01, 0.02, 0.2):
        speaker.hear(SoundScene(listener(), [drone(200 * math.tau / 3)]))
        speaker.update(0.01, 100)
        time.sleep(pause)
    speaker.close()

    left = np.fromfile(tmp_path / "out.raw", np.float32)[::2]
    assert np.abs(np.fft.rfft(left)).argmax() * RATE / len(left) == approx(200, abs=5)
    assert np.abs(np.diff(left)).max() < 0.2 * np.abs(left).max()


def test_no_device_is_silence_and_one_that_appears_or_returns_is_used(monkeypatch, capfd):
    monkeypatch.setattr(output, "RETRY_SECONDS", 0.03)
    monkeypatch.setenv("SDL_AUDIODRIVER", "no such driver")
    speaker = Speaker()

    def frame():
        speaker.hear(SoundScene(listener(), [drone(2000)]))
        speaker.play(Cue.GATE)
        speaker.update(0.01, 80)
        return speaker.output.ready

    time.sleep(0.1)
    assert not frame()
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    wait_until(frame)
    with monkeypatch.context() as unplugged:
        unplugged.setattr(library(), "SDL_GetAudioDeviceStatus", lambda _: 0)
        wait_until(lambda: not frame())
    wait_until(frame)
    speaker.close()
    assert not speaker.output.ready
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("driver", ["", "alsa"])
def test_the_systems_own_drivers_print_nothing(monkeypatch, capfd, driver):
    monkeypatch.setenv("SDL_AUDIODRIVER", driver)
    speaker = Speaker()
    time.sleep(0.2)
    speaker.close()
    assert "ALSA" not in capfd.readouterr().err
