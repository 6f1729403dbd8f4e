import pytest
from msgspec.structs import replace

from dronesim import Sticks, load_drone
from dronesim.game.flight import Flight
from dronesim.game.race import YOU, Race
from dronesim.game.race_pilots import starting_at
from dronesim.game.race_prizes import medal_credits, medal_for, prize_credits
from dronesim.game.recording import Recorder
from dronesim.game.verification import verify
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.formats import Format
from dronesim.rules.standings import Board, Standing, Status
from dronesim.rules.start import go_time
from tests.game.sprint import TRACK, plain_opponents

SEED = 31  # A short wait.
RULES = Format(laps=1, countdown=2)


class Stranded:
    stuck = True


def flight(pilot=None, track=TRACK):
    return Flight(load_drone("racer-5"), track, pilot=pilot)


def run(race, frame=0.1):
    while not race.board.over:
        race.advance(frame, Sticks())
        assert race.now < 40
    return race.board


def test_eight_race_and_the_recording_agrees_with_the_results_and_verifies():
    with flight(starting_at(go_time(SEED), Autopilot)) as yours, Race(yours, RULES, plain_opponents(7), SEED) as race:
        with Recorder(race.flights) as recorder:
            board = run(race)
        assert {standing.status for standing in board.standings} == {Status.FINISHED}
        assert len({standing.time for standing in board.standings}) == 8
        assert not any(standing.penalty for standing in board.standings)
        assert len({runner.flight.drone.build.colors for runner in race.runners}) == 7
    replay = recorder.replay()
    for trace in replay.traces:
        assert [lap.seconds for lap in trace.laps] == pytest.approx(board.of(trace.name).laps, abs=1e-9)
    assert verify(replay).valid


def test_one_race_ten_times_at_any_frame_rate_gives_ten_identical_results():
    dash, boards = replace(TRACK, circuit=False), []
    for frame in (0.25, 1 / 30, 0.1, 1 / 144, 0.2, 1 / 60, 0.25, 0.25, 0.25, 0.25):
        with (
            flight(starting_at(go_time(SEED), Autopilot), dash) as yours,
            Race(yours, RULES, plain_opponents(1), SEED) as race,
        ):
            boards.append(run(race, frame))
    assert boards[0].of(YOU).time > 2
    assert boards == boards[:1] * 10


def test_leaving_at_the_first_tone_is_a_false_start():
    with flight(Autopilot) as yours, Race(yours, RULES, seed=SEED) as race:
        standing = run(race).of(YOU)
    assert standing.penalty == 2
    assert standing.time == pytest.approx(standing.holeshot + standing.laps[0] + 2)
    assert standing.holeshot > 0.5


def test_a_person_who_never_flies_is_counted_out_and_an_opponent_who_cannot_is_retired():
    opponents = [plain_opponents(1)[0], plain_opponents(2, lambda *_: Stranded())[1]]
    with flight() as yours, Race(yours, RULES, opponents, SEED) as race:
        board = run(race)
        assert race.now == pytest.approx(race.go + board.standings[0].time + 2, abs=0.11)
        assert [runner.opponent.name for runner in race.flying] == ["Kestrel"]
    assert [(s.status, s.points) for s in board.standings] == [
        (Status.FINISHED, 10),
        (Status.OUT_OF_TIME, 0),
        (Status.RETIRED, 0),
    ]


def test_a_prize_takes_a_time_and_opponents_who_raced():
    def prize(time, their_gates):
        yours = Standing(YOU, 1, time=time)
        board = Board(Format(laps=3), 4.0, (yours, Standing("Ace", 2, passed=their_gates)))
        return prize_credits(board, yours, {"Ace": Skill.ACE}, per_lap=10)

    assert [prize(30.0, 9), prize(30.0, 0), prize(None, 9)] == [30, 15, 0]


def test_a_medal_is_the_best_whose_lap_was_matched_and_each_pays_once():
    times = {"bronze": 20.0, "silver": None, "gold": 10.0}
    assert [medal_for(lap, times) for lap in (None, 20.001, 20.0004, 12.0, 9.0)] == [
        None,
        None,
        "bronze",
        "bronze",
        "gold",
    ]
    assert medal_credits(0, 1, 10) + medal_credits(1, 3, 10) == medal_credits(0, 3, 10) == 210
    assert medal_credits(3, 2, 10) == 0
