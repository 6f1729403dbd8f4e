"""The OSD's presets and layout, the picture's shape, props in view and tilt from a switch, through real input."""

import shutil

import numpy as np
import pygame
import pytest
from pytest import approx

from dronesim import Sticks
from dronesim.client.osd.presets import PRESETS
from dronesim.client.screens.controllers.overview import ControllersScreen
from dronesim.client.screens.settings.osd_editor import OsdEditorScreen
from dronesim.client.screens.settings.osd_samples import Situation
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.controls.commands import Command
from dronesim.profile.settings import OsdElement, OsdLook, OsdPlace, OsdPreset, Readouts, SettingsStore, settings_path
from tools.client_rig import VirtualRadio
from tools.osd_proofreading import EVERYTHING

NOTHING = Readouts(**dict.fromkeys(Readouts.__struct_fields__, False))


@pytest.fixture
def editor(menus):
    menus.open(OsdEditorScreen(menus.app))
    return menus


def saved_places():
    return SettingsStore(pytest.fail).current.osd_look.moved


def test_the_mouse_drags_and_resizes_a_panel_and_the_flight_has_it_there(rig, monkeypatch):
    monkeypatch.setattr(rig.screen, "draw_scene", lambda: None)

    def clock():
        rig.frame()
        return next(each.box for each in rig.screen.panels.placed if each.element is OsdElement.CLOCK)

    usual, preview = clock(), rig.open(OsdEditorScreen(rig.app)).preview
    x, y = preview.bounds.centre[0] + 5, preview.bounds.bottom
    for kind, at in (
        (pygame.MOUSEBUTTONDOWN, preview.places[OsdElement.CLOCK].centre),
        (pygame.MOUSEMOTION, (x, y)),
        (pygame.MOUSEBUTTONUP, (x, y)),
    ):
        rig.mouse(kind, at)
        rig.frame()
    for _ in range(2):
        rig.wheel(preview.places[OsdElement.CLOCK].centre, 1)
    rig.tap("escape")
    assert saved_places() == {OsdElement.CLOCK: OsdPlace(50, 100, 110)}
    moved = clock()
    assert (moved.x + moved.width / 2, moved.bottom, moved.height) == approx((600, 665, 1.1 * usual.height))


def test_the_keys_choose_move_resize_and_reset_a_panel(editor):
    for label, key in (("Panel", "left"), ("Across", "right"), ("Down", "left"), ("Size", "right")):
        editor.go_to(label)
        editor.tap(key)
    settings = editor.app.settings
    assert settings.current.osd_look.moved == {OsdElement.BATTERY: OsdPlace(1, 99, 105)}
    editor.press("Reset this panel")
    assert settings.current.osd_look == OsdLook()


def test_a_radios_sticks_drag_and_resize_a_panel(editor):
    radio, screen = VirtualRadio(), editor.top
    editor.wait(0.1)
    editor.point(radio, "Size")
    screen.gestures.pointer = screen.preview.places[OsdElement.SPEED].centre
    for sticks, frames in ((Sticks(yaw=1), 2), (Sticks(pitch=1, yaw=1), 10), (Sticks(), 1)):
        radio.sticks(sticks)
        for _ in range(frames):
            editor.frame()
    editor.pick(radio, "Size", 0.6)
    editor.flick(radio, -1)
    radio.unplug()
    ((element, place),) = saved_places().items()
    assert (element, place.x) == (OsdElement.SPEED, 100)
    assert 30 < place.y < 80
    assert place.scale > 100


def test_the_editor_offers_every_panel(editor):
    editor.app.settings.change(osd=EVERYTHING)
    offered = set()
    for editor.top.situation in Situation:
        editor.frame()
        offered |= set(editor.top.preview.places)
    assert offered == set(OsdElement)


def test_each_preset_keeps_its_own_switches(menus):
    menus.open(SettingsScreen(menus.app))
    for label in ("OSD", "Horizon", "Preset"):
        menus.click(label, 0.9)
    settings = menus.app.settings
    assert (settings.current.osd_look.preset, settings.current.osd) == (
        OsdPreset.BETAFLIGHT,
        PRESETS[OsdPreset.BETAFLIGHT].readouts,
    )
    menus.click("Preset", 0.9)
    menus.tap("escape")
    menus.app.settings = SettingsStore(pytest.fail)
    menus.open(SettingsScreen(menus.app))
    for label in ("OSD", "Preset"):
        menus.click(label, 0.9)
    assert menus.app.settings.current.osd == Readouts(horizon=True)


def test_a_released_file_keeps_its_switches_in_the_clean_layout(samples, home):
    home.mkdir(parents=True, exist_ok=True)
    shutil.copy(samples / "df2ff7a" / "home" / "settings.toml", settings_path())
    settings = SettingsStore(pytest.fail).current
    assert settings.osd == Readouts(crosshair=True, horizon=True, current=True, sticks=True, hints=False)
    assert settings.osd_look == OsdLook()


def test_four_by_three_holds_the_scene_and_the_osd_between_black_bars(rig):
    rig.app.settings.edit("display", four_by_three=True)
    lit = np.flatnonzero(rig.picture().any(axis=(1, 2)))
    assert (lit[0], lit[-1] + 1) == (60, 420)  # 360 by 270, in a window 480 wide.
    assert max(each.box.right for each in rig.screen.panels.placed) == approx(890)


def test_props_in_view_are_low_on_both_sides_and_leave_the_middle_clear(rig):
    rig.app.settings.change(osd=NOTHING)
    rig.tap("space")
    rig.flight.simulation.place((0, 0, 20))
    rig.wait(0.3)
    bare = rig.picture()
    rig.app.settings.edit("display", props_in_view=True)
    changed = np.abs(rig.picture() - bare).max(axis=2) > 8
    assert min(changed[:160].mean(), changed[320:].mean()) > 0.02
    assert not changed[:, :170].any()
    assert not changed[220:260].any()


def test_a_three_position_switch_tilts_the_camera_in_flight(rig, monkeypatch):
    monkeypatch.setattr(rig.screen, "draw_scene", lambda: None)
    radio = VirtualRadio()
    rig.wait(0.1)
    rig.open(ControllersScreen(rig.app))
    rig.click("In flight")
    for command, end in ((Command.CAMERA_UP, 1), (Command.CAMERA_DOWN, -1)):
        while ("add", command) not in [widget.id[0] for widget in rig.top.ui.widgets if widget.shown]:
            rig.wheel(rig.widget("Add").scroll.view.centre, -3)
        rig.click(("add", command))
        for reading in (0, end, 0):
            radio.axis(6, reading)
            rig.wait(0.3)
    rig.top.leave()
    tilts = [rig.flight.drone.camera_tilt]
    for end in (-1, -1, 1):
        for reading in (end, 0):
            radio.axis(6, reading)
            rig.frame(drawn=False)
        tilts.append(rig.flight.drone.camera_tilt)
    radio.unplug()
    assert np.diff(tilts).tolist() == [-5, -5, 5]

    rig.flight.tilt_camera(tilts[-1] - 5)  # As an AI pilot does, without the settings.
    rig.tap("pageup")
    assert rig.flight.drone.camera_tilt == tilts[-1]
