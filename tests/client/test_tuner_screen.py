import threading
from dataclasses import replace
from functools import cache

import pytest

from dronesim.client.screens.settings import tuner
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.ui import clipboard_text
from dronesim.flight.betaflight import parse
from dronesim.flight.tune import Gains, Tune
from dronesim.lab.tune.search import tune_drone
from dronesim.profile.settings import SettingsStore
from tools.bench_tuner import BAD_TUNES, spoiled
from tools.client_rig import VirtualRadio

MUSHY = spoiled(*BAD_TUNES["mushy"]).tune
short_search = cache(lambda drone: tune_drone(drone, rounds=1))


@pytest.fixture
def pids(menus, monkeypatch):
    monkeypatch.setattr(tuner, "tune_drone", lambda drone, progress: short_search(drone))
    menus.app.settings.edit_drone("racer-5", tune=MUSHY)
    menus.open(SettingsScreen(menus.app))
    menus.click("PIDs")
    return menus


def result(rig):
    rig.top.job.wait(280)
    rig.frame()
    rig.frame()
    return rig.top.tuning.after.tune


def saved():
    return SettingsStore().current.setup("racer-5").tune


def test_the_gains_change_only_when_the_pilot_applies_them(pids):
    pids.click("Auto-tune")
    found = result(pids)
    pids.press("Release")
    pids.click("Copy CLI commands")
    assert parse(clipboard_text()).tune.firmware == (2025, 12)
    assert parse(clipboard_text()).tune.gains == found.gains != MUSHY.gains
    radio = VirtualRadio()
    try:
        pids.pick(radio, "Discard")
    finally:
        radio.unplug()
    assert isinstance(pids.top, SettingsScreen)
    assert saved() == MUSHY

    pids.press("Auto-tune")
    result(pids)
    pids.tap("return")
    assert isinstance(pids.top, SettingsScreen)
    assert saved() == found


def test_gains_that_the_release_cannot_take_are_refused_and_can_still_be_applied(pids, monkeypatch):
    def strong_search(drone, progress):
        tuning = short_search(drone)
        return replace(tuning, after=replace(tuning.after, tune=Tune(roll=Gains(220, 80, 30, 120))))

    monkeypatch.setattr(tuner, "tune_drone", strong_search)
    pids.app.settings.edit("chosen", release=(4, 2))
    pids.click("Auto-tune")
    result(pids)
    assert pids.labels == ["Release", "Apply", "Discard"]
    assert pids.top.refusal == "Betaflight 4.2 takes a roll P (p_roll) of at most 200, not 220."
    pids.click("Apply")
    assert saved().roll.p == 220


def test_frames_go_on_during_the_search_and_stopping_ends_it(pids, monkeypatch):
    go_on = threading.Event()

    def held_search(drone, progress):
        go_on.wait(280)
        return tune_drone(drone, progress=progress)

    monkeypatch.setattr(tuner, "tune_drone", held_search)
    pids.click("Auto-tune")
    screen = pids.top
    pids.click("Stop")
    go_on.set()
    screen.job.wait(280)
    pids.frame()
    assert isinstance(pids.top, SettingsScreen)
    assert (screen.job.done, screen.tuning, saved()) == (True, None, MUSHY)
