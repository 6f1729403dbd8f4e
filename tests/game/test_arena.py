import math
from contextlib import ExitStack
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim.course.course import build_course
from dronesim.course.track import Start, Track, load_track
from dronesim.flight.sticks import Sticks
from dronesim.game.arena.match import DOWN_TICKS, GO_TICK, HELPLESS_TICKS, SHIELD_TICKS, Match
from dronesim.game.arena.news import Downed, Fired, Struck
from dronesim.game.arena.shots import RELOAD_TICKS, SHOT_RANGE, SHOT_SPEED, Gun, Shot
from dronesim.game.flight import Flight
from dronesim.garage.files import load_drone
from dronesim.physics.hull import hull_radius
from dronesim.physics.state import Pose
from dronesim.pilot.nav_graph import NavGraph
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.arena import Limits
from dronesim.storage.document import convert
from tools.bench_arena import fight

LEVEL = np.array([0.0, 0.0, 0.0, 1.0])


def walled(x):
    wall = {"id": "wall", "kind": "box", "position": [x, 0, 5], "size": [0.01, 20, 10]}
    return convert("walled", {"name": "Walled", "objects": [wall]}, Track)


class Range:
    """Drones held in the air, with level guns, facing +x."""

    def __init__(self, stack, places, track):
        drone = replace(load_drone("racer-5"), camera_tilt=0)
        self.flights = [stack.enter_context(Flight(drone, replace(track, start=Start(at)))) for at in places]
        ground = NavGraph(build_course(track), hull_radius(drone))
        self.match, self.now = Match(self.flights, "abc"[: len(places)], Limits(), ground, 0), 0
        self.run(GO_TICK)

    def run(self, ticks, firing=(), rewind=0):
        for _ in range(ticks // 20):
            self.now += 20
            for slot, flight in enumerate(self.flights):
                flight.step(Sticks(), 20)
                self.match.flown(slot, rewind if slot in firing else None)
            self.match.advance(self.now)
        return self.match.take_news()

    @property
    def healths(self):
        return [score.health for score in self.match.scorer.scores]


@pytest.fixture
def shooting_range():
    with ExitStack() as stack:

        def make(*places, track=None, shielded=False):
            made = Range(stack, places, track or Track(name="Open"))
            made.run(0 if shielded else SHIELD_TICKS + 600)
            return made

        yield make


@pytest.mark.parametrize("step", [1, 7, 20])
def test_a_held_trigger_keeps_the_rate_however_often_it_is_asked(step):
    gun = Gun()
    assert sum(gun.pull(tick) for tick in range(1000, 1000 + 50 * RELOAD_TICKS, step)) == 50


@pytest.mark.parametrize("far", np.linspace(3, 60, 23))
def test_a_shot_cannot_jump_a_small_fast_target(far):
    """In one beat the shot flies 1.8 m and the target 1.2 m, across its path. The target is 2 cm wide."""
    shot, meeting = Shot(0, 0, (0, 0, 5), (1, 0, 0), SHOT_RANGE), far / SHOT_SPEED * 1000

    def ages(aside):
        path = {tick: (far, 0.06 * (tick - meeting), 5 + aside) for tick in range(0, 900, 20)}
        found = (shot.meets(tick, path[tick - 20], path[tick], 0.01) for tick in range(20, 900, 20))
        return [age for age in found if age is not None]

    assert ages(0.009)[0] == pytest.approx(meeting, abs=0.1)
    assert not ages(0.011)


def test_thin_walls_and_the_ground_stop_a_shot():
    pose = Pose(np.array([0.0, 0, 5]), LEVEL)
    for x in np.linspace(2, 60, 7).tolist():
        assert Shot.aimed(0, 0, pose, 0.0, build_course(walled(x)).solids).reach == pytest.approx(x, abs=0.02)
    assert Shot.aimed(0, 0, pose, math.radians(-30), build_course(None).solids).reach == pytest.approx(10, abs=0.02)
    assert Shot.aimed(0, 0, pose, 0.0, build_course(None).solids).reach == SHOT_RANGE


def test_a_shot_takes_its_time_hits_only_the_first_in_line_and_never_its_owner(shooting_range):
    match = shooting_range((0, 0, 5), (45, 0, 5), (50, 0, 5))
    assert [type(each) for each in match.run(20, firing=[0])] == [Fired]
    match.run(460)
    assert match.healths == [100, 100, 100]
    struck = match.run(600)[0]
    assert (type(struck), struck.age) == (Struck, pytest.approx(45 / SHOT_SPEED * 1000, abs=8))
    assert match.healths == [100, 90, 100]
    assert not match.match.shots


def test_a_drone_close_behind_a_thin_wall_is_safe(shooting_range):
    match = shooting_range((0, 0, 5), (10.3, 0, 5), track=walled(10))
    assert sum(isinstance(each, Fired) for each in match.run(1000, firing=[0])) > 5
    assert match.healths == [100, 100]


@pytest.mark.parametrize(("rewind", "health"), [(0, 100), (100, 100), (300, 90)])
def test_a_shot_is_judged_by_the_shooters_picture(shooting_range, rewind, health):
    match = shooting_range((0, 0, 5), (4, 0, 5))
    match.flights[1].place((4, 5, 5), hold=True)
    match.run(180)
    match.run(20, firing=[0], rewind=rewind)
    match.run(500)
    assert match.healths == [100, health]


def test_the_shield_lasts_its_time_or_until_the_first_shot(shooting_range):
    match = shooting_range((0, 0, 5), (5, 0, 5), (10, 0, 5), shielded=True)
    match.run(1000, firing=[0])
    assert match.healths == [100, 100, 100]
    match.run(20, firing=[1])
    match.run(400, firing=[0])
    assert match.healths[1] < 100 == match.healths[2]
    match.run(SHIELD_TICKS)
    match.run(200, firing=[1])
    assert match.healths[2] < 100


def test_a_wreck_cannot_shoot_and_comes_back_whole_far_away_with_a_full_pack(shooting_range):
    match = shooting_range((0, 0, 5), (5, 0, 5))
    match.flights[1].step(Sticks(throttle=1), 20)
    match.flights[1].place((5, 0, 5), hold=True)
    assert match.flights[1].state.volts < 25.2
    downs = [each for each in match.run(1500, firing=[0]) if isinstance(each, Downed)]
    assert [(each.victim, each.by) for each in downs] == [(1, 0)]
    assert not match.run(DOWN_TICKS - 400, firing=[1])

    match.run(400)
    state = match.flights[1].state
    assert match.healths == [100, 100]
    assert math.dist(state.position, (0, 0, 5)) > 20
    assert (state.volts, state.armed, match.flights[1].held) == (pytest.approx(25.2), True, True)


def test_a_races_respawn_and_lying_on_ones_back_are_wrecks(shooting_range):
    match = shooting_range((0, 0, 5), (5, 0, 5))
    match.flights[0].respawn()
    match.flights[1].place((5, 0, 0.1), attitude=(1, 0, 0, 0), hold=True)
    match.run(100)
    assert match.healths == [0, 100]
    match.run(HELPLESS_TICKS)
    assert [(score.kills, score.deaths) for score in match.match.scorer.scores] == [(0, 1), (0, 1)]


@pytest.mark.parametrize(("track", "drone"), [("hall-lounge", "whoop-65"), ("port-canyons", "racer-5")])
def test_a_full_field_starts_spread_out_in_clear_air(track, drone):
    course, radius = build_course(load_track(track)), hull_radius(load_drone(drone))
    ground, random, places = NavGraph(course, radius), np.random.default_rng(0), []
    for _ in range(16):
        places.append(ground.spawn(places, random)[0])

    assert course.solids.clearance(places).min() > 4 * radius
    assert min(math.dist(*pair) for pair in combinations(places, 2)) > 0.15 * ground.size


def test_bots_find_each_other_without_crashing_and_aces_outshoot_rookies():
    rookies, aces = (fight("hall-lounge", skill, bots=3, seconds=14) for skill in (Skill.ROOKIE, Skill.ACE))
    assert aces["kills"] >= 1
    assert aces["hits"] > 1.5 * rookies["hits"] > 0
    assert aces["crashes"] + rookies["crashes"] <= 1
