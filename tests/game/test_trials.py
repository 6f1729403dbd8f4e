import itertools
import math

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim import Simulation, Sticks, load_drone
from dronesim.flight.tune import Gains
from dronesim.game.trials import HIGH, StepResponse, TrialRunner, finish, hover_stick, step_response

RACER = load_drone("racer-5")
SOFT = replace(RACER.tune, roll=Gains(15, 30, 20, 0))


def roll_step(simulation, tune):
    return finish(step_response(simulation, tune, 0, 0.5, 0.25))


def test_the_figures_of_a_first_order_lag():
    lag = StepResponse(100, 1 - np.exp(-np.arange(1, 401) / 20))
    assert lag.rise == pytest.approx(0.02 * math.log(10), abs=1e-3)
    assert lag.settling == pytest.approx(0.02 * math.log(20), abs=1e-3)
    weak = StepResponse(100, 0.8 * lag.shares)
    assert (weak.rise, weak.settling) == (math.inf, math.inf)


def test_softer_gains_answer_later_and_one_trial_leaves_nothing_for_the_next():
    used = Simulation(RACER)
    stock, soft = roll_step(used, RACER.tune), roll_step(used, SOFT)
    assert soft.rise > stock.rise + 0.01
    assert soft.shares == pytest.approx(roll_step(Simulation(RACER.with_tune(SOFT)), SOFT).shares, abs=1e-6)


def test_the_hover_stick_hovers():
    stick, simulation = finish(hover_stick(Simulation(RACER), RACER.tune)), Simulation(RACER)
    simulation.place(HIGH)
    simulation.step(Sticks(throttle=stick), 2000)
    assert abs(simulation.state.velocity[2]) < 0.2


def test_a_bench_flies_a_slice_a_frame_and_ends_on_the_latest_tune():
    simulation = Simulation(RACER)
    bench = TrialRunner(step_response, itertools.count().__next__)
    bench.work(0, simulation, RACER.tune, 0, 0.5, 0.25)
    for _ in range(60):
        before = simulation.tick
        bench.work(0, simulation, SOFT, 0, 0.5, 0.25)
        assert simulation.tick - before <= 100
    assert not bench.busy
    assert bench.result.rise == roll_step(simulation, SOFT).rise
