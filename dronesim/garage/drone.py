"""A drone: an airframe, the tune that flies it, and the picture that it sends."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from dronesim.flight.airframe import Airframe
from dronesim.flight.gains import idle_duty
from dronesim.flight.probe import angular_acceleration, body_force
from dronesim.flight.tune import Rates, Tune

DroneName = Annotated[str, Meta(max_length=80)]
CameraTilt = Annotated[float, Meta(ge=-30, le=90)]  # Degrees above the nose.


class Video(Struct, frozen=True):
    fov_degrees: Annotated[float, Meta(ge=60, le=170)] = 120
    zoom: Annotated[float, Meta(ge=0.2, le=1)] = 0.8
    zoom_seconds: Annotated[float, Meta(ge=0.01, le=2)] = 0.2
    delay_ms: Annotated[float, Meta(ge=0, le=400)] = 0  # From the lens to the goggles.
    range_m: Annotated[float, Meta(ge=10, le=50_000)] = 2000
    digital: bool = False


class Drone(Airframe, frozen=True):
    name: DroneName = "Unnamed drone"
    camera_tilt: CameraTilt = 25
    tune: Tune = Tune()
    video: Video = Video()

    def __post_init__(self) -> None:
        if not isinstance(self.tune, Tune):
            raise TypeError(f"tune must be a Tune, not {type(self.tune).__name__}")
        super().__post_init__()

    @property
    def mass(self) -> float:
        return self.body.mass

    @property
    def hover_command(self) -> float:
        """What `drive` needs on each motor to hover on a full pack. It counts from idle, where a duty counts from 0."""
        idle = idle_duty(self, self.tune)
        return (self.steady_duty(self.hover_speed) - idle) / max(self.tune.motor_output_limit / 100 - idle, 0.01)

    def body_force(self, rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike) -> NDArray[np.float64]:
        """(n, 4) rad/s, (n, 3) m/s and (n, 3) rad/s give (n, 3) N, all in the body frame and without gravity."""
        return body_force(self, rotor_speeds, airspeed, body_rates)

    def angular_acceleration(
        self, rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike
    ) -> NDArray[np.float64]:
        """The arguments of `body_force` give (n, 3) rad/s² in the body frame, with the rotors held at those speeds."""
        return angular_acceleration(self, self.tune, rotor_speeds, airspeed, body_rates)

    def with_tune(self, tune: Tune) -> "Drone":
        return replace(self, tune=tune)

    def with_rates(self, rates: Rates) -> "Drone":
        """The drone's own gains under a pilot's rates."""
        return self.with_tune(replace(self.tune, rates=rates))


class SourceLog(Struct, frozen=True):
    """What a twin keeps of the blackbox log that it was fitted to, for the tuner."""

    firmware: Annotated[str, Meta(max_length=80)] = ""  # As the log names it, such as "Betaflight 3.1.7".
    # Axes whose response the log left open, or on which the twin did no better than the delayed setpoint.
    undetermined_axes: tuple[Literal["roll", "pitch", "yaw"], ...] = ()
    noise_measured: bool = False  # Whether `body.gyro_noise_deg_s` is the log's, and not a stock drone's.


class FittedDrone(Drone, frozen=True):
    """A twin: a drone that was fitted to a blackbox log."""

    log: SourceLog = SourceLog()
