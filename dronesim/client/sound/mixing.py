"""The synthesiser's inner loop. The kernel cache watches no other file of the client, so it imports none."""

import numpy as np

from dronesim.flight.jit import kernel
from dronesim.maths import Floats, Singles

# A rotor's row. Its phase is in turns, and its pitch in turns a sample. Pitch and gains glide to their goals.
PHASE, PITCH, LEFT, RIGHT, PITCH_GOAL, LEFT_GOAL, RIGHT_GOAL = range(7)


@kernel
def add_rotors(left: Singles, right: Singles, rotors: Floats, table: Singles, decay: Singles, glide: float) -> None:
    """Add a drone's tones to each ear. The `table` is one turn of a rotor, and its length a power of two.

    At each sample, `decay` is the share that is left of a glide, whose time constant is `glide` samples.
    """
    turn = len(table)
    for rotor in range(len(rotors)):
        bend = turn * glide * (rotors[rotor, PITCH] - rotors[rotor, PITCH_GOAL])
        start, step = np.float32(turn * rotors[rotor, PHASE] + bend), np.float32(turn * rotors[rotor, PITCH_GOAL])
        to_left, to_right = np.float32(rotors[rotor, LEFT_GOAL]), np.float32(rotors[rotor, RIGHT_GOAL])
        from_left, from_right = np.float32(rotors[rotor, LEFT]) - to_left, np.float32(rotors[rotor, RIGHT]) - to_right
        for n in range(len(left)):
            place = np.int32(start + np.float32(n) * step - np.float32(bend) * decay[n])
            wave = table[np.uint32(place & (turn - 1))]
            left[n] += wave * (to_left + from_left * decay[n])
            right[n] += wave * (to_right + from_right * decay[n])
