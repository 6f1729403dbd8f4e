"""A new pilot's first evening, from a clean home and the title screen, with nothing in hand but a radio."""

import pytest

from dronesim.client.flight.ghosts import Ghosts
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.screens.controllers.wizard import WizardScreen
from dronesim.client.screens.multiplayer.lobby import LobbyScreen
from dronesim.client.screens.multiplayer.results import RoomResultsScreen
from dronesim.client.screens.title import TitleScreen, open_title
from dronesim.client.screens.workbench.screen import WorkbenchScreen
from dronesim.controls.wizard import StepOutcome
from dronesim.course.track import load_track
from dronesim.flight.sticks import Sticks
from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.files import load_drone
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.pilot.racing import plans
from dronesim.profile.wallet import Wallet
from dronesim.rules.standings import Status
from tools.client_rig import VirtualJoystick
from tools.player import Player
from tools.simulated_pilot import Hands, Wiring

ARM_AXIS = 6
PACK = "surge-4s-1550"  # It fits the trainer.


class StrangeRadio(VirtualJoystick):
    """The game has never heard of it: its axes are in an odd order, and its pitch is reversed."""

    def __init__(self):
        super().__init__("Shed-built radio")
        self.wiring = Wiring((1, 2, 0, 3), reverse=("pitch",))
        self.sticks(Sticks())

    def send(self, readings):
        for index, reading in enumerate(readings):
            self.axis(index, reading)

    def sticks(self, sticks):
        self.send(
            self.wiring.readings(roll=sticks.roll, pitch=sticks.pitch, throttle=2 * sticks.throttle - 1, yaw=sticks.yaw)
        )

    def arm_switch(self, on):
        self.wiring.spare[ARM_AXIS] = 1.0 if on else -1.0
        self.axis(ARM_AXIS, self.wiring.spare[ARM_AXIS])


class Pilot(Player):
    def __init__(self, app):
        super().__init__(app)
        self.radio = StrangeRadio()

    def choose(self, *labels):
        for label in labels:
            self.pick(self.radio, label)

    def scroll_to(self, label):
        """A long list declares only the rows near the view."""

        def in_view():
            return label in self.labels and self.widget(label).seen.height > 0.9 * self.widget(label).rect.height

        self.wait(0.25)
        if not in_view():
            self.point(self.radio, next(w.label for w in self.top.ui.widgets if w.scroll and w.shown))
            self.radio.sticks(Sticks(pitch=-0.8))
            self.until(in_view, 5, lambda: self.frame(seconds=0.05))
            self.radio.sticks(Sticks())

    def back_to_the_title(self):
        for _ in range(4):
            if not isinstance(self.top, TitleScreen):
                self.flick(self.radio, -1)
        assert [type(screen) for screen in self.app.screens] == [TitleScreen]


def calibrate(pilot):
    def frame(readings):
        pilot.radio.send(readings)
        pilot.frame(drawn=False)

    wizard = pilot.reach(WizardScreen).wizard
    hands = Hands(wizard, pilot.radio.wiring, frame)
    hands.do_sticks()
    hands.flip(ARM_AXIS, 1.0)
    hands.flip(ARM_AXIS, -1.0)
    hands.finish()
    assert wizard.outcome is StepOutcome.SAVED


def pass_a_lesson(pilot):
    before = Wallet().credits
    pilot.choose("Licence school", "First hover", "Fly")
    attempt, flight, lesson = pilot.top, pilot.top.flight, pilot.top.session.mode.lesson
    pilot.arm(pilot.radio)
    pilot.fly(pilot.radio, lambda: not attempt.on_top, Instructor(lesson.demonstration, flight.drone, flight.mode))
    assert pilot.top.outcome.verdict.passed
    assert Wallet().credits > before


def buy_a_part(pilot):
    pilot.choose("Shop", "Batteries", "Fits Trainer")
    part = shipped_parts()[PACK]
    assert not Wallet().owns(part.id)
    pilot.scroll_to(part.name)
    pilot.choose(part.name, "Buy")
    assert Wallet().owns(part.id)
    return part


def build_a_drone(pilot, part):
    pilot.choose("Workbench")
    pilot.await_thread(lambda: isinstance(pilot.top, WorkbenchScreen))
    pilot.choose("Battery", part.id, "Save", "Done")
    name = pilot.app.settings.current.chosen.drone
    assert load_drone(name).kit.battery == part
    return name


def race_the_ai(pilot, drone):
    pilot.choose("Race")
    while pilot.top.rules.laps > 1:
        pilot.pick(pilot.radio, "Laps", 0.44)
    pilot.choose("start")
    pilot.await_thread(lambda: isinstance(pilot.top, FlightScreen))
    racing, race = pilot.top, pilot.top.session
    assert racing.flight.drone.name == drone
    pilot.arm(pilot.radio)
    pilot.until(lambda: race.time >= race.board.go)
    pilot.fly(pilot.radio, lambda: race.board.of(race.own.name).passed)
    pilot.radio.sticks(Sticks(throttle=1))  # Nerves: it leaves the coach something to say, and a ghost to beat.
    pilot.wait(0.5)
    pilot.fly(pilot.radio, lambda: not racing.on_top)
    yours = pilot.top.yours
    assert (yours.status, yours.penalty, len(race.board.standings)) == (Status.FINISHED, 0, 4)
    return yours.laps[0]


def read_the_coach(pilot, lap):
    pilot.choose("Coach")
    coach = pilot.top
    pilot.await_thread(lambda: coach.review and coach.review.ghost)
    assert coach.lap.time == pytest.approx(lap, abs=1e-3)
    assert coach.review.findings


def beat_a_ghost(pilot, lap):
    pilot.choose("Ghosts", "Your best")
    pilot.back_to_the_title()
    pilot.choose("Fly")
    timer = pilot.top.flight.timer
    (ghosts,) = (each for each in pilot.top.overlays if isinstance(each, Ghosts))
    pilot.await_thread(lambda: not any(ghost.awaited for ghost in ghosts.ghosts))
    assert [ghost.lap.time for ghost in ghosts.ghosts] == pytest.approx([lap], abs=1e-3)
    pilot.arm(pilot.radio)
    pilot.fly(pilot.radio, lambda: timer.laps)
    assert ghosts.ghosts[0].delta == pytest.approx(timer.laps[0] - lap, abs=1e-3)
    assert timer.laps[0] < lap
    pilot.pause(pilot.radio)
    pilot.choose("Main menu")
    return timer.laps[0]


def watch_the_replay(pilot, lap):
    pilot.choose("Replays")
    pilot.await_thread(lambda: pilot.top.chosen)
    pilot.choose("Watch")
    player = pilot.top.player
    assert pilot.top.replay.summary.best == pytest.approx(lap, abs=1e-3)
    start = player.watched.state.position.copy()
    pilot.wait(3)
    assert abs(player.watched.state.position - start).max() > 1


def edit_a_track(pilot):
    shipped = pilot.top.plan.track
    pilot.choose("Track editor")
    pilot.scroll_to("split-s")
    pilot.choose("split-s", "Flag")
    pilot.pick(pilot.radio, "Scene", 0.9)
    pilot.choose("Save", "Done")
    document = pilot.top.state.document
    name = document.path.stem
    assert len(load_track(name).objects) == len(shipped.objects) + 1
    pilot.choose("Leave")
    return name


def host_and_race_a_friend(pilot, track, drone):
    pilot.choose("Multiplayer", "Host a room", "Open the room")
    client = pilot.reach(LobbyScreen).client
    pilot.choose("Course")
    pilot.scroll_to(track)
    pilot.choose(track, "Rules")
    while client.lobby.settings.format.laps > 1:
        pilot.pick(pilot.radio, "Laps", 0.44)
        pilot.wait(0.4)
    pilot.flick(pilot.radio, -1)
    friend = pilot.invite("Maya")
    assert friend.track == load_track(track)
    pilot.choose("go")
    racing = pilot.reach(FlightScreen)
    heat = racing.session
    assert racing.flight.drone.name == drone
    pilot.until(lambda: heat.board and heat.time > 0.2)
    pilot.arm(pilot.radio)
    pilot.until(lambda: heat.time > heat.board.go)
    pilot.fly(pilot.radio, lambda: racing.hud.done or not racing.on_top)
    results = pilot.reach(RoomResultsScreen).results
    pilot.until(lambda: friend.results)
    assert results == friend.results
    assert {each.name: each.status for each in results.standings} == dict.fromkeys(("Pilot", "Maya"), Status.FINISHED)


def test_a_radio_alone_goes_through_the_whole_game(open_menus, home, tmp_path, monkeypatch):
    assert not home.exists()
    monkeypatch.setattr(plans, "cache_folder", lambda: tmp_path / "lines")  # The AI has learnt no course yet.
    pilot = Pilot(open_menus((320, 180)).app)
    pilot.host_on_the_wound_clock(monkeypatch)
    open_title(pilot.app)

    def then(step, *given):
        outcome = step(pilot, *given)
        pilot.back_to_the_title()
        return outcome

    then(calibrate)
    then(pass_a_lesson)
    drone = then(build_a_drone, then(buy_a_part))
    lap = race_the_ai(pilot, drone)
    then(read_the_coach, lap)
    then(watch_the_replay, beat_a_ghost(pilot, lap))
    host_and_race_a_friend(pilot, then(edit_a_track), drone)
