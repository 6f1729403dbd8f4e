"""Crazyflow's side of bench_fleet.py: 4,096 drones under its rate controller, commanded at 50 Hz, on one core."""

import json
import os
import sys
import time

if hasattr(os, "sched_setaffinity"):  # Threads that spin while they wait would count against its CPU time.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import jax
import numpy as np
from crazyflow.control import Control
from crazyflow.sim import Sim

COUNT = 4096
sim = Sim(n_worlds=COUNT, control=Control.body_rate, device="cpu")
steps_per_command = sim.freq // 50
random = np.random.default_rng(0)
commands = [jax.numpy.asarray(random.uniform((-1, -1, -1, 0.4), (1, 1, 1, 0.6), (COUNT, 1, 4))) for _ in range(10)]


def fly() -> None:
    for command in commands:
        sim.body_rate_control(command)
        sim.step(steps_per_command)
    jax.block_until_ready(sim.data)


fly()
steps, began = 0, time.process_time()
while time.process_time() - began < float(sys.argv[1]):
    fly()
    steps += COUNT * len(commands) * steps_per_command
print("\n" + json.dumps({"steps_per_second": steps / (time.process_time() - began), "tick_hz": sim.freq}))
