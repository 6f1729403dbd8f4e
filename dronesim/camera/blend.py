"""Views part of the way between cameras."""

import math
from collections.abc import Sequence

import numpy as np

from dronesim.camera.ground import height_at
from dronesim.camera.link import WEAK_SIGNAL
from dronesim.camera.view import View
from dronesim.course.solids import Solids
from dronesim.maths import Floats, axes_of

_BACKING_OFF = np.linspace(0, 1, 33)[:, None] ** 2  # Shares of the way to the subject, finest at first.


def blended(views: Sequence[View], attitudes: Sequence[Floats], weights: Sequence[float], subject: Floats) -> View:
    """A weighted mix of views.

    What is mixed is where the subject lies in each picture, so the camera swings about it and keeps it in view.
    """
    attitude, ahead, fov, loss, digital = np.zeros(4), np.zeros(3), 0.0, 0.0, False
    for view, turn, weight in zip(views, attitudes, weights, strict=True):
        attitude += weight * turn
        ahead += weight * (subject - view.position).dot(view.axes)
        fov, loss, digital = fov + weight * view.fov_degrees, loss + weight * (1 - view.signal), digital or view.digital
    length = math.hypot(*attitude.tolist())
    axes = axes_of(attitude / length) if length > 1e-6 else views[-1].axes
    cause = min(views, key=lambda view: view.signal).loss_cause if 1 - loss < WEAK_SIGNAL else ""
    return View(subject - axes.dot(ahead), axes, fov, signal=1 - loss, digital=digital, loss_cause=cause)


def out_of_solids(solids: Solids, position: Floats, subject: Floats, radius: float) -> Floats:
    """A camera position lifted onto the ground, and then brought towards the subject until it is clear."""
    if solids.clearance(position, 2 * radius)[0] >= radius:
        return position
    x, y, z = position.tolist()
    lifted = np.array([x, y, max(z, height_at(solids.terrain, x, y) + 1.001 * radius / solids.terrain.flatness)])
    if solids.clearance(lifted, 2 * radius)[0] >= radius:
        return lifted
    points = lifted + _BACKING_OFF * (subject - lifted)
    return np.asarray(points[np.append(solids.clearance(points[:-1], 2 * radius) >= radius, True).argmax()])
