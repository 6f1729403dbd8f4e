"""Scripted flights of each freestyle trick, through the sticks, for any drone and at any pace."""

import math
from collections import deque

import numpy as np

from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.flight.gains import duty_offset
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.game.modes.freestyle import FreestyleMode
from dronesim.game.solo import SoloSession
from dronesim.pilot.acceleration import AccelerationController
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.rules.freestyle.tricks import Trick, TrickKind
from dronesim.rules.lessons.lesson import DemonstrationMove as Move
from dronesim.rules.lessons.lesson import MoveKind
from tools.check_lessons import LATE_BEATS, WANDER, WANDER_SECONDS

HEIGHT = 60.0
END = Move(kind=MoveKind.STICKS, say="Over")  # It takes no time. The instructor then hovers.
# The gap is at (15, 40, 3), and the wall runs along y = -41.
PARK = Track(
    objects=(
        Placed(id="gap", kind=Kind.GATE, position=(15, 40, 3), size=(2.4, 2.4)),
        Placed(id="wall", kind=Kind.BOX, position=(30, -41.5, 5), size=(40, 1, 10)),
    )
)
STARTS = {TrickKind.GAP: (0, 40, 3), TrickKind.PROXIMITY: (0, -40.35, 5)}


def throttle_for(drone, weights):
    """About the throttle that gives so many times the drone's weight in thrust."""
    duty = drone.motor_volts(drone.hover_speed * math.sqrt(weights)) / (3.9 * drone.battery.cells)
    idle = duty_offset(drone.tune)
    return min(max((duty - idle) / (1 - idle), 0.06), 1.0)


def script(kind, drone, pace=1.0):
    """A trick's moves. `pace` multiplies its rates and speeds, so a slow loop is also a large one."""
    x, y, z = STARTS.get(kind, (0, 0, HEIGHT))

    def turn(axis, degrees, rate, weights=0.0, *, flowing=False):
        throttle = throttle_for(drone, weights)
        return Move(kind=axis, degrees=degrees, rate=rate * pace, throttle=throttle, flowing=flowing)

    def hold(seconds, weights, yaw=0.0):
        return Move(kind=MoveKind.STICKS, seconds=seconds, throttle=throttle_for(drone, weights), sticks=(0, 0, yaw))

    def run(length, speed):
        return Move(through=((x + length / 2, y, z), (x + length, y, z)), speed=speed * pace)

    roll, pitch = MoveKind.ROLL, MoveKind.PITCH
    spins = {
        TrickKind.FRONT_FLIP: (pitch, 360),
        TrickKind.BACK_FLIP: (pitch, -360),
        TrickKind.LEFT_ROLL: (roll, -360),
        TrickKind.RIGHT_ROLL: (roll, 360),
    }
    match kind:
        case _ if kind in spins:
            return [run(10, 4), hold(0.35, 2.5), turn(*spins[kind], 500)]
        case TrickKind.YAW_SPIN:
            stick = AccelerationController(drone, Mode.ACRO).stick_for(2, math.radians(300 * pace))
            return [Move(through=((x, y, z),), seconds=1), hold(430 / (300 * pace), 1, stick)]
        case TrickKind.SPLIT_S:
            return [run(16, 7), turn(roll, 180, 480), turn(pitch, -150, 240, 1.5, flowing=True)]
        case TrickKind.POWER_LOOP:
            climb = turn(pitch, -135, 140, 2.8, flowing=True)
            return [run(20, 8), climb, turn(pitch, -160, 190, flowing=True), turn(pitch, -55, 140, 2.5)]
        case TrickKind.MATTY_FLIP:
            return [
                run(10, 4),
                hold(0.3, 2),
                turn(pitch, 250, 300, flowing=True),
                turn(pitch, 50, 150, 2),
                hold(0.6, 2),
            ]
        case TrickKind.ORBIT:
            angles = np.radians(np.arange(20, 460, 20))
            points = [(x + 7 - 7 * math.cos(angle), y - 7 * math.sin(angle), z) for angle in angles]
            return [Move(through=tuple(points), speed=4.5 * pace, watching=(x + 7, y, z))]
        case TrickKind.DIVE:
            return [run(6, 3), turn(pitch, 80, 220), hold(1.4 / pace, 0), turn(pitch, -70, 250, 2, flowing=True)]
        case TrickKind.GAP:
            return [run(24, 5)]
        case TrickKind.PROXIMITY:
            return [run(24, 9)]
    raise ValueError(f"{kind} needs a map")


def fly_moves(session, moves, *, wander=0.0, seed=0, after=1.6):
    """Fly moves and then a hover, and return the tricks. `wander` is a share of a learner's unsteadiness."""
    flight, chance = session.flight, np.random.default_rng(seed)
    instructor, late = (
        Instructor([*moves, END], flight.drone, flight.mode),
        deque([Sticks()] * (LATE_BEATS if wander else 0)),
    )
    shake, kept, tricks = np.zeros(4), math.exp(-0.01 / WANDER_SECONDS), []
    while after > 0:
        late.append(instructor.sticks(flight.state, 0))
        shake = kept * shake + math.sqrt(1 - kept**2) * wander * WANDER * chance.normal(size=4)
        sticks = late.popleft()
        shaken = np.add((sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle), shake * bool(sticks.throttle))
        tricks += [event for event in session.advance(0.01, Sticks(*shaken)) if isinstance(event, Trick)]
        after -= 0.01 * (instructor.caption == END.say)
    return tricks


def fly_trick(kind, drone, pace=1.0, wander=0.0, seed=0):
    """The kinds of trick that freestyle finds in a scripted flight of one."""
    with Flight(drone, PARK, seed=seed) as flight, SoloSession(FreestyleMode(), flight) as session:
        flight.place(STARTS.get(kind, (0, 0, HEIGHT)), hold=True)
        return [trick.kind for trick in fly_moves(session, script(kind, drone, pace), wander=wander, seed=seed)]


SCRIPTED = [kind for kind in TrickKind if kind not in (TrickKind.NAMED_GAP, TrickKind.CHASE)]
