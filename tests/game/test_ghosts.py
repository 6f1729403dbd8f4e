"""Ghosts, the coach and practice, on flights that were really flown."""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Sticks
from dronesim.course.course import build_course
from dronesim.game.flight import Flight
from dronesim.game.ghosts import MOST_FILES, GhostChoices, adopt, ghost_in
from dronesim.game.lineup import stock_of
from dronesim.game.modes.practice import READY_SECONDS, PracticeMode, PracticePhase, flying_start
from dronesim.game.solo import SoloSession
from dronesim.pilot.coach.faults import LineFault
from dronesim.pilot.coach.review import Review, best_possible
from dronesim.pilot.racing.skills import Skill
from dronesim.replay import library
from dronesim.replay.ghost import recorded_laps
from dronesim.storage.errors import InputError
from tests.game.runs import DRONE, balloon, record, slam
from tests.game.sprint import TRACK

ONE_WAY, ONE_GATE = replace(TRACK, circuit=False), replace(TRACK, route=("a",))


def laps_in(replay):
    return recorded_laps(replay.traces[0], replay.track)


@pytest.fixture(scope="module")
def clean():
    return record(laps=2)


@pytest.fixture(scope="module")
def ghost(clean):
    return laps_in(clean)[0]


def test_a_ghost_is_the_best_lap_and_stands_in_each_gate_at_its_split(clean):
    lap = ghost_in(clean, TRACK)
    assert lap.time == pytest.approx(min(clean.summary.laps), abs=1e-9)
    for gate, time in zip([0, 1, 0], lap.gate_times, strict=True):
        opening = build_course(TRACK).route[gate]
        # A replay keeps positions to a millimetre or so.
        assert (lap.trail.pose(time).position - opening.centre) @ opening.normal == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize(
    ("mistake", "fault", "words"),
    [
        (slam, LineFault.CRASH, "hit the ground"),
        (balloon, LineFault.HIGH, "above the ghost"),
        (Flight.respawn, LineFault.RESPAWN, "at gate 2"),
        (lambda flight: flight.push((-9 * DRONE.mass, 9 * DRONE.mass, 0)), LineFault.WIDE, "outside the ghost"),
    ],
)
def test_a_mistake_made_in_flight_is_found_in_its_replay(ghost, mistake, fault, words):
    (finding,) = Review(build_course(TRACK), laps_in(record(mistakes={2: mistake}))[0], ghost).findings
    assert (finding.sector, finding.fault) == (1, fault)
    assert words in finding.text


def test_a_ghost_cuts_at_a_respawn_and_does_not_glide():
    replay = record(mistakes={2: lambda flight: (flight.step(flight.sticks, 500), flight.respawn())})
    trail, (jump,) = laps_in(replay)[0].trail, replay.traces[0].jumps
    before, after = (trail.pose(jump + offset).position for offset in (-0.002, 0.002))
    assert np.linalg.norm(after - (5, 6, 1.5)) < 0.05
    assert np.linalg.norm(before - trail.pose(jump - 0.02).position) < 0.2 < np.linalg.norm(before - after)


def test_a_point_to_point_run_has_one_sector_fewer_than_gates():
    (lap,) = laps_in(replay := record(track=ONE_WAY))
    assert lap.sectors == pytest.approx(replay.summary.laps)
    assert best_possible([lap], build_course(ONE_WAY)) == pytest.approx(lap.time)


def test_a_file_is_refused_with_the_reason_and_is_not_copied(tmp_path):
    record(whole := tmp_path / "whole.dsreplay")
    record(short := tmp_path / "short.dsreplay", gates=2)
    (text := tmp_path / "text.dsreplay").write_text("hello")
    for path, track, reason in (
        (whole, replace(ONE_WAY, name="Dash"), "flown on 'Sprint', and this track is 'Dash'"),
        (whole, ONE_WAY, "another layout of 'Sprint'"),
        (short, TRACK, "no whole lap"),
        (text, TRACK, "text.dsreplay"),
    ):
        with pytest.raises(InputError, match=reason):
            adopt(path, track)
    assert not library.files()
    assert [adopt(whole, replace(TRACK, name="Renamed"))] == [adopt(whole, TRACK)] == library.files()


def test_chosen_files_belong_to_one_track_and_have_a_limit():
    choices, paths = GhostChoices(), [library.folder() / f"{n}.dsreplay" for n in range(MOST_FILES + 1)]
    library.folder().mkdir(parents=True)
    for path in paths:
        path.touch()
    for path in paths[:-1]:
        choices = choices.with_file(TRACK, path)
    with pytest.raises(InputError, match="take one off"):
        choices.with_file(TRACK, paths[-1])
    choices.save()
    paths[0].unlink()
    assert GhostChoices.load().files_for(TRACK) == paths[1:-1]
    assert not GhostChoices.load().files_for(ONE_WAY)


def test_the_first_format_opens_and_a_damaged_file_is_kept(samples, home):
    home.mkdir()
    shutil.copy(samples / "ghosts-1.toml", home / "ghosts.toml")
    files = {"0123456789abcdef": ("20260101-120000-a1b2c3.dsreplay",)}
    assert GhostChoices.load() == GhostChoices(best=True, skills=(Skill.CLUB, Skill.ACE), files=files)
    (home / "ghosts.toml").write_text(damaged := 'format = 1\n[files]\nx = ["../../secret"]')
    warnings = []
    assert GhostChoices.load(warnings.append) == GhostChoices()
    assert "ghosts.toml" in warnings[0]
    GhostChoices(last=True).save()
    assert (home / "ghosts.toml.damaged-1").read_text() == damaged


def test_a_recorded_drone_is_known_through_its_pilot_s_settings(clean):
    assert stock_of(replace(clean.traces[0].drone, camera_tilt=3))[0] == "racer-5"
    assert stock_of(stranger := replace(DRONE, name="Maya's")) == ("Maya's", stranger)


def try_once(practice, sticks=None):
    """With the sticks that the lap itself was flown with, unless told."""
    flight, trail, row = practice.flight, practice.start.lap.trail, practice.start.row
    practice.wait(READY_SECONDS, practice.start.sticks.throttle)
    while practice.phase is not PracticePhase.READY:
        held = sticks or Sticks(*trail.sticks[min(row + flight.state.tick // 10, len(trail.times) - 1)])
        practice.session.advance(0.01, held)


@pytest.mark.parametrize(("track", "sector"), [(TRACK, 0), (TRACK, 1), (ONE_WAY, 0), (ONE_GATE, 0)])
def test_from_a_flying_start_the_same_pilot_flies_the_sector_in_the_same_time(track, sector):
    laps = [lap for lap in laps_in(record(track=track, laps=1 + track.circuit)) if lap.whole]
    with Flight(DRONE, track, autopilot=True) as flight:
        practice = SoloSession(PracticeMode(sector, laps, None), flight).mode
        start = practice.start
        assert flight.state.velocity == pytest.approx(start.lap.trail.velocities[start.row])
        assert flight.state.speed > 0.4
        try_once(practice)
        try_once(practice)
    # The autopilot plans afresh from where it is put.
    assert practice.times[1] == pytest.approx(start.lap.sectors[sector], rel=0.1)
    assert practice.times[2] == practice.times[1]


def test_a_try_waits_for_the_throttle_and_one_that_fails_has_no_time(ghost):
    with Flight(DRONE, TRACK) as flight:
        practice = SoloSession(PracticeMode(1, [ghost], ghost), flight).mode
        practice.wait(0.9 * READY_SECONDS, practice.start.sticks.throttle)
        practice.wait(5.0, 1.0)
        assert (practice.phase, practice.readiness) == (PracticePhase.READY, 0)
        try_once(practice, Sticks())
        assert (practice.failure, practice.best) == ("Crashed", None)
        try_once(practice, Sticks(throttle=0.6))
        assert (practice.tries, practice.best) == (2, None)
        assert practice.failure == "Missed the gate"


def test_the_start_is_the_ghost_s_where_the_pilot_never_got_there_or_had_just_respawned(ghost):
    stopped = laps_in(record(gates=1))
    assert flying_start(0, stopped, ghost).lap is stopped[0]
    assert flying_start(1, stopped, ghost).lap is ghost
    put_before_the_gate = laps_in(record(mistakes={1: lambda flight: flight.place((5.5, 6, 1.5), (-3, 0, 0))}))
    assert flying_start(1, put_before_the_gate, ghost).lap is ghost
