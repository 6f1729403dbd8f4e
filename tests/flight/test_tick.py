import numpy as np
import pytest
from msgspec.structs import replace

from dronesim.flight.block import LANES, TURTLE
from dronesim.flight.gains import MODE_CODES, equip, random_states, reset
from dronesim.flight.jit import kernel
from dronesim.flight.kernels.receiver import receive
from dronesim.flight.kernels.tick import fly
from dronesim.flight.tune import FilterType, Gains, Lowpass, MixerType, Tune
from dronesim.flight.views import VECTORS, as_vectors
from tests.flight.rig import AIRFRAME, Rig, run_ticks

# Each of these turns on work that is skipped unless some lane needs it.
EXTRAS = (
    {},
    {"thrust_linear": 40},
    {"dyn_idle_min_rpm": 60, "dshot_bidir": True},
    {"mixer_type": MixerType.EZLANDING},
    {"mixer_type": MixerType.LINEAR},
    {"mixer_type": MixerType.DYNAMIC},
    {"iterm_rotation": True},
    {"yaw": Gains(45, 80, 20, 120, 30)},
    {"gyro_lpf2": Lowpass(300, type=FilterType.PT3), "dterm_lpf2": Lowpass(120, type=FilterType.BIQUAD)},
)
FIRMWARE = ((4, 2), (4, 4), (4, 5), (2026, 6))
TWIN = replace(AIRFRAME, propeller=replace(AIRFRAME.propeller, weathervane=0.1))


@kernel
def run_vectors(record, ticks):
    block = as_vectors(record)
    receive(block, VECTORS)
    for _ in range(ticks):
        fly(block, VECTORS)


def block_of(drones, mode):
    block = Rig().block
    for lane, (airframe, tune) in enumerate(drones):
        equip(block, lane, airframe, tune)
    reset(block, slice(None), 500.0)
    block["mode"], block["armed"], block["random"] = mode, 1, random_states(0, 1)
    return block


@pytest.mark.parametrize("mode", [*MODE_CODES.values(), TURTLE])
def test_a_drone_has_the_same_bits_alone_and_in_a_vector_of_other_drones(mode):
    random = np.random.default_rng(mode)
    extras = [EXTRAS[n % len(EXTRAS)] for n in random.permutation(LANES)]
    drones = [(AIRFRAME if n % 5 else TWIN, Tune(FIRMWARE[n % 4], **extra)) for n, extra in enumerate(extras)]
    crowd, singles = block_of(drones, mode), [block_of([drone], mode) for drone in drones]
    for _ in range(40):
        moved = random.random(LANES) < 0.7  # So each lane has packets and repeats at its own times.
        crowd["sticks"][:, moved] = random.uniform((-1, -1, -1, 0), 1, (LANES, 4)).T[:, moved]
        crowd["body_rates"], crowd["velocity"] = random.normal(0, 5, (2, 3, LANES))
        ticks = int(random.integers(1, 9))
        for lane, single in enumerate(singles):
            for name in ("sticks", "body_rates", "velocity"):
                single[name][:, 0] = crowd[name][:, lane]
            run_ticks(single, 1, ticks)
        run_vectors(crowd, ticks)
        for name in ("setpoint", "feedforward", "pid_sum", "duty", "force", "torque", "volts"):
            assert np.array_equal(crowd[name], np.stack([single[name][..., 0] for single in singles], -1)), name
    assert crowd["torque"].all()


@pytest.mark.parametrize("duty", [0.1, 0.4, 1.0])
def test_rotors_settle_where_the_closed_form_says(duty):
    rig = Rig()
    rig.block["drain"] = 0
    assert rig.run(600, throttle=duty)["rotor_speed"] == pytest.approx([AIRFRAME.steady_speed(duty)] * 4, 1e-3)
