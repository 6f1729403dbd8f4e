"""The drone under test: how a baseline refers to it and finds it again, and what has changed in it."""

import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import to_builtins

from dronesim.flight.tune import Tune
from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.physics.arguments import DroneLike, as_drone
from dronesim.profile.tunes import load_tune
from dronesim.regress.baseline import Baseline, Setting
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.folders import find_file, is_there, named_files

TuneLike = Tune | str | os.PathLike[str]
_FLOWN = ("body", "propeller", "motor", "battery", "tune")  # The camera and the name change no flight.


class SettingChange(NamedTuple):
    name: str
    recorded: Setting
    now: Setting

    def __str__(self) -> str:
        if isinstance(self.recorded, str | bool) or isinstance(self.now, str | bool):
            return f"{self.name} from {self.recorded} to {self.now}"
        share = f" ({100 * (self.now / self.recorded - 1):+.3g}%)" if self.recorded else ""
        return f"{self.name} from {self.recorded:.5g} to {self.now:.5g}{share}"


def tuned(drone: DroneLike, tune: TuneLike | None) -> Drone:
    flown = as_drone(drone)
    return flown if tune is None else flown.with_tune(tune if isinstance(tune, Tune) else load_tune(tune))


def source_of(kind: str, given: DroneLike | TuneLike | None, baseline: Path) -> tuple[str | None, str | None]:
    """The name of a "drone" or a "tune", or else its file as seen from the baseline. An object has neither."""
    if not isinstance(given, str | os.PathLike):
        return None, None
    path = find_file(f"{kind}s", given)
    for name, known in named_files(f"{kind}s").items():
        if known == path and isinstance(given, str) and name.casefold() == given.casefold():
            return name, None
    path = path.parent.resolve() / path.name  # A file that is a link is followed afresh at each check.
    try:
        return None, Path(os.path.relpath(path, baseline.resolve().parent)).as_posix()
    except ValueError:  # It is on another of Windows' drives.
        return None, path.as_posix()


def present_drone(path: Path, baseline: Baseline, drone: DroneLike | None, tune: TuneLike | None) -> Drone:
    """The drone that a check flies: the one given, or the recorded one as it is now; and likewise for its tune."""
    if drone is None:
        if (file := _find(path, "drone", baseline.drone, baseline.drone_file)) is None:
            raise InputError(path, "names no drone, as when it was recorded from a Python object; give the drone")
        drone = load_drone(file)
    return tuned(drone, _find(path, "tune", baseline.tune, baseline.tune_file) if tune is None else tune)


def _find(path: Path, kind: str, name: str | None, file: str | None) -> Path | None:
    cure = f"correct this line, or give --{kind}"
    if name is not None:
        known = {key.casefold(): value for key, value in named_files(f"{kind}s").items()}
        if name.casefold() not in known:
            raise InputError(path, f"there is no {kind} named {quoted(name, 80)} here; {cure}", kind)
        return known[name.casefold()]
    if file is None:
        return None
    if not is_there(found := path.resolve().parent / file):
        raise InputError(path, f"{found} is not there; {cure}", f"{kind}_file")
    return found


def settings_of(drone: Drone) -> dict[str, Setting]:
    """Every figure that decides how a drone flies, under names such as `body.mass` and `tune.roll.p`."""
    return {
        key: value
        for part in _FLOWN
        for key, value in _flatten(part, to_builtins(getattr(drone, part), enc_hook=_plain))
    }


def _plain(value: Any) -> Any:
    return value.tolist()  # A drone made in Python may hold numpy's numbers.


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Setting]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(f"{name}.{key}", item)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _flatten(f"{name}[{index}]", item)
    elif isinstance(value, float):
        yield name, float(f"{value:.7g}") if math.isfinite(value) else str(value)
    else:
        yield name, "none" if value is None else value


def changes(recorded: Mapping[str, Setting], drone: Drone) -> list[SettingChange]:
    """The settings that differ. One that only one side has belongs to another release, and is left out."""
    pairs = (SettingChange(name, recorded[name], now) for name, now in settings_of(drone).items() if name in recorded)
    return [pair for pair in pairs if not _same(pair.recorded, pair.now)]


def _same(one: Setting, other: Setting) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    return math.isclose(one, other, rel_tol=2e-6, abs_tol=1e-15)  # Within the last digit that is stored.
