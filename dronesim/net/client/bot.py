"""A pilot with no window, who flies through the same sticks and the same wire as a person."""

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import Sticks
from dronesim.game.race_pilots import starting_at
from dronesim.net.client.gunner import Gunner
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.prediction import PredictedFlight
from dronesim.net.client.session import Session
from dronesim.net.lobby import Phase
from dronesim.pilot.autopilot import PILOT_TICKS, Autopilot
from dronesim.pilot.pilot import PilotMaker
from dronesim.rules.start import go_time

_RETRY_SECONDS = 0.5


class Bot:
    """It readies itself and flies. As the host, it starts a heat once `wait_for` pilots are in and all are ready."""

    _hands: "Gunner | _Racer"

    def __init__(self, session: Session, wait_for: int = 1, pilot: PilotMaker = Autopilot) -> None:
        self.session, self.wait_for, self._maker = session, wait_for, pilot
        self.flown: int | None = None  # The number of the last heat that it was entered in.
        self._heat: ClientHeat | None = None
        self._ask_at = 0.0

    @property
    def done(self) -> bool:
        """Its own heat has results."""
        return bool(self.session.results and self.session.results.heat == self.flown)

    def poll(self) -> None:
        session = self.session
        if (heat := session.heat) and heat.flying and heat.flight:
            self._fly(heat, heat.flight)
        session.poll()
        if session.briefing and session.you and session.you.id in (each.member for each in session.briefing.entrants):
            self.flown = session.briefing.heat
        if not self.done and (now := session.connection.clock()) >= self._ask_at and self._ask():
            self._ask_at = now + _RETRY_SECONDS

    def again(self) -> None:
        """Go on to another heat."""
        self.session.results = None

    def _ask(self) -> bool:
        session, lobby, you = self.session, self.session.lobby, self.session.you
        if not (lobby and you) or lobby.busy or lobby.phase in (Phase.LOADING, Phase.RUNNING):
            return False
        if not (you.ready or you.spectating or you.fault):
            session.set_ready(True)
        elif session.hosting and len(lobby.pilots) >= self.wait_for and all(each.ready for each in lobby.pilots):
            session.start()
        else:
            return False
        return True

    def _fly(self, heat: ClientHeat, flight: PredictedFlight) -> None:
        if heat is not self._heat:
            self._heat, heat.minds_flight = heat, False
            arena = heat.briefing.settings.mode == "arena"
            self._hands = Gunner(heat, flight) if arena else _Racer(heat, flight, self._maker)
            heat.loaded()
        for _ in range(int(min(max(flight.lag, 0.0), 1.0) * TICKS_PER_SECOND) // PILOT_TICKS):
            self._hands.fly(PILOT_TICKS)


class _Racer:
    def __init__(self, heat: ClientHeat, flight: PredictedFlight, maker: PilotMaker) -> None:
        self._flight, seed = flight, heat.briefing.seed
        self._seat = starting_at(go_time(seed), maker, seed + (heat.slot or 0))
        self._pilot, self._respawns = self._seat(flight.drone, flight.course, flight.mode), 0
        flight.arm(Sticks())

    def fly(self, ticks: int) -> None:
        flight = self._flight
        if self._pilot.stuck or not flight.state.armed:
            flight.respawn()
        if flight.respawns != self._respawns:
            self._pilot, self._respawns = self._seat(flight.drone, flight.course, flight.mode), flight.respawns
        sticks = Sticks(throttle=0.5) if flight.held else self._pilot.sticks(flight.state, flight.timer.next_index)
        flight.step(sticks, ticks)
