"""The beginner's assist: in altitude hold the sticks ask for a speed, so the drone brakes and corners by itself."""

import math

import numpy as np

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.sticks import Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.physics.state import State
from dronesim.pilot.acceleration import AccelerationController

# All are guesses, tried with `tools.check_first_lap`. A held key gives three quarters of a speed, and 42% of a turn.
TOP_SPEED, USUAL_RADIUS = 6.5, 0.065  # m/s at full stick, on propellers of this many metres.
TOP_TURN = math.radians(100)  # A second.
CLIMB_SHARE = 0.5  # Of the throttle's travel from centre.
SPEED_GAIN = 2.0  # 1/s.
MOST_PUSH = GRAVITY * math.tan(math.radians(12))  # To change speed: the horizon stays well inside the picture.


class Assist:
    """Turns a pilot's sticks into those that fly where the nose points. Its output is recorded as any sticks are."""

    def __init__(self, drone: Drone) -> None:
        self.drone = drone
        self._controller = AccelerationController(drone, Mode.ALTHOLD)
        self.top_speed = TOP_SPEED * math.sqrt(drone.propeller.radius / USUAL_RADIUS)  # A whoop's courses are smaller.

    def sticks(self, wanted: Sticks, state: State) -> Sticks:
        heading = math.atan2(state.axes[1, 0], state.axes[0, 0])
        ahead = np.array([math.cos(heading), math.sin(heading), 0.0])
        left, most_turn = np.array([-ahead[1], ahead[0], 0.0]), self._controller.most_yaw
        turn = min(max(-TOP_TURN * wanted.yaw, -most_turn), most_turn)  # It banks only for a turn that it can make.
        velocity = state.velocity * (1, 1, 0)
        push = SPEED_GAIN * (self.top_speed * (wanted.pitch * ahead - wanted.roll * left) - velocity)
        push *= min(1.0, MOST_PUSH / (float(np.linalg.norm(push)) + 1e-9))
        banking = turn * np.array([-velocity[1], velocity[0], 0.0])
        flown = self._controller.sticks(state, push + banking, 0.0, heading + turn / self._controller.yaw_gain)
        return Sticks(flown.roll, flown.pitch, flown.yaw, 0.5 + CLIMB_SHARE * (wanted.throttle - 0.5))
