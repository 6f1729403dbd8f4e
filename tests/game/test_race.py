from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from dronesim import Sticks, load_drone
from dronesim.game.flight import Flight
from dronesim.game.race import Race
from dronesim.game.race_pilots import Pacing, starting_at
from dronesim.game.recording import Recorder
from dronesim.game.verification import verify
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.medals import medal_for
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.rewards import medal_credits, prize_credits
from dronesim.replay.chunks import ChunkKind as Chunk
from dronesim.replay.header import YOU, results_of
from dronesim.replay.reader import parse_replay, read_replay
from dronesim.rules.formats import Format, RaceKind
from dronesim.rules.standings import Board, Standing, Status
from dronesim.rules.start import go_time
from tests.game.sprint import TRACK, plain_opponents
from tests.replay.runs import forged, in_json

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
            recorder.results, recorder.ruling = results_of(board.standings), race.referee.ruling
        assert {standing.status for standing in board.standings} == {Status.FINISHED}
        assert len({standing.time for standing in board.standings}) == 8
        assert not any(standing.penalty for standing in board.standings)
        assert len({runner.flight.drone.build.colors for runner in race.runners}) == 7
    replay = recorder.replay()
    for trace in replay.traces:
        assert [lap.seconds for lap in trace.laps] == pytest.approx(board.of(trace.name).laps, abs=1e-9)
    assert str(verify(replay)).endswith("and give the same results.")


@pytest.fixture(scope="module")
def untidy_race(tmp_path_factory):
    """Flown after a restart between two beats, with a false start and a retirement."""
    path, stranded = tmp_path_factory.mktemp("race") / "race.dsreplay", plain_opponents(1, lambda *_: Stranded())
    with flight(Autopilot, replace(TRACK, circuit=False)) as yours:
        yours.step(Sticks(), 7)
        yours.restart()
        with Race(yours, RULES, stranded, SEED) as race, Recorder(race.flights, path) as recorder:
            recorder.results, recorder.ruling = results_of(run(race, 1 / 37).standings), race.referee.ruling
    assert [result.note for result in recorder.results] == ["False start, +2 s", "Retired"]
    assert verify(read_replay(path)).valid is True
    return path.read_bytes()


@pytest.mark.parametrize(
    ("change", "valid"),
    [
        (lambda said: said["results"][0].update(time=said["results"][0]["time"] - 1e-4), False),
        (lambda said: said["results"][1].update(rank=1), False),
        (lambda said: said["results"][0].update(note=""), False),
        (lambda said: said["results"].pop(), False),
        (lambda said: said["ruling"]["format"].update(penalty=0), False),
        (lambda said: said["ruling"].update(calls=[{"name": YOU, "clock": 0, "void": 1}]), False),
        (lambda said: said.pop("ruling"), None),
    ],
    ids=["total", "rank", "note", "pilot left out", "penalty", "void", "no rules"],
)
def test_altered_results_do_not_verify(untidy_race, change, valid):
    content = forged(untidy_race, Chunk.SUMMARY, in_json(lambda said: [change(said), said][1]))
    assert verify(parse_replay("forged", content)).valid is valid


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


def test_leaving_at_the_first_tone_is_the_same_false_start_at_any_frame_rate():
    standings = set()
    for fps in (30, 144):
        with flight(Autopilot) as yours, Race(yours, RULES, seed=SEED) as race:
            standings.add(run(race, 1 / fps).of(YOU))
    (standing,) = standings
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


def test_a_flat_pack_ends_a_person_s_qualifier():
    racer = load_drone("racer-5")
    tiny = replace(racer, battery=replace(racer.battery, capacity_mah=10))
    with Flight(tiny, TRACK, pilot=Autopilot) as yours, Race(yours, Format(RaceKind.QUALIFIER), seed=SEED) as race:
        assert run(race).of(YOU).status is Status.RETIRED
        assert yours.state.charge_used >= 1


@pytest.mark.parametrize(
    "rules", [Format(RaceKind.QUALIFIER), Format(laps=26), Format(laps=3)], ids=lambda rules: rules.title
)
def test_a_pilot_eases_off_only_as_much_as_the_pack_needs(rules):
    """Flat out, laps of 4 s that would empty the pack in 80 s; by another law than the one that the pilot assumes."""
    pacing, time, charge, laps, paces = Pacing(rules, 0.0), 0.0, 0.0, 0.0, []
    while time < rules.seconds + 4 if rules.kind is RaceKind.QUALIFIER else laps < rules.laps:
        paces.append(pace := pacing.pace(SimpleNamespace(time=time, charge_used=charge), int(laps * 4 + 1) % 4))
        time, charge, laps = time + 0.1, charge + 0.1 / 80 * pace**2.4, laps + 0.1 * pace / 4
    if rules == Format(laps=3):
        assert min(paces) == 1
    else:
        assert 0.85 < charge < 0.95
        assert (min(paces[:160]) == 1) == (rules.kind is RaceKind.QUALIFIER)


def test_a_pilot_who_slips_backs_off_gently_and_only_so_far():
    pacing = Pacing(Format(), 0.0)
    for _ in range(9):
        pacing.slipped()
    assert [pacing.pace(SimpleNamespace(time=time), 0) for time in (0.5, 9)] == pytest.approx([0.95, 0.85])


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
