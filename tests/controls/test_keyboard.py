import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.controls.keyboard import STICK_KEYS, Keyboard, KeyFeel
from dronesim.flight.sticks import Mode, Sticks

KEYS = [key for pair in STICK_KEYS.values() for key in pair]


@pytest.mark.parametrize(
    ("key", "axis", "sign"),
    [
        ("right", "roll", 1),
        ("left", "roll", -1),
        ("up", "pitch", 1),
        ("down", "pitch", -1),
        ("d", "yaw", 1),
        ("a", "yaw", -1),
        ("w", "throttle", 1),
        ("s", "throttle", -1),
    ],
)
def test_a_key_ramps_its_axis(key, axis, sign):
    keyboard, values = Keyboard(), []
    keyboard.key(key, pressed=True)
    for _ in range(4):
        values.append(sign * getattr(keyboard.sticks(Mode.ALTHOLD), axis))
        keyboard.advance(0.02)
    assert values[0] < values[1] < values[2] < values[3]


@pytest.mark.parametrize("fps", [5, 10, 30, 60, 240])
def test_a_tap_between_two_frames_is_a_like_nudge_at_any_frame_rate(fps):
    keyboard, area = Keyboard(), 0.0
    keyboard.key("right", pressed=True)
    keyboard.key("right", pressed=False)
    for _ in range(fps):
        keyboard.advance(1 / fps)
        area += keyboard.sticks(Mode.ANGLE).roll / fps
    assert 0.01 < area < 0.06


@given(st.lists(st.tuples(st.sampled_from(KEYS), st.booleans(), st.floats(0, 0.3))))
def test_sticks_never_jump_and_centre_once_every_key_is_up(presses):
    keyboard, feel = Keyboard(), KeyFeel()
    for key, pressed, seconds in presses:
        before = keyboard.sticks(Mode.ANGLE).roll
        keyboard.key(key, pressed=pressed)
        keyboard.advance(seconds)
        assert abs(keyboard.sticks(Mode.ANGLE).roll - before) <= seconds / feel.fall + 1e-3
    for key in KEYS:
        keyboard.key(key, pressed=False)
    for _ in range(20):
        keyboard.advance(0.01)
    assert keyboard.sticks(Mode.ALTHOLD) == Sticks(throttle=0.5)
