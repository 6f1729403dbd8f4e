"""Cuts between cameras as a broadcast would."""

from dronesim.camera.manager import CameraManager, CameraMode
from dronesim.camera.steered import Steering

# Each camera, and its least seconds. FPV is kept short: it is restless behind a menu.
SHOTS = (
    (CameraMode.CHASE, 6.0),
    (CameraMode.TRACKSIDE, 6.0),
    (CameraMode.ORBIT, 5.0),
    (CameraMode.FPV, 3.0),
    (CameraMode.TRACKSIDE, 4.0),
)
GATE_WAIT = 2.5  # Seconds that a cut waits for a gate to fall on.
DRIFT = Steering(turn=0.22)


class Director:
    def __init__(self, cameras: CameraManager) -> None:
        self._cameras = cameras
        self.start()

    def start(self) -> None:
        self._shot, self._held = 0, 0.0
        self._cameras.cut(SHOTS[0][0])

    def advance(self, seconds: float, *, through_gate: bool) -> None:
        self._held += seconds
        if self._held >= SHOTS[self._shot][1] + (0.0 if through_gate else GATE_WAIT):
            self._shot, self._held = (self._shot + 1) % len(SHOTS), 0.0
            self._cameras.cut(SHOTS[self._shot][0])
        self._cameras.steer(DRIFT, seconds)
