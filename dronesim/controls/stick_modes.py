"""Which thumb has which job, in modes 1 to 4."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

from msgspec import Meta

T = TypeVar("T")
StickMode = Annotated[int, Meta(ge=1, le=4)]
USUAL_MODE = 2
# Left stick up and down, left stick sideways, right stick up and down, right stick sideways.
STICK_JOBS = {
    1: ("pitch", "yaw", "throttle", "roll"),
    2: ("throttle", "yaw", "pitch", "roll"),
    3: ("pitch", "roll", "throttle", "yaw"),
    4: ("throttle", "roll", "pitch", "yaw"),
}


def hand(job: str, mode: int) -> str:
    return "left" if STICK_JOBS[mode].index(job) < 2 else "right"


def reassigned(by_job: Mapping[str, T], old: int, new: int) -> dict[str, T]:
    """Give each physical axis, or pair of keys, the job that it has in another mode."""
    return {after: by_job[before] for before, after in zip(STICK_JOBS[old], STICK_JOBS[new], strict=True)}
