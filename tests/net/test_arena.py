import math
import random

import pytest
from msgspec.structs import replace

from dronesim.course.track import Track
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.arena.news import Downed, Fired, Spawned, Struck, Tally
from dronesim.game.arena.shots import RELOAD_TICKS, SHOT_SPEED
from dronesim.game.arena.view import MatchView
from dronesim.game.verification import verify
from dronesim.net.codec import WireError
from dronesim.net.snapshots import CameraState, pack_news, unpack_news
from dronesim.pilot.racing.skills import Skill
from dronesim.replay.reader import read_replay
from dronesim.rules.arena import Limits, Score
from tools.network_rig import Rig

OPEN, BAD_LINK = Track(name="Open"), (0.15, 0.03, 0.05)


class Player:
    def __init__(self, rig, name, link=None, **named):
        self.session, self.frame = rig.enter(name, link, **named), rig.frame
        self.match, self.news, self.shown, self.sticks, self.firing = None, [], 0, Sticks(), lambda: False
        rig.players[-1] = self
        self.session.set_ready(True)

    def poll(self):
        self.session.poll()
        if not (heat := self.session.heat):
            return
        if not self.match:
            self.match = MatchView(heat, Limits.of(heat.briefing.settings.options))
            heat.loaded()
        if heat.flying:
            self.match.press(self.firing())
            heat.flight.advance(self.frame, self.sticks)
        self.news += self.match.advance(heat.take_events())
        self.shown += len(self.match.launched)

    def heard(self, kind):
        return [each for each in self.news if isinstance(each, kind)]

    def tilt(self, degrees):
        self.session.heat.flight.tilt_camera(degrees)
        self.session.heat.camera = CameraState(pitch=math.radians(degrees))


def begin(rig, host, guest, limits, **settings):
    rig.set_up(host.session, OPEN, mode="arena", options=limits.options, **settings)
    guest.session.set_ready(True)
    rig.start(host.session)
    rig.run(until=lambda: host.match and host.match.time > 0.5)
    for fighter in rig.heat.session.mode.match.fighters:
        fighter.shielded = 0


def put(rig, slot, position, **named):
    rig.heat.session.entrants[slot].flight.place(position, **named)


def test_a_duel_over_a_bad_link_ends_the_same_for_pilots_and_spectator():
    with Rig() as rig:
        ann, bob = Player(rig, "Ann", BAD_LINK), Player(rig, "Bob", BAD_LINK)
        begin(rig, ann, bob, Limits(60, 1))
        put(rig, 0, (0, 0, 5), hold=True)
        put(rig, 1, (20, 0, 5), hold=True)
        ann.tilt(0)
        rig.run(0.8)
        ann.firing = lambda: True
        rig.turn()
        assert (ann.shown, rig.heat.session.mode.match.shots) == (1, [])  # Hers is in the air before the server knows.

        rig.run(5 * RELOAD_TICKS / 1000 - rig.frame)
        ann.firing = lambda: False
        rig.run(1.2)
        assert ann.shown == bob.shown == len(bob.heard(Fired)) == 5
        eve = Player(rig, "Eve", spectate=True)
        rig.run(0.2)
        assert ann.match.scores == bob.match.scores == eve.match.scores == (Score(), Score(50))

        ann.firing = lambda: True
        rig.run(until=lambda: bob.session.heat.flight.locked and not ann.session.heat.others[1].visible)
        rig.run(until=lambda: all(each.session.results for each in (ann, bob, eve)))

    assert [len(each.heard(Struck)) for each in (ann, bob, eve)] == [10, 10, 5]
    assert ann.heard(Downed) == bob.heard(Downed) == eve.heard(Downed) != []
    results = ann.session.results
    assert results == bob.session.results == eve.session.results
    assert [(each.name, each.points) for each in results.standings] == [("Ann", 10), ("Bob", 8)]
    assert (results.scores["Ann"]["kills"], results.scores["Bob"]["deaths"]) == (1, 1)


def test_a_lagging_pilot_hits_a_crossing_target_by_aiming_at_the_picture():
    """By the time that the server hears of the shot, the target is metres from where it was drawn."""
    with Rig(frame=0.01) as rig:
        ann, bob = Player(rig, "Ann", BAD_LINK), Player(rig, "Bob")
        begin(rig, ann, bob, Limits())
        ann.tilt(0)
        bob.session.heat.flight.set_mode(Mode.ALTHOLD)
        bob.sticks = Sticks(roll=-0.6, throttle=0.5)
        put(rig, 0, (0, 0, 5), hold=True)
        put(rig, 1, (9, -20, 5), velocity=(0, 12, 0))
        other, behind = ann.session.heat.others[1], []

        def on_the_lead():
            (x, y, z), speed = other.pose.position, other.state.velocity[1]
            if behind or abs(z - 5) > 0.5 or speed < 5 or y + speed * x / SHOT_SPEED < -0.1:
                return False
            behind.append(bob.session.heat.flight.state.position[1] - y)
            return True

        ann.firing = on_the_lead
        rig.run(4, until=lambda: ann.heard(Struck))
        assert behind[0] > 1.5
        assert len(ann.heard(Fired)) == 1


def test_hammering_the_trigger_is_no_faster_and_a_leaver_ends_a_duel():
    with Rig(frame=0.01) as rig:
        ann, bob = Player(rig, "Ann"), Player(rig, "Bob")
        begin(rig, ann, bob, Limits())
        ann.firing = lambda: round(rig.clock.now * 100) % 2 == 0
        rig.run(10 * RELOAD_TICKS / 1000)
        ann.firing = lambda: False
        rig.run(0.2)
        assert 8 <= len(bob.heard(Fired)) <= 10

        ann.match.give_up()
        rig.run(1, until=lambda: bob.heard(Downed))
        bob.session.close()
        rig.run(5, until=lambda: ann.session.results)
        assert [(each.name, str(each.status)) for each in ann.session.results.standings] == [
            ("Ann", "finished"),
            ("Bob", "retired"),
        ]


def test_bots_that_join_fight_and_the_replay_verifies_through_a_respawn(tmp_path):
    with Rig(frame=0.04) as rig:
        ann, bob = rig.bot("Ann"), rig.bot("Bob")
        ann.session.fetches_replays = tmp_path / "match.dsreplay"
        rig.set_up(ann.session, OPEN, mode="arena", ai_skill=Skill.ACE, options=Limits(7, 0).options)
        rig.start(ann.session)
        rig.run(until=lambda: rig.heat.now > 3500)
        rig.heat.session.mode.match.give_up(1)
        rig.run(until=lambda: ann.done and bob.done and ann.session.replay.done)
    scores = ann.session.results.scores
    assert scores["Bob"]["deaths"] > 0
    assert scores["Ann"]["hits"] + scores["Bob"]["hits"] > 0
    verdict = verify(read_replay(tmp_path / "match.dsreplay"))
    assert verdict.valid is True
    assert "fresh pack" in verdict.findings[1].reason


def test_one_drone_is_no_match():
    with Rig() as rig:
        host = rig.enter("Ann")
        host.configure(replace(host.lobby.settings, mode="arena"))
        host.start()
        rig.run(1)
        assert host.heat is None
        assert "needs two drones" in host.notices[-1]


def test_damaged_news_raises_only_the_wires_error():
    news = [Fired(1, 9, (1, 2, 3), (4, 5, 6)), Struck(1, 9, 0, 4), Downed(0, None, 7), Spawned(0, 8)]
    news.append(Tally((Score(), Score(0, 1, 2, True)), 3.5))
    (whole,), luck, refused = pack_news(news), random.Random(0), 0
    assert unpack_news(whole) == news
    for _ in range(3000):
        data = bytearray(whole)
        data[luck.randrange(len(data))] = luck.randrange(256)
        try:
            unpack_news(bytes(data))
        except WireError:
            refused += 1
    assert refused > 1000
    with pytest.raises(WireError):
        unpack_news(whole[:-1])
