"""No text over a flight lies over other text or is cut off, in any mode. `python -m tools.check_osd` reads far more."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.race_hud import RaceHud
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.osd import arrangement
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.arena import SoloArenaHud
from dronesim.client.screens.coach.practice import practise
from dronesim.client.screens.multiplayer.watching import WatchScreen
from dronesim.client.screens.replays.player import open_player
from dronesim.client.shell import labels
from dronesim.client.shell.boxes import ScreenBox
from dronesim.client.shell.routes import Route
from dronesim.client.shell.stage import Stage
from dronesim.client.shell.theme import WHITE
from dronesim.game.modes.arena import ArenaMode
from dronesim.game.modes.race import RaceMode
from dronesim.net.lobby import NICKNAME_LENGTH
from dronesim.profile.settings import OsdLook, OsdPreset
from dronesim.render.lens import Lens, project
from dronesim.replay.ghost import recorded_laps
from dronesim.rules.arena import Limits
from dronesim.rules.formats import Format
from tests.game.runs import DRONE, record
from tests.game.sprint import TRACK, plain_opponents
from tools import network_rig
from tools.gallery_camera import Proofreader
from tools.osd_proofreading import FlightProofreader
from tools.room_rig import Game

LONG_NAMES = [f"{letter} {'WM' * NICKNAME_LENGTH}"[:NICKNAME_LENGTH] for letter in "ÄЖC"]
RIVALS = [replace(each, name=name) for each, name in zip(plain_opponents(3), LONG_NAMES, strict=True)]
PLAN = FlightPlan(TRACK, DRONE, stock=("racer-5", DRONE))
LONG_NOTICE = "Damaged settings kept as settings.toml.damaged-1: video, quality: 'hihg' is not known"


@pytest.fixture(autouse=True)
def no_scene(monkeypatch):
    """A renderer takes a second to make. In its place the scene is plain grey, and points go through its lens."""
    lens = SimpleNamespace(
        project=lambda view, size, at: project(view, Lens.of(view.fov_degrees, size, True), size, at)
    )
    monkeypatch.setattr(Stage, "renderer", lambda *_: lens)
    monkeypatch.setattr(Stage, "draw", lambda stage, *_: stage._window.gl.screen.clear(0.5, 0.5, 0.5))


def proofread(menus, seconds, moments, *, path_is_clear=True):
    reader = FlightProofreader(menus.app)
    menus.app.notices.post(LONG_NOTICE)
    menus.app.settings.edit("osd", save=False, marker=False)
    for _ in range(moments):
        for _ in range(round(seconds / moments / 0.05)):
            menus.frame(drawn=False, seconds=0.05)
        reader.read(7)
        if path_is_clear:
            assert plates_over_the_flight_path(menus) == 0
    assert not reader.faults, "\n".join(sorted(reader.faults))


def plates_over_the_flight_path(menus):
    """The pixels that panels change in the middle half of the width, above the lowest eighth."""
    with pytest.MonkeyPatch.context() as patch:
        with_panels = menus.picture()
        patch.setattr(arrangement.Arrangement, "draw", lambda *_: None)
        changed = (with_panels != menus.picture()).any(axis=2)
    width, height = changed.shape
    assert changed.any()
    return changed[width // 4 + 1 : 3 * width // 4 - 1, : 7 * height // 8].sum()


def test_free_flight(menus):
    start_flight(menus.app, replace(PLAN, opponents=RIVALS))
    proofread(menus, 0.1, 1)
    start_flight(menus.app, replace(PLAN, opponents=RIVALS, autopilot=True))
    menus.tap("v")
    proofread(menus, 6, 3)


def test_a_race(menus):
    start_flight(menus.app, replace(PLAN, opponents=RIVALS), RaceMode(Format(laps=2)), RaceHud)
    proofread(menus, 0.1, 1)
    menus.tap("space")
    menus.hold("w")
    proofread(menus, 9, 4)


def test_the_arena(menus):
    limits = Limits(1, 0)
    start_flight(menus.app, replace(PLAN, opponents=RIVALS), ArenaMode(limits), partial(SoloArenaHud, limits=limits))
    proofread(menus, 4, 2)
    menus.hold("tab")
    proofread(menus, 0.1, 1)


def test_practice_and_a_replay(menus, tmp_path):
    replay = record(tmp_path / "run.dsreplay", pilot=LONG_NAMES[0])
    laps = recorded_laps(replay.traces[0], TRACK)
    practise(menus.app, start_flight(menus.app, PLAN).session.course, PLAN.stock, 0, laps, laps[0], WHITE)
    proofread(menus, 0.1, 1)
    open_player(menus.app, tmp_path / "run.dsreplay")
    proofread(menus, 4, 2, path_is_clear=False)
    menus.click("hide")
    proofread(menus, 0.1, 1)


def test_a_hosted_race_flown_and_watched(menus):
    with network_rig.Rig() as net:
        menus = Game(menus.app, net)
        host, *_ = [net.bot(name, room="Club") for name in LONG_NAMES]
        net.set_up(host.session, network_rig.LOOP, 3)
        menus.open_rooms()
        menus.enter("Club")
        menus.click("I am ready")
        net.start(host.session)
        screen = menus.reach(FlightScreen)
        proofread(menus, 6, 2)
        tilt = screen.flight.drone.camera_tilt
        menus.tap("pageup")
        menus.wait(0.5)
        assert screen.flight.drone.camera_tilt == tilt + 5
        screen.session.retire()
        menus.reach(WatchScreen)
        proofread(menus, 6, 2, path_is_clear=False)  # Its bar hides meanwhile.
        menus.app.close_screens()


def test_every_step_of_every_lesson_is_whole_in_its_briefing_and_in_flight(open_menus, monkeypatch):
    menus = open_menus((1280, 720))
    menus.app.go(Route.SCHOOL)
    lessons = menus.top.school.lessons
    menus.click("Power loop")
    briefing = menus.top
    briefing.fly()
    mode = menus.top.session.mode
    proofread(menus, 0.1, 1, path_is_clear=False)
    for lesson in lessons.values():
        mode.lesson = lesson
        for mode.judge.steps_done, step in enumerate(lesson.steps):
            assert step.say in " ".join(menus.texts())
    menus.top.leave()
    reader = Proofreader(monkeypatch)
    for name in lessons:
        briefing.turn_to(name)
        monkeypatch.setattr(briefing, "draw_scene", lambda: None)
        menus.app.draw()
        assert reader.take_faults() == [], name


def test_the_name_of_a_pilot_ahead_keeps_off_the_next_gate(menus):
    screen = start_flight(menus.app, replace(PLAN, opponents=plain_opponents(1)))
    menus.app.settings.edit("osd", marker=False)
    (rival,), aim = screen.session.others.values(), screen.flight.next_opening.aim
    rival.hidden = False
    rival.flight.place(aim - (0, 0, 0.5), (0, 0, 0))
    picture = menus.picture()
    x, y, _ = menus.app.stage.renderer(None).project(screen.view, menus.app.window.size, aim)
    assert screen.opponents.tags
    assert np.ptp(picture[round(x) - 5 : round(x) + 5, round(y) - 5 : round(y) + 5]) == 0


def test_panels_that_overlapped_would_be_found(menus, monkeypatch):
    start_flight(menus.app, PLAN)
    monkeypatch.setattr(arrangement, "_nearest_free", lambda wanted, *_: wanted)
    monkeypatch.setattr(ScreenBox, "overlaps", lambda *_: False)
    with pytest.raises(AssertionError, match="runs into"):
        proofread(menus, 0.1, 1)


def test_the_markers_distance_keeps_off_the_clock(menus, monkeypatch):
    """The camera is tilted so that the marker climbs through the full preset's clock."""
    flight = start_flight(menus.app, PLAN).flight
    menus.app.settings.change(osd_look=OsdLook(OsdPreset.FULL))

    def faults():
        found = []
        with pytest.MonkeyPatch.context() as patch:
            reader = Proofreader(patch, strict=True)
            for tilt in range(-30, 0, 2):
                flight.place((-3, 0, 0.2), (0, 0, 0))
                flight.tilt_camera(tilt)
                menus.frame()
                found += reader.take_faults()
        return found

    assert faults() == []
    monkeypatch.setattr(labels, "nearest_free", lambda wanted, *_: wanted)
    assert any("runs into" in fault and " m'" in fault for fault in faults())
