import numpy as np
import pytest
from pytest import approx

from dronesim import Sticks, load_drone, load_track
from dronesim.game.flight import Flight
from dronesim.game.headless import fly_autopilot

RACER, SPLIT_S = load_drone("racer-5"), load_track("split-s")


def test_the_frame_rate_does_not_change_the_path():
    ends = set()
    for rate in (30, 60, 144):
        with Flight(RACER, SPLIT_S) as flight:
            for second in range(5):
                for _ in range(rate):
                    flight.advance(1 / rate, Sticks(0.2 * (second % 2), 0.1, -0.3, 0.4))
            ends.add((flight.state.tick, *flight.state.position))
    assert len(ends) == 1


def test_the_drawn_pose_moves_evenly_between_ticks():
    with Flight(RACER, None) as flight:
        flight.simulation.place((0, 0, 50), (20, 0, 0))
        xs = [flight.advance(0.0007, Sticks(throttle=0.2)) or flight.pose.position[0] for _ in range(20)]
    assert np.diff(xs[2:]) == approx(20 * 0.0007, 0.02)


def test_nothing_outlives_a_restart(samples):
    results = set()
    with Flight(RACER, load_track(samples / "track-1.toml"), autopilot=True, laps=1) as flight:
        for _ in range(10):
            fly_autopilot(flight)
            results.add((*flight.timer.laps, flight.state.volts))
            flight.restart()
    ((lap, _),) = results
    assert 3 < lap < 20


def test_a_respawn_waits_at_the_last_gate_while_the_clock_runs():
    with Flight(RACER, SPLIT_S, "acro") as flight:
        gate = flight.course.route[0]
        flight.simulation.place(gate.centre - gate.normal, 10 * gate.normal)
        flight.step(Sticks(), 3000)
        assert flight.crashes == 1
        flight.respawn()
        flight.step(Sticks(), 1000)
        assert flight.state.position == approx(gate.centre, abs=0.02)
        assert flight.timer.lap_time(flight.state.time) == approx(3.9, abs=0.01)
        flight.step(Sticks(throttle=0.25), 100)
        assert flight.state.velocity[2] > 0
        assert flight.timer.passed == 1


def test_telemetry_is_kept_when_the_flight_is_interrupted(tmp_path):
    def interrupted():
        with Flight(RACER, None, telemetry=tmp_path / "t.csv") as flight:
            flight.step(Sticks(throttle=0.5), 500)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 1 + 51
