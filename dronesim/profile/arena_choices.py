"""How the pilot last set up a match against bots."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.game.race_pilots import MAX_OPPONENTS
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.arena import Limits
from dronesim.storage.folders import user_folder
from dronesim.storage.remembered import Warn, recall, remember

ARENA_FORMAT = 1


class ArenaChoices(Struct, frozen=True):
    bots: Annotated[int, Meta(ge=1, le=MAX_OPPONENTS)] = 3
    skill: Skill = Skill.ROOKIE
    collisions: bool = False
    limits: Limits = Limits()


def choices_path() -> Path:
    return user_folder() / "arena.toml"


def load_choices(warn: Warn) -> ArenaChoices:
    instead = "The usual match is set up instead."
    return recall(choices_path(), ArenaChoices, ARENA_FORMAT, warn, instead) or ArenaChoices()


def save_choices(choices: ArenaChoices, warn: Warn) -> None:
    remember(choices_path(), choices, ARENA_FORMAT, warn)
