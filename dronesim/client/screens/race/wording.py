"""How a race's places, gaps and medals are shown."""

from dronesim.client.osd import clock_text
from dronesim.client.osd.figures import signed_text
from dronesim.client.shell.theme import Colour
from dronesim.rules.standings import Standing, Status

MEDAL_COLOURS: dict[str, Colour] = {
    "bronze": (214, 140, 84, 1.0),
    "silver": (206, 216, 228, 1.0),
    "gold": (255, 204, 64, 1.0),
}


def ordinal(rank: int) -> str:
    return f"{rank}{'th' if 10 <= rank % 100 <= 20 else {1: 'st', 2: 'nd', 3: 'rd'}.get(rank % 10, 'th')}"


def laps_text(count: int) -> str:
    return f"{count} lap{'s' * (count != 1)}"


def gap_text(standing: Standing, decimals: int = 2) -> str:
    """To the leader; empty for the leader."""
    if standing.status is Status.RETIRED and standing.time is None:
        return "Out"
    if standing.laps_down:
        return f"+{laps_text(standing.laps_down)}"
    if standing.gap is None or standing.rank == 1:
        return ""
    gap = standing.gap
    if standing.time is not None:  # So that it is the difference of the two times as they are shown.
        gap = round(standing.time, decimals) - round(standing.time - gap, decimals)
    return signed_text(gap, decimals)


def time_text(standing: Standing) -> str:
    if standing.time is not None:
        return clock_text(standing.time)
    return {Status.RACING: "Racing", Status.RETIRED: "Retired"}.get(standing.status, "No time")
