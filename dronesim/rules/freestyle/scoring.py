"""A freestyle score. It pays for variety and for combinations, and less each time for the same trick."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from dronesim.rules.freestyle.tricks import Trick, TrickKind

RUN_SECONDS = 120.0
# All are guesses at what feels fair.
POINTS = {
    TrickKind.FRONT_FLIP: 100,
    TrickKind.BACK_FLIP: 100,
    TrickKind.LEFT_ROLL: 100,
    TrickKind.RIGHT_ROLL: 100,
    TrickKind.YAW_SPIN: 80,
    TrickKind.SPLIT_S: 200,
    TrickKind.POWER_LOOP: 300,
    TrickKind.MATTY_FLIP: 400,
    TrickKind.ORBIT: 250,
    TrickKind.DIVE: 200,
    TrickKind.GAP: 120,
    TrickKind.NAMED_GAP: 250,
    TrickKind.PROXIMITY: 100,
    TrickKind.CHASE: 300,
}
REPEAT_SHARE = 0.5  # Of what the same trick paid the time before, so that no trick ever pays twice its points.
COMBO_SECONDS = 3.0  # From the end of one trick to the start of the next.
MOST_MULTIPLIER = 5
# These add nothing to a multiplier beside their like.
_ALIKE = {
    TrickKind.BACK_FLIP: TrickKind.FRONT_FLIP,
    TrickKind.RIGHT_ROLL: TrickKind.LEFT_ROLL,
    TrickKind.NAMED_GAP: TrickKind.GAP,
}


class ScoredTrick(NamedTuple):
    trick: Trick
    points: int  # Before its combo's multiplier.


@dataclass(frozen=True, slots=True)
class Combo:
    """Tricks flown one after another."""

    tricks: tuple[ScoredTrick, ...] = ()

    @property
    def multiplier(self) -> int:
        """The number of different sorts of trick in it."""
        return min(len({_ALIKE.get(each.trick.kind, each.trick.kind) for each in self.tricks}), MOST_MULTIPLIER)

    @property
    def points(self) -> int:
        return self.multiplier * sum(each.points for each in self.tricks)


@dataclass(frozen=True, slots=True)
class FreestyleScore:
    """The score at one moment. It never changes, so a rewind only has to go back to an earlier one."""

    banked: tuple[Combo, ...] = ()
    combo: Combo = field(default_factory=Combo)  # Under way, and still to be lost by a crash.
    lost: int = 0  # Points.

    @property
    def total(self) -> int:
        return sum(combo.points for combo in self.banked)

    @property
    def best_combo(self) -> Combo | None:
        return max(self.banked, key=lambda combo: combo.points, default=None)

    @property
    def counts(self) -> Counter[str]:
        """How often each trick stands in the score, by name."""
        return Counter(each.trick.name for combo in (*self.banked, self.combo) for each in combo.tricks)

    def with_trick(self, trick: Trick) -> "FreestyleScore":
        scored = ScoredTrick(trick, round(POINTS[trick.kind] * REPEAT_SHARE ** self.counts[trick.name]))
        return FreestyleScore(self.banked, Combo((*self.combo.tricks, scored)), self.lost)

    def with_combo_banked(self) -> "FreestyleScore":
        return FreestyleScore((*self.banked, self.combo), Combo(), self.lost) if self.combo.tricks else self

    def with_combo_lost(self) -> "FreestyleScore":
        return FreestyleScore(self.banked, Combo(), self.lost + self.combo.points) if self.combo.tricks else self
