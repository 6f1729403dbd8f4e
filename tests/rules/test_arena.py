import math

from hypothesis import given, settings
from hypothesis import strategies as st

from dronesim.rules.arena import BLAME_SECONDS, Limits, Score, Scorer, ranks
from dronesim.rules.standings import Status


def scorer(seconds=60.0, kills=0):
    return Scorer("abc", Limits(seconds, kills))


def shoot_down(scoring, by, victim, time=1.0):
    for _ in range(10):
        assert scoring.hit(by, victim, time)
    scoring.revive(victim)


def test_each_hit_takes_ten_of_a_hundred_and_the_tenth_is_a_kill():
    scoring, healths = scorer(), []
    for by in (0,) * 9 + (2,):
        scoring.hit(by, 1, 1.0)
        healths.append(scoring.scores[1].health)

    assert healths == list(range(90, -1, -10))
    assert scoring.scores == (Score(), Score(0, deaths=1), Score(kills=1))
    assert not scoring.hit(0, 1, 1.0)


def test_nobody_hits_themselves():
    scoring = scorer()
    assert not scoring.hit(0, 0, 1.0)
    assert scoring.scores[0] == Score()


def test_a_wreck_is_the_last_attackers_kill_only_for_a_while_and_only_in_that_life():
    scoring = scorer()
    scoring.hit(0, 1, 1.0)
    scoring.hit(0, 2, 1.0)

    assert scoring.wreck(1, 1.0 + BLAME_SECONDS) == 0
    assert scoring.wreck(2, 1.1 + BLAME_SECONDS) is None
    scoring.revive(1)
    assert scoring.wreck(1, 1.0 + BLAME_SECONDS) is None
    assert [(score.kills, score.deaths) for score in scoring.scores] == [(1, 0), (0, 2), (0, 1)]


def test_the_kill_limit_ends_it_and_nothing_counts_after():
    scoring = scorer(kills=2)
    shoot_down(scoring, 2, 0, 5.0)
    assert scoring.ended is None
    shoot_down(scoring, 2, 0, 9.0)

    assert not scoring.hit(1, 2, 9.1)
    rows = [(row.name, row.rank, row.points, row.time) for row in scoring.standings((10, 8))]
    assert rows == [("c", 1, 10, 9.0), ("b", 2, 8, 9.0), ("a", 3, 0, 9.0)]
    assert scoring.columns()["c"]["hits"] == 20


def test_time_ends_it_and_equals_share_a_rank():
    scoring = scorer()
    scoring.advance(59.9)
    assert scoring.ended is None
    scoring.advance(60.3)
    assert scoring.ended == 60
    assert [row.rank for row in scoring.standings(())] == [1, 1, 1]


def test_the_last_one_left_wins_and_a_leaver_has_no_points():
    scoring = scorer()
    shoot_down(scoring, 0, 1)
    scoring.retire(0)
    scoring.retire(2)
    scoring.advance(7.0)

    rows = [(row.name, row.status, row.points) for row in scoring.standings((10, 8, 6))]
    assert rows == [("b", Status.FINISHED, 10), ("a", Status.RETIRED, 0), ("c", Status.RETIRED, 0)]


def test_limits_come_from_any_options():
    assert Limits.of({}) == Limits() == Limits.of({"seconds": math.nan, "kills": math.inf, "other": 1})
    assert Limits.of({"seconds": 1e9, "kills": -4}) == Limits(1800, 0)
    assert Limits.of(Limits(120, 5).options).title == "First to 5, 2:00"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(0, 12)), max_size=40))
def test_no_kill_without_a_death(bursts):
    scoring = scorer()
    for time, (by, victim, count) in enumerate(bursts):
        for _ in range(count):
            scoring.hit(by, victim, time)
        if not count:
            scoring.wreck(victim, time)
        if not scoring.scores[by].health:
            scoring.revive(by)

    scores = scoring.scores
    assert sum(score.kills for score in scores) <= sum(score.deaths for score in scores)
    assert all(0 <= score.health <= 100 for score in scores)
    assert scores[ranks(scores).index(1)].kills == max(score.kills for score in scores)
