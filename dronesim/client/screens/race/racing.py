"""A race, flown."""

import secrets
from collections.abc import Mapping, Sequence

from dronesim.client.shell.app import App
from dronesim.client.best_laps import BestLaps
from dronesim.client.shell.canvas import Canvas
from dronesim.client.companion import PauseEntry
from dronesim.client.earnings import credits_per_lap
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.race.hud import ALERT_Y, RaceHud
from dronesim.client.screens.race.results import Finish, ResultsScreen
from dronesim.client.screens.race.runners import Runners
from dronesim.client.shell.theme import Icon, rgb
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.player_controller import PlayerController
from dronesim.controls.commands import Command
from dronesim.controls.hints import hint
from dronesim.game.flight import LONGEST_FRAME, Flight
from dronesim.game.race import YOU, Race
from dronesim.game.race_pilots import Opponent
from dronesim.game.rivals import Rivalry
from dronesim.garage.drone import Drone
from dronesim.physics.events import Event
from dronesim.profile.bests import measure_of
from dronesim.replay.header import results_of
from dronesim.rules.formats import Format, Kind
from dronesim.rules.standings import Standing, Status

LINGER = 2.0  # s from the end of the race to its results.


class RaceScreen(FlightScreen):
    """The race's clock stands still until the pilot arms, which begins the tones."""

    returns_to = "Race set-up"
    warns_of_gates = False
    _skipping: bool  # The rest of the race is flown as fast as it can be.
    _lingered: float

    def __init__(
        self,
        app: App,
        controller: PlayerController,
        stock: tuple[str, Drone],
        field: Rivalry | None = None,
        *,
        rules: Format,
        opponents: Sequence[Opponent] = (),
    ) -> None:
        from dronesim.client.ghosts import add_ghosts

        super().__init__(app, controller, stock)
        self.run_kind = {Kind.TIME_TRIAL: "time trial", Kind.QUALIFIER: "qualifier"}.get(rules.kind, "race")
        self._rules, self._opponents = rules, opponents
        self._colours = {opponent.name: rgb(opponent.colour) for opponent in opponents}
        self.heats: list[Sequence[Standing]] = []
        self.osd.timed = False
        self._line_up()
        self.closing.callback(lambda: self.race.close())
        self.add(Runners(lambda: self.race, stock[1]))
        self.bests = None if controller.autopilot else BestLaps(self)
        if self.bests:
            self.add(self.bests)
        add_ghosts(self)

    @property
    def done(self) -> bool:
        """The pilot's own race has ended."""
        return self.race.yours.status is not Status.RACING

    def recorded(self) -> Mapping[str, Flight]:
        return self.race.flights

    def fly(self, seconds: float) -> list[Event]:
        if not (self.race.now or self.flight.state.armed):
            self.app.inputs.read_gestures(seconds)
            seconds = 0.0
        elif self._skipping:
            seconds = LONGEST_FRAME
        events = self.controller.fly(seconds)
        self.race.follow(seconds, events)
        return [] if self._skipping else events

    def update(self, seconds: float) -> None:
        super().update(seconds)
        race, yours = self.race, self.race.yours
        self.hud.update(race.board, race.now)
        self.osd.awaiting_start = race.now < race.go
        if self.done and self.flight.wanted_laps is None:  # Laps flown after a qualifier are no part of it.
            self.flight.wanted_laps = len(self.flight.timer.laps)
        if self.bests and yours.time is not None:
            self.bests.offer(measure_of(race.format), yours.time)
        self._lingered += seconds * race.board.over
        if race.board.over and (self._skipping or self._lingered >= LINGER) and self.on_top:
            self._show_results()

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        self.hud.draw(canvas, self.race.board, self.race.now, self.app.settings.current.osd)
        if self.done and not self.race.board.over and not self._skipping:
            draw_hint_row(
                canvas, (canvas.width / 2, ALERT_Y), [hint(self.app.inputs, "Skip to the results", Command.PAUSE)]
            )

    def pause(self) -> None:
        if self.done and not self._skipping:
            self._skipping = True
        else:
            super().pause()

    def pause_entries(self) -> list[PauseEntry]:
        return [
            *super().pause_entries(),
            *[("Retire", Icon.FLAG, self._retire)] * (self.race.now > 0 and not self.done),
        ]

    def restart(self) -> None:
        super().restart()
        self.race.close()
        self._line_up()

    def _line_up(self) -> None:
        self.race = Race(self.flight, self._rules, self._opponents, secrets.randbits(24))
        self.hud = RaceHud(self.app.speaker, self.flight.course.track, YOU, self._colours)
        self._skipping, self._lingered = False, 0.0

    def _retire(self) -> None:
        """The others fly on, so that their results are real ones."""
        self.race.retire()
        self._skipping = True
        while not self.on_top:
            self.app.pop()

    def _show_results(self) -> None:
        board, laps = self.race.board, len(self.flight.timer.laps)
        self.controller.disarm()
        self.app.inputs.locked = False
        self.heats.append(board.standings)
        replay = self.recording.finish(results_of(board.standings), self.race.referee.ruling)
        per_lap = credits_per_lap(self.flight.course) if self.bests else 0
        skills = {opponent.name: opponent.skill for opponent in self._opponents}
        finish = Finish(board, self._colours, skills, self.heats, per_lap, laps, replay)
        self.app.push(ResultsScreen(self, finish, self.bests))
