"""One drone in a heat, and the inputs that its pilot has sent."""

from collections import deque
from collections.abc import Callable, Collection

from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.bumps import BEAT_TICKS
from dronesim.game.flight import Flight
from dronesim.net import log
from dronesim.net.allowance import Allowance
from dronesim.net.codec import WireError
from dronesim.net.messages import Correction, Entrant, Inputs
from dronesim.net.moves import MOVE_BYTES, STICK_TICKS, Move, command, fly_until, unpack_moves
from dronesim.net.sightings import unpack_camera
from dronesim.net.states import agrees, pack_state
from dronesim.physics.events import Event, GateCrossing

AHEAD_TICKS = 100  # Inputs further ahead of the server's clock wait.
FAILSAFE_TICKS = 500  # The server flies a late pilot's last sticks for so long, and then shuts the throttle.
CORRECTION_TICKS = 100  # At least so long between corrections.
_MOST_WAITING = 2000  # Moves.
_MOST_AT_ONCE = 500  # Ticks flown in one turn, so that one drone's catching up does not hold the others.

Observer = Callable[["Seat", list[Event]], None]


class Seat:
    """A contest may push, place or disarm `flight`, or set `locked`; it then calls `disturb`."""

    def __init__(self, slot: int, entrant: Entrant, flight: Flight, modes: Collection[Mode]) -> None:
        self.slot, self.name, self.member, self.flight = slot, entrant.name, entrant.member, flight
        self.buttons = 0  # Those held during the ticks just flown.
        self.locked = False  # The pilot's sticks and commands do nothing.
        self.hidden = False  # Nobody sees the drone.
        self.gone = False  # It is flown no more.
        self.received = 0  # Moves.
        self.heard_tick = 0  # The heat's, when new moves last came.
        self.camera = b""  # Not yet passed on.
        self._modes, self._placed = modes, 0
        self._waiting: deque[tuple[Move, Inputs | None]] = deque()
        self._moves_clock = self._flown = 0  # Ticks and moves, of those taken from `_waiting`.
        self._sticks, self._sticks_until = Sticks(), 0
        self._pace, self._commands = Allowance(1.6 / STICK_TICKS, 4000), Allowance(0.03, 100)  # By the tick.
        self._crossings: deque[tuple[str, float, bool]] = deque(maxlen=1000)
        self._corrections, self._corrected_tick, self._astray = 0, -CORRECTION_TICKS, False

    @property
    def tick(self) -> int:
        return self.flight.simulation.tick

    @property
    def leaps(self) -> int:
        return self.flight.respawns + self._placed

    def disturb(self, *, leap: bool = False) -> None:
        """Tell the pilot's client of a change that its inputs did not make. A `leap` is shown as a cut."""
        self._astray = True
        self._placed += leap

    def accept(self, inputs: Inputs, now: int) -> None:
        """Moves that come too thick are left unacknowledged, and so are sent again."""
        if inputs.camera:
            unpack_camera(inputs.camera)
            self.camera = inputs.camera
        if self.gone or inputs.first > self.received:
            return
        moves = list(unpack_moves(inputs.moves[(self.received - inputs.first) * MOVE_BYTES :]))
        if not moves or len(self._waiting) > _MOST_WAITING or not self._pace.take(now, len(moves)):
            return
        if not self._commands.take(now, sum(not move.ticks for move in moves)):
            raise WireError("too many commands")
        self._waiting += [(move, None) for move in moves[:-1]]
        self._waiting.append((moves[-1], inputs if inputs.check else None))
        self.received, self.heard_tick = self.received + len(moves), now

    def advance(self, now: int, floor: int, observe: Observer) -> None:
        """Fly what the pilot has sent, up to the heat's tick `now`; and without the pilot, up to `floor`."""
        if not self._waiting and self.member is not None and self._moves_clock >= floor:
            return
        limit = self.tick + _MOST_AT_ONCE
        if self.member is None:
            self._fly(min(now - now % BEAT_TICKS, limit), Sticks(), observe)
            return
        while self._waiting and self._moves_clock + self._waiting[0][0].ticks <= now + AHEAD_TICKS:
            if self._moves_clock >= limit or self.gone:
                return
            self._take(*self._waiting.popleft(), observe)
        if self.tick < (floor := min(floor - floor % BEAT_TICKS, limit)):
            log.inputs.debug("%s is late: flown from tick %d to %d without inputs", self.name, self.tick, floor)
            self.buttons = 0
            self._fly(min(floor, self._sticks_until), self._sticks, observe)
            self._fly(floor, Sticks(), observe)

    def correction(self, heat: int, now: int) -> Correction | None:
        if not self._astray or self.gone or now - self._corrected_tick < CORRECTION_TICKS:
            return None
        flight, crossings = self.flight, tuple(self._crossings)
        self._crossings.clear()
        self._astray, self._corrected_tick, self._corrections = False, now, self._corrections + 1
        log.inputs.debug("Corrected %s at tick %d", self.name, self.tick)
        counts, state = (flight.crashes, flight.respawns), pack_state(flight.simulation)
        return Correction(heat, self._flown, flight.mode, state, flight.held, *counts, crossings, self.locked)

    def _take(self, move: Move, ending: Inputs | None, observe: Observer) -> None:
        self._moves_clock, self._flown = self._moves_clock + move.ticks, self._flown + 1
        if move.ticks:
            self._sticks, self.buttons = move.sticks, 0 if self.locked else move.buttons
            self._sticks_until = self._fly(self._moves_clock, self._sticks, observe) + FAILSAFE_TICKS
        elif not self.locked:
            command(self.flight, move, self._modes)
        # A check made before the last correction arrived says nothing new.
        if ending and ending.corrections == self._corrections and not agrees(self.flight, ending.check):
            self._astray = True

    def _fly(self, until: int, sticks: Sticks, observe: Observer) -> int:
        """In pieces that end on the beats at which drones are compared. Returns the tick reached."""
        tick = self.flight.simulation.tick
        while tick < until and not self.gone:
            if (tick := tick + BEAT_TICKS - tick % BEAT_TICKS) > until:
                tick = until
            if events := fly_until(self.flight, tick, Sticks() if self.locked else sticks):
                self._crossings += [(one.gate, one.time, one.forward) for one in events if type(one) is GateCrossing]
            if events or self.buttons or tick % BEAT_TICKS == 0:
                observe(self, events)
        return tick
