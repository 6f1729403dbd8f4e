import gc
import sys

from dronesim.garage.files import load_drone
from dronesim.physics.simulation import Simulation


def test_closed_worlds_leave_no_corners_behind():
    drone = load_drone("racer-5")

    def blocks_after(worlds):
        for _ in range(worlds):
            Simulation(drone).close()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(3)
    assert blocks_after(10) - before < 500  # A hull's corners take 125 blocks.
