"""A drone: an airframe, the tune that flies it, and its file."""

import os
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from dronesim.flight.airframe import Airframe
from dronesim.flight.probe import body_force
from dronesim.flight.tune import Rates, Tune
from dronesim.storage.document import read_document
from dronesim.storage.folders import find_file

DRONE_FORMAT = 1


class Drone(Airframe, frozen=True):
    name: Annotated[str, Meta(max_length=80)] = "Unnamed drone"
    camera_tilt: Annotated[float, Meta(ge=-30, le=90)] = 25  # Degrees above the nose.
    tune: Tune = Tune()

    @property
    def mass(self) -> float:
        return self.body.mass

    def body_force(self, rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike) -> NDArray[np.float64]:
        """(n, 4) rad/s, (n, 3) m/s and (n, 3) rad/s give (n, 3) N, all in the body frame and without gravity."""
        return body_force(self, rotor_speeds, airspeed, body_rates)

    def with_tune(self, tune: Tune) -> "Drone":
        return replace(self, tune=tune)

    def with_rates(self, rates: Rates) -> "Drone":
        """The drone's own gains under a pilot's rates."""
        return self.with_tune(replace(self.tune, rates=rates))


def load_drone(name_or_path: str | os.PathLike[str]) -> Drone:
    """A stock drone, one that the user saved, or a file."""
    return read_document(find_file("drones", name_or_path), Drone, DRONE_FORMAT)
