"""A drone with the pilot's own rates, tune, camera tilt and strength of prop wash."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from dronesim.flight.tune import Tune
from dronesim.profile.settings import Settings

if TYPE_CHECKING:
    from dronesim.garage.drone import Drone


def pilot_drone(settings: Settings, stock: "Drone", drone_id: str, tune: Tune | None = None) -> "Drone":
    """The drone as this pilot flies it. A `tune` named on the command line wins over the one in the settings."""
    setup = settings.setup(drone_id)
    tune = tune or replace(
        setup.tune or stock.tune,
        rates=settings.rates or stock.tune.rates,
        angle_limit=settings.flying.angle_limit or stock.tune.angle_limit,
    )
    tilt = stock.camera_tilt if setup.camera_tilt is None else setup.camera_tilt
    propeller = replace(stock.propeller, wash=min(1.0, stock.propeller.wash * (settings.flying.prop_wash / 100)))
    return replace(stock, tune=tune, camera_tilt=tilt, propeller=propeller)


def drone_part(tune: Tune) -> Tune:
    """A tune without what belongs to the pilot."""
    return replace(tune, rates=Tune().rates, angle_limit=Tune().angle_limit)
