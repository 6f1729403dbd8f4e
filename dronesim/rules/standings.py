"""A race's order as plain data, for screens, files and the network; and points over several heats."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from dronesim.rules.formats import Format, RaceKind


class Status(StrEnum):
    RACING = "racing"
    FINISHED = "finished"
    OUT_OF_TIME = "out-of-time"
    RETIRED = "retired"


class Alert(StrEnum):
    MISSED_GATE = "missed-gate"
    WRONG_WAY = "wrong-way"


class Standing(Struct, frozen=True):
    name: str
    rank: int  # From 1. A dead heat shares it.
    status: Status = Status.RACING
    laps: tuple[float, ...] = ()  # Those that count.
    passed: int = 0  # Gates flown in order.
    time: float | None = None  # What is ranked, penalty included: the total, or the best consecutive laps.
    holeshot: float | None = None  # From the start to the first gate.
    gap: float | None = None  # Seconds behind the leader: in `time` where both have one, else at the last gate.
    laps_down: int = 0
    penalty: float = 0.0  # For a false start.
    warning: Alert | None = None
    points: int = 0  # If the race ended now.
    best_lap: float | None = None
    lap_began: float | None = None  # On the race's clock: the lap under way.


class Board(Struct, frozen=True):
    format: Format
    go: float  # This and the deadline are on the race's clock.
    standings: tuple[Standing, ...]  # By rank.
    deadline: float | None = None  # After which no gate counts.
    over: bool = False

    def of(self, name: str) -> Standing | None:
        return next((standing for standing in self.standings if standing.name == name), None)

    def time_left(self, now: float) -> float | None:
        """Seconds left in a qualifier for beginning another lap; None in other races."""
        if self.format.kind is not RaceKind.QUALIFIER:
            return None
        return min(max(self.go + self.format.seconds - now, 0.0), self.format.seconds)

    def countdown(self, now: float) -> float | None:
        """Seconds until the race closes, once a winner, the end of a qualifier or the limit has brought that near."""
        if self.deadline is None or self.time_left(now):
            return None
        left = max(self.deadline - now, 0.0)
        won = self.format.kind is RaceKind.FIRST_TO and self.standings[0].status is Status.FINISHED
        return left if won or left <= self.format.grace else None

    @property
    def holeshot(self) -> Standing | None:
        """Who was first to the first gate from a fair start."""
        fair = [standing for standing in self.standings if standing.holeshot is not None and not standing.penalty]
        return min(fair, key=lambda standing: standing.holeshot or 0.0, default=None)


class Total(Struct, frozen=True):
    name: str
    rank: int
    points: int
    wins: int


def tally(heats: Sequence[Sequence[Standing]]) -> list[Total]:
    """Rank pilots by points over heats. The last heat breaks a tie, then the one before; missing one is worst."""
    points, wins = Counter[str](), Counter[str]()
    for heat in heats:
        for standing in heat:
            points[standing.name] += standing.points
            wins[standing.name] += standing.rank == 1 and standing.time is not None
    ranks = [{standing.name: standing.rank for standing in heat} for heat in reversed(heats)]
    keys = {name: (-points[name], *(heat.get(name, len(points) + 1) for heat in ranks)) for name in points}
    ordered = sorted(keys.values())
    return [
        Total(name, ordered.index(keys[name]) + 1, points[name], wins[name])
        for name in sorted(keys, key=keys.__getitem__)
    ]
