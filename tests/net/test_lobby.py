"""Rooms, refusals and the host's powers, over loopback sockets."""

import pytest
from msgspec.structs import replace

from dronesim import load_drone, load_track
from dronesim.flight.sticks import Mode
from dronesim.net import messages as m
from dronesim.net.client import connection
from dronesim.net.client.connection import ConnectionStatus
from dronesim.net.lobby import DroneClass, Entry, Phase
from dronesim.net.tracks import shared
from dronesim.storage.errors import InputError
from tools.network_rig import DASH, Rig


def test_nicknames_drones_and_readiness_are_shared_live(rig):
    ann, other = rig.enter("Ann"), rig.enter("ann")
    assert [member.name for member in other.lobby.members] == ["Ann", "ann 2"]
    other.rename("  Борис\n")
    other.choose_drone("whoop-65", load_drone("whoop-65"))
    other.set_ready(True)
    rig.run(0.3)
    seen = ann.lobby.members[1]
    assert (seen.name, seen.drone, seen.ready) == ("Борис", load_drone("whoop-65").name, True)
    assert (ann.hosting, other.hosting) == (True, False)


def test_another_version_is_refused_and_told_both(rig, monkeypatch):
    monkeypatch.setattr(connection, "VERSION", "0.9")
    old = rig.enter("Old")
    assert old.refusal.reason is m.Reason.VERSION
    assert "0.9" in old.problem
    assert m.VERSION in old.problem
    assert not rig.server.rooms


def test_a_full_room_refuses_pilots_and_takes_spectators():
    with Rig(seats=2, rooms=1) as rig:
        rig.enter("A"), rig.enter("B")
        assert rig.enter("C").refusal.reason is m.Reason.FULL
        watcher = rig.enter("C", spectate=True)
        watcher.set_spectating(False)
        rig.run(0.2)
        assert watcher.you.spectating
        assert "no place" in watcher.notices[-1]
        assert rig.enter("D", room="Second").refusal.reason is m.Reason.FULL


def test_rooms_are_apart_and_go_with_their_last_member(rig):
    ann, bob = rig.enter("Ann", room="One"), rig.enter("Bob", room="Two")
    assert [len(each.lobby.members) for each in (ann, bob)] == [1, 1]
    assert rig.enter("Cy", room="ONE", enter=False).refusal.reason is m.Reason.NAME_TAKEN
    bob.leave()
    assert rig.enter("Cy", room="Two", create=False).refusal.reason is m.Reason.NO_ROOM
    assert bob.status is ConnectionStatus.OPEN


def test_passwords_cannot_be_guessed_quickly_even_over_new_connections(rig):
    rig.enter("Ann", password="pässword")
    reasons = [rig.enter("Eve", password=guess).refusal.reason for guess in ("", *"abcde", "pässword")]
    assert reasons == [m.Reason.PASSWORD] * 6 + [m.Reason.TOO_MANY_TRIES]
    rig.frame = 0.25
    rig.run(10)
    assert rig.enter("Bob", password="pässword").lobby.locked


def test_only_the_host_rules_and_one_who_is_kicked_stays_out(rig):
    ann, bob = rig.enter("Ann"), rig.enter("Bob")
    bob.kick(ann.you.id), bob.start(), bob.configure(replace(bob.lobby.settings, collisions=True))
    rig.run(0.2)
    assert list(bob.notices) == ["Only the host can do that"] * 3
    assert not ann.lobby.settings.collisions
    ann.kick(bob.you.id)
    rig.run(0.2)
    assert bob.lobby is None
    assert "removed" in bob.removal
    bob.join("Not Bob")
    assert rig.enter("Bob").refusal.reason is bob.refusal.reason is m.Reason.KICKED


def test_when_the_host_of_a_dedicated_room_leaves_the_next_takes_over(rig):
    ann, bob = rig.enter("Ann"), rig.enter("Bob")
    ann.close()
    rig.run(3, until=lambda: bob.hosting)
    assert bob.notices[-1] == "Ann has left; Bob is the host now"


def test_a_heat_waits_for_the_unready_unless_forced_and_then_they_watch(rig):
    ann, bob = rig.enter("Ann"), rig.enter("Bob")
    rig.set_up(ann, DASH)
    ann.start()
    rig.run(0.2)
    assert ann.notices[-1] == "Not ready: Bob"
    ann.start(force=True)
    rig.run(1, until=lambda: bob.heat)
    assert bob.heat.flight is None
    ann.to_lobby()
    rig.run(0.2)
    assert (bob.lobby.phase, bob.heat, bob.you.spectating, bob.lobby.heats) == (Phase.LOBBY, None, False, 0)


def test_a_home_made_track_reaches_those_who_lack_it_and_a_shipped_one_is_not_sent(rig):
    ann, bob = rig.enter("Ann"), rig.enter("Bob")
    bob.set_ready(True)
    rig.set_up(ann, DASH)
    rig.run(1, until=lambda: bob.track == DASH)
    assert not bob.you.ready
    before = bob.connection.link.bytes_in
    ann.choose_track("hall-neon", load_track("hall-neon"))
    rig.run(1, until=lambda: bob.track == load_track("hall-neon"))
    assert bob.connection.link.bytes_in - before < 900


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("bad", (b'"g1"]', b'"g7"]'), "no object has the id 'g7'"),
        ("bad", (b"[6.0,0.0,2.0]", b"[6e30,0.0,2.0]"), "position"),
        ("bad", (b'"flat"', b'"../../x"'), "map"),
        ("bad", (b"{", b"[" * 5000), "damaged"),
        ("../drones/racer-5", None, "not a shipped track"),
    ],
)
def test_a_track_from_the_wire_is_checked_like_a_file(rig, name, change, cause):
    ann = rig.enter("Ann")
    ann.send(m.ChooseTrack(name, shared("dash", DASH).text.replace(*change) if change else b""))
    rig.run(0.2)
    assert cause in ann.notices[-1]
    assert ann.lobby.track.id == "split-s"


def test_an_impossible_drone_is_refused_and_the_server_flies_what_the_parts_make(rig, home):
    ann, racer, whoop = rig.enter("Ann"), load_drone("racer-5"), load_drone("whoop-65")
    rig.set_up(ann, DASH)
    rocket = replace(whoop.build, parts=replace(whoop.build.parts, motor=racer.build.parts.motor))
    unknown = replace(racer.build, parts=replace(racer.build.parts, motor="my-own-motor"))
    ann.choose_drone("mine", replace(whoop, body=replace(whoop.body, mass=0.01)))
    for entry in (Entry(build=rocket), Entry(build=unknown), Entry("../tracks/split-s")):
        ann.send(m.ChooseDrone(entry))
    rig.start(ann)
    assert len(ann.notices) == 3
    assert rig.heat.session.entrants[0].flight.drone.mass == whoop.mass
    with pytest.raises(InputError, match="coefficients"):
        ann.choose_drone("mine", load_drone("neurobem"))


def test_a_class_keeps_other_drones_out_and_spec_lends_one_under_the_pilots_rates(rig):
    ann, racer = rig.enter("Ann"), load_drone("racer-5")
    rates = replace(racer.tune.rates, thr_expo=33)
    ann.choose_drone("longrange-7", load_drone("longrange-7").with_rates(rates))
    rig.set_up(ann, DASH, drone_class=DroneClass.WHOOP)
    ann.set_ready(True), ann.start()
    rig.run(0.2)
    assert "7.0-inch" in ann.you.fault
    assert (ann.you.ready, ann.lobby.phase) == (False, Phase.LOBBY)
    rig.set_up(ann, DASH, drone_class=DroneClass.SPEC, flight_modes=(Mode.ANGLE,))
    rig.start(ann)
    for flight in (rig.heat.session.entrants[0].flight, ann.heat.flight):
        assert (flight.drone, flight.mode) == (racer.with_rates(rates), Mode.ANGLE)


def test_leaving_and_coming_straight_back(rig):
    rig.enter("Ann")
    bob = rig.enter("Bob")
    bob.leave(), bob.join("Bob")
    rig.run(1, until=lambda: bob.lobby)
    assert bob.you.name == "Bob"


def test_a_server_flies_no_more_drones_than_it_was_given():
    with Rig(drones=1) as rig:
        ann, bob = rig.enter("Ann", room="One"), rig.enter("Bob", room="Two")
        rig.start(ann)
        bob.start()
        rig.run(0.2)
        assert "The server is busy" in bob.notices[-1]
        ann.to_lobby()
        rig.start(bob)
