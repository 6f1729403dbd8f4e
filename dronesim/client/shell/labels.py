"""Text that follows something in the world, and keeps off the picture's edges and off all other text."""

import math

from dronesim.client.shell.boxes import ScreenBox, nearest_free
from dronesim.client.shell.canvas import CENTRE, Canvas, Point
from dronesim.client.shell.theme import PANEL, Colour, Face, faded

NAME_REACH = 24.0  # Units. A name that stood farther from its drone would be taken for another's.
EDGE = 2.0


def draw_label(
    canvas: Canvas,
    centre: Point,
    text: str,
    size: float,
    colour: Colour,
    reach: float = NAME_REACH,
    face: Face = Face.BOLD,
    *,
    backed: bool = False,
) -> ScreenBox | None:
    """Draw outlined text at the nearest free place, and reserve that. It is left out if none is within `reach`.

    `backed` text stands on a dark plate, which shows it against cloud.
    """
    width, height = canvas.measure(text, size, face) + (12 if backed else 6), size + (4 if backed else 2)
    wanted = ScreenBox(centre[0] - width / 2, centre[1] - height / 2, width, height)
    bounds = ScreenBox(0, 0, canvas.width, canvas.height).grown(-EDGE)
    if colour[3] <= 0 or not bounds.grown(reach).holds(wanted):
        return None
    left, top, right, bottom = wanted.x - reach, wanted.y - reach, wanted.right + reach, wanted.bottom + reach
    near = [b for b in canvas.reserved if b[0] < right and b[1] < bottom and b[0] + b[2] > left and b[1] + b[3] > top]
    place = nearest_free(wanted, bounds, near)
    if place is None or math.dist(place[:2], wanted[:2]) > reach:
        return None
    canvas.reserve(place[:2], place[2:])
    if backed:
        canvas.box(place[:2], place[2:], faded(PANEL, colour[3]), 5)
    canvas.text((place.x + width / 2, place.y + height / 2), text, size, colour, face, CENTRE, outlined=True)
    return place
