"""The decoder, and what is packed by hand."""

import math
import random
import zlib
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from dronesim import Simulation, Sticks, load_drone
from dronesim.course.track import Start
from dronesim.flight.sticks import Mode
from dronesim.net import messages as m
from dronesim.net.codec import MAX_MESSAGE, TO_CLIENT, TO_SERVER, Framing, WireError, encode, framed
from dronesim.net.corrections import pack_state, take_state
from dronesim.net.entries import entry_of
from dronesim.net.lobby import Entry, Listing, Lobby, Member, Phase, RoomSettings, TrackLabel
from dronesim.net.moves import Move, pack_move, unpack_moves
from dronesim.net.snapshots import (
    CameraState,
    pack_camera,
    pack_entity,
    unpack_camera,
    unpack_cameras,
    unpack_entities,
)
from dronesim.rules.commands import SetMode
from dronesim.rules.formats import Format
from dronesim.rules.standings import Board, Standing, Total

LABEL = TrackLabel("dash", "Dash", "flat", "0" * 32)
STANDINGS, TOTALS = (Standing("Åsa", 1, laps=(4.0, 4.1), time=9.5),), (Total("Åsa", 1, 10, 1),)


def examples():
    drone = load_drone("racer-5")
    sighting = pack_entity(1, Simulation(drone).reading, 20, hidden=False, leaps=0)
    moves = pack_move(Move(9, Sticks(0.1, 0.2, 0.3, 0.4))) + pack_move(SetMode(Mode.ANGLE))
    member = Member(1, "Åsa", False, True, "Racer", "", False)
    to_server = [m.Hello(m.VERSION), m.Join("Åsa", "Club", "secret"), m.ChooseDrone(entry_of("mine", drone))]
    to_server += [
        m.Configure(RoomSettings()),
        m.ChooseTrack("dash", b"{}"),
        m.Kick(3),
        m.Pong(5, 1.5),
        m.WantTrack("a" * 32),
    ]
    to_client = [
        m.InRoom(Lobby("Club", Phase.LOBBY, 1, 8, False, RoomSettings(), LABEL, "", (member,), 0, TOTALS)),
        m.Rooms((Listing("Club", "flat", "Dash", "race", 1, 8, 0, Phase.LOBBY, True),)),
        m.Briefing(1, 2, RoomSettings(), LABEL, (m.GridSlot(1, "Åsa", Entry("racer-5"), Start()),)),
        m.Standings(1, Board(Format(), 4.0, STANDINGS)),
        m.Results(1, 1, STANDINGS, TOTALS, {"Åsa": {"kills": 2}}),
        m.Correction(1, 4, Mode.ACRO, b"state", False, 0, 0, (("a", 1.5, True),)),
        m.Pings({1: 30}),
    ]
    return [
        *((TO_SERVER.message, each) for each in to_server),
        *((TO_CLIENT.message, each) for each in to_client),
        (TO_SERVER.datagram, m.Inputs(1, 0, moves, camera=pack_camera(CameraState()))),
        (TO_CLIENT.datagram, m.HeatSnapshot(1, 20, 3, sighting, b"\1" + pack_camera(CameraState()))),
    ]


def mangled(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 1, 2, 5))):
        at, way = chance.randrange(len(data) + 1), chance.randrange(6)
        if way < 3:
            data[at : at + 1] = chance.randbytes(1)
        elif way == 3:
            del data[at : at + chance.choice((1, 4, 1000))]
        else:  # Lengths that lie, nesting, a float that is no number, an extension, and bad UTF-8.
            odd = (b"\xdd\xff\xff\xff\xff", b"\xdf\x7f\xff\xff\xff", b"\x91" * 2000, b"\xcb" + b"\xff" * 8)
            data[at : at + way - 4] = chance.choice((*odd, b"\xd6\xff\0\0\0\0", b"\xa2\xed\xa0", chance.randbytes(8)))
    return bytes(data)


def test_every_example_comes_back_as_it_went():
    for decode, message in examples():
        assert decode(encode(message)) == message


def test_a_hundred_thousand_fuzzed_messages_raise_only_the_decoders_own_error():
    chance, taken, refused = random.Random(0), 0, 0
    seeds = [(decode, encode(message)) for decode, message in examples()]
    seeds += [(lambda data, codec=d.__self__: list(Framing(codec).feed(data)), framed(each)) for d, each in examples()]
    for _ in range(100_000):
        decode, data = chance.choice(seeds)
        try:
            message = decode(mangled(data, chance))
            if isinstance(message, m.Inputs):
                list(unpack_moves(message.moves)), unpack_camera(message.camera)
            elif isinstance(message, m.HeatSnapshot):
                list(unpack_entities(message.drones, message.tick)), list(unpack_cameras(message.cameras))
            taken += 1
        except WireError:
            refused += 1
    assert min(taken, refused) > 10_000


@pytest.mark.parametrize("number", [math.nan, math.inf, 1e300])
def test_a_number_that_would_break_a_screen_is_refused(number):
    with pytest.raises(WireError):
        TO_CLIENT.message(encode(m.Standings(1, Board(Format(), 4.0, (Standing("A", 1, laps=(number,)),)))))


def test_a_name_with_a_control_character_is_refused():
    with pytest.raises(WireError, match="control"):
        TO_CLIENT.message(encode(m.Results(1, 1, (Standing("A\0", 1),), ())))


def test_an_oversized_message_is_refused_by_its_length_and_a_bomb_by_what_it_unpacks_to():
    with pytest.raises(WireError, match="oversized"):
        list(Framing(TO_SERVER).feed((MAX_MESSAGE + 1).to_bytes(4, "big")))
    bomb = zlib.compress(bytes(2 * MAX_MESSAGE))
    with pytest.raises(WireError, match="oversized"):
        list(Framing(TO_SERVER).feed((len(bomb) | 1 << 31).to_bytes(4, "big") + bomb))


def test_messages_are_found_however_the_stream_is_cut():
    sent, framing = [m.Hello("1"), m.Configure(RoomSettings()), m.Leave()], Framing(TO_SERVER)
    assert [each for byte in b"".join(map(framed, sent)) for each, _ in framing.feed(bytes([byte]))] == sent


def test_a_drone_cannot_be_entered_by_its_coefficients():
    feather = msgspec.to_builtins(load_drone("neurobem"))
    with pytest.raises(WireError):
        TO_SERVER.message(msgspec.msgpack.encode(["ChooseDrone", ["", feather]]))


axis = st.floats(-1, 1)


@given(st.builds(Sticks, axis, axis, axis, st.floats(0, 1)), st.integers(1, 255), st.integers(0, 15))
def test_sticks_cross_the_wire_exactly(sticks, ticks, buttons):
    move = Move(ticks, sticks, buttons)
    assert list(unpack_moves(pack_move(move))) == [move]


@given(st.floats(-3.14, 3.14), st.floats(-1.5, 1.5))
def test_camera_angles_are_good_to_sixteen_bits(yaw, pitch):
    seen = unpack_camera(pack_camera(CameraState("chase", yaw, pitch, 2.0, 0.5)))
    assert seen.mode == "chase"
    assert seen[1:] == approx((yaw, pitch, 2.0, 0.5), abs=math.tau / 2**16)


def test_a_state_carries_a_flight_over_to_another_simulation():
    drone, sticks = load_drone("racer-5"), Sticks(0.2, 0.1, -0.1, 0.5)
    ours, theirs = Simulation(drone, seed=1), Simulation(drone, seed=2)
    theirs.place((0, 0, 50))
    theirs.step(sticks, 400)
    take_state(ours, pack_state(theirs), Mode.ACRO)
    ours.step(sticks, 1000), theirs.step(sticks, 1000)
    assert ours.tick == theirs.tick
    assert ours.state.position == approx(theirs.state.position, abs=1e-6)


def test_no_state_from_a_hostile_server_does_worse_than_raise():
    simulation, chance, outcomes = Simulation(load_drone("racer-5")), np.random.default_rng(0), set()
    simulation.place((0, 0, 0.2))
    sound = pack_state(simulation)
    for _ in range(300):
        data = bytearray(sound)
        words = np.frombuffer(data, "<f4", offset=len(data) % 4)
        words[chance.integers(len(words), size=4)] = chance.choice([np.nan, 1e30, 1e12, -1e12, 1e5, -3, 0], 4)
        outcome = "refused"
        with suppress(WireError, FloatingPointError):
            take_state(simulation, bytes(data), Mode.ACRO)
            outcome = "diverged"
            simulation.step(Sticks(throttle=0.5), 10)
            outcome = "flown"
        outcomes.add(outcome)
    assert outcomes == {"refused", "diverged", "flown"}
