"""Sign-writing: capitals and figures as strokes of paint."""

import math
from itertools import pairwise

from dronesim.course.convex import Material
from dronesim.course.objects import Kind
from tools.maps.site import Site

# Each run of digits is a line through the keys of a number pad: 1 is bottom left, 9 top right.
STROKES = {
    "A": "1793 46",
    "D": "178621",
    "E": "9713 45",
    "H": "17 39 46",
    "I": "28",
    "K": "17 943",
    "L": "713",
    "N": "1739",
    "O": "17931",
    "P": "17964",
    "R": "17964 53",
    "S": "974631",
    "T": "79 28",
    "V": "729",
    "X": "19 37",
    "Y": "759 52",
    "1": "28",
    "2": "796413",
    "3": "7931 56",
    "4": "746 93",
    " ": "",
}
WIDTH, GAP, WEIGHT = 0.6, 0.36, 0.19  # In letter heights.


def write(
    wall: Site, text: str, z: float, height: float, color: str, material: Material = Material.PAINT, depth: float = 0
) -> None:
    """Centred on a wall that runs along x and faces -y. With a depth, the letters are solid and need no wall."""
    advances = [GAP + (0 if letter in "I1" else WIDTH) for letter in text]
    left = -sum(advances) / 2
    for letter, advance in zip(text, advances, strict=True):
        for line in STROKES[letter].split():
            keys = [divmod(int(key) - 1, 3) for key in line]
            points = [(left + advance / 2 + (column - 1) * WIDTH / 2, (row - 1) / 2) for row, column in keys]
            for (x0, z0), (x1, z1) in pairwise(points):
                overshoot = WEIGHT * (0.6 if x0 != x1 and z0 != z1 else 1)
                size = (
                    height * (math.hypot(x1 - x0, z1 - z0) + overshoot),
                    depth + 0.02 * abs(z1 - z0) + 0.01 * (z1 > z0) if depth else 0.06,
                    height * WEIGHT,
                )
                centre = (height * (x0 + x1) / 2, 0, z + height * (z0 + z1) / 2)
                slope = (0, -math.degrees(math.atan2(z1 - z0, x1 - x0)), 0)
                wall.add(Kind.BOX, centre, size, color, material, slope, solid=depth > 0)
        left += advance
