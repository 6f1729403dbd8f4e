"""Flies a flight to its end with no window."""

from collections.abc import Sequence

from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.storage.jobs import Progress, no_progress

MAX_RESPAWNS_AT_A_GATE = 3
_STRIDE = 10  # Ticks between looks at the timer.


def fly_autopilot(flight: Flight, progress: Progress = no_progress) -> None:
    """Fly until the laps are done, or one gate has beaten the autopilot several times."""
    gates = len(flight.timer.route) * (flight.wanted_laps or 1) + flight.timer.circuit
    passed = respawns = 0
    while flight.timer.passed < gates and flight.respawns - respawns < MAX_RESPAWNS_AT_A_GATE:
        flight.step(flight.sticks, _STRIDE)
        if flight.timer.passed > passed:
            passed, respawns = flight.timer.passed, flight.respawns
            progress(passed / gates)


def fly_sticks(flight: Flight, moves: Sequence[tuple[int, Sticks]], progress: Progress = no_progress) -> None:
    """Fly a list of moves. Each holds from its tick until the next one's; the last only marks the end."""
    held = Sticks()
    for tick, sticks in moves:
        flight.step(held, tick - flight.ticks)
        held = sticks
        progress(tick / max(moves[-1][0], 1))
