import threading
from dataclasses import replace
from functools import cache

import pytest

from dronesim import load_drone
from dronesim.client.screens.settings import tuner
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.ui import clipboard_text
from dronesim.flight.betaflight import parse
from dronesim.flight.tune import Gains, Tune
from dronesim.lab.tune.search import tune_drone
from dronesim.profile.settings import SettingsStore
from tests.lab.twins import FOREIGN, TWIN, store_twin
from tools.bench_tuner import BAD_TUNES, spoiled
from tools.client_rig import VirtualRadio
from tools.gallery_camera import Proofreader

MUSHY = spoiled(*BAD_TUNES["mushy"]).tune
short_search = cache(lambda drone, limited: tune_drone(drone, rounds=1, limited=limited))


@pytest.fixture
def pids(menus, monkeypatch):
    monkeypatch.setattr(tuner, "tune_drone", lambda drone, progress, limited: short_search(drone, limited))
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
    def strong_search(drone, progress, limited):
        tuning = short_search(drone, limited)
        return replace(tuning, after=replace(tuning.after, tune=Tune(roll=Gains(220, 80, 30, 120))))

    monkeypatch.setattr(tuner, "tune_drone", strong_search)
    pids.app.settings.edit("chosen", release=(4, 2))
    pids.click("Auto-tune")
    result(pids)
    assert pids.labels == ["Release", "Apply", "Discard", "Notes (3)", "Go all the way"]
    assert pids.top.refusal == "Betaflight 4.2 takes a roll P (p_roll) of at most 200, not 220."
    pids.click("Apply")
    assert saved().roll.p == 220


def test_frames_go_on_during_the_search_and_stopping_ends_it(pids, monkeypatch):
    go_on = threading.Event()

    def held_search(drone, progress, limited):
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


def test_a_stock_drone_goes_one_step_and_then_all_the_way(pids):
    pids.click("Auto-tune")
    assert result(pids).roll.p <= 1.2 * MUSHY.roll.p
    pids.press("Go all the way")
    assert result(pids).roll.p > 2 * MUSHY.roll.p
    assert "not for a real quad" in " ".join(pids.texts())
    pids.press("Apply")
    assert isinstance(pids.top, SettingsScreen)
    assert saved().roll.p > 2 * MUSHY.roll.p


def open_settings_of(rig, twin, tab):
    rig.top.leave()
    rig.app.settings.edit("chosen", drone=store_twin(twin))
    rig.open(SettingsScreen(rig.app))
    rig.click(tab)


def test_a_twin_gets_its_own_release_and_sliders_and_never_a_second_step_on_one_log(pids, monkeypatch):
    pids.app.settings.edit("chosen", release=(2026, 6))
    open_settings_of(pids, TWIN, "PIDs")
    pids.click("Auto-tune")
    found, tuning = result(pids), pids.top.tuning
    reader = Proofreader(monkeypatch)
    pids.frame()
    assert reader.take_faults() == []
    assert "Go all the way" not in pids.labels
    pids.press("Copy CLI commands")
    assert parse(clipboard_text()).tune.firmware == (4, 5)
    pids.press("Sliders")
    assert pids.text_after("Stick response") == f"{tuning.sliders.tune.sliders.feedforward_gain / 100:.2f}"
    pids.press("OK")
    pids.press("Notes")
    assert "Yaw is left alone" in pids.top.text
    pids.press("OK")
    pids.press("Apply")
    assert SettingsStore().current.setup(TWIN.name).tune.gains == found.gains != TWIN.tune.gains

    pids.press("Auto-tune")
    assert result(pids) == found
    assert load_drone(TWIN.name) == TWIN


def test_a_twin_of_other_firmware_gets_no_commands_for_its_gains_on_either_screen(pids):
    open_settings_of(pids, FOREIGN, "Betaflight")
    tab = pids.top.tabs["Betaflight"]
    assert "from other firmware" in tab.export.text
    pids.press("Gains too")
    assert tab.export.text is None
    assert "Betaflight 3.4.0" in tab.export.message
    pids.click("PIDs")
    pids.click("Auto-tune")
    result(pids)
    assert not {"Copy CLI commands", "Write them to a file", "Sliders"} & set(pids.labels)
    assert "Betaflight 3.4.0" in pids.top.refusal
