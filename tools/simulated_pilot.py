"""A device with any wiring, and a pilot who does what the wizard asks."""

import math
import random
from dataclasses import dataclass, field

from dronesim.controls.wizard import WizardTask

FRAME = 1 / 60
STICKS = ("roll", "pitch", "throttle", "yaw")


@dataclass
class Wiring:
    order: tuple  # The axes of roll, pitch, throttle and yaw.
    axes: int = 8
    reverse: tuple = ()
    span: tuple = (-1.0, 0.0, 1.0)  # The readings at one end, at the centre and at the other.
    bits: int = 11
    noise: float = 0.0
    sprung: bool = False
    spare: dict = field(default_factory=dict)  # Readings of other axes; -1 where none is given.
    dice: random.Random = field(default_factory=lambda: random.Random(0))

    def readings(self, **pose):
        """Each stick is -1..1. One that is not given is let go, or for a radio's throttle, down."""
        readings = [self.spare.get(axis, -1.0) for axis in range(self.axes)]
        low, centre, high = self.span
        for job, axis in zip(STICKS, self.order, strict=True):
            way = pose.get(job, -1.0 if job == "throttle" and not self.sprung else 0.0)
            way *= -1 if job in self.reverse else 1
            value = centre + way * (high - centre if way > 0 else centre - low) + self.dice.uniform(-1, 1) * self.noise
            readings[axis] = min(max(round(value * 2 ** (self.bits - 1)) / 2 ** (self.bits - 1), -1), 0.99997)
        return readings


class Hands:
    """`frame` takes the readings of one frame. Thumbs take a tenth of a second from centre to end."""

    def __init__(self, wizard, wiring, frame):
        self.wizard, self.wiring, self._frame = wizard, wiring, frame
        self._rest = {job: -1.0 if job == "throttle" and not wiring.sprung else 0.0 for job in STICKS}
        self._pose = dict(self._rest)

    def hold(self, seconds, **pose):
        for _ in range(max(round(seconds / FRAME), 1)):
            for job, goal in (self._rest | pose).items():
                self._pose[job] += min(max(goal - self._pose[job], -10 * FRAME), 10 * FRAME)
            self._frame(self.wiring.readings(**self._pose))

    def do_step(self):
        """And go on doing it for a moment, as anybody does before reading the next prompt."""
        step, late = self.wizard.step, 0
        for frame in range(600):
            angle = math.tau * frame * FRAME
            circling = dict(
                zip(STICKS, (math.sin(angle), math.cos(angle), -math.cos(angle), math.sin(angle)), strict=True)
            )
            poses = {
                WizardTask.SWEEP: circling,
                WizardTask.CENTRE: {},
                WizardTask.PUSH: {step.job: 1},
                WizardTask.PULL: {step.job: -1},
            }
            self.hold(FRAME, **poses[step.task])
            if (late := late + (self.wizard.step != step)) > 30:
                return
        raise AssertionError(f"the wizard is stuck at {step}: {self.wizard.problem}")

    def do_sticks(self, until=None):
        while not self.wizard.has_sticks and self.wizard.step.job != until:
            self.do_step()
        self.hold(0.3)

    def flip(self, axis, reading, seconds=1.1):
        self.wiring.spare[axis] = reading
        self.hold(seconds)

    def choose(self, yaw):
        self.hold(0.2)
        self.hold(1.2, yaw=yaw)

    def finish(self):
        for _ in range(5):
            if not self.wizard.outcome:
                self.choose(1)
