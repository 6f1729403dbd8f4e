"""The lesson file: a place, the steps to fly there, the medals' limits, and two flights to watch."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, field

from dronesim.course.objects import Degrees, Name, Position
from dronesim.course.track import Track
from dronesim.flight.sticks import Mode
from dronesim.rules.lessons.faults import Fault
from dronesim.storage.document import read_document
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.folders import named_files

LESSON_FORMAT = 1
MOST_ITEMS = 100  # Of steps, of moves, and of a move's points.

Line = Annotated[str, Meta(max_length=120)]
Text = Annotated[str, Meta(max_length=600)]
Metres = Annotated[float, Meta(ge=0.1, le=500)]
Seconds = Annotated[float, Meta(ge=0, le=600)]
Speed = Annotated[float, Meta(ge=0.1, le=60)]
Stick = Annotated[float, Meta(ge=-1, le=1)]
Limit = Annotated[float, Meta(ge=0, le=10_000)]


class Grade(StrEnum):
    BASIC = "basic"
    ACRO = "acro"
    RACING = "racing"


class Measure(StrEnum):
    """What medals go by. Less is better."""

    TIME = "time"  # s from take-off.
    DRIFT = "drift"  # m from a hover's middle, on average.
    TOUCHDOWN = "touchdown"  # m/s.
    OFFSET = "offset"  # m from the pad's middle.
    SLIP = "slip"  # Degrees between the nose and the path, on average.
    AIM = "aim"  # Degrees between the nose and an orbit's centre, on average.
    DROP = "drop"  # m lost in a roll or flip.
    TWIST = "twist"  # Degrees turned about the other two axes in a roll or flip.


class StepKind(StrEnum):
    HOVER = "hover"
    LAND = "land"
    ORBIT = "orbit"
    GATES = "gates"
    ROLL_LEFT = "roll-left"
    ROLL_RIGHT = "roll-right"
    BACK_FLIP = "back-flip"
    FRONT_FLIP = "front-flip"
    SPLIT_S = "split-s"
    POWER_LOOP = "power-loop"
    DIVE = "dive"


# The body axis that each turns about, and the sign of the turn.
SPINS = {
    StepKind.ROLL_LEFT: (0, -1),
    StepKind.ROLL_RIGHT: (0, 1),
    StepKind.BACK_FLIP: (1, -1),
    StepKind.FRONT_FLIP: (1, 1),
}
_GATES_TAKEN = {StepKind.SPLIT_S: 2, StepKind.POWER_LOOP: 2, StepKind.DIVE: 1}
_MEASURED = {
    StepKind.HOVER: {Measure.DRIFT},
    StepKind.LAND: {Measure.TOUCHDOWN, Measure.OFFSET},
    StepKind.ORBIT: {Measure.AIM},
    StepKind.GATES: {Measure.SLIP},
    **{kind: {Measure.DROP, Measure.TWIST} for kind in SPINS},
}


class Step(Struct, frozen=True, kw_only=True):
    kind: StepKind
    say: Line
    at: Position | None = None  # The middle of a hover, a pad or an orbit.
    radius: Metres = 2.0
    band: Metres = 1.0  # How far above or below `at` a hover may be, and how far off its circle an orbit.
    seconds: Annotated[float, Meta(ge=0.1, le=600)] = 2.0  # Of a hover.
    facing: Degrees | None = None  # In a hover.
    stray: Metres = 8.0  # Moving this much further from `at` than the drone has been is a fail.
    count: Annotated[int, Meta(ge=1, le=2000)] = 1  # Of gates, or of orbits.
    speed: Speed | None = None  # The least at each gate; the most at a touchdown.
    slip: Annotated[float, Meta(ge=5, le=180)] = 180.0  # Degrees that the nose may stay off the path between gates.

    def __post_init__(self) -> None:
        if self.at is None and self.kind in (StepKind.HOVER, StepKind.LAND, StepKind.ORBIT):
            raise ValueError(f"a step of the kind {quoted(self.kind)} needs `at`")

    @property
    def gates(self) -> int:
        """How many of the route's gates it takes."""
        return self.count if self.kind is StepKind.GATES else _GATES_TAKEN.get(self.kind, 0)


class MoveKind(StrEnum):
    FLY = "fly"
    LAND = "land"
    ROLL = "roll"
    PITCH = "pitch"
    STICKS = "sticks"


class DemonstrationMove(Struct, frozen=True, kw_only=True):
    """One part of a demonstration."""

    kind: MoveKind = MoveKind.FLY
    say: Line = ""  # The caption; without one the last stays.
    through: Annotated[tuple[Position, ...], Meta(max_length=MOST_ITEMS)] = ()
    speed: Speed = 2.0
    seconds: Seconds = 0.0  # Of a hover at the last point, without which the drone flies on; or of held sticks.
    facing: Degrees | None = None  # Else the nose is on `watching`, or else along the path.
    watching: Position | None = None
    skew: Degrees = 0.0  # Added to the heading.
    degrees: Degrees = 0.0  # Of a roll (+ right) or pitch (+ forward).
    rate: Annotated[float, Meta(ge=10, le=2000)] = 360.0  # deg/s.
    flowing: bool = False  # The turn does not slow at its end, because the next move carries it on.
    sticks: tuple[Stick, Stick, Stick] = (0.0, 0.0, 0.0)
    throttle: Annotated[float, Meta(ge=0, le=1)] = 0.0

    def __post_init__(self) -> None:
        if self.kind is MoveKind.FLY and not self.through:
            raise ValueError("a move that flies needs `through`")
        if self.kind in (MoveKind.ROLL, MoveKind.PITCH) and not self.degrees:
            raise ValueError(f"a {self.kind} needs `degrees`")


Moves = Annotated[tuple[DemonstrationMove, ...], Meta(min_length=1, max_length=MOST_ITEMS)]


class Mistake(Struct, frozen=True):
    """What learners typically do: the demonstration's first `after` moves, and then these."""

    fault: Fault
    moves: Moves
    after: Annotated[int, Meta(ge=0)] = 0


class Lesson(Struct, frozen=True, kw_only=True):
    title: Name
    grade: Grade
    number: Annotated[int, Meta(ge=0, le=9999)] = 9999  # Its place in the syllabus.
    summary: Line
    briefing: Text
    acro: bool = True  # Else it is taught in angle mode, and any mode may be flown.
    chase: bool = False  # It opens in the chase view, because the drone's own camera cannot see the target.
    seconds: Annotated[float, Meta(ge=1, le=600)] = 60.0  # From take-off.
    ceiling: Metres = 15.0  # Above the pad.
    tilt: Annotated[float, Meta(ge=10, le=180)] = 180.0  # The most, in degrees.
    limits: Annotated[dict[str, tuple[Limit, Limit]], Meta(min_length=1, max_length=3)] = field(name="medals")
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=MOST_ITEMS)]
    demonstration: Moves
    mistake: Mistake
    track: Track

    def __post_init__(self) -> None:
        if (taken := sum(step.gates for step in self.steps)) != len(self.track.route):
            raise ValueError(f"steps: they take {taken} gates, but the track's route has {len(self.track.route)}")
        measured = {Measure.TIME}.union(*(_MEASURED.get(step.kind, ()) for step in self.steps))
        for name in self.limits:
            if name.lower() not in list(Measure):
                raise ValueError(f"medals: {quoted(name)} is not known; {suggest(name, map(str, Measure))}")
        for measure, (silver, gold) in self.medals.items():
            if measure not in measured:
                raise ValueError(f"medals: no step measures {quoted(measure)}")
            if gold > silver:
                raise ValueError(f"medals: {measure} is [silver, gold], and gold cannot be the larger")
        if self.mistake.after > len(self.demonstration):
            raise ValueError(f"mistake: `after` is more than the demonstration's {len(self.demonstration)} moves")
        if self.track.drone not in (drones := named_files("drones")):
            raise ValueError(
                f"track: the drone {quoted(self.track.drone)} is not known; {suggest(self.track.drone, drones)}"
            )

    @property
    def medals(self) -> dict[Measure, tuple[float, float]]:
        """For each measure, the most that wins silver, and gold."""
        return {Measure(name.lower()): limits for name, limits in self.limits.items()}

    @property
    def mode(self) -> Mode:
        return Mode.ACRO if self.acro else Mode.ANGLE

    def allows(self, mode: Mode) -> bool:
        return mode is Mode.ACRO or not self.acro

    @property
    def mistaken_moves(self) -> tuple[DemonstrationMove, ...]:
        return self.demonstration[: self.mistake.after] + self.mistake.moves


def load_lesson(path: Path) -> Lesson:
    return read_document(path, Lesson, LESSON_FORMAT)


def load_syllabus(warn: Callable[[str], object]) -> dict[str, Lesson]:
    """The shipped lessons and the user's, by id, in teaching order. One that cannot be read is told to `warn`."""
    lessons = {}
    for name, path in named_files("lessons").items():
        try:
            lessons[name] = load_lesson(path)
        except InputError as error:
            warn(str(error))
    return dict(sorted(lessons.items(), key=lambda item: (list(Grade).index(item[1].grade), item[1].number)))
