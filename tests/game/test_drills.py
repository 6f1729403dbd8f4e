from contextlib import contextmanager

import pytest

from dronesim import Sticks, load_drone
from dronesim.course.checks import check_course
from dronesim.course.course import build_course
from dronesim.course.elements import Element
from dronesim.course.objects import Side
from dronesim.game.flight import Flight
from dronesim.game.lineup import drone_span
from dronesim.game.modes.drill import DRILLS, LIMIT, TRIES, Approach, DrillMode, DrillPhase
from dronesim.game.solo import SoloSession
from dronesim.pilot.autopilot import Autopilot

RACER, WHOOP = load_drone("racer-5"), load_drone("whoop-65")


@contextmanager
def drilling(element, drone=RACER, side=Side.RIGHT, mode="acro"):
    drill = DrillMode(element, drone, side)
    with Flight(drone, drill.track, mode) as flight, SoloSession(drill, flight, seed=3) as session:
        yield session


def fly_try(session, sticks=None):
    """With the autopilot's sticks, unless others are given."""
    drill, flight, before = session.mode, session.flight, len(session.mode.tries)
    while drill.phase is not DrillPhase.FLYING:
        session.advance(0.1, Sticks())
    pilot = Autopilot(flight.drone, flight.course)
    while len(drill.tries) == before:
        session.advance(0.02, sticks(flight) if sticks else pilot.sticks(flight.state, flight.timer.next_index))
    return drill.tries[-1]


@pytest.mark.parametrize(("drone", "side"), [(RACER, Side.RIGHT), (WHOOP, Side.LEFT)], ids=["racer", "whoop"])
@pytest.mark.parametrize("element", DRILLS)
def test_every_drill_is_sound_and_can_be_passed(element, drone, side):
    with drilling(element, drone, side) as session:
        assert {each.code for each in check_course(build_course(session.track), drone_span(drone))} <= {"short-lap"}
        assert fly_try(session).failure == ""


def test_a_set_starts_from_every_side_and_never_from_one_place():
    with drilling(Element.GATE) as session:
        starts = []
        while not session.result:
            starts.append((session.mode.approach, *session.flight.state.position))
            while not session.mode.seconds:
                session.advance(0.1, Sticks(throttle=0.6))
            session.respawn()
            session.advance(0.01, Sticks())
    assert [each.failure for each in session.mode.tries] == ["Gave up"] * TRIES
    assert len(set(starts)) == TRIES
    assert min(sum(start[0] is side for start in starts) for side in Approach) == 3
    assert all((y > 5) == (side is Approach.LEFT) and (y < -5) == (side is Approach.RIGHT) for side, _, y, _ in starts)


def test_a_crash_a_miss_and_a_hover_fail_and_waiting_at_the_start_does_not():
    with drilling(Element.GATE, mode="althold") as session:
        for _ in range(round(LIMIT + 5) * 4):
            session.advance(0.25, Sticks())
        session.respawn()
        assert session.mode.tries == []
        assert fly_try(session, lambda flight: Sticks(throttle=0.5 + 0.5 * (flight.time < 1))).failure == "Out of time"

        def thrown(position, velocity):
            def sticks(flight):
                if flight.held:
                    flight.place(position, velocity)
                return Sticks(throttle=0.5)

            return fly_try(session, sticks).failure

        assert thrown((-2, 2, 1.2), (12, 0, 0)) == "Missed"
        assert thrown((-2, 0.9, 1.1), (12, 0, 0)) == "Crashed"
        assert thrown((-0.4, 0, 1.2), (12, 0, -8)) == "Crashed"  # Through the gate, and into the ground behind it.
        assert thrown((-9, 0, 0.05), (0, 0, -1)) == "Crashed"  # Gently.
        assert thrown((-2, 0, 1.1), (12, 0, 0)) == ""
