"""When frames begin, against a model of a screen that refreshes at a steady rate."""

import math
import random
from itertools import pairwise, repeat
from unittest import mock

import pygame
import pytest
from pytest import approx

from dronesim.client.shell.pacing import FIRST_MARGIN, HEADROOM, REMEMBERED, FramePacer
from dronesim.profile.settings import Readouts


class Monitor:
    """A swap returns at the first refresh that is `latch` away at least. Without `syncs`, it returns at once."""

    def __init__(self, hertz, latch=0.0, oversleep=0.0, syncs=True):
        self.now, self.period, self.latch, self.oversleep, self.syncs = 100.0, 1 / hertz, latch, oversleep, syncs
        self.pacer = FramePacer(lambda: self.now, self.sleep)

    def sleep(self, seconds):
        self.now += seconds and seconds + self.oversleep

    def swap(self):
        if self.syncs:
            self.now = math.ceil((self.now + self.latch) / self.period) * self.period

    def show(self, works, cap=0.0, told=None):
        """The delay of each frame, and the refreshes from each to the next."""
        delays, times = [], []
        for work in works:
            self.pacer.begin()
            self.now += work
            self.pacer.ready()
            self.swap()
            self.pacer.shown()
            delays.append(self.pacer.delay)
            times.append(self.now)
            self.pacer.wait(cap, self.period if told is None else told)
        return delays, [(later - earlier) / self.period for earlier, later in pairwise(times)]


@pytest.mark.parametrize(
    ("hertz", "told", "cap"), [(60, 60, 0), (59.94, 60, 0), (60.05, 60, 1 / 60), (144, 144, 1 / 240)]
)
def test_the_sticks_are_read_just_in_time_for_each_refresh(hertz, told, cap):
    delays, steps = Monitor(hertz).show(repeat(0.003, 200), cap, 1 / told)
    assert delays[-1] == approx(HEADROOM * 0.003 + FIRST_MARGIN, abs=1e-4)
    assert steps == approx([1] * 199)


def test_without_being_told_of_vsync_the_sticks_wait_a_whole_refresh():
    delays, _ = Monitor(60).show(repeat(0.003, 50), told=0.0)
    assert delays[-1] == approx(1 / 60)


def test_uneven_frames_and_late_waking_miss_next_to_no_refresh():
    draw = random.Random(1)
    delays, steps = Monitor(60, oversleep=0.001).show(draw.uniform(0.002, 0.007) for _ in range(3000))
    assert sum(step > 1.5 for step in steps) <= 1
    assert max(delays[100:]) < 0.011


def test_a_slow_frame_is_allowed_for_and_then_forgotten():
    monitor = Monitor(60)
    before = monitor.show(repeat(0.003, 50))[0][-1]
    _, steps = monitor.show([0.012, 0.003, 0.012, 0.003, 0.012])
    assert steps == approx([1] * 4)
    assert monitor.show(repeat(0.003, REMEMBERED + 2))[0][-1] == approx(before)


def test_a_compositor_that_wants_the_picture_early_costs_a_few_frames_once():
    delays, steps = Monitor(60, latch=0.006).show(repeat(0.003, 1000))
    assert sum(step > 1.5 for step in steps[:100]) <= 4
    assert steps[100:] == approx([1] * 899)
    assert delays[-1] < 0.012


def test_a_driver_that_ignores_vsync_is_not_slowed():
    monitor = Monitor(60, syncs=False)
    assert monitor.show(repeat(0.003, 100))[1] == approx([0.003 * 60] * 99)


def test_frames_that_are_too_slow_for_the_screen_are_not_held_back():
    delays, steps = Monitor(240).show(repeat(0.006, 100))
    assert steps == approx([2] * 99)
    assert delays[-1] == approx(2 / 240)


@pytest.mark.parametrize("syncs", [True, False])
def test_a_frame_cap_under_the_screens_rate_holds(syncs):
    _, steps = Monitor(240, syncs=syncs).show(repeat(0.002, 101), cap=1 / 100)
    assert sum(steps) / 240 == approx(1.0, abs=0.01)


def test_the_loop_reads_the_sticks_late_and_the_readout_shows_the_delay(rig, monkeypatch):
    app, monitor, draw = rig.app, Monitor(60), rig.app.draw
    app.pacer, app.clock = monitor.pacer, lambda: monitor.now
    app.settings.change(osd=Readouts(frame_time=True))
    monkeypatch.setattr(pygame.display, "get_current_refresh_rate", lambda: 60)
    monkeypatch.setattr(app.window, "show", monitor.swap)
    monkeypatch.setattr(app, "draw", lambda: monitor.sleep(0.005))
    for vsync, shown in ((True, "7.0 ms"), (False, "16.7 ms")):  # This screen waits for its refresh anyway.
        app.window.set_vsync(vsync)
        end = app.restart_clock() + 1.2
        app.run(until=lambda end=end: monitor.now > end)
        with mock.patch.object(app, "draw", draw):
            assert rig.text_after("DELAY") == shown
