"""The synthesiser, judged by its spectrum."""

import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from dronesim.client.sound.acoustics import Listener, Rotors, SoundScene, Source
from dronesim.client.sound.cues import Cue, impact_gain, samples_of
from dronesim.client.sound.flight import rotors_of
from dronesim.client.sound.synth import FADE, MOST_DRONES, Synth
from dronesim.client.sound.timbres import RATE, TURN, rotor_turn
from dronesim.garage.files import load_drone

RACER = Rotors(3, 0.0635, 3200.0)


def listener(velocity=(0, 0, 0), airspeed=0.0):
    return Listener(np.zeros(3), np.array(velocity, float), np.array([0.0, 1, 0]), airspeed)


def drone(speeds, position=(2, 0, 0), velocity=(0, 0, 0), rotors=RACER, key=0, onboard=False):
    return Source(key, rotors, np.ones(4) * speeds, np.array(position, float), np.array(velocity, float), onboard)


def played(synth, scene, count, forecast=3000, volume=1.0):
    samples = synth.render(scene, forecast, volume)[:count]
    synth.advance(count)
    return np.vstack([samples, np.zeros((count - len(samples), 2))])


def steady(*sources, ear=None):
    """A second of it, once it has settled."""
    synth, scene = Synth(), SoundScene(ear or listener(), sources)
    return np.vstack([played(synth, scene, 480) for _ in range(110)])[-RATE:]


def spectrum(samples):
    """In bins of 1 Hz."""
    return np.abs(np.fft.rfft(samples.sum(axis=1) * np.hanning(RATE)))


def rms(samples):
    return np.sqrt(np.mean(np.square(samples), axis=0))


@pytest.mark.parametrize(("blades", "speed"), [(2, 900), (3, 2000), (3, -2000), (4, 3100)])
def test_pitch_is_the_blade_pass_frequency(blades, speed):
    heard = steady(drone(speed, rotors=Rotors(blades, 0.0635, 3200.0)))
    assert spectrum(heard).argmax() == approx(blades * abs(speed) / math.tau, abs=1)


def test_each_rotor_has_its_own_tone_on_its_own_side():
    hertz = np.array([700, 760, 830, 910])
    heard = steady(drone(hertz * math.tau / 3, onboard=True))
    left, right = (spectrum(heard[:, [ear]])[hertz] for ear in (0, 1))
    assert sorted(np.argsort(spectrum(heard))[-4:]) == list(hertz)
    assert list(left > right) == [False, False, True, True]


@pytest.mark.parametrize("name", ["whoop-65", "racer-5", "longrange-7", "neurobem"])
def test_a_stock_drone_at_full_throttle_does_not_alias(name):
    rotors = rotors_of(load_drone(name))
    levels = np.abs(np.fft.rfft(rotor_turn(rotors))) / TURN
    assert levels.argmax() == rotors.blades
    assert np.flatnonzero(levels > 1e-5).max() * rotors.top_speed / math.tau < RATE / 2


@pytest.mark.parametrize(
    ("source_velocity", "ear_velocity", "ratio"),
    [
        ((-40, 0, 0), (0, 0, 0), 343 / 303),
        ((40, 0, 0), (0, 0, 0), 343 / 383),
        ((0, 0, 0), (30, 0, 0), 373 / 343),
        ((30, 0, 0), (30, 0, 0), 1),
        ((0, 40, 0), (0, 0, 0), 1),
    ],
)
def test_doppler_is_the_closed_form(source_velocity, ear_velocity, ratio):
    heard = steady(drone(1000 * math.tau / 3, (20, 0, 0), source_velocity), ear=listener(ear_velocity))
    assert spectrum(heard).argmax() == approx(1000 * ratio, abs=1)


def test_twice_as_far_is_half_as_loud_and_left_is_left():
    near, far, aside = (rms(steady(drone(2000, at))) for at in ((20, 0, 0), (40, 0, 0), (0, 20, 0)))
    assert far == approx(near / 2, rel=0.02)
    assert aside[0] > 5 * aside[1]
    assert math.hypot(*aside) == approx(math.hypot(*near), rel=0.02)


def test_wind_grows_with_airspeed():
    still, slow, fast = (rms(steady(ear=listener(airspeed=speed)))[0] for speed in (0, 10, 30))
    assert still == 0
    assert fast > 4 * slow > 0


def test_a_crowd_and_every_cue_at_once_do_not_clip():
    synth, crowd = Synth(), [drone(3200 - n, key=n) for n in range(50)]
    for cue in Cue:
        synth.play(cue)
    heard = played(synth, SoundScene(listener(airspeed=60), crowd), 2400, volume=0.9)
    assert 0.5 < np.abs(heard).max() <= 0.9


def test_in_a_crowd_the_nearest_is_heard():
    crowd = [drone(1000, (200, n, 0), key=n) for n in range(3 * MOST_DRONES)]
    assert spectrum(steady(*crowd, drone(2000, key="near"))).argmax() == approx(6000 / math.tau, abs=1)


@given(st.lists(st.tuples(st.integers(1, 4000), st.none() | st.floats(0, 400), st.floats(0, 1)), max_size=12))
def test_no_frame_timing_throttle_pause_or_volume_makes_a_click(frames):
    """Slow rotors have no fast edges of their own. Beyond 3,000 samples the frame is late and the forecast runs out."""
    synth, parts = Synth(), [np.zeros((2, 2))]
    for count, speed, volume in [(2000, 300, 1), *frames]:
        scene = None if speed is None else SoundScene(listener(), [drone(speed, rotors=Rotors(2, 0.5, 20_000.0))])
        with patch("dronesim.client.sound.synth.BLADE_HISS", 0):
            parts.append(played(synth, scene, count, volume=volume))
    left = np.vstack(parts)[:, 0]
    assert np.abs(left).max() > 0.1
    assert np.abs(np.diff(left, 2)).max() < 0.005


def test_a_new_forecast_goes_on_where_the_last_was_cut():
    whole, cut = Synth(), Synth()
    for synth in whole, cut:
        played(synth, SoundScene(listener(), [drone(900)]), 700)
        synth.play(Cue.LAP)
    scene = SoundScene(listener(airspeed=20), [drone(2500)])
    pieces = np.vstack([played(cut, scene, count) for count in (1, 99, 512, 1400)])
    assert pieces == approx(played(whole, scene, 2012), abs=2e-3)


def test_a_late_frame_fades_out_and_the_next_fades_in():
    synth, scene = Synth(), SoundScene(listener(), [drone(2500)])
    late, resumed = played(synth, scene, 3000), played(synth, scene, 3000)
    assert rms(late[-2 * FADE : -FADE])[0] > 0.05
    assert max(np.abs(late[-10:]).max(), np.abs(resumed[:3]).max()) < 0.003


def test_with_no_scene_it_falls_silent_and_stops_working():
    synth = Synth()
    played(synth, SoundScene(listener(airspeed=30), [drone(3000)]), 2000)
    heard = np.vstack([played(synth, None, 480) for _ in range(10)])
    assert np.abs(heard[-480:]).max() < 1e-3
    assert not synth.sounding


@pytest.mark.parametrize("cue", Cue)
def test_a_cue_begins_and_ends_at_rest(cue):
    wave = samples_of(cue)
    assert 0.02 < np.abs(wave).max() < 1
    assert (wave[0], wave[-1]) == approx((0, 0), abs=1e-4)


def test_a_harder_hit_is_louder():
    assert 0 == impact_gain(0.1) < impact_gain(1) < impact_gain(10) < impact_gain(30) == impact_gain(90) == 1
