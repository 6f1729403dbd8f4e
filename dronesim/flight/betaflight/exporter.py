"""Writes a tune as the CLI commands of its own release."""

from dronesim.flight.betaflight.releases import D_MAX_NAMING, OLDER_CURVE, OLDEST, RELEASES, defaults, release_name
from dronesim.flight.betaflight.settings import FEATURES, SETTINGS, Scope
from dronesim.flight.betaflight.values import Values, flatten
from dronesim.flight.tune import AXES, Firmware, Tune

_CAUTION = "# These change the selected profiles. Before pasting into a real quad, check yaw_motors_reversed."


def export(tune: Tune) -> str:
    """Text that `parse` turns back into `tune`. It neither resets a flight controller nor saves."""
    release = max((known for known in RELEASES if known <= tune.firmware), default=OLDEST)
    values = _as_the_cli_has_them(tune, release)
    lines = ["# version", f"# Betaflight / DRONESIM (SIM) {release_name(release)}.0", _CAUTION, "", "# feature"]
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
        for axis, gains in zip(AXES, tune.gains, strict=True):
            # A `d_min` of 0 turns the boost off, so the least resting gain under a peak is 1.
            peak, resting = (gains.d_max, max(gains.d, 1)) if gains.d_max > gains.d else (gains.d, 0)
            values |= {f"{axis}.d": peak, f"{axis}.d_min": resting}
            del values[f"{axis}.d_max"]
    return values


def _from_other_releases(values: Values, release: Firmware) -> list[str]:
    """The values left over that differ from what `release` does without them, under their newest names."""
    assumed = defaults(release)
    newest = {setting.path: setting for setting in sorted(SETTINGS, key=lambda setting: setting.last)}
    changed = [setting for path, setting in newest.items() if values.get(path, assumed[path]) != assumed[path]]
    return [f"set {setting.name} = {setting.spell(values[setting.path])}" for setting in changed]
