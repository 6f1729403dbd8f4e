import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
WITH_RADIO = """
from dronesim.cli.main import main
from dronesim.client.shell.checkup import DeviceWatch
from tools.client_rig import VirtualRadio

radios, read = [], DeviceWatch.read

def plug_in_and_read(watch):
    radios[0].axis(2, 0.5) if radios else radios.append(VirtualRadio())
    return read(watch)

DeviceWatch.read = plug_in_and_read
main()
"""


@pytest.mark.parametrize("driver", ["" if sys.platform == "linux" else "dummy", "no-such-driver"])
def test_with_no_display_sound_or_device_it_says_what_to_do_and_ends(cli, driver):
    done = cli("doctor", env=NO_DISPLAY | {"SDL_VIDEODRIVER": driver})
    assert (done.returncode, done.stderr) == (0, "")
    assert all(words in done.stdout for words in ("OpenGL: no display", "Sound: no output", "USB Joystick"))


def with_radio(*options):
    command, root = [sys.executable, "-c", WITH_RADIO, "doctor", *options], Path(__file__).parents[2]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=root, env=os.environ | NO_DISPLAY, check=True
    ).stdout


def test_a_radio_is_reported_with_its_latest_axes():
    report = json.loads(with_radio("--json"))
    (radio,) = report["devices"]
    assert (radio["usb_id"], radio["kind"], radio["axes"][radio["sticks"]["throttle"]]) == ("1209:4f54", "radio", 0.5)
    assert (report["opengl"]["ok"], report["advice"]) == (False, [])
    assert "+0.500  throttle" in with_radio()
