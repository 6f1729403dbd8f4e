"""The rules that a pilot can choose between, for a race alone or in a room."""

from dronesim.rules.formats import Format

LAPS = (*range(1, 11), 15, 20)
LENGTHS = (60.0, 90.0, 120.0, 180.0)
COUNTDOWNS = (0.0, 5.0, 10.0, 15.0, 20.0, 30.0, 60.0)
POINTS = (Format().points, (25, 18, 15, 12, 10, 8, 6, 4), (8, 7, 6, 5, 4, 3, 2, 1), (1,))


def points_text(points: tuple[int, ...], most: int = 3) -> str:
    if len(points) <= 1:
        return "Winner only" if points else "None"
    return ", ".join(map(str, points[:most])) + "…" * (len(points) > most)
