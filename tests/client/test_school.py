import pytest

from dronesim.client.flight.screen import FlightScreen
from dronesim.client.screens.school.briefing import BriefingScreen
from dronesim.client.screens.school.syllabus import SchoolScreen
from dronesim.client.screens.school.verdict import VerdictScreen
from dronesim.client.shell.routes import Route
from dronesim.flight.sticks import Mode, Sticks
from dronesim.flight.tune import AxisRates, Rates
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.profile.account import STARTING_CREDITS
from dronesim.profile.licence import Licence
from dronesim.profile.wallet import Wallet
from dronesim.rules.lessons.faults import Fault
from dronesim.rules.lessons.judge import Award
from tools.client_rig import VirtualRadio

HINT_KEYS = {
    "More throttle": "w",
    "Less throttle": "s",
    "Go forward": "up",
    "Come back": "down",
    "Move left": "left",
    "Move right": "right",
}


@pytest.fixture
def school(open_menus):
    rig = open_menus((320, 180))
    rig.app.go(Route.SCHOOL)
    rig.wait(0.25)
    return rig


def until_the_verdict(rig, each_frame=lambda: None):
    for _ in range(3000):
        if not isinstance(rig.top, FlightScreen):
            break
        each_frame()
        rig.frame(drawn=False)
    assert isinstance(rig.top, VerdictScreen)
    return rig.top.outcome


def test_the_keys_pass_the_first_lesson_by_following_the_hints(school):
    school.press("First hover")
    school.press("Fly")
    attempt = school.top
    assert attempt.flight.mode is Mode.ALTHOLD
    school.tap("space")

    def obey():
        key = HINT_KEYS.get(attempt.hud.panel.hint) if attempt.session.mode.judge.flying else "w"
        school.hold(*filter(None, [key]))

    outcome = until_the_verdict(school, obey)
    school.hold()
    assert outcome.verdict.award in (Award.BRONZE, Award.SILVER)
    assert outcome.credits == 50 * outcome.verdict.award == Wallet().credits - STARTING_CREDITS
    assert Licence(Wallet(), pytest.fail)["first-hover"].award is outcome.verdict.award
    school.press("Next lesson")
    assert (type(school.top), school.top.lesson_id) == (BriefingScreen, "landing")


def test_a_radio_alone_watches_fails_retries_and_passes_on_its_own_rates(school):
    rates = Rates(roll=AxisRates(12, 80, 30), pitch=AxisRates(12, 80, 30))
    school.app.settings.change(rates=rates)
    radio = VirtualRadio()
    school.frame()
    school.pick(radio, "Split-S")
    school.pick(radio, "Watch")
    first = school.top.caption
    school.wait(4.3)
    assert first != school.top.caption
    school.pick(radio, "Your turn")
    flight, lesson = school.top.flight, school.top.session.mode.lesson
    assert (flight.mode, flight.drone.tune.rates) == (Mode.ACRO, rates)

    radio.axis(5, 1)  # The mode switch asks for angle.
    radio.arm_switch(True)
    school.wait(0.1)
    assert (flight.mode, flight.state.armed) == (Mode.ACRO, True)
    radio.sticks(Sticks(throttle=0.6))
    assert until_the_verdict(school).verdict.fault is Fault.TOO_HIGH

    school.pick(radio, "Try again")
    school.wait(0.1)
    assert flight.state.armed
    instructor = Instructor(lesson.demonstration, flight.drone, Mode.ACRO)
    assert until_the_verdict(school, lambda: radio.sticks(instructor.sticks(flight.state, 0))).verdict.passed
    school.flick(radio, -1)
    assert isinstance(school.top, SchoolScreen)
    assert school.top.school.licence["split-s"].attempts == 2
    radio.unplug()


def test_the_mouse_shows_the_common_mistake_from_the_side_and_its_cure(school):
    school.click("First hover")
    school.click("Common mistake")
    school.click("camera")
    school.wait(2.6)
    assert school.top.caption == Fault.TOO_HIGH.advice
    school.click("Again")
    school.click("Slow motion")
    before = school.top.instructor.flight.state.time
    school.wait(0.5)
    assert school.top.instructor.flight.state.time - before == pytest.approx(0.15, abs=0.01)
    assert school.app.screens[-2].school.licence["first-hover"].attempts == 0


def test_a_broken_lesson_is_reported_and_the_rest_are_offered(open_menus, home):
    (home / "lessons").mkdir(parents=True)
    (home / "lessons" / "mine.toml").write_text("format = 1\ntitel = 'Mine'")
    rig = open_menus((320, 180))
    rig.app.go(Route.SCHOOL)
    rig.frame()
    assert "mine.toml: unknown key 'titel'" in rig.top.text
    rig.press("OK")
    assert "Licence exam" in rig.labels
