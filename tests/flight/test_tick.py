import re

import numpy as np
import pytest

from dronesim.flight.block import LANES, STATE
from dronesim.flight.sticks import Mode
from dronesim.flight.tune import Tune
from tests.flight.rig import AIRFRAME, Rig, run_ticks


def test_the_tick_is_vectorised_float32():
    Rig().run()
    (compiled,) = run_ticks.dispatcher.overloads.values()
    code = str(compiled.library._get_module_for_linking())  # `inspect_llvm` is empty for code from the cache.
    assert re.search(r"fmul [a-z ]*<\d+ x float>", code)
    assert not re.findall(r".*\bdouble\b.*", code)


@pytest.mark.parametrize("firmware", [(4, 2), (4, 4), (4, 5), (2026, 6)])
@pytest.mark.parametrize("mode", Mode)
def test_a_lane_flies_the_same_alone_and_among_others(mode, firmware):
    alone, crowded = Rig(Tune(firmware), mode=mode), Rig(Tune(firmware), mode=mode)
    for roll, pitch, yaw, throttle in np.random.default_rng(1).uniform(0, 1, (20, 4)):
        for rig, lanes in ((alone, 1), (crowded, LANES)):
            rig.run(5, roll=roll, pitch=pitch, yaw=yaw, throttle=throttle, gyro=(40, -20, 10), lanes=lanes)
    for name in STATE:
        # Vector and scalar code may fuse different multiplies and adds.
        assert crowded[name] == pytest.approx(alone[name], rel=1e-3, abs=0.05), name


@pytest.mark.parametrize("duty", [0.1, 0.4, 1.0])
def test_rotors_settle_where_the_closed_form_says(duty):
    rig = Rig()
    rig.block["drain"] = 0
    assert rig.run(600, throttle=duty)["rotor_speed"] == pytest.approx([AIRFRAME.steady_speed(duty)] * 4, 1e-3)
