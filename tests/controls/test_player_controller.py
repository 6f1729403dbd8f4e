"""Arming, hand-over and failsafe, on a real flight with no window."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.controls.bindings import Binding, Button
from dronesim.controls.commands import Command
from dronesim.controls.dispatcher import Context
from dronesim.controls.hints import all_hints, first_hints, hint, stick_hint
from dronesim.controls.input_manager import InputManager
from dronesim.controls.layouts import known_profile
from dronesim.controls.notices import Notices
from dronesim.controls.player_controller import PlayerController
from dronesim.controls.profile import Axis, DeviceInfo
from dronesim.course.track import load_track
from dronesim.flight.arming import Refusal
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.garage.files import load_drone
from dronesim.maths import heading_attitude

RADIO = DeviceInfo("EdgeTX Radiomaster Pocket Joystick", axes=8, buttons=24)
PAD = DeviceInfo("PS4 Controller", axes=6, buttons=16)


class Seat:
    def __init__(self, mode=None, profile_for=known_profile):
        self.notices, context = Notices(), Context()
        self.inputs = InputManager(self.notices, profile_for)
        self.flight = Flight(load_drone("racer-5"), load_track("split-s"), armed=False)
        self.controller = PlayerController(self.flight, self.inputs, self.notices, mode, autopilot=False)
        self.controller.listen(context)
        self.inputs.dispatcher.push(context)
        self.channels = [0.0, 0.0, -1.0, 0.0, -1.0, 0.0, 0.0, 0.0]

    def plug_radio(self, info=RADIO, **channels):
        self.inputs.attach(1, info)
        self.inputs.axes(1, [0.0] * info.axes)
        self.radio(**channels)

    def radio(self, **channels):
        for name, value in channels.items():
            self.channels[int(name[2:]) - 1] = value
        self.inputs.axes(1, list(self.channels))
        self.wait(0.02)

    def press(self, key, seconds=0.0):
        self.inputs.key(key, pressed=True)
        self.wait(seconds)
        self.inputs.key(key, pressed=False)
        self.wait(0.2)

    def wait(self, seconds):
        for _ in range(round(seconds / 0.02)):
            self.inputs.check_orders(0.02)
            self.flight.advance(0.02, self.controller.read(0.02))

    @property
    def armed(self):
        return self.flight.state.armed


@pytest.fixture
def seat():
    made = Seat()
    with made.flight:
        yield made


def test_a_radio_plugged_in_with_its_switch_on_does_not_arm(seat):
    seat.plug_radio(ch5=1)
    assert (seat.armed, seat.controller.warning) == (False, Refusal.SWITCH)


def test_a_calibration_with_no_travel_cannot_arm():
    seat = Seat(profile_for=lambda info: replace(known_profile(info), throttle=Axis(2, -1, -1, -1)))
    seat.plug_radio()
    seat.radio(ch5=1)
    if seat.controller.allow_respawn():
        seat.flight.respawn()
    assert not seat.armed
    assert "calibration of throttle" in seat.controller.warning


def test_a_radio_that_lost_its_eighth_axis_still_flies(seat):
    del seat.channels[7]
    seat.plug_radio(replace(RADIO, axes=7))
    seat.radio(ch5=1)
    assert seat.armed


def test_noise_at_the_edge_of_a_switchs_range_does_not_disarm(seat):
    seat.plug_radio()
    seat.radio(ch5=0.36)
    seat.radio(ch3=0, ch5=0.34)
    assert seat.armed


@pytest.mark.parametrize(("asked", "flown"), [(None, [Mode.ALTHOLD, Mode.ACRO]), (Mode.ANGLE, [Mode.ANGLE] * 2)])
def test_each_device_has_its_mode_unless_one_is_asked_for(asked, flown):
    seat = Seat(asked)
    modes = [seat.flight.mode]
    seat.plug_radio()
    assert [*modes, seat.flight.mode] == flown


def test_space_arms_a_radio_that_has_no_arm_switch(seat):
    seat.plug_radio(ch5=0)
    seat.radio(ch1=0.5)
    seat.radio(ch1=0)
    seat.press("space")
    seat.radio(ch3=0)
    assert (seat.armed, seat.flight.sticks) == (True, Sticks(throttle=0.5))


def test_the_keyboard_flies_beside_a_forgotten_radio_which_cannot_take_over_in_the_air(seat):
    seat.plug_radio(ch3=0)
    seat.press("space")
    seat.press("w", 1.0)
    for switch in (1, -1):
        seat.radio(ch3=1, ch5=switch)
    seat.inputs.detach(1)
    seat.wait(0.1)
    assert (seat.armed, seat.flight.sticks) == (True, Sticks(throttle=0.5))
    assert seat.flight.state.position[2] > 2


def test_a_radio_picked_up_with_its_throttle_open_disarms_a_waiting_drone(seat):
    seat.plug_radio()
    seat.press("space")
    assert seat.armed
    seat.radio(ch3=0.5)
    assert not seat.armed


def test_an_unknown_device_waits_to_be_moved(seat):
    seat.plug_radio(replace(RADIO, name="Rudder pedals"))
    assert seat.inputs.source is seat.inputs.keyboard
    seat.radio(ch1=1)
    assert seat.inputs.source.name == "Rudder pedals"


def test_the_keyboard_takes_over_after_a_failsafe(seat):
    seat.plug_radio()
    seat.radio(ch5=1)
    seat.inputs.detach(1)
    seat.wait(0.1)
    assert not seat.armed
    seat.press("space")
    assert (seat.armed, seat.flight.mode) == (True, Mode.ALTHOLD)


def test_a_restart_with_the_switch_on_arms_once_the_throttle_is_low(seat):
    seat.plug_radio()
    seat.radio(ch5=1)
    seat.radio(ch3=0.5)
    seat.flight.restart()
    seat.controller.begin_run()
    seat.wait(0.1)
    assert (seat.armed, seat.controller.warning) == (False, Refusal.THROTTLE)
    seat.radio(ch3=-1)
    assert seat.armed


def test_leaving_altitude_hold_on_the_keyboard_keeps_a_hover(seat):
    seat.press("space")
    seat.press("w", 2.0)
    seat.wait(1.0)
    seat.press("m")
    seat.wait(1.0)
    assert seat.flight.mode is Mode.ANGLE
    assert abs(seat.flight.state.velocity[2]) < 1


def test_respawn_holds_the_drone_in_the_last_gate_and_w_does_not_drop_it():
    seat = Seat(Mode.ANGLE)
    gate = seat.flight.course.route[0]
    seat.flight.simulation.place(gate.centre - 0.5 * gate.normal, 5 * gate.normal, heading_attitude(0))
    seat.wait(0.3)
    if seat.controller.allow_respawn():
        seat.flight.respawn()
    seat.wait(1.0)
    assert seat.flight.state.position == pytest.approx(gate.centre, abs=0.05)
    seat.press("w", 0.4)
    assert seat.flight.state.position[2] > gate.centre[2]


def test_turtle_mode_turns_the_drone_over(seat):
    seat.flight.simulation.place((-20, 0, 0.1), attitude=(1, 0, 0, 0))
    seat.flight.disarm()
    seat.wait(1.0)
    seat.press("space")
    assert [notice.text for notice in seat.notices.shown] == [Refusal.TILTED]

    seat.press("t")
    seat.press("right", 2.0)
    seat.press("t")
    seat.press("space")
    assert (seat.armed, seat.flight.turtle) == (True, False)


@pytest.mark.parametrize(("info", "arm"), [(None, "Space"), (RADIO, "CH5"), (PAD, "Cross")])
def test_hints_name_the_controls_of_the_device_in_use(seat, info, arm):
    if info:
        seat.inputs.attach(1, info)
        seat.inputs.axes(1, seat.channels[: info.axes])
    assert first_hints(seat.inputs, Mode.ACRO)[0].controls == (arm,)
    assert all(label for hint in all_hints(seat.inputs, Mode.ACRO) for label in hint.controls)


ACTIONS = st.one_of(
    st.tuples(st.sampled_from(["ch3", "ch5", "ch6", "ch7"]), st.sampled_from([-1.0, 0.0, 1.0])),
    st.tuples(st.sampled_from(["plug", "unplug", "pad", "restart", "space"]), st.none()),
)


@settings(max_examples=40)
@given(st.lists(ACTIONS, min_size=8, max_size=25))
def test_whatever_happens_it_arms_only_on_a_closed_throttle_and_is_never_armed_without_a_link(actions):
    seat = Seat()
    seat.inputs.attach(2, PAD)
    with seat.flight:
        for action, value in [("plug", None), *actions]:
            was_armed = seat.armed
            if action == "plug":
                seat.inputs.attach(1, RADIO)
            elif action == "unplug":
                seat.inputs.detach(1)
            elif action == "pad":
                for pressed in (True, False):
                    seat.inputs.switch(2, Button(0), pressed=pressed)
            elif action == "restart":
                seat.flight.restart()
                seat.controller.begin_run()
            elif action == "space":
                seat.inputs.key("space", pressed=True)
            seat.radio(**({} if value is None else {action: value}))
            assert not (seat.armed and seat.inputs.link_lost)
            if seat.armed and not was_armed:
                assert seat.flight.sticks.throttle <= (0.5 if seat.flight.mode is Mode.ALTHOLD else 0)


@pytest.mark.parametrize(
    "name", ["OpenTX FrSky Taranis Joystick", "EdgeTX Radiomaster Pocket Joystick", "TBS Joystick"]
)
@pytest.mark.parametrize("throttle", [-1, -0.5, 1])
def test_the_wizard_is_offered_for_each_order_that_moves_the_throttle(name, throttle):
    for order in permutations("AETR"):
        inputs, info = InputManager(Notices()), DeviceInfo(name, axes=8)
        inputs.attach(1, info)
        inputs.axes(1, [throttle if channel == "T" else 0.02 for channel in order] + [-1.0] * 4)
        inputs.check_orders(0.02)
        moved = order.index("T") != known_profile(info).throttle.index
        assert list(inputs.wants_wizard) == [1] * moved
        assert abs(inputs.menu_sticks().roll) + abs(inputs.menu_sticks().yaw) < 0.1


def test_a_taer_radio_is_found_out_when_its_throttle_comes_down_later(seat):
    seat.plug_radio(ch3=0)
    assert not seat.inputs.wants_wizard
    seat.radio(ch1=-1)
    seat.wait(3.2)
    seat.radio(ch5=1)
    assert (list(seat.inputs.wants_wizard), seat.armed, seat.controller.sticks.roll) == ([1], False, 0)
    assert "throttle seems to be on the roll channel" in seat.controller.warning


def test_a_stick_held_while_plugging_in_is_forgiven(seat):
    seat.plug_radio(ch1=-1, ch3=0)
    seat.radio(ch1=0, ch3=-1)
    seat.wait(1.2)
    seat.radio(ch1=-1, ch3=0)
    seat.wait(3.2)
    seat.radio(ch1=0, ch3=-1, ch5=1)
    assert (list(seat.inputs.wants_wizard), seat.armed) == ([], True)


def respawns_of(seat):
    asked, context = [], Context(passing=tuple(Command))
    context.subscribe(Command.RESPAWN, lambda: asked.append(True))
    seat.inputs.dispatcher.push(context)
    return asked


@pytest.mark.parametrize("axes", [4, 8])
def test_a_radio_with_no_respawn_control_has_a_gesture_and_is_told_so(seat, axes):
    asked = respawns_of(seat)
    del seat.channels[axes:]
    seat.plug_radio(replace(RADIO, axes=axes))
    seat.radio(ch2=-1)
    seat.wait(2.5)
    assert len(asked) == 1
    assert hint(seat.inputs, "", Command.RESPAWN).controls == ("Throttle low, hold pitch back",)


@pytest.mark.parametrize("case", ["in the air", "turtle", "bound"])
def test_pitch_back_does_not_respawn_where_it_has_another_meaning(seat, case):
    asked = respawns_of(seat)
    seat.plug_radio()
    if case == "bound":
        radio = seat.inputs.source
        radio.use(replace(radio.profile, bindings=(Binding(Button(5), Command.RESPAWN, "SH"),)))
    elif case == "turtle":
        seat.radio(ch7=1)
        assert seat.flight.turtle
    else:
        seat.radio(ch5=1)
        seat.radio(ch3=1)
        seat.wait(1.5)
    seat.radio(ch2=-1, ch3=-1)
    seat.wait(1.5)
    assert not asked


def test_a_tip_names_the_stick_of_the_device_in_hand(seat):
    assert stick_hint(seat.inputs, "throttle", -1, "").controls == ("S",)
    seat.plug_radio()
    moves = (("throttle", -1), ("yaw", 0), ("pitch", 1))
    named = [stick_hint(seat.inputs, job, way, "").controls[0] for job, way in moves]
    assert named == ["Left stick down", "Left stick sideways", "Right stick up"]
