"""The times of day that a pilot can fly outdoors at. They change the picture and nothing else."""

from enum import StrEnum


class TimeOfDay(StrEnum):
    MAP = "map"  # The light that each map was made with.
    MORNING = "morning"
    NOON = "noon"
    EVENING = "evening"
    DUSK = "dusk"
    NIGHT = "night"
