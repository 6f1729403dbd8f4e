"""The convex shape that a drone meets the world with."""

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.airframe import Airframe

MARGIN = 0.001  # Bullet's skin around a convex hull.


def hull_points(airframe: Airframe) -> NDArray[np.float64]:
    """The outer edges of the propeller discs, the battery that it stands on, and the top of the stack."""
    rotors = np.array(airframe.body.rotor_positions)
    angles = np.arctan2(rotors[:, 1:2], rotors[:, 0:1]) + np.radians([-60, -20, 20, 60])
    rims = rotors[:, None] + airframe.propeller.radius * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=-1)
    underside = rotors * (0.55, 0.55, 0) + (0, 0, MARGIN - airframe.body.bottom)
    top = rotors * (0.4, 0.25, 0) + (0, 0, airframe.body.top - MARGIN)
    return np.concatenate([rims.reshape(-1, 3), underside, top])


def hull_radius(airframe: Airframe) -> float:
    """Of the ball about the centre of gravity that holds the drone in any attitude."""
    return float(np.linalg.norm(hull_points(airframe), axis=1).max()) + MARGIN


def resting_height(airframe: Airframe) -> float:
    """Of the centre of gravity above what the drone stands on."""
    return MARGIN - float(hull_points(airframe)[:, 2].min())
