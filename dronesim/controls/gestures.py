"""Stick positions that stand in for switches, so that four axes are enough to arm, to respawn and to pause."""

from enum import StrEnum

from dronesim.controls.commands import Command
from dronesim.flight.sticks import Sticks

HOLD_SECONDS = 1.0  # At racing rates, a second of full roll, pitch and yaw together is three tumbles.
REWIND_HOLD_SECONDS = 0.4  # Shorter, since the wait comes out of what can be undone.
FAR, NEAR, CLOSED = 0.8, 0.3, 0.08


class StickGesture(StrEnum):
    """A stick position that stands in for a switch. Each value is what the hints show."""

    ARM = "Throttle low, hold yaw right"
    DISARM = "Throttle low, hold yaw left"
    RESPAWN = "Throttle low, hold pitch back"
    PAUSE = "Hold sticks down and out"
    REWIND = "Throttle low, hold roll left"
    SET_SPAWN = "Throttle low, hold pitch forward"
    SAVE_CLIP = "Throttle low, hold roll right"


FREESTYLE_GESTURES = {
    StickGesture.REWIND: Command.REWIND,
    StickGesture.SET_SPAWN: Command.SET_SPAWN,
    StickGesture.SAVE_CLIP: Command.SAVE_CLIP,
}


def posture(sticks: Sticks) -> StickGesture | None:
    """The gesture that the sticks make, if any. Down and in counts as down and out, as stick modes swap them."""
    if sticks.throttle > CLOSED:
        return None
    if abs(sticks.yaw) < FAR:
        return _tilt_posture(sticks) if abs(sticks.yaw) < NEAR else None
    if max(abs(sticks.roll), abs(sticks.pitch)) < NEAR:
        return StickGesture.ARM if sticks.yaw > 0 else StickGesture.DISARM
    if sticks.pitch < -FAR and abs(sticks.roll) > FAR and sticks.roll * sticks.yaw < 0:
        return StickGesture.PAUSE
    return None


def _tilt_posture(sticks: Sticks) -> StickGesture | None:
    if abs(sticks.pitch) > FAR and abs(sticks.roll) < NEAR:
        return StickGesture.SET_SPAWN if sticks.pitch > 0 else StickGesture.RESPAWN
    if abs(sticks.roll) > FAR and abs(sticks.pitch) < NEAR:
        return StickGesture.SAVE_CLIP if sticks.roll > 0 else StickGesture.REWIND
    return None


class GestureReader:
    def __init__(self) -> None:
        self._posture: StickGesture | None = None
        self._seconds = 0.0

    def advance(self, sticks: Sticks, seconds: float) -> StickGesture | None:
        """Follow the sticks, and return a gesture once, when it has been held long enough."""
        if (now := posture(sticks)) is not self._posture:
            self._posture, self._seconds = now, 0.0
            return None
        before, self._seconds = self._seconds, self._seconds + seconds
        hold = REWIND_HOLD_SECONDS if now is StickGesture.REWIND else HOLD_SECONDS
        return now if before < hold <= self._seconds else None
