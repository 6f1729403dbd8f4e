"""How the pilot last set a race up."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.game.race_pilots import MAX_OPPONENTS
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.formats import Format, Laps, Points, RaceKind, Seconds
from dronesim.storage.folders import user_folder
from dronesim.storage.remembered import Warn, recall, remember

RACE_FORMAT = 1


class RaceChoices(Struct, frozen=True):
    kind: RaceKind = RaceKind.FIRST_TO
    laps: Laps | None = None  # None leaves it to the track.
    seconds: Annotated[float, Meta(ge=5, le=3600)] = Format().seconds
    countdown: Seconds = Format().countdown
    points: Points = Format().points
    opponents: Annotated[tuple[Skill, ...], Meta(max_length=MAX_OPPONENTS)] = (Skill.ROOKIE,) * 3
    collisions: bool = False

    def rules(self, track_laps: int) -> Format:
        return Format(self.kind, self.laps or track_laps, self.seconds, countdown=self.countdown, points=self.points)

    @property
    def field(self) -> tuple[Skill, ...]:
        """The opponents who take part. A time trial has none."""
        return () if self.kind is RaceKind.TIME_TRIAL else self.opponents


def choices_path() -> Path:
    return user_folder() / "race.toml"


def load_choices(warn: Warn) -> RaceChoices:
    instead = "The usual race is set up instead."
    return recall(choices_path(), RaceChoices, RACE_FORMAT, warn, instead) or RaceChoices()


def save_choices(choices: RaceChoices, warn: Warn) -> None:
    remember(choices_path(), choices, RACE_FORMAT, warn)
