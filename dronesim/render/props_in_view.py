"""Shows an FPV camera its own drone: the propellers, and at a low tilt the motors or ducts."""

import math
from dataclasses import replace

from dronesim.physics.state import Pose
from dronesim.render.frame import Frame
from dronesim.render.model.assembly import lens_front

# Propeller radii. The discs are drawn flat, and would vanish for a lens in their plane, where many frames have it.
ABOVE_THE_DISCS = 0.13


def with_props_in_view(frame: Frame) -> Frame:
    """The frame with the camera's own drone drawn, if the view is an FPV one.

    The picture lags the drone, and its lens is kept inside the collision hull. So the model is not drawn where the
    drone is, but with the front of its own lens at the eye.
    """
    view, hidden = frame.view, [each for each in frame.drones if each.hidden and not each.ghost]
    if (carrier := view.carrier) is None or not hidden:
        return frame
    own = min(hidden, key=lambda each: math.dist(each.pose.position, carrier.position))
    eye, drone = lens_front(own.drone), own.drone
    eye[2] = max(eye[2], drone.body.rotor_positions[0][2] + ABOVE_THE_DISCS * drone.propeller.radius)
    shown = replace(own, pose=Pose(view.position - carrier.axes @ eye, carrier.attitude), hidden=False)
    return replace(frame, drones=[shown if each is own else each for each in frame.drones])
