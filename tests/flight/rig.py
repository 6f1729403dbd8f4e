"""A flight controller on a test stand: the kernels run, and the test moves the frame."""

import math

import numpy as np
from msgspec.structs import replace

from dronesim.flight.block import LANES, new_blocks
from dronesim.flight.gains import MODE_CODES, equip, reset
from dronesim.flight.jit import kernel
from dronesim.flight.kernels.receiver import receive
from dronesim.flight.kernels.tick import fly
from dronesim.flight.sticks import Mode
from dronesim.flight.tune import AxisRates, Gains, Lowpass, Rates, Relax, Tune
from dronesim.flight.views import as_lanes
from dronesim.garage.files import load_drone

FULL_RATE = 500  # deg/s; the plain tune's rates are linear.
_LINEAR = AxisRates(rc_rate=50, srate=50)
_NO_GAINS = Gains(0, 0, 0, 0)
# Everything is off, so that a test turns on only what it measures.
PLAIN = Tune(
    rates=Rates(roll=_LINEAR, pitch=_LINEAR, yaw=_LINEAR, min_check=1000),
    roll=_NO_GAINS,
    pitch=_NO_GAINS,
    yaw=_NO_GAINS,
    iterm_relax=Relax.OFF,
    iterm_windup=100,
    anti_gravity=False,
    tpa_rate=0,
    feedforward_smooth_factor=0,
    feedforward_jitter_factor=0,
    feedforward_boost=0,
    feedforward_max_rate_limit=0,
    rc_smoothing=False,
    gyro_lpf1=Lowpass(0),
    gyro_lpf2=Lowpass(0),
    dterm_lpf1=Lowpass(0),
    dterm_lpf2=Lowpass(0),
    yaw_lowpass_hz=0,
    throttle_boost=0,
    motor_idle=0,
    angle_feedforward=0,
)
_STOCK = load_drone("neurobem")
AIRFRAME = replace(_STOCK, body=replace(_STOCK.body, gyro_noise_deg_s=0))


@kernel
def run_ticks(record, lanes, ticks):
    block = as_lanes(record)
    receive(block, lanes)
    for _ in range(ticks):
        fly(block, lanes)


class Rig:
    def __init__(self, tune=PLAIN, *, airframe=AIRFRAME, mode=Mode.ACRO, **changes):
        self.block = new_blocks(1)[0]
        equip(self.block, slice(None), airframe, replace(tune, **changes))
        if not tune.rc_smoothing and "rc_smoothing" not in changes:
            self.block["smoothing_floor"] = 1e6  # On 4.5, turning smoothing off would take feedforward with it.
        reset(self.block, slice(None), 0.0)
        self.block["mode"] = MODE_CODES[mode]
        self.block["armed"] = 1
        self.block["position"][2] = 100

    def __getitem__(self, name):
        return self.block[name][..., 0].astype(float)

    def run(self, ticks=1, *, roll=0.0, pitch=0.0, yaw=0.0, throttle=0.5, gyro=(0, 0, 0), lanes=1):
        """Send one packet and hold it, while the frame turns at `gyro` deg/s."""
        self.block["sticks"] = np.repeat([[roll], [pitch], [yaw], [throttle]], LANES, axis=1)
        self.block["body_rates"] = np.radians(gyro)[:, None]
        run_ticks(self.block, lanes, ticks)
        return self

    def tilt(self, axis, degrees):
        half = math.radians(degrees) / 2
        self.block["attitude"] = np.array([*np.eye(3)[axis] * math.sin(half), math.cos(half)])[:, None]
        return self


def on_all_axes(*, p=0, i=0, d=0, f=0, d_max=0):
    return dict.fromkeys(("roll", "pitch", "yaw"), Gains(p, i, d, f, d_max))
