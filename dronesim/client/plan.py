"""What is to be flown, and how."""

import math
from dataclasses import dataclass
from pathlib import Path

from dronesim.course.track import Track
from dronesim.flight.sticks import Mode
from dronesim.game.rivals import Rivalry
from dronesim.garage.drone import Drone
from dronesim.render.quality import Quality


@dataclass(frozen=True, slots=True)
class FlightPlan:
    track: Track
    drone: Drone
    mode: Mode | None = None  # None leaves it to the device.
    autopilot: bool = False
    quality: Quality | None = None  # None leaves it to the settings.
    seconds: float = math.inf
    screenshot: Path | None = None
    telemetry: Path | None = None
    prop_damage: bool = False
    stock: tuple[str, Drone] | None = None  # The drone's id, and the drone before the pilot's settings.
    field: Rivalry | None = None
