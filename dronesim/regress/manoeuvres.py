"""What a regression test flies: a start, surroundings and sticks, all fixed when the baseline is recorded."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.course.maps import Wind
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import STICK_STEPS, Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.physics.simulation import Simulation
from dronesim.regress.tolerances import Tolerances
from dronesim.replay.stick_file import read_sticks
from dronesim.storage.errors import InputError

MAX_FLIGHT_SECONDS = 120
MAX_NAME_LENGTH = 60
MAX_HEIGHT = 10_000
SAMPLE_MS = 50
STANDARD = ("hover", "roll-step", "pitch-step", "yaw-step", "punch", "coast", "drop", "wall-hit")
STEP_SECONDS = 0.3  # The stick is held for this long, and the stop is watched for as long again.
_HIGH = (0.0, 0.0, 100.0)  # Out of ground effect, with room to fall.
# At full throttle the mixer gives up thrust to answer gyro noise, so any gain moves a climb of 30 m by a few cm.
_PUNCH_TOLERANCES = Tolerances(position=0.15, velocity=0.15, body_rates_deg_s=6, volts=0.04)

_Distance = Annotated[float, Meta(ge=-MAX_HEIGHT, le=MAX_HEIGHT)]
_Speed = Annotated[float, Meta(ge=-100, le=100)]
_Angle = Annotated[float, Meta(ge=-360, le=360)]
_Stick = Annotated[float, Meta(ge=-1, le=1)]
_Time = Annotated[float, Meta(ge=0, le=MAX_FLIGHT_SECONDS)]
StickRow = tuple[_Time, _Stick, _Stick, _Stick, Annotated[float, Meta(ge=0, le=1)]]


class FixedManoeuvre(Struct, frozen=True):
    """One test flight. Each row of `sticks` is t, roll, pitch, yaw and throttle; the last only marks the end."""

    id: str
    sticks: tuple[StickRow, ...]
    mode: Mode = Mode.ACRO
    armed: bool = True
    position: tuple[_Distance, _Distance, Annotated[float, Meta(ge=0, le=MAX_HEIGHT)]] | None = None  # None: the pad.
    velocity: tuple[_Speed, _Speed, _Speed] = (0.0, 0.0, 0.0)
    attitude_deg: tuple[_Angle, _Angle, _Angle] = (0.0, 0.0, 0.0)  # About the world's x, then y, then z.
    wind: Wind | None = None
    wall_x: Annotated[float, Meta(ge=0, le=1000)] | None = None  # Where the face of a wall crosses the x axis.
    sample_ms: Annotated[int, Meta(ge=1, le=1000)] = SAMPLE_MS
    tolerances: Tolerances = Tolerances()

    def __post_init__(self) -> None:
        if not 0 < len(self.id) <= MAX_NAME_LENGTH or not self.id.isprintable():
            raise ValueError(f"a manoeuvre's name needs 1 to {MAX_NAME_LENGTH} printable characters")
        for number, (above, row) in enumerate(pairwise(self.sticks), 2):
            if row[0] < above[0]:
                raise ValueError(f"row {number} of the sticks, at {row[0]:g} s, is before the row above")
        if not self.sticks or self.ticks < self.sample_ms:
            raise ValueError(f"the sticks must last at least one sample, {self.sample_ms} ms")
        if self.seconds > MAX_FLIGHT_SECONDS:
            raise ValueError(f"the sticks last {self.seconds:g} s; the limit is {MAX_FLIGHT_SECONDS} s")
        if self.position is None and any((*self.velocity, *self.attitude_deg)):
            raise ValueError("a velocity or an attitude needs a position; without one the drone starts on the pad")

    @property
    def seconds(self) -> float:
        return self.sticks[-1][0]

    @property
    def ticks(self) -> int:
        return round(self.seconds * TICKS_PER_SECOND)

    @property
    def sample_ticks(self) -> range:
        return range(self.sample_ms, self.ticks + 1, self.sample_ms)


def standard_manoeuvres(drone: Drone) -> list[FixedManoeuvre]:
    """The `STANDARD` manoeuvres, around the throttle at which this drone hovers."""
    hover = hover_stick(drone)

    def held(throttle: float, seconds: float) -> tuple[StickRow, ...]:
        return (0, 0, 0, 0, throttle), (seconds, 0, 0, 0, throttle)

    def step(name: str, roll: float = 0, pitch: float = 0, yaw: float = 0) -> FixedManoeuvre:
        rows = (0, roll, pitch, yaw, hover), (STEP_SECONDS, 0, 0, 0, hover), (2 * STEP_SECONDS, 0, 0, 0, hover)
        return FixedManoeuvre(name, rows, position=_HIGH, sample_ms=10)

    # Disarmed, so that the tune has no part in a hit. Askew, so that one corner touches first: when two touch
    # together, the last bit decides which way the drone tumbles.
    throw = partial(FixedManoeuvre, armed=False, sample_ms=20)
    punch = (0, 0, 0, 0, 1), (1, 0, 0, 0, hover), (1.5, 0, 0, 0, hover)
    return [
        FixedManoeuvre("hover", held(hover, 2), position=_HIGH),
        step("roll-step", roll=0.5),
        step("pitch-step", pitch=0.5),
        step("yaw-step", yaw=0.5),
        FixedManoeuvre("punch", punch, position=_HIGH, tolerances=_PUNCH_TOLERANCES),
        FixedManoeuvre("coast", held(hover, 2), Mode.ANGLE, position=_HIGH, velocity=(15, 0, 0)),
        throw("drop", held(0, 0.8), position=(0, 0, 2), attitude_deg=(2, 1, 25)),
        throw("wall-hit", held(0, 0.5), position=(0, 0, 10), velocity=(10, 0, 0), attitude_deg=(8, 5, 25), wall_x=3),
    ]


def hover_stick(drone: Drone) -> float:
    """The throttle stick that holds the drone up, or full throttle. It is flown, so every setting counts."""
    simulation, low, high = Simulation(drone), 0, STICK_STEPS
    while low < high:
        middle = (low + high) // 2
        sticks = Sticks(throttle=middle / STICK_STEPS)
        simulation.place(_HIGH)
        simulation.step(sticks, 300)  # The rotors settle.
        before = simulation.state.velocity[2]
        simulation.step(sticks, 200)
        low, high = (middle + 1, high) if simulation.state.velocity[2] < before else (low, middle)
    simulation.close()
    return low / STICK_STEPS


def read_manoeuvre(path: Path, mode: Mode = Mode.ACRO, height: float | None = None) -> FixedManoeuvre:
    """A stick file as a manoeuvre of the file's name. It starts on the pad, or hovering at `height`."""
    rows = tuple((tick / TICKS_PER_SECOND, s.roll, s.pitch, s.yaw, s.throttle) for tick, s in read_sticks(path))
    try:
        return FixedManoeuvre(path.stem, rows, mode, position=None if height is None else (0, 0, height))
    except ValueError as error:
        raise InputError(path, str(error)) from None
