"""Twins made by hand: a stock racer with too much feedforward, a noisy gyro and a log's provenance."""

from msgspec.structs import replace

from dronesim import load_drone
from dronesim.flight.betaflight.sliders import with_sliders
from dronesim.flight.tune import AxisRates, Rates, RatesType, Sliders, Tune
from dronesim.garage.drone import FittedDrone, SourceLog
from dronesim.garage.files import DRONE_FORMAT
from dronesim.lab.fit.saving import own_path
from dronesim.storage.document import write_document

_RACER = load_drone("racer-5")
TWIN = FittedDrone(
    replace(_RACER.body, gyro_noise_deg_s=12.0),
    _RACER.propeller,
    _RACER.motor,
    _RACER.battery,
    name="Wasp twin",
    tune=with_sliders(Tune(), Sliders(d_gain=80, feedforward_gain=180)),
    log=SourceLog("Betaflight 4.5.1", ("yaw",), noise_measured=True),
)
FOREIGN = replace(
    TWIN,
    tune=replace(TWIN.tune, firmware=(4, 0), rates=Rates(RatesType.BETAFLIGHT, *[AxisRates(100, 70)] * 3)),
    log=SourceLog("Betaflight 3.4.0", ("roll", "pitch", "yaw"), noise_measured=True),
)


def store_twin(twin):
    write_document(own_path(twin.name), twin, DRONE_FORMAT)
    return twin.name
