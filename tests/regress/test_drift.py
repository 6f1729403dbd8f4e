"""What a check notices, and what it leaves alone."""

import pytest
from msgspec.structs import replace

from dronesim import load_drone, regress
from dronesim.flight.tune import Gains
from dronesim.physics.surfaces import BY_MATERIAL
from dronesim.regress.baseline import read_baseline
from dronesim.regress.checking import compare
from dronesim.regress.flying import fly
from dronesim.regress.manoeuvres import STANDARD, FixedManoeuvre, hover_stick
from dronesim.storage.warning import InputWarning
from tools.check_regress import detuned, heavier
from tools.reference_flights import baseline_of


def drifts(name, manoeuvre, drone=None, **changes):
    baseline = read_baseline(baseline_of(name))
    flown = replace(baseline.manoeuvres[STANDARD.index(manoeuvre)], **changes)
    return compare(baseline, flown, drone or load_drone(name)).drifts


@pytest.mark.parametrize("name", ["whoop-65", "longrange-7"])
def test_less_roll_p_is_blamed_on_the_roll_step_alone(name):
    verdict = regress.check(baseline_of(name), detuned(load_drone(name)))
    assert verdict.drifted == ["roll-step"]
    assert [change.name for change in verdict.changes] == ["tune.roll.p"]


def test_more_mass_is_named_with_the_height_that_it_costs():
    drone = load_drone("uzh-split-s")  # It has no drag, so it sinks at g (1 - 1 / 1.1).
    worst = drifts("uzh-split-s", "hover", heavier(drone))[0]
    assert (worst.quantity, worst.time) == ("position", 2)
    assert worst.difference == pytest.approx(0.5 * 9.81 * (1 - 1 / 1.1) * 2**2, rel=0.02)  # The rotors take 30 ms.


def test_a_difference_far_above_rounding_and_far_below_a_change_passes():
    assert regress.check(baseline_of("whoop-65"), heavier(load_drone("whoop-65"), 1.0001)).passed


def test_a_hit_does_not_depend_on_where_in_a_step_it_begins():
    assert drifts("racer-5", "wall-hit", wall_x=3.0013) == []


@pytest.mark.parametrize(
    ("material", "change", "manoeuvre", "quantity"),
    [("grass", {"bounce": 0.3}, "drop", "rebound_speed"), ("concrete", {"friction": 0}, "wall-hit", "slide_speed")],
)
def test_another_surface_is_noticed(monkeypatch, material, change, manoeuvre, quantity):
    monkeypatch.setitem(BY_MATERIAL, material, BY_MATERIAL[material]._replace(**change))
    assert quantity in [drift.quantity for drift in drifts("racer-5", manoeuvre)]


def test_a_hit_that_no_longer_happens_is_a_drift():
    assert [str(drift) for drift in drifts("racer-5", "wall-hit", wall_x=None)] == [
        "the recorded hit no longer happens"
    ]


def test_a_chaotic_flight_is_compared_only_while_it_repeats(project):
    drone = load_drone("racer-5")
    wild = drone.with_tune(replace(drone.tune, roll=Gains(250, 250, 0, 0), pitch=Gains(250, 250, 250, 0)))
    shake = FixedManoeuvre("shake", ((0, 0.5, 0.5, 0.5, 0.5), (4, 0, 0, 0, 0)), position=(0, 0, 500))
    with pytest.warns(InputWarning, match="shake: does not repeat after"):
        regress.record("base.toml", wild, sticks=[shake])
    verdict = regress.check("base.toml", heavier(wild, 1 + 3e-7))
    assert verdict.passed
    assert f"up to {verdict.results[1].compared_until:g} s" in str(verdict)


def test_the_hover_follows_the_throttle_curve_and_a_drone_too_weak_gets_full_throttle():
    drone = load_drone("racer-5")
    curved = drone.with_rates(replace(drone.tune.rates, thr_mid=20, thr_expo=80))
    stick = hover_stick(curved)
    trace = fly(curved, FixedManoeuvre("hover", ((0, 0, 0, 0, stick), (1, 0, 0, 0, stick)), position=(0, 0, 50))).trace
    assert trace[-1, 3] == pytest.approx(50, abs=0.05)
    assert hover_stick(drone.with_tune(replace(drone.tune, motor_output_limit=10))) == 1
