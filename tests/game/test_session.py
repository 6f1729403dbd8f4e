"""The session under its modes, and that it is the same game alone and on a server."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from dronesim import Sticks, load_drone
from dronesim.game.events import Collided, Ended, Finished, Restarted, Retired
from dronesim.game.flight import Flight
from dronesim.game.modes.free_flight import FreeFlight
from dronesim.game.modes.race import RaceMode
from dronesim.game.race_pilots import painted, starting_at
from dronesim.game.session import GameMode, Opponent, Result, Session
from dronesim.game.solo import SoloSession
from dronesim.game.verification import verify
from dronesim.net import entries
from dronesim.net.client.bot import Bot
from dronesim.net.entries import drone_of
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.formats import Format, RaceKind
from dronesim.rules.laps import GatePassed, LapCompleted
from dronesim.rules.standings import Standing, Status
from dronesim.rules.start import go_time
from tests.game.sprint import TRACK, plain_opponents
from tools.network_rig import EARLY_SEED, LOOP, Rig

DRONE = load_drone("racer-5")
SMALL_PACK = replace(DRONE, battery=replace(DRONE.battery, capacity_mah=6))


class Stranded:
    stuck = True


class Script:
    """A person who flies the autopilot's sticks, ten ticks at a time, and may give up after the first gate."""

    def __init__(self, flight, give_up=None):
        self.flight, self.give_up = flight, give_up
        self.pilot = starting_at(go_time(EARLY_SEED), Autopilot)(flight.drone, flight.course, flight.mode)
        flight.arm(Sticks())

    def sticks(self):
        if self.give_up and self.flight.timer.passed:
            self.give_up()
            self.give_up = None
        return self.pilot.sticks(self.flight.state, self.flight.timer.next_index)


def hosted(rules, gives_up):
    class Scripted(Bot):
        def _fly(self, heat, flight):
            if heat is not self._heat:
                self._heat, heat.minds_flight = heat, False
                self.script = Script(
                    flight, (lambda: setattr(self, "leave_at", flight.clock + 400)) if gives_up else None
                )
                self.leave_at = None
                heat.loaded()
            for _ in range(int(min(max(flight.lag, 0), 1) * 100)):
                flight.step(self.script.sticks(), 10)
            if self.leave_at and flight.clock >= self.leave_at:  # By then the server has heard of the gate.
                heat.retire()

    with Rig(frame=0.03) as rig:
        you = rig.bot("You", (0.06, 0.01, 0.02), kind=Scripted)
        you.session.choose_drone("trainer", load_drone("trainer"))
        rig.set_up(you.session, LOOP, format=rules, ai_fill=4)
        rig.start(you.session)
        rig.run(until=lambda: you.done)
        return you.session.briefing, you.session.results.standings


@pytest.mark.parametrize(
    ("drone", "gives_up", "status"),
    [(DRONE, False, Status.FINISHED), (SMALL_PACK, False, Status.RETIRED), (DRONE, True, Status.RETIRED)],
    ids=["finishes", "flat pack", "gives up"],
)
def test_a_scripted_race_has_the_same_standings_and_times_alone_and_hosted(monkeypatch, drone, gives_up, status):
    """Of the three AI pilots, the second cannot fly and is retired."""
    monkeypatch.setattr(entries, "_stock", lambda name: drone if name == "trainer" else DRONE)
    monkeypatch.setattr("dronesim.game.modes.race.plan_for", lambda *_: None)
    monkeypatch.setattr(
        "dronesim.game.modes.race.racer_of", lambda _, slot: (lambda *_: Stranded()) if slot == 2 else Autopilot
    )
    rules = Format(RaceKind.TIME_TRIAL, laps=2)
    briefing, standings = hosted(rules, gives_up)

    own, *others = briefing.entrants
    opponents = [Opponent(each.name, "#ffffff", drone_of(each.entry)) for each in others]
    with (
        Flight(drone_of(own.entry), LOOP, armed=False, seed=EARLY_SEED) as flight,
        SoloSession(RaceMode(rules), flight, opponents, seed=EARLY_SEED) as solo,
    ):
        script, events = Script(flight, (lambda: solo.mode.call_out(solo.own)) if gives_up else None), []
        while not solo.result:
            events += solo.advance(0.01, script.sticks())
            assert solo.time < 60
    assert solo.result.standings == standings
    statuses = {standing.name: standing.status for standing in standings}
    assert [statuses[each.name] for each in briefing.entrants] == [
        status,
        Status.FINISHED,
        Status.RETIRED,
        Status.FINISHED,
    ]
    assert (Retired(0, "has a flat pack") in events) == (drone is SMALL_PACK)
    assert events.count(Ended()) == 1


def fly(session, seconds, frame=0.05):
    return [event for _ in range(round(seconds / frame)) for event in session.advance(frame, Sticks())]


def test_a_race_s_events_come_once_each_and_agree_with_its_result():
    with (
        Flight(DRONE, TRACK, pilot=starting_at(go_time(EARLY_SEED), Autopilot)) as flight,
        SoloSession(RaceMode(Format(laps=2)), flight, seed=EARLY_SEED) as session,
    ):
        events = [
            event for event in fly(session, 25) if isinstance(event, GatePassed | LapCompleted | Finished | Ended)
        ]
    assert [type(event) for event in events] == [
        *[GatePassed] * 3,
        LapCompleted,
        *[GatePassed] * 2,
        LapCompleted,
        Finished,
        Ended,
    ]
    assert (
        tuple(event.seconds for event in events if isinstance(event, LapCompleted)) == session.result.standings[0].laps
    )


def test_a_restart_with_the_same_seed_is_the_same_race():
    with (
        Flight(DRONE, TRACK) as flight,
        SoloSession(RaceMode(Format(laps=1, countdown=0)), flight, plain_opponents(2), seed=31) as session,
    ):
        fly(session, 12)
        first = session.result
        session.restart(seed=31)
        assert (session.result, session.time, fly(session, 1)[0]) == (None, 0, Restarted())
        assert session.time == 0  # It waits for the pilot to arm.
        flight.arm(Sticks())
        fly(session, 12, frame=0.03)
    assert session.result.standings == first.standings


@pytest.mark.parametrize("collisions", [False, True])
def test_solo_drones_collide_only_when_asked_to_and_the_replay_still_verifies(collisions):
    idle = plain_opponents(1, lambda *_: SimpleNamespace(stuck=False, sticks=lambda *_: Sticks(throttle=0.2)))
    with Flight(DRONE, TRACK) as flight, SoloSession(GameMode(), flight, idle, collisions=collisions) as session:
        recorder = session.start_recording(None)
        for entrant, sign in zip(session.entrants, (1, -1), strict=True):
            entrant.flight.place((-3 * sign, 0, 30), (10 * sign, 0, 0))
        knocks = [
            event
            for _ in range(40)
            for event in session.advance(0.02, Sticks(throttle=0.2))
            if isinstance(event, Collided)
        ]
        assert (len(knocks), flight.state.velocity[0] < 0) == (collisions, collisions)
    assert verify(recorder.replay()).valid


def test_free_flight_s_opponents_wait_for_the_pilot_and_leave_one_by_one():
    with Flight(DRONE, TRACK) as flight, SoloSession(FreeFlight(), flight, plain_opponents(2)) as session:
        fly(session, 1)
        assert [(each.visible, each.tick) for each in session.others.values()] == [(False, 0)] * 2
        for _ in range(40):
            session.advance(0.05, Sticks(throttle=0.5))
        first, second = session.others.values()
        assert (first.visible, second.visible, first.tick - second.tick) == (True, True, 700)


class FirstToClimb(GameMode):
    """The mode that the manual's steps make."""

    winner = None

    def begin(self):
        self.winner = None

    def observe(self, entrant, events):
        if entrant.state.position[2] > 10:
            self.winner = self.winner or entrant.name

    def result(self):
        return Result((Standing(self.winner, 1),)) if self.winner else None


def test_a_new_mode_needs_only_its_own_rules():
    with Flight(DRONE, TRACK) as flight, SoloSession(FirstToClimb(), flight) as session:
        recorder = session.start_recording(None)
        while Ended() not in session.advance(0.05, Sticks(throttle=0.8)):
            assert session.time < 5
    assert [placing.name for placing in recorder.replay().results] == ["You"]


def test_like_ai_pilots_share_one_search_even_where_no_plan_can_be_cached(monkeypatch):
    searches = []
    monkeypatch.setattr(
        "dronesim.game.modes.race.plan_for", lambda drone, course, skill, _: searches.append(skill) or 1
    )
    monkeypatch.setattr("dronesim.game.modes.race.racer_of", lambda plan, seed: Autopilot)
    opponents = [Opponent(colour, colour, painted(DRONE, colour)) for colour in ("#ff5c54", "#3fc8ff", "#b388ff")]
    opponents += [Opponent("Ace", "#c8f04a", DRONE, skill=Skill.ACE), Opponent("Small", "#ff7fd0", SMALL_PACK)]

    with Session(RaceMode(Format(), hosted=True), TRACK, {}, opponents):
        assert searches == [Skill.CLUB, Skill.ACE, Skill.CLUB]


def test_opponents_are_flown_in_whole_beats_and_drawn_where_they_are_between_them():
    rivals = [Opponent("Rival", "#ff5c54", DRONE)]
    with Flight(DRONE, TRACK) as flight, Flight(DRONE, TRACK, autopilot=True, seed=1) as twin:
        session = Session(GameMode(), TRACK, {"You": flight}, rivals)
        rival, errors = session.entrants[1], []
        for tick in range(3, 1500, 3):
            session.advance_to(tick / 1000)
            twin.step(Sticks(), 3)
            assert rival.tick == tick - tick % 10
            errors.append([abs(rival.pose.position - twin.state.position).max(), twin.state.speed * (tick % 10) / 1000])
            assert rival.pose.attitude == pytest.approx(twin.state.attitude, abs=0.01)
        session.close()
    drawn, flown_since_the_beat = map(max, zip(*errors, strict=True))
    assert drawn < 0.003 < flown_since_the_beat / 10
