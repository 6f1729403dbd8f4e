"""l2f's side of bench_fleet.py: 4,096 drones on motor commands, which it takes at every step, on one core."""

import json
import os
import sys
import time

os.environ["OMP_NUM_THREADS"] = "1"

import l2f
import numpy as np
from l2f import vector4096 as vector

device, random, environment = l2f.Device(), vector.VectorRng(), vector.VectorEnvironment()
parameters, state, following = vector.VectorParameters(), vector.VectorState(), vector.VectorState()
vector.initialize_rng(device, random, 0)
vector.initialize_environment(device, environment)
vector.initial_parameters(device, environment, parameters)
commands = np.random.default_rng(0).uniform(0.3, 0.35, (50, environment.N_ENVIRONMENTS, 4)).astype(np.float32)

steps, began = 0, time.process_time()
while time.process_time() - began < float(sys.argv[1]):
    vector.initial_state(device, environment, parameters, state)
    for command in commands:
        ticks = vector.step(device, environment, parameters, state, command, following, random)
        state, following = following, state
    steps += len(commands) * environment.N_ENVIRONMENTS
print("\n" + json.dumps({"steps_per_second": steps / (time.process_time() - began), "tick_hz": round(1 / ticks[0])}))
