from functools import cache

import platformdirs
import pygame
import pytest

from dronesim import Sticks, load_drone
from dronesim.client.screens.analysis.picker import LogPicker
from dronesim.client.screens.analysis.screen import AnalysisJobScreen, AnalysisScreen
from dronesim.client.screens.twin import TwinScreen
from dronesim.client.shell.routes import Route
from tools.client_rig import VirtualRadio
from tools.flown_logs import encode, freestyle, header_of, without


@cache
def two_logs():
    drone = load_drone("racer-5")
    columns = freestyle(drone, 10, unfiltered=True)
    short = {name: values[:2000] for name, values in without(columns, "gyroUnfilt").items()}
    return encode(columns, header_of(drone)) + encode(short, header_of(drone))


def finish(rig):
    assert isinstance(rig.top, AnalysisJobScreen)
    rig.top.job.wait(280)
    rig.frame()


@pytest.fixture
def log(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "LOG00001.BFL").write_bytes(two_logs())
    return tmp_path / "logs" / "LOG00001.BFL"


@pytest.fixture
def screen(menus, log):
    menus.app.go(Route.LOG, log)
    menus.click("Analyse")
    finish(menus)
    return menus.top


def test_the_keyboard_finds_a_log_among_the_folders_and_a_broken_one_is_named(menus, log, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_downloads_dir", lambda: str(log.parent.parent))
    (log.parent / "empty.bbl").touch()
    (log.parent / "notes.txt").touch()
    menus.app.go(Route.ANALYSIS)
    for label in ("Downloads", "logs", "empty.bbl"):
        menus.press(label)
    if isinstance(menus.top, AnalysisJobScreen):
        finish(menus)
    assert menus.top.text == "empty.bbl: is empty."
    menus.press("OK")
    assert "notes.txt" not in menus.labels
    menus.press("LOG00001.BFL")
    finish(menus)
    assert isinstance(menus.top, AnalysisScreen)
    assert "The D term is quiet" in menus.texts()


def test_a_second_log_is_set_beside_the_first_on_every_tab_and_in_the_report(menus, screen, home):
    menus.click("B")
    assert isinstance(menus.top, LogPicker)
    menus.click("LOG00001.BFL")
    finish(menus)
    assert menus.top is screen
    assert [analysis.name for analysis in screen.analyses] == ["LOG00001.BFL, log 1", "LOG00001.BFL, log 2"]
    for tab, text in (
        ("Step response", "B"),
        ("Spectra", "B after"),
        ("By throttle", "B: Roll"),
        ("Trace", "Motors"),
    ):
        menus.click(tab)
        assert text in menus.texts()
    menus.click("Save report")
    finish(menus)
    assert [path.name for path in (home / "exports").iterdir()] == ["log00001-analysis-1.png"]
    menus.click("OK")
    menus.click("B")
    menus.click("Stop comparing")
    assert len(screen.analyses) == 1


def test_the_trace_scrolls_and_zooms_by_mouse_keys_and_radio(menus, screen):
    menus.click("Trace")
    trace = screen.trace
    menus.click("Whole flight", 0.5)
    assert (trace.middle, trace.span) == pytest.approx((5, 2), abs=0.05)
    lanes = menus.widget("Lanes").rect
    right = lanes.x + 0.75 * lanes.width, lanes.centre[1]
    menus.wheel(right, 1)  # The time under the pointer stays there.
    assert (trace.middle, trace.span) == pytest.approx((5.25, 1), abs=0.05)
    for kind, at in (
        (pygame.MOUSEBUTTONDOWN, right),
        (pygame.MOUSEMOTION, lanes.centre),
        (pygame.MOUSEBUTTONUP, lanes.centre),
    ):
        menus.mouse(kind, at)
        menus.frame()
    assert trace.middle == pytest.approx(5.5, abs=0.05)
    menus.tap("-")
    menus.tap("left")
    assert (trace.middle, trace.span) == pytest.approx((5.3, 2), abs=0.05)

    radio = VirtualRadio()
    try:
        menus.wait(0.3)
        menus.pick(radio, "Zoom", 0.95)
        assert trace.span == 5
        menus.pick(radio, "Whole flight", 0.99)
        assert trace.middle == pytest.approx(7.5, abs=0.05)
        menus.point(radio, "Lanes", 0.4)
        radio.sticks(Sticks(yaw=1))
        menus.frame()
        menus.point(radio, "Lanes", 0.6, yaw=1)
        assert trace.middle == pytest.approx(6.5, abs=0.1)
    finally:
        radio.unplug()


def test_the_twin_s_step_is_drawn_over_the_real_one_and_leads_to_its_screen(menus, screen):
    menus.click("Fly this in the simulator")
    job = menus.top.job
    menus.tap("escape")
    job.wait(280)
    assert (menus.top, screen.twin) == (screen, None)
    menus.click("Fly this in the simulator")
    finish(menus)
    assert {"Real", "Twin", screen.twin.twin.evidence.verdict.split()[0]} <= {
        w for t in menus.texts() for w in t.split()
    }
    real, twin = screen.analyses[0].steps[0].step.figures, screen.twin.steps[0].step.figures
    assert twin.rise_ms == pytest.approx(real.rise_ms, rel=0.15)
    menus.click("Save or fly the twin")
    assert isinstance(menus.top, TwinScreen)
