"""How the pilot last set up a match against bots."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.game.race_pilots import MAX_OPPONENTS
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.arena import Limits
from dronesim.storage.document import read_document, write_document
from dronesim.storage.errors import InputError
from dronesim.storage.folders import is_there, user_folder

ARENA_FORMAT = 1


class ArenaChoices(Struct, frozen=True):
    bots: Annotated[int, Meta(ge=1, le=MAX_OPPONENTS)] = 3
    skill: Skill = Skill.ROOKIE
    collisions: bool = False
    limits: Limits = Limits()


def choices_path() -> Path:
    return user_folder() / "arena.toml"


def load_choices(warn: Callable[[str], object]) -> ArenaChoices:
    """A file that cannot be read is left as it is, and kept aside by the next save."""
    try:
        return read_document(choices_path(), ArenaChoices, ARENA_FORMAT) if is_there(choices_path()) else ArenaChoices()
    except InputError as error:
        warn(f"{error}. The usual match is set up instead.")
        return ArenaChoices()


def save_choices(choices: ArenaChoices, warn: Callable[[str], object]) -> None:
    try:
        write_document(choices_path(), choices, ARENA_FORMAT)
    except InputError as error:
        warn(str(error))
