from contextlib import closing

import pytest

from dronesim import Simulation, Sticks, load_drone
from dronesim.flight.sticks import Mode
from dronesim.pilot.assist import TOP_TURN, Assist


@pytest.mark.parametrize("name", ["trainer", "neurobem"])
def test_a_drone_with_weak_yaw_turns_as_fast_as_the_stick_asks_too(name):
    drone = load_drone(name)
    assist = Assist(drone)
    with closing(Simulation(drone, mode=Mode.ALTHOLD)) as simulation:
        simulation.place((0, 0, 20))
        for _ in range(150):
            simulation.step(assist.sticks(Sticks(yaw=0.4, throttle=0.5), simulation.state), 10)
        assert simulation.state.body_rates[2] == pytest.approx(-0.4 * TOP_TURN, rel=0.1)
