"""Whole laps of split-s in the real window, from the devices' own events."""

import numpy as np
import pytest

from dronesim.flight.sticks import Mode
from dronesim.pilot.autopilot import Autopilot
from tools.client_rig import FRAME, VirtualRadio

DRAW_EVERY = 30  # Frames. Every one is flown; a software renderer has no time to draw them all.


def fly_lap(rig, steer, limit):
    for frame in range(round(limit / FRAME)):
        steer()
        rig.frame(drawn=frame % DRAW_EVERY == 0)
        if rig.flight.timer.laps:
            break
    rig.frame()
    assert len(rig.flight.timer.laps) == 1
    assert (rig.flight.crashes, rig.flight.respawns) == (0, 0)
    return rig.flight.timer.laps[0]


def keys_towards(state, origin, goal):
    """The keys that a careful pilot would hold to fly along a straight line."""
    way = (goal - origin) / np.linalg.norm(goal - origin)
    offset = goal - state.position
    along = offset @ way
    wanted = way * np.clip(1.3 * along, -3, 3) + 1.5 * (offset - along * way)
    error = wanted - state.velocity
    axes = state.axes
    lean = np.clip(0.25 * error, -0.35, 0.35) - axes[:, 2]
    lean[2] = 0
    choices = (
        (lean @ axes[:, 0] - 0.08 * state.body_rates[1], 0.04, "up", "down"),
        (-lean @ axes[:, 1] - 0.08 * state.body_rates[0], 0.04, "right", "left"),
        (error[2], 0.3, "w", "s"),
    )
    return [more if need > 0 else less for need, slack, more, less in choices if abs(need) > slack]


def test_a_lap_from_key_presses(rig):
    route = rig.flight.course.route
    points = [rig.flight.state.position, rig.flight.state.position + np.array([0, 0, 1.5])]
    points += [gate.centre + side * gate.normal for gate in (*route, route[0]) for side in (-1.5, 1.5)]

    def steer():
        if np.linalg.norm(rig.flight.state.position - points[1]) < 0.4:
            points.pop(0)
        rig.hold(*keys_towards(rig.flight.state, *points[:2]))

    rig.tap("space")
    lap = fly_lap(rig, steer, limit=120)

    assert rig.flight.mode is Mode.ALTHOLD
    assert (
        lap > sum(np.linalg.norm(a.centre - b.centre) for a, b in zip(route, (*route[1:], route[0]), strict=True)) / 5
    )


def test_a_lap_from_a_virtual_radio(rig):
    radio, flight = VirtualRadio(), rig.flight
    rig.wait(0.1)
    radio.arm_switch(on=True)
    rig.frame()
    assert flight.mode is Mode.ACRO
    thumbs, gate_times = Autopilot(flight.drone, flight.course, Mode.ACRO), {}

    def steer():
        gate_times.setdefault(flight.timer.next_index, flight.state.time)
        radio.sticks(thumbs.sticks(flight.state, flight.timer.next_index))

    lap = fly_lap(rig, steer, limit=60)

    assert list(gate_times) == list(range(7))
    assert lap == pytest.approx(flight.state.time - FRAME - gate_times[1], abs=FRAME)
