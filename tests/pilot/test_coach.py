"""Laps with one known fault each, laid out by hand so that their figures have closed forms."""

import numpy as np
import pytest

from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.flight.sticks import Mode
from dronesim.garage.files import load_drone
from dronesim.physics.events import Contact, GateCrossing
from dronesim.pilot.coach.faults import CoachWording, LineFault
from dronesim.pilot.coach.review import Review, best_possible, worth_reviewing
from dronesim.replay.ghost import Trail, laps_of

# A straight of 40 m, a half circle of 10 m radius to the left, and a straight back.
GATES = {"a": ((0, 0, 5), 0), "b": ((40, 0, 5), 0), "c": ((40, 20, 5), 180), "d": ((0, 20, 5), 180)}
TRACK = Track(
    circuit=False,
    route=tuple(GATES),
    objects=tuple(
        Placed(id=name, kind=Kind.GATE, position=at, rotation=(0, 0, yaw), size=(2, 2))
        for name, (at, yaw) in GATES.items()
    ),
)
U = np.linspace(0, 1, 201)
HUMP, FLAT = np.sin(np.pi * U) ** 2, np.zeros_like(U)
SPEED = 20.0


def straight(left=FLAT, up=FLAT):
    return np.column_stack([40 * U, left, 5 + up])


def corner(out=FLAT):
    return np.column_stack([40 + (10 + out) * np.sin(np.pi * U), 10 - (10 + out) * np.cos(np.pi * U), 5 + FLAT])


def home():
    return np.column_stack([40 - 40 * U, 20 + FLAT, 5 + FLAT])


def flown(paths=(), speeds=(), throttle=0.6, tilt=60, contacts=(), sectors=3, drone="racer-5", mode=Mode.ACRO):
    """`paths` and `speeds` replace those of some sectors."""
    lines = [dict(paths).get(n, line) for n, line in enumerate((straight(), corner(), home()))]
    pace = np.concatenate([np.broadcast_to(dict(speeds).get(n, SPEED), len(line))[1:] for n, line in enumerate(lines)])
    points = np.vstack([lines[0][:1], *(line[1:] for line in lines)])
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    times = np.append(0, np.cumsum(lengths / pace))
    velocities = np.vstack([steps[:1], steps]) * np.append(pace[0] / lengths[0], pace / lengths)[:, None]
    rows = np.cumsum([0, *(len(line) - 1 for line in lines)])
    events = [GateCrossing(name, times[row], True) for name, row in zip(list(GATES)[: sectors + 1], rows, strict=False)]
    attitude, count = (0, np.sin(np.radians(tilt / 2)), 0, np.cos(np.radians(tilt / 2))), len(times)
    columns = times, points, np.tile(attitude, (count, 1)), velocities, np.zeros((count, 3))
    kept = count if sectors == 3 else rows[sectors] + 100
    columns = (column[:kept] for column in (*columns, np.tile((0, 0, 0, throttle), (count, 1))))
    (lap,) = laps_of(
        Trail(load_drone(drone), mode, *columns, sorted([*events, *contacts], key=lambda e: e.time)), TRACK
    )
    return lap


def review(lap, words=None):
    return Review(build_course(TRACK), lap, flown(), words)


def overshoot():
    """Past the left of gate b by half a metre, back round it, and through."""
    corners = np.array([(0, 0, 5), (38, 1.5, 5), (44, 1.5, 5), (44, 4, 5), (36, 4, 5), (36, 0, 5), (40, 0, 5)])
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
    return np.column_stack([np.interp(U * along[-1], along, column) for column in corners.T])


@pytest.mark.parametrize(
    ("mistake", "sector", "fault", "words"),
    [
        ({"paths": {1: corner(4 * HUMP)}}, 1, LineFault.WIDE, "swung 4.0 m outside"),
        ({"paths": {0: straight(left=-5 * HUMP)}}, 0, LineFault.OFF_LINE, "5.0 m right"),
        ({"paths": {0: straight(up=4 * HUMP)}}, 0, LineFault.HIGH, "4.0 m above"),
        ({"paths": {0: straight(up=-3.5 * HUMP)}}, 0, LineFault.LOW, "3.5 m below"),
        ({"paths": {0: overshoot()}}, 0, LineFault.MISSED_GATE, "0.5 m left of gate 2"),
        ({"speeds": {0: 10 + 10 * U}}, 0, LineFault.SLOW_ENTRY, "gate 1 at 36 km/h to the ghost's 72 km/h"),
        ({"speeds": {1: SPEED - 15 * HUMP}}, 1, LineFault.BRAKING, "slowed to 18 km/h"),
        ({"speeds": {2: SPEED - 5 * U}, "throttle": 0.4}, 2, LineFault.OFF_THROTTLE, "40% throttle to the ghost's 60%"),
        ({"speeds": {2: SPEED - 5 * U}, "tilt": 30}, 2, LineFault.UPRIGHT, "30° to the ghost's 60°"),
        ({"speeds": {2: SPEED - 5 * U}}, 2, LineFault.SLOW, "coming to gate 4, at 54 km/h to the ghost's 72 km/h"),
        ({"speeds": {2: 10}, "contacts": [Contact("c", 3.6, (40, 20, 5), 9)]}, 2, LineFault.CRASH, "hit gate 3 at"),
        (
            {"speeds": {0: 15}, "contacts": [Contact("ground", 1, (9, 0, 0), 2)]},
            0,
            LineFault.TOUCH,
            "clipped the ground",
        ),
    ],
)
def test_one_fault_is_named_in_its_own_sector_with_its_figure(mistake, sector, fault, words):
    (finding,) = review(flown(**mistake)).findings
    assert (finding.sector, finding.fault) == (sector, fault)
    assert words in finding.text


@pytest.mark.parametrize("unlike", [{"drone": "whoop-65"}, {"mode": Mode.ALTHOLD}])
def test_throttles_that_mean_different_things_are_not_compared(unlike):
    assert review(flown(speeds={2: SPEED - 5 * U}, throttle=0.4, **unlike)).findings[0].fault is LineFault.SLOW


def test_losses_add_up_to_the_gap_and_the_costliest_comes_first():
    seen = review(flown(speeds={0: 16, 1: 25, 2: 10}))
    assert seen.losses == pytest.approx([40 / 16 - 2, 10 * np.pi * (1 / 25 - 1 / 20), 2], abs=1e-4)
    assert seen.losses.sum() == pytest.approx(seen.lap.time - seen.ghost.time)
    assert [finding.sector for finding in seen.findings] == [2, 0]
    assert not review(flown()).findings


@pytest.mark.parametrize("contacts", [False, True])
def test_one_habit_in_three_places_is_not_given_the_same_advice_thrice(contacts):
    knocks = [Contact("ground", time, (0, 0, 0), 2.0) for time in flown().gate_times[:3] + 0.6] * contacts
    findings = review(flown(speeds=dict.fromkeys(range(3), 15), throttle=0.4, tilt=30, contacts=knocks)).findings
    told = {finding.text.split(". ")[-1] if contacts else finding.fault for finding in findings}
    assert len(told) == len(findings) == 3


def test_a_longer_line_is_plotted_gate_for_gate_with_the_ghost_s():
    seen = review(flown(paths={1: corner(6 * HUMP)}, speeds={2: 10}))
    assert seen.gate_places == pytest.approx([0, 40, 40 + 10 * np.pi, 80 + 10 * np.pi], abs=0.01)
    assert seen.curves.places[seen.curves.speeds < 15].min() == pytest.approx(seen.gate_places[2], abs=0.3)


def test_the_best_possible_lap_takes_sectors_from_unfinished_laps_too():
    course, laps = build_course(TRACK), [flown(speeds={0: 10, 2: 40}), flown(speeds={0: 40, 1: 10}, sectors=2)]
    assert best_possible(laps, course) == pytest.approx(1 + np.pi / 2 + 1, abs=1e-4)
    assert best_possible(laps[:1], course) == pytest.approx(laps[0].time)
    assert best_possible(laps[1:], course) is None


def test_what_ended_a_run_comes_first_even_with_no_ghost():
    lap = flown(speeds={0: 10}, sectors=1, contacts=[Contact("ground", 4.5, (48, 4, 0), 12)])
    assert not lap.whole
    assert [(each.sector, each.fault) for each in review(lap).findings] == [(1, LineFault.CRASH), (0, LineFault.SLOW)]
    assert [each.fault for each in Review(build_course(TRACK), lap).findings] == [LineFault.CRASH]


def test_a_run_that_is_merely_stopped_is_not_blamed_and_its_stub_is_not_a_lap():
    stub = flown(sectors=0)
    assert not review(stub).findings
    assert worth_reviewing([stub]) == [stub]
    assert stub not in worth_reviewing([flown(), stub])


def test_the_words_are_in_the_pilot_s_units():
    feet = CoachWording(length=lambda metres: f"{metres / 0.3048:.0f} ft")
    assert "13 ft outside" in review(flown(paths={1: corner(4 * HUMP)}), feet).findings[0].text
