"""The learner's own flight, on their own rates, under the judge."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from dronesim.camera.manager import CameraMode
from dronesim.client.shell.canvas import Canvas
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.school.hud import LessonHud
from dronesim.client.screens.school.pieces import wording
from dronesim.client.screens.school.targets import draw_target
from dronesim.client.screens.school.verdict import Outcome, VerdictScreen
from dronesim.client.sound.cues import Cue
from dronesim.controls.player_controller import PlayerController
from dronesim.controls.commands import Command
from dronesim.flight.sticks import Mode
from dronesim.game.lesson import LessonFlight
from dronesim.game.lineup import named_drone
from dronesim.garage.drone import Drone
from dronesim.physics.events import Event
from dronesim.profile.pilot_drone import pilot_drone
from dronesim.rules.lessons.judge import Verdict

if TYPE_CHECKING:
    from dronesim.client.screens.school.briefing import BriefingScreen

FLIES_ON = 1.4  # s from the verdict to its screen: time to see what happened, and to let go of the sticks.


def start_attempt(briefing: "BriefingScreen") -> None:
    app, lesson = briefing.app, briefing.lesson
    drone_id, stock = named_drone(lesson.track.drone)
    # Keys and pads begin in altitude hold wherever a lesson allows it, as they do in free flight.
    mode = Mode.ALTHOLD if app.inputs.source.mode is Mode.ALTHOLD and not lesson.acro else lesson.mode
    flight = LessonFlight(lesson, pilot_drone(app.settings.current, stock, drone_id), mode, words=wording(app))
    screen = AttemptScreen(briefing, flight, (drone_id, stock))
    screen.closing.enter_context(flight)
    app.push(screen)
    app.window.set_subject(lesson.title)


class AttemptScreen(FlightScreen):
    flight: LessonFlight
    returns_to = "Briefing"
    run_kind = "lesson"
    pays_laps = False  # Medals pay here.
    warns_of_gates = False  # The judge has hints of its own.

    def __init__(self, briefing: "BriefingScreen", flight: LessonFlight, stock: tuple[str, Drone]) -> None:
        app = briefing.app
        super().__init__(app, PlayerController(flight, app.inputs, app.notices, flight.mode, autopilot=False), stock)
        self.briefing, self.hud = briefing, LessonHud(flight)
        self.osd.ways_back = {"Restart": (Command.RESTART, Command.RESPAWN)}
        self._outcome: Outcome | None = None
        self._over, self._steps_done = 0.0, 0
        if flight.lesson.chase:
            self.cameras.mode = CameraMode.CHASE
        self.controller.restart()  # With the arm switch already on, it arms as soon as the throttle is low.

    def fly(self, seconds: float) -> list[Event]:
        flight = self.flight
        if not flight.lesson.allows(flight.mode):
            flight.set_mode(flight.lesson.mode)
            self.app.notices.post("This lesson is flown in acro", topic="mode")
        events = super().fly(seconds)
        self.hud.advance(seconds)
        if verdict := flight.judge.verdict:
            self._outcome = self._outcome or self._record(verdict)
            self._over += seconds
        elif flight.judge.steps_done > self._steps_done:
            self._steps_done = flight.judge.steps_done
            self.app.speaker.play(Cue.LAP)
        return events

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self._outcome and self._over > FLIES_ON:
            self.app.inputs.locked = False
            self.app.push(VerdictScreen(self, self._outcome))

    def draw(self, canvas: Canvas) -> None:
        renderer, settings = self.app.stage.renderer(self.flight.course), self.app.settings.current
        draw_target(canvas, renderer, self.view, self.flight)
        readouts = replace(settings.osd, clock=False, laps=False, splits=False, minimap=False, marker=True, sticks=True)
        if not self.flight.judge.verdict:
            self.osd.draw(canvas, renderer, self.view, replace(settings, osd=readouts))
        self.hud.draw(canvas)

    def restart(self) -> None:
        self._outcome, self._over, self._steps_done = None, 0.0, 0
        super().restart()

    def respawn(self) -> None:
        self.restart()

    def _record(self, verdict: Verdict) -> Outcome:
        """At once: a restart or a kill before the verdict's screen opens must not lose the medal."""
        school, lesson_id, lesson = self.briefing.school, self.briefing.lesson_id, self.flight.lesson
        licence, grade = school.licence, school.grades[lesson.grade]
        before, standing = licence[lesson_id], licence.standing(grade)
        credits = licence.record(lesson_id, lesson, verdict)
        self.app.speaker.play(Cue.BEST_LAP if verdict.passed else Cue.WRONG_WAY)
        return Outcome(verdict, before, credits, licence.standing(grade) > standing)
