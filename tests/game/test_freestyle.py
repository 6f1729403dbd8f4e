"""The freestyle mode with no window: spawns, rewinds, the timed run, gaps, vehicles and the records."""

from contextlib import closing, contextmanager

import numpy as np
import pytest

from dronesim import Sticks, load_drone
from dronesim.course.maps import load_map, map_ids
from dronesim.game.events import ComboEnded, Crashed
from dronesim.game.flight import Flight
from dronesim.game.modes import freestyle
from dronesim.game.modes.freestyle import FreestyleMode, freestyle_track, room_near
from dronesim.game.solo import SoloSession
from dronesim.game.verification import verify
from dronesim.maths import attitude_of
from dronesim.pilot.acceleration import AccelerationController
from dronesim.profile.freestyle import FreestyleLedger, FreestyleRecords
from dronesim.rules.freestyle.tricks import Trick, TrickKind
from tools.trick_flights import HEIGHT, PARK, fly_moves, script

CLIMB = Sticks(throttle=0.5)


@contextmanager
def flying(track=PARK, drone="freestyle-5", **choices):
    with Flight(load_drone(drone), track) as flight, SoloSession(FreestyleMode(**choices), flight) as session:
        yield session


def fly(session, seconds, sticks=CLIMB):
    return [event for _ in range(round(seconds * 20)) for event in session.advance(0.05, sticks)]


def rewind(session, seconds):
    for held in (True, False):
        session.mode.hold_rewind(seconds / freestyle.REWIND_SPEED, held=held)
    session.mode.hold_rewind(freestyle.READY_SECONDS, held=False)


def roll(session):
    session.flight.place((0, 0, HEIGHT))
    return fly_moves(session, script(TrickKind.LEFT_ROLL, session.flight.drone)[1:], after=0.5)


def shoot(session, gap):
    opening = gap.opening
    session.flight.place(opening.centre - 0.5 * opening.normal, 10 * opening.normal, attitude_of(opening.axes))
    return [event.name for event in fly(session, 0.1) if isinstance(event, Trick)]


def test_a_reset_leaves_the_drone_level_and_clear_where_it_crashed_and_a_spawn_outlasts_a_restart():
    with flying() as session:
        flight, mode = session.flight, session.mode
        flight.place((30, -39, 2), (0, -12, 0), (1, 0, 0, 0))
        assert any(isinstance(event, Crashed) for event in fly(session, 3, Sticks()))
        wreck = flight.state.position
        session.respawn()
        fly(session, 1, Sticks())
        here = flight.state.position
        assert (flight.held, flight.state.tilt_degrees) == (True, 0)
        assert np.linalg.norm(here - wreck) < 1
        assert flight.course.solids.clearance(here)[0] > 0.4
        assert mode.set_spawn()
        for way_back in (mode.return_to_spawn, session.restart):
            fly(session, 2)
            way_back()
            assert (flight.state.position.tolist(), flight.state.charge_used) == (pytest.approx(here), 0)


def test_a_reset_never_goes_through_a_wall():
    with flying() as session:
        for y in (-40.99, -42.01):
            place = room_near(session.course.solids, np.array([30, y, 0.02]), 0.2)
            assert (place[1] > -41.5) == (y > -41.5)
        assert room_near(session.course.solids, np.array([30, -41.5, 5]), 0.2) is None


def test_a_held_rewind_stops_at_ten_seconds_and_the_flight_goes_on_after_a_pause():
    with flying() as session:
        fly(session, 13)
        for _ in range(80):
            session.mode.hold_rewind(0.1, held=True)
            session.advance(0.1, CLIMB)
        assert (session.mode.rewound, session.time, session.mode.rewinds) == (10, 3, 1)
        for _ in range(20):
            session.mode.hold_rewind(0.1, held=False)
            session.advance(0.1, CLIMB)
        assert session.time == pytest.approx(5 - freestyle.READY_SECONDS, abs=0.11)


def test_a_crash_loses_the_combo_and_a_rewind_takes_the_score_back():
    with flying(timed=True) as session:
        assert [trick.kind for trick in roll(session)] == [TrickKind.LEFT_ROLL]
        session.flight.place((0, 0, 1), (0, 0, -10))
        assert [event.landed for event in fly(session, 0.5) if isinstance(event, ComboEnded)] == [False]
        assert (session.mode.score.total, session.mode.score.lost) == (0, 100)
        rewind(session, 0.6)
        fly(session, 3.5)
        assert (session.mode.score.total, session.mode.score.lost) == (100, 0)
        rewind(session, 10)
        assert not session.mode.score.counts


@pytest.mark.parametrize("rewound", [False, True])
def test_a_run_ends_on_time_and_keeps_its_best_unless_it_was_rewound(monkeypatch, rewound):
    monkeypatch.setattr(freestyle, "RUN_SECONDS", 4.0)
    with flying(timed=True) as session, closing(FreestyleLedger(session)):
        recorder = session.start_recording(None)
        fly(session, 1, Sticks())
        assert session.mode.started is None
        roll(session)
        if rewound:
            rewind(session, 0.1)
        fly(session, session.mode.seconds_left - 0.1)
        assert not session.result
        fly(session, 0.2)
        assert session.result.scores["You"]["score"] == 100
    assert FreestyleRecords("flat").best_score == (None if rewound else 100)
    assert recorder.replay().results[0].note == ("Score 100, rewinds 1" if rewound else "Score 100")
    assert verify(recorder.replay()).valid


def test_a_gap_is_found_once_flown_and_lost_again_if_that_is_rewound():
    kept, undone = load_map("field").gaps[-2:]
    with flying(freestyle_track("field")) as session, closing(FreestyleLedger(session)) as ledger:
        assert shoot(session, kept) == [kept.name]
        session.flight.place(kept.opening.centre - 3 * kept.opening.normal)
        assert not [event for event in fly(session, 0.05) if isinstance(event, Trick)]  # A jump back is no pass.
        session.flight.place((0, 0, 50))
        fly(session, 1)
        assert shoot(session, undone) == [undone.name]
        assert ledger.found == {kept.name, undone.name}
        rewind(session, 0.5)
        fly(session, 0.1)
        assert (ledger.found, ledger.records.gaps) == ({kept.name}, set())
        fly(session, 10)
        assert ledger.records.gaps == {kept.name}  # No rewind can reach it now, so a kill will not lose it.
    assert FreestyleRecords("field").gaps == {kept.name}


@pytest.mark.parametrize("drone", ["freestyle-5", "toothpick-3"])
def test_following_a_vehicle_is_a_chase_and_waiting_for_it_is_not(drone):
    with flying(freestyle_track("field"), drone) as session:
        flight, vehicle, tricks = session.flight, session.course.map.vehicles[0], []
        thumbs = AccelerationController(flight.drone, flight.mode)
        flight.place(vehicle.pose(-0.4).position + np.array([0, 0, 4]), vehicle.pose(-0.4).velocity)
        for _ in range(550):
            state, behind = flight.state, vehicle.pose(session.mode.now - 0.4)
            pull = 6 * (behind.position + np.array([0, 0, 4]) - state.position) + 4 * (behind.velocity - state.velocity)
            x, y, _ = vehicle.pose(session.mode.now).position - state.position
            events = session.advance(0.01, thumbs.sticks(state, pull, pull[2], np.arctan2(y, x)))
            tricks += [event.kind for event in events if isinstance(event, Trick)]
        assert tricks == [TrickKind.CHASE]
        flight.place(vehicle.pose(session.mode.now + 2).position + np.array([0, 0, 5]), hold=True)
        assert not [event for event in fly(session, 5, Sticks()) if isinstance(event, Trick)]


def test_a_vehicle_is_solid_and_a_replay_of_hitting_it_verifies():
    with flying(freestyle_track("field")) as session:
        recorder, pose = session.start_recording(None), session.course.map.vehicles[0].pose(0.25)
        session.flight.place(pose.position + np.array([0, 0, 4]), (0, 0, -12))
        crashes = [event for event in fly(session, 0.3) if isinstance(event, Crashed)]
        assert len(crashes) == session.flight.crashes == 1
        assert session.flight.state.position[2] > pose.position[2] + 0.5
        assert verify(recorder.replay()).valid


@pytest.mark.parametrize("map_id", map_ids())
def test_every_map_has_no_route_and_a_pad_to_take_off_from(map_id):
    track = freestyle_track(map_id)
    with flying(track, track.drone) as session:
        assert not any(isinstance(event, Crashed) for event in fly(session, 0.5, Sticks(throttle=0.6)))
        assert not session.course.route
        assert session.flight.state.position[2] > session.course.pad[2] + 0.3
