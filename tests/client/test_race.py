"""Races from their set-up to their results, through real input events."""

import dataclasses
import threading
import time

import numpy as np
import pytest

from dronesim import Sticks, load_drone
from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.race_hud import Announcer, race_clock, race_clock_face
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.flight.solo_race import RaceResultsScreen, SoloRaceHud
from dronesim.client.osd import clock_text
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.race.setup import RaceSetupScreen, open_race
from dronesim.client.screens.title import TitleScreen, open_title
from dronesim.client.shell.app import App, Screen
from dronesim.client.sound.cues import Cue
from dronesim.course.course import build_course
from dronesim.course.track import Track
from dronesim.game import line_search
from dronesim.game.events import Collided
from dronesim.game.verification import verify
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.search import search
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.bests import Bests
from dronesim.profile.race_choices import RaceChoices, load_choices, save_choices
from dronesim.profile.wallet import Wallet
from dronesim.render.quality import Quality
from dronesim.replay.library import marked_bests
from dronesim.replay.reader import read_replay
from dronesim.rules.formats import Format, RaceKind
from dronesim.rules.standings import Alert, Board, Standing, Status
from tests.game.sprint import TRACK
from tools.client_rig import VirtualRadio, WoundClock
from tools.player import Player

DRONE = load_drone("racer-5")
PLAN = FlightPlan(TRACK, DRONE, stock=("racer-5", DRONE), quality=Quality.LOW)
MEDAL_LAPS = {Skill.ROOKIE: 20.0, Skill.CLUB: 10.0, Skill.PRO: 1.0, Skill.ACE: 0.5}
SILVER_CREDITS = 9  # With the bronze below it, at a credit a lap.


@pytest.fixture(scope="module")
def rookie():
    return search(DRONE, build_course(TRACK), Skill.ROOKIE, float)


@pytest.fixture
def game(menus, rookie, monkeypatch):
    """Every skill flies the one line, which spares the search; and the wait after the tones is a short one."""
    plans = {skill: dataclasses.replace(rookie, lap=lap) for skill, lap in MEDAL_LAPS.items()}
    monkeypatch.setattr(line_search, "cached_plan", lambda drone, course, skill: plans[skill])
    monkeypatch.setattr(line_search, "racer_loaded", loaded := threading.Event())
    loaded.set()
    monkeypatch.setattr("dronesim.game.modes.race.go_time", lambda seed: 3.5)
    return menus


def fly(game, radio, until, *, jump=False):
    flight, board = game.top.flight, game.top.session.board
    thumbs, go = Autopilot(flight.drone, flight.course), board.go if board and not jump else 0
    for frame in range(1500):
        if until():
            return radio.sticks(Sticks())
        if flight.state.time >= go:
            radio.sticks(thumbs.sticks(flight.state, flight.timer.next_index))
        game.frame(drawn=frame % 60 == 0, seconds=0.02 if flight.state.time >= go - 0.2 else 0.1)
    raise AssertionError("the race never ended")


def arm_with_the_sticks(game, radio):
    for sticks, seconds in ((Sticks(), 0.1), (Sticks(yaw=1), 1.1), (Sticks(), 0.05)):
        radio.sticks(sticks)
        game.wait(seconds)


def test_a_radio_s_sticks_alone_set_up_fly_and_repeat_a_race(game):
    save_choices(RaceChoices(opponents=()), pytest.fail)
    radio = VirtualRadio(arm=0)
    open_race(game.app, PLAN)
    game.pick(radio, "Add an opponent")
    game.pick(radio, "Start")
    screen = game.top
    game.wait(1)
    assert (type(screen.hud), screen.session.time) == (SoloRaceHud, 0)

    arm_with_the_sticks(game, radio)
    fly(game, radio, lambda: not screen.on_top)
    results = game.top
    game.wait(0.3)
    yours, replay = results.yours, read_replay(results.replay)
    assert (yours.status, yours.penalty, len(yours.laps), results.medal) == (Status.FINISHED, 0, 1, "silver")
    assert [(r.name, r.rank, r.time) for r in replay.results] == [
        (s.name, s.rank, s.time) for s in screen.session.board.standings
    ]
    assert results.payout.credits == {"Laps": 1, "Prize": round(0.5 + 0.1 * (yours.rank == 1)), "Medal": 9}
    assert game.app.wallet.credits == 500 + sum(results.payout.credits.values())
    assert set(results.payout.beaten) == {"lap", "holeshot-1"}

    game.pick(radio, "Race again")
    assert (game.top, screen.session.time, screen.session.board.of("You").passed) == (screen, 0, 0)
    arm_with_the_sticks(game, radio)
    fly(game, radio, lambda: not screen.on_top, jump=True)
    game.wait(0.3)
    assert (game.top.yours.penalty, game.top.medal, game.top.payout.credits["Medal"]) == (2, "silver", 0)
    assert "holeshot-1" not in game.top.payout.beaten
    assert str(verify(read_replay(game.top.replay))).endswith("and give the same results.")
    for label in ("Coach", "Watch replay"):
        game.click(label)
        assert type(game.top).__module__.split(".")[3] in ("coach", "replays")
        game.top.leave()
    game.flick(radio, -1)
    assert isinstance(game.top, RaceSetupScreen)
    assert Bests(TRACK, DRONE).get("holeshot-1").seconds == yours.time
    assert results.replay.name in marked_bests()


def test_holding_the_yaw_that_armed_the_drone_is_no_false_start(game):
    save_choices(RaceChoices(opponents=()), pytest.fail)
    radio = VirtualRadio(arm=0)
    open_race(game.app, PLAN)
    game.press("Start")
    for sticks, seconds in ((Sticks(), 0.1), (Sticks(yaw=1), 2)):
        radio.sticks(sticks)
        game.wait(seconds)
    session = game.top.session
    assert (session.flight.state.armed, session.board.of("You").penalty) == (True, 0)

    radio.sticks(Sticks(yaw=1, throttle=0.3))
    game.frame()
    assert session.flight.sticks.yaw == pytest.approx(1, abs=0.01)


def test_bests_and_medals_from_older_physics_stay_in_the_set_up(game):
    open_race(game.app, PLAN)
    assert "FLOWN ON OLDER PHYSICS" not in map(str.upper, game.texts())
    game.tap("escape")
    old, wallet = Bests(TRACK, DRONE, pytest.fail, physics=1), Wallet(pytest.fail)
    old.offer("lap", 12.345)
    wallet.earn_with(lambda connection: old.claim_medal(connection, 2))
    old.close()
    wallet.close()
    open_race(game.app, PLAN)
    texts = [text.upper() for text in game.texts()]
    start = texts.index("FLOWN ON OLDER PHYSICS") + 1
    assert texts[start : start + 4] == [clock_text(12.345), "LAP", "SILVER", "MEDAL"]


def test_choices_are_made_by_keys_and_mouse_and_remembered(game):
    open_race(game.app, PLAN)
    game.press("Laps")
    game.press("Countdown")
    game.press("Kestrel")
    game.press("Remove Swift")
    for _ in range(5):
        game.click("Add an opponent")
    assert "Add an opponent" not in game.labels
    game.click("Qualifier")
    game.click("Length", across=0.93)
    game.tap("escape")
    opponents = (Skill.CLUB, *[Skill.ROOKIE] * 6)
    assert load_choices(pytest.fail) == RaceChoices(RaceKind.QUALIFIER, 2, 180, 15, opponents=opponents)


def test_the_start_waits_for_opponents_who_are_learning(game, rookie, monkeypatch):
    release = threading.Event()

    def slow_search(drone, course, skill, progress):
        while not release.wait(0.01):
            progress(0.5)
        return rookie

    monkeypatch.setattr(line_search, "cached_plan", lambda *_: None)
    monkeypatch.setattr(line_search, "plan_for", slow_search)
    save_choices(RaceChoices(opponents=(Skill.ACE,)), pytest.fail)
    open_race(game.app, PLAN)
    game.press("Start")
    assert any(label.startswith("Opponents learning") for label in game.labels)
    release.set()
    deadline = time.monotonic() + 60
    while isinstance(game.top, RaceSetupScreen) and time.monotonic() < deadline:
        game.frame(drawn=False)
    assert [other.opponent.skill for other in game.top.session.others.values()] == [Skill.ACE]


def test_restarting_and_retiring_earn_nothing_and_the_opponents_finish(game):
    save_choices(RaceChoices(opponents=(Skill.ROOKIE,), countdown=0), pytest.fail)
    open_race(game.app, PLAN)
    game.press("Start")
    screen = game.top
    game.tap("space")
    game.wait(0.3)
    game.tap("r")
    assert screen.session.time == 0
    game.tap("space")
    game.tap("escape")
    game.press("Retire")
    game.wait(1.5)
    assert isinstance(game.top, RaceResultsScreen)
    assert [standing.status for standing in game.top.board.standings] == [Status.FINISHED, Status.RETIRED]
    assert (game.app.wallet.credits, game.top.payout.beaten, game.top.medal) == (500, {}, None)


def test_a_lap_of_free_flight_is_a_best(game):
    radio, screen = VirtualRadio(arm=0), start_flight(game.app, PLAN)
    arm_with_the_sticks(game, radio)
    fly(game, radio, lambda: screen.flight.timer.laps)
    screen.leave()
    assert Bests(TRACK, DRONE).lap == (screen.flight.timer.best, screen.recording.last.name)


def race_alone(game, radio):
    """Fly a race with no opponents, from its set-up to its results."""
    save_choices(RaceChoices(opponents=()), pytest.fail)
    open_race(game.app, PLAN)
    game.press("Start")
    return fly_to_the_results(game, radio)


def fly_to_the_results(game, radio):
    screen = game.top
    arm_with_the_sticks(game, radio)
    fly(game, radio, lambda: not screen.on_top)
    game.wait(0.3)
    return game.top


@pytest.fixture
def learnt(rookie, monkeypatch):
    """No AI pilot's lap is known until this event is set."""
    event = threading.Event()

    def slow_search(drone, course, skill, progress):
        while not event.wait(0.01):
            progress(0.5)
        return dataclasses.replace(rookie, lap=MEDAL_LAPS[skill])

    monkeypatch.setattr(line_search, "cached_plan", lambda *_: None)
    monkeypatch.setattr(line_search, "plan_for", slow_search)
    monkeypatch.setattr("dronesim.game.modes.race.go_time", lambda seed: 3.5)
    yield event
    event.set()


def await_searches(game):
    Player(game.app).await_thread(lambda: all(thread.name != "line search" for thread in threading.enumerate()))


def besides_the_medal(*races):
    return 500 + sum(paid for each in races for reason, paid in each.payout.credits.items() if reason != "Medal")


@pytest.mark.parametrize("way", ["staying", "to the set-up", "to the title", "by Race again"])
def test_a_medal_is_paid_once_however_the_results_are_left_before_the_ai_s_laps_are_known(menus, learnt, way):
    open_title(menus.app)
    radio = VirtualRadio(arm=0)
    results = race_alone(menus, radio)
    assert (results.medal, menus.app.wallet.credits) == (None, besides_the_medal(results))
    if way == "by Race again":
        menus.press("Race again")
    for _ in range({"to the set-up": 1, "to the title": 2}.get(way, 0)):
        menus.tap("escape")
        menus.wait(0.3)
    tops = {"to the set-up": RaceSetupScreen, "to the title": TitleScreen, "by Race again": FlightScreen}
    assert isinstance(menus.top, tops.get(way, RaceResultsScreen))

    learnt.set()
    await_searches(menus)
    assert menus.app.wallet.credits == besides_the_medal(results) + SILVER_CREDITS
    if way == "staying":
        assert (results.medal, results.payout.credits["Medal"]) == ("silver", SILVER_CREDITS)

    again = fly_to_the_results(menus, radio) if way == "by Race again" else race_alone(menus, radio)
    await_searches(menus)
    assert again.medal == "silver"
    assert Wallet().credits == besides_the_medal(results, again) + SILVER_CREDITS


def test_a_medal_that_is_owed_when_the_game_ends_is_paid_once_in_a_later_one(display, learnt):
    def new_game():
        app = App((320, 180), WoundClock())
        app.push(Screen(app))
        return Player(app)

    with (game := new_game()).app:
        results = race_alone(game, VirtualRadio(arm=0))
    for _ in range(2):
        with (game := new_game()).app:
            await_searches(game)
            assert Wallet().credits == besides_the_medal(results) + SILVER_CREDITS * learnt.is_set()
            learnt.set()
            open_race(game.app, PLAN)
            game.frame()
            await_searches(game)
            assert game.app.wallet.credits == besides_the_medal(results) + SILVER_CREDITS


def test_free_flight_after_a_race_shows_the_saved_best(game):
    lap = race_alone(game, VirtualRadio(arm=0)).yours.best_lap
    game.tap("escape")
    game.tap("escape")
    screen = start_flight(game.app, PLAN)
    game.wait(0.1)
    assert (screen.flight.timer.best, game.text_after("BEST")) == (None, clock_text(lap))


@pytest.mark.parametrize("collisions", [False, True])
def test_drones_in_a_solo_race_meet_only_with_mid_air_collisions_on(game, collisions):
    save_choices(RaceChoices(opponents=(Skill.ROOKIE,)), pytest.fail)
    open_race(game.app, PLAN)
    if collisions:
        game.click("Mid-air collisions", 0.9)
    game.press("Start")
    session, events = game.top.session, []
    session.observers.append(events.extend)
    game.tap("space")
    game.wait(2)

    for side, entrant in zip((-1, 1), session.entrants, strict=True):  # Head on, from a metre apart.
        entrant.flight.place((-10, 0.5 * side, 10), (0, -6 * side, 0))
    game.wait(0.25)
    assert sum(isinstance(event, Collided) for event in events) == collisions
    assert (session.flight.state.position[1] < 0) == collisions
    assert load_choices(pytest.fail).collisions is collisions


def test_a_track_with_no_route_cannot_be_raced(menus):
    open_race(menus.app, FlightPlan(Track(name="Meadow"), DRONE))
    assert "Meadow has no route" in menus.top.text


class Ears(list):
    play = list.append


def test_each_tone_and_call_comes_once():
    heard, calls = Ears(), []
    announcer = Announcer(heard, "me")
    for now in np.arange(0, 30, 0.05).tolist():
        me = Standing("me", 2, laps=(9.0,) * (now > 15), warning=Alert.MISSED_GATE if 8 < now < 9 else None)
        first = Standing("them", 1, Status.FINISHED if now > 20 else Status.RACING, holeshot=1.0 if now > 5 else None)
        announcer.update(Board(Format(laps=2), 4.0, (first, me), deadline=30.0 if now > 20 else None), now)
        calls.append(announcer.call and announcer.call.text)
    assert heard == [*[Cue.COUNT] * 3, Cue.GO, Cue.WRONG_WAY, *[Cue.COUNT] * 5]
    assert list(dict.fromkeys(calls)) == [None, "Holeshot", "Last lap"]


def test_the_clocks_show_the_board_s_laps_and_the_time_left():
    me = Standing("me", 1, laps=(11.0,), best_lap=11.0, lap_began=21.0)  # As when lap 2 has been struck out.
    assert race_clock_face(Board(Format(), 0.0, (me,)), me, 25.0, circuit=True)[:2] == ("LAP 2 OF 3", 4.0)
    qualifier = Board(Format(RaceKind.QUALIFIER), 4.0, (me,), deadline=154.0)
    assert [race_clock(qualifier, now)[:2] for now in (0, 64.5, 130)] == [
        ("TIME LEFT", "2:00"),
        ("TIME LEFT", "1:00"),
        ("RACE ENDS IN", "24.0"),
    ]
