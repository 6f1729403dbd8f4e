from contextlib import suppress

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Sticks
from dronesim.course.objects import Kind as Obstacle
from dronesim.course.objects import Placed
from dronesim.course.track import Start, Track
from dronesim.game.flight import Flight
from dronesim.game.recording import Recorder
from dronesim.game.verification import Reflight, verify
from dronesim.replay import tables
from dronesim.replay.chunks import HEAD, OPENING, ChunkKind, chunks
from dronesim.replay.reader import parse_replay, read_replay
from dronesim.rules.commands import AllowRewind, FlightCommand, Overruled, Rewind, SetPropWash
from dronesim.storage.errors import InputError
from tests.replay.runs import CLIMB, OVAL, forged, in_json, racer


def nudge_roll(body):
    """One stick, by one step of its 4,000, at one moment of the second second."""
    table = tables.PagedTable("test", "sticks", 5, 10_000)
    table.add(memoryview(body))
    rows = table.covering()
    if 1000 <= rows[0, 0] < 2000:
        rows[len(rows) // 2, 1] += 1
    return tables.pack(rows)


def as_killed(content, size):
    """A killed game leaves whole chunks."""
    return content[: max(part.end for part in chunks(content[:size]))]


def shave(*kinds):
    """A millisecond off the end of the first lap."""

    def change(noted):
        if laps := [note for _, note in noted if note[0] == "lapped" and not done]:
            done.append(end := laps[0][1])
            for _, note in noted:
                if note[0] in kinds and note[1] == end:
                    note[1] -= 0.001
            laps[0][2] -= 0.001
        return noted

    done = []
    return in_json(change)


def test_three_laps_verify_to_the_same_times(three_laps):
    path, flight = three_laps
    verdict = verify(read_replay(path))
    assert verdict.valid is True
    assert len(verdict.laps) == 3
    assert list(verdict.laps) == flight.timer.laps


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        (ChunkKind.STICKS, nudge_roll, "leave the recorded line at 1."),
        (ChunkKind.NOTES, shave(), "summary"),
        (ChunkKind.SUMMARY, in_json(lambda summary: summary | {"laps": [1.0, *summary["laps"][1:]]}), "summary"),
        (ChunkKind.ENTRANT, in_json(lambda entrant: entrant | {"seed": 1}), "leave the recorded line"),
    ],
    ids=["input", "lap", "summary", "seed"],
)
def test_one_altered_input_or_time_does_not_verify(three_laps, kind, change, cause):
    verdict = verify(parse_replay("forged", forged(three_laps[0].read_bytes(), kind, change)))
    assert verdict.valid is False
    assert cause in verdict.reason


@pytest.fixture(scope="module")
def hop(tmp_path_factory):
    """A few tenths of a second, with a gate in them."""
    path = tmp_path_factory.mktemp("hop") / "hop.dsreplay"
    with Flight(racer(), OVAL) as flight, Recorder({"Ada": flight}, path):
        flight.place((4.8, 0, 2), (6, 0, 0))
        flight.step(CLIMB, 60)
    assert verify(read_replay(path)).valid is True
    return path.read_bytes()


def test_no_changed_byte_and_no_cut_within_a_chunk_verifies(hop):
    """Each byte of every chunk's head and of the file's two ends, and a sample of the rest."""
    ends = [len(OPENING), *(part.end for part in chunks(hop))]
    places = {*range(ends[0]), *range(0, len(hop), 37), *(end + n for end in ends for n in range(-4, HEAD.size))}
    spoilt = [hop + b"\0", hop + hop[ends[-2] :]]
    for at in sorted(place for place in places if place < len(hop)):
        spoilt += [hop[:at] + bytes([hop[at] ^ 1]) + hop[at + 1 :], *[hop[:at]] * (at not in ends)]
    verdicts = set()
    for content in spoilt:
        with suppress(InputError):
            verdicts.add(verify(parse_replay("spoilt", content)).valid)
    assert verdicts == {False, None}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        *((ChunkKind.CARD, {field: "Other"}) for field in ("track", "track_digest", "pilot", "drone")),
        (ChunkKind.CARD, {"physics": 0}),
        (ChunkKind.TRACK, {"name": "Other"}),
        (ChunkKind.ENTRANT, {"name": "Other"}),
        (ChunkKind.SUMMARY, {"seconds": 0.05}),
        (ChunkKind.SUMMARY, {"drones": 2}),
    ],
)
def test_an_altered_heading_does_not_verify(hop, kind, fields):
    assert verify(parse_replay("forged", forged(hop, kind, in_json(lambda old: old | fields)))).valid is False


def test_an_altered_pose_or_event_does_not_verify(hop):
    def lift(body):
        table = tables.PagedTable("test", "motion", len(tables.MOTION_STEPS), 10_000)
        table.add(memoryview(body))
        rows = table.covering()
        rows[-2, 3] += 1  # 0.1 mm.
        return tables.pack(rows)

    unseen = in_json(lambda noted: [each for each in noted if each[1][0] != "crossed"])
    for kind, change in ((ChunkKind.MOTION, lift), (ChunkKind.NOTES, unseen)):
        assert verify(parse_replay("forged", forged(hop, kind, change))).valid is False


def test_a_gate_flown_since_the_last_sample_is_in_the_run_so_far():
    with Flight(racer(), OVAL) as flight, Recorder({"Ada": flight}) as recorder:
        flight.place((4.99, 0, 2), (6, 0, 0))
        flight.step(CLIMB, 5)
        assert len(recorder.replay().traces[0].passes) == flight.timer.passed == 1
        flight.step(CLIMB, 20)
    assert verify(recorder.replay()).valid is True


def test_a_time_altered_everywhere_that_it_appears_does_not_verify(three_laps):
    content = three_laps[0].read_bytes()
    first_lap = read_replay(three_laps[0]).traces[0].laps[0]
    cut = as_killed(content, round(len(content) * (first_lap.end + 2.5) / three_laps[1].state.time))  # No summary.
    assert verify(parse_replay("cut", cut)).valid is True
    alone, everywhere = (forged(cut, ChunkKind.NOTES, shave(*kinds)) for kinds in ((), ("lapped", "passed", "crossed")))
    assert "lap 1 is given as" in verify(parse_replay("forged", alone)).reason
    verdict = verify(parse_replay("forged", everywhere))
    assert (verdict.valid, verdict.laps) == (False, (first_lap.seconds,))


@pytest.mark.parametrize("card", [{"physics": 0, "fingerprint": "Older"}, {"fingerprint": "Darwin arm64"}])
def test_a_flight_from_another_build_is_never_called_false(three_laps, card):
    foreign = forged(three_laps[0].read_bytes()[:12_000], ChunkKind.CARD, in_json(lambda old: old | card))
    assert verify(parse_replay("same", foreign)).valid is True
    verdict = verify(parse_replay("different", forged(foreign, ChunkKind.STICKS, nudge_roll)))
    assert verdict.valid is None
    assert str(verdict).startswith("This build cannot tell: it was flown on")


@pytest.mark.parametrize("fps", [30, 60, 144])
def test_recorded_sticks_give_the_same_times_at_any_frame_rate(three_laps, fps):
    replay = read_replay(three_laps[0])
    again = Reflight(replay.traces[0], replay.track)
    with again.flight as flight:
        for frame in range(int(replay.seconds * fps) + 2):
            again.fly_to(frame * 1000 // fps)
    assert flight.timer.laps == three_laps[1].timer.laps


def test_sticks_read_once_a_frame_give_the_same_time_at_30_60_and_144_frames_a_second():
    gates = (
        Placed(id=name, kind=Obstacle.WAYPOINT, position=(x, 0, 0), size=(40, 40))
        for name, x in zip("ab", (1, 8), strict=True)
    )
    sprint, times = Track(circuit=False, route=("a", "b"), objects=tuple(gates)), set()
    for fps in (30, 60, 144):
        with Flight(racer(), sprint, "angle") as flight:
            for frame in range(3 * fps):
                sixth = frame * 6 // fps  # All three rates have a frame at each sixth of a second.
                flight.advance(1 / fps, Sticks(0.1 * np.sin(sixth), 0.7, 0.05 * np.cos(sixth), 0.33))
        times.add(tuple(flight.timer.laps))
    assert [len(laps) for laps in times] == [1]


def test_every_command_is_recorded_and_flown_again():
    with Flight(racer(), OVAL, armed=False) as flight:
        flight.set_mode("angle")  # Before the recording.
        with Recorder({"Ada": flight}) as recorder:
            commands = (
                lambda: flight.arm(Sticks()),
                lambda: flight.place((4.5, 0, 2), (6, 0, 0), (0, 0, 0.1, 2)),
                lambda: flight.push(np.array([0, 0.2, 0]), (1, 0, 0)),
                lambda: flight.retune(replace(flight.drone.tune, angle_p_gain=90)),
                lambda: flight.tilt_camera(40),
                flight.recharge,
                lambda: setattr(flight, "wanted_laps", 2),
                flight.respawn,
                lambda: flight.allow_damage(True),
                lambda: flight.apply(SetPropWash(0.3)),
                lambda: flight.place((0, 0, 0.3), (3, 0, -9), (0.5, 0, 0, 1)),
                flight.disarm,
                flight.restart,
                lambda: setattr(flight, "held", True),
            )
            for command in commands:
                command()
                flight.step(Sticks(), 7)
                flight.step(Sticks(0.2, 0.1, 0, 0.4), 126)
    replay = recorder.replay()
    trace, verdict = replay.traces[0], verify(replay)
    elsewhere = {Overruled, AllowRewind, Rewind}  # A rewind needs a flight with no route.
    assert {type(note) for _, note in trace.notes} >= set(FlightCommand.__args__) - elsewhere
    assert verdict.valid is True
    assert "2 placings and 1 push and 1 fresh pack from outside" in verdict.reason
    assert [trace.drone_at(time).camera_tilt for time in (0, 1)] == [racer().camera_tilt, 40]
    assert trace.state_at(0.1325).position[0] == pytest.approx(0, abs=0.1)  # A placing is a cut, not a slide.
    assert trace.state_at(0.133).position == pytest.approx((4.5, 0, 2))


def test_a_run_after_a_restart_verifies_whatever_came_before():
    with Flight(racer(), OVAL, autopilot=True) as flight:
        flight.step(CLIMB, 333)
        flight.restart()
        with Recorder({"Ada": flight}) as recorder:
            flight.step(CLIMB, 1504)
    assert verify(recorder.replay()).valid is True


@pytest.mark.parametrize("how", ["begun in mid-flight", "corrected"])
def test_what_cannot_be_flown_again_plays_and_says_so(how):
    with Flight(racer(), OVAL) as flight:
        flight.step(CLIMB, 300 * (how != "corrected"))
        with Recorder({"Ada": flight}) as recorder:
            flight.step(CLIMB, 200)
            if how == "corrected":
                flight.simulation.push((1, 0, 0))
            flight.step(CLIMB, 200)
    replay = recorder.replay()
    assert replay.traces[0].state_at(0.4).position == pytest.approx(flight.state.position, abs=1e-4)
    assert verify(replay).valid is None


def test_sixteen_drones_on_their_own_pads_and_clocks_all_verify():
    flights = {f"Pilot {n}": Flight(racer(), replace(OVAL, start=Start((0, n, 0))), seed=n) for n in range(16)}
    with Recorder(flights, staggered=True) as recorder:
        for beat in range(16):
            for n, flight in enumerate(list(flights.values())[: beat + 1]):
                flight.step(Sticks(n / 50, 0, 0, 0.5), 13 + n)
    replay = recorder.replay()
    assert [trace.name for trace in replay.traces] == list(flights)
    assert [trace.start for trace in replay.traces[:3]] == [0, 0.026, 0.039]
    for trace, flight in zip(replay.traces, flights.values(), strict=True):
        assert trace.state_at(trace.end).position == pytest.approx(flight.state.position, abs=1e-4)
    assert [finding.valid for finding in verify(replay).findings] == [True] * 16
