"""Practice of one sector over and over. Between tries the pilot need only match the throttle, so a radio is enough."""

from collections.abc import Sequence
from functools import partial

from dronesim.camera.view import View
from dronesim.client.flight.ghosts import gap_colour, ghost_sighting
from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.overlay import Hud
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.osd.figures import SPEED_UNITS, clock_text, signed_text
from dronesim.client.osd.layout import MARGIN, PADDING, PANEL_HEIGHT, PANEL_WIDTH, ROUNDING
from dronesim.client.plan import FlightPlan
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WHITE, Colour, Face, faded
from dronesim.client.sound.cues import Cue
from dronesim.controls.hints import AGAIN_FROM_THE_START
from dronesim.course.course import Course
from dronesim.flight.sticks import Mode
from dronesim.game.events import GameEvent
from dronesim.game.modes.practice import THROTTLE_WINDOW, PracticeMode, PracticePhase
from dronesim.garage.drone import Drone
from dronesim.profile.pilot_drone import pilot_drone
from dronesim.render.frame import DroneSighting
from dronesim.render.renderer import Renderer
from dronesim.replay.ghost import FlownLap

CLOCK_WIDTH, READY_WIDTH = 260, 400
TRIES_LISTED = 5


def sector_name(course: Course, sector: int) -> str:
    gates = len(course.route)
    return f"Gate {sector + 1} to {'the finish' if sector + 1 == gates else sector + 2}"


def practise(
    app: App,
    course: Course,
    stock: tuple[str, Drone],
    sector: int,
    laps: Sequence[FlownLap],
    ghost: FlownLap | None,
    tint: Colour,
) -> None:
    """Start practising a sector. `laps` are the run's, the reviewed one first; one of them or the ghost reached it."""
    mode = laps[0].trail.mode if laps else None
    plan = FlightPlan(course.track, pilot_drone(app.settings.current, stock[1], stock[0]), mode, stock=stock)
    practice = PracticeMode(sector, laps, ghost)
    start_flight(app, plan, practice, partial(PracticeHud, practice=practice, tint=tint), returns_to="Coach")


class PracticeHud(Hud):
    """The HUD of sector practice: the ghost, the sector's clock, the tries so far, and the throttle to match."""

    timed, awaiting_start = False, True
    ways_back = AGAIN_FROM_THE_START

    def __init__(self, screen: FlightScreen, practice: PracticeMode, tint: Colour) -> None:
        self._screen, self._practice, self._tint = screen, practice, tint

    @property
    def throttle(self) -> float | None:
        """The pilot's throttle, if it has to be matched. Keys are set to it, and altitude hold finds its own."""
        screen, inputs = self._screen, self._screen.app.inputs
        unmatched = inputs.source is inputs.keyboard or screen.flight.mode is Mode.ALTHOLD
        return None if unmatched else screen.controller.sticks.throttle

    def update(self, seconds: float, events: Sequence[GameEvent]) -> None:
        practice, app = self._practice, self._screen.app
        if practice.phase is not PracticePhase.READY:
            return
        if practice.start.lap.trail.mode is not Mode.ALTHOLD:
            app.inputs.keyboard.throttle = practice.start.sticks.throttle
        app.inputs.locked = False  # Another device may still take over.
        if not app.inputs.link_lost:
            practice.wait(seconds, self.throttle)
        if practice.phase is not PracticePhase.READY:
            app.speaker.play(Cue.COUNT)

    def resumed(self) -> None:
        """Start the try again, since after a pause the throttle is no longer where it was."""
        if self._practice.phase is not PracticePhase.READY:
            self._screen.restart()
        self._practice.readiness = 0.0

    def sightings(self) -> list[DroneSighting]:
        if (ghost := self._practice.ghost) is None:
            return []
        time = ghost.gate_times[self._practice.sector] + self._practice.seconds
        return [ghost_sighting(ghost, ghost.trail.pose(time), self._tint)]

    def draw(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        self._draw_clock(canvas)
        self._draw_tries(canvas)
        if self._practice.phase is PracticePhase.READY:
            self._draw_ready(canvas)

    def _draw_clock(self, canvas: Canvas) -> None:
        practice, middle = self._practice, canvas.width / 2
        title, figure, colour = sector_name(practice.flight.course, practice.sector).upper(), "0.000", WHITE
        if practice.phase is PracticePhase.TIMED:
            figure = clock_text(max(practice.seconds, 0.0))
        elif practice.failure:
            figure, colour = practice.failure, BAD
        elif practice.tries in practice.times:
            figure, colour = clock_text(last := practice.times[practice.tries]), ACCENT
            if practice.target is not None:
                title, colour = (
                    f"{title}   {signed_text(last - practice.target, 3)}",
                    gap_colour(last - practice.target),
                )
        canvas.box((middle - CLOCK_WIDTH / 2, MARGIN), (CLOCK_WIDTH, PANEL_HEIGHT - 8), PANEL, ROUNDING)
        canvas.text((middle, MARGIN + 16), title, 14, MUTED if colour is WHITE else colour, align=CENTRE)
        canvas.text((middle, MARGIN + 48), figure, 32 if practice.failure else 46, colour, Face.DISPLAY, CENTRE)

    def _draw_tries(self, canvas: Canvas) -> None:
        practice, left, right = self._practice, MARGIN + PADDING, MARGIN + PANEL_WIDTH - PADDING
        rows = [
            ("Ghost", practice.target if practice.ghost else None, self._tint),
            ("In the run", practice.before, WHITE),
        ]
        for number, time in list(practice.times.items())[-TRIES_LISTED:]:
            rows.append((f"Try {number}", time, GOOD if time == practice.best else WHITE))
        rows.append(("Best try", practice.best, GOOD))
        listed = [(name, time, colour) for name, time, colour in rows if time is not None]
        canvas.box((MARGIN, MARGIN), (PANEL_WIDTH, 46 + 22 * len(listed)), PANEL, ROUNDING)
        canvas.text((left, MARGIN + 22), "PRACTICE", 21, WHITE, Face.DISPLAY)
        for row, (name, time, colour) in enumerate(listed):
            canvas.text((left, MARGIN + 49 + 22 * row), name, 15, MUTED, Face.TEXT)
            canvas.text((right, MARGIN + 49 + 22 * row), clock_text(time), 17, colour, align=RIGHT)

    def _draw_ready(self, canvas: Canvas) -> None:
        """Draw the prompt to start below the middle, which is left clear for reading the way ahead."""
        practice, throttle, app = self._practice, self.throttle, self._screen.app
        wanted, (per_speed, unit) = practice.start.sticks.throttle, SPEED_UNITS[app.settings.current.display.units]
        middle, top, height = canvas.width / 2, canvas.height - 244, 84 if throttle is None else 112
        left, width, call = middle - READY_WIDTH / 2 + 24, READY_WIDTH - 48, "Get ready"
        canvas.box((middle - READY_WIDTH / 2, top), (READY_WIDTH, height), faded(INK, 0.8), ROUNDING)
        if throttle is not None:
            low, high = max(wanted - THROTTLE_WINDOW, 0.0), min(wanted + THROTTLE_WINDOW, 1.0)
            call = "More throttle" if throttle < low else "Less throttle" if throttle > high else "Hold it there"
            canvas.box((left, top + 74), (width, 14), faded(WHITE, 0.18), 7)
            canvas.box((left + low * width, top + 74), ((high - low) * width, 14), GOOD, 3)
            canvas.box((left + throttle * width - 4, top + 67), (8, 28), INK, 3)
            canvas.box((left + throttle * width - 2.5, top + 68.5), (5, 25), WHITE, 2)
        canvas.text((middle, top + 25), call, 28, WHITE, Face.DISPLAY, CENTRE)
        start = f"Flying start at {per_speed * practice.flight.state.speed:.0f} {unit}"
        start += "" if throttle is None else f", on {wanted:.0%} throttle"
        canvas.text((middle, top + 52), start, 16, MUTED, Face.TEXT, CENTRE)
        if practice.readiness:
            canvas.box((left, top + height - 10), (width * practice.readiness, 5), ACCENT, 2.5)
