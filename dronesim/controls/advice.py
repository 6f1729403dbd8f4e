"""What to try when no radio or pad shows up."""

import sys

_ANYWHERE = (
    "Plug it in with a cable that carries data, at the radio's data port: the other may only charge.",
    "Choose USB Joystick on the radio's screen.",
    "Quit Steam, which can take controllers for itself.",
)
_BY_SYSTEM = {
    "linux": "Add yourself to the input group (sudo usermod -aG input $USER), then log in again.",
    "win32": "Run joy.cpl: if the radio is not listed there, Windows has given it the wrong driver.",
    "darwin": "Allow the accessory when macOS asks, and try starting with SDL_JOYSTICK_MFI=0 set.",
}


def no_device_advice(platform: str = sys.platform) -> list[str]:
    return [*_ANYWHERE, *([_BY_SYSTEM[platform]] if platform in _BY_SYSTEM else [])]
