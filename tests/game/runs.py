"""Recorded runs of the plain autopilot, with mistakes made for it."""

from dronesim import load_drone
from dronesim.game.flight import Flight
from dronesim.game.recording import Recorder
from tests.game.sprint import TRACK

DRONE = load_drone("racer-5")


def record(path=None, track=TRACK, laps=1, gates=None, mistakes=(), pilot="You"):
    """`mistakes` are done to the flight 0.3 s after so many gates. With `gates`, the run stops there."""
    mistakes = dict(mistakes)
    with Flight(DRONE, track, autopilot=True, laps=laps) as flight, Recorder({pilot: flight}, path) as recorder:
        while not flight.finished and flight.timer.passed != gates:
            assert flight.ticks < 60_000
            flight.step(flight.sticks, 20)
            if mistake := mistakes.pop(flight.timer.passed, None):
                flight.step(flight.sticks, 300)
                mistake(flight)
        flight.step(flight.sticks, 200)
    return recorder.replay()


def slam(flight):
    flight.push((0, 0, -15 * flight.drone.mass))


def balloon(flight):
    flight.push((0, 0, 14 * flight.drone.mass))
