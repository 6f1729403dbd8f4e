"""Writes a whole tune as CLI text, for programs to read back. What a pilot pastes comes from `writer`."""

from dronesim.flight.betaflight.releases import (
    D_MAX_NAMING,
    OLDER_CURVE,
    defaults,
    known_release,
    release_name,
    version_line,
)
from dronesim.flight.betaflight.settings import FEATURES, SETTINGS, Scope
from dronesim.flight.betaflight.values import Values, flatten
from dronesim.flight.betaflight.writer import gain_values
from dronesim.flight.tune import AXES, Firmware, Tune

_CAUTION = "# A simulated drone's whole tune, motor direction, idle and filters included. Not for a real quad."


def export(tune: Tune) -> str:
    """Text that `parse` turns back into `tune`. For a real quad, use `commands_for`."""
    release = known_release(tune.firmware)
    values = _as_the_cli_has_them(tune, release)
    lines = ["# version", version_line(release), _CAUTION, "", "# feature"]
    lines += [f"feature {'' if values.pop(path) else '-'}{name}" for name, path in FEATURES.items()]
    for scope in Scope:
        lines += ["", f"# {scope.value} settings"]
        for setting in SETTINGS:
            if setting.scope is scope and setting.is_in(release) and (text := setting.spell(values[setting.path])):
                lines.append(f"set {setting.name} = {text}")
                del values[setting.path]
    if release >= D_MAX_NAMING and tune.rates.thr_hover is None:
        lines.append(f"# {OLDER_CURVE}")
    if foreign := _from_other_releases(values, release):
        lines += ["", f"# Betaflight {release_name(release)} does not have these", *foreign]
    return "\n".join(lines) + "\n"


def _as_the_cli_has_them(tune: Tune, release: Firmware) -> Values:
    values = flatten(tune)
    if release >= D_MAX_NAMING and tune.rates.thr_hover is None:
        values["rates.thr_hover"] = tune.rates.thr_mid  # The older curve passes through (mid, mid).
    if release < D_MAX_NAMING:
        for axis in AXES:
            del values[f"{axis}.d_max"]
    return values | gain_values(tune, release)


def _from_other_releases(values: Values, release: Firmware) -> list[str]:
    """The values left over that differ from what `release` does without them, under their newest names."""
    assumed = defaults(release)
    newest = {setting.path: setting for setting in sorted(SETTINGS, key=lambda setting: setting.last)}
    changed = [setting for path, setting in newest.items() if values.get(path, assumed[path]) != assumed[path]]
    return [f"set {setting.name} = {setting.spell(values[setting.path])}" for setting in changed]
