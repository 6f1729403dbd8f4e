"""Races told to the referee as crossings. The track is a triangle of gates a, b and c."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from dronesim import GateCrossing
from dronesim.course.course import build_course
from dronesim.course.objects import Kind as Obstacle
from dronesim.course.objects import Placed
from dronesim.course.track import Start, Track, load_track
from dronesim.rules.formats import MAX_ENTRANTS, Format, RaceKind, StartRule
from dronesim.rules.laps import starts_past_the_line
from dronesim.rules.referee import Referee
from dronesim.rules.standings import Alert, Board, Standing, Status, tally
from dronesim.rules.start import TONES, go_time, lights
from dronesim.storage.errors import InputError
from dronesim.storage.folders import named_files

GATES = tuple(
    Placed(id=name, kind=Obstacle.GATE, position=at, rotation=(0, 0, yaw))
    for name, at, yaw in (("a", (10, 0, 1), 0), ("b", (30, 0, 1), 0), ("c", (20, 20, 1), 180))
)
CIRCUIT = Track(route=("a", "b", "c"), objects=GATES)
SPRINT = Track(route=("a", "b", "c"), objects=GATES, circuit=False)


def referee(names="x", go=0.0, track=CIRCUIT, **rules):
    return Referee(Format(**rules), build_course(track), list(names), go)


def crossings(*line):
    """Over the line at these times, with the other gates evenly between."""
    times = np.interp(np.arange(3 * len(line) - 2) / 3, range(len(line)), line)
    return [GateCrossing("abc"[n % 3], float(time), True) for n, time in enumerate(times)]


def fly(race, name, *line, until=None):
    race.observe(name, crossings(*line), until or line[-1])
    return race.board().of(name)


def order(race):
    return "".join(standing.name for standing in race.board().standings)


@pytest.mark.parametrize(
    ("start", "laps", "time"),
    [(StartRule.HOLESHOT, (10, 11), 23), (StartRule.FIRST_LAP, (12, 11), 23), (StartRule.STAGGERED, (10, 11), 21)],
)
def test_the_start_rule_says_what_the_first_crossing_is(start, laps, time):
    standing = fly(referee(start=start, laps=len(laps)), "x", 2, 12, 23)
    assert (standing.laps, standing.time, standing.holeshot) == (laps, time, 2)


def test_laps_after_the_winner_s_finish_count_until_the_countdown_ends():
    race = referee("xyz")
    fly(race, "x", 3, 12, 21, 30)
    assert race.board().countdown(33) == 7
    fly(race, "y", 4, 14, 24, 34)
    assert not race.over
    fly(race, "z", 5, 17, 29, 40.001)
    board = race.board()
    assert board.over
    assert race.over
    assert [(s.rank, len(s.laps), s.time, s.points) for s in board.standings] == [
        (1, 3, 30, 10),
        (2, 3, 34, 8),
        (3, 2, None, 6),
    ]
    assert (board.of("y").gap, board.of("z").status) == (4, Status.OUT_OF_TIME)


def test_the_countdown_is_a_setting_and_a_time_trial_has_none():
    for rules, time in (({"countdown": 3}, None), ({"countdown": 30}, 50), ({"kind": RaceKind.TIME_TRIAL}, 50)):
        race = referee("xy", laps=1, **rules)
        fly(race, "x", 1, 30)
        assert fly(race, "y", 1, 50).time == time


def test_circling_at_the_line_makes_no_lap():
    race = referee()
    race.observe("x", [GateCrossing("a", time, time % 2 == 1) for time in range(1, 8)], 8)
    assert (race.board().of("x").laps, race.board().of("x").passed) == ((), 1)


def test_a_void_lap_is_gone_from_everything_and_has_to_be_flown_again():
    race = referee("xy")
    fly(race, "y", 1, 13, 25)
    race.observe("x", crossings(1, 12, 21, 34)[:7], 21)
    race.void("x", 2)
    standing = race.board().of("x")
    assert (standing.laps, standing.best_lap, order(race)) == ((11,), 11, "yx")
    race.observe("x", crossings(1, 12, 21, 34, 46)[7:], 46)
    stored = msgspec.json.decode(msgspec.json.encode(race.board()), type=Board)
    assert (stored.of("x").laps, stored.of("x").time) == ((11, 13, 12), 46)
    with pytest.raises(ValueError, match="no lap 4"):
        race.void("x", 4)


def test_in_a_one_lap_race_the_lap_is_the_total_less_the_holeshot_and_the_pilot_s_own():
    race = referee("xy", go=5, laps=1)
    fly(race, "y", 6, 14)
    standing = fly(race, "x", 7.5, 18)
    assert standing.best_lap == standing.time - standing.holeshot == 10.5
    assert race.board().holeshot.name == "y"


def test_a_record_on_the_last_lap_is_kept():
    standing = fly(referee(kind=RaceKind.QUALIFIER, seconds=40), "x", 1, 13, 24, 34, 43)
    assert (standing.best_lap, standing.time, standing.status) == (9, 30, Status.FINISHED)


def test_a_qualifier_ranks_on_consecutive_laps_and_lets_the_lap_under_way_be_finished():
    race = referee("wxyz", go=4, kind=RaceKind.QUALIFIER)
    fly(race, "w", 5, 25, 45, 105, 125, 135)  # The quickest laps, but never three in a row; the last is too late.
    fly(race, "x", 5, 35, 65, 95, 126)
    fly(race, "y", 5, 60, 115, until=153)
    fly(race, "z", 5, 155)
    assert not race.over
    assert (race.board().time_left(100), race.board().countdown(100), race.board().countdown(150)) == (24, None, 4)
    race.observe("y", [], 154)
    assert race.over
    assert [(s.name, s.time, len(s.laps)) for s in race.board().standings] == [
        ("x", 90, 4),
        ("w", 100, 4),
        ("y", None, 2),
        ("z", None, 0),
    ]


def test_a_thousand_laps_are_each_ten_seconds():
    standing = fly(referee(laps=1000), "x", *(0.123 + 10.0 * np.arange(1001)))
    assert {f"{lap:.3f}" for lap in standing.laps} == {"10.000"}
    assert len(standing.laps) == 1000


def test_positions_and_gaps_are_live():
    race = referee("xyz", laps=5)
    assert order(race) == "xyz"
    fly(race, "z", 1, 7, 13)
    race.observe("y", crossings(2, 8, 14)[:6], 13)
    race.observe("x", crossings(3, 21)[:2], 13)
    assert [(s.name, s.gap, s.laps_down) for s in race.board().standings] == [("z", 0, 0), ("y", 1, 0), ("x", 6, 1)]


@pytest.mark.parametrize("early", [0.01, 4.0])
def test_a_false_start_gains_nothing_and_costs_the_penalty(early):
    race = referee("xy", go=5, laps=1)
    for name in "xy":
        race.observe(name, [], 0, (0, 0, 0.02))
    race.observe("y", [], 4.999, (0.01, 0, 0.01))
    race.observe("x", [], 5 - early, (0, 0, 0.3))
    jumper, fair = fly(race, "x", 7 - early, 17 - early), fly(race, "y", 7, 17)
    assert (jumper.time, jumper.penalty, fair.time, fair.penalty) == (approx(14), 2, 12, 0)
    assert (order(race), race.board().holeshot.name) == ("yx", "y")


def along(race, *points, speed=10):
    """Fly straight from point to point, and return the warning at each."""
    openings, seen, now = build_course(CIRCUIT).openings.values(), [], 1.0
    here = np.array(points[0], float)
    for point in points[1:]:
        for there in np.linspace(here, point, 40)[1:]:
            now += np.linalg.norm(there - here) / speed
            events = [GateCrossing(o.id, now, hit[1]) for o in openings if (hit := o.crossing(here, there))]
            race.observe("x", events, now, here := there)
        seen.append(race.board().of("x").warning)
    return seen


def test_going_by_a_gate_is_warned_of_until_it_has_been_flown():
    points = (0, 0, 1), (20, 0, 1), (33, 2, 1), (26, 3, 1), (26, 0, 1), (33, 0, 1)
    assert along(referee(), *points) == [None, Alert.MISSED_GATE, Alert.MISSED_GATE, Alert.MISSED_GATE, None]


def test_skipping_a_gate_from_afar_is_warned_of_at_the_one_after():
    assert along(referee(), (0, 0, 1), (15, 0, 1), (25, 20, 1), (18, 20, 1)) == [None, None, Alert.MISSED_GATE]


def test_the_wrong_way_is_warned_of_until_the_pilot_turns_round():
    assert along(referee(), (0, 0, 1), (25, 0, 1), (0, 6, 1), (12, 6, 1)) == [None, Alert.WRONG_WAY, None]
    assert along(referee(), (0, 0, 1), (13, 0, 1), (8, 0, 1)) == [None, Alert.WRONG_WAY]


def test_a_respawn_is_not_the_wrong_way():
    race = referee()
    along(race, (0, 0, 1), (29.5, 0, 1))
    race.observe("x", [], 3.96, (10.01, 0, 1))
    assert race.board().of("x").warning is None


def test_a_lost_pilot_is_retired_and_holds_nobody_up():
    race = referee("xyz", laps=1, kind=RaceKind.TIME_TRIAL)
    fly(race, "x", 1, 11)
    race.observe("y", crossings(1, 7)[:3], 5)
    race.observe("z", crossings(1, 30)[:1], 19)
    race.retire("y")
    race.observe("y", crossings(1, 7)[3:], 7)
    race.retire("x")
    assert [(s.name, s.status, s.points) for s in race.board().standings] == [
        ("x", Status.FINISHED, 10),
        ("z", Status.RACING, 8),
        ("y", Status.RETIRED, 0),
    ]


def test_a_limit_ends_a_race_that_nobody_flies_and_nobody_scores():
    race = referee("xy", go=4, limit=60)
    for name in "xy":
        race.observe(name, [], 64)
    assert race.over
    assert [standing.points for standing in race.board().standings] == [0, 0]


def test_from_point_to_point_there_is_one_run():
    race = referee(track=SPRINT, laps=3, start=StartRule.FIRST_LAP)
    race.observe("x", crossings(2, 14, 26), 26)
    assert (race.board().of("x").laps, race.board().of("x").time) == ((8,), 10)


def test_a_dead_heat_shares_the_rank_and_the_points():
    race = referee("xyz", laps=1)
    for name, finish in zip("xyz", (10, 10, 11), strict=True):
        fly(race, name, 1, finish)
    assert [(s.rank, s.points) for s in race.board().standings] == [(1, 10), (1, 10), (3, 6)]


@given(
    st.lists(st.lists(st.floats(1, 20), min_size=1, max_size=5), min_size=1, max_size=MAX_ENTRANTS),
    st.sampled_from(RaceKind),
    st.randoms(use_true_random=True),
)
def test_results_do_not_depend_on_whose_clock_lags(fields, kind, random):
    flights = {chr(97 + n): crossings(*np.cumsum(laps)) for n, laps in enumerate(fields)}
    prompt, lagging = (referee(flights, kind=kind, seconds=30, grace=5, countdown=4, limit=90) for _ in range(2))
    for time, name, event in sorted((e.time, name, e) for name, events in flights.items() for e in events):
        prompt.observe(name, [event], time)
    turns, waiting = [name for name in flights for _ in flights[name]], {n: iter(e) for n, e in flights.items()}
    random.shuffle(turns)
    for name in turns:
        lagging.observe(name, [event := next(waiting[name])], event.time)
        lagging.board()
    for name in flights:
        prompt.observe(name, [], 200)
        lagging.observe(name, [], 200)
    assert prompt.board() == lagging.board()
    assert prompt.over


def test_points_add_up_over_heats_and_the_last_breaks_a_tie():
    def heat(names):
        return [Standing(name, rank, time=30.0, points=(10, 8, 6)[rank - 1]) for rank, name in enumerate(names, 1)]

    totals = tally([heat("xyz"), heat("yx")])
    assert [(t.name, t.rank, t.points, t.wins) for t in totals] == [("y", 1, 18, 1), ("x", 2, 18, 1), ("z", 3, 6, 0)]


def test_the_start_is_three_tones_and_a_wait_that_the_seed_sets():
    waits = [go_time(seed) - TONES[-1] for seed in range(200)]
    assert 0.5 <= min(waits) < 0.7
    assert 3.8 < max(waits) <= 4
    assert go_time(7) == go_time(7)
    assert [lights(now, 4.2) for now in (0.9, 1, 2.5, 4.19, 4.2)] == [0, 1, 2, 3, 0]


def test_what_cannot_be_a_race_is_refused():
    with pytest.raises(InputError, match="nothing to race"):
        referee(track=Track())
    for names in ("", "xx", "abcdefghijklmnopq"):
        with pytest.raises(ValueError, match="different names"):
            referee(names)
    for text in (b'{"laps": 0}', b'{"countdown": -1}', b'{"kind": "derby"}', b'{"seconds": 1e99}'):
        with pytest.raises(msgspec.ValidationError):
            msgspec.json.decode(text, type=Format)


PAD_PAST = Track(route=("a", "b", "c"), objects=GATES, start=Start((14, 0, 0)))


@pytest.mark.parametrize("start", StartRule)
@pytest.mark.parametrize("kind", [RaceKind.FIRST_TO, RaceKind.TIME_TRIAL])
def test_from_a_pad_past_the_line_three_times_round_is_three_laps(start, kind):
    race = referee(track=PAD_PAST, start=start, kind=kind)
    race.observe("x", crossings(0, 9, 19, 30)[1:], 30)
    standing = race.board().of("x")
    assert (standing.status, standing.laps, standing.time) == (Status.FINISHED, (9, 10, 11), 30)
    assert (standing.holeshot, standing.best_lap) == (3, 10)  # The first was short of a whole lap, by the pad's lead.


@pytest.mark.parametrize("start", StartRule)
def test_turning_back_through_the_line_scores_no_lap(start):
    race = referee(track=PAD_PAST, start=start)
    race.observe("x", [GateCrossing("a", 1.0, False), *crossings(2, 12)], 12)
    assert race.board().of("x").laps == ((12,) if start is StartRule.FIRST_LAP else (10,))


def test_from_a_pad_before_the_line_the_first_gate_cannot_be_left_out():
    race = referee()
    race.observe("x", crossings(0, 9, 19)[1:], 19)
    assert race.board().of("x").laps == (10,)


@pytest.mark.parametrize("name", named_files("tracks"))
def test_no_shipped_pad_is_past_its_line(name):
    assert not starts_past_the_line(build_course(load_track(name)))


@given(
    st.lists(st.lists(st.floats(0.1, 9), max_size=12), min_size=2, max_size=5),
    st.sampled_from(RaceKind),
    st.sampled_from(StartRule),
)
def test_a_gap_behind_is_never_negative(legs, kind, start):
    race = referee("vwxyz"[: len(legs)], kind=kind, start=start)
    for name, seconds in zip("vwxyz", legs, strict=False):
        times = np.cumsum(seconds).tolist()
        race.observe(name, [GateCrossing("abc"[n % 3], time, True) for n, time in enumerate(times)], sum(seconds))
    assert all(standing.gap is None or standing.gap >= 0 for standing in race.board().standings)


def test_one_who_won_the_holeshot_and_lost_the_lead_has_no_gap_until_the_next_gate():
    race = referee("xy")
    race.observe("x", [GateCrossing("a", 1.2, True), GateCrossing("b", 3.0, True)], 3.1)
    race.observe("y", [GateCrossing("a", 1.0, True)], 3.1)
    assert (order(race), race.board().of("y").gap) == ("xy", None)
    race.observe("y", [GateCrossing("b", 3.5, True)], 3.5)
    assert race.board().of("y").gap == approx(0.5)


@pytest.mark.parametrize(("first_gate", "deadline"), [(20, 170), (149, 180)])
def test_a_late_start_cannot_hold_a_staggered_qualifier_open(first_gate, deadline):
    race = referee(kind=RaceKind.QUALIFIER, start=StartRule.STAGGERED)
    fly(race, "x", first_gate)
    assert race.deadline == deadline


@pytest.mark.parametrize("count", [8, 9, 12, MAX_ENTRANTS])
def test_every_finisher_scores_and_a_better_place_scores_more(count):
    race = referee(names := "abcdefghijklmnop"[:count], kind=RaceKind.TIME_TRIAL, laps=1)
    for place, name in enumerate(names):
        fly(race, name, 1, 10 + place)
    points = [standing.points for standing in race.board().standings]
    assert (points, points[-1]) == (sorted(set(points), reverse=True), 1)
