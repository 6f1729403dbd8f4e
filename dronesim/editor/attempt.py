"""The autopilot flies one lap of a track, a little at a time, and says how it went."""

from dronesim.course.track import Track
from dronesim.game.flight import Flight
from dronesim.game.headless import MAX_RESPAWNS_AT_A_GATE
from dronesim.garage.drone import Drone
from dronesim.maths import Vector
from dronesim.physics.events import Contact

STRIDE = 50  # Ticks between the points of the trace.
LONGEST_LEG = 600.0  # Seconds of flight without a gate, after which it is lost.


class Attempt:
    def __init__(self, drone: Drone, track: Track) -> None:
        """Start an attempt at a route that is not empty."""
        self._flight = Flight(drone, track, autopilot=True, laps=1)
        self._respawns, self._passed_at = 0, 0.0
        self._struck: Contact | None = None  # On the way to the next gate.
        self.running = True
        self.traces: list[list[Vector]] = [[]]  # A respawn begins another.
        self.crashes: list[Contact] = []
        self.lap: float | None = None
        self.failed_at: int | None = None  # The step of the route that it could not fly.

    @property
    def progress(self) -> float:
        timer = self._flight.timer
        return timer.passed / (len(timer.route) + timer.circuit)

    @property
    def report(self) -> str:
        timer = self._flight.timer
        if self.lap is not None:
            hit = ", ".join(dict.fromkeys(crash.obstacle for crash in self.crashes))
            restarts = self._flight.respawns
            trouble = f", hitting {hit}" if hit else ""
            if restarts:
                trouble += f", after {restarts} respawn{'s' if restarts > 1 else ''}"
            return f"The autopilot flew a {'' if trouble else 'clean '}lap in {self.lap:.2f} s{trouble}."
        if self.failed_at is None:
            return f"The autopilot is flying to gate {timer.next_index + 1} of {len(timer.route)}."
        cause = f"it hit {self._struck.obstacle}" if self._struck else "it found no way through"
        return f"The autopilot failed at gate {self.failed_at + 1}, {timer.route[self.failed_at]}: {cause}."

    def advance(self) -> None:
        flight = self._flight
        passed, respawns = flight.timer.passed, flight.respawns
        for event in flight.step(flight.sticks, STRIDE):
            if isinstance(event, Contact):
                self._struck = event if self._struck is None or event.obstacle != "ground" else self._struck
                if event.crash:
                    self.crashes.append(event)
        if flight.respawns > respawns:
            self.traces.append([])
        x, y, z = flight.state.position.tolist()
        self.traces[-1].append((x, y, z))
        if flight.timer.passed > passed:
            self._respawns, self._passed_at, self._struck = flight.respawns, flight.state.time, None
        beaten = flight.respawns - self._respawns >= MAX_RESPAWNS_AT_A_GATE
        if flight.finished:
            self.lap = flight.timer.laps[0]
            self.close()
        elif beaten or flight.state.time - self._passed_at > LONGEST_LEG:
            self.failed_at = flight.timer.next_index
            self.close()

    def close(self) -> None:
        if self.running:
            self.running = False
            self._flight.close()
