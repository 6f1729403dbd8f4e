"""The readouts: what each says, and that its switch works."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim.camera.view import View, looking_along
from dronesim.client.flight.launch import start_flight
from dronesim.client.osd.gauges import FrameTime, height_above_ground
from dronesim.client.osd.sights import horizon
from dronesim.client.osd.timing import clock_face
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.settings.osd import SWITCHES
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.shell.canvas import Canvas
from dronesim.client.track_plan import TrackPlan
from dronesim.course.course import build_course
from dronesim.course.maps import map_ids
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.garage.files import load_drone
from dronesim.physics.events import GateCrossing
from dronesim.profile.settings import OsdLook, OsdPreset, Readouts, SettingsStore, Units
from dronesim.render.quality import Quality
from dronesim.rules.laps import LapTimer
from tools.client_rig import Rig, VirtualRadio

FIELDS = Readouts.__struct_fields__
GATES = Placed(id="a", kind=Kind.GATE, position=(10, 0, 1)), Placed(id="b", kind=Kind.GATE, position=(40, 0, 1))


def only(*fields):
    return Readouts(**{field: field in fields for field in FIELDS})


def spied(monkeypatch, method):
    """The arguments of each call."""
    calls, real = [], getattr(Canvas, method)

    def spy(canvas, *arguments, **options):
        calls.append(arguments)
        return real(canvas, *arguments, **options)

    monkeypatch.setattr(Canvas, method, spy)
    return calls


def fly(app, track):
    return Rig(app, start_flight(app, FlightPlan(track, load_drone("racer-5"), quality=Quality.LOW)))


def run_timer(timer, times):
    for time in times:
        assert timer.observe(GateCrossing(timer.next_pass.opening, time, timer.next_pass.forward))


def test_each_switch_draws_something_in_the_panel_that_the_settings_show(rig):
    run_timer(rig.flight.timer, range(10))
    rig.wait(0.6)
    rig.app.settings.change(osd=only(), osd_look=OsdLook(OsdPreset.FULL))
    bare = rig.picture()
    assert sorted(switch.field for switch in SWITCHES.values()) == sorted(FIELDS)
    for switch in SWITCHES.values():
        rig.app.settings.change(osd=only(switch.field))
        first, repeated = rig.picture(), rig.picture()
        changed = np.argwhere((first != bare).any(axis=2))
        assert len(changed), switch.label
        assert (first == repeated).all(), switch.label
        if switch.element:
            (box,) = (each.box.grown(3) for each in rig.screen.panels.placed if each.element is switch.element)
            x, y = changed.T * 1200 / bare.shape[0]
            assert ((box.x <= x) & (x <= box.right) & (box.y <= y) & (y <= box.bottom)).any(), switch.label


def test_a_switch_on_the_osd_tab_is_saved(menus):
    menus.open(SettingsScreen(menus.app))
    menus.click("OSD")
    menus.click("Horizon")
    menus.press("Sticks")
    menus.tap("escape")
    assert SettingsStore().current.osd == Readouts(horizon=True, sticks=True)


def test_the_sticks_are_drawn_in_the_devices_mode(rig, monkeypatch):
    radio = VirtualRadio()
    rig.wait(0.1)
    inputs = rig.app.inputs
    rig.app.settings.change(osd=only("sticks"))
    discs = spied(monkeypatch, "disc")
    for mode in 1, 2, 3, 4:
        inputs.set_profile(inputs.source, replace(inputs.source.profile, stick_mode=mode))
        radio.sticks(Sticks(roll=1))
        rig.frame()
    radio.unplug()
    places = np.array([at for at, *_ in discs]).reshape(4, 2, 2) - [(27, 27), (89, 27)]  # By mode, then hand.
    rest, low, right, both = (0, 0), (0, 20), (20, 0), (20, 20)
    assert places == approx(np.array([(rest, both), (low, right), (right, low), (both, rest)]), abs=0.5)


def test_used_capacity_is_the_current_summed(rig, monkeypatch):
    rig.app.settings.change(osd=only("current", "capacity"))
    rig.tap("space")
    rig.flight.simulation.place((0, 0, 20))
    for _ in range(36):
        rig.frame(drawn=False, seconds=0.25)
    texts = spied(monkeypatch, "text")
    rig.frame()
    amps, used = (next(float(t.split()[0]) for _, t, *_ in texts if t.endswith(unit)) for unit in (" A", " mAh"))
    assert amps == approx(rig.flight.state.amps, rel=0.1)
    assert used == approx(amps * 9 / 3.6, abs=1.2)


def test_the_horizon_lies_on_the_true_one(rig):
    for pitch, roll in (0, 0), (20, 0), (-20, 0), (10, 60), (10, 180), (-30, -100):
        check_horizon(rig, pitch, roll)


def check_horizon(rig, pitch, roll):
    cos, sin = math.cos(math.radians(roll)), math.sin(math.radians(roll))
    axes = looking_along((1, 0, math.tan(math.radians(pitch)))) @ [[1, 0, 0], [0, cos, -sin], [0, sin, cos]]
    view, renderer = View(np.zeros(3), axes, 90), rig.app.stage.renderer(rig.flight.course)
    canvas = Canvas((1200, 675), {})
    down, offset = horizon(canvas, renderer, view)
    for far, side in (((1000, 300, 0), 0), ((1000, -300, 0), 0), ((1000, 0, -50), 1)):
        below = np.subtract(renderer.project(view, canvas.pixels, far)[:2], (600, 337.5)) @ down - offset
        assert np.sign(round(below, 3)) == side


def test_height_is_above_the_ground_under_the_drone():
    hilly = max(map_ids(), key=lambda name: np.ptp(build_course(Track(map=name)).terrain.heights))
    with Flight(load_drone("racer-5"), Track(map=hilly)) as flight:
        ground = float(flight.course.terrain.height(130, -95))
        flight.simulation.place((130, -95, ground + 7))
        assert height_above_ground(flight) == approx(7 - flight.drone.body.bottom, abs=1e-4)


def test_splits_compare_each_gate_with_the_best_lap():
    timer, deltas = LapTimer("abc"), []
    for time in (10, 11, 13, 16, 18, 19.5, 21, 22, 26, 27):  # Laps of 6, 5 and 6 s.
        run_timer(timer, [time])
        deltas.append(timer.delta)
    assert deltas == [None, None, None, None, 1, 0.5, -1, -1, 1.5, 1]
    assert timer.best_splits == [2, 3.5, 5]


def test_the_finish_of_a_run_stays_on_the_clock_until_the_next_start():
    timer = LapTimer("abc", circuit=False)
    run_timer(timer, (1, 2, 5))
    assert clock_face(timer, 60)[:2] == ("FINISH", 4)
    run_timer(timer, [70])
    assert (clock_face(timer, 70.5)[:2], timer.delta) == (("RUN 2", 0.5), None)
    run_timer(timer, (72, 73))
    assert (clock_face(timer, 90)[:2], timer.delta) == (("FINISH   −1.000", 3), -1)


@pytest.mark.parametrize(("way", "wrong"), [(-1, False), (1, True)])
def test_a_reversed_gate_has_its_wrong_way_reversed(menus, way, wrong):
    rig = fly(menus.app, Track(route=("-a", "b"), objects=GATES))
    rig.flight.simulation.place((10 - 0.2 * way, 0, 1), (10 * way, 0, 0))
    rig.wait(0.1)
    assert (any("Wrong way" in text for text in rig.messages), rig.flight.timer.passed) == (wrong, not wrong)


def test_free_flight_warns_of_a_missed_gate_and_not_of_the_way_back_through_a_ladder(menus):
    ladder = Placed(id="l", kind=Kind.LADDER, position=(0, 10, 2))
    rig = fly(menus.app, Track(route=(*ladder.opening_ids[:2], "a", "b"), objects=(ladder, *GATES)))
    route = rig.flight.course.route
    for index, way in ((0, 1), (1, -1), (1, 1), (3, 1)):
        assert not any("gate" in text for text in rig.messages)
        rig.flight.place(route[index].centre - 0.2 * way * route[index].normal, 10 * way * route[index].normal)
        rig.wait(0.05)
    assert (rig.flight.timer.passed, rig.messages[-1]) == (2, "Missed gate 3: go back for it")


def test_the_marker_of_a_flag_is_on_its_aim_in_the_pilots_units(menus, monkeypatch):
    rig = fly(menus.app, Track(route=("f", "b"), objects=(Placed(id="f", kind=Kind.FLAG, position=(20, 0, 0)), *GATES)))
    rig.app.settings.change(osd=only("marker"))
    rig.app.settings.edit("display", units=Units.IMPERIAL)
    lines, texts = spied(monkeypatch, "line"), spied(monkeypatch, "text")
    rig.frame()
    aim, view = rig.flight.next_opening.aim, rig.screen.view
    x, y, _ = rig.app.stage.renderer(rig.flight.course).project(view, (1200, 675), aim)
    assert np.mean(lines[0][0][:4], axis=0) == approx((x, y), abs=0.5)
    assert texts[0][1] == f"{math.dist(aim, view.position) / 0.3048:.0f} ft"


def test_a_plan_closes_only_a_circuit_and_enters_a_reversed_gate_from_behind():
    run, circuit = (TrackPlan(Track(route=("a", "-b"), objects=GATES, circuit=closed)) for closed in (False, True))
    assert (run.length, circuit.length) == (30, 60)
    assert (*run.line[-1], *circuit.line[-1]) == approx((40, 0, 10, 0))
    assert run.line[-2, 0] > 40


@pytest.mark.parametrize("end", [(40, 5, 1), (12, 50, 1)])
def test_a_plan_fits_its_box_and_is_never_mirrored(end):
    plan = TrackPlan(Track(route=("a", "c"), objects=(GATES[0], Placed(id="c", kind=Kind.GATE, position=end))))
    fit = plan.fitted((150, 100))
    assert (np.abs(fit(plan.line)) / (75, 50)).max() == approx(1)
    assert np.linalg.det(fit(np.eye(2)) - fit([(0, 0)])) < 0  # The screen's y runs down.


def test_frame_time_shows_the_mean_and_the_worst():
    meter = FrameTime()
    for seconds in (*[0.01] * 46, 0.05):
        meter.advance(seconds)
    assert meter.rows == (("FPS", "92"), ("FRAME", "10.9 ms"), ("WORST", "50.0 ms"))
    for delay in (0.004, 0.008):
        meter.advance(0.25, delay)
    assert meter.rows[-1] == ("DELAY", "6.0 ms")


def test_a_wreck_says_so_refuses_to_arm_and_is_mended_by_a_respawn(menus):
    track = Track(route=("a", "b"), objects=GATES)
    plan = FlightPlan(track, load_drone("racer-5"), prop_damage=True, quality=Quality.LOW)
    flight = start_flight(menus.app, plan).flight
    flight.place((5, 0, 1), (0, 0, -35))
    for _ in range(30):
        menus.frame(drawn=False, seconds=0.1)
    assert "Wrecked: respawn" in menus.texts()
    menus.tap("space")
    assert not flight.state.armed
    menus.tap("backspace")
    assert (flight.simulation.wrecked, flight.state.armed) == (False, True)


@pytest.mark.parametrize(("hertz", "arranged"), [(60, 24), (144, 12), (240, 6)])
def test_panels_are_renewed_sixty_times_a_second_or_more_and_drawn_in_every_frame(open_rig, hertz, arranged):
    rig = open_rig(autopilot=True)
    rig.wait(0.1)
    seen, texts = [], rig.texts()
    for _ in range(24):
        rig.frame(drawn=False, seconds=1 / hertz)
        assert len(rig.texts()) == len(texts)
        seen.append(rig.screen.panels.placed)
    assert len({id(placed) for placed in seen}) == approx(arranged, abs=1)
