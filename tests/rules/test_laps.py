from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from dronesim import GateCrossing
from dronesim.course.track import Pass
from dronesim.rules.laps import LapTimer


def timed(route, crossings, circuit=True):
    """One crossing a second; a capital letter is flown backwards."""
    timer = LapTimer([Pass(letter.lower(), letter.islower()) for letter in route], circuit=circuit)
    for second, letter in enumerate(crossings, 1):
        timer.observe(GateCrossing(letter.lower(), second, letter.islower()))
    return timer


def test_the_clock_starts_at_the_first_gate():
    assert timed("abc", "bc").lap_time(5) is None
    assert timed("abc", "bca").lap_time(5) == 2
    assert timed("abc", "bcabcabca").laps == [3, 3]


def test_a_missed_or_backward_gate_has_to_be_gone_back_for():
    assert timed("abc", "aca").laps == []
    assert timed("abc", "aBca").laps == []
    assert timed("abc", "acBbca").laps == [5]


def test_circling_at_the_line_is_no_lap():
    assert timed("abc", "aAaAa").laps == []
    assert timed("a", "aAaAa").laps == []
    assert timed("a", "aAaa").laps == [3]


def test_a_gate_can_be_flown_twice():
    assert timed("abac", "abaca").laps == [4]
    assert timed("abb", "abBba").laps == []


def test_a_gate_can_be_flown_there_and_back():
    assert timed("abB", "abBabBa").laps == [3, 3]
    assert timed("aB", "aba").laps == []


def test_a_point_to_point_run_ends_at_its_last_gate():
    assert timed("abc", "abcbbabc", circuit=False).laps == [2, 2]
    assert timed("abc", "abc", circuit=False).lap_time(9) is None


def test_a_thousand_laps_do_not_drift_and_the_last_can_be_the_best():
    timer = LapTimer("a")
    for time in [*(2.0004 + 10 * lap for lap in range(1001)), 10_011.0004]:
        timer.observe(GateCrossing("a", time, True))
    assert timer.laps == approx([10] * 1000 + [9], abs=1e-9)
    assert timer.best == approx(9)


@given(st.text("abcB", min_size=1, max_size=4), st.text("abcABC", max_size=60))
def test_every_lap_had_the_whole_route_in_it(route, crossings):
    timer = timed(route, crossings)
    start = crossings.find(route[0])
    for lap in timer.laps:
        flown = iter(crossings[start : start + lap + 1])
        assert all(gate in flown for gate in route + route[0])
        start += lap
    assert len(timer.laps) == max(0, timer.passed - 1) // len(route)
