"""Choosing ghosts, flying against them, and the coach, through real input events."""

import dataclasses
import threading
import time

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Sticks, load_track
from dronesim.client.flight import ghost_sources
from dronesim.client.flight.ghosts import Ghosts, ghosts_summary
from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.pause import PauseScreen
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.coach.practice import PracticeHud, sector_name
from dronesim.client.screens.coach.screen import CoachScreen, open_coach
from dronesim.client.screens.ghosts import GhostsScreen, race_as_ghost
from dronesim.course.course import build_course
from dronesim.course.track import Track
from dronesim.game.flight import Flight
from dronesim.game.ghosts import GhostChoices
from dronesim.game.modes.practice import PracticePhase
from dronesim.game.recording import Recorder
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.coach.faults import LineFault
from dronesim.pilot.coach.habits import HabitKind
from dronesim.pilot.racing import plans
from dronesim.pilot.racing.racer import Racer
from dronesim.pilot.racing.skills import Skill
from dronesim.render.quality import Quality
from dronesim.replay import library
from tests.game.runs import DRONE, balloon, record, slam
from tests.game.sprint import TRACK
from tools.client_rig import VirtualRadio
from tools.habit_pilots import with_habit

PLAN = FlightPlan(TRACK, DRONE, stock=("racer-5", DRONE), quality=Quality.LOW)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("lines")


@pytest.fixture
def game(menus, cache, monkeypatch):
    """Every skill flies the rookie's line, which spares the search."""
    monkeypatch.setattr(plans, "cache_folder", lambda: cache)
    fly = ghost_sources.ai_lap
    monkeypatch.setattr(ghost_sources, "ai_lap", lambda drone, course, _, told: fly(drone, course, Skill.ROOKIE, told))
    menus.app.stage.quality = Quality.LOW
    return menus


@pytest.fixture
def radio(game):
    radio = VirtualRadio()
    game.wait(0.1)
    yield radio
    radio.unplug()


def await_threads(game, done):
    for _ in range(20_000):
        game.frame(drawn=False, seconds=0)
        if done():
            return game.frame()
        time.sleep(0.01)
    raise AssertionError("the threads never finished")


def fly(game, radio, until):
    """The autopilot's thumbs on a radio."""
    flight = game.top.flight
    thumbs = Autopilot(flight.drone, flight.course)
    for _ in range(1500):
        if until():
            return game.frame(seconds=0)
        radio.sticks(thumbs.sticks(flight.state, flight.timer.next_index))
        game.frame(drawn=False, seconds=0.02)
    raise AssertionError("it never got there")


def ghosts_of(game):
    (ghosts,) = (overlay for overlay in game.top.overlays if isinstance(overlay, Ghosts))
    await_threads(game, lambda: not any(ghost.awaited for ghost in ghosts.ghosts))
    return ghosts


def coach(game, replay):
    open_coach(game.app, replay)
    await_threads(game, lambda: game.top.references.lap and game.top.references.model_share is None)
    return game.top


def test_ghosts_are_chosen_by_keys_mouse_radio_and_drop_and_are_remembered(game, radio, tmp_path):
    record(maya := tmp_path / "Maya.dsreplay")
    record(other := tmp_path / "other.dsreplay", replace(TRACK, name="Dash", circuit=False))
    screen = game.open(GhostsScreen(game.app, PLAN))
    game.press("Your best")
    game.click("Rookie")
    assert ghosts_summary(TRACK) == "Best, Rookie"
    game.pick(radio, "Your last")
    game.drop(other)
    assert "flown on 'Dash', and this track is 'Sprint'" in game.top.text
    game.press("OK")
    game.drop(maya)
    await_threads(game, lambda: screen._listing.done)
    assert ghosts_summary(TRACK) == "4 ghosts"
    assert GhostChoices.load().files_for(TRACK) == library.files()
    game.press("Maya")
    assert GhostChoices.load() == GhostChoices(best=True, last=True, skills=(Skill.ROOKIE,))


def test_each_ghost_has_its_own_delta_and_the_pilot_s_lap_becomes_the_next_ghost(game, radio, tmp_path):
    slow = record(library.new_path(), mistakes={1: balloon}).traces[0].laps[0]
    record(library.new_path(), pilot="Autopilot")
    friend = record(maya := tmp_path / "Maya.dsreplay").traces[0].laps[0]
    GhostChoices(best=True, last=True).save()
    race_as_ghost(game.app, maya)
    ghosts, timer = ghosts_of(game), game.top.flight.timer
    assert [ghost.lap.time for ghost in ghosts.ghosts] == pytest.approx([slow.seconds, slow.seconds, friend.seconds])
    assert not ghosts.sightings()

    radio.arm_switch(True)
    game.wait(0.1)
    fly(game, radio, lambda: timer.passed == 2)
    gaps = [timer.splits[0] - lap.splits[0] for lap in (slow, slow, friend)]
    assert [ghost.delta for ghost in ghosts.ghosts] == pytest.approx(gaps)
    assert np.linalg.norm(ghosts.sightings()[2].pose.position - (5, 6, 1.5)) < 1
    assert np.linalg.norm(ghosts.sightings()[0].pose.position - (5, 6, 1.5)) > 1

    fly(game, radio, lambda: timer.laps)
    assert ghosts.ghosts[0].delta == pytest.approx(timer.laps[0] - slow.seconds)
    assert [ghost.lap.time for ghost in ghosts.ghosts] == pytest.approx([timer.laps[0], timer.laps[0], friend.seconds])
    # All three have just come through the gate with the pilot, and none has touched the drone.
    assert all(np.linalg.norm(each.pose.position - (5, 0, 1.5)) < 1 for each in ghosts.sightings())
    assert game.top.flight.crashes == 0

    game.wait(0.1)
    game.tap("escape")
    game.press("Coach")
    assert game.top.lap.time == pytest.approx(timer.laps[0])
    game.tap("escape")
    game.press("Restart")
    assert not ghosts.sightings()
    assert ghosts.ghosts[0].lap.time == pytest.approx(timer.laps[0])


def test_the_flight_goes_on_while_an_ai_ghost_is_made(game, monkeypatch):
    allowed, make = threading.Event(), ghost_sources.ai_lap
    monkeypatch.setattr(ghost_sources, "ai_lap", lambda *given: allowed.wait(120) and make(*given))
    GhostChoices(skills=(Skill.ROOKIE,)).save()
    screen = start_flight(game.app, PLAN)
    game.wait(0.5)
    allowed.set()
    assert screen.flight.state.time == pytest.approx(0.5, abs=0.01)
    (ghost,) = ghosts_of(game).ghosts
    assert ghost.lap.time == pytest.approx(plans.cached_plan(DRONE, screen.flight.course, Skill.ROOKIE).lap, rel=0.1)


def test_a_radio_alone_goes_from_the_coach_through_two_tries_and_back(game, radio):
    best = record(library.new_path(), laps=1).summary.best
    screen = coach(game, record(mistakes={2: slam}))
    assert (screen.references.source.name, screen.review.ghost.time) == ("Your best", pytest.approx(best))
    assert screen.review.findings[0].fault is LineFault.CRASH

    game.pick(radio, "Practise Gate 2 to the finish")
    practice, credits = game.top.session.mode, game.app.wallet.credits
    game.wait(2)
    assert (practice.phase, practice.flight.state.tick) == (PracticePhase.READY, 0)
    for number in (1, 2):
        radio.sticks(Sticks(throttle=practice.start.sticks.throttle))
        game.wait(1.25)
        assert practice.phase is PracticePhase.RUN_UP
        fly(game, radio, lambda: practice.phase is PracticePhase.READY)
        assert practice.times[number] == pytest.approx(screen.review.ghost.sectors[1], rel=0.15)

    radio.sticks(Sticks(roll=1, pitch=-1, yaw=-1))
    game.wait(1.2)
    assert isinstance(game.top, PauseScreen)
    game.pick(radio, "Coach")
    assert game.top is screen
    assert (len(library.files()), game.app.wallet.credits) == (1, credits)


def test_with_no_ghost_and_no_whole_lap_an_ai_stands_in_and_keys_practise_any_sector(game):
    screen = coach(game, record(gates=1))
    assert (screen.references.source.name, screen.lap.whole, screen.possible) == ("Rookie", False, None)
    game.go_to("Along the lap")
    game.tap("right")
    game.tap("return")
    assert isinstance(game.top.hud, PracticeHud)
    practice = game.top.session.mode
    assert (practice.sector, practice.start.lap) == (1, screen.review.ghost)
    game.wait(1.4)
    assert practice.phase is PracticePhase.RUN_UP
    assert practice.flight.sticks.throttle == practice.start.sticks.throttle
    game.tap("r")
    assert (practice.phase, practice.flight.state.tick) == (PracticePhase.READY, 0)


def test_the_lap_and_the_ghost_can_be_changed(game):
    screen = coach(game, record(laps=2, mistakes={1: balloon}))
    assert screen.lap.number == 2
    game.click("Lap")
    for _ in screen.references.options:
        if screen.references.source.name != "Best of this run":
            game.click("Against")
    assert (screen.review.lap, screen.review.ghost) == (screen.laps[0], screen.laps[1])
    assert (screen.review.findings[0].sector, screen.review.findings[0].fault) == (0, LineFault.HIGH)


def test_a_friend_s_race_is_theirs_and_is_set_against_a_rival_in_it(game, tmp_path):
    def slower(drone, course, mode):
        return Racer(drone, course, dataclasses.replace(plan, gate_offsets=plan.gate_offsets_at(0.7)))

    plan = plans.plan_for(DRONE, build_course(TRACK), Skill.ROOKIE)
    flights = {"You": Flight(DRONE, TRACK, pilot=slower), "Swift": Flight(DRONE, TRACK, pilot=plans.racer_of(plan))}
    with Recorder(flights, tmp_path / "Ana.dsreplay") as recorder:
        for flight in flights.values():
            with flight:
                while not flight.timer.laps and flight.state.time < 30:
                    flight.step(Sticks(), 500)
    screen = coach(game, library.take_in(recorder.path))
    assert screen.references.source.name == "Swift"
    assert {finding.text.split()[0] for finding in screen.review.findings} == {"They"}


def recorded_with(habit, tilt_after=None):
    """A lap of Split-S with a habit in it. `tilt_after` is set once the lap is over, for as long again."""
    track = load_track("split-s")
    plan = with_habit(plans.plan_for(DRONE, course := build_course(track), Skill.ROOKIE), DRONE, course, habit)
    with Flight(DRONE, track, pilot=plans.racer_of(plan)) as flight, Recorder({"You": flight}) as recorder:
        while not flight.timer.laps:
            flight.step(Sticks(), 500)
        if tilt_after is not None:
            flight.tilt_camera(tilt_after)
            flight.step(Sticks(), flight.ticks + 1000)
    return recorder.replay()


def test_the_coach_leads_with_the_habit_and_opens_its_lesson_and_its_worst_section(game, radio):
    screen = coach(game, recorded_with(HabitKind.BRAKING))
    assert "Habit: braking for gates" in game.texts()
    assert screen.ui.focused.label == "Lesson: First gates"
    game.tap("return")
    assert game.top.lesson_id == "first-gates"
    game.tap("escape")
    worst = screen.review.habits[0].sectors[0]
    game.pick(radio, f"Practise {sector_name(screen.review.course, worst).lower()}")
    assert game.top.session.mode.sector == worst


def test_the_tilt_is_judged_as_it_was_in_the_lap_and_one_press_mends_it(game):
    screen = coach(game, recorded_with(HabitKind.TILT, tilt_after=25))
    screen.lap = screen.laps[0]
    game.wait(0.05)
    (habit,) = screen.review.habits
    game.click(f"Set the tilt to {habit.camera_tilt:.0f}°")
    assert game.app.settings.current.setup("racer-5").camera_tilt == habit.camera_tilt < 40


def test_a_run_that_reached_no_gate_still_gets_an_answer(game):
    open_coach(game.app, record(track=Track(), gates=0))
    game.wait(0.3)
    assert (type(game.top), game.labels) == (CoachScreen, ["Back"])
    coach(game, record(gates=0))
    game.press("Practise the first section")
    assert game.top.session.mode.sector == 0
