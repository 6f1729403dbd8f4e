"""Rewinding a flight, what a replay then says, and the clips that are cut from one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim import Sticks, Track
from dronesim.game.flight import Flight
from dronesim.game.recording import Recorder
from dronesim.game.verification import verify
from dronesim.replay import library
from dronesim.replay.chunks import SIGNATURE, ChunkKind, chunks
from dronesim.replay.clip import write_clip
from dronesim.replay.reader import parse_replay, read_ends, read_replay
from dronesim.replay.trace import Rewound
from dronesim.rules.commands import Rewind
from tests.replay.runs import CLIMB, OVAL, forged, in_json, racer, record_hop, record_laps


def rewindable(map_id="flat", mode="acro"):
    flight = Flight(racer(), Track(map=map_id), mode)
    flight.allow_rewind()
    return flight


def record_rewinds(path):
    """Four seconds of climbing, back to 3 s and on to 2 s in one hold, one more second, and back to 1 s."""
    with rewindable() as flight, Recorder({"Ada": flight}, path):
        flight.step(CLIMB, 4003)
        for tick in (3000, 2000):
            flight.apply(Rewind(tick))
        flight.step(Sticks(roll=0.2, throttle=0.4), 1000)
        flight.apply(Rewind(1000))
        flight.step(CLIMB, 500)
    return path


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.sampled_from(["acro", "angle", "althold"]), st.integers(0, 99), st.integers(1, 9))
def test_after_a_rewind_the_same_sticks_give_the_same_flight_bit_for_bit(seed, mode, checkpoint, late):
    """In gusts over a hillside, where the height of the ground below keeps changing."""
    chance = np.random.default_rng(seed)
    moves = [Sticks(*chance.uniform(-0.3, 0.3, 3), chance.uniform(0.4, 0.6)) for _ in range(100)]

    def fly(flight, moves):
        return [(flight.step(sticks, 20), flight.simulation.save()) for sticks in moves]

    with rewindable("forest", mode) as flight:
        flight.place((40, 100, 85), (8, 0, 0))
        first = fly(flight, moves)
        flight.step(CLIMB, late)
        flight.apply(Rewind(20 * checkpoint))
        assert fly(flight, moves[checkpoint:]) == first[checkpoint:]


def test_ten_seconds_can_be_undone_and_no_more():
    with rewindable() as flight:
        flight.step(CLIMB, 12_000)
        with pytest.raises(ValueError, match=r"cannot be rewound to 1\.980 s"):
            flight.apply(Rewind(1980))
        flight.apply(Rewind(2000))
        assert (flight.state.tick, list(flight.history.ticks)) == (2000, [2000])


def test_a_rewind_undoes_no_setting():
    with rewindable() as flight:
        flight.step(CLIMB, 1000)
        flight.set_mode("angle")
        flight.apply(Rewind(500))
        assert flight.mode == "angle"
        flight.retune(replace(flight.drone.tune, angle_limit=30))
        assert not flight.history.ticks


def test_no_lap_can_hold_a_rewind(tmp_path):
    with Flight(racer(), OVAL) as flight, pytest.raises(ValueError, match="timed route"):
        flight.allow_rewind()
    content = record_hop(tmp_path / "hop").read_bytes()
    with rewindable() as flight, Recorder({"Ada": flight}, tmp_path / "open"):
        flight.step(CLIMB, 200)
    track = next(part for part in chunks(content) if part.kind == ChunkKind.TRACK)
    on_a_route = forged((tmp_path / "open").read_bytes(), ChunkKind.TRACK, lambda _: bytes(track.body))
    assert "cannot be flown: a flight on a timed route" in verify(parse_replay("forged", on_a_route)).findings[0].reason


def test_a_replay_keeps_what_was_undone_and_says_so(tmp_path):
    replay = read_replay(record_rewinds(tmp_path / "run.dsreplay"))
    trace = replay.traces[0]
    assert trace.rewinds == [Rewound(4.003, pytest.approx(2.003), 2.0), Rewound(5.003, 2.0, 1.0)]
    assert [trace.clock_at(time) for time in (4, 4.003, 5, 5.503)] == pytest.approx([4, 2, 2.997, 1.5])
    assert (trace.state_at(5.503).position == trace.state_at(1.5).position).all()
    verdict = verify(replay)
    assert verdict.valid
    assert "rewound 2 times, by 4.0 s, and sets no record" in verdict.reason


def test_rewinds_cannot_be_hidden(tmp_path):
    content = record_rewinds(tmp_path / "run.dsreplay").read_bytes()
    unsaid = forged(content, ChunkKind.SUMMARY, in_json(lambda summary: summary | {"rewinds": 0}))
    assert "number of rewinds" in verify(parse_replay("unsaid", unsaid)).reason
    unnoted = forged(unsaid, ChunkKind.NOTES, in_json(lambda notes: [n for n in notes if n[1][0] != "rewind"]))
    assert verify(parse_replay("unnoted", unnoted)).valid is False


def test_only_a_replay_that_may_hold_a_rewind_is_of_version_2_and_a_new_name_leaves_it_so(tmp_path):
    paths = record_hop(tmp_path / "plain.dsreplay"), record_rewinds(tmp_path / "rewound.dsreplay")
    for path in paths:
        library.rename(path, "Mine")
    assert [path.read_bytes()[len(SIGNATURE)] for path in paths] == [1, 2]


def test_the_sample_of_version_2_opens_whole(samples):
    replay = read_replay(samples / "replay-2.dsreplay")
    assert (replay.complete, replay.summary.rewinds, replay.seconds) == (True, 2, 5.503)
    assert [rewind.undone_from for rewind in replay.traces[0].rewinds] == [2.0, 1.0]
    assert replay.traces[0].state_at(4).position[2] > replay.traces[0].state_at(4.1).position[2] > 10
    assert verify(replay).valid is not False


def test_a_clip_is_the_end_of_its_run_with_the_rewinds_and_the_vehicles_clock(tmp_path):
    run = read_replay(record_rewinds(tmp_path / "run.dsreplay"))
    path = tmp_path / "clip.dsreplay"
    assert write_clip(run, path, "Nice", 2.5) == 2.5
    clip, whole = read_replay(path).traces[0], run.traces[0]
    for time in (0.1, 0.9, 1.2, 2.4):
        assert clip.state_at(time).position == pytest.approx(whole.state_at(time + 3.003).position)
        assert clip.sticks_at(time) == whole.sticks_at(time + 3.003)
        assert clip.clock_at(time) == pytest.approx(whole.clock_at(time + 3.003))
    assert [rewind.time for rewind in clip.rewinds] == [1.0, 2.0]
    assert (read_ends(path)[0].name, read_ends(path)[1].rewinds) == ("Nice", 2)
    verdict = verify(read_replay(path))
    assert (verdict.valid, "has a rewind" in verdict.reason) == (None, True)


def test_a_clip_has_only_the_laps_that_are_whole_in_it_and_one_of_a_whole_run_verifies(tmp_path):
    laps = record_laps(tmp_path / "run.dsreplay").timer.laps
    run = read_replay(tmp_path / "run.dsreplay")
    write_clip(run, tmp_path / "end.dsreplay", "End", 1.5 * laps[-1])
    assert read_replay(tmp_path / "end.dsreplay").summary.laps == (laps[-1],)
    assert verify(read_replay(tmp_path / "end.dsreplay")).valid is None
    write_clip(run, tmp_path / "all.dsreplay", "All", 60)
    assert verify(read_replay(tmp_path / "all.dsreplay")).valid
