"""PyFlyt's side of bench_simulation.py: one QuadX under its rate controller, commanded at about 50 Hz."""

import json
import sys
import time

import numpy as np
from PyFlyt.core import Aviary

world = Aviary(start_pos=np.array([[0.0, 0.0, 10.0]]), start_orn=np.zeros((1, 3)), drone_type="quadx", render=False)
world.set_mode(0)
calls_per_command = round(1 / 50 / world.step_period)


def fly(commands: int) -> None:
    for command in range(commands):
        world.set_setpoint(0, np.array([0.3 * np.cos(command / 5), 0.0, 0.2, 0.4]))
        for _ in range(calls_per_command):
            world.step()
        world.state(0)


fly(50)
steps, began = world.physics_steps, time.process_time()
while time.process_time() - began < float(sys.argv[1]):
    fly(50)
rate = (world.physics_steps - steps) / (time.process_time() - began)
print("\n" + json.dumps({"steps_per_second": rate, "tick_hz": world.physics_hz}))
