import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronesim.controls.bindings import Button
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.joystick import Joystick
from dronesim.controls.layouts import known_profile
from dronesim.controls.profile import DeviceInfo, ThrottleStyle
from dronesim.controls.rebinding import conflicts
from dronesim.controls.wizard import IDLE_SECONDS, StepOutcome, Wizard, WizardStep, WizardTask
from dronesim.flight.sticks import Mode, Sticks
from tools.simulated_pilot import FRAME, STICKS, Hands, Wiring


def begin(wiring, name="Gadget", held=(), buttons=24):
    info = DeviceInfo(name, axes=wiring.axes, buttons=buttons)
    wizard, buttons = Wizard(info, known_profile(info)), set(held)
    hands = Hands(wizard, wiring, lambda readings: wizard.advance(readings, buttons, FRAME))
    hands.buttons = buttons
    hands.hold(0.2)
    return wizard, hands


def press(hands, index, seconds=0.1):
    hands.buttons.add(Button(index))
    hands.hold(seconds)
    hands.buttons.discard(Button(index))
    hands.hold(0.3)


def commands(wizard):
    return {binding.command: binding for binding in wizard.profile.bindings}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.builds(
        Wiring,
        order=st.permutations(range(8)).map(lambda axes: tuple(axes[:4])),
        reverse=st.sets(st.sampled_from(STICKS)),
        span=st.sampled_from([(-1, 0, 1), (0.1, 0.52, 0.9), (-0.6, -0.05, 0.7), (-1, 0.017, 1)]),
        bits=st.sampled_from([8, 11, 16]),
        noise=st.sampled_from([0, 0.005, 0.02]),
        sprung=st.booleans(),
        spare=st.dictionaries(st.integers(0, 7), st.sampled_from([-1, 0, 1])),
    )
)
def test_any_wiring_is_calibrated_with_the_device_alone(wiring):
    wizard, hands = begin(wiring, held=[Button(3), Button(7)])
    hands.do_sticks()
    hands.finish()

    profile, slack = wizard.profile, 0.02 + 3 * wiring.noise
    assert (wizard.outcome, profile.stick_axes, profile.bindings) == (StepOutcome.SAVED, wiring.order, ())
    assert profile.throttle_style.is_sprung == wiring.sprung
    for job in STICKS:
        for way in (-1, 1):
            wanted = (1 + way) / 2 if job == "throttle" else way
            sticks = profile.sticks(wiring.readings(**{job: way}), Mode.ALTHOLD)
            assert getattr(sticks, job) == pytest.approx(wanted, abs=slack)
    at_rest = profile.sticks(wiring.readings(), Mode.ACRO)
    assert max(map(abs, (at_rest.roll, at_rest.pitch, at_rest.yaw))) <= 0.015
    assert at_rest.throttle < 0.01 + wiring.noise


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, 10),
    st.lists(
        st.one_of(
            st.sampled_from(["go_on", "go_back", "interrupt"]),
            st.tuples(st.lists(st.sampled_from([-1, 0, 0.4, 1]), min_size=6, max_size=6), st.sets(st.integers(0, 1))),
        ),
        max_size=25,
    ),
)
def test_whatever_the_pilot_does_the_profile_flies_and_has_no_conflict(steps, deeds):
    wizard, hands = begin(Wiring((0, 1, 2, 3), axes=6), "EdgeTX")
    for _ in range(steps):
        hands.do_step()
    for deed in deeds:
        if isinstance(deed, str):
            getattr(wizard, deed)()
        else:
            for _ in range(14):
                wizard.advance(deed[0], set(map(Button, deed[1])), 0.1)
        assert 0 <= wizard.progress <= 1
        assert (wizard.profile.fault(wizard.info), conflicts(wizard.profile.bindings)) == (None, {})


def test_one_axis_is_refused_a_second_job():
    wizard, hands = begin(Wiring((0, 1, 2, 3)))
    hands.do_sticks(until="yaw")
    hands.hold(2, throttle=1)
    assert wizard.step == WizardStep(WizardTask.PUSH, "yaw")
    assert "Axis 3 is throttle already" in wizard.problem
    hands.do_sticks()
    assert wizard.profile.stick_axes == (0, 1, 2, 3)


def test_a_trigger_that_reports_late_is_not_taken_for_a_stick():
    wizard, hands = begin(Wiring((3, 4, 1, 0), axes=6, sprung=True, spare={2: 0, 5: 0}))
    hands.do_sticks(until="throttle")
    hands.flip(2, -1, seconds=2)
    hands.do_sticks()
    assert wizard.profile.stick_axes == (3, 4, 1, 0)


def test_a_pad_may_have_its_throttle_on_a_trigger_and_keeps_its_buttons():
    wiring = Wiring((2, 3, 5, 0), axes=6, reverse=("pitch",), spare={1: 0})
    wizard, hands = begin(wiring, "PS4 Controller", buttons=16)
    hands.do_sticks()
    press(hands, 1, seconds=1.5)
    hands.finish()
    profile = wizard.profile
    assert (profile.throttle_style, profile.spare_stick.index) == (ThrottleStyle.TRIGGER, 1)
    assert [profile.sticks(wiring.readings(throttle=t), Mode.ACRO).throttle for t in (-0.95, 1)] == [0, 1]
    assert commands(wizard)[Command.TOGGLE_ARM].label == "Circle"
    assert Command.RESPAWN not in commands(wizard), "its button arms now"
    assert commands(wizard)[MenuCommand.BACK]


def test_switches_are_bound_by_how_they_behave():
    wiring = Wiring((0, 1, 2, 3), spare={4: 1})
    wizard, hands = begin(wiring, held=[Button(9)])
    hands.do_sticks()
    hands.flip(4, -1)
    hands.flip(4, 1)  # Back off: no answer to the next prompt.
    assert (wizard.step.job, wizard.problem) == ("mode", "")
    hands.flip(4, -1)
    assert "arm already" in wizard.problem
    hands.flip(6, 0, seconds=0.2)
    hands.flip(6, 1)
    hands.flip(7, 1, seconds=0.2)
    hands.flip(7, -1, seconds=0.3)
    press(hands, 2, seconds=1.5)

    assert wizard.step.task is WizardTask.REVIEW
    for reading, mode in ((-1, Mode.ACRO), (0, Mode.HORIZON), (1, Mode.ANGLE)):
        joystick = Joystick(wizard.info, wizard.profile)
        joystick.read([0, 0, -1, 0, -reading, 0, reading, -1])
        assert (joystick.mode, joystick.arm_switch_on) == (mode, reading == 1)
    bound = commands(wizard)
    assert bound[Command.RESTART].label == "Axis 8 high"
    assert bound[Command.START_TURTLE].control == bound[Command.END_TURTLE].control == Button(2)


def test_a_known_radio_keeps_what_is_passed_over():
    wizard, hands = begin(Wiring((1, 2, 0, 3)), "FrSky Taranis Joystick")
    wizard.go_on()
    hands.finish()
    assert wizard.outcome is StepOutcome.SAVED
    assert (wizard.profile.stick_axes, wizard.profile.bindings) == ((1, 2, 0, 3), wizard.prefill.bindings)


def test_an_unknown_devices_guessed_sticks_cannot_be_kept():
    wizard, _ = begin(Wiring((1, 2, 0, 3)))
    wizard.go_on()
    assert wizard.step.task is WizardTask.SWEEP


def test_yaw_left_goes_back_one_step_for_each_push():
    wizard, hands = begin(Wiring((0, 1, 2, 3)))
    hands.do_sticks()
    press(hands, 0)
    hands.hold(4, yaw=-1)
    assert (wizard.step.job, wizard.profile.bindings) == ("arm", ())
    hands.choose(-1)
    assert wizard.step == WizardStep(WizardTask.PUSH, "roll")
    hands.hold(0.3)
    hands.do_sticks()
    assert wizard.profile.stick_axes == (0, 1, 2, 3)
    assert wizard.sticks == Sticks()


def test_the_device_alone_can_skip_it():
    wizard, hands = begin(Wiring((0, 1, 2, 3), noise=0.02), held=[Button(1)])
    hands.hold(IDLE_SECONDS - 1)
    assert wizard.outcome is None
    hands.hold(2)
    assert wizard.outcome is StepOutcome.ABANDONED

    wizard, hands = begin(Wiring((0, 1, 2, 3)))
    for outcome in (None, None, StepOutcome.SKIPPED):
        press(hands, 5)
        assert wizard.outcome is outcome


def spoiled(axis, spoil):
    """A wizard, and hands on a radio that sends one axis through `spoil`."""
    wizard, wiring = begin(Wiring((0, 1, 2, 3)))[0], Wiring((0, 1, 2, 3))

    def frame(readings):
        wizard.advance([spoil(value) if n == axis else value for n, value in enumerate(readings)], set(), FRAME)

    return wizard, Hands(wizard, wiring, frame)


def problems_met(wizard, hands, steps=24):
    """What the wizard says at the end of each step, until it has the sticks or is stuck."""
    said = []
    while not wizard.has_sticks and len(said) < steps:
        try:
            hands.do_step()
        except AssertionError:
            hands.hold(0.5, **({wizard.step.job: -1} if wizard.step.task is WizardTask.PULL else {}))
            return [*said, wizard.problem]
        said.append(wizard.problem)
    return said


DICE = random.Random(0)
OVERFLOWS = {
    "top": lambda value: (0.95 * value + 0.08 + 1) % 2 - 1,
    "bottom": lambda value: (0.95 * value - 0.08 + 1) % 2 - 1,
    "both": lambda value: (1.1 * value + 1) % 2 - 1,
    "last count": lambda value: -1.0 if value > 0.995 else value,
    "centre": lambda value: (value + 2) % 2 - 1,
}


@pytest.mark.parametrize("axis", range(4))
@pytest.mark.parametrize("overflow", OVERFLOWS)
def test_a_stick_that_wraps_round_is_named_and_never_calibrated(axis, overflow):
    wizard, hands = spoiled(axis, OVERFLOWS[overflow])
    assert any(f"Axis {axis + 1} wraps round" in problem for problem in problems_met(wizard, hands))
    assert not wizard.has_sticks


def test_the_wizard_goes_on_once_the_wrapping_is_cured():
    cured = []
    wizard, hands = spoiled(0, lambda value: value if cured else OVERFLOWS["top"](value))
    problems_met(wizard, hands, steps=4)
    cured.append(True)
    hands.do_sticks()
    assert wizard.profile.sticks(hands.wiring.readings(roll=1), Mode.ACRO).roll == pytest.approx(1, abs=0.02)


def test_a_flicked_switch_a_slammed_throttle_and_an_endless_knob_do_not_stop_the_wizard():
    wizard, hands = begin(Wiring((0, 1, 2, 3)))
    for n in range(12):
        hands.flip(4, (-1) ** n, seconds=0.05)
        for _ in range(20):
            wizard.advance(hands.wiring.readings(throttle=(-1) ** n), set(), FRAME)
    assert not wizard.problem
    for n in range(90):
        hands.flip(5, n / 15 % 2 - 1, seconds=FRAME)
    hands.flip(5, -1)
    hands.do_sticks()
    assert (wizard.profile.stick_axes, wizard.problem) == ((0, 1, 2, 3), "")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda _: 0.0, "3 of the 4 axes move"),
        (lambda value: max(value, 0.0), "come back to the middle"),
        (lambda value: 0.7 * value + DICE.uniform(-0.3, 0.3), "Axis 2 does not keep still"),
    ],
)
def test_a_step_that_cannot_end_says_why(spoil, said):
    assert said in problems_met(*spoiled(1, spoil))[-1]
